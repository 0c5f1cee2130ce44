import attrs
import numpy as np

import shapewright as sw
from shapewright import Array


@attrs.frozen
class Variance(sw.Cost):
    """The total variance, Σ λ. Keeps the fewest modes that explain the share `explained` of it."""

    name = "variance"
    explained: float = sw.option(0.98, most=1)

    def value(self, eigenvalues: Array) -> float:
        return float(eigenvalues.sum())

    def derivative(self, eigenvalues: Array) -> Array:
        return np.ones(len(eigenvalues))

    def worth_keeping(self, eigenvalues: Array) -> int:
        return sw.modes_explaining(eigenvalues, self.explained)
