"""Points that mean the same on every shape of a set."""

from functools import cached_property
from typing import TYPE_CHECKING

import attrs
import numpy as np

from . import geometry
from ._arrays import Array, State, read_only
from ._errors import InputError
from ._handedness import mirror_images, mirror_threshold
from ._shape import Part
from ._shape_set import ShapeSet

if TYPE_CHECKING:
    from ._interfaces.inner_product import InnerProduct


@attrs.frozen(eq=False, slots=False)
class Correspondence:
    """The corresponding points of a set, and what is needed to find them on other shapes.

    points: (n, p, d), in each input's own coordinates.
    parts, weights: how the p points are joined, and their weights (p,), which sum to 1.
    mirrored: (n,), true for a shape that is modelled as its mirror image.
    mismatch: (n,), for outlines, how badly each matches a model of the others; 1 is typical.
    converged: whether the search reached a minimum.
    state: named arrays that the representation's `match` needs.
    estimated: (n, p), true for a landmark that was missing and has been estimated; None if
        none was.
    flipped: whether the points' y runs the other way from the model's.
    """

    points: Array = attrs.field(converter=read_only)
    parts: tuple[Part, ...]
    weights: Array
    mirrored: Array
    mismatch: Array | None = None
    converged: bool = True
    state: State = attrs.field(factory=dict)
    estimated: Array | None = None
    flipped: bool = False

    @property
    def same_handed(self) -> Array:
        """The points as the model sees them: in its frame, with the mirrored shapes reflected."""
        points = geometry.reflected(self.points, self.mirrored)
        return geometry.upside_down(points) if self.flipped else points

    @cached_property
    def sizes(self) -> Array:
        """(n,): each shape's RMS radius."""
        return geometry.sizes(self.points, self.weights)

    def check_landmarks(self, shapes: ShapeSet) -> None:
        """Refuse shapes that do not have the same number of landmarks, in the same dimension."""
        _, p, d = shapes.to_array().shape
        if (p, d) != self.points.shape[1:]:
            raise InputError(
                f"Shape {shapes.ids[0]!r} has {p} landmarks in {d}-D, "
                f"but the model has {len(self.weights)} in {self.points.shape[2]}-D."
            )

    def extended_to(self, shapes: ShapeSet) -> "Correspondence":
        """Take other shapes' landmarks as they are, mirrored by the training set's rule."""
        points, mirrored = shapes.to_array(), np.zeros(len(shapes), bool)
        return _with_mirror_images(
            attrs.evolve(self, points=points, mirrored=mirrored, estimated=None)
        )


def as_given(shapes: ShapeSet, inner_product: "InnerProduct", mirror: bool) -> Correspondence:
    """Return the correspondence that landmarks come with."""
    points = shapes.to_array()
    n, p, _ = points.shape
    weights = inner_product.weights(np.broadcast_to(1 / p, (n, p)))
    state = mirror_threshold(points) if mirror else {}
    return _with_mirror_images(
        Correspondence(points, shapes[0].parts, weights, np.zeros(n, bool), state=state)
    )


def _with_mirror_images(found: Correspondence) -> Correspondence:
    """Fill in `mirrored` of one that has just been made, which spares measuring sizes twice."""
    found.mirrored[:] = mirror_images(found.points, found.state, found.sizes)
    return found
