from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import attrs
import numpy as np

from .._arrays import Array
from .strategy import Strategy

Objective: TypeAlias = Callable[[Array], tuple[float, Array]]
Objectives: TypeAlias = Callable[[Array, Array], tuple[Array, Array]]


@attrs.frozen(eq=False)
class Minimum:
    """Where an Optimiser stopped. If not `converged`, it ran out of iterations."""

    x: Array
    value: float
    iterations: int
    converged: bool


@attrs.frozen
class Optimiser(Strategy):
    """Minimises a function, and knows nothing of shapes. A step of 1 in a variable is large."""

    role = "optimiser"

    @abstractmethod
    def minimise(self, objective: Objective, start: Array) -> Minimum:
        """Descend from `start` (v,). `objective(x)` returns the value and its gradient (v,)."""

    def minimise_each(self, objectives: Objectives, starts: Array) -> list[Minimum]:
        """Solve one independent problem for each row of `starts` (n, v).

        `objectives(x, rows)` returns the values (m,) and gradients (m, v) of the problems
        numbered `rows` (m,) at x (m, v). Override this to solve them in step.
        """

        def one(row: int, x: Array) -> tuple[float, Array]:
            values, gradients = objectives(x[None], np.array([row]))
            return float(values[0]), gradients[0]

        return [self.minimise(partial(one, row), start) for row, start in enumerate(starts)]
