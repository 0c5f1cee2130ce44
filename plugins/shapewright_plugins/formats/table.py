"""Tables of coordinates, in CSV, TSV or xlsx."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import attrs
import numpy as np

import shapewright as sw

from .sets import dimension_option, numbered, shape_set
from .table_columns import axis_of, covariates_of, id_column, ids_of, kind_of, place_of
from .table_long import read_long
from .table_writing import long_columns, wide_columns


@attrs.frozen
class Table(sw.FileFormat):
    """Long or wide tables, or bare coordinates, in CSV, TSV or xlsx. It writes long tables.

    id_from: the column of IDs, if it has no usual name.
    sheet: the worksheet, if it is not the first.
    points_per_shape: splits a table of bare coordinates into shapes.
    dimension: 2 or 3, for columns that are only numbered, as MorphoJ's are.
    """

    name = "table"
    reads = (".csv", ".tsv", ".txt", ".xlsx", ".dat")
    writes = (".csv", ".tsv", ".txt", ".xlsx")
    general = True

    id_from: str | None = None
    sheet: str | None = None
    points_per_shape: int | None = sw.option(None, least=1)
    dimension: int | None = dimension_option()

    def read(self, file: sw.Source, kind: str | None) -> sw.ShapeSet:
        cells = sw.Cells.read(file, _is_header, self.sheet)
        if cells.names is None:
            return self._bare(cells, kind)
        if {"x", "y"} <= set(map(axis_of, cells.names)):
            return read_long(cells, kind, self.id_from, self.points_per_shape)
        if _is_header(cells.names):
            return self._wide(cells, kind)
        raise file.error(
            f"There are no coordinates among the columns {sw.listing(cells.names, 8)}. "
            "Name them x and y, or x1, y1, x2, y2 and so on.",
            cells.header_line,
        )

    def read_all(self, files: Sequence[sw.Source], kind: str | None) -> list[sw.ShapeSet]:
        sets = super().read_all(files, kind)
        lone = len(files) == 1 and sets[0].ids == (files[0].name,) and not self.points_per_shape
        if lone and (period := _period(sets[0].points)):
            raise files[0].error(
                f"It seems to hold many shapes of {period} points, one after another, with nothing "
                "to say where each begins. Give --points-per-shape, or add a column of IDs."
            )
        return sets

    def write(self, shapes: sw.ShapeSet, path: Path) -> None:
        sw.write_table(long_columns(shapes), path)

    def losses(self, shapes: sw.ShapeSet) -> list[str]:
        losses = []
        if shapes.y == "down":
            losses.append("A table does not say that y points down. Read it with --y down.")
        if len(set(shapes.ids)) < len(shapes):
            losses.append("A long table cannot be read back while shapes share an ID.")
        return losses

    def _bare(self, cells: sw.Cells, kind: str | None) -> sw.ShapeSet:
        points = cells.numbers(range(len(cells.columns)))
        steps = np.diff(points[:, 0])
        counted = points.shape[1] == 3 and steps.any() and np.isin(steps, (0, 1)).all()
        if points.shape[1] not in (2, 3) or (counted and self.dimension != 3):
            raise cells.file.error(
                f"There are {points.shape[1]} columns of numbers, which are not just x, y and "
                "perhaps z. Add a header, such as shape,x,y or shape,x1,y1,x2,y2.",
                cells.line(0),
            )
        size = int(self.points_per_shape or len(points))
        if len(points) % size:
            raise cells.file.error(f"Its {len(points)} rows do not divide into shapes of {size}.")
        return shape_set(
            points, size, numbered(cells.file, len(points) // size), kind_of(kind, points)
        )

    def _wide(self, cells: sw.Cells, kind: str | None) -> sw.ShapeSet:
        file, names, n = cells.file, cells.names or [], len(cells)
        axes: dict[str, dict[int, int]] = defaultdict(dict)
        for column, name in enumerate(names):
            if place := place_of(name):
                if place[1] in axes[place[0]]:
                    raise file.error(f"There are two columns for {name!r}. Remove one.")
                axes[place[0]][place[1]] = column
        family = [axis for axis in "xyz" if axis in axes] or [max(axes)]  # raw before aligned
        numbers = sorted({number for axis in family for number in axes[axis]})
        for axis in "xy" + "z" * ("z" in family) if len(family[0]) == 1 else family:
            wanted = numbers if len(axis) == 1 else range(1, len(numbers) + 1)
            for number in (number for number in wanted if number not in axes[axis]):
                raise file.error(f"There is no column for {axis}{number}. Add it.")
        values = cells.numbers([axes[axis][number] for number in numbers for axis in family])
        dimension = len(family) if len(family) > 1 else self._dimension_of(values)
        points = values.reshape(n, -1, dimension)
        others = [i for i, name in enumerate(names) if not place_of(name)]
        key = id_column(cells, self.id_from, others, lambda codes: codes.max() + 1 == n)
        if key is None:
            ids = numbered(file, n)
        else:
            codes, texts = ids_of(cells, key)
            ids = [texts[code] for code in codes]
        fields = covariates_of(cells, [i for i in others if i != key], np.arange(n))
        if kind in ("closed", "open"):  # shorter outlines leave their rows unfilled
            kept = np.isfinite(points).sum(axis=2)[:, ::-1].cumsum(axis=1)[:, ::-1] > 0
            return shape_set(points[kept], kept.sum(axis=1)[:, None], ids, kind, **fields)
        return shape_set(points, points.shape[1], ids, kind, **fields)

    def _dimension_of(self, values: sw.Array) -> int:
        count = values.shape[1]
        possible = [d for d in (2, 3) if count % d == 0 and self.dimension in (None, d)]
        if len(possible) > 1:  # aligned shapes are centred on every axis
            tiny = 1e-4 * np.abs(values).sum(axis=1, keepdims=True)
            sums = {d: values.reshape(len(values), -1, d).sum(axis=1) for d in possible}
            possible = [d for d in possible if (np.abs(sums[d]) <= tiny).all()]
        if len(possible) != 1:
            raise sw.InputError(
                f"Its {count} columns of coordinates do not show whether the points are 2-D or "
                "3-D. Check that none is absent, and give --dimension."
            )
        return possible[0]


@attrs.frozen
class Wide(Table):
    """A table that is written with a row for each shape: shape, x1, y1, x2 and so on."""

    name = "wide"
    reads = ()  # type: ignore[assignment]
    writes = ()  # type: ignore[assignment]

    def write(self, shapes: sw.ShapeSet, path: Path) -> None:
        sw.write_table(wide_columns(shapes), path)


def _is_header(row: list[str]) -> bool:
    return {"x", "y"} <= set(map(axis_of, row)) or sum(bool(place_of(name)) for name in row) > 1


def _period(points: sw.Array) -> int | None:
    """Return the number of points after which uneven steps repeat, four times or more."""
    steps = np.linalg.norm(np.roll(points, -1, axis=0) - points, axis=1)
    if not 0.3 * steps.mean() < steps.std() < np.inf:
        return None
    sizes = np.arange(3, min(len(steps) // 4, 5000) + 1)
    for size in sizes[len(steps) % sizes == 0].tolist():
        within = steps.reshape(-1, size)[:, :-1]
        within = within / np.maximum(within.mean(axis=1, keepdims=True), 1e-300)
        # A symmetrical figure repeats exactly, and specimens do not.
        if 1e-4 < within.var(axis=0).mean() / max(within.var(), 1e-300) < 0.2:
            return int(size)
    return None
