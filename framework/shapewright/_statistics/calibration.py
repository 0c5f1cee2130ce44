"""Turns measures of oddness into p-values, by those of shapes that were left out."""

from typing import Self

import attrs
import numpy as np

from .._arrays import Array

FEWEST = 5  # shapes, to say what is ordinary
LEVEL = 0.05  # chance that a set of ordinary shapes has any called an outlier


@attrs.frozen(eq=False)
class Calibration:
    """What several distances are like on ordinary shapes.

    A distance to the power 2/3 is close to normal (Wilson and Hilferty). Each is standardised so
    by its quantiles, which outliers do not move, and a shape's oddness is the largest.
    """

    centre: Array
    scale: Array
    ordinary: Array  # (n,), the oddness of the shapes that were left out, in rising order

    @classmethod
    def of(cls, distances: Array, floors: Array) -> Self:
        """`distances` (n, m) are of left-out shapes. Differences below `floors` (m,) are noise."""
        low, centre, high = np.quantile(distances ** (2 / 3), [0.25, 0.5, 0.8], axis=0)
        # Skewed distances are judged by their upper half.
        spreads = [(high - centre) / 0.842, (high - low) / 1.516, floors ** (2 / 3)]
        blank = cls(centre, np.max(spreads, axis=0), np.empty(0))
        return attrs.evolve(blank, ordinary=np.sort(blank.oddness(distances)))

    def oddness(self, distances: Array) -> Array:
        return np.asarray(((distances ** (2 / 3) - self.centre) / self.scale).max(axis=1))

    def p_values(self, distances: Array, *, own: bool = False) -> Array:
        """Return the share of ordinary shapes that are at least as odd, counting the shape itself.

        Past the oddest, a tail takes over. `own` says that these are the calibrating shapes.
        """
        oddness, n = self.oddness(distances), len(self.ordinary)
        if n < FEWEST:
            return np.full(len(oddness), np.nan)
        others = n - np.searchsorted(self.ordinary, oddness - 1e-9) - own
        beyond = self._tail(oddness) / self._tail(self.ordinary[-1 - own])
        return np.asarray((1 + others) / (n + 1 - own) * np.minimum(beyond, 1))

    def outliers(self, distances: Array) -> Array:
        """Return (n,): which are too odd to be expected anywhere in a set of this size.

        Ranks cannot say that, and one outlier would hide another, so the tail decides.
        """
        n, chances = len(self.ordinary), len(self.centre) * max(len(self.ordinary), len(distances))
        return np.asarray((self._tail(self.oddness(distances)) * chances < LEVEL) & (n >= FEWEST))

    def _tail(self, oddness: Array) -> Array:
        """Student's t, which allows for a scale from few shapes and for heavy tails."""
        from scipy.special import stdtr

        return np.asarray(np.maximum(stdtr(min(len(self.ordinary) / 4, 10), -oddness), 1e-300))
