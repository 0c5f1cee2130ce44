import attrs
import numpy as np

import shapewright as sw
from shapewright import Array


@attrs.frozen
class Invariant(sw.InnerProduct):
    """Each point counts by the length that it stands for, so a common warp changes nothing.

    This is Definition 2 of Karlsson, Ericsson and Åström. Putting s = γₖ(t) in each of its terms
    gives ∫ cᵢ(γᵢ(t))·cⱼ(γⱼ(t)) w(t) dt with w the mean of the γₖ′, which needs no inverse warps.
    """

    name = "invariant"

    @property
    def requires(self) -> frozenset[str]:
        return frozenset({"warps"})

    def weights(self, shares: Array) -> Array:
        return np.asarray(shares.mean(axis=0))

    def pull_back(self, shares: Array, gradient: Array) -> Array:
        return np.broadcast_to(gradient / len(shares), shares.shape)
