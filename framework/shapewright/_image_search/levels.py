"""The sizes of cell at which an image is looked at, coarse to fine."""

from typing import Self

import attrs
import numpy as np

from .._arrays import Array, State
from .appearance import View
from .layout import Layout
from .pyramid import Pyramid

# Cells in RMS radii. The first level surveys a whole image and the second the neighbourhood of
# a start, with one grid for all points. In the rest each point has a grid that turns with it.
STEPS = (1 / 7, 1 / 12, 1 / 24, 1 / 48, 1 / 96, 1 / 192)
SHARED = 2
FINEST = 0.7  # pixels in a cell
REACH = 4  # cells on each side of a point
PROBES = 128  # the most points that look at the image
APART = 2.0  # the fewest cells between them
INDEPENDENT = 4.0  # cells between points whose evidence counts in full


def steps_for(size: float) -> list[float]:
    """Return each level's cell, in radii, for shapes whose RMS radius is `size` pixels."""
    useful = [s for k, s in enumerate(STEPS) if k <= SHARED or s * size > FINEST / 1.3]
    return [max(step, FINEST / size) for step in useful]


@attrs.frozen(eq=False)
class Level:
    """One size of cell, `step`, in RMS radii.

    probes: (m,), the points that look at the image.
    weights: (m,), below 1 where neighbouring probes see much the same pixels.
    bearings: (m,), the direction of each probe's grid on the mean shape.
    turning: see Layout.turning; None if the grids turn only with the whole shape.
    state: what the Appearance learnt.
    """

    step: float
    probes: Array
    weights: Array
    bearings: Array
    turning: Array | None
    normals: Array
    separations: Array
    state: State = attrs.field(factory=dict)

    @classmethod
    def of(cls, layout: Layout, step: float, number: int, probes: Array | None = None) -> Self:
        probes = layout.spaced(APART * step, PROBES) if probes is None else probes
        distances = layout.distances(probes, np.arange(len(layout.mean)))
        owned = np.where(np.isfinite(distances.min(axis=0)), layout.gap, 0)
        gaps = np.bincount(distances.argmin(axis=0), owned, len(probes))
        tangents, own = layout.tangent[probes], number >= SHARED
        aligned = (tangents != 0) & own
        bearings = np.where(aligned, tangents, 1)
        separations = np.where(np.outer(aligned, aligned), distances[:, probes] / step, np.inf)
        np.fill_diagonal(separations, 0)
        weights = np.minimum(gaps / (INDEPENDENT * step), 1)
        turning = layout.turning(probes) if own else None
        return cls(step, probes, weights, bearings, turning, -1j * tangents / bearings, separations)

    def grids(
        self, points: Array, axis: complex, misposed: Array | float = 1
    ) -> tuple[Array, Array]:
        """Return the origins and axes (m,) of grids centred on the probes of a posed shape."""
        if self.turning is not None:
            axis = abs(axis) * np.exp(1j * np.angle(self.turning @ points))
        axes = self.step * axis * self.bearings * misposed
        return points[self.probes] - REACH * (1 + 1j) * axes, axes

    def view(
        self,
        pyramid: Pyramid,
        origins: Array,
        axes: Array,
        rows: int = 2 * REACH + 1,
        columns: int = 2 * REACH + 1,
    ) -> View:
        return View(rows, columns, self.normals, self.separations, pyramid, origins, axes)
