"""Finds how each shape lies against a template: its turn, handedness, directions and starts.

A rigid comparison proposes a few turns. Each is then warped, and the cheapest wins, since a rigid
fit alone picks wrongly on shapes that are nearly symmetric.
"""

from typing import Self

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array
from shapewright.geometry import LANDMARK_WEIGHT

from .leeway import costs_against_others
from .rigid import ANGLES, own_headings, proposals, rigid_costs
from .template import BROAD, WARPED, Template, at_places, describe_all, marks_of
from .tracks import Outlines

STIFFNESS = 0.3  # the weight of stretch in the cost of a placement
RIDGE = 3.0  # times the median squared residual
LEAN = 0.6  # radians from upright that still count as upright


@attrs.frozen(eq=False)
class Placed:
    """Outlines that run as a template does, with for each track the places (n, m + 1) that match
    it, the unit `turn` (n,) that brings them onto it, and the `residuals` (n, f) that remain.

    `broad` is the same with less weight on tangents, from which mirror images are told.
    `overruled` is the greatest factor by which being upright outweighed a better fit.
    """

    outlines: Outlines
    warps: tuple[Array, ...]
    turn: Array
    residuals: Array
    broad: Array
    overruled: float = 1.0

    def __getitem__(self, rows: Array) -> Self:
        warps = tuple(warp[rows] for warp in self.warps)
        return type(self)(
            self.outlines[rows], warps, self.turn[rows], self.residuals[rows], self.broad[rows]
        )


def place(
    outlines: Outlines, template: Template, start: sw.Start, as_a_set: bool = False
) -> Placed:
    """Return the best placement of each shape, as it is handed.

    `as_a_set`, each then chooses again, excused for departing from the template as the others do.
    """
    template = template.coarse
    headings = own_headings(outlines)
    costs, choices = rigid_costs(outlines, template, headings)
    rows, angles = proposals(costs, template.upright > 1)
    tried = outlines[rows]
    tracks = []
    for track, (reverse, shifts) in zip(tried.tracks, choices, strict=True):
        tracks.append(track.reversed(reverse[rows, angles]).restarted(shifts[rows, angles]))
    tried = attrs.evolve(tried, tracks=tuple(tracks))
    placed = warped(tried, headings[rows] * np.exp(1j * ANGLES[angles]), template, start)
    costs = template.leeway.cost(placed.residuals) + 1e-6
    doubt = np.where(np.abs(np.angle(placed.turn)) > LEAN, template.upright, 1)
    firsts = np.unique(rows, return_index=True)[1]
    best = np.lexsort([costs * doubt, rows])[firsts]
    if as_a_set:
        costs = costs_against_others(placed.residuals[best], RIDGE, placed.residuals, rows) + 1e-6
        best = np.lexsort([costs * doubt, rows])[firsts]
    overruled = costs[best] / np.minimum.reduceat(costs, firsts)
    return attrs.evolve(placed[best], overruled=float(overruled.max()))


def warped(outlines: Outlines, turn: Array, template: Template, start: sw.Start) -> Placed:
    """Warp outlines that already run the right way, and correct their turn."""
    marks = np.sqrt(LANDMARK_WEIGHT) * marks_of(outlines)
    own = [np.nan_to_num(marks)]
    usual = [np.sqrt(LANDMARK_WEIGHT) * template.marks * np.isfinite(marks)]
    warps, strains = [], []
    tracks = outlines.tracks, describe_all(outlines, template), template.curves, template.shares
    for track, described, curve, share in zip(*tracks, strict=True):
        warp = smoothed(
            start.warps(described * turn[:, None, None], curve, track.closed), track.closed
        )
        spans, even = np.diff(warp), 1 / (warp.shape[1] - 1)
        # A point counts by the length that it stands for, on the outline and on the template.
        weights = np.zeros(warp.shape)
        weights[:, 1:] = spans + even
        weights[:, :-1] += spans + even
        roots = np.sqrt(share * weights / 4)[:, None] * WARPED
        own.append((roots * at_places(described, warp, track.closed)).reshape(len(warp), -1))
        usual.append((roots * curve).reshape(len(warp), -1))
        strains.append(np.sqrt(share * STIFFNESS) * (np.sqrt(spans) - np.sqrt(even)))
        warps.append(warp)
    found, wanted = np.hstack(own), np.hstack(usual)
    turn = np.exp(1j * np.angle(np.vecdot(found, wanted)))
    gaps = found * turn[:, None] - wanted
    channels = [(BROAD / WARPED).repeat(curve.shape[1]) for curve in template.curves]
    broad, strain = gaps * np.concatenate([np.ones(marks.shape[1]), *channels]), np.hstack(strains)
    residuals = np.hstack([gaps.view(float), strain])
    return Placed(
        outlines, tuple(warps), turn, residuals, np.hstack([broad.view(float), 0.4 * strain])
    )


def smoothed(warps: Array, closed: bool) -> Array:
    """Even out the steps that a grid leaves in warps, and keep every span open."""
    spans = np.diff(warps)
    ends = (spans[:, -1:], spans[:, :1]) if closed else (spans[:, :1], spans[:, -1:])
    spans = np.hstack([ends[0], spans, ends[1]])
    spans = (spans[:, :-2] + 2 * spans[:, 1:-1] + spans[:, 2:]) + 0.1 / spans.shape[1]
    evened = np.hstack([np.zeros((len(spans), 1)), spans.cumsum(axis=1)])
    evened /= evened[:, -1:]
    return evened + (warps - evened).mean(axis=1, keepdims=True) if closed else evened
