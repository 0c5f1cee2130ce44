"""The matrix files of NTSYSpc."""

import re

import attrs
import numpy as np

import shapewright as sw

from .sets import dimension_option, numbered, shape_set

HEADER = re.compile(
    r"(?i)1\s+(\d+)([LBE]?)\s+(\d+)(L?)\s+([01])(?:\s+(?!DIM)(\S+))?(?:\s+DIM\s*=\s*([23]))?"
)
TOUCHING = re.compile(r"(?<=[0-9.])(?=-)")  # fixed-width numbers can meet at a minus sign


@attrs.frozen
class Nts(sw.FileFormat):
    """NTS files with a row for each specimen, or one specimen with a row for each landmark.

    dimension: 2 or 3, where the header has no DIM.
    """

    name = "nts"
    reads = (".nts", ".dta")

    dimension: int | None = dimension_option()

    def read(self, file: sw.Source, kind: str | None) -> sw.ShapeSet:
        (top, header), *body = file.lines(comments=('"', "'")) or [(1, "")]
        if not (match := HEADER.fullmatch(header)):
            raise file.error("Expected a header such as: 1 20L 24 0 DIM=2", top)
        rows, columns = file.count(match[1], "shapes", top), file.count(match[3], "points", top)
        labels, d = match[2].upper(), int(match[7] or self.dimension or 2)
        if not match[7] and not self.dimension:
            file.notes.append("There is no DIM, so the points are taken as 2-D; see --dimension.")
        if not rows or not columns or columns % d:
            raise file.error(
                f"{rows} rows of {columns} numbers are not {d}-D shapes. A file of sliders or "
                "links holds no coordinates; for 3-D points, give --dimension 3.",
                top,
            )
        words = [(line, word) for line, text in body for word in text.split()]
        ids = [word for _, word in words[:rows]] if labels == "L" else []
        cells: list[str] = []
        lines: list[int] = []
        for line, word in words[len(ids) + (columns if match[4] else 0) :]:
            if labels in ("B", "E") and len(cells) == columns * (len(ids) + (labels == "E")):
                ids.append(word)
            else:
                pieces = TOUCHING.split(word) if "-" in word[1:] else (word,)
                cells += pieces
                lines += [line] * len(pieces)
        values = file.numbers(cells, lines.__getitem__)
        if len(values) != rows * columns or len(ids) != (rows if labels else 0):
            fault = "is cut short" if len(values) <= rows * columns else "has too many"
            raise file.error(
                f"The header declares {rows} rows of {columns}, or {rows * columns} numbers, but "
                f"the file {fault}: it has {len(values)}, or {len(values) // columns} whole rows.",
                words[-1][0] if words else top,
            )
        if match[5] == "1" and match[6]:
            values[values == file.numbers([match[6]], lambda _: top)] = np.nan
        if columns == d:
            return shape_set(values.reshape(-1, d), rows, [file.name], kind, y="up")
        return shape_set(
            values.reshape(-1, d), columns // d, ids or numbered(file, rows), kind, y="up"
        )
