import attrs
import numpy as np

import shapewright as sw
from shapewright import Array


@attrs.frozen
class Stretch(sw.Penalty):
    """weight · ∫ (√γ′ − √w)² dt, with w the slope of the mean warp.

    It keeps points from bunching differently on each outline, and ignores a common warp.
    """

    name = "stretch"
    weight: float = sw.option(0.055)

    def __call__(self, warps: Array, mean: Array) -> tuple[Array, Array, Array]:
        own, usual = (np.sqrt(np.maximum(np.diff(w), 1e-12)) for w in (warps, mean))
        gaps = own - usual
        on_nodes = np.zeros((2, *warps.shape))
        for on_node, on_spans in zip(on_nodes, (gaps / own, -gaps / usual), strict=True):
            on_node[:, 1:] = on_spans
            on_node[:, :-1] -= on_spans
        on_nodes *= self.weight
        return self.weight * np.vecdot(gaps, gaps), on_nodes[0], on_nodes[1]
