"""The markups of 3D Slicer."""

import csv
import json
from typing import Any

import attrs
import numpy as np

import shapewright as sw

from .sets import shape_set

SYSTEMS = {"RAS": "RAS", "0": "RAS", "LPS": "LPS", "1": "LPS"}
JOINS = {"Curve": "open", "ClosedCurve": "closed"}
STATUS, DEFINED = 14, "2"  # the unnamed column of an fcsv row that holds the point's status


@attrs.frozen
class Fcsv(sw.FileFormat):
    """Slicer's fcsv files, of one shape each. Points are given in the frame LPS."""

    name = "fcsv"
    reads = (".fcsv",)

    def read(self, file: sw.Source, kind: str | None) -> sw.ShapeSet:
        comments = (text.lstrip("# ").partition("=") for _, text in file.lines() if text[0] == "#")
        header = {key.strip().lower(): value.strip() for key, _, value in comments}
        names = header.get("columns", "id,x,y,z").replace(" ", "").lower().split(",")
        lines: list[tuple[int, str]] = []
        for line, text in file.lines(comments=("#",)):
            if lines and text.startswith(",") and text.count(",") < 3:  # after a stray CR
                line, text = lines[-1][0], lines.pop()[1] + text
            lines.append((line, text))
        cells = []
        if not {"x", "y", "z"} <= set(names):
            raise file.error("The header's columns must include x, y and z.")
        for line, text in lines:
            with file.unpacking("fcsv"):
                row = [cell.strip() for cell in next(csv.reader([text]))]
            if len(row) < len(names):
                raise file.error(f"Expected {len(names)} columns, not {len(row)}.", line)
            placed = len(row) != STATUS + 2 or len(names) > STATUS or row[STATUS] == DEFINED
            cells += [row[names.index(axis)] if placed else "" for axis in "xyz"]
        points = file.numbers(cells, lambda i: lines[i // 3][0]).reshape(-1, 3)
        points = _in_lps(file, points, header.get("coordinatesystem", "RAS"))
        return shape_set(points, len(points), [file.name], kind)


@attrs.frozen
class Markups(sw.FileFormat):
    """Slicer's mrk.json files, of one shape each, with a part for each markup. In the frame LPS."""

    name = "markups"
    reads = (".json",)

    def recognises(self, file: sw.Source) -> bool:
        return file.path.name.lower().endswith(".mrk.json") or '"markups"' in file.text[:10_000]

    def read(self, file: sw.Source, kind: str | None) -> sw.ShapeSet:
        with file.unpacking("a markups file"):
            try:
                markups = json.loads(file.text)["markups"]
            except json.JSONDecodeError as error:
                raise file.error(f"This is not JSON: {error.msg}.", error.lineno) from None
            blocks = [_control_points(file, markup) for markup in markups]
            parts = [JOINS.get(markup.get("type"), "landmarks") for markup in markups]
            points = np.concatenate(blocks)
        sizes = [len(block) for block in blocks]
        return shape_set(points, sizes, [file.name], kind, parts, corresponding=True)


def _control_points(file: sw.Source, markup: Any) -> sw.Array:
    rows = [
        point["position"] if point.get("positionStatus", "defined") == "defined" else [np.nan] * 3
        for point in markup["controlPoints"]
    ]
    points = np.array(rows, float).reshape(len(rows), 3)
    return _in_lps(file, points, markup.get("coordinateSystem", "LPS"))


def _in_lps(file: sw.Source, points: sw.Array, system: str) -> sw.Array:
    if system.upper() not in SYSTEMS:
        raise file.error(f"The coordinate system must be RAS or LPS, not {system!r}.")
    if SYSTEMS[system.upper()] == "LPS":
        return points
    file.notes.append("The points are turned from RAS to LPS, which negates x and y.")
    return np.asarray(points * [-1, -1, 1])
