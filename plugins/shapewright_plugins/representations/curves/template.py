"""The mean shape that outlines are placed against, and outlines described in the same terms."""

from typing import Self

import attrs
import numpy as np

from shapewright import Array

from ...guides import Tangents
from .leeway import Leeway
from .tracks import Outlines, Track

FINER = 4  # outlines are sampled this many times as finely as the template
TANGENTS = Tangents(smoothing=0.008)
# How much position and tangent count. Tangents tell near symmetries apart once a shape is warped,
# but fall out of step when it is not, and say little of which way it is handed.
WARPED, BROAD = np.array([[1.0], [2.0]]), np.array([[1.0], [0.4]])


@attrs.frozen(eq=False)
class Template:
    """A mean shape: for each track, positions and tangents (2, m + 1) and its share of the length.

    `marks` are the free landmarks and then the anchors. `upright` is above 1 if the shapes came in
    much the same orientation as this: it multiplies the cost of any other. `leeway` is how they
    depart from it.
    """

    curves: tuple[Array, ...]
    shares: Array
    marks: Array
    upright: float = 1.0
    leeway: Leeway = attrs.field(factory=Leeway)

    @property
    def coarse(self) -> Self:
        """Every other point, which is enough to tell placements apart."""
        return attrs.evolve(self, curves=tuple(curve[:, ::2] for curve in self.curves))

    def turned(self, turn: complex) -> Self:
        curves = tuple(curve * turn for curve in self.curves)
        return attrs.evolve(self, curves=curves, marks=self.marks * turn)


def describe(outlines: Outlines, track: Track, spans: int, share: float) -> Array:
    """Return positions and tangents (n, 2, spans + 1) at equal steps along a track."""
    points = outlines.normalised(track.at(np.linspace(0, 1, spans + 1)[: spans + 1 - track.closed]))
    both = np.stack([points, TANGENTS.along(points, track.closed, share / spans)], axis=1)
    return np.concatenate([both, both[..., :1]], axis=2) if track.closed else both


def describe_all(outlines: Outlines, template: Template) -> list[Array]:
    return [
        describe(outlines, track, FINER * (curve.shape[1] - 1), share)
        for track, curve, share in zip(
            outlines.tracks, template.curves, template.shares, strict=True
        )
    ]


def backwards(described: Array) -> Array:
    return np.asarray(described[..., ::-1] * [[1], [-1]])


def marks_of(outlines: Outlines) -> Array:
    return outlines.normalised(np.hstack([outlines.landmarks, outlines.anchors]))


def at_places(described: Array, places: Array, closed: bool) -> Array:
    """Return the nearest samples (n, c, m) of described tracks to places (n, m)."""
    n, c, size = described.shape
    index = np.rint(places * (size - 1)).astype(int)
    index = index % (size - 1) if closed else index.clip(0, size - 1)
    return np.asarray(described.take(index[:, None] + size * np.arange(n * c).reshape(n, c, 1)))
