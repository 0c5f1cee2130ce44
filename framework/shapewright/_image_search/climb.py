"""Moves shapes uphill on the evidence of an image, under the prior.

Each response, as a likelihood, is smoothed by a Gaussian. The mean and covariance of their product
give the slope and curvature of the smoothed log likelihood, and so a Gaussian about where the
point lies: narrow across an edge, wide along it. Pose and shape are then a linear least-squares
fit. The smoothing is narrowed from step to step.
"""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from .._arrays import Array
from ..runtime import kernel
from .levels import Level
from .prior import POSE, Prior, Upright, poses

BOUND = 4.0  # standard deviations in any one direction of the prior
EARLIER = 0.4  # the weight of a coarser level, which saw some of the same pixels
SETTLED = 1.0  # cells of smoothing, at the last step and for evidence from an earlier level


@attrs.frozen(eq=False)
class Evidence:
    """`likelihoods` (m, rows, columns) of a level's probes, at origin + axis · (column + i·row)."""

    level: Level
    likelihoods: Array
    origins: Array
    axes: Array

    def about(self, shapes: Array, smoothing: float) -> tuple[Array, Array, Array]:
        """Return, for each of `shapes` (h, p) and each probe, the smoothed log likelihood (h, m),
        and two whitened measurements (h, m, 2): Re(gauge · point) should be the reading.
        """
        size = (len(shapes), len(self.likelihoods))
        logs, gauges, readings = np.empty(size), np.empty((*size, 2), complex), np.empty((*size, 2))
        bell = np.empty(2 * int(2.5 * smoothing + 0.5) + 1)
        grids = self.likelihoods, self.origins, self.axes
        _measure(*grids, shapes.take(self.level.probes, 1), smoothing, bell, logs, gauges, readings)
        return logs, gauges, readings

    def support(self, shapes: Array) -> Array:
        """Return the log likelihood (h,) of each of `shapes` (h, p)."""
        return np.asarray(self.about(shapes, SETTLED)[0] @ self.level.weights)

    def clarity(self, points: Array) -> float:
        """Return a soft minimum, over the probes, of how far the response at the point exceeds
        the mean of its grid, in units of the responses' spread.
        """
        responses = np.log(self.likelihoods).reshape(len(self.likelihoods), -1)
        heights = self.about(points[None], SETTLED)[0][0] - responses.mean(axis=1)
        spread = np.sqrt(responses.var(axis=1).mean()) + 0.01
        return float(-np.log(np.exp(-2 * heights / spread).mean()) / 2)


def climb(
    shapes: Array,
    evidence: Sequence[Evidence],
    smoothings: Sequence[float],
    prior: Prior,
    upright: Upright,
    directions: int | None = None,
) -> tuple[Array, Array]:
    """Return the shapes (h, p) after a step for each smoothing, and their costs (h,) in the prior.

    The smoothings are for the last evidence. Only the first `directions` of the prior are used.
    """
    basis, mean = prior.basis[:directions], prior.layout.mean
    axes, centres = poses(mean, shapes)
    bases = centres[:, None] + axes[:, None] * mean
    slopes = np.ascontiguousarray(basis.T)

    def equations(one: Evidence, smoothing: float, weight: float = 1) -> Array:
        """Return (h, k + 1, k + 1): the normal equations' matrix, bordered by their right side."""
        _, gauges, readings = one.about(shapes, smoothing)
        rows = np.empty((len(shapes), gauges[0].size, len(basis) + 1))
        _rows(
            gauges,
            readings,
            one.level.probes,
            weight * one.level.weights,
            axes,
            bases,
            slopes,
            rows,
        )
        return np.array([each.T @ each for each in rows])

    known = sum((equations(one, SETTLED, EARLIER) for one in evidence[:-1]), np.eye(len(basis) + 1))
    turned = upright.departure(axes)
    theta = np.zeros((len(shapes), len(basis)))
    for smoothing in smoothings:
        system = known + equations(evidence[-1], smoothing)
        hold = upright.precision(turned + POSE * theta[:, 1])
        system[:, 1, 1] += hold * POSE**2
        system[:, 1, -1] -= hold * POSE * turned
        theta = np.linalg.solve(system[:, :-1, :-1], system[:, :-1, -1:])[..., 0].clip(
            -BOUND, BOUND
        )
        shapes = bases + axes[:, None] * (theta @ basis.view(float)).view(complex)
    return shapes, np.square(theta).sum(axis=1) / 2 + upright.cost(turned + POSE * theta[:, 1])


@kernel
def _rows(
    gauges: Array,
    readings: Array,
    probes: Array,
    weights: Array,
    axes: Array,
    bases: Array,
    slopes: Array,
    rows: Array,
) -> None:
    """Write each measurement as a linear equation in θ, with its right side last."""
    for h in range(len(rows)):
        for i in range(rows.shape[1]):
            j, row = i // 2, rows[h, i]
            gauge, root, slope = gauges[h, j, i % 2], math.sqrt(weights[j]), slopes[probes[j]]
            row[-1] = root * (readings[h, j, i % 2] - (gauge * bases[h, probes[j]]).real)
            gauge *= root * axes[h]
            for k in range(len(slope)):
                row[k] = gauge.real * slope[k].real - gauge.imag * slope[k].imag


@kernel
def _measure(
    likelihoods: Array,
    origins: Array,
    axes: Array,
    points: Array,
    smoothing: float,
    bell: Array,
    logs: Array,
    gauges: Array,
    readings: Array,
) -> None:
    _, rows, columns = likelihoods.shape
    reach, window = len(bell) // 2, 1 / smoothing**2
    for h in range(points.shape[0]):
        for j in range(points.shape[1]):
            inverse = axes[j].conjugate() * (1 / (axes[j].real ** 2 + axes[j].imag ** 2))
            place = (points[h, j] - origins[j]) * inverse
            x, y = place.real, place.imag
            left, top = math.floor(x + 0.5) - reach, math.floor(y + 0.5) - reach
            for b in range(len(bell)):
                bell[b] = math.exp(-0.5 * window * (left + b - x) ** 2)
            total = mx = my = xx = xy = yy = 0.0
            for a in range(top, top + len(bell)):
                line, dy = likelihoods[j, min(max(a, 0), rows - 1)], a - y
                mass = first = second = 0.0
                for b in range(len(bell)):
                    value, dx = bell[b] * line[min(max(left + b, 0), columns - 1)], left + b - x
                    mass, first, second = mass + value, first + value * dx, second + value * dx * dx
                height = math.exp(-0.5 * window * dy * dy)
                total, mx, my = total + height * mass, mx + height * first, my + height * mass * dy
                xx, xy = xx + height * second, xy + height * first * dy
                yy += height * mass * dy * dy
            mx, my = mx / total, my / total
            xx, xy, yy = xx / total - mx * mx, xy / total - mx * my, yy / total - my * my
            logs[h, j] = math.log(total * window / (2 * math.pi))
            angle, uneven = 0.5 * math.atan2(2 * xy, xx - yy), math.hypot((xx - yy) / 2, xy)
            cos, sin = math.cos(angle), math.sin(angle)
            for e in range(2):
                # A fifth of a cell is added for the grid, and the floor limits the step where the
                # likelihood is flat or hollow.
                precision = max(1 / ((xx + yy) / 2 + uneven + 0.04) - window, 0.06 * window)
                root, move = math.sqrt(precision), (1 + window / precision) * (cos * mx + sin * my)
                gauges[h, j, e] = gauge = complex(root * cos, -root * sin) * inverse
                readings[h, j, e] = (gauge * points[h, j]).real + root * move
                cos, sin, uneven = -sin, cos, -uneven
