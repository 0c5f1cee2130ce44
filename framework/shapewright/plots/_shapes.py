"""Shapes side by side, or on top of each other."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from .. import _display
from .._covariates import columns_to_colour
from .._display import Style, place_colours, shortened, spread_rows
from .._errors import InputError, listing
from .._model import ShapeModel
from .._shape_set import as_shape_set
from . import _canvas as canvas
from ._canvas import BLUE, FAINT, INK, RED

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ROOM = np.array([1.15, 1.3])  # a cell with its label, over the shape in it


def shapes(
    shapes: Any,
    ax: "Axes | None" = None,
    *,
    colour: Any = None,
    like: ShapeModel | None = None,
    most: int = 40,
) -> "Axes":
    """Draw a set's shapes side by side, to one scale, with their IDs.

    colour: a covariate's name, or a value for each shape.
    like: the model whose points these are, as for its samples; it says how to join them.
    most: a larger set is thinned evenly.
    """
    shapes = as_shape_set(shapes)
    rows = spread_rows(len(shapes), most)
    chosen = [shapes[i] for i in rows]
    styles = [Style(s.parts, shapes.links, shapes.y, shapes.corresponding) for s in chosen]
    if like is not None:
        like.fitted_.correspondence.check_landmarks(shapes)
        styles = [Style.of(like.fitted_)] * len(rows)
    flat, cell = canvas.boxed(
        [s.points @ style.view(s.points)[:, :2] for s, style in zip(chosen, styles, strict=True)]
    )
    centres, size = canvas.cells(len(rows), cell * ROOM)
    ax = canvas.axes(ax, size)
    colours = canvas.coloured(ax, colour, shapes.covariates, len(shapes))[rows]
    for points, style, centre, one in zip(flat, styles, centres, colours, strict=True):
        canvas.draw(ax, style, (points + centre)[None], one, 1, fill=0.15)
    return _labelled(ax, [shape.id for shape in chosen], centres, cell)


def aligned(
    model: ShapeModel, ax: "Axes | None" = None, *, colour: Any = None, most: int = 300
) -> "Axes":
    """Draw the training shapes on top of each other, as the model poses them, under their mean."""
    fitted, style = model.fitted_, Style.of(model.fitted_)
    rows = spread_rows(len(fitted.ids), most)
    ax = canvas.axes(ax, dimension=model.mean_.shape[1])
    view = canvas.seen_from(ax, style, model.mean_)
    colours = canvas.coloured(ax, *columns_to_colour(fitted, colour), len(fitted.ids))[rows]
    colours[:, 3] = np.clip(3 / np.sqrt(len(rows)), 0.15, 0.6)
    each = attrs.evolve(style, links=())
    canvas.draw(ax, each, _display.aligned(fitted, rows) @ view, colours, 0.6)
    canvas.draw(ax, style, model.mean_[None] @ view, INK, 1.8, zorder=3)
    return canvas.finish(ax, style.y if model.mean_.shape[1] == 2 else None)


def modes(
    model: ShapeModel,
    ax: "Axes | None" = None,
    *,
    modes: int | Iterable[int] = 3,
    deviations: float = 2,
) -> "Axes":
    """Draw a row for each mode: the shapes at minus and plus `deviations`, beside the mean.

    modes: how many of the first to draw, or their numbers.
    """
    space, style = model.fitted_.space, Style.of(model.fitted_)
    numbers = modes if isinstance(modes, Iterable) else range(1, min(modes, model.n_modes_) + 1)
    chosen = mode_indices(model, numbers)
    steps = deviations * np.diag(space.deviations)[chosen]
    view = style.view(model.mean_)[:, :2]
    mean = model.mean_ @ view
    low, high = np.split(model.inverse_transform(np.vstack([-steps, steps])) @ view, 2)
    everything = np.vstack([mean, *low, *high])
    [_], cell = canvas.boxed([everything])
    middle, cell = (everything.min(axis=0) + everything.max(axis=0)) / 2, cell * 1.12
    ax = canvas.axes(ax, canvas.figure_size(cell * [3.5, len(chosen) + 0.2]))
    rows = np.arange(len(chosen))[:, None, None] * [0, -cell[1]] - middle
    titles = f"−{deviations:g} SD", "mean", f"+{deviations:g} SD"
    for column, (found, colour) in enumerate([(low, BLUE), (mean, INK), (high, RED)]):
        places = rows + np.array([column * cell[0], 0])
        if column != 1:
            canvas.draw(ax, style, mean + places, FAINT, 0.7)
        canvas.draw(ax, style, found + places, colour, 1.3, fill=0.1)
        canvas.write(ax, (column * cell[0], cell[1] / 2), titles[column], va="bottom")
    for row, k in enumerate(chosen):
        text = f"PC{k + 1}\n{model.explained_variance_ratio_[k]:.1%}"
        canvas.write(ax, (-0.58 * cell[0], -row * cell[1]), text, ha="right", va="center")
    ax.update_datalim([(-0.85 * cell[0], 0.6 * cell[1])])
    return canvas.finish(ax)


def correspondence(
    model: ShapeModel,
    ax: "Axes | None" = None,
    *,
    ids: Iterable[str] | None = None,
    most: int = 12,
) -> "Axes":
    """Draw training shapes side by side, with corresponding points in the same colour."""
    fitted, style = model.fitted_, Style.of(model.fitted_)
    rows = spread_rows(len(fitted.ids), most) if ids is None else rows_of(fitted.ids, ids)
    flat, cell = canvas.boxed(_display.aligned(fitted, rows) @ style.view(model.mean_)[:, :2])
    centres, size = canvas.cells(len(rows), cell * ROOM)
    ax, colours = canvas.axes(ax, size), np.array(place_colours(style))
    placed = np.array(flat) + centres[:, None]
    for chain in style.lines:
        pieces = placed[:, np.column_stack([chain[:-1], chain[1:]])].reshape(-1, 2, 2)
        canvas.lines(ax, pieces, colors=np.tile(colours[chain[:-1]], len(rows)), linewidths=1.8)
    if not style.lines:
        canvas.draw(ax, style, placed, FAINT, 0, fill=0.2)
    marks = np.union1d(style.dots, np.arange(0, len(colours), -(-len(colours) // 16)))
    look: dict[str, Any] = {"s": 16, "edgecolors": "white", "linewidths": 0.5, "zorder": 3}
    ax.scatter(*placed[:, marks].reshape(-1, 2).T, c=np.tile(colours[marks], len(rows)), **look)
    return _labelled(ax, [fitted.ids[i] for i in rows], centres, cell)


def _labelled(ax: Any, names: list[str], centres: Any, cell: Any) -> "Axes":
    columns = len(np.unique(centres[:, 0]))
    for name, centre in zip(names, centres, strict=True):
        text = shortened(name, max(100 // columns, 8))
        canvas.write(ax, centre - [0, 0.54 * cell[1]], text, fontsize="x-small")
    ax.update_datalim([centres[0] - [cell[0] / 2, 0], centres[-1] - [0, 0.7 * cell[1]]])
    return canvas.finish(ax)


def mode_indices(model: ShapeModel, numbers: Iterable[int]) -> list[int]:
    chosen = [number - 1 for number in numbers]
    if not chosen or min(chosen) < 0 or max(chosen) >= model.n_modes_:
        kept = f"{model.n_modes_} mode{'s' * (model.n_modes_ > 1)}"
        raise InputError(
            f"This model keeps {kept}, numbered from 1. Ask for no more, or fit it with more "
            "shapes or a larger n_modes."
            if model.n_modes_
            else "The shapes do not vary, so there are no modes to draw."
        )
    return chosen


def rows_of(known: tuple[str, ...], ids: Iterable[str]) -> Any:
    ids = [ids] if isinstance(ids, str) else list(ids)
    if absent := [name for name in ids if name not in known]:
        raise InputError(f"No shape has the ID {listing(absent)}.")
    return np.array([known.index(name) for name in ids])
