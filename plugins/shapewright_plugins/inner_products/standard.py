import attrs
import numpy as np

import shapewright as sw
from shapewright import Array


@attrs.frozen
class Standard(sw.InnerProduct):
    """Every point counts alike: ∫ cᵢ(γᵢ(t))·cⱼ(γⱼ(t)) dt."""

    name = "standard"

    def weights(self, shares: Array) -> Array:
        return np.full(shares.shape[1], 1 / shares.shape[1])

    def pull_back(self, shares: Array, gradient: Array) -> Array:
        return np.zeros(shares.shape)
