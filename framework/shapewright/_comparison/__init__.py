"""Several methods on one set, side by side."""

from .comparison import Comparison
from .running import compare

__all__ = ["Comparison", "compare"]
