"""Values tabulated along the outlines, and read smoothly in between."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

from shapewright import Array
from shapewright.runtime import kernel

from .warps import Sampling


@attrs.frozen(eq=False)
class Table:
    """`values` (n, entries, channels) holds one track after another, each padded at both ends.

    `reach` (p, 3) gives for each point its track's first entry, its steps, and 1 if it is closed.
    """

    values: Array
    reach: Array
    sampling: Sampling

    @classmethod
    def of(cls, tracks: Sequence[Array], closed: Array, sampling: Sampling) -> Self:
        """Take for each track its values (n, m, channels) at equal steps."""
        blocks: list[Array] = []
        reach = np.empty((sampling.places.shape[1], 3), np.int64)
        for block, ring, run in zip(tracks, closed, sampling.tracks, strict=True):
            reach[run] = sum(b.shape[1] for b in blocks), block.shape[1] - 1 + ring, ring
            if ring:
                blocks += [block[:, -1:], block, block[:, :2]]
            else:
                before, after = (2 * block[:, [i]] - block[:, [j]] for i, j in [(0, 1), (-1, -2)])
                blocks += [before, block, after]
        return cls(np.ascontiguousarray(np.concatenate(blocks, axis=1)), reach, sampling)

    def read(self, nodes: Array, rows: Array) -> tuple[Array, Array]:
        """Return the values (n, channels, p) of some rows under warps, and their slopes."""
        values, slopes = np.empty((2, len(rows), self.values.shape[2], len(self.reach)))
        _read(self.values, self.reach, rows, nodes @ self.sampling.places, values, slopes)
        return values, slopes


@kernel
def _read(
    table: Array, reach: Array, rows: Array, places: Array, values: Array, slopes: Array
) -> None:
    """A quadratic B-spline, so that the cost has a continuous gradient."""
    for i in range(places.shape[0]):
        own = table[rows[i]]
        for j in range(places.shape[1]):
            place, steps = places[i, j], reach[j, 1]
            place -= reach[j, 2] * np.floor(place)
            if not 0 <= place <= 1:  # rounding, or a NaN from a wild step, must not leave the table
                place = 1.0 if place > 1 else 0.0
            nearest = int(place * steps + 0.5)
            # The mask tells the compiler that the index is not negative.
            t, first = place * steps - nearest, (reach[j, 0] + nearest) & 0x7FFFFFFF
            for c in range(own.shape[1]):
                behind, here, ahead = own[first, c], own[first + 1, c], own[first + 2, c]
                slope, bend = (ahead - behind) * 0.5, ahead + behind - 2 * here
                values[i, c, j] = here + slope * t + bend * (t * t * 0.5 + 0.125)
                slopes[i, c, j] = (slope + bend * t) * steps
