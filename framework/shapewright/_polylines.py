"""Lines of points: places along them, as fractions of their length, and what they enclose."""

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array


def _vertices(points: ArrayLike, closed: bool) -> tuple[Array, Array]:
    line = np.asarray(points, float)
    line = np.concatenate([line, line[:1]]) if closed else line
    lengths = np.concatenate([[0], np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()])
    return line, lengths / (lengths[-1] or 1)


def points_at(points: ArrayLike, places: ArrayLike, closed: bool) -> Array:
    """Return the points (m, d) at `places` (m,) along the line through `points` (p, d)."""
    line, along = _vertices(points, closed)
    where = np.asarray(places, float) % 1 if closed else np.asarray(places, float)
    return np.stack([np.interp(where, along, column) for column in line.T], axis=-1)


def resample(points: ArrayLike, count: int, closed: bool) -> Array:
    """Return `count` points spaced equally along the line, from its first point."""
    return points_at(points, np.linspace(0, 1, count, endpoint=not closed), closed)


def nearest_places(points: ArrayLike, targets: ArrayLike, closed: bool) -> tuple[Array, Array]:
    """Return the nearest place (m,) on the line to each of `targets` (m, d), and its distance."""
    line, along = _vertices(points, closed)
    edges = np.diff(line, axis=0)
    offsets = np.asarray(targets, float)[:, None] - line[:-1]
    squares = np.maximum(np.square(edges).sum(axis=1), np.finfo(float).tiny)
    shares = (np.einsum("med,ed->me", offsets, edges) / squares).clip(0, 1)
    gaps = np.linalg.norm(offsets - shares[..., None] * edges, axis=2)
    rows, edge = np.arange(len(gaps)), gaps.argmin(axis=1)
    return along[edge] + shares[rows, edge] * np.diff(along)[edge], gaps[rows, edge]


def filled(rings: list[Array], shape: tuple[int, int]) -> Array:
    """Return the pixels of an image of this shape whose centres lie within an odd number of rings.

    Pillow's polygons take in the pixels that an edge touches, which would grow each shape.
    """
    starts = np.concatenate(rings)
    ends = np.concatenate([np.roll(ring, -1, axis=0) for ring in rings])
    above = [points[:, 1:] <= np.arange(shape[0]) for points in (starts, ends)]
    edges, rows = np.nonzero(above[0] != above[1])
    (x0, y0), (x1, y1) = starts[edges].T, ends[edges].T
    columns = np.ceil(x0 + (rows - y0) * (x1 - x0) / (y1 - y0)).clip(0, shape[1]).astype(int)
    crossings = np.zeros((shape[0], shape[1] + 1), bool)
    np.logical_xor.at(crossings, (rows, columns), True)
    return np.asarray(np.logical_xor.accumulate(crossings[:, :-1], axis=1))
