"""The point files of the iBUG face sets and of the Manchester tools."""

import re

import attrs

import shapewright as sw

from .sets import shape_set


@attrs.frozen
class Pts(sw.FileFormat):
    """PTS files of one shape each. Their pixels count from 1, so 1 is subtracted."""

    name = "pts"
    reads = (".pts",)

    def read(self, file: sw.Source, kind: str | None) -> sw.ShapeSet:
        lines = file.lines(comments=("#", "//"))
        texts = [text for _, text in lines]
        counts = [
            (n, m[1]) for n, text in lines if (m := re.match(r"(?i)n_points\s*:\s*(.*)", text))
        ]
        if not counts or "{" not in texts:
            raise file.error("Expected n_points: and a count, then rows between { and }.", 1)
        count = file.count(counts[0][1], "points", counts[0][0])
        rows = lines[texts.index("{") + 1 : -1]
        if texts[-1] != "}" or len(rows) != count:
            raise file.error(
                f"Expected {count} points, and then }} as the last line.", lines[-1][0]
            )
        points = file.points([text for _, text in rows], [line for line, _ in rows])
        return shape_set(points - 1, count, [file.name], kind, y="down")
