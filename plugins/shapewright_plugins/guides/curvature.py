import attrs
import numpy as np

import shapewright as sw
from shapewright import Array

from .tangents import Tangents, derivative


@attrs.frozen
class Curvature(sw.Guide):
    """How sharply the outline bends over the share `smoothing` of its length, times `weight`.

    It levels off above the curvature `knee` (in turns for the whole length), so that a corner
    matches a corner however sharp each is. Unlike a tangent, it stays the same when a limb moves.
    """

    name = "curvature"
    smoothing: float = sw.option(0.0023)
    weight: float = sw.option(1.7)
    knee: float = sw.option(60.0)

    @property
    def turns(self) -> bool:
        return False

    def along(self, points: Array, closed: bool, spacing: float) -> Array:
        tangents = Tangents(self.smoothing).along(points, closed, spacing)
        bend = (derivative(tangents, closed, 0) * tangents.conj()).imag / (2 * np.pi * spacing)
        return np.asarray(self.weight * np.arcsinh(bend / self.knee))
