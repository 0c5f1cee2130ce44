from pathlib import Path
from typing import Annotated

import typer

from .._files import write, write_table
from .._results import score_table, verdict
from .._saving import load
from .._shape_set import ShapeSet
from .inputs import Inputs, ModelFile, OutputFile, spare
from .terminal import say, showing_progress


def score(
    model: ModelFile,
    inputs: Inputs,
    output: OutputFile,
    plausible: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write the nearest plausible shape to each."),
    ] = None,
) -> None:
    """Give new shapes their scores, a p-value for being ordinary, and where they depart."""
    spare([model, *inputs.files], output, plausible)
    with showing_progress():
        loaded = load(model)
        shapes = inputs.read(loaded.fitted_.kind)
        seen = loaded.inspect(shapes)
        if plausible:
            points = loaded.fitted_.inspector.nearest_plausible(seen.correspondence, 0.95)
            parts, y = seen.correspondence.parts, shapes.y or loaded.fitted_.y
            write(ShapeSet.from_arrays(points, ids=shapes.ids, parts=parts, y=y), plausible)
        write_table(score_table(seen, shapes.covariates), output)
    say(verdict(seen))
    say(f"Wrote {output}" + (f" and {plausible}" if plausible else ""))
