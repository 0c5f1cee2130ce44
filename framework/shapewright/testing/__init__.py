"""The laws of each interface, as checks to run on your own class.

Each check takes an instance, a registered name or a table of options, and raises an AssertionError
that names the first law broken. None needs pytest.
"""

from ._features import check_reconstructor, check_representation
from ._numbers import check_cost, check_inner_product, check_optimiser
from ._search import check_guide, check_penalty, check_start

__all__ = [
    "check_cost",
    "check_guide",
    "check_inner_product",
    "check_optimiser",
    "check_penalty",
    "check_reconstructor",
    "check_representation",
    "check_start",
]
