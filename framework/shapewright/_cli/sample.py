from typing import Annotated

import typer

from .._output import staged_file
from .._results import long_table
from .._saving import load
from .inputs import ModelFile, OutputFile
from .terminal import say, showing_progress


def sample(
    model: ModelFile,
    output: OutputFile,
    n: Annotated[int, typer.Option("-n", min=1, help="How many shapes.")] = 10,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same shapes.")] = 0,
) -> None:
    """Generate new shapes from a saved model."""
    with showing_progress(), staged_file(output) as stage:
        points = load(model).sample(n, seed)
        long_table([f"sample{i + 1}" for i in range(n)], points).to_csv(stage, index=False)
    say(f"Wrote {n} shapes to {output}")
