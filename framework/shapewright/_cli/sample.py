from typing import Annotated

import typer

from .._files import write
from .._files.source import check_limit
from .._results import like_model
from .._saving import load
from .inputs import ModelFile, OutputFile, OutputFormat, spare
from .terminal import say, showing_progress


def sample(
    model: ModelFile,
    output: OutputFile,
    n: Annotated[int, typer.Option("-n", min=1, help="How many shapes.")] = 10,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same shapes.")] = 0,
    mixture: Annotated[
        bool, typer.Option("--mixture", help="Draw from a mixture fitted to the training scores.")
    ] = False,
    to: OutputFormat = None,
) -> None:
    """Generate new shapes from a saved model."""
    spare([model], output)
    with showing_progress():
        loaded = load(model)
        check_limit(n, "shapes")
        check_limit(n * len(loaded.mean_), "points")
        points, ids = loaded.sample(n, seed, mixture=mixture), [f"sample{i + 1}" for i in range(n)]
        write(like_model(loaded.fitted_, points, ids), output, to)
    say(f"Wrote {n} shapes to {output}")
