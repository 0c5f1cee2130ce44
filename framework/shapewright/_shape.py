"""One shape, and the parts that its points fall into."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any, NamedTuple, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array
from ._errors import InputError, suggestion

KINDS = ("landmarks", "closed", "open")


class Part(NamedTuple):
    """A run of `size` points: free "landmarks", or joined into a "closed" or "open" line."""

    size: int
    kind: str
    name: str = ""


def check_kind(kind: str) -> str:
    if kind not in KINDS:
        raise InputError(f"There is no kind {kind!r}. {suggestion(kind, KINDS)}")
    return kind


def as_parts(parts: Iterable[Any]) -> tuple[Part, ...]:
    return tuple(Part(int(size), check_kind(kind), *name) for size, kind, *name in parts)


def part_slices(parts: Iterable[Part]) -> list[slice]:
    """Return where each part lies among a shape's points."""
    sizes = [part.size for part in parts]
    return [slice(end - size, end) for size, end in zip(sizes, accumulate(sizes), strict=True)]


def as_points(points: ArrayLike, name: str) -> Array:
    try:
        array = np.asarray(points, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Shape {name!r} is not an array of numbers: {error}") from None
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise InputError(
            f"Shape {name!r} has array shape {array.shape}. Give one row for each point, "
            "with two or three columns."
        )
    return array


@attrs.frozen(eq=False)
class Shape:
    """One specimen: `points` (p, d), NaN where missing, split into `parts` in order.

    `anchors` (a, 2) are places on an outline that are known to correspond across the set.
    `corresponding` says that all the points do, however they are joined.
    """

    points: Array = attrs.field(repr=lambda points: f"<{len(points)} points>")
    id: str
    parts: tuple[Part, ...] = attrs.field(converter=as_parts)
    anchors: Array | None = attrs.field(default=None, repr=False)
    corresponding: bool = attrs.field(default=False, repr=False)

    @classmethod
    def from_parts(
        cls, id: str, parts: Iterable[tuple[Any, ...]], anchors: ArrayLike | None = None
    ) -> Self:
        """Join (points, kind) or (points, kind, name) tuples into one shape."""
        pieces = [(as_points(points, id), rest) for points, *rest in parts]
        if len({points.shape[1] for points, _ in pieces}) != 1:
            raise InputError(f"Shape {id!r} needs at least one part, and one dimension for all.")
        return cls(
            np.concatenate([points for points, _ in pieces]),
            id,
            [(len(points), *rest) for points, rest in pieces],
            None if anchors is None else as_points(anchors, id),
        )

    def split(self) -> list[Array]:
        """Return the points of each part."""
        return [self.points[where] for where in part_slices(self.parts)]
