"""Reads a table that has a row for each point."""

from typing import Any

import numpy as np

import shapewright as sw

from .sets import numbered, shape_set
from .table_columns import (
    LANDMARK_NAMES,
    PART_NAMES,
    POINT_NAMES,
    axis_of,
    covariates_of,
    id_column,
    ids_of,
    kind_of,
)

KINDS = ("landmarks", "closed", "open", "closed landmarks", "open landmarks")


def read_long(
    cells: sw.Cells, kind: str | None, id_from: str | None, size: int | None
) -> sw.ShapeSet:
    names, rows = cells.names or [], len(cells)
    axes = [axis_of(name) for name in names]
    for axis in (axis for axis in "xyz" if axes.count(axis) > 1):
        raise cells.file.error(f"There are two columns for {axis}. Remove or rename one.")
    points = cells.numbers([axes.index(axis) for axis in "xyz" if axis in axes])
    if points.shape[1] == 3 and (np.isnan(points[:, 2]).all() or not points[:, 2].any()):
        points = points[:, :2]
        cells.file.notes.append("z is zero or blank throughout, so the shapes are 2-D.")
    point, part = (next(iter(cells.find(usual)), None) for usual in (POINT_NAMES, PART_NAMES))
    said = next((i for i in cells.find(["kind"]) if set(cells.coded(i)[1]) <= set(KINDS)), None)
    others = [i for i, axis in enumerate(axes) if not axis and i not in (point, part, said)]
    column = id_column(cells, id_from, others, lambda c: 3 * np.count_nonzero(np.diff(c)) < rows)
    if column is not None:
        owners, ids = ids_of(cells, column)
    elif rows % (size := int(size or rows)):
        raise cells.file.error(f"Its {rows} rows do not divide into shapes of {size}.")
    else:
        owners, ids = np.arange(rows) // size, numbered(cells.file, rows // size)
    pieces, titles = (np.zeros(rows, int), [""]) if part is None else cells.coded(part)
    if part is not None and len(titles) > 1 and (pieces == pieces[_firsts(owners)][owners]).all():
        others.append(part)  # one for each shape, as in femur or tibia, so it is a covariate
        part, pieces, titles = None, np.zeros(rows, int), [""]
    cells.file.limit(len(ids), "shapes")
    cells.file.limit(len(ids) * len(titles), "points")
    groups = owners if part is None else owners * len(titles) + pieces
    counts = np.bincount(groups, minlength=len(ids) * len(titles)).reshape(len(ids), -1)

    parts, corresponding = ["landmarks"] * len(titles), False
    if said is not None:
        kinds = cells.texts(said, _firsts(pieces))
        parts, corresponding = [k.split()[0] for k in kinds], all("landmarks" in k for k in kinds)
    elif kind is not None or point not in cells.find(LANDMARK_NAMES):
        kind = kind_of(kind, points, bool((counts != counts[0]).any()))
    landmarks = kind == "landmarks" or (kind is None and (corresponding or said is None))

    places = None if point is None else _places(cells, point, landmarks)
    order = _order(cells, groups, places)
    if landmarks and places is not None:
        points, counts = _by_place(cells, points, ids, owners, pieces, places, order, counts)
    elif order is not None:
        points = points[order]
    fields = _constants(cells, [i for i in others if i != column], owners)
    return shape_set(
        points,
        counts,
        ids,
        kind,
        parts,
        corresponding=corresponding,
        names=titles if part is not None else (),
        **fields,
    )


def _firsts(codes: sw.Array) -> sw.Array:
    """Return the first row of each code, where codes are numbered as they appear."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def _places(cells: sw.Cells, column: int, landmarks: bool) -> sw.Array | None:
    """Return numbers that order the points. Named landmarks are in their order of appearance."""
    try:
        places = cells.numbers([column])[:, 0]
    except sw.InputError:
        return cells.coded(column)[0] if landmarks else None
    if np.isnan(places).any():
        line = cells.line(int(np.isnan(places).argmax()))
        raise cells.file.error("This point has no number. Give it one, or remove it.", line)
    return places


def _order(cells: sw.Cells, groups: sw.Array, places: sw.Array | None) -> sw.Array | None:
    """Return the rows sorted by shape, part and place, or None if they are in order already."""
    grouped = (groups[1:] >= groups[:-1]).all()
    if places is None:
        return None if grouped else np.argsort(groups, kind="stable")
    if grouped and ((groups[1:] > groups[:-1]) | (places[1:] > places[:-1])).all():
        return None
    order = np.lexsort((places, groups))
    twice = (np.diff(groups[order]) == 0) & (np.diff(places[order]) == 0)
    if twice.any():
        raise cells.file.error(
            "This shape already has a point of this number. Give each shape an ID of its own, "
            "or name the column of IDs with --id-from.",
            cells.line(int(order[1:][twice].min())),
        )
    return order


def _by_place(
    cells: sw.Cells,
    points: sw.Array,
    ids: list[str],
    owners: sw.Array,
    pieces: sw.Array,
    places: sw.Array,
    order: sw.Array | None,
    counts: sw.Array,
) -> tuple[sw.Array, sw.Array]:
    """Match landmarks by their numbers. One that has no row is missing."""
    n, rows = len(ids), slice(None) if order is None else order
    if (counts == counts[0]).all():
        grid = places[rows].reshape(n, -1)
        if (grid == grid[0]).all() or len(np.unique(places)) == len(places):
            return points[rows], counts
    ranks = np.unique(places, return_inverse=True)[1]
    keys, slots, holders = np.unique(
        pieces * len(places) + ranks, return_inverse=True, return_counts=True
    )
    if (rare := 2 * holders[slots] < n).any():
        row = int(rare.argmax())
        raise cells.file.error(
            f"Shape {ids[owners[row]]!r} has a point here that most shapes lack. Every shape needs "
            "the same landmarks, numbered alike; for outlines, give their kind.",
            cells.line(row),
        )
    table = np.full((n, len(keys), points.shape[1]), np.nan)
    table[owners, slots] = points
    return table, np.bincount(keys // len(places))


def _constants(cells: sw.Cells, columns: list[int], owners: sw.Array) -> dict[str, Any]:
    """The columns that have one value for each shape are its covariates."""
    if not columns:
        return {}
    firsts, kept, names = _firsts(owners), [], cells.names or []
    grouped = (owners[1:] >= owners[:-1]).all()
    for column in columns:
        values = cells.columns[column]
        if (
            np.isin(cells.runs(column), firsts).all()
            if grouped
            else (values.equals(values.take(firsts[owners])))
        ):
            kept.append(column)
        elif names[column].lower() not in ("", "index"):
            cells.file.notes.append(
                f"The column {names[column]!r} varies within a shape: left out."
            )
    return covariates_of(cells, kept, firsts)
