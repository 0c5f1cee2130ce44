"""The outcome of a comparison, as one table and one figure."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import attrs

from .._output import PathLike, staged_folder
from ..evaluation import Evaluation
from ..evaluation._trial import check_count
from .figure import MEASURES, draw_curves

if TYPE_CHECKING:
    import pandas as pd

MODES = 5


@attrs.frozen(eq=False, repr=False)
class Comparison:
    """For each label, in the order given, its Evaluation or the reason why it failed."""

    outcomes: Mapping[str, Evaluation | str]

    @property
    def results(self) -> dict[str, Evaluation]:
        return {k: v for k, v in self.outcomes.items() if not isinstance(v, str)}

    @property
    def failures(self) -> dict[str, str]:
        return {k: v for k, v in self.outcomes.items() if isinstance(v, str)}

    def table(self, n_modes: int = MODES) -> "pd.DataFrame":
        """Return a row for each method, with its measures at `n_modes` or at the most measured.

        Standard errors are in the columns that end in `_se`.
        """
        import pandas as pd

        check_count("n_modes", n_modes, 0)
        rows = {label: _row(result, n_modes) for label, result in self.results.items()}
        table = pd.DataFrame([{"method": k, **rows.get(k, {})} for k in self.outcomes])
        table["failure"] = [self.failures.get(label, "") for label in self.outcomes]
        return table.astype({"modes": "Int64"})

    def plot(self, axes: Any = None) -> Any:
        """Draw the three measures against the number of modes on three axes, and return those."""
        if axes is None:
            from matplotlib import pyplot

            axes = pyplot.figure(figsize=(13, 3.6), layout="constrained").subplots(1, 3)
        return draw_curves(self.results, axes)

    def save(self, folder: PathLike, n_modes: int = MODES) -> None:
        """Write comparison.csv and comparison.png."""
        from matplotlib.figure import Figure

        from .._files.tables import write_table

        figure = Figure(figsize=(12, 3.6))
        self.plot(figure.subplots(1, 3, gridspec_kw={"wspace": 0.38}))
        with staged_folder(folder) as stage:
            write_table(self.table(n_modes), stage / "comparison.csv")
            figure.savefig(stage / "comparison.png", dpi=150, bbox_inches="tight")

    def summary(self, n_modes: int = MODES) -> str:
        """Return the table as text, with each standard error beside its measure."""
        table = self.table(n_modes).set_index("method").loc[list(self.results)]
        shown = table[["modes"]].rename_axis(None)
        for name in table.columns[table.columns.str.endswith("_se")].str.removesuffix("_se"):
            pairs = zip(table[name], table[f"{name}_se"], strict=True)
            shown[name] = [f"{mean:.4f} ± {error:.4f}" for mean, error in pairs]
        shown["seconds"] = table["seconds"].map("{:.3g}".format)
        failed = [f"{label}: failed" for label in self.failures]
        return "\n".join([shown.to_string(), *failed])

    def __repr__(self) -> str:
        return self.summary()


def _row(result: Evaluation, n_modes: int) -> dict[str, float]:
    modes = min(n_modes, len(result.generalisation.mean) - 1)
    row: dict[str, float] = {"modes": modes}
    for name in MEASURES:
        curve = getattr(result, name)
        row |= {name: curve.mean[modes], f"{name}_se": curve.standard_error[modes]}
    if (error := result.landmark_error) is not None:
        row["landmark_error"], row["landmark_error_se"] = map(
            float, (error.mean, error.standard_error)
        )
    return row | {"seconds": result.seconds}
