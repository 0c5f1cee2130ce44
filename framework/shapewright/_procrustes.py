"""Weighted Procrustes alignment in any dimension.

Shapes are (n, p, d) and weights (p,) sum to 1. numpy is slow along a short axis, so sums over
points are products of flat (n, p·d) matrices or, in the plane, of complex (n, p) ones.
"""

from functools import cache

import numpy as np

from ._arrays import Array, read_only
from .runtime import in_chunks

CHUNK = 65_536  # numbers in a block of shapes that stays in the processor's cache
TOLERANCE = 1e-9  # of the mean's coordinates
FAR = 1e3  # squared distance from the origin, in radii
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


def as_complex(points: Array) -> Array:
    """Return coordinates (..., 2) as x + iy (...), sharing their memory where possible."""
    return np.ascontiguousarray(points, float).view(complex)[..., 0]


def as_real(points: Array) -> Array:
    """Return x + iy (...) as coordinates (..., 2), sharing their memory where possible."""
    return np.ascontiguousarray(points, complex)[..., None].view(float)


def _centroids(points: Array, weights: Array) -> Array:
    n, p, d = points.shape
    if d == 2:
        return as_real(as_complex(points) @ weights.astype(complex))
    return np.asarray(points.reshape(n, -1) @ (translations(p, d) * weights.repeat(d)).T)


def centred(points: Array, weights: Array | None = None) -> tuple[Array, Array, Array]:
    """Return the shapes about their centroids, the centroids (n, d) and the RMS radii (n,)."""
    n, p, d = points.shape
    weights = _weights(points, weights)
    centroids = _centroids(points, weights)
    if d == 2:
        moved = (as_complex(points) - as_complex(centroids)[:, None]).view(float)
    else:
        moved = points.reshape(n, -1) - centroids @ translations(p, d)
    even = (weights == weights[0]).all()
    squares = np.vecdot(moved, moved) / p if even else np.square(moved) @ weights.repeat(d)
    return moved.reshape(n, p, d), centroids, np.sqrt(squares)


def sizes(points: Array, weights: Array | None = None) -> Array:
    """Return each shape's RMS radius (n,). Centroid size is this times √p."""
    n, p, d = points.shape
    weights = _weights(points, weights)
    if (weights == weights[0]).all():
        # One pass does where the shapes are not so far from the origin that digits cancel.
        flat = np.asarray(points, float).reshape(n, -1)
        squares = np.vecdot(flat, flat) / p
        spreads = squares - np.square(_centroids(points, weights)) @ np.ones(d)
        if (squares < FAR * spreads).all():
            return np.asarray(np.sqrt(spreads))
    size = max(CHUNK // (p * d), 1)
    return np.concatenate(in_chunks(lambda rows: centred(points[rows], weights)[2], n, size))


def _best_turns(points: Array, reference: Array, weights: Array) -> tuple[Array, Array]:
    """Return the rotations that best turn the shapes onto `reference`, and Σ w x·m after them.

    Neither depends on where the shapes lie. Rotations are matrices (n, 3, 3), or in the plane
    unit complex numbers (n,).
    """
    n, _, d = points.shape
    pull = (reference - weights @ reference) * weights[:, None]
    if d == 2:
        products = (as_complex(points) @ as_complex(pull).conj()).conj()
        fits = np.abs(products)
        blind = ~(fits > 0)  # every rotation fits alike
        return (products + blind) * (1 / (fits + blind)), fits
    moments = (points.reshape(n, -1) @ _by_axis(pull, d)).reshape(n, d, d)
    rotations = _nearest_rotations(moments)
    return rotations, np.vecdot(moments.reshape(n, -1), rotations.reshape(n, -1))


def _nearest_rotations(moments: Array) -> Array:
    left, _, right = np.linalg.svd(np.nan_to_num(moments))
    left[..., -1] *= np.sign(np.linalg.det(left @ right))[..., None]
    return np.asarray(left @ right)


def _matrices(turns: Array) -> Array:
    return as_real(np.stack([turns, 1j * turns], axis=-1)) if np.iscomplexobj(turns) else turns


def superimpose(
    points: Array, reference: Array, weights: Array | None = None, scale: bool = True
) -> tuple[Array, Array, Array]:
    """Centre the shapes, turn them onto `reference` and, if asked, give them RMS radius 1.

    Returns the aligned shapes, the matrices (n, d, d) and the centroids (n, d), with
    aligned = (points − centroid) @ matrix.
    """
    weights = _weights(points, weights)
    moved, centroids, radii = centred(points, weights)
    turns = _best_turns(moved, reference, weights)[0]
    turns = (turns.T * (1 / radii)).T if scale else turns
    if points.shape[2] == 2:
        as_complex(moved)[...] *= turns[:, None]
        return moved, _matrices(turns), centroids
    return moved @ turns, turns, centroids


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
    points, weights = np.ascontiguousarray(points, float), _weights(points, weights)
    radii = sizes(points, weights) if radii is None else radii
    if (stride := n // WARM_UP) > 3:
        mean = procrustes_mean(points[::stride], weights, radii[::stride])
    else:
        mean = centred(points[:1], weights)[0][0] / radii[0]

    def total(rows: slice) -> tuple[Array, Array]:
        turns = _best_turns(points[rows], mean, weights)[0]
        scaled = turns.T * (1 / radii[rows])
        if d == 2:
            return as_real(scaled @ as_complex(points[rows])), turns.sum()
        sums = scaled.reshape(d * d, -1) @ points[rows].reshape(-1, p * d)
        return np.einsum("bapa->pb", sums.reshape(d, d, p, d)), turns.sum(axis=0)

    step = 0.0
    for _ in range(200):
        sums, turns = zip(*in_chunks(total, n, _block(points)), strict=True)
        moved, _, radius = centred(np.sum(sums, axis=0)[None], weights)
        previous, mean = mean, moved[0] / radius
        # Steps shrink by a steady factor, so two of them tell how far there is still to go.
        last, step = step, np.abs(mean - previous).max()
        if step < TOLERANCE or step * step < TOLERANCE * (last - step):
            break
    return np.asarray(mean @ _nearest_rotations(_matrices(np.sum(turns, axis=0))).T)


def _block(points: Array) -> int:
    """Return how many shapes are worth a thread. In 3-D each needs a slow decomposition."""
    return max(32 * CHUNK // points[0].size, 1) if points.shape[2] == 2 else 2048


def procrustes_distances(
    points: Array, references: Array, weights: Array | None = None, radii: Array | None = None
) -> Array:
    """Return the RMS distance (n, k) from each shape to each of k references, all of RMS radius 1
    and turned to fit.
    """
    weights = _weights(points, weights)
    radii = sizes(points, weights) if radii is None else radii
    units = references / sizes(references, weights)[:, None, None]

    def fits(rows: slice) -> Array:
        return np.stack([_best_turns(points[rows], unit, weights)[1] for unit in units])

    cosines = np.hstack(in_chunks(fits, len(points), _block(points))) / radii
    return np.asarray(np.sqrt(np.maximum(2 - 2 * cosines.T, 0)))


@cache
def rotation_generators(d: int) -> Array:
    """Return a basis (d(d − 1)/2, d, d) of the skew matrices: the small rotations."""
    first, second = np.triu_indices(d, 1)
    upper = np.eye(d)[first, :, None] * np.eye(d)[second, None, :]
    return read_only(upper - upper.transpose(0, 2, 1))
