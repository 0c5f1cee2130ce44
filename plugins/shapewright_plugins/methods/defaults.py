"""The defaults for landmarks and for outlines, and the baseline of equally spaced points."""

import shapewright as sw

from ..costs import DescriptionLength, Variance
from ..inner_products import Invariant, Standard
from ..optimisers import LBFGS
from ..representations import Curves, Landmarks
from ..starts import ArcLength

EQUALLY_SPACED = Curves(guides=(), start=ArcLength(), rounds=0)

METHODS = [
    sw.Method("point-model", Landmarks(), Standard(), Variance(), LBFGS()),
    sw.Method("elastic-mdl", Curves(), Invariant(), DescriptionLength(), LBFGS(tolerance=1e-3)),
    sw.Method("arc-length", EQUALLY_SPACED, Standard(), DescriptionLength(), LBFGS()),
]
