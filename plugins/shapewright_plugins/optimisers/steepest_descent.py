import attrs
import numpy as np

import shapewright as sw
from shapewright import Array

from .descent import descend


@attrs.frozen
class SteepestDescent(sw.Optimiser):
    """Steps straight down the gradient. Stops when steps gain less than `tolerance` of the value.

    The step length is Barzilai and Borwein's, shortened until the value falls.
    """

    name = "steepest-descent"
    iterations: int = sw.option(5000)
    tolerance: float = sw.option(1e-9)

    def minimise(self, objective: sw.Objective, start: Array) -> sw.Minimum:
        def single(x: Array, rows: Array) -> tuple[Array, Array]:
            value, gradient = objective(x[0])
            return np.array([value]), gradient[None]

        return self.minimise_each(single, start[None])[0]

    def minimise_each(self, objectives: sw.Objectives, starts: Array) -> list[sw.Minimum]:
        return descend(objectives, starts, self.iterations, self.tolerance, memory=0)
