"""Warps as free numbers, and the points and weights that they give."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array

NARROWEST = 16.0  # log of widest span over narrowest, so that no wild step collapses a shape


def hats(places: Array, nodes: Array) -> Array:
    """Return the matrix (k, m) that interpolates values at `nodes` (k,) linearly to `places`."""
    index = np.interp(places, nodes, np.arange(len(nodes)))
    return np.asarray(np.maximum(1 - np.abs(index - np.arange(len(nodes))[:, None]), 0))


def runs(sizes: Sequence[int] | Array) -> list[slice]:
    return [slice(end - size, end) for size, end in zip(sizes, accumulate(sizes), strict=True)]


@attrs.frozen(eq=False, slots=False)
class Warps:
    """Piecewise linear warps of several tracks, each with its share of `total` spans.

    The spans of a track are a softmax of free numbers, so they are positive and add up to 1. Each
    track has one more number: the offset of a closed track, unused on an open one. So free
    numbers and nodes are both (n, Σ spans + 1).
    """

    closed: Array
    shares: Array
    total: float

    @cached_property
    def tracks(self) -> list[slice]:
        """Where each track's nodes are."""
        return runs(np.maximum(np.rint(self.total * self.shares).astype(int), 2) + 1)

    def nodes(self, free: Array) -> Array:
        nodes = np.zeros(free.shape)
        for run, closed in zip(self.tracks, self.closed, strict=True):
            logs = free[:, run][:, 1:]
            reached = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -NARROWEST)).cumsum(
                axis=1
            )
            nodes[:, run][:, 1:] = reached / reached[:, -1:]
            nodes[:, run] += closed * free[:, run][:, :1]
        return nodes

    def free(self, nodes: Array) -> Array:
        free = np.array(nodes)
        for run in self.tracks:
            free[:, run][:, 1:] = np.log(np.maximum(np.diff(nodes[:, run]), 1e-12))
        return free

    def pull_back(self, nodes: Array, gradient: Array) -> Array:
        """Turn a gradient in the nodes into one in the free numbers."""
        pulled = np.empty(gradient.shape)
        for run, closed in zip(self.tracks, self.closed, strict=True):
            beyond = gradient[:, run][:, ::-1].cumsum(axis=1)[:, ::-1]
            spans = np.diff(nodes[:, run])
            pulled[:, run][:, 0] = closed * beyond[:, 0]
            pulled[:, run][:, 1:] = spans * (
                beyond[:, 1:] - np.vecdot(spans, beyond[:, 1:])[:, None]
            )
        return pulled


@attrs.frozen(eq=False)
class Sampling:
    """Points at equal steps of the warps' argument. Both matrices multiply the nodes.

    places: (k, p) gives each point's place on its track.
    shares: (k, p) gives its share of the whole length, by the trapezium rule.
    tracks: where each track's points are. Tracks that meet at an anchor share one point there.
    """

    places: Array
    shares: Array
    tracks: list[slice]
    parts: tuple[sw.Part, ...]


def sampling(warps: Warps, owners: Array, rings: Array, total: float) -> Sampling:
    """`owners` gives the part that each track was cut from, and `rings` which parts are closed."""
    steps = np.maximum(np.rint(total * warps.shares).astype(int), 3)
    ends = np.append(np.diff(owners) != 0, True)
    counts = steps + (ends & ~rings[owners])
    tracks = runs(counts)
    places, shares = np.zeros((2, warps.tracks[-1].stop, counts.sum()))
    for number, (nodes, points) in enumerate(zip(warps.tracks, tracks, strict=True)):
        knots = np.linspace(0, 1, nodes.stop - nodes.start)
        basis = hats(np.linspace(0, 1, steps[number] + 1), knots)
        places[nodes, points] = basis[:, : counts[number]]
        columns = points.start + np.arange(steps[number] + 1)
        if ends[number] and rings[owners[number]]:
            columns[-1] = tracks[np.argmax(owners == owners[number])].start
        halves = np.diff(basis) * warps.shares[number] / 2
        shares[nodes, columns[:-1]] += halves
        shares[nodes, columns[1:]] += halves
    sizes = np.bincount(owners, counts).astype(int).tolist()
    parts = (sw.Part(n, "closed" if ring else "open") for n, ring in zip(sizes, rings, strict=True))
    return Sampling(places, shares, tracks, tuple(parts))
