"""What a search found."""

from functools import cached_property

import attrs
import numpy as np

from .. import geometry
from .._arrays import Array, read_only

DOUBTFUL = 0.5  # confidence


@attrs.frozen(eq=False, slots=False, repr=False)
class Location:
    """A shape in an image, in pixels: x is the column and y the row.

    points: (p, 2), the model's points.
    scores: (k,), their scores in the model.
    matrix, shift: the pose. model.inverse_transform(scores)[0] @ matrix + shift is the model's
        nearest shape, from which `points` depart by a small smooth deformation.
    mirrored: whether it is the mirror image of the model's shapes, as they are drawn.
    confidence: from 0 to 1. Below 0.5, the object is probably absent or the fit has failed.
    size: the RMS radius.
    image_shape: the image's rows and columns.
    lines: the numbers of the points along each line; a closed one ends with its first.
    """

    points: Array = attrs.field(converter=read_only)
    scores: Array = attrs.field(converter=read_only)
    matrix: Array = attrs.field(converter=read_only)
    shift: Array = attrs.field(converter=read_only)
    mirrored: bool
    confidence: float
    size: float
    image_shape: tuple[int, int]
    lines: tuple[Array, ...]

    @property
    def centre(self) -> Array:
        """(2,): where the model's centroid lies."""
        return self.shift

    @property
    def angle(self) -> float:
        """Degrees by which the model's mean is turned, anticlockwise as the image is shown."""
        x, y = self.matrix[0] * (-1 if self.mirrored else 1)
        return float(-np.degrees(np.arctan2(y, x)))

    @cached_property
    def mask(self) -> Array:
        """(rows, columns): true for a pixel whose centre is inside the shape.

        A part within another is a hole, an open line is closed by joining its ends, and
        landmarks on no line give their convex hull.
        """
        rings = [self.points[line] for line in self.lines]
        if not rings:
            from scipy.spatial import ConvexHull

            rings = [self.points[ConvexHull(self.points, qhull_options="QJ").vertices]]
        return geometry.filled(rings, self.image_shape)

    def __repr__(self) -> str:
        return (
            f"<Location: {len(self.points)} points about ({self.centre[0]:.1f}, "
            f"{self.centre[1]:.1f}), size {self.size:.1f}, confidence {self.confidence:.2f}>"
        )
