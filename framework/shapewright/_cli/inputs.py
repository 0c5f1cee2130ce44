"""The arguments that say which shapes to read, shared by every command that reads some."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import attrs
import typer

from .._errors import InputError
from .._files import read
from .._files.choosing import choose
from .._shape_set import ShapeSet
from .terminal import complain

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="The model.npz that fit wrote.")]
OutputFolder = Annotated[Path, typer.Option("--output", "-o", help="The folder to write in.")]
OutputFile = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
OutputFormat = Annotated[
    str | None, typer.Option(help="The format to write, such as wide. By default the ending says.")
]


def spare(inputs: Iterable[Path | None], *outputs: Path | None) -> None:
    """Refuse to write over a file that is being read, or twice to one file."""
    given, written = [path for path in inputs if path], [path for path in outputs if path]
    if len({path.resolve() for path in written}) < len(written):
        raise InputError(f"{written[-1]} is given for two outputs. Give each a name of its own.")
    if existing := [path for path in written if os.path.exists(path)]:
        folders = [path for path in given if os.path.isdir(path)]
        with suppress(InputError):  # reading will say what is wrong
            given += [file.path for _, file in choose(folders, None, None, ())[0]]
        for output in existing:
            if any(os.path.exists(path) and output.samefile(path) for path in given):
                raise InputError(f"{output} is also an input, and would be lost. Write elsewhere.")


def _option(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, show_default=False)


@attrs.frozen
class Inputs:
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Files or folders of shapes.")
    ]
    kind: Annotated[
        str | None, _option("landmarks, closed or open, where the file does not say.")
    ] = None
    covariates: Annotated[
        Path | None, _option("A table with a row for each shape's ID.", "FILE")
    ] = None
    anchors: Annotated[
        Path | None, _option("A long table of points clicked on each outline.", "FILE")
    ] = None
    y: Annotated[str | None, _option("up or down: which way y points in the files.", "WAY")] = None
    spacing: Annotated[str | None, _option("The size of a pixel: 0.5, or 0.5,0.8.", "SIZE")] = None
    joined: Annotated[
        str | None, _option("closed or open: how landmarks are joined into lines.")
    ] = None
    label: Annotated[
        str | None, _option("Masks: the object's value, several (1,2), largest or all.")
    ] = None
    holes: Annotated[
        bool | None, _option("Masks: whether a large hole in all of them is a second outline.")
    ] = None
    id_from: Annotated[str | None, _option("Tables: the column of IDs. TPS: id or image.")] = None
    sheet: Annotated[str | None, _option("xlsx: the worksheet.")] = None
    points_per_shape: Annotated[int | None, _option("Splits a table that has no IDs.")] = None
    dimension: Annotated[int | None, _option("NTS and MorphoJ: 2 or 3.")] = None
    select: Annotated[
        str | None, _option("ROI zips: a name such as 'leaf*', a type or a kind.")
    ] = None
    format: Annotated[str | None, _option("The format, where the ending does not say.")] = None
    encoding: Annotated[str | None, _option("The code page of text files, such as cp1251.")] = None

    @property
    def files(self) -> list[Path | None]:
        return [*self.inputs, self.covariates, self.anchors]

    def read(self, expected: str | None = None) -> ShapeSet:
        """`expected` is the kind of the model that the shapes are for, if there is one."""
        given = {k: v for k, v in attrs.asdict(self, recurse=False).items() if v is not None}
        if self.joined and "," in self.joined:
            given["joined"] = self.joined.split(",")
        shapes = read(given.pop("inputs"), given.pop("kind", expected), **given)
        for note in shapes.notes:
            complain(f"Note: {note}")
        return shapes
