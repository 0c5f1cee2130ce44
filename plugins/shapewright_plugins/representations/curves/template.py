"""Learns the mean shape that outlines are placed against, and which of them are mirror images."""

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array

from . import placement
from .placement import ANGLES, FINER, Placed, Template, place
from .tracks import Outlines

SPANS = 96  # of the template, over all its tracks
CANDIDATES = 32  # for the first template
ROUNDS = 3
EVIDENT = 4.0  # standard errors by which the given orientation must beat chance
OUTLIER = 2.0  # times the median cost
FEWEST = 5  # shapes, to call any of them an outlier


def learn_template(
    outlines: Outlines, start: sw.Start, mirror: bool
) -> tuple[Template, Placed, float]:
    """Return the template, the shapes placed on it, and the cost above which a shape is tried in
    the mirror: infinite unless the set is clearly handed.
    """
    template = _upright(outlines, _most_central(outlines))
    for _ in range(ROUNDS - 1):
        placed = place(outlines, template, start)
        template = _as_most_run(averaged(placed, template), placed)
    placed, limit = place(outlines, template, start), np.inf
    if mirror and len(outlines) >= FEWEST:
        placed, limit = _handed(placed, template, start)
    return averaged(placed, template), placed, limit


def _as_most_run(template: Template, placed: Placed) -> Template:
    """Let open tracks run the way that most were listed."""
    curves = tuple(
        placement.backwards(curve) if track.free and track.extent.sum() < 0 else curve
        for curve, track in zip(template.curves, placed.outlines.tracks, strict=True)
    )
    return attrs.evolve(template, curves=curves)


def _handed(placed: Placed, template: Template, start: sw.Start) -> tuple[Placed, float]:
    """A set is clearly handed if the mirror images of its ordinary shapes would be outliers."""
    limit = OUTLIER * float(np.median(placed.cost)) + 1e-3
    ordinary = np.argsort(placed.cost)[: len(placed.cost) * 3 // 4]
    few = placed.outlines[ordinary[:: -(-len(ordinary) // 8)]]
    if np.quantile(place(few.mirror(np.ones(len(few), bool)), template, start).cost, 0.25) < limit:
        return placed, np.inf
    return with_mirror_images(placed, template, start, limit), limit


def with_mirror_images(placed: Placed, template: Template, start: sw.Start, limit: float) -> Placed:
    """Mirror the shapes that cost more than `limit` and become ordinary in the mirror."""
    n, odd = len(placed.cost), np.flatnonzero(placed.cost > limit)
    if not odd.size:
        return placed
    tried = place(placed.outlines[odd].mirror(np.ones(len(odd), bool)), template, start)
    which = np.zeros(n, bool)
    which[odd] = tried.cost < placed.cost[odd] / OUTLIER * np.where(tried.cost < limit, 1.4, 1)
    return place(placed.outlines.mirror(which), template, start) if which.any() else placed


def _most_central(outlines: Outlines) -> Template:
    """Return the shape whose longest track is rigidly nearest to the others'."""
    shares = outlines.shares()
    total = SPANS * np.sqrt(len(shares))
    spans = np.maximum(np.rint(total * shares / 4).astype(int), 1) * 4
    curves = [
        placement.describe(outlines, track, FINER * count, share)[..., ::FINER]
        for track, count, share in zip(outlines.tracks, spans, shares, strict=True)
    ]
    track, longest = outlines.tracks[shares.argmax()], curves[shares.argmax()][..., ::2]
    few = np.arange(len(outlines))[:: -(-len(outlines) // CANDIDATES)]
    fits = placement.correlations(longest[few, None], longest[few], track.closed, track.free)
    best = few[np.median(np.abs(fits).max(axis=(2, 3)), axis=0).argmax()]
    marks = np.nan_to_num(placement.marks_of(outlines)[best])
    return Template(tuple(curve[best] for curve in curves), shares, marks)


def _upright(outlines: Outlines, template: Template) -> Template:
    """If one and the same turn suits the shapes far better than chance, adopt that orientation."""
    costs = placement.rigid_costs(outlines, template)[0]
    ranks = (costs.argsort(axis=1).argsort(axis=1) + 0.5) / len(ANGLES)
    usual = ranks.mean(axis=0).argmin()
    if (0.5 - ranks[:, usual].mean()) * np.sqrt(12 * (len(ranks) - 1)) < EVIDENT:
        return template
    if np.median(ranks[:, usual]) > 0.2:
        return template
    return attrs.evolve(template.turned(np.exp(-1j * ANGLES[usual])), upright=True)


def averaged(placed: Placed, template: Template) -> Template:
    """Return the mean of the placed shapes, at equal steps of their mean arc length."""
    outlines, turn = placed.outlines, placed.turn
    curves = []
    tracks = outlines.tracks, placement.describe_all(outlines, template), placed.warps
    for track, described, warps in zip(*tracks, strict=True):
        mean = warps.mean(axis=0)
        steps = np.linspace(0, 1, (described.shape[2] - 1) // FINER + 1)
        matched = placement.at_places(described, warps @ hats(steps, mean - mean[0]), track.closed)
        curves.append(np.tensordot(turn, matched, 1) / len(turn))
    marks = placement.marks_of(outlines) * turn[:, None]
    marks = np.nansum(marks, axis=0) / np.isfinite(marks).sum(axis=0).clip(1)
    result = attrs.evolve(template, curves=tuple(curves), marks=marks)
    return result.turned(np.exp(-1j * np.angle(turn.sum()))) if template.upright else result


def hats(places: Array, nodes: Array) -> Array:
    """Return the matrix (k, m) that interpolates values at `nodes` (k,) linearly to `places`."""
    index = np.interp(places, nodes, np.arange(len(nodes)))
    return np.asarray(np.maximum(1 - np.abs(index - np.arange(len(nodes))[:, None]), 0))
