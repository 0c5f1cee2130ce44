from abc import abstractmethod

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array


@attrs.frozen
class InStep(sw.Optimiser):
    """An optimiser that solves many problems in step, for which one problem is a batch of one."""

    def minimise(self, objective: sw.Objective, start: Array) -> sw.Minimum:
        def single(x: Array, rows: Array) -> tuple[Array, Array]:
            value, gradient = objective(x[0])
            return np.array([value]), np.asarray(gradient)[None]

        return self.minimise_each(single, start[None])[0]

    @abstractmethod
    def minimise_each(self, objectives: sw.Objectives, starts: Array) -> list[sw.Minimum]: ...
