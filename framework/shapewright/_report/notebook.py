"""Small pictures of sets and models, for a notebook to show."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._arrays import Array
from .._display import Style, spread_rows
from .._shape_set import ShapeSet
from .._statistics.posterior import present
from .templates import render

if TYPE_CHECKING:
    from .._model import ShapeModel

SIDE = 110  # pixels
MOST_POINTS = 300  # on a line


def shapes_html(shapes: ShapeSet, most: int = 8) -> str:
    pictures = []
    for shape in (shapes[i] for i in spread_rows(len(shapes), most)):
        style = Style(shape.parts, shapes.links, shapes.y, shapes.corresponding)
        pictures.append((shape.id, _layers(style, shape.points[None], ["#0072b2"])))
    return render("notebook.html", title=repr(shapes), pictures=pictures, side=SIDE)


def model_html(model: "ShapeModel", most: int = 4) -> str:
    style, space = Style.of(model.fitted_), model.fitted_.space
    pictures = [("mean", _layers(style, model.mean_[None], ["currentColor"]))]
    for k, step in enumerate(2 * np.diag(space.deviations)[:most]):
        ends = _layers(style, space.points(np.stack([-step, step])), ["#0072b2", "#d55e00"])
        pictures.append((f"PC{k + 1} ±2 SD, {model.explained_variance_ratio_[k]:.0%}", ends))
    return render("notebook.html", title=repr(model), pictures=pictures, side=SIDE)


def _layers(style: Style, shapes: Array, colours: list[str]) -> list[dict[str, Any]]:
    """Return SVG paths for the lines and the dots of each shape, in one square."""
    if (seen := present(shapes[0])).sum() < 2:
        return []
    flat = shapes @ style.view(shapes[0])[:, :2] * [1, -1]
    low, high = flat[:, seen].min(axis=(0, 1)), flat[:, seen].max(axis=(0, 1))
    flat = (flat - (low + high) / 2) * (SIDE - 8) / ((high - low).max() or 1) + SIDE / 2

    def places(shape: Array, rows: Any) -> list[str]:
        rows = np.asarray(rows, int)[spread_rows(len(rows), MOST_POINTS)]
        return [f"{x:.1f},{y:.1f}" for x, y in shape[rows[seen[rows]]]]

    return [
        {
            "colour": colour,
            "lines": "".join("M" + " ".join(places(shape, line)) for line in style.lines),
            "dots": "".join(f"M{place}h0" for place in places(shape, style.dots)),
        }
        for shape, colour in zip(flat, colours, strict=True)
    ]
