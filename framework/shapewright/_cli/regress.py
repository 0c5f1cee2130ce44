from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
import typer

from .._arrays import Array
from .._display import shortened
from .._errors import InputError
from .._files import write, write_table
from .._model import ShapeModel
from .._output import staged_folder
from .._results import like_model
from .._saving import load
from .._statistics.regression import MOST_GROUPS, Regression
from .inputs import ModelFile
from .terminal import complain, say, showing_progress

if TYPE_CHECKING:
    import pandas as pd

MOST_PRINTED = 15  # pairs


def regress(
    model: ModelFile,
    formula: Annotated[
        str, typer.Argument(metavar="FORMULA", help='Such as "sex" or "log(size) + sex * site".')
    ],
    covariates: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table with a row for each shape's ID, or scores.csv."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="A folder for the tables, predicted shapes and figure."
        ),
    ] = None,
    standardise: Annotated[
        bool, typer.Option(help="Weigh the leading modes equally, as a MANOVA does.")
    ] = False,
    permutations: Annotated[int, typer.Option(help="More give finer p-values.")] = 999,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same p-values.")] = 0,
) -> None:
    """Test how shape depends on groups, on size or on other covariates."""
    with showing_progress():
        loaded = load(model)
        result = loaded.regress(formula, covariates, permutations, seed, standardise=standardise)
        pairs, predicted = _contrasts(result)
        if output:
            _write(loaded, result, pairs, predicted, output)
    say(repr(result))
    for name, column in result.design.data.items():
        if result.design.levels(str(name)) is None and 2 < column.nunique() <= len(column) / 3:
            complain(f"Note: {name!r} is taken as a number. If it names groups, write C({name}).")
    if len(pairs):
        say(
            "\n" + pairs.to_string(index=False, max_rows=MOST_PRINTED, float_format="{:.4g}".format)
        )
    if output:
        say(f"\nWrote anova.csv, pairwise.csv, predicted.csv and effects.pdf in {output}")


def _contrasts(result: Regression) -> tuple["pd.DataFrame", dict[str, dict[str, Array]]]:
    """Compare the groups of each variable, and predict them, or the two ends of a number."""
    import pandas as pd

    tables, predicted = [], {}
    for name in map(str, result.design.data):
        column, levels = result.design.data[name], result.design.levels(name)
        if len(levels or ()) > MOST_GROUPS:
            continue
        try:
            values = levels or [column.min(), column.max()]
            predicted[name] = {
                f"{name} = {value if levels else format(value, '.6g')}": result.predict(
                    **{name: value}
                )
                for value in values
            }
            if levels:
                tables.append(result.pairwise(name).reset_index().assign(variable=name))
        except InputError as error:
            complain(f"Note: {error}")
    columns = ["variable", "first", "second", "distance", "p", "p_holm"]
    return (pd.concat(tables) if tables else pd.DataFrame()).reindex(columns=columns), predicted


def _write(
    model: ShapeModel,
    result: Regression,
    pairs: "pd.DataFrame",
    predicted: dict[str, dict[str, Array]],
    output: Path,
) -> None:
    from matplotlib.figure import Figure

    from .. import plots

    shapes = {"mean": model.mean_} | {k: v for one in predicted.values() for k, v in one.items()}
    figure = Figure((11, 4 * max(len(predicted), 1)), layout="constrained")
    rows = figure.subplots(max(len(predicted), 1), 3, squeeze=False, width_ratios=[2, 1, 1])
    for (name, found), (left, middle, right) in zip(predicted.items(), rows, strict=False):
        if model.n_modes_ > 1:
            left.set_adjustable("datalim")
            plots.morphospace(model, left, colour=result.design.data[name])
        else:
            plots.aligned(model, left, colour=result.design.data[name])
        first, last = next(iter(found)), next(reversed(found))
        plots.differences(model, found[first], found[last], middle)
        middle.set_title(f"{shortened(first)}\nto {shortened(last)}", parse_math=False, size=10)
        with suppress(InputError):  # flat or collinear points
            plots.deformation_grid(model, found[first], found[last], right)
        right.set_axis_off()
    with staged_folder(output) as stage:
        write_table(result.table.reset_index(), stage / "anova.csv")
        write_table(pairs, stage / "pairwise.csv")
        points = np.array(list(shapes.values()))
        write(like_model(model.fitted_, points, shapes), stage / "predicted.csv")
        figure.savefig(stage / "effects.pdf", metadata={"CreationDate": None})
