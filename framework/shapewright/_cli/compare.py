from pathlib import Path
from typing import Annotated

import attrs
import typer

from .. import _comparison
from .._comparison.comparison import MODES
from .._config import configured_model
from .._files import read
from .._model import ShapeModel
from .._output import staged_folder
from .inputs import Inputs, OutputFolder
from .terminal import say, showing_progress

Names = Annotated[
    list[str] | None, typer.Option(help="A name to try with every method. Repeat it for a grid.")
]


@attrs.frozen
class Grid:
    representation: Names = None
    inner_product: Names = None
    cost: Names = None
    reconstructor: Names = None
    optimiser: Names = None


def compare(
    inputs: Inputs,
    output: OutputFolder,
    *,
    method: Annotated[
        list[str] | None, typer.Option(help="A method; repeat it. By default, all that suit.")
    ] = None,
    config: Annotated[
        list[Path] | None, typer.Option(help="A TOML file that makes one more method; repeat it.")
    ] = None,
    grid: Grid,
    truth: Annotated[
        Path | None, typer.Option(help="True landmarks on the outlines, with the same IDs.")
    ] = None,
    n_modes: Annotated[int, typer.Option(min=0, help="Modes for the table.")] = MODES,
    max_modes: Annotated[int, typer.Option(min=1, help="Modes for the figure.")] = 10,
    folds: Annotated[
        int | None,
        typer.Option(min=2, help="Groups to leave out: 5, but up to 100 sets of landmarks singly."),
    ] = None,
    keep_size: Annotated[bool, typer.Option(help="Model and measure size as well.")] = False,
    seed: Annotated[int, typer.Option(min=0, help="For the folds and the samples.")] = 0,
    jobs: Annotated[int, typer.Option(min=1, help="Methods to run at once.")] = 1,
) -> None:
    """Evaluate several methods, or a grid of strategies, on one set of shapes."""
    methods = {name: ShapeModel(name) for name in method or []}
    methods |= {str(path): configured_model(path) for path in config or []}
    with showing_progress(), staged_folder(output) as stage:
        comparison = _comparison.compare(
            inputs.read(),
            methods or None,
            grid={role: names for role, names in attrs.asdict(grid).items() if names},
            truth=None if truth is None else read(truth, "landmarks"),
            max_modes=max(max_modes, n_modes),
            folds=folds,
            keep_size=keep_size,
            seed=seed,
            n_jobs=jobs,
        )
        comparison.save(stage, n_modes)
    say(comparison.summary(n_modes))
    say(f"Wrote comparison.csv, comparison.png in {output}")
