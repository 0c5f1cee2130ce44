"""How each shape of a set looks to a model of the others."""

from typing import NamedTuple, Self

import attrs
import numpy as np

from .._arrays import Array
from .._method import Method
from .._shape import Part
from .._space import ShapeSpace
from ..runtime import one_blas_thread

MOST_DETAIL = 32  # modes
LEAST_NOISE = 1e-5  # of the RMS radius; it keeps the system solvable where a model fits exactly
CAUTION = 2.0  # times the noise, as the modes are themselves uncertain and residuals correlated
SINGLY = 64  # shapes are left out one at a time; more are left out in folds


def whole_space(
    points: Array, weights: Array, parts: tuple[Part, ...] = (), method: Method | None = None
) -> ShapeSpace:
    """Return the model with every mode; by default, that of the Procrustes coordinates."""
    parts = parts or (Part(len(weights), "landmarks"),)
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
def leave_out(scores: Array, *counts: int) -> list[LeftOut]:
    """Judge each shape by the leading modes of the others, for each count of modes.

    `scores` (n, r) are on every mode of the whole set, so they hold all that the features do, and
    a fold only takes its own rows out of an r × r matrix.
    """
    n, r = scores.shape
    results = [LeftOut(np.zeros(n), np.array(scores)) for _ in counts]
    if n < 3 or not r:
        return results
    scatter, total = scores.T @ scores, scores.sum(axis=0)
    for rows in folds(n, n if n <= SINGLY else int(np.clip(6000 // n, 4, 20))):
        own, m = scores[rows], n - len(rows)
        mean = (total - own.sum(axis=0)) / m
        values, vectors = np.linalg.eigh(scatter - own.T @ own - m * np.outer(mean, mean))
        for count, (within, residuals) in zip(counts, results, strict=True):
            kept = np.flatnonzero(values > 1e-12 * scatter[0, 0])[::-1][:count]
            b = (own - mean) @ vectors[:, kept]
            within[rows] = np.sqrt(np.square(b) @ ((m - 1) / values[kept]))
            residuals[rows] = own - mean - b @ vectors[:, kept].T
    return results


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
        [(_, residuals)] = leave_out(whole.scores(points), count)
        noise = noise_of(np.linalg.norm(residuals, axis=1), points, count)
        return cls(whole.truncated(count), noise)


def noise_of(residuals: Array, points: Array, count: int) -> float:
    """Turn the RMS distances (n,) of shapes from `count` modes into the noise of a coordinate."""
    _, p, d = points.shape
    noise = np.median(residuals) * np.sqrt(p / max(p * d - count, 1))
    return CAUTION * max(float(noise), LEAST_NOISE)
