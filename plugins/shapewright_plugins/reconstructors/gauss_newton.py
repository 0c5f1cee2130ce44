"""The weighted fit to chords, by Gauss-Newton steps that share one factorisation."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array, geometry
from shapewright.runtime import kernel

from .classical_mds import principal_axes, rough_scaling
from .stress import WeightedFit

MEMORY = 8  # secant corrections that are kept
RIDGE = 0.1  # share of a point's stiffness added in every direction, as shapes bend from the mean
SUFFICIENT = 1e-4  # share of the promised gain that a step must deliver
ROUNDING = 1e-14  # of the stress, as a share of the RMS misfit


class _Plan(NamedTuple):
    """What all the shapes of a space share."""

    weights: Array
    axes: Array
    probes: Array
    inverse: Array


_plans: WeakKeyDictionary[sw.ShapeSpace, dict["GaussNewton", _Plan]] = WeakKeyDictionary()


@attrs.frozen
class GaussNewton(WeightedFit):
    """The minimum that `stress` finds, for chords only and far sooner.

    The Gauss-Newton matrix JᵀWJ is inverted once, at the mean shape, and each shape corrects it
    by its own secants, as L-BFGS does. So a step costs O(p²), not O(p³). A shape is done when a
    step would move its points by less than `tolerance` of the mean RMS radius.
    """

    name = "gauss-newton"
    iterations: int = sw.option(2000)
    tolerance: float = sw.option(1e-9)

    @property
    def requires(self) -> frozenset[str]:
        return frozenset({"chord lengths"})

    def fit(self, features: Array, like: Array, space: sw.ShapeSpace) -> Array:
        plan, masses = self._plan(space), np.array(space.context.weights)
        points = rough_scaling(like / space.unit, plan.axes, plan.probes, masses)
        n, _, p = points.shape
        _descend(
            points.reshape(n, -1),
            np.divide(features, space.unit, order="C", dtype=float),
            plan.weights,
            masses if "scale" in space.representation.ignores else masses[:0],
            plan.inverse,
            p,
            int(self.iterations),
            float(self.tolerance),
            np.zeros((2 * MEMORY + 5, 3 * p)),
        )
        return np.multiply(points.mT, space.unit, order="C")

    def _plan(self, space: sw.ShapeSpace) -> _Plan:
        plans = _plans.setdefault(space, {})
        if self not in plans:
            weights, (axes, probes) = self.weights(space), principal_axes(space)
            axes = axes / space.unit
            plans[self] = _Plan(weights, axes, probes, _inverse_stiffness(axes, weights))
        return plans[self]


def _inverse_stiffness(axes: Array, weights: Array) -> Array:
    """Invert JᵀWJ (d·p, d·p) at the points `axes` (d, p), made firm against rigid motion."""
    d, p = axes.shape
    table = np.zeros((p, p))
    table[~np.tri(p, dtype=bool)] = weights
    table += table.T
    units = axes[:, :, None] - axes[:, None, :]
    units /= np.maximum(np.linalg.norm(units, axis=0), 1e-12)
    matrix = -np.einsum("aij,bij->aibj", units * table, units, order="C")
    matrix[:, range(p), :, range(p)] -= matrix.sum(axis=3).swapaxes(0, 1)
    matrix = matrix.reshape(d * p, d * p)
    root = np.tile(np.sqrt(table.sum(axis=1) / d + 1e-150), d)[:, None]
    turns = (geometry.rotation_generators(d) @ axes).reshape(-1, d * p)
    rigid = root * np.linalg.qr(root * np.vstack([np.eye(d).repeat(p, axis=1), turns]).T)[0]
    matrix += rigid @ rigid.T
    matrix[np.diag_indices(d * p)] += RIDGE * root[:, 0] ** 2
    return np.linalg.inv(matrix)


@kernel
def _half_stress(x: Array, lengths: Array, weights: Array, masses: Array, gradient: Array) -> float:
    """Return half the stress at x (3·p,), and fill in its gradient.

    With `masses`, the points count as if scaled to RMS radius 1 under them.
    """
    p = len(x) // 3
    scale = 1.0
    if len(masses):
        square = 0.0
        for axis in range(3):
            centre = 0.0
            for i in range(p):
                centre += masses[i] * x[axis * p + i]
            for i in range(p):
                x[axis * p + i] -= centre
                square += masses[i] * x[axis * p + i] ** 2
        scale = 1 / np.sqrt(square)
    for k in range(3 * p):
        gradient[k] = 0.0
    value, first = 0.0, 0
    for i in range(p - 1):
        xs, ys, zs = x[i + 1 : p], x[p + i + 1 : 2 * p], x[2 * p + i + 1 :]
        gx, gy, gz = gradient[i + 1 : p], gradient[p + i + 1 : 2 * p], gradient[2 * p + i + 1 :]
        wanted, weight = lengths[first:], weights[first:]
        xi, yi, zi, fx, fy, fz = x[i], x[p + i], x[2 * p + i], 0.0, 0.0, 0.0
        for j in range(len(xs)):
            dx, dy, dz = xi - xs[j], yi - ys[j], zi - zs[j]
            length = np.sqrt(dx * dx + dy * dy + dz * dz + 1e-300)
            misfit = length * scale - wanted[j]
            value += weight[j] * misfit * misfit
            force = weight[j] * misfit * scale / length
            fx, fy, fz = fx + force * dx, fy + force * dy, fz + force * dz
            gx[j] -= force * dx
            gy[j] -= force * dy
            gz[j] -= force * dz
        gradient[i] += fx
        gradient[p + i] += fy
        gradient[2 * p + i] += fz
        first += len(xs)
    if len(masses):
        growth = _dot(gradient, x, 3 * p) * scale * scale
        for k in range(3 * p):
            gradient[k] -= growth * masses[k % p] * x[k]
    return value / 2


@kernel
def _dot(a: Array, b: Array, count: int) -> float:
    total = 0.0
    for k in range(count):
        total += a[k] * b[k]
    return total


@kernel
def _descend(
    points: Array,
    lengths: Array,
    weights: Array,
    masses: Array,
    inverse: Array,
    p: int,
    iterations: int,
    tolerance: float,
    work: Array,
) -> None:
    """Move each row of `points` (n, d·p) to its minimum. In `work`, 2-D points have z = 0."""
    v = points.shape[1]
    trial, gradient, new_gradient, step, pull = work[0], work[1], work[2], work[3], work[4]
    steps, changes, sizes = work[5 : 5 + MEMORY], work[5 + MEMORY :], np.empty(MEMORY)
    for s in range(len(points)):
        x, value, promised, share, count = points[s], np.inf, 0.0, 0.0, 0
        for k in range(v):
            step[k] = gradient[k] = 0.0
        for _ in range(iterations):
            for k in range(v):
                trial[k] = x[k] - share * step[k]
            new_value = _half_stress(trial, lengths[s], weights, masses, new_gradient)
            if not new_value <= value - SUFFICIENT * share * promised + ROUNDING * np.sqrt(value):
                share /= 4
                if share < 1e-10:
                    break
                continue
            curvature = share * (promised - _dot(step, new_gradient, v))
            if curvature > 0:
                factor = 1 / np.sqrt(curvature)
                for k in range(v):
                    steps[count % MEMORY, k] = -share * step[k] * factor
                    changes[count % MEMORY, k] = (new_gradient[k] - gradient[k]) * factor
                count += 1
            # Where the stress curves downwards, as on leaving a saddle, stride out.
            value, share = new_value, 1.0 if curvature > 0 else max(2 * share, 1.0)
            for k in range(v):
                x[k] = trial[k]
                gradient[k] = pull[k] = new_gradient[k]
            oldest = max(count - MEMORY, 0)
            for age in range(count - 1, oldest - 1, -1):
                slot = age % MEMORY
                size = sizes[slot] = _dot(steps[slot], pull, v)
                for k in range(v):
                    pull[k] -= size * changes[slot, k]
            for k in range(v):
                step[k] = _dot(inverse[k], pull, v)
            for age in range(oldest, count):
                slot = age % MEMORY
                size = sizes[slot] - _dot(changes[slot], step, v)
                for k in range(v):
                    step[k] += size * steps[slot, k]
            promised = _dot(step, gradient, v)
            if _dot(step, step, v) < p * tolerance**2:
                break
