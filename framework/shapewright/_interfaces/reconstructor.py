from abc import abstractmethod
from typing import TYPE_CHECKING

import attrs

from .._arrays import Array
from .optimiser import Optimiser
from .strategy import Strategy

if TYPE_CHECKING:
    from .._space import ShapeSpace


@attrs.frozen
class Reconstructor(Strategy):
    """Turns feature vectors, which need not be those of any real shape, into points."""

    role = "reconstructor"

    @abstractmethod
    def reconstruct(self, features: Array, space: "ShapeSpace") -> Array:
        """Return points (n, p, d) for features (n, f), in any pose.

        `space` has the `representation` and its `context`, each feature's `mean` and `spread`,
        the `unit` of length of the features, and a `template` (p, d) to start a search from.
        """

    def driven_by(self, optimiser: Optimiser) -> "Reconstructor":
        """Return a copy that uses this Optimiser, if it uses one at all."""
        return self
