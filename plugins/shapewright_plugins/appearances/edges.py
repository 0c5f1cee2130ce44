import attrs
import numpy as np

import shapewright as sw
from shapewright import Array, State

from .channels import channels, correlate

RADIUS = 2  # cells
ALONG, ACROSS = 1.5, 0.45  # cells over which the gradient is averaged
GAIN = 5.0


@attrs.frozen
class Edges(sw.Appearance):
    """Follows edges that run the way the outline does. It needs no training images.

    inside: "dark" or "bright", if the object is known to be so against its background.
    """

    name = "edges"
    inside: str = attrs.field(
        default="any", validator=attrs.validators.in_(("any", "dark", "bright"))
    )

    def respond(self, view: sw.View, state: State) -> Array:
        gradients = np.ascontiguousarray(channels(view, RADIUS)[:, :2])
        free = view.normals == 0
        rises = correlate(gradients, _filters(np.where(free, 1, view.normals)))
        strengths = {"any": np.abs(rises), "dark": rises, "bright": -rises}[self.inside].clip(0)
        if free.any():  # a landmark on no line takes an edge in any direction
            others = correlate(gradients, _filters(np.full(len(free), 1j)))
            strengths[free] = np.hypot(rises, others)[free]
        return np.asarray(GAIN * (strengths - strengths.mean()))


def _filters(normals: Array) -> Array:
    """Return (m, 2, f, f): the gradient along each normal, averaged along the tangent."""
    steps = np.arange(-RADIUS, RADIUS + 1)
    places = (steps + 1j * steps[:, None]) / normals[:, None, None]
    bells = np.exp(-0.5 * (np.square(places.real / ACROSS) + np.square(places.imag / ALONG)))
    bells /= bells.sum(axis=(1, 2), keepdims=True)
    parts = np.stack([normals.real, normals.imag], axis=1)
    return np.asarray(parts[:, :, None, None] * bells[:, None], np.float32)
