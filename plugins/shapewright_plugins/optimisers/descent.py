"""Line-search descent on many independent problems in step."""

import numpy as np

import shapewright as sw
from shapewright import Array

SUFFICIENT = 1e-4  # share of the promised gain that a step must deliver
SMALLEST = 1e-10  # share of a full step below which nothing more can be gained
FIRST = 0.1  # length of the first step
PATIENCE = 2  # small gains in a row that end the descent


def descend(
    objectives: sw.Objectives, starts: Array, iterations: int, tolerance: float, memory: int
) -> list[sw.Minimum]:
    """Minimise each row's problem by L-BFGS, which with no `memory` is steepest descent.

    Each iteration tries one point for each row, and each row has its own step length and stops
    by itself, so its result does not depend on the other rows. A row stops when its steps gain
    less than `tolerance` of its value.
    """
    rows: Array = np.arange(len(starts))
    x: Array = np.array(starts, float)
    value, gradient = objectives(x, rows)
    pairs: list[tuple[Array, Array]] = []
    scale = FIRST / np.maximum(np.linalg.norm(gradient, axis=1), 1e-150)
    share: Array = np.ones(len(x))
    idle: Array = np.zeros(len(x), int)
    found: dict[int, sw.Minimum] = {}
    for iteration in range(1, iterations + 1):
        step = -share[:, None] * _inverse_hessian_times(gradient, pairs, scale)
        new_value, new_gradient = objectives(x + step, rows)
        gain, promised = value - new_value, -np.vecdot(step, gradient)
        good = gain >= SUFFICIENT * promised
        change = new_gradient - gradient
        curvature = np.vecdot(step, change)
        curved = good & (curvature > 0)
        scale[curved] = curvature[curved] / np.vecdot(change, change)[curved]
        if memory:
            unit = (curved / np.sqrt(np.where(curved, curvature, 1)))[:, None]
            pairs = [
                (step * unit, np.where(curved[:, None], change, 0) * unit),
                *pairs[: memory - 1],
            ]
        idle = np.where(good, (idle + 1) * (gain <= tolerance * np.abs(value)), idle)
        share = np.where(curved, 1, np.where(good, 2 * share, share / 4))
        x = x + step * good[:, None]
        value, gradient = (
            np.where(good, new_value, value),
            np.where(good[:, None], new_gradient, gradient),
        )
        settled = (idle >= PATIENCE) | (share < SMALLEST)
        if (done := settled | (iteration == iterations)).any():
            for i in np.flatnonzero(done):
                found[rows[i]] = sw.Minimum(x[i], float(value[i]), iteration, bool(settled[i]))
            left = np.flatnonzero(~done)
            pairs = [(a.take(left, 0), b.take(left, 0)) for a, b in pairs]
            rows, x, value, gradient, scale, share, idle = (
                a.take(left, 0) for a in (rows, x, value, gradient, scale, share, idle)
            )
        if not rows.size:
            break
    return [found[row] for row in range(len(starts))]


def _inverse_hessian_times(vector: Array, pairs: list[tuple[Array, Array]], scale: Array) -> Array:
    """The two-loop recursion, for pairs stored newest first with step·change = 1, or else zero."""
    sizes = []
    for step, change in pairs:
        sizes.append(np.vecdot(step, vector))
        vector = vector - sizes[-1][:, None] * change
    vector = vector * scale[:, None]
    for (step, change), size in zip(pairs[::-1], sizes[::-1], strict=True):
        vector += (size - np.vecdot(change, vector))[:, None] * step
    return vector
