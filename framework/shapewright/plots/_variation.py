"""Graphs of the variance, the scores and the quality of models."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from .._comparison import Comparison
from .._covariates import columns_to_colour
from .._display import Style
from .._model import ShapeModel
from ..evaluation import Evaluation
from . import _canvas as canvas
from ._canvas import BLUE, FAINT, INK
from ._shapes import mode_indices

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def scree(model: ShapeModel, ax: "Axes | None" = None, *, most: int = 15) -> "Axes":
    """Draw each mode's share of the variance, and the running total. Modes not kept are grey."""
    from matplotlib.ticker import MaxNLocator

    shares = 100 * model.explained_variance_ratio_[:most]
    numbers = np.arange(len(shares)) + 1
    ax = canvas.axes(ax, (4.5, 3))
    ax.bar(numbers, shares, color=np.where(numbers <= model.n_modes_, BLUE, FAINT), label="each")
    ax.plot(numbers, shares.cumsum(), "o-", color=INK, ms=3, lw=1, label="total", clip_on=False)
    ax.set(xlabel="Mode", ylabel="Variance explained (%)", ylim=(0, 100))
    ax.set_xlim(0.4, len(shares) + 0.6)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(frameon=False, loc="center right")
    return canvas.graph(ax)


def morphospace(
    model: ShapeModel,
    ax: "Axes | None" = None,
    *,
    colour: Any = None,
    modes: tuple[int, int] = (1, 2),
    grid: int = 6,
) -> "Axes":
    """Plot the training shapes' scores on two modes, over the shapes that lie at those places.

    colour: a covariate's name, "size", or a value for each shape.
    grid: how many shapes fit along the longer side; 0 draws none.
    Both axes have one scale, so that distances on the page are distances between shapes.
    """
    chosen, fitted = mode_indices(model, modes), model.fitted_
    # With a legend beside them, axes that shrink to their aspect lose their labels to the layout.
    adjustable = "datalim" if ax is None else ax.get_adjustable()
    scores, ax = model.scores_[:, chosen], canvas.axes(ax, (6, 4.5))
    low, high = scores.min(axis=0), scores.max(axis=0)
    step = (high - low).max() / max(grid - 1, 1)
    if grid > 0:
        counts = np.maximum(np.ceil((high - low) / step + 0.7), min(grid, 3)).clip(max=grid)
        ticks = [(np.arange(count) - (count - 1) / 2) * step for count in counts]
        places = np.stack(np.meshgrid(*ticks), axis=-1).reshape(-1, 2) + (low + high) / 2
        style, b = Style.of(fitted), np.zeros((len(places), model.n_modes_))
        b[:, chosen] = places
        flat, cell = canvas.boxed(model.inverse_transform(b) @ style.view(model.mean_)[:, :2])
        small = np.array(flat) * 0.82 * step / cell.max() + places[:, None]
        canvas.draw(ax, style, small, FAINT, 0.6 if style.lines else 0.4, fill=0.2, zorder=1)
    colours = canvas.coloured(ax, *columns_to_colour(fitted, colour), len(scores))
    area = np.clip(4000 / len(scores), 3, 36)
    ax.scatter(*scores.T, c=colours, s=area, edgecolors="white", linewidths=area / 60, zorder=3)
    shares = model.explained_variance_ratio_
    names = [f"PC{k + 1} ({shares[k]:.1%})" for k in chosen]
    ax.set(xlabel=names[0], ylabel=names[1], aspect="equal", adjustable=adjustable)
    ax.margins(0.03)
    return canvas.graph(ax)


def evaluation_curves(results: Comparison | Mapping[str, Evaluation], axes: Any = None) -> Any:
    """Draw compactness, generalisation and specificity against the number of modes, on three axes.

    results: from `sw.compare`, or {label: `evaluation.evaluate(...)`}.
    """
    return (Comparison(results) if isinstance(results, Mapping) else results).plot(axes)
