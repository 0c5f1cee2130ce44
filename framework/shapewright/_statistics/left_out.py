"""How each shape of a set looks to a model of the others."""

from typing import NamedTuple, Self

import attrs
import numpy as np

from .._arrays import Array
from .._method import Method
from .._shape import Part
from .._space import ShapeSpace
from ..runtime import one_blas_thread

MOST_DETAIL = 48  # modes
LEAST_NOISE = 1e-5  # of the RMS radius; it keeps the system solvable where a model fits exactly
SINGLY = 64  # shapes are left out one at a time; more are left out in folds


def whole_space(points: Array, weights: Array, method: Method | None = None) -> ShapeSpace:
    """Return the model with every mode; by default, that of the Procrustes coordinates."""
    parts = (Part(len(weights), "landmarks"),)
    return ShapeSpace.learn(points, weights, parts, method or Method.choose("landmarks"), 1.0)


def folds(n: int, count: int) -> list[Array]:
    """Split range(n) at random, since a stride could fall in step with the order of groups."""
    return np.array_split(np.random.default_rng(0).permutation(n), min(count, n))


class LeftOut(NamedTuple):
    """For n shapes: the Mahalanobis distance within the others' model (n,), and what that model
    leaves unexplained, in the scores (n, r) that were given.
    """

    within: Array
    residuals: Array


@one_blas_thread()
def leave_out(scores: Array, count: int) -> LeftOut:
    """Judge each shape by the leading `count` modes of the others.

    `scores` (n, r) are on every mode of the whole set, so they hold all that the features do, and
    a fold only takes its own rows out of an r × r matrix.
    """
    n, r = scores.shape
    within, residuals = np.zeros(n), np.array(scores)
    if n < 3 or not r:
        return LeftOut(within, residuals)
    scatter, total = scores.T @ scores, scores.sum(axis=0)
    for rows in folds(n, n if n <= SINGLY else int(np.clip(6000 // n, 4, 20))):
        own, m = scores[rows], n - len(rows)
        mean = (total - own.sum(axis=0)) / m
        values, vectors = np.linalg.eigh(scatter - own.T @ own - m * np.outer(mean, mean))
        kept = np.flatnonzero(values > 1e-12 * scatter[0, 0])[::-1][:count]
        b = (own - mean) @ vectors[:, kept]
        within[rows] = np.sqrt(np.square(b) @ ((m - 1) / values[kept]))
        residuals[rows] = own - mean - b @ vectors[:, kept].T
    return LeftOut(within, residuals)


def detail_count(whole: ShapeSpace, n: int) -> int:
    """Return as many modes as n shapes can support, leaving room for a residual."""
    return min(MOST_DETAIL, 2 * n // 3, len(whole.mean) // 2, len(whole.modes))


@attrs.frozen(eq=False)
class Detail:
    """A point model with more modes than a summary would keep, and its error on unseen shapes.

    noise: the standard deviation of a coordinate about the model, as a share of the RMS radius.
    """

    space: ShapeSpace
    noise: float

    @classmethod
    def learn(cls, points: Array) -> Self:
        n, p, _ = points.shape
        whole = whole_space(points, np.full(p, 1 / p))
        count = detail_count(whole, n)
        return cls(whole.truncated(count), noise_about(whole, points, count))


def noise_about(whole: ShapeSpace, points: Array, count: int) -> float:
    """Return the standard deviation of a coordinate of a left-out shape about `count` modes,
    as a share of the RMS radius.
    """
    squares = np.square(leave_out(whole.scores(points), count).residuals).sum(axis=1)
    _, p, d = points.shape
    variance = np.median(squares) * p / max(p * d - count, 1)
    return max(float(np.sqrt(variance)) / whole.unit, LEAST_NOISE)
