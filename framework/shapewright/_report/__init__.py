"""A model as one web page, which needs no network."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from .._arrays import Array
from .._output import PathLike, staged_file
from .._statistics.findings import findings
from ..runtime import progress
from .payload import payload
from .settings import settings_toml, versions
from .templates import render

if TYPE_CHECKING:
    from .._model import ShapeModel


def write_report(model: "ShapeModel", path: PathLike, covariates: Mapping[str, Array]) -> None:
    from .._chord_analysis import invariants

    progress("Writing the report")
    fitted = model.fitted_
    chords = "chord lengths" in fitted.space.representation.provides
    steady, noted = invariants(model) if chords else None, findings(fitted)
    page = render(
        "report.html",
        model=model,
        fitted=fitted,
        share=model.explained_variance_ratio_[: model.n_modes_].sum(),
        findings=noted,
        invariants=steady,
        settings=settings_toml(model),
        versions=versions(),
        data=payload(fitted, covariates, noted, steady),
    )
    with staged_file(path) as stage:
        stage.write_text(page, "utf-8", "replace")
