"""Tables of coordinates, in CSV, TSV or xlsx."""

from pathlib import Path

import attrs

import shapewright as sw

from .table_writing import long_columns


@attrs.frozen
class Table(sw.FileFormat):
    """Long tables."""

    name = "table"
    writes = (".csv", ".tsv", ".txt", ".xlsx")

    def write(self, shapes: sw.ShapeSet, path: Path) -> None:
        sw.write_table(long_columns(shapes), path)
