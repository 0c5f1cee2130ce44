import attrs

import shapewright as sw
from shapewright import Array

from .descent import descend
from .in_step import InStep


@attrs.frozen
class SteepestDescent(InStep):
    """Steps straight down the gradient. Stops when steps gain less than `tolerance` of the value.

    The step length is Barzilai and Borwein's, shortened until the value falls.
    """

    name = "steepest-descent"
    iterations: int = sw.option(5000)
    tolerance: float = sw.option(1e-9)

    def minimise_each(self, objectives: sw.Objectives, starts: Array) -> list[sw.Minimum]:
        return descend(objectives, starts, self.iterations, self.tolerance, memory=0)
