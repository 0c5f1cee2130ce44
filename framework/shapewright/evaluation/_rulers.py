"""Distances from a model's points to real shapes: landmark to landmark, or line to line."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import attrs
import numpy as np

from .. import geometry
from .._arrays import Array
from .._correspondence import Correspondence
from .._shape import Part, part_slices
from .._shape_set import ShapeSet
from ..runtime import kernel

SAMPLES = 512  # along each true outline; every second one is measured from


@attrs.frozen(eq=False)
class Ruler(ABC):
    """Measures to n real shapes.

    matched: (n, p, d), the model's points on each, centred, in the unit of distance.
    weights: (n, p), by which shapes are superimposed on those; 0 for a missing landmark.
    """

    matched: Array
    weights: Array
    keep_size: bool

    @abstractmethod
    def __call__(self, points: Array, rows: Array) -> Array:
        """Return the distances (m, c) from each of `points` (m, p, d) to its c shapes in `rows`."""

    def _sums(self, points: Array, rows: Array) -> tuple[Array, Array, Array, Array]:
        """Return the centroids, the moments against `matched`, and the radii of both."""
        m, _, d = points.shape
        centroids, moments, squares = np.zeros((m, d)), np.zeros((m, d, d)), np.zeros((2, m))
        points, rows = np.require(points, float, ["C", "W"]), np.array(rows, np.int64)
        _add_up(points, rows, self.matched, self.weights, centroids, moments, squares)
        own, theirs = np.sqrt(squares)
        return centroids, moments, own, theirs


def ruler_for(shapes: ShapeSet, found: Correspondence, keep_size: bool) -> Ruler:
    """`found` is the model's points on `shapes`. With `keep_size`, the shapes and all that is
    measured to them must already be in the unit of distance.
    """
    true, true_weights = _true_points(shapes)
    true = attrs.evolve(found, points=true).same_handed
    centroids, radii = _pose(true, true_weights)
    units = 1 if keep_size else radii
    if shapes.corresponding:
        return _LandmarkRuler((true - centroids) / units, true_weights, keep_size)
    matched, weights = _seen(found.same_handed, _shares(found.points, found.parts))
    centroids = _pose(matched, weights)[0]
    matched, true = (matched - centroids) / units, (true - centroids) / units
    return _OutlineRuler(matched, weights, keep_size, found.parts, true, true_weights)


def true_sizes(shapes: ShapeSet) -> Array:
    """Return each shape's RMS radius (n,): over its landmarks, or along its outline."""
    return _pose(*_true_points(shapes))[1].ravel()


@attrs.frozen(eq=False)
class _LandmarkRuler(Ruler):
    def __call__(self, points: Array, rows: Array) -> Array:
        return np.stack([self._distances(points, column) for column in rows.T], axis=1)

    def _distances(self, points: Array, rows: Array) -> Array:
        _, moments, own, theirs = self._sums(points, rows)
        if points.shape[2] == 2:
            fit = np.abs(_turns(moments))
        else:
            fits = np.linalg.svd(moments, compute_uv=False)
            fit = fits[:, 0] + fits[:, 1] + np.sign(np.linalg.det(moments)) * fits[:, 2]
        squares = own**2 + theirs**2 - 2 * fit if self.keep_size else 2 - 2 * fit / own
        return np.asarray(np.sqrt(squares.clip(0)))


@attrs.frozen(eq=False)
class _OutlineRuler(Ruler):
    """Integrates the squared gap to the nearest point of the other line by arc length, along the
    true outline and along the model's, and takes the mean of the two. So nothing is gained by
    leaving a stretch without points, or by covering the plane with line.
    """

    parts: tuple[Part, ...]
    lines: Array
    line_weights: Array

    def __call__(self, points: Array, rows: Array) -> Array:
        posers = [self._poser(points, column) for column in rows.T]
        squares = np.zeros(rows.T.shape)
        runs = part_slices(self.parts), part_slices(_layout(self.parts))
        for part, run, true_run in zip(self.parts, *runs, strict=True):
            ours, closed = points[:, run], part.kind == "closed"
            if part.kind != "landmarks":
                even = np.array([geometry.resample(line, SAMPLES // 2, closed) for line in ours])
            for total, posed, column in zip(squares, posers, rows.T, strict=True):
                true, weights = self.lines[column, true_run], self.line_weights[column, true_run]
                if part.kind == "landmarks":
                    total += np.einsum("mp,mpd->m", weights, np.square(posed(ours) - true))
                else:
                    there = _mean_square_gap(true[:, ::2], posed(ours), closed)
                    back = _mean_square_gap(posed(even), true, closed)
                    total += weights.sum(axis=1) * (there + back) / 2
        return np.sqrt(squares.T)

    def _poser(self, points: Array, rows: Array) -> Callable[[Array], Array]:
        """Return the move that lays each of `points` on its shape."""
        centroids, moments, own, theirs = self._sums(points, rows)
        turns = np.exp(1j * np.angle(_turns(moments))) * (1 if self.keep_size else theirs / own)
        centres = geometry.as_complex(centroids)[:, None]
        return lambda some: geometry.as_real((some @ [1, 1j] - centres) * turns[:, None])


def _layout(parts: tuple[Part, ...]) -> tuple[Part, ...]:
    return tuple(p if p.kind == "landmarks" else p._replace(size=SAMPLES) for p in parts)


def _true_points(shapes: ShapeSet) -> tuple[Array, Array]:
    """Return the landmarks, or points at equal steps along the outlines, and their weights."""
    if shapes.corresponding:
        return _seen(shapes.to_array(), np.ones(1))

    def traced(piece: Array, kind: str) -> Array:
        return piece if kind == "landmarks" else geometry.resample(piece, SAMPLES, kind == "closed")

    lines = np.array([np.vstack(list(map(traced, s.split(), shapes.part_kinds))) for s in shapes])
    return _seen(lines, _shares(lines, _layout(shapes[0].parts)))


def _shares(points: Array, parts: tuple[Part, ...]) -> Array:
    """Return how much of its own shape's length each point (n, p) stands for."""
    lengths, free = np.zeros(points.shape[:2]), np.zeros(points.shape[1], bool)
    for part, run in zip(parts, part_slices(parts), strict=True):
        if part.kind == "landmarks":
            free[run] = True
            continue
        edges = np.linalg.norm(np.roll(points[:, run], -1, axis=1) - points[:, run], axis=2)
        edges[:, -1] *= part.kind == "closed"
        lengths[:, run] = edges + np.roll(edges, 1, axis=1)
    return np.where(free, geometry.LANDMARK_WEIGHT, lengths / lengths.sum(axis=1, keepdims=True))


def _seen(points: Array, shares: Array) -> tuple[Array, Array]:
    """Return the points with none missing, and weights that sum to 1 over those that were not."""
    weights = shares * ~np.isnan(points @ np.ones(points.shape[2]))
    return np.where(np.isnan(points), 0, points), weights / weights.sum(axis=1, keepdims=True)


def _pose(points: Array, weights: Array) -> tuple[Array, Array]:
    centroids = weights[:, None] @ points
    squares = (weights[:, None] @ np.square(points - centroids)).sum(axis=2, keepdims=True)
    return centroids, np.sqrt(squares)


def _turns(moments: Array) -> Array:
    """Return Σ w conj(point) · matched, whose angle is the best turn in the plane."""
    (xx, xy), (yx, yy) = moments.transpose(1, 2, 0)
    return np.asarray(xx + yy + 1j * (xy - yx))


def _mean_square_gap(points: Array, lines: Array, closed: bool) -> Array:
    lines = np.concatenate([lines, lines[:, :1]], axis=1) if closed else lines
    squares = np.full((2, *points.shape[:2]), np.inf, np.float32)
    points, lines = (np.array(a.swapaxes(1, 2), np.float32, order="C") for a in (points, lines))
    _least_square_gaps(points, lines, squares)
    return np.asarray(squares.min(axis=0).mean(axis=1, dtype=float))


@kernel
def _add_up(
    points: Array,
    rows: Array,
    matched: Array,
    weights: Array,
    centroids: Array,
    moments: Array,
    squares: Array,
) -> None:
    m, p, d = points.shape
    for s in range(m):
        own, theirs, w = points[s], matched[rows[s]], weights[rows[s]]
        for a in range(d):
            centre = first = second = 0.0
            for j in range(p):
                centre += w[j] * own[j, a]
            for j in range(p):
                first += w[j] * (own[j, a] - centre) ** 2
                second += w[j] * theirs[j, a] ** 2
            centroids[s, a] = centre
            squares[0, s] += first
            squares[1, s] += second
            for b in range(d):
                moment = 0.0
                for j in range(p):
                    moment += w[j] * own[j, a] * theirs[j, b]
                moments[s, a, b] = moment


@kernel
def _least_square_gaps(points: Array, lines: Array, squares: Array) -> None:
    """Every point meets every edge. With the points innermost, in single precision, this runs in
    vector instructions. The least so far passes to and fro between the two `squares`, since a
    store on a condition is several times slower.
    """
    zero, one, tiny = np.float32(0), np.float32(1), np.float32(1e-30)
    for s in range(len(points)):
        xs, ys = points[s, 0], points[s, 1]
        for e in range(lines.shape[2] - 1):
            x, y = lines[s, 0, e], lines[s, 1, e]
            dx, dy = lines[s, 0, e + 1] - x, lines[s, 1, e + 1] - y
            inverse = one / (dx * dx + dy * dy + tiny)
            before, after = squares[e % 2, s], squares[1 - e % 2, s]
            for j in range(len(xs)):
                u, v = xs[j] - x, ys[j] - y
                t = (u * dx + v * dy) * inverse
                t = t if t > zero else zero
                t = t if t < one else one
                square = (u - t * dx) * (u - t * dx) + (v - t * dy) * (v - t * dy)
                after[j] = min(square, before[j])
