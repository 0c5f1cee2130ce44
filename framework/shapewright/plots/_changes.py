"""How one shape differs from another."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .. import geometry
from .._arrays import Array
from .._display import Style, shortened, spread_rows
from .._errors import InputError
from .._model import ShapeModel
from .._statistics import Inspection
from . import _canvas as canvas
from ._canvas import FAINT, INK, RED
from ._shapes import rows_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ARROWS = 64
MOST_KNOTS = 200


def differences(
    model: ShapeModel,
    start: ArrayLike,
    end: ArrayLike,
    ax: "Axes | None" = None,
    *,
    magnify: float = 1,
) -> "Axes":
    """Draw arrows from the points (p, d) of `start` to those of `end`, once posed on it."""
    start, end = _pair(model, start, end, magnify)
    style, flat = Style.of(model.fitted_), start.shape[1] == 2
    ax = canvas.axes(ax, dimension=start.shape[1])
    view = canvas.seen_from(ax, style, start)
    start, end = start @ view, end @ view
    if style.lines:
        canvas.draw(ax, style, end[None], FAINT, 0.9)
    canvas.draw(ax, style, start[None], INK, 1.2)
    rows = np.union1d(style.dots, np.arange(0, len(start), -(-len(start) // MOST_ARROWS)))
    look: dict[str, Any] = {"linewidths": 1.2, "arrow_length_ratio": 0.25}
    if ax.name != "3d":
        look = {"angles": "xy", "scale_units": "xy", "scale": 1, "width": 0.014, "units": "inches"}
        look |= {"headwidth": 4, "headlength": 5, "minlength": 0}
        ax.update_datalim(end)
    ax.quiver(*start[rows].T, *(end - start)[rows].T, color=RED, zorder=4, **look)
    return canvas.finish(ax, style.y if flat else None)


def deformation_grid(
    model: ShapeModel,
    start: ArrayLike,
    end: ArrayLike,
    ax: "Axes | None" = None,
    *,
    magnify: float = 1,
    cells: int = 20,
) -> "Axes":
    """Draw a square grid over `start`, bent by the thin-plate spline that takes it to `end`.

    In 3-D the grid lies in the broadest plane of `start`.
    """
    from scipy.interpolate import RBFInterpolator

    start, end = _pair(model, start, end, magnify)
    style, d, centre = Style.of(model.fitted_), start.shape[1], start.mean(axis=0)
    knots = np.sort(np.unique(start, axis=0, return_index=True)[1])
    knots = knots[spread_rows(len(knots), MOST_KNOTS)]
    try:
        bend = RBFInterpolator(
            start[knots], end[knots], kernel="thin_plate_spline" if d == 2 else "linear", degree=1
        )
    except ValueError:
        raise InputError(f"These points do not span {d} dimensions, so no grid fits.") from None
    plane = np.eye(2) if d == 2 else np.linalg.svd(start - centre, full_matrices=False)[2][:2]
    spread = (start - centre) @ plane.T
    low, high = spread.min(axis=0), spread.max(axis=0)
    step = (high - low).max() / max(cells - 2, 1)
    counts = np.ceil((high - low) / step - 1e-9).astype(int) + 2
    ticks = [(np.arange(8 * count + 1) / 8 - count / 2) * step for count in counts]
    mesh = (np.stack(np.meshgrid(*ticks), axis=-1) + (low + high) / 2) @ plane + centre
    ax = canvas.axes(ax, dimension=d)
    view = canvas.seen_from(ax, style, start)
    threads = [bend(line) @ view for line in (*mesh[::8], *mesh.swapaxes(0, 1)[::8])]
    for same_length in threads[: counts[1] + 1], threads[counts[1] + 1 :]:
        canvas.lines(ax, same_length, colors=FAINT, linewidths=0.6, zorder=1)
    canvas.draw(ax, style, end[None] @ view, INK, 1.5, fill=0.06 * bool(style.lines), zorder=3)
    return canvas.finish(ax, style.y if d == 2 else None)


def departures(
    model: ShapeModel, inspection: Inspection, id: str, ax: "Axes | None" = None
) -> "Axes":
    """Draw an inspected shape as it was given, coloured by how far each point departs from the
    family, with a ring where it departs most unusually.
    """
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import LinearSegmentedColormap, Normalize

    [row], found = rows_of(inspection.ids, id), inspection.correspondence
    style, points, sizes = (
        Style.of(model.fitted_),
        found.points[row],
        100 * inspection.departures[row],
    )
    down = points.shape[1] == 2 and (style.y == "down") != found.flipped
    ax = canvas.axes(ax, dimension=points.shape[1])
    points = points @ canvas.seen_from(ax, style, points)
    shades = LinearSegmentedColormap.from_list("departure", [FAINT, "#e69f00", "#b2182b"])
    scale = ScalarMappable(Normalize(0, max(sizes.max(), 1)), shades)
    colours = scale.to_rgba(sizes)
    for chain in style.lines:
        pieces = points[np.column_stack([chain[:-1], chain[1:]])]
        canvas.lines(ax, pieces, colors=colours[chain[:-1]], linewidths=2.5)
    ax.scatter(*points[style.dots].T, c=colours[style.dots], zorder=3)
    ring: dict[str, Any] = {"ms": 22, "mfc": "none", "mec": INK, "clip_on": ax.name == "3d"}
    ax.plot(*points[inspection.worst[row], :, None], "o", **ring)
    bar = ax.figure.colorbar(scale, ax=ax, shrink=0.7, aspect=25, label="Departure (% of radius)")
    bar.outline.set_visible(False)
    ax.set_title(f"{shortened(id, 40)}: p = {inspection.p[row]:.2g}", parse_math=False)
    return canvas.finish(ax, "down" if down else None)


def _pair(
    model: ShapeModel, start: ArrayLike, end: ArrayLike, magnify: float
) -> tuple[Array, Array]:
    """Pose both shapes as the model would, so that only what it counts as shape differs."""
    space, pair = model.fitted_.space, [np.squeeze(np.asarray(s, float)) for s in (start, end)]
    if any(s.shape != model.mean_.shape or not np.isfinite(s).all() for s in pair):
        raise InputError(
            f"Give two whole shapes of the model's points, of array shape {model.mean_.shape}, "
            "such as model.mean_ or a predicted shape."
        )
    weights, scale = space.context.weights, "scale" in space.representation.ignores
    [first] = geometry.align(pair[0][None], space.context.reference, weights, scale)
    [second] = geometry.align(pair[1][None], first, weights, scale)
    return first, first + magnify * (second - first)
