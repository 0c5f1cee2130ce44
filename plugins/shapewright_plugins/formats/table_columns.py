"""What the columns of a table of coordinates stand for."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import shapewright as sw

_UNIT = r"(?:px|pixels?|[mcuµμ]?m)?"
_WORD = r"(?:coord|coordinates?|pos|position|point|pt|p|lm|landmark)?"
_AXIS = re.compile(rf"{_WORD}([xyz]){_WORD}{_UNIT}")
_PLACES = [
    re.compile(rf"{_WORD}(?P<axis>[xyz]){_WORD}(?P<number>[0-9]{{1,9}}){_UNIT}"),
    re.compile(rf"(?:{_WORD}|[lx])(?P<number>[0-9]{{1,9}})(?P<axis>[xyz]){_UNIT}"),
    re.compile(r"(?P<axis>proccoord|rawcoord)(?P<number>[0-9]{1,9})"),
]
LANDMARK_NAMES = ("landmark", "landmark_id", "landmark_number", "lm")
POINT_NAMES = ("point", "point_id", "point_number", "pt", "coord_id", "vertex", *LANDMARK_NAMES)
PART_NAMES = ("part", "curve", "contour")
RESERVED = {name.replace("_", "") for name in (*POINT_NAMES, *PART_NAMES, "shape", "kind")}
RENAMED = "_covariate"
SUMMARIES = ("total", "totals", "grand total", "sum", "average")


def _key(name: str) -> str:
    return re.sub(r"[\[(][^\[(]*[\])]$|[\W_]", "", name.lower())


def axis_of(name: str) -> str | None:
    """Return "x" for x, X (mm), pos_x and the like."""
    match = _AXIS.fullmatch(_key(name))
    return match[1] if match else None


def place_of(name: str) -> tuple[str, int] | None:
    """Return ("x", 3) for x3, X_3, 3.X, LM3x and the like."""
    key = _key(name)
    match = next(filter(None, (pattern.fullmatch(key) for pattern in _PLACES)), None)
    return (match["axis"], int(match["number"])) if match else None


def is_reserved(name: str) -> bool:
    """Say whether a covariate of this name would be read as something else."""
    return bool(_key(name) in {*RESERVED, "unscaled"} or axis_of(name) or place_of(name))


def id_column(
    cells: sw.Cells, chosen: str | None, others: Sequence[int], suits: Callable[[sw.Array], Any]
) -> int | None:
    """Return the chosen column, or the best of `others`. `suits` tests a column's codes."""
    names = cells.names or []
    if chosen is not None:
        if not (found := cells.find([chosen])):
            raise sw.InputError(f"There is no column {chosen!r}, only {sw.listing(names, 20)}.")
        return found[0]
    usual = [i for i in cells.find() if i in others]
    if len(usual) > 1:
        return next((i for i in usual if suits(cells.coded(i)[0])), usual[0])
    for column in [] if usual else others:
        if suits(cells.coded(column)[0]) and cells.values(column).dtype.kind != "f":
            cells.file.notes.append(
                f"The IDs are from the column {names[column]!r}; see --id-from."
            )
            return column
    return usual[0] if usual else None


def ids_of(cells: sw.Cells, column: int) -> tuple[sw.Array, list[str]]:
    """Return each row's place among the distinct IDs, and those IDs."""
    codes, ids = cells.coded(column)
    if "" in ids:
        line = cells.line(int(np.argmax(codes == ids.index(""))))
        raise cells.file.error("This row has no ID. Give it one, or remove it.", line)
    if ids[codes[-1]].lower().rstrip(":") in SUMMARIES:
        raise cells.file.error(
            f"The row {ids[codes[-1]]!r} seems to be a summary, not a shape. Remove or rename it.",
            cells.line(len(cells) - 1),
        )
    return codes, ids


def covariates_of(cells: sw.Cells, columns: Sequence[int], rows: sw.Array) -> dict[str, Any]:
    """Return the fields of a set, from one row for each shape."""
    names = cells.names or []
    covariates = {names[i]: cells.values(i, rows) for i in columns if names[i]}
    fields: dict[str, Any] = {}
    if "unscaled" in covariates and set(covariates["unscaled"]) <= {0, 1}:
        fields["unscaled"] = covariates.pop("unscaled").astype(bool)
    for name in list(covariates):
        own = name.removesuffix(RENAMED)
        covariates[own if is_reserved(own) and own not in covariates else name] = covariates.pop(
            name
        )
    return fields | {"covariates": covariates}


def kind_of(kind: str | None, points: sw.Array, ragged: bool = False) -> str:
    """Return the kind that was given, or that the points must be of."""
    if kind not in (None, "mixed"):
        return kind
    if points.shape[1] == 3 or (np.isnan(points).any() and not ragged):
        return "landmarks"
    choices = "closed or open outlines" if ragged else "landmarks, or closed or open outlines"
    raise sw.InputError(
        f"The table could hold {choices}. Give the kind: --kind landmarks, closed or open "
        "(kind=... in Python)."
    )
