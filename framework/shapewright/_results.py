"""The tables that `fit` writes."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ._arrays import Array
from ._model import ShapeModel
from ._shape_set import ShapeSet

if TYPE_CHECKING:
    import pandas as pd


def score_table(ids: Sequence[str], sizes: Array, scores: Array) -> "pd.DataFrame":
    import pandas as pd

    columns = {f"PC{k + 1}": column for k, column in enumerate(scores.T)}
    return pd.DataFrame({"shape": ids, "size": sizes, **columns})


def long_table(ids: Sequence[str], points: Array) -> "pd.DataFrame":
    import pandas as pd

    n, p, d = points.shape
    columns = dict(zip("xyz", points.reshape(-1, d).T, strict=False))
    return pd.DataFrame({"shape": np.repeat(ids, p), "point": np.tile(np.arange(p), n), **columns})


def write_results(model: ShapeModel, shapes: ShapeSet, folder: Path, report: bool) -> None:
    import pandas as pd

    values, shares = model.eigenvalues_, model.explained_variance_ratio_
    modes = pd.DataFrame(
        {"mode": np.arange(len(values)) + 1, "eigenvalue": values, "share": shares}
    )
    modes.to_csv(folder / "modes.csv", index=False)
    score_table(shapes.ids, model.sizes_, model.scores_).to_csv(folder / "scores.csv", index=False)
    long_table(shapes.ids, model.correspondence_).to_csv(folder / "correspondence.csv", index=False)


def summary(model: ShapeModel, shapes: ShapeSet) -> str:
    """Say in a few lines what was learnt, and what needs a look."""
    share = model.explained_variance_ratio_[: model.n_modes_].sum()
    lines = [
        f"{model.fitted_.method.name}: {len(shapes)} shapes, {len(model.mean_)} points, "
        f"{model.n_modes_} modes that explain {share:.1%} of the variance."
    ]
    if not model.converged_:
        lines.append("The search stopped before it converged.")
    return "\n".join(lines)
