"""Builds a set from what a file holds, as the kind that the user asked for."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

import shapewright as sw


def shape_set(
    points: sw.Array,
    counts: ArrayLike,
    ids: Sequence[str],
    kind: str | None,
    parts: Sequence[str] = ("landmarks",),
    *,
    corresponding: bool = False,
    names: Sequence[str] = (),
    **fields: Any,
) -> sw.ShapeSet:
    """`points` is (total, d), and `counts` is (n, parts) or the same for all.

    `parts` and `corresponding` are what the file says; `kind`, if given, overrules them.
    """
    if kind in ("closed", "open"):
        parts, corresponding = [kind] * len(parts), False
    elif kind == "mixed":
        corresponding = False
    corresponding = corresponding or kind == "landmarks" or set(parts) == {"landmarks"}
    counts = np.full((len(ids), len(parts)), counts)
    if not counts.size:
        raise sw.InputError("There are no shapes.")
    if not counts.all():
        shape, part = np.argwhere(counts == 0)[0]
        where = f" in the part {names[part]!r}" if names else ""
        raise sw.InputError(f"Shape {ids[shape]!r} has no points{where}.")
    points = np.ascontiguousarray(points, float).reshape(-1, points.shape[-1])
    titles = tuple(names or [""] * len(parts))
    return sw.ShapeSet(points, counts, tuple(parts), titles, corresponding, tuple(ids), **fields)


def numbered(file: sw.Source, count: int) -> list[str]:
    """Return IDs for shapes that have none: the file's name for one, else numbers from 1."""
    return [file.name] if count == 1 else [str(i + 1) for i in range(count)]


def dimension_option() -> Any:
    return attrs.field(default=None, validator=attrs.validators.in_((None, 2, 3)))
