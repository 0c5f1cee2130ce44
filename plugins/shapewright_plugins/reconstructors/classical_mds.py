"""Points from chord lengths by the inner products that the lengths imply."""

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array
from shapewright.runtime import kernel

FLAT = 1e-13  # an axis has no extent below this share of the squared radius


@attrs.frozen
class ClassicalMDS(sw.Reconstructor):
    """Torgerson's scaling: the leading eigenvectors of B = −½ J D² Jᵀ, where J centres.

    Exact for the chords of real points. It has no search and no weights for the chords, so it
    does not favour those that are invariant. A length below zero counts as zero.
    """

    name = "classical-mds"

    @property
    def requires(self) -> frozenset[str]:
        return frozenset({"chord lengths"})

    def reconstruct(self, features: Array, space: sw.ShapeSpace) -> Array:
        (p, d), weights = space.template.shape, space.context.weights
        products = np.zeros((len(features), p, p))
        products[:, ~np.tri(p, dtype=bool)] = -np.square(features.clip(0)) / 2
        products += products.transpose(0, 2, 1)
        products -= (products @ weights)[:, :, None]
        products -= (weights @ products)[:, None, :]
        root = np.sqrt(weights)[:, None]
        values, vectors = np.linalg.eigh(products * (root * root.T))
        values, vectors = values[:, None, -d:], vectors[:, :, -d:]
        values = np.where(values > FLAT * values[:, :, -1:], values, np.inf)
        return np.asarray(products @ (root * vectors) / np.sqrt(values))


def principal_axes(space: sw.ShapeSpace) -> tuple[Array, Array]:
    """Return the template (d, p) along its principal axes, longest first, and probes (d, p)
    that read those coordinates off any centred shape, even where the template is flat.
    """
    weights = space.context.weights
    root = np.sqrt(weights)
    _, _, turn = np.linalg.svd(space.template * root[:, None], full_matrices=False)
    axes = turn @ space.template.T
    probes = np.linalg.qr((axes * root).T)[0].T * root
    probes *= np.copysign(1, np.vecdot(probes, axes))[:, None]
    return axes, probes - np.outer(probes.sum(axis=1), weights)


def rough_scaling(lengths: Array, axes: Array, probes: Array, weights: Array) -> Array:
    """Return points (n, d, p) near those of classical scaling, lying as `axes` do.

    This is Nyström's approximation of B, with the template for a guess at its eigenvectors. It
    too is exact for real chords. Where it fails along an axis, the template's axis stands in.
    """
    points = np.zeros((len(lengths), *axes.shape))
    _squares_times(np.require(lengths, float, ["C", "W"]), probes.copy(), points)
    points -= np.vecdot(points, weights)[..., None]
    longest = np.vecdot(lengths, lengths) / lengths.shape[1]
    for axis, probe in enumerate(probes):
        column = points[:, axis]
        for earlier in points.swapaxes(0, 1)[:axis]:
            column -= np.vecdot(earlier, probe)[:, None] * earlier
        extent = np.vecdot(column, probe)
        sound = (extent > FLAT * longest) & (np.vecdot(column**2, weights) < 2 * extent * longest)
        column /= np.sqrt(np.where(sound, extent, 1))[:, None]
        column[~sound] = axes[axis]
    return points


@kernel
def _squares_times(lengths: Array, probes: Array, products: Array) -> None:
    """Add −½ D² v to `products` (n, d, p), for each of the `probes` v."""
    n, d, p = products.shape
    for s in range(n):
        for axis in range(d):
            first = 0
            for i in range(p - 1):
                row, probe = lengths[s, first : first + p - 1 - i], probes[axis, i + 1 :]
                later, here, total = products[s, axis, i + 1 :], probes[axis, i], 0.0
                for j in range(len(row)):
                    square = -0.5 * row[j] * row[j]
                    total += square * probe[j]
                    later[j] += square * here
                products[s, axis, i] += total
                first += len(row)
