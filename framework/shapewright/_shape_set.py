"""A set of comparable shapes, stored as one block of points."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, Self, overload

import attrs
import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, read_only
from ._errors import InputError, listing
from ._shape import Shape, as_parts, as_points, check_kind


def _columns(table: Any) -> dict[str, Array]:
    return {str(name): read_only(table[name]) for name in table}


@attrs.frozen(eq=False, repr=False, slots=False)
class ShapeSet:
    """Shapes of one kind. Make one with `sw.read`, `from_arrays` or `from_shapes`.

    points: (total, d), every shape's points, one shape after another.
    counts: (n, parts), how many points each part of each shape has.
    part_kinds, part_names: for each part. Among landmarks they only say how points are joined.
    corresponding: whether point j already means the same on every shape, as landmarks do.
    covariates: named columns of length n.
    anchors: (n, a, 2), places on the outlines that are known to correspond.
    y: which way y points, or None for a table, which has no frame of its own.
    unscaled: (n,), true where a shape's size cannot be compared with the others'.
    links: pairs of landmarks to join in plots.
    notes: what the reader assumed or noticed, to be shown to the user.
    """

    points: Array = attrs.field(converter=read_only)
    counts: Array = attrs.field(converter=read_only)
    part_kinds: tuple[str, ...]
    part_names: tuple[str, ...]
    corresponding: bool
    ids: tuple[str, ...]
    covariates: Mapping[str, Array] = attrs.field(factory=dict, converter=_columns, kw_only=True)
    anchors: Array | None = attrs.field(default=None, kw_only=True)
    y: Literal["up", "down"] | None = attrs.field(default=None, kw_only=True)
    unscaled: Array | None = attrs.field(default=None, kw_only=True)
    links: tuple[tuple[int, int], ...] = attrs.field(default=(), kw_only=True)
    notes: tuple[str, ...] = attrs.field(default=(), kw_only=True)

    @classmethod
    def from_arrays(
        cls,
        arrays: Iterable[ArrayLike],
        kind: str = "landmarks",
        ids: Iterable[object] | None = None,
        *,
        parts: Iterable[Any] | None = None,
        anchors: ArrayLike | None = None,
        **fields: Any,
    ) -> Self:
        """Make a set from (p, d) arrays, which are copied. `fields` are those of the class.

        `parts`, such as [(33, "closed"), (33, "closed")], splits every shape alike.
        """
        check_kind(kind)
        block = arrays if isinstance(arrays, np.ndarray) else list(arrays)
        names = tuple(map(str, range(len(block)) if ids is None else ids))
        if not len(block) or len(names) != len(block):
            raise InputError(
                f"There are {len(block)} shapes and {len(names)} IDs. "
                "Give at least one shape, and one ID for each."
            )
        if isinstance(block, np.ndarray) and block.ndim == 3 and block.dtype.kind in "fiu":
            size, dimension = as_points(block[0], names[0]).shape
            points = np.array(block, float, order="C").reshape(-1, dimension)
            sizes = np.full(len(block), size)
        else:
            checked = [as_points(*pair) for pair in zip(block, names, strict=True)]
            check_alike([a.shape[1] for a in checked], names, "coordinates a point")
            points, sizes = np.concatenate(checked), np.array([len(a) for a in checked])
        layout, counts = as_parts([(0, kind)] if parts is None else parts), sizes[:, None]
        if parts is not None:
            counts = np.tile([part.size for part in layout], (len(names), 1))
            if (wrong := np.flatnonzero(counts.sum(axis=1) != sizes)).size:
                raise InputError(
                    f"Shape {names[wrong[0]]!r} has {sizes[wrong[0]]} points, but the parts add "
                    f"up to {counts[0].sum()}. Shape.from_parts takes parts of any length."
                )
        kinds, titles = tuple(p.kind for p in layout), tuple(p.name for p in layout)
        corresponding = kind == "landmarks" or set(kinds) == {"landmarks"}
        marks = None if anchors is None else _stack_anchors(anchors, names)
        return cls(points, counts, kinds, titles, corresponding, names, anchors=marks, **fields)

    @classmethod
    def from_shapes(
        cls, shapes: Iterable[Shape], *, corresponding: bool = False, **fields: Any
    ) -> Self:
        """Make a set from shapes whose parts are of the same kinds, in the same order."""
        shapes = list(shapes)
        if not shapes:
            raise InputError("There are no shapes. Give at least one.")
        ids = tuple(shape.id for shape in shapes)
        check_alike([" + ".join(p.kind for p in s.parts) for s in shapes], ids, "as its parts")
        check_alike([shape.points.shape[1] for shape in shapes], ids, "coordinates a point")
        _, kinds, titles = zip(*shapes[0].parts, strict=True)
        if any(shape.anchors is not None for shape in shapes):
            marks = [np.empty((0, 2)) if s.anchors is None else s.anchors for s in shapes]
            fields["anchors"] = _stack_anchors(marks, ids)
        return cls(
            np.concatenate([shape.points for shape in shapes], dtype=float),
            np.array([[part.size for part in shape.parts] for shape in shapes]),
            kinds,
            titles,
            corresponding or set(kinds) == {"landmarks"},
            ids,
            **fields,
        )

    def __attrs_post_init__(self) -> None:
        if self.y not in ("up", "down", None):
            raise InputError(f"y points 'up' or 'down', not {self.y!r}.")
        for name, column in self.covariates.items():
            if column.shape != (len(self),):
                raise InputError(
                    f"Covariate {name!r} needs one value for each of {len(self)} shapes."
                )
        for kind, counts in zip(self.part_kinds, self.counts.T, strict=True):
            if (self.corresponding or kind == "landmarks") and counts.min() != counts.max():
                remedy = "Every shape needs the same landmarks; for outlines, give their kind."
                check_alike(counts.tolist(), self.ids, "points", remedy)
        if not self.corresponding and self.dimension != 2:
            raise InputError("Outlines must be 2-D. Points in 3-D can be used as landmarks.")
        if not self.complete:
            self._refuse(np.isinf(self.points), "an infinite coordinate. Correct or remove it")
            if not self.corresponding:
                free = np.tile(np.array(self.part_kinds) == "landmarks", len(self))
                gaps = np.isnan(self.points) & ~np.repeat(free, self.counts.ravel())[:, None]
                self._refuse(gaps, "a missing point on an outline. Remove that point")

    def _refuse(self, bad: Array, fault: str) -> None:
        rows = np.flatnonzero(bad.any(axis=1))
        if rows.size:
            owners = np.unique(np.searchsorted(self.offsets, rows, side="right") - 1)
            raise InputError(f"Shape {listing(self.ids[i] for i in owners)} has {fault}.")

    @cached_property
    def complete(self) -> bool:
        """Whether every coordinate is there."""
        return bool(np.isfinite(self.points).all())

    @cached_property
    def offsets(self) -> Array:
        """(n + 1,): shape i has the rows offsets[i] to offsets[i + 1] of `points`."""
        return np.concatenate([[0], np.cumsum(self.counts.sum(axis=1))])

    @property
    def kind(self) -> str:
        """One of "landmarks", "closed", "open", or "mixed" for parts of several kinds."""
        if self.corresponding:
            return "landmarks"
        return self.part_kinds[0] if len(set(self.part_kinds)) == 1 else "mixed"

    @property
    def dimension(self) -> int:
        return int(self.points.shape[1])

    def to_array(self) -> Array:
        """Return (n, p, d), if every shape has the same number of points."""
        if (self.counts != self.counts[0]).any():
            check_alike(self.counts.sum(axis=1).tolist(), self.ids, "points")
        return self.points.reshape(len(self), -1, self.dimension)

    def replace(self, **fields: Any) -> Self:
        """Return a copy with other values for some fields, such as `anchors` or `y`."""
        if fields.get("anchors") is not None:
            fields["anchors"] = _stack_anchors(fields["anchors"], self.ids)
        return attrs.evolve(self, **fields)

    def __len__(self) -> int:
        return len(self.ids)

    def __contains__(self, id: object) -> bool:
        return id in self.ids

    def __iter__(self) -> Iterator[Shape]:
        return (self[i] for i in range(len(self)))

    @overload
    def __getitem__(self, which: int | np.integer[Any] | str) -> Shape: ...
    @overload
    def __getitem__(self, which: slice | list[int] | list[str] | Array) -> Self: ...
    def __getitem__(self, which: Any) -> Shape | Self:
        """An index or an ID gives a Shape; a slice, indices, IDs or a mask gives a ShapeSet."""
        if np.ndim(which) == 1 and len(which) and all(isinstance(name, str) for name in which):
            places = {name: i for i, name in reversed(list(enumerate(self.ids)))}
            if unknown := [name for name in which if name not in places]:
                raise KeyError(f"No shape has the ID {listing(unknown)}.")
            which = [places[name] for name in which]
        if isinstance(which, str):
            if which not in self.ids:
                raise KeyError(f"No shape has the ID {which!r}.")
            which = self.ids.index(which)
        if isinstance(which, int | np.integer):
            i = range(len(self))[which]
            return Shape(
                self.points[self.offsets[i] : self.offsets[i + 1]],
                self.ids[i],
                zip(self.counts[i], self.part_kinds, self.part_names, strict=True),
                None if self.anchors is None else self.anchors[i],
                self.corresponding,
            )
        rows = np.arange(len(self))[which]
        if not rows.size:
            raise InputError("That selection holds no shapes.")
        sizes = self.counts[rows].sum(axis=1)
        shifts = np.repeat(self.offsets[rows] - (np.cumsum(sizes) - sizes), sizes)
        return attrs.evolve(
            self,
            points=self.points.take(shifts + np.arange(len(shifts)), axis=0),
            counts=self.counts[rows],
            ids=tuple(self.ids[i] for i in rows),
            covariates={name: column[rows] for name, column in self.covariates.items()},
            anchors=None if self.anchors is None else self.anchors[rows],
            unscaled=None if self.unscaled is None else self.unscaled[rows],
        )

    def __repr__(self) -> str:
        sizes = self.counts.sum(axis=1)
        span = f"{sizes.min()}" + (f" to {sizes.max()}" if sizes.max() > sizes.min() else "")
        parts = f" in {len(self.part_kinds)} parts" if len(self.part_kinds) > 1 else ""
        columns = f"; covariates {listing(self.covariates)}" if self.covariates else ""
        return (
            f"<ShapeSet: {len(self)} shapes, {self.kind}, {span} points{parts}, "
            f"{self.dimension}-D{columns}>"
        )

    def _repr_html_(self) -> str:
        from ._report.notebook import shapes_html

        return shapes_html(self)


def as_shape_set(shapes: Any, kind: str = "landmarks") -> ShapeSet:
    """Take a ShapeSet, one Shape, Shapes (as scikit-learn's splitters give), or arrays."""
    if isinstance(shapes, ShapeSet):
        return shapes
    if isinstance(shapes, Shape):
        shapes = [shapes]
    if isinstance(shapes, str) or not isinstance(shapes, Iterable):
        raise InputError(f"Expected shapes, not {shapes!r}. Files are read by sw.read.")
    if not isinstance(shapes, np.ndarray):
        shapes = list(shapes)
        if shapes and isinstance(shapes[0], Shape):
            return ShapeSet.from_shapes(shapes, corresponding=shapes[0].corresponding)
    return ShapeSet.from_arrays(shapes, kind)


def check_alike(
    values: Sequence[Any],
    ids: Sequence[str],
    what: str,
    remedy: str = "They must agree.",
    noun: str = "Shape",
) -> None:
    usual = Counter(values).most_common(1)[0][0]
    if odd := [i for i, value in enumerate(values) if value != usual]:
        others = f" (also unlike: {listing(ids[i] for i in odd[1:])})" if odd[1:] else ""
        raise InputError(
            f"{noun} {ids[odd[0]]!r} has {values[odd[0]]} {what}, "
            f"where others have {usual}{others}. {remedy}"
        )


def _stack_anchors(anchors: Any, ids: Sequence[str]) -> Array:
    if len(anchors) != len(ids):
        raise InputError(f"There are anchors for {len(anchors)} shapes, not for all {len(ids)}.")
    marks = [as_points(*pair) for pair in zip(anchors, ids, strict=True)]
    check_alike([len(mark) for mark in marks], ids, "anchors")
    for mark, name in zip(marks, ids, strict=True):
        if mark.shape[1] != 2 or not np.isfinite(mark).all():
            raise InputError(f"Every anchor of shape {name!r} needs an x and a y.")
    return read_only(np.stack(marks))
