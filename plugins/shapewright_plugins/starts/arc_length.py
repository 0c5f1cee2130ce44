import attrs
import numpy as np

import shapewright as sw
from shapewright import Array


@attrs.frozen
class ArcLength(sw.Start):
    """No warp: points are spaced equally along each outline."""

    name = "arc-length"

    def warps(self, outlines: Array, template: Array, closed: bool) -> Array:
        return np.tile(np.linspace(0, 1, template.shape[1]), (len(outlines), 1))
