import attrs
import numpy as np

import shapewright as sw
from shapewright import Array


@attrs.frozen
class Determinant(sw.Cost):
    """The log volume of the model, Σ log(1 + λ/δ). Keeps the modes above `delta`."""

    name = "determinant"
    delta: float = sw.option(9e-6)

    def value(self, eigenvalues: Array) -> float:
        return float(np.log1p(eigenvalues / self.delta).sum())

    def derivative(self, eigenvalues: Array) -> Array:
        return np.asarray(1 / (eigenvalues + self.delta))

    def worth_keeping(self, eigenvalues: Array) -> int:
        return int(np.count_nonzero(eigenvalues >= self.delta))
