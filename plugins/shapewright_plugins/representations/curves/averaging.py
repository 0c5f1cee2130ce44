"""Learns the mean shape that outlines are placed against, and which of them are mirror images."""

import attrs
import numpy as np

import shapewright as sw

from . import rigid
from .leeway import Leeway
from .mirrors import Hand
from .placement import Placed, place
from .template import FINER, Template, at_places, backwards, describe, describe_all, marks_of
from .tracks import Outlines
from .warps import hats

SPANS = 128  # of the template, over all its tracks
CANDIDATES = 32  # for the first template
ROUNDS = 3
EVIDENT = 4.0  # standard errors by which the given orientation must beat chance
MAJORITY = 0.5  # the lead, as a share of all, that makes one clear
UPRIGHT = 6.0  # the most that being upright may outweigh
RIDGE = 0.03  # times the median squared residual


def learn_template(
    outlines: Outlines, start: sw.Start, mirror: bool
) -> tuple[Template, Placed, Hand]:
    """Return the template, the shapes placed on it, and how to tell mirror images."""
    template = _upright(outlines, _most_central(outlines))
    for _ in range(ROUNDS - 1):
        placed = place(outlines, template, start, as_a_set=True)
        template = _as_most_run(averaged(placed, template), placed)
    placed = place(outlines, template, start, as_a_set=True)
    hand = Hand.learn(placed, template, start) if mirror else Hand()
    placed = hand.corrected(placed, template, start)
    # Later shapes may come turned, so trust orientation little further than this set needed.
    upright = min(1.3 * placed.overruled, template.upright)
    leeway = Leeway.of(placed.residuals, RIDGE)[0]
    return attrs.evolve(template, upright=upright, leeway=leeway), placed, hand


def _as_most_run(template: Template, placed: Placed) -> Template:
    """Let open tracks run as a clear majority were listed, and otherwise anticlockwise."""
    curves = []
    for curve, track in zip(template.curves, placed.outlines.tracks, strict=True):
        vote = np.sign(track.extent).mean()
        way = vote if abs(vote) > MAJORITY else np.vecdot(curve[0], curve[1]).imag
        curves.append(backwards(curve) if track.free and way < 0 else curve)
    return attrs.evolve(template, curves=tuple(curves))


def _most_central(outlines: Outlines) -> Template:
    """Return the shape whose longest track is rigidly nearest to the others'."""
    shares = outlines.shares()
    total = SPANS * np.sqrt(len(shares))
    spans = np.maximum(np.rint(total * shares / 4).astype(int), 1) * 4
    curves = [
        describe(outlines, track, FINER * count, share)[..., ::FINER]
        for track, count, share in zip(outlines.tracks, spans, shares, strict=True)
    ]
    track, longest = outlines.tracks[shares.argmax()], curves[shares.argmax()][..., ::2]
    few = np.arange(len(outlines))[:: -(-len(outlines) // CANDIDATES)]
    fits = rigid.correlations(longest[few, None], longest[few], track.closed, track.free)
    best = few[np.median(np.abs(fits).max(axis=(2, 3)), axis=0).argmax()]
    marks = np.nan_to_num(marks_of(outlines)[best])
    template = Template(tuple(curve[best] for curve in curves), shares, marks)
    return template.turned(rigid.own_headings(outlines)[best])


def _upright(outlines: Outlines, template: Template) -> Template:
    """If one and the same turn suits the shapes far better than chance, adopt that orientation."""
    costs = rigid.rigid_costs(outlines, template.coarse, np.ones(len(outlines)))[0]
    ranks = (costs.argsort(axis=1).argsort(axis=1) + 0.5) / len(rigid.ANGLES)
    usual = ranks.mean(axis=0).argmin()
    if (0.5 - ranks[:, usual].mean()) * np.sqrt(12 * (len(ranks) - 1)) < EVIDENT:
        return template
    if np.median(ranks[:, usual]) > 0.2:
        return template
    return attrs.evolve(template.turned(np.exp(-1j * rigid.ANGLES[usual])), upright=UPRIGHT)


def averaged(placed: Placed, template: Template) -> Template:
    """Return the mean of the placed shapes, at equal steps of their mean arc length."""
    outlines, turn = placed.outlines, placed.turn
    curves = []
    tracks = outlines.tracks, describe_all(outlines, template), placed.warps
    for track, described, warps in zip(*tracks, strict=True):
        mean = warps.mean(axis=0)
        steps = np.linspace(0, 1, (described.shape[2] - 1) // FINER + 1)
        matched = at_places(described, warps @ hats(steps, mean - mean[0]), track.closed)
        curves.append(np.tensordot(turn, matched, 1) / len(turn))
    marks = marks_of(outlines) * turn[:, None]
    marks = np.nansum(marks, axis=0) / np.isfinite(marks).sum(axis=0).clip(1)
    result = attrs.evolve(template, curves=tuple(curves), marks=marks, leeway=Leeway())
    return result.turned(np.exp(-1j * np.angle(turn.sum()))) if template.upright > 1 else result
