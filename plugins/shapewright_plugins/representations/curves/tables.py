"""Positions and guides tabulated along the outlines, and read smoothly in between."""

from typing import Self

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array
from shapewright.runtime import kernel

from .tracks import Outlines
from .warps import Sampling

ENTRIES = 2  # for each point that is read


@attrs.frozen(eq=False)
class Tables:
    """`values` (n, entries, channels): position, then the guides, each track padded at both ends.

    `reach` (p, 3) gives for each point its track's first entry, its steps, and 1 if it is closed.
    """

    values: Array
    reach: Array

    @classmethod
    def of(
        cls, outlines: Outlines, guides: list[sw.Guide], points: Sampling, shares: Array
    ) -> Self:
        blocks: list[Array] = []
        reach = np.empty((points.places.shape[1], 3), np.int64)
        for track, run, share in zip(outlines.tracks, points.tracks, shares, strict=True):
            steps = ENTRIES * (run.stop - run.start)
            reach[run] = sum(block.shape[1] for block in blocks), steps, track.closed
            line = outlines.normalised(track.at(np.arange(steps + 1 - track.closed) / steps))
            channels = [line, *(guide.along(line, track.closed, share / steps) for guide in guides)]
            block = np.stack(channels, axis=2)
            if track.closed:
                blocks += [block[:, -1:], block, block[:, :2]]
            else:
                blocks += [
                    2 * block[:, :1] - block[:, 1:2],
                    block,
                    2 * block[:, -1:] - block[:, -2:-1],
                ]
        return cls(np.concatenate(blocks, axis=1), reach)

    def read(self, places: Array, rows: Array) -> tuple[Array, Array]:
        """Return the values (channels, n, p) of some rows at places (n, p), and their slopes."""
        values, slopes = np.empty((2, self.values.shape[2], *places.shape), complex)
        _read(self.values, self.reach, rows, places, values, slopes)
        return values, slopes


@kernel
def _read(
    table: Array, reach: Array, rows: Array, places: Array, values: Array, slopes: Array
) -> None:
    """A quadratic B-spline, so that the cost has a continuous gradient."""
    for i in range(places.shape[0]):
        for j in range(places.shape[1]):
            place, steps = places[i, j], reach[j, 1]
            if reach[j, 2]:
                place -= np.floor(place)
            if not 0 <= place <= 1:  # rounding, or a NaN from a wild step, must not leave the table
                place = 1.0 if place > 1 else 0.0
            nearest = int(place * steps + 0.5)
            t, entry = place * steps - nearest, reach[j, 0] + nearest + 1
            for c in range(table.shape[2]):
                here = table[rows[i], entry, c]
                behind, ahead = table[rows[i], entry - 1, c], table[rows[i], entry + 1, c]
                slope, bend = (ahead - behind) * 0.5, ahead + behind - here - here
                values[c, i, j] = here + slope * t + bend * (t * t * 0.5 + 0.125)
                slopes[c, i, j] = (slope + bend * t) * steps
