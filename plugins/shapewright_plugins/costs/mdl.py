import attrs
import numpy as np

import shapewright as sw
from shapewright import Array


@attrs.frozen
class DescriptionLength(sw.Cost):
    """Description length: Σ 1 + log(λ/λc) over λ ≥ λc, plus Σ λ/λc over the rest.

    `cutoff` is λc. The default is the variance of 0.3 pixel on a radius of 100. Modes above it
    are kept.
    """

    name = "mdl"
    cutoff: float = sw.option(9e-6)

    def value(self, eigenvalues: Array) -> float:
        ratios = eigenvalues / self.cutoff
        return float(np.sum(np.minimum(ratios, 1) + np.log(np.maximum(ratios, 1))))

    def derivative(self, eigenvalues: Array) -> Array:
        return np.asarray(1 / np.maximum(eigenvalues, self.cutoff))

    def worth_keeping(self, eigenvalues: Array) -> int:
        return int(np.count_nonzero(eigenvalues >= self.cutoff))
