"""The shape files of the AAM-API."""

from itertools import groupby
from pathlib import PureWindowsPath

import attrs

import shapewright as sw

from .masks import Masks
from .sets import shape_set

OPEN = 4  # the bit of a point's type that marks an open path


@attrs.frozen
class Asf(sw.FileFormat):
    """ASF files of one shape each, in paths. The image must lie beside the file, for its size."""

    name = "asf"
    reads = (".asf",)

    def read(self, file: sw.Source, kind: str | None) -> sw.ShapeSet:
        (top, first), *body = file.lines(comments=("#",)) or [(1, "")]
        count = file.count(first, "points", top)
        rows, rest = [(line, text.split()) for line, text in body[:count]], body[count:]
        for line, cells in rows:
            if len(cells) < 7:
                raise file.error("Expected path, type, x, y, number, previous and next.", line)
        if not count or len(rows) < count or len(rest) > 1:
            raise file.error(f"Expected {count} points, and then the image's name.", top)
        cells = [cell for _, row in rows for cell in row[2:4]]
        points = file.numbers(cells, lambda i: rows[i // 2][0]).reshape(-1, 2)
        paths = [list(path) for _, path in groupby(rows, lambda row: row[1][0])]
        types = [file.count(path[0][1][1], "points", path[0][0]) for path in paths]
        parts = ["open" if bits & OPEN else "closed" for bits in types]
        points *= _image_size(file, PureWindowsPath(rest[0][1]).name if rest else "")
        sizes = [len(path) for path in paths]
        return shape_set(points, sizes, [file.name], kind, parts, corresponding=True, y="down")


def _image_size(file: sw.Source, name: str) -> tuple[int, int]:
    from PIL import Image

    endings = [*Masks.reads, *map(str.upper, Masks.reads)]
    names = [name, *(file.path.stem + ending for ending in endings)]
    path = next((path for n in names if (path := file.path.parent / n).is_file()), None)
    if path is None:
        raise file.error(
            f"Its coordinates are fractions of the size of the image {name!r}. Put that beside it."
        )
    with sw.Source(path).unpacking("an image"), Image.open(path) as image:
        return image.size
