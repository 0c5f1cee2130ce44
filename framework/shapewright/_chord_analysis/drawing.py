"""Invariants drawn on the mean shape."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from .._shape import part_slices

if TYPE_CHECKING:
    from .invariants import Invariant, Invariants

MOST_CHORDS = 300  # more would be a solid patch
MOST_NUMBERED = 40  # points


def draw(found: "Invariants", ax: Axes | None, combinations: int) -> Axes:
    """A subtracted chord is dashed. A 3-D shape is seen along its thinnest axis."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(layout="constrained")[1]
    fitted, mean = found.model.fitted_, found.model.mean_
    if mean.shape[1] == 3:
        mean = mean @ np.linalg.svd(mean, full_matrices=False)[2][:2].T
    parts = fitted.correspondence.parts
    for part, where in zip(parts, part_slices(parts), strict=True):
        line = mean[where]
        if part.kind == "landmarks" or len(mean) <= MOST_NUMBERED:
            ax.plot(*line.T, ".", color="0.3", zorder=3)
        if part.kind != "landmarks":
            ax.plot(*np.vstack([line, line[: part.kind == "closed"]]).T, color="0.7", zorder=1)
    ax.add_collection(LineCollection([mean[list(link)] for link in fitted.links], colors="0.7"))
    if len(mean) <= MOST_NUMBERED:
        for number, (x, y) in enumerate(mean):
            ax.annotate(str(number), (x, y), (3, 3), textcoords="offset points", fontsize="small")

    count = len(found.chords)
    label = f"Invariant chords: {count:,}" + f" ({MOST_CHORDS} shown)" * (count > MOST_CHORDS)
    chords = [mean[list(one.chords[0])] for one in found.chords[:MOST_CHORDS]]
    ax.add_collection(LineCollection(chords, linewidths=2 if count < 20 else 0.6, label=label))
    shown: list[Invariant] = []
    for one in found.combinations:
        if len(shown) < combinations and not any({*one.chords} & {*s.chords} for s in shown):
            shown.append(one)
    for colour, one in enumerate(shown, 1):
        pair = [mean[list(chord)] for chord in one.chords]
        dashes = ["solid" if sign > 0 else "dashed" for sign in one.signs]
        ax.add_collection(
            LineCollection(pair, colors=f"C{colour}", linestyles=dashes, label=str(one))
        )
    ax.set_aspect("equal", "datalim")
    ax.yaxis.set_inverted(fitted.y == "down")
    ax.set_axis_off()
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, frameon=False, fontsize="small")
    return ax
