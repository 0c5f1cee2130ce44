"""What stays the same in a family of shapes."""

from copy import copy
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

import attrs
import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Array
from .._errors import InputError, StrategyError
from .._model import ShapeModel
from .._procrustes import CHUNK
from ..runtime import in_chunks

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

CANCELLED = 0.1  # a combination must vary less than this share of either of its chords
MOST_POINTS = 64  # with more, pairs of chords are sought among FEWER_POINTS, evenly picked
FEWER_POINTS = 24
MOST_CHORDS = 5000  # for the dense basis: 200 MB
LISTED = 5  # of each sort, in the summary


class Invariant(NamedTuple):
    """Σ sign × length over `chords`, each a pair of point numbers, with its statistics."""

    chords: tuple[tuple[int, int], ...]
    signs: tuple[int, ...]
    mean: float
    deviation: float

    def __str__(self) -> str:
        terms = zip(self.signs, self.chords, strict=True)
        return " ".join(f"{'+' if s > 0 else '−'} R({i}, {j})" for s, (i, j) in terms)[2:]


@attrs.frozen(eq=False, slots=False, repr=False)
class Invariants:
    """The result of `sw.invariants`. Lengths are in the unit of the model's shapes.

    chords: those whose standard deviation is within `tolerance` of their length.
    combinations: sums and differences of two chords that each vary, but together keep within
        `tolerance` of the shorter. One that follows from steadier ones is left out.

    Both list the steadiest first. Each entry has `chords`, `signs`, `mean` and `deviation`.
    """

    model: ShapeModel
    tolerance: float
    chords: tuple[Invariant, ...]
    combinations: tuple[Invariant, ...]

    def basis(self) -> Array:
        """Return the paper's invariants: orthonormal rows c (m − t, m) for which c·R is the same
        whatever the scores of the t kept modes. With few shapes most hold only by chance.
        """
        modes = self.model.fitted_.space.modes
        if modes.shape[1] > MOST_CHORDS:
            raise InputError(
                f"A basis for {modes.shape[1]:,} chords is past the limit of {MOST_CHORDS:,}. "
                "Use at most 100 points, or read `chords` and `combinations`."
            )
        return np.linalg.qr(modes.T, mode="complete")[0].T[len(modes) :]

    def distance_from_polygon(self, scores: ArrayLike) -> Array:
        """Return how far the chords at each row of scores are from those of the polygon that
        the model makes of them: the RMS difference (n,), as a share of the mean RMS radius.
        """
        space, points = self.model.fitted_.space, self.model.inverse_transform(scores)
        rows = np.atleast_2d(np.asarray(scores, float))

        def squares(i: slice) -> Array:
            return np.asarray((space.encode(points[i]) - space.features(rows[i])) ** 2 @ weights)

        weights, size = space.weights / space.weights.sum(), max(CHUNK // len(space.mean), 1)
        return np.asarray(np.concatenate(in_chunks(squares, len(rows), size)) ** 0.5 / space.unit)

    @cached_property
    def mode_distances(self) -> Array:
        """`distance_from_polygon` for the first five modes, at the worse of ±3 deviations."""
        steps = np.diag(3 * self.model.fitted_.space.deviations[:LISTED])
        if not steps.size:
            return np.zeros(0)
        distances = self.distance_from_polygon(np.vstack([steps, -steps]))
        return np.asarray(distances.reshape(2, -1).max(axis=0))

    def table(self) -> "pd.DataFrame":
        """Return the chords, then the combinations, as `invariant`, `mean` and `deviation`."""
        import pandas as pd

        rows = [(str(one), one.mean, one.deviation) for one in self.chords + self.combinations]
        return pd.DataFrame(rows, columns=["invariant", "mean", "deviation"])

    def plot(self, ax: "Axes | None" = None, combinations: int = 3) -> "Axes":
        """Draw the invariant chords and a few combinations that share none, on the mean shape."""
        from .drawing import draw

        return draw(self, ax, combinations)

    def __repr__(self) -> str:
        count = len(self.model.fitted_.space.mean)
        lines = []
        for title, found in (
            (f"Of {count:,} chords, within {100 * self.tolerance:g}% of their length", self.chords),
            ("Sums and differences of two that vary", self.combinations),
        ):
            lines.append(f"{title}: {len(found):,}")
            lines += [f"  {one} = {one.mean:.4g} ± {one.deviation:.2g}" for one in found[:LISTED]]
        if shares := ", ".join(f"{distance:.2%}" for distance in self.mode_distances):
            lines.append(f"From a real polygon at ±3 standard deviations, by mode: {shares}")
        return "\n".join(lines)


def invariants(model: ShapeModel, tolerance: float = 0.01) -> Invariants:
    """Find the chords, and the pairs of chords, that do not vary over a chord model's shapes."""
    fitted = model.fitted_
    space = fitted.space
    if "chord lengths" not in space.representation.provides:
        raise StrategyError(
            f"Invariants are of chords, but this model is of {space.representation.label!r}. "
            "Fit it with representation='chords'."
        )
    if not (isinstance(tolerance, Real) and 0 < tolerance < 1):
        raise InputError(f"The tolerance is a share of a length, such as 0.01, not {tolerance!r}.")
    p = len(space.template)
    ends = np.transpose(np.triu_indices(p, 1))
    variation = space.spread / np.maximum(space.mean, 1e-12 * space.unit)
    steady = np.flatnonzero(variation <= tolerance)
    steady = steady[np.argsort(variation[steady].round(12), kind="stable")]
    columns = (a[steady].tolist() for a in (ends, space.mean, space.spread))
    chords = [Invariant(((i, j),), (1,), *rest) for (i, j), *rest in zip(*columns, strict=True)]

    picked = np.arange(p) if p <= MOST_POINTS else np.arange(FEWER_POINTS) * p // FEWER_POINTS
    varying = np.flatnonzero(np.isin(ends, picked).all(axis=1) & (variation > tolerance))
    points, size = fitted.correspondence.points, max(CHUNK // len(ends), 1)
    lengths = np.vstack(in_chunks(lambda i: space.encode(points[i])[:, varying], len(points), size))
    # A copy, so that fitting the estimator again leaves the result as it is.
    return Invariants(
        copy(model), tolerance, tuple(chords), _steady_pairs(lengths, ends[varying], tolerance)
    )


def _steady_pairs(lengths: Array, ends: Array, tolerance: float) -> tuple[Invariant, ...]:
    """Link up chords (n, m). Only signs are chosen: a fitted ratio would let chance in."""
    means = lengths.mean(axis=0)
    centred = lengths - means
    covariance = centred.T @ centred / (len(lengths) - 1)
    variances = covariance.diagonal()
    left = variances + variances[:, None] - 2 * np.abs(covariance)
    first, second = np.nonzero(np.triu(left < CANCELLED**2 * variances, 1))
    left, least = left[first, second], np.minimum(variances[first], variances[second])
    allowed = np.minimum(
        CANCELLED**2 * least, (tolerance * np.minimum(means[first], means[second])) ** 2
    )
    order = np.argsort((left / least).round(12), kind="stable")
    order = order[(left <= allowed)[order]]
    found, groups = [], np.arange(len(means))
    for pair in zip(first[order].tolist(), second[order].tolist(), strict=True):
        if groups[pair[0]] != groups[pair[1]]:
            groups[groups == groups[pair[1]]] = groups[pair[0]]
            a, b = sorted(pair, key=lambda chord: -round(means[chord] / means[pair[0]], 9))
            sign = -1 if covariance[a, b] > 0 else 1
            total = lengths[:, a] + sign * lengths[:, b]
            chords = tuple(map(tuple, ends[[a, b]].tolist()))
            found.append(
                Invariant(chords, (1, sign), float(total.mean()), float(total.std(ddof=1)))
            )
    return tuple(found)
