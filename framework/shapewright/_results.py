"""The files that `fit` writes, and what it says."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import Array
from ._errors import listing
from ._files import write, write_table
from ._files.covariates import RENAMED
from ._fitted import FittedModel
from ._model import ShapeModel
from ._shape_set import ShapeSet
from ._statistics.findings import findings
from ._statistics.inspection import Inspection

if TYPE_CHECKING:
    import pandas as pd

TABLES = ("modes.csv", "scores.csv", "correspondence.csv")
REPORT = "report.html"
LISTED = 5  # shapes of each sort, in the summary


def score_table(seen: Inspection, covariates: Mapping[str, Array]) -> "pd.DataFrame":
    """Return shape, size, the scores, the verdict, and then the covariates."""
    table = seen.to_frame().reset_index()
    for name, column in covariates.items():
        table[name + RENAMED if name in table else name] = column
    return table


def like_model(fitted: FittedModel, points: Array, ids: Iterable[str], **fields: Any) -> ShapeSet:
    """Return a model's points (n, p, d) as a set that, once written, can be scored against it."""
    kind = "landmarks" if fitted.kind == "landmarks" else "closed"  # the parts say the rest
    fields["y"] = fields.get("y") or fitted.y
    return ShapeSet.from_arrays(points, kind, ids, parts=fitted.correspondence.parts, **fields)


def write_results(model: ShapeModel, shapes: ShapeSet, folder: Path, report: bool) -> None:
    """Write into `folder`, a stage that `staged_folder` made inside the output folder."""
    values, shares = model.eigenvalues_, model.explained_variance_ratio_
    modes = {"mode": np.arange(len(values)) + 1, "eigenvalue": values, "share": shares}
    write_table(modes, folder / "modes.csv")
    write_table(score_table(model.inspect(), shapes.covariates), folder / "scores.csv")
    placed = like_model(model.fitted_, model.correspondence_, model.ids_)
    write(placed, folder / "correspondence.csv")
    if report:
        model.report(folder / REPORT)
    elif (earlier := folder.parent / REPORT).exists():
        logging.getLogger("shapewright").warning(
            f"Note: {earlier} is from an earlier run, and does not describe this model. "
            "Delete it, or fit again without --no-report."
        )


def summary(model: ShapeModel) -> str:
    """Say in a few lines what was learnt, and what needs a look."""
    share = model.explained_variance_ratio_[: model.n_modes_].sum()
    modes = (
        "1 mode that explains" if model.n_modes_ == 1 else f"{model.n_modes_} modes that explain"
    )
    lines = [
        f"{model.fitted_.method.name}: {len(model.ids_)} shapes, {len(model.mean_)} points, "
        f"{modes} {share:.1%} of the variance."
    ]
    if not model.converged_:
        lines.append("The search stopped before it converged.")
    for title, _, rows in findings(model.fitted_):
        named = [
            repr(model.ids_[i]) + (f" ({rows[i]})" if rows[i] else "") for i in list(rows)[:LISTED]
        ]
        rest = f" and {len(rows) - LISTED} more" if len(rows) > LISTED else ""
        lines.append(f"{title}: {', '.join(named)}{rest}.")
    return "\n".join(lines)


def verdict(seen: Inspection) -> str:
    """Say which of some new shapes need a look."""
    found, ids = seen.correspondence, np.array(seen.ids)
    if np.isnan(seen.p).all():
        lines = ["The model has too few shapes to say what is ordinary, so p is blank."]
    else:
        lines = [
            f"{np.sum(seen.p < 0.05)} of {len(ids)} shapes have p under 0.05. "
            "Of ordinary shapes, one in 20 does."
        ]
    estimated = np.zeros(len(ids), bool) if found.estimated is None else found.estimated.any(axis=1)
    sorts = {"Outliers": seen.outlier, "Mirrored": found.mirrored, "Estimated landmarks": estimated}
    lines += [f"{title}: {listing(ids[rows])}." for title, rows in sorts.items() if rows.any()]
    if 2 * found.mirrored.sum() > len(ids) > 1:
        lines.append(
            "Most are mirror images of the model's shapes. If that is not so, y points the other "
            "way in these files or in the model's: say which way with --y up or --y down."
        )
    return "\n".join(lines)
