from abc import abstractmethod

import attrs

from .._arrays import Array
from .strategy import Strategy


@attrs.frozen
class Cost(Strategy):
    """Judges a model by its eigenvalues, in falling order, in units of the squared mean size.

    Extra zeros must change nothing, and the derivative at zero must be finite and positive.
    """

    role = "cost"

    @abstractmethod
    def value(self, eigenvalues: Array) -> float:
        """Return the cost; lower is better."""

    @abstractmethod
    def derivative(self, eigenvalues: Array) -> Array:
        """Return the derivative of `value` in each eigenvalue."""

    @abstractmethod
    def worth_keeping(self, eigenvalues: Array) -> int:
        """Return how many of the leading modes the model should keep."""
