"""The arguments that say which shapes to read, shared by every command that reads some."""

from pathlib import Path
from typing import Annotated

import attrs
import typer

from .._files import read
from .._shape_set import ShapeSet
from .terminal import complain

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="The model.npz that fit wrote.")]
OutputFolder = Annotated[Path, typer.Option("--output", "-o", help="The folder to write in.")]
OutputFile = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]


@attrs.frozen
class Inputs:
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Files or folders of shapes.")
    ]
    kind: Annotated[
        str | None, typer.Option(help="landmarks, closed or open, where the file does not say.")
    ] = None

    def read(self, expected: str | None = None) -> ShapeSet:
        """`expected` is the kind of the model that the shapes are for, if there is one."""
        shapes = read(self.inputs[0], self.kind or expected)
        for note in shapes.notes:
            complain(f"Note: {note}")
        return shapes
