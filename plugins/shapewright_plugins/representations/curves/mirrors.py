"""Finds the left hand among right hands, for outlines."""

from typing import Self

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array

from .leeway import Leeway
from .placement import Placed, place
from .template import Template

FEWEST = 5  # shapes, to call any of them an outlier
RIDGE = 0.7  # times the median squared residual
HANDED = 4.0  # times the median cost: what a typical shape of a handed set costs in the mirror
OUTLIER = 2.5  # times the median cost; it must also cost this many times less in the mirror
EITHER = 0.25  # if more than this share are ordinary either way, the two hands are one family
NEGLIGIBLE = 0.015  # a cost that is no evidence of anything, however alike the other shapes are


@attrs.frozen(eq=False)
class Hand:
    """What is usual in a clearly handed set. A shape that costs over `limit` is tried mirrored."""

    leeway: Leeway = attrs.field(factory=Leeway)
    limit: float = np.inf

    @classmethod
    def learn(cls, placed: Placed, template: Template, start: sw.Start) -> Self:
        """Return a Hand with no limit unless the set is clearly handed."""
        n, plain = len(placed.turn), Leeway()
        if n < FEWEST:
            return cls()
        own, other = placed.broad, _in_mirror(placed, template, start)
        # Mirror images must not excuse each other, so first take each shape the way that is nearer.
        swapped = plain.cost(other) < plain.cost(own)
        nearer, further = (
            np.where(swapped[:, None], a, b) for a, b in [(other, own), (own, other)]
        )
        leeway, costs = Leeway.of(nearer, RIDGE)
        typical, in_mirror = float(np.median(costs)), leeway.cost(further)
        limit = max(OUTLIER * typical, NEGLIGIBLE)
        if np.median(in_mirror) < HANDED * typical or np.mean(in_mirror < limit) > EITHER:
            return cls()
        mirrored = swapped & (in_mirror > np.maximum(limit, OUTLIER * costs))
        return cls(Leeway.of(np.where(mirrored[:, None], other, own), RIDGE)[0], limit)

    def corrected(self, placed: Placed, template: Template, start: sw.Start) -> Placed:
        """Mirror the outliers that become ordinary in the mirror."""
        costs = self.leeway.cost(placed.broad)
        which = costs > self.limit
        if which.any():
            mirrored = self.leeway.cost(_in_mirror(placed[which], template, start))
            which[which] = mirrored < costs[which] / OUTLIER
        return place(placed.outlines.mirror(which), template, start) if which.any() else placed


def _in_mirror(placed: Placed, template: Template, start: sw.Start) -> Array:
    return place(placed.outlines.mirror(np.ones(len(placed.turn), bool)), template, start).broad
