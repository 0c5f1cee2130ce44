"""The drawing that the plots share. matplotlib is imported only when something is drawn."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._arrays import Array
from .._display import UNKNOWN, Colouring, Style, palette, shortened
from .._errors import InputError, suggestion

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INK, FAINT, BLUE, RED = "#22303f", "#b8bec6", "#0072b2", "#d55e00"
MOST_IN_LEGEND = 20


def axes(ax: "Axes | None", size: tuple[float, float] = (5, 4), dimension: int = 2) -> Any:
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    figure = plt.figure(figsize=size, layout="constrained" if dimension == 2 else None)
    return figure.add_subplot(projection="3d" if dimension == 3 else None)


def seen_from(ax: Any, style: Style, shape: Array) -> Array:
    """Return the matrix from points to the axes' coordinates: theirs, unless 3-D must lie flat."""
    d = shape.shape[1]
    if ax.name == "3d":
        if d == 3:
            x, y, z = (front := style.view(shape)[:, 2]) * np.copysign(1, front[2])
            ax.view_init(np.degrees(np.arcsin(z.clip(max=0.94))), np.degrees(np.arctan2(y, x)))
        return np.eye(d, 3)
    return np.eye(2) if d == 2 else style.view(shape)[:, :2]


def lines(ax: Any, segments: Sequence[Array] | Array, **look: Any) -> Any:
    from matplotlib.collections import LineCollection

    look = {"capstyle": "round", "joinstyle": "round"} | look
    if ax.name != "3d":
        return ax.add_collection(LineCollection(list(segments), **look))
    from mpl_toolkits.mplot3d.art3d import Line3DCollection

    return ax.add_collection3d(Line3DCollection(list(segments), **look))


def draw(
    ax: Any,
    style: Style,
    shapes: Array,
    colour: Any = INK,
    width: float = 1.2,
    fill: float = 0,
    **look: Any,
) -> None:
    """Draw shapes (n, p, d) in one colour or one each. `fill` is the opacity inside rings."""
    from matplotlib.collections import PolyCollection
    from matplotlib.colors import to_rgba_array

    colours = np.broadcast_to(to_rgba_array(colour), (len(shapes), 4))
    if chains := style.lines:
        segments = [shape[chain] for chain in chains for shape in shapes]
        lines(ax, segments, colors=np.tile(colours, (len(chains), 1)), linewidths=width, **look)
    if fill and ax.name != "3d":
        rings = [list(shapes[:, chain]) for chain in chains if chain[0] == chain[-1]]
        for ring in rings if chains else [list(map(_hull, shapes))]:
            ax.add_collection(PolyCollection(ring, facecolors=colours, alpha=fill, lw=0))
    if (dots := style.dots).size:
        places = shapes[:, dots].reshape(-1, shapes.shape[2]).T
        area = (1 + 2.6 * width) ** 2 * (0.6 if chains or len(dots) > 60 else 1)
        ax.scatter(*places, c=colours.repeat(len(dots), axis=0), s=area, lw=0, **look)


def _hull(points: Array) -> Array:
    """Return the convex hull, which holds bare landmarks together for the eye."""
    from scipy.spatial import ConvexHull

    points = np.unique(points[~np.isnan(points).any(axis=1)], axis=0)
    return points[ConvexHull(points, qhull_options="QJ").vertices] if len(points) > 3 else points


def finish(ax: Any, y: str | None = None) -> "Axes":
    """Give shapes their true proportions and the right way up, with no frame."""
    ax.margins(0.06)
    ax.autoscale_view()
    if ax.name == "3d":
        ax.set_aspect("equal")
        ax.set(xticklabels=[], yticklabels=[], zticklabels=[])
        ax.grid(False)
    else:
        ax.set_aspect("equal")
        ax.yaxis.set_inverted(y == "down")
        ax.set_axis_off()
    result: Axes = ax
    return result


def graph(ax: "Axes") -> "Axes":
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def write(ax: Any, place: Any, text: str, **look: Any) -> None:
    look = {"ha": "center", "va": "top", "fontsize": "small", "color": INK} | look
    ax.text(*place, text, parse_math=False, **look)


def cells(count: int, cell: Array) -> tuple[Array, tuple[float, float]]:
    """Return the centres (count, 2) of a grid of cells, in reading order, and a figure size."""
    columns = int(np.clip(round(np.sqrt(1.6 * count * cell[1] / cell[0])), 1, count))
    rows = -(-count // columns)
    row, column = np.divmod(np.arange(count), -(-count // rows))
    return np.column_stack([column, -row]) * cell, figure_size(cell * [column.max() + 1, rows])


def figure_size(extent: Array) -> tuple[float, float]:
    width, height = np.maximum(extent * min(7 / extent[0], 6 / extent[1]), 2.5)
    return width, height


def boxed(shapes: Sequence[Array] | Array) -> tuple[list[Array], Array]:
    """Centre flat shapes on their bounding boxes, and return a cell that holds any of them."""
    low = np.array([np.nanmin(shape, axis=0) for shape in shapes])
    high = np.array([np.nanmax(shape, axis=0) for shape in shapes])
    extent = (high - low).max(axis=0)
    moved = [shape - middle for shape, middle in zip(shapes, (low + high) / 2, strict=True)]
    return moved, np.maximum(extent, 0.45 * extent.max() or 1)


def coloured(ax: Any, colour: Any, covariates: Mapping[str, Array], n: int) -> Array:
    """Return RGBA (n, 4) for a covariate's name or for n values, and add the key to the axes."""
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize, to_rgba_array
    from matplotlib.lines import Line2D

    if colour is None:
        return to_rgba_array(BLUE).repeat(n, axis=0)
    if isinstance(colour, str) and colour not in covariates:
        raise InputError(f"There is no covariate {colour!r}. {suggestion(colour, covariates)}")
    column = np.asarray(covariates[colour] if isinstance(colour, str) else colour)
    title = shortened(colour if isinstance(colour, str) else str(getattr(colour, "name", "") or ""))
    if column.shape != (n,):
        raise InputError(f"Give a covariate's name, or a value for each of {n} shapes.")
    values, levels = Colouring.of(column)
    known, colours = ~np.isnan(values), to_rgba_array(UNKNOWN).repeat(n, axis=0)
    if levels is None:
        scale = ScalarMappable(Normalize(values[known].min(), values[known].max()), "viridis")
        colours[known] = scale.to_rgba(values[known])
        bar = ax.figure.colorbar(scale, ax=ax, shrink=0.7, aspect=25)
        bar.set_label(title, parse_math=False)
        bar.outline.set_visible(False)
        return colours
    chosen = palette(len(levels))
    colours[known] = to_rgba_array(chosen)[values[known].astype(int)]
    if 0 < len(levels) <= MOST_IN_LEGEND:
        marks = [Line2D([], [], marker="o", ls="", color=one) for one in chosen]
        place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "alignment": "left"}
        key = ax.legend(marks, list(map(shortened, levels)), title=title, frameon=False, **place)
        for text in (*key.get_texts(), key.get_title()):
            text.set_parse_math(False)
    return colours
