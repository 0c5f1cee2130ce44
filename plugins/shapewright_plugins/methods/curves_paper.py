"""The method of Karlsson, Ericsson and Åström, and the baseline that they compare it with."""

import shapewright as sw

from ..costs import DescriptionLength
from ..inner_products import Invariant, Standard
from ..optimisers import LBFGS
from ..penalties import NodePenalty
from ..representations import Curves
from ..starts import ArcLength

# Positions alone, from arc length, with seven free control nodes.
CURVES = Curves(
    guides=(),
    start=ArcLength(),
    penalties=(),
    spans=8,
    search_points=256,
    blur=1.0,
    rounds=2,
    together=256,
)
GUARDED = CURVES.configured(penalties=NodePenalty())
# A tighter tolerance mostly slides the nodes along all the outlines together, which is slow and
# makes the points no truer.
OPTIMISER = LBFGS(tolerance=1e-5)

METHODS = [
    sw.Method("standard-mdl", GUARDED, Standard(), DescriptionLength(), OPTIMISER),
    sw.Method("invariant-mdl", CURVES, Invariant(), DescriptionLength(), OPTIMISER),
]
