from pathlib import Path
from typing import Annotated

import typer

from .._image_search import ImageSearch
from .._image_search.files import check_mask_sizes, paired
from .._model import ShapeModel
from .._output import staged_folder
from .._results import TABLES, summary, write_results
from .._shape_set import ShapeSet
from .choices import Choices
from .inputs import Inputs, OutputFolder, spare
from .terminal import say, showing_progress


def fit(
    inputs: Inputs,
    output: OutputFolder,
    choices: Choices,
    images: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Images named as the shapes are, to train `locate`."),
    ] = None,
    report: Annotated[bool, typer.Option(help="Write report.html.")] = True,
) -> None:
    """Learn a shape model, finding corresponding points where the shapes are outlines."""
    spare(inputs.files, *(output / name for name in TABLES))
    model = choices.model()
    with showing_progress():
        shapes = inputs.read()
        if images is not None:
            files = paired(shapes.ids, images)
            check_mask_sizes(inputs.inputs, files)
            shapes = shapes.replace(y=shapes.y or "down")
            model = ImageSearch(model).fit(files, shapes).model_
    fit_and_write(model, shapes, output, report)


def fit_and_write(model: ShapeModel, shapes: ShapeSet, output: Path, report: bool) -> None:
    with showing_progress(), staged_folder(output) as stage:
        if not model.__sklearn_is_fitted__():
            model.fit(shapes)
        model.save(stage / "model.npz")
        write_results(model, shapes, stage, report)
        written = sorted(path.name for path in stage.iterdir())
    say(summary(model))
    say(f"Wrote {', '.join(written)} in {output}")
