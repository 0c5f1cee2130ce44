from typing import Annotated

import typer

from .. import examples
from .._errors import InputError, suggestion
from .._model import ShapeModel
from .fit import fit_and_write
from .inputs import OutputFolder


def demo(
    output: OutputFolder,
    family: Annotated[str, typer.Option(help=f"One of {', '.join(examples.FAMILIES)}.")] = "hands",
) -> None:
    """Run the main job on generated outlines, each with its own pose, start and direction."""
    if family not in examples.FAMILIES:
        raise InputError(f"There is no family {family!r}. {suggestion(family, examples.FAMILIES)}")
    shapes, _ = examples.as_outlines(examples.FAMILIES[family]())
    fit_and_write(ShapeModel(), shapes, output, report=True)
