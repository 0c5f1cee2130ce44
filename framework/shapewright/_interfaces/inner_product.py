from abc import abstractmethod

import attrs

from .._arrays import Array
from .._differences import gradient_by_differences
from .strategy import Strategy


@attrs.frozen
class InnerProduct(Strategy):
    """Weights the points in the covariance: ⟨a, b⟩ = Σⱼ wⱼ aⱼ·bⱼ."""

    role = "inner-product"

    @abstractmethod
    def weights(self, shares: Array) -> Array:
        """Return weights (p,) that sum to 1.

        `shares` (n, p) is how much of its own outline's length each point stands for; each row
        sums to 1. Landmarks have equal shares.
        """

    def pull_back(self, shares: Array, gradient: Array) -> Array:
        """Turn a gradient in the weights (p,) into one in the shares (n, p).

        The default works by differences, slowly.
        """
        return gradient_by_differences(lambda moved: self.weights(moved) @ gradient, shares)
