"""A file that is being read: its text, its numbers, and errors that say where."""

import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from mmap import ACCESS_COPY, mmap
from pathlib import Path
from typing import Any, cast

import attrs
import numpy as np

from .._arrays import Array
from .._errors import InputError, ShapewrightError
from ..runtime import in_chunks
from . import arrow

LIMITS = {"shapes": 1_000_000, "points": 100_000_000, "pixels": 170_000_000, "bytes": 2_000_000_000}
CHUNK = 100_000  # cells that one thread converts at a time
MISSING = ("", "NA", "na", "N/A", "n/a", "#N/A", "NULL", "null", "None", "?", ".")


def check_limit(count: int, what: str) -> None:
    if count > LIMITS[what]:
        raise InputError(f"{count:,} {what} are more than the limit, {LIMITS[what]:,}.")


@attrs.define(slots=False, eq=False)
class Source:
    """What a FileFormat is given to read. Lines are counted from 1.

    notes: append what the user should know, such as an assumption.
    """

    path: Path
    encoding: str | None = None
    notes: list[str] = attrs.field(factory=list)
    decoded_as: str = attrs.field(default="utf-8", init=False)

    @cached_property
    def name(self) -> str:
        """The file's name without its ending: the ID of a shape that has no other."""
        stem = re.sub(r"(?i)(\.mrk|\.nii)?\.[^.]*$", "", self.path.name)
        return unicodedata.normalize("NFC", stem.encode(errors="replace").decode())

    @cached_property
    def text(self) -> str:
        """The contents, with every line ending in a line feed."""
        from bs4.dammit import UnicodeDammit

        if not self.path.stat().st_size:
            raise self.error("The file is empty.")
        # Mapping spares a copy of the bytes, which is a quarter of the time that a table takes.
        with self.path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_COPY) as data:
            decoded = UnicodeDammit(
                cast(bytes, data),
                known_definite_encodings=[self.encoding] if self.encoding else [],
                user_encodings=["utf-8", "windows-1252", "latin-1"],
            )
        text, self.decoded_as = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
        del decoded  # after a byte-order mark, it holds a copy
        if self.decoded_as in {"windows-1252", "latin-1"} - {self.encoding}:
            self.notes.append(
                "Read as Western European text. If names look wrong, give --encoding."
            )
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise self.error("There is a zero byte, so the file is damaged or is not text.", line)
        if not text or text.isspace():
            raise self.error("The file is empty.")
        return text

    def release(self) -> None:
        """Free the memory that `text` takes. It is read again if it is needed."""
        vars(self).pop("text", None)

    def lines(self, comments: tuple[str, ...] = ()) -> list[tuple[int, str]]:
        """Return the number and stripped text of each line that is neither blank nor a comment."""
        lines = enumerate(map(str.strip, self.text.split("\n")), 1)
        return [(number, line) for number, line in lines if line and not line.startswith(comments)]

    def error(self, message: str, line: int | None = None) -> InputError:
        """Return an error, to be raised, that names the file and the line."""
        return InputError(f"{self.path}{f', line {line}' if line else ''}: {message}")

    def limit(self, count: int, what: str) -> None:
        """Refuse too many "shapes", "points", "pixels" or "bytes", before they are allocated."""
        check_limit(count, what)

    def count(self, text: str, what: str, line: int) -> int:
        """Return the number of "shapes" or "points" that a line declares."""
        if not re.fullmatch(r"[0-9]{1,18}", text):
            raise self.error(f"Expected a number of {what}, not {text[:40]!r}.", line)
        try:
            self.limit(int(text), what)
        except InputError as error:
            raise self.error(str(error), line) from None
        return int(text)

    def numbers(self, cells: Any, line_of: Callable[[int], int]) -> Array:
        """Return stripped strings as floats. Blanks and NA give NaN; decimal commas are taken."""
        pa, pc = arrow.core(), arrow.compute()
        cells = pa.array(cells, pa.string()) if isinstance(cells, list) else cells
        texts, (values, wrong) = cells, _floats(cells)
        if wrong is not None:
            texts = pc.if_else(pc.is_in(cells, pa.array(MISSING)), "nan", cells)
            if _has_decimal_commas(texts):
                texts = pc.replace_substring(texts, ",", ".")
            values, wrong = _floats(texts)
        if wrong is None and np.isinf(values).any():
            wrong = _first(np.isinf(values))
        if wrong is not None:
            at = wrong()
            cell = cells[at].as_py()
            remedy = (
                "Use one decimal mark throughout, and no separator of thousands."
                if re.fullmatch(r"[-+0-9.]+,[0-9.,]+", cell)
                else "Correct it, or write NA for a missing point."
            )
            raise self.error(f"{cell[:40]!r} is not a finite number. {remedy}", line_of(at))
        return values

    def values(self, texts: list[str]) -> Array:
        """Return a covariate: numbers if all its cells are, and otherwise text. 007 is text."""
        distinct = set(texts)
        if not any(map(re.compile(r"0\d|\d{16,}$").match, distinct)):
            with suppress(InputError):
                numbers = self.numbers(texts, lambda _: 0)
                whole = all(re.fullmatch(r"[-+]?\d{1,15}", text) for text in distinct)
                return numbers.astype(int) if whole else numbers
        return np.array(texts, object)

    def points(self, rows: Any, lines: Sequence[int] | Array) -> Array:
        """Return (p, d) from stripped lines of two or three numbers with spaces between."""
        if not len(rows):
            raise self.error("There are no coordinates.")
        pa, pc = arrow.core(), arrow.compute()
        cells = pc.ascii_split_whitespace(pa.array(rows) if isinstance(rows, list) else rows)
        widths = np.diff(cells.offsets.to_numpy())
        usual = 3 if 2 * np.count_nonzero(widths == 3) > len(widths) else 2
        if (odd := np.flatnonzero(widths != usual)).size:
            raise self.error(
                f"Expected {usual} coordinates, not {str(rows[odd[0]])[:60]!r}.", lines[odd[0]]
            )
        return self.numbers(cells.flatten(), lambda i: lines[i // usual]).reshape(-1, usual)

    def archive(self) -> zipfile.ZipFile:
        """Open the file as a zip, unless it unpacks to more than the limit."""
        with self.unpacking("a zip"), zipfile.ZipFile(self.path) as archive:
            self.limit(sum(member.file_size for member in archive.infolist()), "bytes")
        return zipfile.ZipFile(self.path)

    @contextmanager
    def unpacking(self, what: str) -> Iterator[None]:
        """Take whatever a library raises in this block for a fault of the file."""
        try:
            yield
        except (ShapewrightError, MemoryError):
            raise
        except Exception as error:
            raise self.error(f"It is damaged, or is not {what} ({error}).") from None

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Make the errors of this block name the file, and let go of its text afterwards."""
        try:
            self.limit(self.path.stat().st_size, "bytes")
            yield
        except InputError as error:
            if str(error).startswith(str(self.path) + ":") or f"{self.path}, line" in str(error):
                raise
            raise self.error(str(error)) from None
        except OSError as error:
            raise self.error(f"{error.strerror or error}.") from None
        finally:
            self.release()


def _first(flags: Array) -> Callable[[], int]:
    return lambda: int(flags.argmax())


def _floats(cells: Any) -> tuple[Array, Callable[[], int] | None]:
    """Return the numbers, or else a function that finds the first cell that is not one."""
    pa = arrow.core()

    def bisect() -> int:
        low, high = 0, len(cells)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if _floats(cells[low:middle])[1] else (middle, high)
        return low

    def convert(some: slice) -> None:
        values[some] = cells[some].cast(pa.float64()).to_numpy(zero_copy_only=False)

    values = np.empty(len(cells))
    try:
        if len(cells) > CHUNK:
            in_chunks(convert, len(cells), CHUNK)
        else:
            convert(slice(None))
    except pa.ArrowInvalid:
        return values, bisect
    return values, None


def _has_decimal_commas(cells: Any) -> bool:
    """Commas are decimal, unless they or the points beside them could be separating thousands."""
    pc = arrow.compute()

    def having(pattern: str) -> int:
        return int(pc.sum(pc.match_substring_regex(cells, pattern)).as_py())

    if not (commas := having(",")):
        return False
    points, grouped = having(r"\."), r"^-?[1-9]\d{0,2}[%s]\d{3}$"
    if points and points == having(grouped % "."):
        return False
    return commas > having(grouped % ",") or not (points or having(r"^-?\d{3}$"))
