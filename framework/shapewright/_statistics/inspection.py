"""Says how ordinary a shape is, and where it is not."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import attrs
import numpy as np

from .._arrays import Array
from .._correspondence import Correspondence
from .._errors import InputError
from .._shape import Part, part_slices
from .._space import ShapeSpace
from ..runtime import in_chunks, one_blas_thread, progress
from .calibration import FEWEST, Calibration
from .left_out import LEAST_NOISE, detail_count, leave_out, noise_of, whole_space
from .posterior import posed_on

if TYPE_CHECKING:
    import pandas as pd

    from .._fitted import FittedModel

BLOCK = 256  # shapes


@attrs.frozen(eq=False, repr=False)
class Inspection:
    """The verdict on n shapes. Lengths are shares of the RMS radius.

    correspondence: the model's points on them, with what was mirrored or estimated.
    sizes, scores: (n,), NaN where a shape has no scale, and (n, k).
    within: (n,), the Mahalanobis distance from the mean, over the model's modes.
    residual: (n,), the RMS distance from the model.
    departures: (n, p), how far each point lies from where the family would have it.
    worst: (n,), the point that departs most, for its usual departure.
    p: (n,), the share of ordinary shapes that are at least as odd; NaN from under five shapes.
    outlier: (n,), too odd to be expected anywhere in a set of this size.
    """

    ids: tuple[str, ...]
    correspondence: Correspondence
    sizes: Array
    scores: Array
    within: Array
    residual: Array
    departures: Array
    worst: Array
    p: Array
    outlier: Array

    def to_frame(self) -> "pd.DataFrame":
        """Return a row for each shape, indexed by ID. `departure_x` and the like give the place
        of the worst point in the shape's own coordinates.
        """
        found, rows = self.correspondence, np.arange(len(self.ids))
        places = zip("xyz", found.points[rows, self.worst].T, strict=False)
        columns = {
            "within": self.within,
            "residual": self.residual,
            "p": self.p,
            "outlier": self.outlier,
            "departure": self.departures[rows, self.worst],
            "departure_point": self.worst,
            **{f"departure_{axis}": values for axis, values in places},
            "mirrored": found.mirrored,
        }
        if found.mismatch is not None:
            columns["mismatch"] = found.mismatch
        if found.estimated is not None:
            columns["estimated"] = [" ".join(map(str, np.flatnonzero(r))) for r in found.estimated]
        table = score_frame(self.ids, self.scores).assign(**columns)
        table.insert(0, "size", self.sizes)
        return table

    def __repr__(self) -> str:
        return f"<Inspection: {len(self.ids)} shapes, {self.outlier.sum()} outliers>"

    def _repr_html_(self) -> str:
        table = self.to_frame().drop(columns=[f"PC{k + 1}" for k in range(3, self.scores.shape[1])])
        return table.sort_values("p").to_html(max_rows=12, float_format="{:.3g}".format)


def score_frame(ids: Sequence[str], scores: Array) -> "pd.DataFrame":
    import pandas as pd

    names = [f"PC{k + 1}" for k in range(scores.shape[1])]
    return pd.DataFrame(scores, index=pd.Index(ids, name="shape"), columns=names)


@attrs.frozen(eq=False)
class Inspector:
    """A model's measures of oddness, calibrated on its training shapes, each left out in turn.

    Departures are taken from `detail`, a point model with more modes, in which a small dent is
    not lost among the ordinary variation that the kept modes leave over.
    """

    space: ShapeSpace
    detail: ShapeSpace
    lines: tuple[Part, ...]  # the parts, if points were free to slide along them
    usual: Array  # (p,), the RMS departure of each point
    noise: float  # of a coordinate about `space`, as a share of the RMS radius
    calibration: Calibration
    training: Inspection

    @classmethod
    @one_blas_thread()
    def of(cls, fitted: "FittedModel") -> Self:
        progress("Checking each shape against the others")
        found, space = fitted.correspondence, fitted.space
        points, k = found.same_handed, len(space.modes)
        whole = whole_space(points, found.weights, found.parts)
        own = whole
        if space.representation != whole.representation:
            own = whole_space(points, found.weights, found.parts, fitted.method)
        count, scores = detail_count(whole, len(points)), whole.scores(points)
        if own is whole:
            (within, left), (_, fine) = leave_out(scores, k, count)
        else:
            [(within, left)], [(_, fine)] = (
                leave_out(own.scores(points), k),
                leave_out(scores, count),
            )
        residual = np.linalg.norm(left, axis=1) / space.unit
        lines = found.parts if fitted.kind != "landmarks" else ()
        departures = np.concatenate(
            in_chunks(
                lambda i: _departures(whole, scores[i] - fine[i], fine[i] @ whole.modes, lines),
                len(points),
                BLOCK,
            )
        )
        # A few faulty shapes must not make their own fault usual.
        capped = np.minimum(departures, np.quantile(departures, 0.9, axis=0, method="lower"))
        usual = np.square(capped).mean(axis=0)
        usual = np.sqrt(usual + usual.mean() + LEAST_NOISE**2)
        distances = _distances(within, residual, departures, usual)
        calibration = Calibration.of(distances, np.array([0.01, LEAST_NOISE, 0.01]))
        training = Inspection(
            fitted.ids,
            found,
            sizes_of(found, fitted.unscaled),
            fitted.scores,
            within,
            residual,
            departures,
            (departures / usual).argmax(axis=1),
            calibration.p_values(distances, own=True),
            calibration.outliers(distances),
        )
        noise = noise_of(residual, points, k)
        return cls(space, whole.truncated(count), lines, usual, noise, calibration, training)

    def inspect(self, found: Correspondence, ids: tuple[str, ...], sizes: Array) -> Inspection:
        points = found.same_handed

        def measure(rows: slice) -> tuple[Array, Array, Array]:
            scores, left = _split(self.space, points[rows])
            residual = np.sqrt(np.square(left) @ self.space.weights) / self.space.unit
            return (
                scores,
                residual,
                _departures(self.detail, *_split(self.detail, points[rows]), self.lines),
            )

        blocks = zip(*in_chunks(measure, len(points), BLOCK), strict=True)
        scores, residual, departures = map(np.concatenate, blocks)
        within = np.linalg.norm(scores / self.space.deviations, axis=1)
        distances = _distances(within, residual, departures, self.usual)
        return Inspection(
            ids,
            found,
            sizes,
            scores,
            within,
            residual,
            departures,
            (departures / self.usual).argmax(axis=1),
            self.calibration.p_values(distances),
            self.calibration.outliers(distances),
        )

    def nearest_plausible(self, found: Correspondence, level: float) -> Array:
        """Return the nearest shapes of the model whose Mahalanobis distance is no more than
        that of the share `level` of ordinary shapes, posed on the given ones.
        """
        if not 0 < level <= 1:
            raise InputError(f"The level must be a share, such as 0.95, not {level!r}.")
        if len(self.training.ids) < FEWEST:
            raise InputError(
                f"It takes a model of at least {FEWEST} shapes to say what is plausible."
            )
        limit = float(np.quantile(self.training.within, level))
        given = found.same_handed
        scores = _into_ellipsoid(self.space.scores(given), self.space.deviations, limit)
        scale = "scale" in self.space.representation.ignores
        pairs = zip(self.space.points(scores), given, strict=True)
        posed = np.array([posed_on(shape[None], target, scale)[0] for shape, target in pairs])
        # Each reflection undoes itself, so this leads back to the input's frame.
        return attrs.evolve(found, points=posed).same_handed


def sizes_of(found: Correspondence, unscaled: Array | None) -> Array:
    """Return each shape's RMS radius (n,), NaN where it has no scale."""
    return found.sizes if unscaled is None else np.where(unscaled, np.nan, found.sizes)


def _split(space: ShapeSpace, points: Array) -> tuple[Array, Array]:
    """Return the scores (n, k), and the features (n, f) that they leave unexplained."""
    features = space.encode(points) - space.mean
    scores = features @ (space.modes * space.weights).T
    return scores, features - scores @ space.modes


def _departures(space: ShapeSpace, scores: Array, left: Array, lines: tuple[Part, ...]) -> Array:
    """Return the length (n, p) of what is left at each point. On an outline only the part across
    it counts, since the part along it is an error of the match and not of the shape. It is
    averaged with its neighbours, which a dent shares and the noise of tracing does not.
    """
    gaps = left.reshape(len(left), *space.template.shape)
    lengths = np.sqrt(np.einsum("npd,npd->np", gaps, gaps))
    expected = space.features(scores).reshape(gaps.shape) if lines else gaps
    for part, where in zip(lines, part_slices(lines), strict=True):
        if part.kind != "landmarks":
            ends = np.arange(-1, part.size + 1)
            ends = ends % part.size if part.kind == "closed" else ends.clip(0, part.size - 1)
            line = expected.view(complex)[:, where, 0][:, ends]
            along = line[:, 2:] - line[:, :-2]
            along /= np.maximum(np.abs(along), 1e-300)
            across = (gaps.view(complex)[:, where, 0] * along.conj()).imag[:, ends]
            lengths[:, where] = np.abs(across[:, :-2] + 2 * across[:, 1:-1] + across[:, 2:]) / 4
    return np.asarray(lengths)


def _distances(within: Array, residual: Array, departures: Array, usual: Array) -> Array:
    return np.column_stack([within, residual, (departures / usual).max(axis=1)])


def _into_ellipsoid(scores: Array, deviations: Array, limit: float) -> Array:
    """Return the nearest b with Σ b²/λ ≤ limit². It is b λ/(λ + μ), for a μ found by bisection."""
    variances = np.square(deviations)
    low = np.zeros((len(scores), 1))
    high = np.linalg.norm(scores * deviations, axis=1, keepdims=True) / max(limit, 1e-12)
    for _ in range(60):
        middle = (low + high) / 2
        outside = np.linalg.norm(scores * deviations / (variances + middle), axis=1) > limit
        low, high = (
            np.where(outside[:, None], middle, low),
            np.where(outside[:, None], high, middle),
        )
    return np.asarray(scores * variances / (variances + high))
