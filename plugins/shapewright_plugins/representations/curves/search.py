"""The two searches: all outlines together, and then each alone against their model."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array
from shapewright.runtime import progress

from ...optimisers.descent import descend
from .objective import Joint, Problem

ITERATIONS, TOLERANCE, MEMORY = 300, 1e-3, 6


def search_jointly(
    joint: Joint, nodes: Array, movable: Array, optimiser: sw.Optimiser
) -> tuple[Array, bool]:
    """Return the nodes that minimise the joint cost, and whether the optimiser converged."""
    warps = joint.problem.warps
    start, n = warps.free(nodes), len(nodes)
    # The cost is a mean over shapes, so each shape's part of it curves n times less.
    scaling = joint.preconditioner(nodes) * np.sqrt(n)
    evaluations = 0

    def nodes_at(x: Array) -> Array:
        free = start.copy()
        free[movable] += x.reshape(-1, len(scaling)) @ scaling
        return warps.nodes(free)

    def objective(x: Array) -> tuple[float, Array]:
        nonlocal evaluations
        if (evaluations := evaluations + 1) % 50 == 0:
            progress(f"Searching for corresponding points: step {evaluations}")
        nodes = nodes_at(x)
        value, gradient = joint(nodes)
        return value, (warps.pull_back(nodes, gradient)[movable] @ scaling).ravel()

    found = optimiser.minimise(objective, np.zeros(start[movable].size))
    return nodes_at(found.x), found.converged


@attrs.frozen(eq=False)
class MatchingModel:
    """The joint cost, linearised in the covariance: for a residual r from `mean`,
    Σ w r² − Σₖ reliefₖ (r · dualsₖ)², plus the penalties against the mean warp.

    A mode's relief is near 1 where the set varies freely, and 0 below the cost's cut-off.
    """

    mean: Array
    duals: Array
    relief: Array
    mean_warp: Array
    scaling: Array
    noise: Array
    weights: Sequence[Array]
    states: Sequence[sw.State]

    @classmethod
    def of(cls, joint: Joint, nodes: Array) -> Self:
        n, fixed = len(nodes), (joint.weights(nodes), joint.states)
        features, weights, _ = joint.problem.features(nodes, np.arange(n), *fixed)
        mean = features.mean(axis=0)
        weighted = (features - mean) * weights
        _, values, vectors, slopes = joint.spectrum(weighted @ (features - mean).T)
        kept = (np.abs(1 - slopes) > 1e-3) & (values > 1e-12)
        duals = (vectors[:, kept] / np.sqrt((n - 1) * values[kept])).T @ weighted
        scaling, noise = joint.preconditioner(nodes), np.array(joint.noise)
        return cls(mean, duals, 1 - slopes[kept], nodes.mean(axis=0), scaling, noise, *fixed)

    def misfit(self, problem: Problem, nodes: Array, rows: Array) -> tuple[Array, Array]:
        """Return the cost of each row's features, and its gradient in the nodes."""
        residuals, weights, pull_back = problem.features(nodes, rows, self.weights, self.states)
        residuals -= self.mean
        pulled = residuals * weights - (residuals @ self.duals.T * self.relief) @ self.duals
        return np.vecdot(residuals, pulled), 2 * pull_back(pulled, None)[0]

    def refine(self, problem: Problem, nodes: Array) -> tuple[Array, bool]:
        """Return each outline's best nodes near these, and whether all converged."""
        start = problem.warps.free(nodes)

        def objectives(x: Array, rows: Array) -> tuple[Array, Array]:
            nodes = problem.warps.nodes(start[rows] + x @ self.scaling)
            values, gradient = self.misfit(problem, nodes, rows)
            penalties, own, _ = problem.penalty(nodes, self.mean_warp)
            return values + penalties, problem.warps.pull_back(nodes, gradient + own) @ self.scaling

        found = descend(objectives, np.zeros(start.shape), ITERATIONS, TOLERANCE, MEMORY)
        nodes = problem.warps.nodes(start + np.array([each.x for each in found]) @ self.scaling)
        return nodes, all(each.converged for each in found)
