"""How the points of the mean shape lie along lines, and which are neighbours."""

from typing import Self

import attrs
import numpy as np

from .._arrays import Array
from .._shape import Part, part_slices

FRAME = 0.15  # RMS radii over which a point's neighbours say how it has turned
FEWEST = 6  # landmarks, to be taken for a line


@attrs.frozen(eq=False)
class Layout:
    """The mean shape (p,), centred and of RMS radius 1, with for each point:

    part: the number of its part.
    along: its distance along the part's line.
    loop: the length of that line if it is closed, and otherwise 0.
    tangent: its unit tangent, with the outside on the right; 0 if it is on no line.
    gap: the length of line that it stands for, or the distance to the nearest landmark.
    """

    mean: Array
    part: Array
    along: Array
    loop: Array
    tangent: Array
    gap: Array

    @classmethod
    def of(cls, mean: Array, parts: tuple[Part, ...]) -> Self:
        pieces = [
            _describe(mean[where], part.kind, number)
            for number, (part, where) in enumerate(zip(parts, part_slices(parts), strict=True))
        ]
        return cls(mean, *(np.concatenate(column) for column in zip(*pieces, strict=True)))

    @property
    def lines(self) -> tuple[Array, ...]:
        """The numbers of the points along each line. A closed line ends with its first."""
        parts = (np.flatnonzero(self.part == k) for k in np.unique(self.part[self.tangent != 0]))
        return tuple(np.append(part, part[: int(self.loop[part[0]] > 0)]) for part in parts)

    def distances(self, some: Array, others: Array) -> Array:
        """Return how far apart points are: along their line, so that neighbouring fingers are far
        apart, or directly for landmarks on no line. Separate lines are infinitely far apart.
        """
        along, loop = np.abs(self.along[some, None] - self.along[others]), self.loop[some, None]
        along = np.where(loop > 0, np.minimum(along, loop - along), along)
        along[self.part[some, None] != self.part[others]] = np.inf
        free = (self.tangent[some, None] == 0) | (self.tangent[others] == 0)
        return np.asarray(np.where(free, np.abs(self.mean[some, None] - self.mean[others]), along))

    def spaced(self, spacing: float, most: int) -> Array:
        """Return the numbers of at most `most` points, no closer than about `spacing`."""
        shares = np.minimum(self.gap / spacing, 1)
        shares *= np.clip(1, min(8, len(shares)) / shares.sum(), most / shares.sum())
        return np.flatnonzero(np.diff(np.floor(shares.cumsum() + 0.5), prepend=0))

    def turning(self, some: Array) -> Array:
        """Return F (m, p), such that F @ points has the direction in which each of `some` has
        turned from the mean: the Procrustes rotation of its neighbourhood.
        """
        reach = np.maximum(FRAME, self.gap[some, None])
        near = np.exp(-0.5 * np.square(self.distances(some, np.arange(len(self.mean))) / reach))
        near += 1e-6  # a point with no neighbours turns with the whole
        near /= near.sum(axis=1, keepdims=True)
        return np.asarray(near * (self.mean - (near @ self.mean)[:, None]).conj())


def _describe(points: Array, kind: str, number: int) -> tuple[Array, ...]:
    count = len(points)
    kind = _evident_kind(points) if kind == "landmarks" else kind
    if kind == "landmarks" or count < 2:
        gaps = [
            np.abs(np.delete(points, i) - point).min(initial=1) for i, point in enumerate(points)
        ]
        zeros = np.zeros(count)
        return np.full(count, number), zeros, zeros, zeros + 0j, np.maximum(gaps, 1e-9)
    ahead = np.diff(points, append=points[0] if kind == "closed" else points[-1])
    behind, lengths = np.roll(ahead, 1), np.abs(ahead)
    anticlockwise = np.vdot(points, np.roll(points, -1)).imag >= 0
    return (
        np.full(count, number),
        lengths.cumsum() - lengths,
        np.full(count, lengths.sum() * (kind == "closed")),
        np.exp(1j * np.angle(ahead + behind)) * (1 if anticlockwise else -1),
        np.maximum((lengths + np.abs(behind)) / 2, 1e-9),
    )


def _evident_kind(points: Array) -> str:
    """Take landmarks for a line if joining them in order gives one that never crosses itself."""
    if len(points) < FEWEST:
        return "landmarks"
    steps = np.abs(np.diff(points))
    closed = abs(points[-1] - points[0]) <= 1.5 * steps.max()
    line = points[:: -(-len(points) // 1000)]
    sides = (np.diff(line).conj()[:, None] * (line - line[:-1, None])).imag
    straddles = sides[:, :-1] * sides[:, 1:] < -1e-18
    return "landmarks" if (straddles & straddles.T).any() else "closed" if closed else "open"
