"""The small strategies that the `curves` representation is composed of.

Here points and vectors of the plane are complex numbers, x + iy, and a place on an outline is a
share of its length. A warp is given by its places at equally spaced nodes, ends included; on a
closed outline the last is the first plus 1.
"""

from abc import abstractmethod

import attrs

from .._arrays import Array
from .strategy import Strategy


@attrs.frozen
class Guide(Strategy):
    """Something along an outline, besides position, that should agree where points correspond."""

    role = "guide"

    @property
    def turns(self) -> bool:
        """Whether the values are complex vectors that turn with the shape, not plain numbers."""
        return True

    @abstractmethod
    def along(self, points: Array, closed: bool, spacing: float) -> Array:
        """Return values (n, m) at points (n, m) of outlines of RMS radius 1.

        The points are equally spaced, by the share `spacing` of the whole shape's length.
        """


@attrs.frozen
class Start(Strategy):
    """The first guess at each outline's warp."""

    role = "start"

    @abstractmethod
    def warps(self, outlines: Array, template: Array, closed: bool) -> Array:
        """Return the place (n, m + 1) on each outline that matches each point of the template.

        `template` (2, m + 1) and `outlines` (n, 2, r·m + 1) are equally spaced, with r whole, and
        hold positions and unit tangents. They are already posed alike, with place 0 at
        the best rigid match. An open outline's warp must run from 0 to 1.
        """


@attrs.frozen
class Penalty(Strategy):
    """A cost on the warps themselves, in units of variance at RMS radius 1."""

    role = "penalty"

    @abstractmethod
    def __call__(self, warps: Array, mean: Array) -> tuple[Array, Array, Array]:
        """Return a value (n,) for each of `warps` (n, k), given the set's `mean` warp (k,), and
        each value's gradients (n, k) in its own warp and in the mean.
        """
