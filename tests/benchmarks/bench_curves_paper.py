"""The comparison of "Parameterisation Invariant Statistical Shape Models", on public data.

It makes a whole search for each shape that is left out, so it takes some minutes. After the times,
it prints the table of docs/curves-paper.md.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
from harness import report, row
from matplotlib.figure import Figure

import shapewright as sw
from shapewright import evaluation

SHARED = Path(__file__).resolve().parents[3] / "shared"
SETS = {  # each cut to the size of the paper's own set
    "hands": ("correspondence/hands/outlines.csv", "open", 23),
    "finger bones": ("correspondence/finger_bones/outlines.csv", "closed", 32),
    "letter g": ("data/letter_g/points.csv", "open", 17),
}
METHODS = "standard-mdl", "invariant-mdl"
SHOWN = [1, 2, 3, 5, 10]
POINTS = 2048  # on each curve of the model, as in the paper
UNIT = 1e-4  # of the squared RMS radius


def draw_first_mode(axes, model, closed):
    scores = np.array([[0], [-3], [3]]) * np.sqrt(model.eigenvalues_[0])
    for points, style in zip(model.inverse_transform(scores), ["k-", "C2--", "C3--"], strict=True):
        axes.plot(*np.vstack([points, points[: int(closed)]]).T, style, linewidth=1)
    axes.set_aspect("equal", "datalim")
    axes.set_axis_off()


def compare(name, shapes, panels, folds):
    """Return each method's squared errors, with a row for each shape and a column for each k."""
    squares = []
    for method, panel in zip(METHODS, panels, strict=False):
        model, start = (
            sw.ShapeModel(method, representation={"n_points": POINTS}),
            time.perf_counter(),
        )
        found = evaluation.generalisation(model, shapes, folds=folds)
        seconds = time.perf_counter() - start
        outcome = "converged" if model.fit(shapes).converged_ else "not converged"
        report(f"Leaving out {len(shapes)} of {name}, {method}", seconds, result=outcome)
        squares.append(found.values**2 / UNIT)
        draw_first_mode(panel, model, shapes.kind == "closed")
        panel.set_title(f"{name}, {method}")
        curve = evaluation.Estimate.of(squares[-1][:, 1:])
        modes = np.arange(len(curve.mean)) + 1
        panels[2].errorbar(modes, curve.mean, curve.standard_error, capsize=2, label=method)
    panels[2].set(xlabel="Modes", ylabel="Mean square error × 10⁴", ylim=(0, None))
    panels[2].locator_params(axis="x", integer=True)
    panels[2].legend(frameon=False)
    return squares


def cells(values):
    found = evaluation.Estimate.of(values)
    texts = [f"{m:.3g} ± {e:.2g}" for m, e in zip(found.mean, found.standard_error, strict=True)]
    return [texts[k] if k < len(texts) else "" for k in SHOWN]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", type=int, help="how many of each set; by default as the paper")
    parser.add_argument("--folds", type=int, help="leave shapes out in groups, not singly")
    parser.add_argument("--figure", type=Path, help="where to save the figure")
    arguments = parser.parse_args()
    if not SHARED.is_dir():
        report("Skipped: the folder ../shared is absent")
        sys.exit()
    figure, rows = Figure(figsize=(11, 9), layout="constrained"), []
    for (name, (file, kind, count)), panels in zip(
        SETS.items(), figure.subplots(3, 3), strict=True
    ):
        shapes = sw.read(SHARED / file, kind)[: arguments.shapes or count]
        standard, invariant = compare(name, shapes, panels, arguments.folds)
        rows.append([f"{name} ({len(shapes)})", f"`{METHODS[0]}`", *cells(standard)])
        rows.append(["", f"`{METHODS[1]}`", *cells(invariant)])
        rows.append(["", "paired difference", *cells(invariant - standard)])
    print()
    row("Set", "Method", *(f"{k} mode{'s' * (k > 1)}" for k in SHOWN))
    for line in [["---"] * (2 + len(SHOWN)), *rows]:
        row(*line)
    if arguments.figure:
        figure.savefig(arguments.figure, dpi=110)
