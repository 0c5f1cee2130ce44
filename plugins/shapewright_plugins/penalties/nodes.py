import attrs
import numpy as np

import shapewright as sw
from shapewright import Array


@attrs.frozen
class NodePenalty(sw.Penalty):
    """weight · Σ (mean warp − identity)² over the nodes: the usual guard for the standard product.

    At the usual cut-off, the default makes a shift of 5% of the length cost one unit of
    description length.
    """

    name = "nodes"
    weight: float = sw.option(0.0036)

    def __call__(self, warps: Array, mean: Array) -> tuple[Array, Array, Array]:
        gaps = mean - np.linspace(0, 1, len(mean))
        values = np.full(len(warps), self.weight * gaps @ gaps)
        return values, np.zeros(warps.shape), np.broadcast_to(2 * self.weight * gaps, warps.shape)
