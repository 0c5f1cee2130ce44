"""The chord paper's method: chord statistics, and the weighted fit by steepest descent."""

import shapewright as sw

from ..costs import Variance
from ..inner_products import Standard
from ..optimisers import SteepestDescent
from ..reconstructors import Stress
from ..representations import Chords

DESCENT = SteepestDescent()

METHODS = [
    sw.Method("chord-model", Chords(), Standard(), Variance(), DESCENT, Stress(optimiser=DESCENT))
]
