import attrs

import shapewright as sw
from shapewright import Array


@attrs.frozen
class Linear(sw.Reconstructor):
    """Reads the points straight from the features, by the representation's `decode`."""

    name = "linear"

    @property
    def requires(self) -> frozenset[str]:
        return frozenset({"decoding"})

    def reconstruct(self, features: Array, space: sw.ShapeSpace) -> Array:
        return space.representation.decode(features, space.context)
