"""How shapes are shown, whether by matplotlib or in a web page."""

from typing import NamedTuple, Self

import attrs
import numpy as np

from . import geometry
from ._arrays import Array
from ._fitted import FittedModel
from ._shape import Part, part_slices

# Okabe and Ito's colours, which colour-blind readers can tell apart, and then some more.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"),
    *("#6a51a3", "#8c6d31", "#b5bd00", "#222222", "#e7298a", "#17becf"),
)
UNKNOWN = "#b8bec6"
FEW_POINTS = 40  # landmarks on a line get a dot each, up to this many


@attrs.frozen
class Style:
    """How the points of a shape are joined, and which way y points."""

    parts: tuple[Part, ...]
    links: tuple[tuple[int, int], ...] = ()
    y: str | None = None
    corresponding: bool = False

    @classmethod
    def of(cls, fitted: FittedModel) -> Self:
        return cls(fitted.correspondence.parts, fitted.links, fitted.y, fitted.kind == "landmarks")

    @property
    def lines(self) -> list[list[int]]:
        """The points along each line. A closed line ends with its first point."""
        runs = zip(self.parts, part_slices(self.parts), strict=True)
        return [
            [*range(run.start, run.stop), *[run.start] * (part.kind == "closed")]
            for part, run in runs
            if part.kind != "landmarks"
        ] + [list(link) for link in self.links]

    @property
    def dots(self) -> Array:
        """The points that are marked one by one."""
        sizes = [part.size for part in self.parts]
        free = np.repeat([part.kind == "landmarks" for part in self.parts], sizes)
        return np.flatnonzero(free | (self.corresponding and sum(sizes) <= FEW_POINTS))

    def view(self, shape: Array) -> Array:
        """Return the matrix (d, d) that takes points to right, up and towards the viewer.

        A 3-D shape is seen a little aslant of its broadest side, and is never mirrored.
        """
        if shape.shape[1] == 2:
            return np.diag([1.0, -1.0 if self.y == "down" else 1.0])
        shape = shape[~np.isnan(shape).any(axis=1)]
        axes = np.linalg.eigh(np.cov(shape.T))[1][:, ::-1]
        axes[:, 2] *= np.linalg.det(axes)
        skew = np.tensordot([0, 0.15, 0.2], geometry.rotation_generators(3), 1)
        return np.asarray(axes @ np.linalg.solve(np.eye(3) - skew, np.eye(3) + skew))


def aligned(fitted: FittedModel, rows: Array | slice = slice(None)) -> Array:
    """Return training shapes (n, p, d) posed on the mean, at the size that the model sees."""
    found, space = fitted.correspondence, fitted.space
    points = geometry.reflected(found.points[rows], found.mirrored[rows])
    scale = "scale" in space.representation.ignores
    return geometry.align(points, space.context.reference, found.weights, scale)


def spread_rows(n: int, most: int) -> Array:
    """Return at most `most` of range(n), evenly spread."""
    return np.linspace(0, n - 1, min(n, most)).round().astype(int)


class Colouring(NamedTuple):
    """Numbers with no `levels`, or else each shape's place among them. NaN is unknown."""

    values: Array
    levels: list[str] | None

    @classmethod
    def of(cls, column: Array) -> "Colouring":
        """Take text, and numbers with a few whole values that repeat, as groups."""
        if column.dtype.kind in "fiu":
            values = np.where(np.isfinite(column), column, np.nan)
            levels = np.unique(values[~np.isnan(values)])
            if len(levels) > min(6, len(column) // 2) or (levels % 1).any():
                return cls(values, None)
            codes = np.where(np.isnan(values), np.nan, np.searchsorted(levels, values))
            return cls(codes, [f"{level:.0f}" for level in levels])
        texts = [
            "" if value is None or str(value) in ("nan", "<NA>") else str(value) for value in column
        ]
        places = {name: i for i, name in enumerate(sorted(set(texts) - {""}))}
        return cls(np.array([places.get(text, np.nan) for text in texts], float), list(places))


def palette(count: int) -> list[str]:
    """Return a colour for each group. Past a dozen, hues step round by the golden angle."""
    from colorsys import hls_to_rgb

    more = (hls_to_rgb(0.382 * i % 1, 0.35 + 0.1 * (i % 3), 0.6) for i in range(count))
    return [*PALETTE, *("#" + bytes(int(255 * c) for c in rgb).hex() for rgb in more)][:count]


def place_colours(style: Style) -> list[str]:
    """Return a colour for each point. They run once round the hues, and meet only on a ring."""
    count = sum(part.size for part in style.parts)
    ring = [part.kind for part in style.parts] == ["closed"]
    angles = np.arange(count)[:, None] / count * (1 if ring else 0.83) - np.arange(3) / 3
    levels = 255 * (0.5 + 0.42 * np.cos(2 * np.pi * angles)) * [1, 0.85, 1]
    return ["#" + bytes(row).hex() for row in levels.astype(np.uint8)]


def shortened(text: str, most: int = 24) -> str:
    """Keep both ends, since IDs often differ only at one."""
    text = "".join(c if c.isprintable() else " " for c in text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"
