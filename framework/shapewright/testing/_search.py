"""The laws of the parts of the search for corresponding points."""

from functools import partial
from typing import Any

import numpy as np

from .. import geometry
from .._arrays import Array
from .._interfaces.search import Guide, Penalty, Start
from ._laws import EXACT, Laws

TURN = np.exp(0.7j)
GRID = 0.02  # of the length: the tolerance for a warp, which may be found on a grid


def check_guide(guide: Any) -> None:
    """Check that it `turns` as it says, and depends on neither the start nor the sampling."""
    chosen = Guide.resolve(guide)
    laws = Laws(chosen)
    for closed in True, False:
        along = partial(_along, chosen, closed)
        points = _outlines(512 + (not closed), closed)
        values = laws.call(chosen.along, points, closed, 1 / 512)
        laws.array(values, points.shape, "the result of `along`")
        law = "form: the values are complex if it `turns`, and otherwise real"
        laws.require(np.iscomplexobj(values) == chosen.turns, law)
        laws.independent(along, points, EXACT)
        law = "symmetry: the values turn with the shape if it `turns`, and otherwise stay"
        laws.close(along(points * TURN), values * (TURN if chosen.turns else 1), law)
        law = "invariance: twice as many points give much the same values"
        laws.close(along(points[:, ::2].copy())[:, 8:-8], values[:, ::2][:, 8:-8], law, 0.1)
        if closed:
            law = "invariance: where a closed outline starts makes no difference"
            laws.close(along(np.roll(points, 50, axis=1)), np.roll(values, 50, axis=1), law)


def check_start(start: Any) -> None:
    """Check that warps rise and cover the outline, and that a shape matches itself unwarped."""
    chosen = Start.resolve(start)
    laws = Laws(chosen)
    for closed in True, False:
        points = _outlines(192 + (not closed), closed)
        points = np.hstack([points, points[:, :1]]) if closed else points
        outlines = np.stack([points, np.exp(1j * np.angle(np.gradient(points, axis=1)))], axis=1)
        template = outlines[0, :, ::3].copy()
        warps = laws.call(chosen.warps, outlines, template, closed)
        laws.array(warps, (len(points), 65), "the result of `warps`")
        laws.require((np.diff(warps) >= 0).all(), "order: a warp never falls")
        ends = warps[:, [0, -1]] - closed * warps[:, :1]
        law = "cover: a warp runs from 0 to 1, or once round a closed outline"
        laws.close(ends, np.tile([0, 1], (len(warps), 1)), law, 1e-6)
        law = "identity: the template matches itself with no warp"
        laws.close(warps[0], np.linspace(0, 1, 65), law, GRID)
        law = "invariance: turning the outlines and the template together makes no difference"
        laws.close(chosen.warps(outlines * TURN, template * TURN, closed), warps, law, GRID)
        laws.independent(partial(chosen.warps, template=template, closed=closed), outlines, GRID)


def check_penalty(penalty: Any) -> None:
    """Check both gradients, and that each warp is charged on its own."""
    chosen = Penalty.resolve(penalty)
    laws = Laws(chosen)
    spans = laws.rng.dirichlet(np.full(8, 10), size=5)
    warps = np.hstack([np.zeros((5, 1)), spans.cumsum(axis=1)])
    mean, pull = warps.mean(axis=0), laws.rng.normal(size=5)
    values, own, shared = laws.call(chosen.__call__, warps, mean)
    laws.array(values, (5,), "the value")
    laws.independent(lambda some: chosen(some, mean)[0], warps, EXACT)
    what = "the gradient in the warps"
    own = pull[:, None] * laws.array(own, warps.shape, what)
    laws.gradient(lambda moved: pull @ chosen(moved, mean)[0], warps, own, what)
    what = "the gradient in the mean"
    shared = pull @ laws.array(shared, warps.shape, what)
    laws.gradient(lambda moved: pull @ chosen(warps, moved)[0], mean, shared, what)


def _along(guide: Guide, closed: bool, points: Array) -> Array:
    return guide.along(points, closed, 1 / (points.shape[1] - (not closed)))


def _outlines(count: int, closed: bool) -> Array:
    """Return four smooth outlines (4, count) of RMS radius 1, at equal steps of length."""
    angles = np.linspace(0, 2 * np.pi if closed else 5, 8000, endpoint=not closed)
    lobes = np.cos(3 * angles + np.arange(4)[:, None] / 4) / 5 + np.sin(2 * angles) / 8
    lines = geometry.as_real((1 + lobes) * np.exp(1j * angles))
    moved, _, radii = geometry.centred(
        np.array([geometry.resample(z, count, closed) for z in lines])
    )
    return np.asarray(moved @ [1, 1j] / radii[:, None])
