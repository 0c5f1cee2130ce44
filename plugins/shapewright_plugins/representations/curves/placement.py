"""Finds how each shape lies against a template: its turn, handedness, directions and starts.

A rigid comparison proposes a few turns. Each is then warped, and the cheapest wins, since a rigid
fit alone picks wrongly on shapes that are nearly symmetric.
"""

from typing import Self

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array

from ...guides import Tangents
from .tracks import Outlines, Track

ANGLES = np.arange(72) * np.pi / 36
TURNS = 4  # tried for each shape, at most
RIVAL = 4.0  # a turn is tried if its rigid cost is within this factor of the best
FINER = 3  # outlines are sampled this many times as finely as the template
STIFFNESS = 0.2
TANGENTS = Tangents(0.008, 1.0)
LEAN = 0.5  # radians; in an upright set, a turn well beyond this multiplies the cost
UPRIGHT = 3.0  # by this much
MARK = 1 / 32  # the weight of a free landmark, where the outlines together weigh 1


@attrs.frozen(eq=False)
class Template:
    """A mean shape: for each track, positions and tangents (2, m + 1) and its share of the length.

    `marks` are the free landmarks and then the anchors. `upright` says that the shapes came in
    much the same orientation as this.
    """

    curves: tuple[Array, ...]
    shares: Array
    marks: Array
    upright: bool = False

    def turned(self, turn: complex) -> Self:
        curves = tuple(curve * turn for curve in self.curves)
        return attrs.evolve(self, curves=curves, marks=self.marks * turn)


@attrs.frozen(eq=False)
class Placed:
    """Outlines that run as a template does, with for each track the places (n, m + 1) that match
    it, the unit `turn` (n,) that brings them onto it, and the `cost` (n,) of the match.
    """

    outlines: Outlines
    warps: tuple[Array, ...]
    turn: Array
    cost: Array

    def __getitem__(self, rows: Array) -> Self:
        warps = tuple(warp[rows] for warp in self.warps)
        return type(self)(self.outlines[rows], warps, self.turn[rows], self.cost[rows])


def describe(outlines: Outlines, track: Track, spans: int, share: float) -> Array:
    """Return positions and tangents (n, 2, spans + 1) at equal steps along a track."""
    points = outlines.normalised(track.at(np.linspace(0, 1, spans + 1)[: spans + 1 - track.closed]))
    both = np.stack([points, TANGENTS.along(points, track.closed, share / spans)], axis=1)
    return np.concatenate([both, both[..., :1]], axis=2) if track.closed else both


def describe_all(outlines: Outlines, template: Template) -> list[Array]:
    return [
        describe(outlines, track, FINER * (curve.shape[1] - 1), share)
        for track, curve, share in zip(
            outlines.tracks, template.curves, template.shares, strict=True
        )
    ]


def marks_of(outlines: Outlines) -> Array:
    return outlines.normalised(np.hstack([outlines.landmarks, outlines.anchors]))


def at_places(described: Array, places: Array, closed: bool) -> Array:
    """Return the nearest samples (n, c, m) of described tracks to places (n, m)."""
    n, c, size = described.shape
    index = np.rint(places * (size - 1)).astype(int)
    index = index % (size - 1) if closed else index.clip(0, size - 1)
    return np.asarray(described.take(index[:, None] + size * np.arange(n * c).reshape(n, c, 1)))


def backwards(described: Array) -> Array:
    return np.asarray(described[..., ::-1] * [[1], [-1]])


def correlations(described: Array, curve: Array, closed: bool, both_ways: bool) -> Array:
    """Return the mean of template · conj(outline), (..., ways, shifts), for every way to lay each
    outline (..., c, m + 1) on the template (..., c, m + 1): forwards or backwards, from any start.
    """
    ways = [described, backwards(described)] if both_ways else [described]
    own, curve = np.stack(ways, axis=-3).conj(), curve[..., None, :, :]
    if not closed:
        return np.asarray((own * curve).mean(axis=-1).sum(axis=-1)[..., None])
    spectrum = (np.fft.ifft(own[..., :-1]) * np.fft.fft(curve[..., :-1])).sum(axis=-2)
    return np.asarray(np.fft.fft(spectrum) / spectrum.shape[-1])


def rigid_costs(outlines: Outlines, template: Template) -> tuple[Array, list[tuple[Array, Array]]]:
    """Return the cost (n, angles) of each turn without warping, and for each track whether it
    then runs backwards and from which place.
    """
    turns = np.stack([np.cos(ANGLES), np.sin(ANGLES)])
    marks = marks_of(outlines)
    gaps = np.abs(marks[:, None] * np.exp(1j * ANGLES)[:, None] - template.marks)
    costs, choices = MARK * np.nansum(gaps**2, axis=2), []
    tracks = outlines.tracks, describe_all(outlines, template), template.curves, template.shares
    for track, described, curve, share in zip(*tracks, strict=True):
        described = described[..., ::FINER]
        either = track.free or (track.closed and _is_eight(curve))
        products = correlations(described, curve, track.closed, either)
        shifts = products.shape[2]
        fits = turns.T @ products.reshape(len(outlines), -1, 1).view(float).swapaxes(1, 2)
        best = fits.argmax(axis=2)
        used = slice(-1 if track.closed else None)
        energy = (np.abs(described) ** 2 + np.abs(curve) ** 2)[..., used].mean(axis=2).sum(axis=1)
        costs += share * (
            energy[:, None] - 2 * np.take_along_axis(fits, best[..., None], 2)[..., 0]
        )
        choices.append((best >= shifts, best % shifts / shifts))
    return np.maximum(costs, 0), choices


def _is_eight(curve: Array) -> bool:
    """Whether a closed curve winds both ways, so that its area does not tell its direction."""
    sectors = (curve[0, :-1].conj() * curve[0, 1:]).imag
    turning = np.angle(curve[1, :-1].conj() * curve[1, 1:]).sum()
    return bool(abs(turning) < np.pi and abs(sectors.sum()) < 0.7 * np.abs(sectors).sum())


def place(outlines: Outlines, template: Template, start: sw.Start) -> Placed:
    """Return the best placement of each shape, as it is handed."""
    costs, choices = rigid_costs(outlines, template)
    rows, angles = _proposals(costs, template.upright)
    tried = outlines[rows]
    tracks = []
    for track, (reverse, shifts) in zip(tried.tracks, choices, strict=True):
        tracks.append(track.reversed(reverse[rows, angles]).restarted(shifts[rows, angles]))
    tried = attrs.evolve(tried, tracks=tuple(tracks))
    placed = warped(tried, np.exp(1j * ANGLES[angles]), template, start)
    leaning = template.upright * np.angle(placed.turn) / LEAN
    doubt = UPRIGHT - (UPRIGHT - 1) * np.exp(-(leaning**2) / 2)
    return cheapest(placed, rows, (placed.cost + 1e-4) * doubt)


def cheapest(placed: Placed, rows: Array, costs: Array) -> Placed:
    """Of the placements of each shape (numbered by `rows`), keep the one that costs least."""
    order = np.lexsort([costs, rows])
    return placed[order[np.unique(rows[order], return_index=True)[1]]]


def _proposals(costs: Array, upright: bool) -> tuple[Array, Array]:
    dips = (costs <= np.roll(costs, 1, axis=1)) & (costs <= np.roll(costs, -1, axis=1))
    ranked = np.where(dips, costs, np.inf)
    last = np.partition(ranked, TURNS - 1, axis=1)[:, TURNS - 1, None]
    chosen = dips & (ranked <= last) & (ranked <= RIVAL * costs.min(axis=1, keepdims=True) + 0.02)
    chosen[:, 0] |= upright
    rows, angles = np.nonzero(chosen)
    return rows, angles


def warped(outlines: Outlines, turn: Array, template: Template, start: sw.Start) -> Placed:
    """Warp outlines that already run the right way, then correct their turn and cost the match."""
    marks = marks_of(outlines)
    product = MARK * np.nansum(marks.conj() * template.marks, axis=1)
    cost = MARK * np.nansum(np.abs(marks) ** 2 + np.abs(template.marks) ** 2, axis=1)
    warps = []
    tracks = outlines.tracks, describe_all(outlines, template), template.curves, template.shares
    for track, described, curve, share in zip(*tracks, strict=True):
        warp = start.warps(described * turn[:, None, None], curve, track.closed)
        warp = smoothed(warp, track.closed)
        matched = at_places(described, warp, track.closed)
        spans, even = np.diff(warp).clip(0), 1 / (warp.shape[1] - 1)
        weights = np.zeros(warp.shape)
        weights[:, 1:] = (spans + even) / 4
        weights[:, :-1] += (spans + even) / 4
        product = product + share * np.vecdot(weights, (matched.conj() * curve).sum(axis=1))
        cost += share * np.vecdot(weights, (np.abs(matched) ** 2 + np.abs(curve) ** 2).sum(axis=1))
        cost += share * STIFFNESS * np.square(np.sqrt(spans) - np.sqrt(even)).sum(axis=1)
        warps.append(warp)
    cost = np.maximum(cost - 2 * np.abs(product), 0)
    return Placed(outlines, tuple(warps), np.exp(1j * np.angle(product)), cost)


def smoothed(warps: Array, closed: bool) -> Array:
    """Even out the steps that a grid leaves in warps, and keep every span open."""
    spans = np.diff(warps)
    ends = (spans[:, -1:], spans[:, :1]) if closed else (spans[:, :1], spans[:, -1:])
    spans = np.hstack([ends[0], spans, ends[1]])
    spans = (spans[:, :-2] + 2 * spans[:, 1:-1] + spans[:, 2:]) + 0.1 / spans.shape[1]
    evened = np.hstack([np.zeros((len(spans), 1)), spans.cumsum(axis=1)])
    evened /= evened[:, -1:]
    return evened + (warps - evened).mean(axis=1, keepdims=True) if closed else evened
