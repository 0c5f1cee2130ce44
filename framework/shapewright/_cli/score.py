from pathlib import Path
from typing import Annotated

import typer

from .._files import write, write_table
from .._results import like_model, score_table, verdict
from .._saving import load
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
            frame = {"y": shapes.y, "unscaled": shapes.unscaled}
            write(like_model(loaded.fitted_, points, shapes.ids, **frame), plausible)
        write_table(score_table(seen, shapes.covariates), output)
    say(verdict(seen))
    say(f"Wrote {output}" + (f" and {plausible}" if plausible else ""))
