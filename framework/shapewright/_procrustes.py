"""Weighted Procrustes alignment in any dimension.

Shapes are (n, p, d) and weights (p,) sum to 1. Sums over points are written as products of flat
(n, p·d) matrices, since numpy is slow along an axis of length two.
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


def centred(points: Array, weights: Array | None = None) -> tuple[Array, Array, Array]:
    """Return the shapes about their centroids, the centroids (n, d) and the RMS radii (n,)."""
    n, p, d = points.shape
    flat, spread = points.reshape(n, -1), _weights(points, weights).repeat(d)
    centroids = flat @ (translations(p, d) * spread).T
    moved = centroids @ translations(p, d)
    np.subtract(flat, moved, out=moved)
    squares = (
        np.square(moved) @ spread if (spread != spread[0]).any() else np.vecdot(moved, moved) / p
    )
    return moved.reshape(n, p, d), centroids, np.sqrt(squares)


def sizes(points: Array, weights: Array | None = None) -> Array:
    """Return each shape's RMS radius (n,). Centroid size is this times √p."""
    n, p, d = points.shape

    def radii(rows: slice) -> Array:
        if weights is None or np.ptp(weights) == 0:
            # One pass does where the shapes are not so far from the origin that digits cancel.
            flat = points[rows].reshape(-1, p * d)
            squares, centroids = np.vecdot(flat, flat) / p, flat @ (translations(p, d).T / p)
            spreads = squares - np.square(centroids) @ np.ones(d)
            if (squares < FAR * spreads).all():
                return np.asarray(np.sqrt(spreads))
        return centred(points[rows], weights)[2]

    return np.concatenate(in_chunks(radii, n, max(4 * CHUNK // (p * d), 1)))


def _moments(points: Array, reference: Array, weights: Array) -> Array:
    """Return Σ w xᵀ m, (n, d, d). It does not depend on where the shapes lie."""
    n, _, d = points.shape
    pull = _by_axis((reference - weights @ reference) * weights[:, None], d)
    moments: Array = points.reshape(n, -1) @ pull
    return moments.reshape(n, d, -1)


def _nearest_rotations(moments: Array) -> Array:
    if moments.shape[-1] == 2:
        rows = np.ascontiguousarray(moments).view(complex)[..., 0]
        turns = rows[:, 0] - 1j * rows[:, 1]
        turns[turns == 0] = 1  # every rotation fits alike
        turns *= 1 / np.abs(turns)
        return np.stack([turns, 1j * turns], axis=1).view(float).reshape(-1, 2, 2)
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
    if stride > 3:
        mean = procrustes_mean(points[::stride], weights, radii[::stride])
    else:
        mean = centred(points[:1], weights)[0][0] / radii[0]

    def total(rows: slice) -> tuple[Array, Array]:
        rotations = _nearest_rotations(_moments(points[rows], mean, weights)).reshape(-1, d * d)
        sums = (rotations.T / radii[rows]) @ points[rows].reshape(-1, p * d)
        return np.einsum("abpa->pb", sums.reshape(d, d, p, d)), rotations.sum(axis=0)

    step = 0.0
    for _ in range(200):
        sums, turns = zip(*in_chunks(total, n, max(8 * CHUNK // (p * d), 1)), strict=True)
        moved, _, radius = centred(np.sum(sums, axis=0)[None], weights)
        previous, mean = mean, moved[0] / radius
        # Steps shrink by a steady factor, so two of them tell how far there is still to go.
        last, step = step, np.abs(mean - previous).max()
        if step < TOLERANCE or step * step < TOLERANCE * (last - step):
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
    n, _, d = points.shape
    units = references / sizes(references, weights)[:, None, None]

    def distances(rows: slice) -> Array:
        # The references side by side are one reference with more columns.
        moments = _moments(points[rows], np.hstack(list(units)), weights)
        moments = moments.reshape(-1, d, len(units), d).swapaxes(1, 2).reshape(-1, d, d)
        fits = np.vecdot(moments.reshape(-1, d * d), _nearest_rotations(moments).reshape(-1, d * d))
        return np.asarray(2 - 2 * fits.reshape(-1, len(units)) / radii[rows, None])

    squares = np.concatenate(in_chunks(distances, n, max(CHUNK // (8 * len(units)), 1)))
    return np.asarray(np.sqrt(np.maximum(squares, 0)))


@cache
def rotation_generators(d: int) -> Array:
    """Return a basis (d(d − 1)/2, d, d) of the skew matrices: the small rotations."""
    first, second = np.triu_indices(d, 1)
    upper = np.eye(d)[first, :, None] * np.eye(d)[second, None, :]
    return read_only(upper - upper.transpose(0, 2, 1))
