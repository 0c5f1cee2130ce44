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
        scaled, ridge = _inverse_root(residuals, share)
        return cls(scaled.T @ residuals), 1 / np.vecdot(scaled, scaled) - ridge

    def cost(self, residuals: Array) -> Array:
        """Return the square (n,) of each residual, less the part that is usual."""
        usual = residuals @ self.rows.T if self.rows.size else residuals[:, :0]
        return np.asarray(np.vecdot(residuals, residuals) - np.vecdot(usual, usual))


def costs_against_others(residuals: Array, share: float, rivals: Array, rows: Array) -> Array:
    """Return the cost of each of `rivals` (m, f) in the leeway of all `residuals` but its row's."""
    scaled, _ = _inverse_root(residuals, share)
    usual, own = rivals @ residuals.T @ scaled, scaled[rows]
    through_own = np.vecdot(usual, own) ** 2 / np.vecdot(own, own)
    return np.asarray(np.vecdot(rivals, rivals) - np.vecdot(usual, usual) + through_own)


def _inverse_root(residuals: Array, share: float) -> tuple[Array, float]:
    """Return S, with S Sᵀ the inverse of the Gram matrix plus the ridge, and the ridge."""
    ridge = share * float(np.median(np.vecdot(residuals, residuals))) + 1e-9
    values, vectors = np.linalg.eigh(residuals @ residuals.T)
    return vectors / np.sqrt(values.clip(0) + ridge), ridge
