"""A quick model of how a set departs from its template: a covariance with a ridge."""

from typing import Self

import attrs
import numpy as np

from shapewright import Array


@attrs.frozen(eq=False)
class Leeway:
    """`rows` (k, f) span the residuals that are usual. With none, no residual is excused."""

    rows: Array = attrs.field(factory=lambda: np.empty((0, 0)))

    @classmethod
    def of(cls, residuals: Array, share: float) -> tuple[Self, Array]:
        """Learn from residuals (n, f), with a ridge of `share` times their median square.

        Also returns what each would cost if it had been left out.
        """
        ridge = share * np.median(np.vecdot(residuals, residuals)) + 1e-9
        values, vectors = np.linalg.eigh(residuals @ residuals.T)
        scaled = vectors / np.sqrt(values.clip(0) + ridge)
        return cls(scaled.T @ residuals), 1 / np.vecdot(scaled, scaled) - ridge

    def cost(self, residuals: Array) -> Array:
        """Return the square (n,) of each residual, less the part that is usual."""
        usual = residuals @ self.rows.T if self.rows.size else residuals[:, :0]
        return np.asarray(np.vecdot(residuals, residuals) - np.vecdot(usual, usual))
