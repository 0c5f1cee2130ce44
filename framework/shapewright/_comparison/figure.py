"""Draws the measures of several methods against the number of modes."""

from collections.abc import Mapping
from textwrap import fill
from typing import Any

import numpy as np

from .._errors import InputError
from ..evaluation import Evaluation

MEASURES = {
    "compactness": ("Compactness (higher is better)", "Share of variance explained"),
    "generalisation": ("Generalisation (lower is better)", "Distance to unseen shape / radius"),
    "specificity": ("Specificity (lower is better)", "Distance to nearest shape / radius"),
}
MARKERS, DASHES = "os^Dv", ("-", "--", ":", "-.")


def draw_curves(results: Mapping[str, Evaluation], axes: Any) -> Any:
    """Bands are one standard error either way."""
    panels = np.ravel(axes)
    if len(panels) != len(MEASURES):
        raise InputError(f"The figure needs three axes, not {len(panels)}.")
    for panel, (name, (title, unit)) in zip(panels, MEASURES.items(), strict=True):
        lines = []
        for i, result in enumerate(results.values()):
            curve, colour = getattr(result, name), f"C{i}"
            modes, error = np.arange(len(curve.mean)), curve.standard_error
            style = {"marker": MARKERS[i % len(MARKERS)], "ls": DASHES[i // 10 % len(DASHES)]}
            lines += panel.plot(modes, curve.mean, color=colour, markersize=3.5, **style)
            band = curve.mean - error, curve.mean + error
            panel.fill_between(modes, *band, color=colour, alpha=0.15, linewidth=0)
        panel.set(title=title, xlabel="Modes", ylabel=unit, ylim=(0, None))
        panel.locator_params(axis="x", integer=True)
        panel.spines[["top", "right"]].set_visible(False)
    place = {"loc": "upper left", "bbox_to_anchor": (1.02, 1)}
    legend = panels[-1].legend(lines, ["label"] * len(lines), frameon=False, **place)
    for text, label in zip(legend.get_texts(), results, strict=True):
        text.set(text=fill(label, 40, break_on_hyphens=False), parse_math=False)
    return axes
