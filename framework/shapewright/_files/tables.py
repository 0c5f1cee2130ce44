"""Writes tables whose text stays text in a spreadsheet."""

import csv
import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._errors import InputError
from .._output import PathLike, staged_file
from . import arrow

if TYPE_CHECKING:
    import pandas as pd

# A spreadsheet runs a cell that begins like this. An apostrophe in front makes it text, and text
# that already has apostrophes there gets one more, so that reading can always take one away.
FORMULA = r"'*\s*[=+\-@]"
SHEET = (1_048_575, 16_384)  # the rows and columns that fit below a header


def escaped(text: str) -> str:
    return f"'{text}" if re.match(FORMULA, text) else text


def write_table(frame: "pd.DataFrame | Mapping[str, Any]", path: PathLike) -> None:
    """Write columns as CSV, TSV (.tsv, .txt) or xlsx, with every digit and NaN left blank.

    No cell can be run as a formula, and `sw.read` gets the same text back. An index is not written.
    """
    names = [str(name) for name in frame]
    columns = [_column(values) for _, values in frame.items()]
    suffix = Path(path).suffix.lower()
    with staged_file(path) as stage:
        if suffix == ".xlsx":
            _write_sheet(names, columns, stage)
        else:
            _write_text(names, columns, stage, "\t" if suffix in (".tsv", ".txt") else ",")


def _column(values: Any) -> Any:
    """Return numbers as they are, and text as codes for its distinct values."""
    pa = arrow.core()
    try:
        column = pa.array(values, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):  # numbers among text
        column = pa.array([None if v is None or v != v else str(v) for v in values])
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return column
    column = column if pa.types.is_dictionary(column.type) else column.dictionary_encode()
    return pa.DictionaryArray.from_arrays(column.indices, column.dictionary.cast(pa.string()))


def _write_text(names: list[str], columns: list[Any], path: Path, separator: str) -> None:
    pa, quoted = arrow.core(), False
    plain = all(name.isascii() for name in names)
    for i, column in enumerate(columns):
        if pa.types.is_dictionary(column.type):
            texts = [escaped(text or "") for text in column.dictionary.to_pylist()]
            quoted |= bool(re.search('[",;\t\r\n]', "".join(texts)))
            plain &= "".join(texts).isascii()
            columns[i] = pa.DictionaryArray.from_arrays(
                column.indices, pa.array(texts, pa.string())
            )
    header = io.StringIO()
    csv.writer(header, delimiter=separator, lineterminator="\n").writerow(map(escaped, names))
    options = arrow.csv().WriteOptions(
        include_header=False, delimiter=separator, quoting_style="needed" if quoted else "none"
    )
    with path.open("wb") as file:
        # Excel takes a file with no byte-order mark to be in the local code page.
        file.write(header.getvalue().encode("utf-8" if plain else "utf-8-sig"))
        arrow.csv().write_csv(pa.table(columns, names=names), file, options)


def _write_sheet(names: list[str], columns: list[Any], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if len(columns[0]) > SHEET[0] or len(columns) > SHEET[1]:
        raise InputError(
            f"{len(columns[0]):,} rows of {len(columns):,} columns do not fit in {path.name}. "
            "Write a .csv file."
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
        text.data_type = "s"
        return text

    for row in (names, *zip(*(column.to_pylist() for column in columns), strict=True)):
        sheet.append([cell(value) for value in row])
    book.save(path)
