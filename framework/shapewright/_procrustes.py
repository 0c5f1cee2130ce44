"""Weighted Procrustes alignment in any dimension.

Shapes are (n, p, d) and weights (p,) sum to 1. Sums over points are written as products of flat
(n, p·d) matrices, since numpy is slow along an axis of length two.
"""

from functools import cache

import numpy as np

from ._arrays import Array, read_only
from .runtime import in_chunks

CHUNK = 65_536  # numbers in a block of shapes that stays in the processor's cache
TOLERANCE = 1e-8  # of a step of the mean; the error left is smaller again by the largest variance
WARM_UP = 256  # shapes whose mean starts the rest


def reflected(points: Array, which: Array | None = None) -> Array:
    """Return the mirror images (x negated) of all the shapes, or of those where `which` holds."""
    if which is not None and not which.any():
        return points
    result = np.array(points)
    result[..., 0][... if which is None else which] *= -1
    return result


def upside_down(points: Array) -> Array:
    """Return the points with y negated, as between an image's frame and a graph's."""
    return np.asarray(points * np.array([1.0, -1.0, 1.0])[: points.shape[-1]])


def _weights(points: Array, weights: Array | None) -> Array:
    return np.full(points.shape[-2], 1 / points.shape[-2]) if weights is None else weights


def _by_axis(columns: Array, d: int) -> Array:
    """Spread columns (p, k) to (p·d, d·k), so that flat points times it sum each axis apart."""
    spread = np.zeros((len(columns), d * d, columns.shape[1]))
    spread[:, :: d + 1] = columns[:, None]
    return spread.reshape(len(columns) * d, -1)


@cache
def translations(p: int, d: int) -> Array:
    """Return (d, p·d): the flat move of every point along each axis."""
    return read_only(np.tile(np.eye(d), p))


def centred(points: Array, weights: Array | None = None) -> tuple[Array, Array, Array]:
    """Return the shapes about their centroids, the centroids (n, d) and the RMS radii (n,)."""
    n, p, d = points.shape
    flat, spread = points.reshape(n, -1), _weights(points, weights).repeat(d)
    centroids = flat @ (translations(p, d) * spread).T
    moved = centroids @ translations(p, d)
    np.subtract(flat, moved, out=moved)
    return moved.reshape(n, p, d), centroids, np.sqrt(np.square(moved) @ spread)


def sizes(points: Array, weights: Array | None = None) -> Array:
    """Return each shape's RMS radius (n,). Centroid size is this times √p."""
    size = max(CHUNK // points[0].size, 1)
    return np.concatenate(in_chunks(lambda i: centred(points[i], weights)[2], len(points), size))


def _moments(points: Array, reference: Array, weights: Array) -> Array:
    """Return Σ w xᵀ m, (n, d, d). It does not depend on where the shapes lie."""
    n, _, d = points.shape
    pull = _by_axis((reference - weights @ reference) * weights[:, None], d)
    moments: Array = points.reshape(n, -1) @ pull
    return moments.reshape(n, d, d)


def _nearest_rotations(moments: Array) -> Array:
    if moments.shape[-1] == 2:
        rotations = moments + moments[:, ::-1, ::-1] * np.array([[1.0, -1.0], [-1.0, 1.0]])
        lengths = np.hypot(rotations[:, 0, 0], rotations[:, 0, 1])
        if not lengths.all():  # every rotation fits alike
            rotations[lengths == 0], lengths[lengths == 0] = np.eye(2), 1
        return np.asarray(rotations / lengths[:, None, None])
    left, _, right = np.linalg.svd(np.nan_to_num(moments))
    left[:, :, -1] *= np.sign(np.linalg.det(left @ right))[:, None]
    return np.asarray(left @ right)


def superimpose(
    points: Array, reference: Array, weights: Array | None = None, scale: bool = True
) -> tuple[Array, Array, Array]:
    """Centre the shapes, turn them onto `reference` and, if asked, give them RMS radius 1.

    Returns the aligned shapes, the matrices (n, d, d) and the centroids (n, d), with
    aligned = (points − centroid) @ matrix.
    """
    weights = _weights(points, weights)
    moved, centroids, radii = centred(points, weights)
    matrices = _nearest_rotations(_moments(moved, reference, weights))
    if scale:
        matrices /= radii[:, None, None]
    if points.shape[2] == 2:
        moved.view(complex)[...] *= matrices.view(complex)[:, :1]
        return moved, matrices, centroids
    return moved @ matrices, matrices, centroids


def align(
    points: Array, reference: Array, weights: Array | None = None, scale: bool = True
) -> Array:
    """Return the aligned shapes of `superimpose`."""
    return superimpose(points, reference, weights, scale)[0]


def procrustes_mean(
    points: Array, weights: Array | None = None, radii: Array | None = None
) -> Array:
    """Return the mean (p, d) of generalised Procrustes analysis, centred, with RMS radius 1.

    It is turned as the shapes are on average. `radii` spares working out `sizes` again.
    """
    n, p, d = points.shape
    weights = _weights(points, weights)
    radii = sizes(points, weights) if radii is None else radii
    stride = n // WARM_UP
    mean = procrustes_mean(points[::stride], weights, radii[::stride]) if stride > 3 else points[0]

    def total(rows: slice) -> tuple[Array, Array]:
        rotations = _nearest_rotations(_moments(points[rows], mean, weights)).reshape(-1, d * d)
        sums = (rotations.T / radii[rows]) @ points[rows].reshape(-1, p * d)
        return np.einsum("abpa->pb", sums.reshape(d, d, p, d)), rotations.sum(axis=0)

    for _ in range(200):
        sums, turns = zip(*in_chunks(total, n, max(8 * CHUNK // (p * d), 1)), strict=True)
        moved, _, radius = centred(np.sum(sums, axis=0)[None], weights)
        previous, mean = mean, moved[0] / radius
        if np.abs(mean - previous).max() < TOLERANCE:
            break
    usual = _nearest_rotations(np.sum(turns, axis=0).reshape(1, d, d))[0]
    return np.asarray(mean @ usual.T)


def procrustes_distances(
    points: Array, references: Array, weights: Array | None = None, radii: Array | None = None
) -> Array:
    """Return the RMS distance (n, k) from each shape to each of k references, all of RMS radius 1
    and turned to fit.
    """
    weights = _weights(points, weights)
    radii = sizes(points, weights) if radii is None else radii
    cosines = []
    for reference, radius in zip(references, sizes(references, weights), strict=True):
        moments = _moments(points, reference / radius, weights)
        cosines.append(np.einsum("nab,nab->n", moments, _nearest_rotations(moments)) / radii)
    return np.asarray(np.sqrt(np.maximum(2 - 2 * np.stack(cosines, axis=1), 0)))


@cache
def rotation_generators(d: int) -> Array:
    """Return a basis (d(d − 1)/2, d, d) of the skew matrices: the small rotations."""
    first, second = np.triu_indices(d, 1)
    upper = np.eye(d)[first, :, None] * np.eye(d)[second, None, :]
    return read_only(upper - upper.transpose(0, 2, 1))
