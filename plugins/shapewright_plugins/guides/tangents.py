import attrs
import numpy as np

import shapewright as sw
from shapewright import Array


@attrs.frozen
class Tangents(sw.Guide):
    """The unit tangent times `weight`, smoothed over the share `smoothing` of the length."""

    name = "tangents"
    smoothing: float = sw.option(0.003)
    weight: float = sw.option(1.0)

    def along(self, points: Array, closed: bool, spacing: float) -> Array:
        heading = derivative(points, closed, self.smoothing / spacing)
        return np.asarray(heading * (self.weight / np.maximum(np.abs(heading), 1e-150)))


def derivative(values: Array, closed: bool, width: float) -> Array:
    """Return the change per sample of values (n, m), smoothed by a Gaussian of that `width`."""
    steps = np.diff(values, append=values[:, :1]) if closed else np.diff(values)
    if not closed:
        steps = np.hstack([steps, steps[:, ::-1]])
    angles = 2 * np.pi * np.fft.fftfreq(steps.shape[1])
    # The second factor averages the steps on either side of each sample.
    response = np.exp(-((angles * width) ** 2) / 2) * (1 + np.exp(-1j * angles)) / 2
    return np.fft.ifft(np.fft.fft(steps) * response)[:, : values.shape[1]]
