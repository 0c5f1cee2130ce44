"""A table as people save it, taken apart into named columns of text."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice
from typing import Any, Self

import attrs
import numpy as np

from .._arrays import Array
from .._errors import InputError, suggestion
from . import arrow
from .source import Source
from .tables import FORMULA, escaped

HEAD = 60  # lines among which the header is sought
LINE = re.compile(r".*\n|.+")
SEPARATORS = "\t;, "
ID_NAMES = (
    *("shape", "shapeid", "specimenid", "specimen", "id", "individual", "ind", "subject"),
    *("subjectid", "sample", "sampleid", "case", "name", "image", "imageid", "file", "filename"),
    "label",
)


def clean(text: str) -> str:
    """Return a cell's text without outer spaces or our apostrophe, and with accents composed."""
    text = unicodedata.normalize("NFC", re.sub("\r\n?", "\n", text.strip()))
    return text[1:].strip() if re.match(f"'{FORMULA}", text) else text


def _cleaned(texts: list[str]) -> list[str]:
    """Clean stripped texts, which seldom need it."""
    together = "".join(texts)
    plain = together.isascii() and "'" not in together and "\r" not in together
    return texts if plain else list(map(clean, texts))


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


@attrs.frozen(eq=False)
class Cells:
    """The rows below a table's header, without the blank ones.

    names: the header, or None if the table begins with numbers.
    columns: pyarrow chunked arrays of stripped strings.
    line: gives the line of the file that a row is on.
    """

    file: Source
    names: list[str] | None
    columns: list[Any]
    line: Callable[[int], int]
    header_line: int

    @classmethod
    def read(
        cls,
        file: Source,
        is_header: Callable[[list[str]], bool] | None = None,
        sheet: str | None = None,
    ) -> Self:
        """Read delimited text or xlsx. The header is the first row that passes the test, which by
        default looks for the name of an ID column, or else the first row that is full.
        """
        page = _sheet_text(file, sheet) if file.path.suffix.lower() == ".xlsx" else None
        if page == "":
            raise file.error("The sheet is empty.")
        separator, start, names = _layout(file, page or file.text, is_header or _names_an_id)
        for line, row in _rows(file, _top(page or file.text, start).replace('"', ""), separator):
            if line < start and len(row) == len(names or ()) > 2 and _is_data(row):
                raise file.error("This row of data is above the header. Move it below.", line)

        def rows() -> Iterator[tuple[int, list[str]]]:
            return _rows(file, page or file.text, separator, start)

        first = next(rows(), None)
        if first is None:
            raise file.error("There are no rows below the header.", start)
        if names and len(first[1]) == len(names) + 1 and first[1][-1]:
            names = ["", *names]  # R leaves the column of row names out of the header
        width = len(names or first[1])
        columns = _quickly(file, page, start, separator, width) or _row_by_row(file, rows(), width)
        pc = arrow.compute()
        if not pc.min(pc.binary_length(columns[0])).as_py():
            keep = pc.greater(reduce(pc.max_element_wise, map(pc.binary_length, columns)), 0)
            columns = [column.filter(keep) for column in columns]
        used = [i for i in range(width) if (names and names[i]) or pc.max(columns[i]).as_py()]
        return cls(
            file,
            names and [clean(names[i]) for i in used],
            [columns[i] for i in used],
            lambda row: next(islice(rows(), int(row), None), (0,))[0],
            start,
        )

    def __len__(self) -> int:
        return len(self.columns[0])

    def find(self, names: Sequence[str] = ID_NAMES) -> list[int]:
        """Return the columns with these names, best first, whatever their case and punctuation."""
        keys = [_key(name) for name in self.names or ()]
        return [i for name in map(_key, names) if name in keys for i in [keys.index(name)]]

    def numbers(self, columns: Sequence[int]) -> Array:
        """Return (rows, columns) floats, NaN where a cell is blank or NA."""
        cells = arrow.core().chunked_array([c for i in columns for c in self.columns[i].chunks])
        values = self.file.numbers(cells, lambda i: self.line(i % len(self)))
        return values.reshape(len(columns), -1).T

    def runs(self, column: int) -> Array:
        """Return the rows whose text is not that of the row above."""
        cells = self.columns[column]
        changes = np.array(arrow.compute().not_equal(cells[1:], cells[:-1]), bool)
        return np.append(0, np.flatnonzero(changes) + 1)

    def coded(self, column: int) -> tuple[Array, list[str]]:
        """Return a code for each row, and the distinct texts in their order of appearance."""
        starts = self.runs(column)  # the rows of a shape mostly come together
        seen: dict[str, int] = {}
        codes = [seen.setdefault(text, len(seen)) for text in self.texts(column, starts)]
        return np.repeat(codes, np.diff(starts, append=len(self))), list(seen)

    def texts(self, column: int, rows: Array | None = None) -> list[str]:
        """Return a column's texts, or those of some rows, which must be in increasing order."""
        wanted = np.zeros(len(self), bool)
        wanted[slice(None) if rows is None else rows] = True  # take would copy the whole column
        return _cleaned(self.columns[column].filter(wanted).to_pylist())

    def values(self, column: int, rows: Array | None = None) -> Array:
        return self.file.values(self.texts(column, rows))


def _names_an_id(row: list[str]) -> bool:
    """Names such as "case" and "label" are left out, since they can be values too."""
    return any(key in ID_NAMES[:6] for key in map(_key, row))


def _is_numbers(row: list[str]) -> bool:
    return all(re.fullmatch(r"(?i)[-+0-9.,]+(e[-+]?\d+)?|na|nan|", cell) for cell in row)


def _is_data(row: list[str]) -> bool:
    return all(row) and _is_numbers(row[1:])


def _rows(
    file: Source, text: str, separator: str, start: int = 0
) -> Iterator[tuple[int, list[str]]]:
    """Yield the line and the stripped cells of each row that is not blank."""
    lines = (match[0].strip(" \n") + "\n" for match in islice(LINE.finditer(text), start, None))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise file.error(f"Check the quotation marks in this row ({error}).", line) from None


def _layout(
    file: Source, text: str, is_header: Callable[[list[str]], bool]
) -> tuple[str, int, list[str] | None]:
    """Return the separator, the number of lines above the data, and the header."""
    head = re.match(rf"\s*(?:.*\n?){{0,{HEAD}}}", text)
    assert head
    layouts = []
    for separator in (separator for separator in SEPARATORS if separator in head[0]):
        rows = []
        with suppress(InputError):  # the wrong separator, or a fault that is reported later
            for pair in _rows(file, head[0], separator):
                rows.append(pair)
        widths = sorted(len(row) for _, row in rows[-5:])
        if not rows or (width := widths[len(widths) // 2]) < 2:
            continue
        for line, row in rows:
            if len(row) >= max(width - 1, 2) and is_header(row):
                return separator, line, row
        filled = [sum(map(bool, row[:width])) for _, row in rows]
        enough = min(max(filled), max(max(filled) - 1, 2))
        line, row = next(
            pair
            for pair, n in zip(rows, filled, strict=True)
            if n >= enough or _is_numbers(pair[1])
        )
        layouts.append((separator, line - 1, None) if _is_numbers(row) else (separator, line, row))
    if not layouts:
        raise file.error("It has no columns separated by commas, semicolons, tabs or spaces.")
    return layouts[0]


def _quickly(
    file: Source, sheet: str | None, start: int, separator: str, width: int
) -> list[Any] | None:
    """Return the columns, unless there is something irregular that needs a closer look."""
    text, pa, pcsv = sheet or file.text, arrow.core(), arrow.csv()
    quoted = '"' in text
    if separator == " " or (quoted and (text.count('"') % 2 or ' "' in text)):
        return None
    above, spaces = len(_top(text, start)), {" ", "\t"} - {separator}
    padded = not text.isascii() or any(text.find(c, above) >= 0 for c in spaces)
    names, block = [str(i) for i in range(width)], min(2**20 + 2**15 * width, 2**29)
    options = pcsv.ReadOptions(
        use_threads=len(text) > 2 * block,
        block_size=block,  # bytes for thousands of rows
        skip_rows=start,
        column_names=names,
        encoding=file.decoded_as,
    )
    del text
    file.release()  # the columns take as much room again, so they stream from the disk
    try:
        with pa.BufferReader(sheet.encode()) if sheet else pa.OSFile(bytes(file.path)) as data:
            table = pcsv.read_csv(
                data,
                options,
                pcsv.ParseOptions(
                    delimiter=separator, quote_char=quoted and '"', newlines_in_values=quoted
                ),
                pcsv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), check_utf8=False
                ),
            )
    except pa.ArrowInvalid:
        return None
    return [arrow.compute().utf8_trim_whitespace(c) if padded else c for c in table.columns]


def _top(text: str, lines: int) -> str:
    return "".join(match[0] for match in islice(LINE.finditer(text), lines))


def _row_by_row(file: Source, rows: Iterator[tuple[int, list[str]]], width: int) -> list[Any]:
    cells = []
    for line, row in rows:
        if len(row) < width or any(row[width:]):
            raise file.error(
                f"The table has {width} columns, but this row has {len(row)}: it begins "
                f"{row[0][:40]!r}. Correct or remove it.",
                line,
            )
        cells += row[:width]
    return [arrow.core().chunked_array([cells[i::width]]) for i in range(width)]


def _sheet_text(file: Source, sheet: str | None) -> str:
    """Return a worksheet as CSV, a line for each row."""
    from openpyxl import load_workbook

    file.archive().close()
    text = io.StringIO()
    with file.unpacking("an xlsx workbook"), file.path.open("rb") as data:
        book = load_workbook(data, read_only=True, data_only=True)
        if sheet is not None and sheet not in book.sheetnames:
            raise file.error(f"There is no sheet {sheet!r}. {suggestion(sheet, book.sheetnames)}")
        page = book.worksheets[0] if sheet is None else book[sheet]
        if sheet is None and len(book.sheetnames) > 1:
            file.notes.append(f"Only the first sheet, {page.title!r}, was read.")
        page.reset_dimensions()  # the size that a sheet declares is often wrong
        rows = [[escaped(v) if str(v)[:1] == "'" else v for v in row] for row in page.values]
    width = max(map(len, rows), default=0)
    file.limit(width * len(rows), "points")
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(row + [None] * (width - len(row)) for row in rows)
    return text.getvalue()
