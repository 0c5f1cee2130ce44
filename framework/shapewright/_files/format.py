"""The interface of a file format."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import attrs

from .._errors import InputError
from .._interfaces.strategy import Strategy
from .._shape_set import ShapeSet
from .source import Source


@attrs.frozen
class FileFormat(Strategy):
    """Reads shapes from files, writes them, or both. Its fields are options of `sw.read`.

    reads, writes: the endings of file names that choose it, in lower case. "" is a folder.
    general: whether such files often hold other things, as tables and images do. In a folder they
        then give way to the files of any other format.
    """

    role: ClassVar[str] = "format"
    reads: ClassVar[tuple[str, ...]] = ()
    writes: ClassVar[tuple[str, ...]] = ()
    general: ClassVar[bool] = False

    def recognises(self, file: Source) -> bool:
        """Say whether a file is of this format, given that it has one of the endings."""
        return True

    def read(self, file: Source, kind: str | None) -> ShapeSet:
        """Return the shapes of one file, as `kind` if the user gave one.

        Set `y` if the format has a frame, and `unscaled` if it can hold a physical scale.
        """
        raise InputError(f"The format {self.label!r} cannot be read.")

    def read_all(self, files: Sequence[Source], kind: str | None) -> list[ShapeSet]:
        """Return a set for each file. Override this where one file's meaning depends on others."""
        sets = []
        for file in files:
            with file.reading():
                sets.append(self.read(file, kind))
        return sets

    def write(self, shapes: ShapeSet, path: Path) -> None:
        """Write a file, or a folder of them. It is moved to its place only if all goes well."""
        raise InputError(f"The format {self.label!r} cannot be written.")

    def losses(self, shapes: ShapeSet) -> list[str]:
        """Say what a written file would not hold of these shapes."""
        return []
