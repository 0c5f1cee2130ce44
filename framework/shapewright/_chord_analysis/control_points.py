"""Landmarks from outlines: a few control points, and others spaced equally between them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .. import geometry
from .._arrays import Array
from .._errors import InputError
from .._shape import Shape
from .._shape_set import ShapeSet

FARTHEST = 0.25  # of a control point from its outline, in RMS radii
MOST_POINTS = 100_000


def resample_between(
    shapes: ShapeSet, controls: ArrayLike | None = None, *, between: int | Sequence[int]
) -> ShapeSet:
    """Return landmarks: each control point, then those spaced equally by length up to the next.

    shapes: each one closed or open line. Its own start and direction do not matter.
    controls: point numbers, (c,) or (n, c), or coordinates (n, c, 2), which move to the nearest
        place on the line. By default, the set's anchors. An open line runs from the first to the
        last; a closed one with fewer than three is followed from x towards y.
    between: how many points to add in each span or, as one number, in all. A total is shared
        out to make the spacing on the average shape as even as it can be.
    """
    if not isinstance(shapes, ShapeSet) or shapes.part_kinds not in (("closed",), ("open",)):
        raise InputError(
            "Points are spaced along a line, so give a ShapeSet of one part, with the kind "
            "'closed' or 'open'."
        )
    if not shapes.complete:
        raise InputError("Some of these points are missing. Estimate or remove them first.")
    closed = shapes.part_kinds == ("closed",)
    marks = _controls(shapes, controls, closed)
    knots = np.array([_knots(*pair, closed) for pair in zip(shapes, marks, strict=True)])
    counts = _counts(between, np.abs(np.diff(knots)).mean(axis=0))
    spans = [
        np.linspace(start, end, count + 1, endpoint=False, axis=1)
        for start, end, count in zip(knots.T, knots.T[1:], counts, strict=False)
    ]
    places = np.hstack(spans if closed else [*spans, knots[:, -1:]])
    points = [
        geometry.points_at(s.points, at, closed) for s, at in zip(shapes, places, strict=True)
    ]
    return shapes.replace(
        points=np.vstack(points),
        counts=np.full((len(shapes), 1), places.shape[1]),
        corresponding=True,
        anchors=None,
        links=(),
    )


def _controls(shapes: ShapeSet, controls: ArrayLike | None, closed: bool) -> Array:
    """Return point numbers (n, c) or coordinates (n, c, d)."""
    try:
        marks = np.asarray(shapes.anchors if controls is None else controls)
    except ValueError:
        raise InputError("Every shape needs the same number of control points.") from None
    n, least = len(shapes), 1 if closed else 2
    marks = np.tile(marks, (n, 1)) if marks.ndim == 1 else marks
    numbers = marks.ndim == 2 and marks.dtype.kind in "iu"
    coordinates = marks.shape[2:] == (shapes.dimension,) and marks.dtype.kind in "iuf"
    if not (numbers or coordinates) or len(marks) != n or marks.shape[1] < least:
        raise InputError(
            f"Give each shape {least} or more control points: as point numbers, as coordinates "
            f"of array shape ({n}, c, {shapes.dimension}), or as the set's anchors."
        )
    return marks


def _knots(shape: Shape, marks: Array, closed: bool) -> Array:
    """Return the places of the spans' ends, in rising or falling order."""
    line = shape.points
    if marks.ndim == 1:
        if marks.max() >= len(line) or marks.min() < -len(line):
            raise InputError(
                f"Shape {shape.id!r} has points 0 to {len(line) - 1}, so {marks.tolist()} cannot "
                "be its control points."
            )
        edges = np.linalg.norm(np.roll(line, -1, axis=0) - line, axis=1)
        along = np.append(0, edges.cumsum())
        places = along[:-1][marks] / (along[-1 if closed else -2] or 1)
    else:
        places, gaps = geometry.nearest_places(line, marks, closed)
        if not (near := gaps <= FARTHEST * geometry.sizes(line[None])).all():
            raise InputError(
                f"Control point {near.argmin()} of shape {shape.id!r} is not near its outline. "
                "Give it in the outline's own coordinates."
            )
    x, y = (line - line[0]).T[:2]
    for way in (1, -1) if x[:-1] @ y[1:] >= y[:-1] @ x[1:] else (-1, 1):
        onward = way * (places - places[0])
        onward = np.append(onward % 1, 1) if closed else onward
        if (np.diff(onward) > 0).all():
            return np.asarray(places[0] + way * onward)
    raise InputError(
        f"The control points of shape {shape.id!r} coincide, or are out of order. "
        "List them as they come along the outline."
    )


def _counts(between: int | Sequence[int], lengths: Array) -> Array:
    counts = np.asarray(between)
    whole = counts.dtype.kind in "iu" and counts.shape in ((), lengths.shape)
    if not whole or counts.min() < 0 or counts.sum() > MOST_POINTS:
        raise InputError(
            f"`between` must be a whole number from 0 to {MOST_POINTS:,}, or one for each of the "
            f"{len(lengths)} spans, not {between!r}."
        )
    if counts.ndim:
        return counts
    shared = np.zeros(len(lengths), int)
    for _ in range(int(counts)):  # to the span where it most lowers the sum of squared spacings
        shared[np.argmax((lengths**2 / ((shared + 1) * (shared + 2))).round(15))] += 1
    return shared
