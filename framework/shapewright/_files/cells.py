"""A table as people save it, taken apart into named columns of text."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import islice
from typing import Any, Self

import attrs
import numpy as np

from .._arrays import Array
from .._errors import suggestion
from . import arrow
from .source import Source
from .tables import FORMULA, escaped

HEAD = 60  # lines among which the header is sought
SEPARATORS = "\t;, "
ID_NAMES = (
    *("shape", "shapeid", "specimenid", "specimen", "id", "individual", "ind", "subject"),
    *("subjectid", "sample", "sampleid", "case", "name", "image", "imageid", "file", "filename"),
    "label",
)


def clean(text: str) -> str:
    """Return a cell's text without outer spaces or our apostrophe, and with accents composed."""
    text = unicodedata.normalize("NFC", text.strip())
    return text[1:].strip() if re.match(f"'{FORMULA}", text) else text


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


@attrs.frozen(eq=False)
class Cells:
    """The rows below a table's header, without the blank ones.

    names: the header, or None if the table begins with numbers.
    columns: pyarrow arrays of stripped strings.
    line: gives the line of the file that a row is on.
    """

    file: Source
    names: list[str] | None
    columns: list[Any]
    line: Callable[[int], int]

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
        text = _sheet_text(file, sheet) if file.path.suffix.lower() == ".xlsx" else file.text
        separator, start, names = _layout(file, text, is_header or _names_an_id)
        body = text.split("\n", start)[-1] if text.count("\n") >= start else ""

        def rows() -> Iterator[tuple[int, list[str]]]:
            return _rows(file, body, separator, start)

        first = next(
            _rows(file, body[: body.find("\n", 2**16) + 1 or None], separator, start), None
        )
        if first is None:
            raise file.error("There are no rows below the header.", start)
        if names and len(first[1]) == len(names) + 1 and first[1][-1]:
            names = ["", *names]  # R leaves the column of row names out of the header
        width = len(names or first[1])
        columns = _quickly(body, separator, width) or _row_by_row(file, rows(), width)
        pc = arrow.compute()
        filled = [pc.binary_length(column) for column in columns]
        if not pc.min(filled[0]).as_py():
            keep = pc.greater(reduce(pc.max_element_wise, filled), 0)
            columns = [column.filter(keep) for column in columns]
        used = [i for i in range(width) if (names and names[i]) or pc.max(filled[i]).as_py()]
        return cls(
            file,
            names and [clean(names[i]) for i in used],
            [columns[i] for i in used],
            lambda row: next(islice(rows(), int(row), None), (0,))[0],
        )

    def __len__(self) -> int:
        return len(self.columns[0])

    def find(self, names: Sequence[str] = ID_NAMES) -> list[int]:
        """Return the columns with these names, best first, whatever their case and punctuation."""
        keys = [_key(name) for name in self.names or ()]
        return [i for name in map(_key, names) if name in keys for i in [keys.index(name)]]

    def numbers(self, columns: Sequence[int]) -> Array:
        """Return (rows, columns) floats, NaN where a cell is blank or NA."""
        cells = arrow.core().chunked_array([self.columns[i] for i in columns])
        values = self.file.numbers(cells, lambda i: self.line(i % len(self)))
        return values.reshape(len(columns), -1).T

    def coded(self, column: int) -> tuple[Array, list[str]]:
        """Return a code for each row, and the distinct texts in their order of appearance."""
        coded = self.columns[column].dictionary_encode()
        seen: dict[str, int] = {}
        codes = [seen.setdefault(clean(text), len(seen)) for text in coded.dictionary.to_pylist()]
        return np.array(codes)[coded.indices.to_numpy()], list(seen)

    def texts(self, column: int, rows: Array | None = None) -> list[str]:
        cells = self.columns[column] if rows is None else self.columns[column].take(rows)
        return [clean(text) for text in cells.to_pylist()]

    def values(self, column: int, rows: Array | None = None) -> Array:
        return self.file.values(self.texts(column, rows))


def _names_an_id(row: list[str]) -> bool:
    return any(_key(name) in ID_NAMES for name in row)


def _rows(file: Source, text: str, separator: str, start: int) -> Iterator[tuple[int, list[str]]]:
    """Yield the line and the stripped cells of each row that is not blank."""
    lines = (match[0].strip(" ") for match in re.finditer(r".*\n|.+", text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = start + 1
    try:
        for row in reader:
            if (
                row
                and row[-1].endswith("\n")
                and row[-1].count("\n") > reader.line_num + start - line
            ):
                raise csv.Error("a quotation mark is never closed")
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield line, cells[:-1] if separator == " " and not cells[-1] else cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise file.error(f"This row cannot be read: {error}.", line) from None


def _layout(
    file: Source, text: str, is_header: Callable[[list[str]], bool]
) -> tuple[str, int, list[str] | None]:
    """Return the separator, the number of lines above the data, and the header."""
    head = "\n".join(text.lstrip("\n").split("\n", HEAD)[:HEAD])
    head = head.rpartition('"')[0] if head.count('"') % 2 and text.count('"') % 2 == 0 else head
    above = len(text) - len(text.lstrip("\n"))
    layouts = []
    for separator in (separator for separator in SEPARATORS if separator in head):
        rows = list(_rows(file, head, separator, above))
        if not rows:
            continue
        last = sorted(len(row) for _, row in rows[-5:])
        if (width := last[len(last) // 2]) < 2:
            continue
        full = max(sum(map(bool, row[:width])) for _, row in rows)
        for line, row in rows:
            if len(row) >= max(width - 1, 2) and is_header(row):
                return separator, line, row
        line, row = next(
            pair for pair in rows if sum(map(bool, pair[1])) >= min(full, max(full - 1, 2))
        )
        bare = all(re.fullmatch(r"(?i)[-+0-9.,]+(e[-+]?\d+)?|na|nan|", cell) for cell in row)
        layouts.append((separator, line - 1, None) if bare else (separator, line, row))
    if not layouts:
        raise file.error("It has no columns separated by commas, semicolons, tabs or spaces.")
    return layouts[0]


def _quickly(body: str, separator: str, width: int) -> list[Any] | None:
    """Return the columns, unless there is something irregular that needs a closer look."""
    if separator == " " or ('"' in body and (body.count('"') % 2 or ' "' in body)):
        return None
    pa, pcsv, names = arrow.core(), arrow.csv(), [str(i) for i in range(width)]
    data = body.encode()
    try:
        table = pcsv.read_csv(
            pa.BufferReader(data),
            pcsv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            pcsv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pcsv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    columns = [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
    if body.isascii() and " " not in body and (separator == "\t" or "\t" not in body):
        return columns
    return [arrow.compute().utf8_trim_whitespace(column) for column in columns]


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
    return [arrow.core().array(cells[i::width]) for i in range(width)]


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
        rows = [
            [
                escaped(v)
                if isinstance(v, str) and not re.fullmatch(r"[-+]?[0-9.,]+([eE][-+]?\d+)?", v)
                else v
                for v in row
            ]
            for row in page.values
        ]
    width = max(map(len, rows), default=0)
    file.limit(width * len(rows), "points")
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(row + [None] * (width - len(row)) for row in rows)
    return text.getvalue()
