"""The strategy that turns pixels into evidence, and what it is shown."""

from abc import abstractmethod
from collections.abc import Sequence

import attrs

from .._arrays import Array, State
from .._interfaces.strategy import Strategy
from .pyramid import Pyramid


@attrs.frozen(eq=False)
class View:
    """The image on grids of cells, at each of which one of m points of the model might lie.

    Grids turn and scale with the shape. Either each point has its own, or all share one.

    rows, columns: of a grid.
    normals: (m,), each point's unit normal in its grid, as column + i·row. It points out of a
        closed outline, and is 0 for a landmark that lies on no line.
    separations: (m, m), in cells along the outline, between points whose grids are turned alike
        to it, and infinite for any other pair.
    """

    rows: int
    columns: int
    normals: Array
    separations: Array
    _pyramid: Pyramid
    _origins: Array
    _axes: Array

    def pixels(self, margin: int = 0, fineness: int = 1) -> Array:
        """Return grey levels, (m, height, width) or for a shared grid (1, height, width).

        There are `fineness` samples to a cell, and `margin` more beyond the outer cells, so
        height = (rows − 1) · fineness + 1 + 2 · margin. The levels have no fixed zero or unit.
        """
        axes = self._axes / fineness
        height, width = ((n - 1) * fineness + 1 + 2 * margin for n in (self.rows, self.columns))
        return self._pyramid.sample(self._origins - margin * (1 + 1j) * axes, axes, height, width)


@attrs.frozen
class Appearance(Strategy):
    """Says where in an image each point of a model might be. Only `respond` has to be written.

    One that cannot work until it has learnt `requires` "images".
    """

    role = "appearance"

    def learn(self, examples: Sequence[Sequence[View]]) -> State:
        """Return named arrays, which the framework keeps and saves. It is called for each level.

        `examples` has a few views of each training image, all slightly misposed, in which every
        point has a grid of its own and truly lies at the middle cell.
        """
        return {}

    @abstractmethod
    def respond(self, view: View, state: State) -> Array:
        """Return (m, rows, columns): the log of how much likelier each point is at each cell than
        at a place picked blindly. That is about 0 on background, and 3 or more for a clear match.
        """
