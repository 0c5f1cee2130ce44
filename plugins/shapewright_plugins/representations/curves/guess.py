"""Everything that comes before the search: placing, cutting and the first warps."""

from typing import TYPE_CHECKING, Self

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array
from shapewright.geometry import as_real

from . import anchors
from .averaging import averaged, learn_template
from .mirrors import Hand
from .objective import Problem
from .placement import Placed, place, warped
from .tables import Table
from .template import Template
from .terms import GuidesTerm, PointsTerm
from .tracks import Outlines
from .warps import Sampling, Warps, hats, sampling

if TYPE_CHECKING:
    from .curves import Curves

ENTRIES = 2  # in the tables, for each point at which guides are read


@attrs.frozen(eq=False)
class Guess:
    """Gives any outline its handedness, direction, start and first warp.

    whole: the template of the uncut outlines.
    hand: how mirror images are told against it.
    cuts: where anchors cut the outlines, as `anchors.plan_cuts` gives it.
    template: that of the tracks after cutting.
    """

    curves: "Curves"
    whole: Template
    hand: Hand
    cuts: Array
    template: Template

    @classmethod
    def learn(cls, curves: "Curves", outlines: Outlines, mirror: bool) -> tuple[Self, Placed]:
        whole, placed, hand = learn_template(outlines, curves.placement, mirror)
        cuts, template = anchors.plan_cuts(placed.outlines), whole
        if outlines.anchors.size:
            cut = anchors.cut(placed.outlines, cuts)
            template, placed, _ = learn_template(cut, curves.placement, mirror=False)
        guess = cls(curves, whole, hand, cuts, averaged(placed, template))
        return guess, guess._started(placed)

    def __call__(self, outlines: Outlines) -> Placed:
        how = self.curves.placement
        placed = self.hand.corrected(place(outlines, self.whole, how), self.whole, how)
        if outlines.anchors.size:
            placed = place(anchors.cut(placed.outlines, self.cuts), self.template, how)
        return self._started(placed)

    def _started(self, placed: Placed) -> Placed:
        tracks = tuple(
            track.restarted(warps.mean(axis=1) - 0.5) if track.closed else track
            for track, warps in zip(placed.outlines.tracks, placed.warps, strict=True)
        )
        outlines = attrs.evolve(placed.outlines, tracks=tracks)
        return warped(outlines, placed.turn, self.template, self.curves.start)

    def sampling(self, outlines: Outlines, count: int) -> tuple[Warps, Sampling]:
        """Lay out the nodes and `count` points. Shapes of several parts get more of both."""
        owners = self.cuts[:, 0]
        closed, rings = np.array([(track.closed, track.ring) for track in outlines.tracks]).T
        more = np.sqrt(owners[-1] + 1)
        warps = Warps(closed, self.template.shares, self.curves.spans * more)
        rings = rings[np.unique(owners, return_index=True)[1]]
        return warps, sampling(warps, owners, rings, count * more)

    def problem(self, outlines: Outlines) -> Problem:
        curves = self.curves
        warps, coarse = self.sampling(outlines, curves.search_points)
        _, fine = self.sampling(outlines, max(curves.guide_points, curves.search_points))
        guides = sorted(curves.guides, key=lambda guide: not guide.turns)
        positions, guided = [], []
        for track, run, share in zip(outlines.tracks, fine.tracks, warps.shares, strict=True):
            steps = ENTRIES * (run.stop - run.start)
            line = outlines.normalised(track.at(np.arange(steps + 1 - track.closed) / steps))
            positions.append(as_real(line))
            guided.append([_channels(guide, line, track.closed, share / steps) for guide in guides])
        terms: list[PointsTerm | GuidesTerm] = []
        terms.append(PointsTerm(Table.of(positions, warps.closed, coarse), curves.points))
        if guides:
            table = Table.of([np.concatenate(g, axis=2) for g in guided], warps.closed, fine)
            terms.append(GuidesTerm(table, sum(guide.turns for guide in guides)))
        return Problem(tuple(terms), curves.penalties, warps)


def _channels(guide: sw.Guide, line: Array, closed: bool, spacing: float) -> Array:
    """Return a guide's values (n, m, 1 or 2). The kernels that read them check no bounds."""
    values = np.asarray(guide.along(line, closed, spacing))
    if values.shape != line.shape or not np.isfinite(values).all():
        raise sw.StrategyError(
            f"The guide {guide.label!r} must give one finite value for each point: "
            f"array shape {line.shape}. It gave {values.shape}, "
            f"of which {np.count_nonzero(~np.isfinite(values))} are not finite."
        )
    if np.iscomplexobj(values) != guide.turns:
        raise sw.StrategyError(
            f"The guide {guide.label!r} gives {values.dtype} values, but its `turns` is "
            f"{guide.turns}. Make that True for complex vectors and False for plain numbers."
        )
    return as_real(values) if guide.turns else values[..., None].astype(float, copy=False)


def first_nodes(placed: Placed, warps: Warps, mean: Array | None = None) -> Array:
    """Read the placed warps at the nodes of the mean warp, by default the identity."""
    blocks = []
    for run, places in zip(warps.tracks, placed.warps, strict=True):
        at = np.linspace(0, 1, run.stop - run.start) if mean is None else mean[run] - mean[run][0]
        blocks.append(places @ hats(at, np.linspace(0, 1, places.shape[1])))
    return np.hstack(blocks)
