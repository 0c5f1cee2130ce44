"""The error of a correspondence against landmarks that were placed independently."""

from typing import Any

import attrs
import numpy as np

from .. import geometry
from .._arrays import Array
from .._errors import InputError, listing
from .._model import ShapeModel
from .._shape import Part, part_slices
from .._shape_set import ShapeSet, as_shape_set
from ._estimate import Estimate

OFF_OUTLINE = 0.05  # of its length: most of a shape's true landmarks must lie nearer than this
GROUP = 500  # landmarks are carried within random groups of this many shapes, so time stays linear


@attrs.frozen(eq=False)
class TrueLandmarks:
    """For the shapes `rows` (m,): each landmark's part (l,) and places (m, l), NaN if missing."""

    rows: Array
    parts: Array
    places: Array


def landmark_error(correspondence: Any, shapes: ShapeSet, truth: Any) -> Estimate:
    """Carry each true landmark to every other outline, and measure how far along that outline it
    lands from its place, in per cent of the outline's length.

    `correspondence` is a fitted ShapeModel, or points (n, p, 2) in order along one-part outlines.
    `truth` is (n, l, 2), or a ShapeSet of landmarks for two or more of the IDs; both are in the
    outlines' coordinates. Pose, start, direction, a common warp and bunching make no difference.
    """
    marks = true_landmarks(shapes, truth)
    if isinstance(correspondence, ShapeModel):
        found = correspondence.match(shapes)
        return error_against(marks, shapes, found.points, found.parts)
    points = as_shape_set(correspondence).to_array()
    if len(points) != len(shapes) or len(shapes.part_kinds) > 1:
        raise InputError(
            f"Give points for each of the {len(shapes)} outlines, or the fitted model. Shapes of "
            "several parts need the model."
        )
    return error_against(marks, shapes, points, (Part(points.shape[1], shapes.kind),))


def true_landmarks(shapes: ShapeSet, truth: Any) -> TrueLandmarks:
    """Find the true landmarks on the outlines, or say why they do not belong there."""
    if shapes.corresponding:
        raise InputError("True landmarks judge outlines, but these shapes are landmarks already.")
    rows, marks = _joined(shapes, truth)
    outlines = [j for j, kind in enumerate(shapes.part_kinds) if kind != "landmarks"]
    places, gaps = np.empty((2, len(outlines), *marks.shape[:2]))
    far = np.empty(gaps.shape, bool)
    for i, row in enumerate(rows):
        pieces = shapes[row].split()
        for k, j in enumerate(outlines):
            closed = shapes.part_kinds[j] == "closed"
            places[k, i], gaps[k, i] = geometry.nearest_places(pieces[j], marks[i], closed)
            length = np.linalg.norm(np.diff(pieces[j], axis=0), axis=1).sum()
            far[k, i] = gaps[k, i] > OFF_OUTLINE * length
    off = 2 * far.all(axis=0).sum(axis=1) > np.isfinite(gaps[0]).sum(axis=1)
    if off.any():
        raise InputError(
            f"The true landmarks of {listing(shapes.ids[i] for i in rows[off])} are far from the "
            "outline. Give them in the outline's own coordinates."
        )
    nearest = np.nansum(gaps, axis=1).argmin(axis=0)
    chosen = np.take_along_axis(places, nearest[None, None], axis=0)[0]
    return TrueLandmarks(rows, np.array(outlines)[nearest], chosen)


def _joined(shapes: ShapeSet, truth: Any) -> tuple[Array, Array]:
    marks, rows = as_shape_set(truth).to_array(), np.arange(len(shapes))
    if isinstance(truth, ShapeSet):
        index = {name: row for row, name in enumerate(shapes.ids)}
        if strangers := [name for name in truth.ids if name not in index]:
            raise InputError(f"There are true landmarks for {listing(strangers)}, but no outline.")
        rows = np.array([index[name] for name in truth.ids])
    if len(marks) != len(rows) or len(marks) < 2 or marks.shape[2] != 2:
        raise InputError(
            f"The true landmarks have array shape {marks.shape}. Give x and y on each of the "
            f"{len(shapes)} outlines, or a ShapeSet with the IDs of two or more."
        )
    return rows, marks


def error_against(
    marks: TrueLandmarks, shapes: ShapeSet, points: Array, parts: tuple[Part, ...]
) -> Estimate:
    """`points` (n, p, 2), in `parts`, correspond across `shapes`."""
    m = len(marks.rows)
    totals, counts = np.zeros((2, m))
    groups = np.array_split(np.random.default_rng(0).permutation(m), -(-m // GROUP))
    for j in np.unique(marks.parts):
        closed, run = parts[j].kind == "closed", part_slices(parts)[j]
        warps, places = [], []
        for row, own in zip(marks.rows, marks.places[:, marks.parts == j], strict=True):
            found = geometry.nearest_places(shapes[row].split()[j], points[row, run], closed)[0]
            warp, sense = _rising(found, closed)
            warps.append(warp)
            places.append(warp[0] + (sense * own - warp[0]) % 1 if closed else sense * own)
        index = np.arange(len(warps[0]))
        for group in groups:
            common = np.array([np.interp(places[i], warps[i], index) for i in group])
            for i in group:
                misses = np.abs(np.interp(common, index, warps[i]) - places[i])
                misses = np.minimum(misses, 1 - misses) if closed else misses
                misses[group == i] = np.nan
                # Each miss counts for the shape that it came from and the one that it landed on.
                for sums, values in (totals, np.nan_to_num(misses)), (counts, ~np.isnan(misses)):
                    sums[group] += values.sum(axis=1)
                    sums[i] += values.sum()
    if not counts.any():
        raise InputError("No true landmark is given on two outlines.")
    mean = totals.sum() / counts.sum()
    estimate = Estimate.of(100 * (mean + (totals - mean * counts) / counts.mean()))
    # A mean over pairs varies twice as much as the means for each shape suggest.
    return attrs.evolve(estimate, standard_error=2 * estimate.standard_error)


def _rising(places: Array, closed: bool) -> tuple[Array, float]:
    """Return the places as a rising warp, with a closed outline's first place repeated a lap on,
    and the sign by which they were multiplied to rise.
    """
    steps = (np.diff(places, append=places[0]) + 0.5) % 1 - 0.5 if closed else np.diff(places)
    sense = -1.0 if np.sign(steps).sum() < 0 else 1.0
    steps = sense * steps
    if closed:  # a gap of over half a lap looks like a step back
        steps[steps.argmin()] += 1 - np.rint(steps.sum())
    return np.maximum.accumulate(sense * places[0] + np.append(0, steps.cumsum())), sense
