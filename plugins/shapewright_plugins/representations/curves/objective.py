"""What the search minimises for a whole set.

Values are in units of variance: the cost is divided by its slope at zero, so that a residual too
small to be a mode counts the same under every cost, and penalties need no retuning.
"""

from collections.abc import Callable, Sequence
from typing import Self

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array

from .terms import GuidesTerm, PointsTerm
from .warps import Warps, runs

STIFFNESS = 0.4  # of a span, as the preconditioner assumes it


@attrs.frozen(eq=False)
class Problem:
    """Some outlines, and everything that turns their warps into features.

    Methods take the terms' point `weights` and `states`, one for each term.
    """

    terms: tuple[PointsTerm | GuidesTerm, ...]
    penalties: tuple[sw.Penalty, ...]
    warps: Warps

    def features(
        self, nodes: Array, rows: Array, weights: Sequence[Array], states: Sequence[sw.State]
    ) -> tuple[Array, Array, Callable[[Array, Array | None], tuple[Array, list[Array]]]]:
        """Return the features (n, f), their weights (f,), and a function that turns gradients in
        those two into gradients in the nodes and in each term's point weights.
        """
        each = zip(self.terms, weights, states, strict=True)
        blocks, block_weights, pulls = zip(*(t(nodes, rows, w, s) for t, w, s in each), strict=True)

        def pull_back(gradient: Array, on_weights: Array | None) -> tuple[Array, list[Array]]:
            on_nodes, on_points = np.zeros(nodes.shape), []
            columns = runs([len(block) for block in block_weights])
            for term, pull, run in zip(self.terms, pulls, columns, strict=True):
                on_places, own = pull(
                    gradient[:, run], None if on_weights is None else on_weights[run]
                )
                on_nodes += on_places @ term.table.sampling.places.T
                on_points.append(own)
            return on_nodes, on_points

        return np.concatenate(blocks, axis=1), np.concatenate(block_weights), pull_back

    def penalty(self, nodes: Array, mean: Array) -> tuple[Array, Array, Array]:
        values, own, shared = np.zeros(len(nodes)), np.zeros(nodes.shape), np.zeros(nodes.shape)
        for run, share in zip(self.warps.tracks, self.warps.shares, strict=True):
            for penalty in self.penalties:
                terms = penalty(nodes[:, run], mean[run])
                for total, term in zip((values, own[:, run], shared[:, run]), terms, strict=True):
                    total += share * term
        return values, own, shared


@attrs.frozen(eq=False)
class Joint:
    """The cost of the model of all the outlines, with eigenvalues in units of blur²."""

    problem: Problem
    inner_product: sw.InnerProduct
    cost: sw.Cost
    blur: float
    states: tuple[sw.State, ...] = ()

    def aligned_at(self, nodes: Array) -> Self:
        """Learn the terms' states from the outlines under these warps."""
        each = zip(self.problem.terms, self.weights(nodes), strict=True)
        return attrs.evolve(self, states=tuple(term.learn(nodes, own) for term, own in each))

    def weights(self, nodes: Array) -> list[Array]:
        samplings = (term.table.sampling for term in self.problem.terms)
        return [self.inner_product.weights(nodes @ sampling.shares) for sampling in samplings]

    def __call__(self, nodes: Array) -> tuple[float, Array]:
        """Return the value and its gradient in the nodes (n, k)."""
        n, problem = len(nodes), self.problem
        features, weights, pull_back = problem.features(
            nodes, np.arange(n), self.weights(nodes), self.states
        )
        features -= features.mean(axis=0)
        weighted = features * weights
        value, _, vectors, slopes = self.spectrum(weighted @ features.T)
        # ∂F/∂C = U diag(F′) Uᵀ needs no derivatives of the eigenvectors.
        pulled = (vectors * (2 * slopes / (n - 1))) @ vectors.T @ weighted
        on_weights = np.einsum("nf,nf->f", pulled, features) / (2 * weights + 1e-300)
        gradient, on_points = pull_back(pulled, on_weights)
        for term, own in zip(problem.terms, on_points, strict=True):
            shares = term.table.sampling.shares
            gradient += self.inner_product.pull_back(nodes @ shares, own) @ shares.T
        penalties, own, shared = problem.penalty(nodes, nodes.mean(axis=0))
        return value + penalties.mean(), gradient + (own + shared.mean(axis=0)) / n

    def spectrum(self, gram: Array) -> tuple[float, Array, Array, Array]:
        """Return the cost, the eigenvalues, the Gram matrix's vectors, and the cost's slopes."""
        values, vectors = np.linalg.eigh(gram / (len(gram) - 1))
        values, vectors, noise = values[::-1].clip(0), vectors[:, ::-1], self.noise
        value = self.cost.value(values / self.blur**2) * noise
        slopes = self.cost.derivative(values / self.blur**2) * noise / self.blur**2
        return value, values, vectors, slopes

    @property
    def noise(self) -> float:
        """The variance below which a direction is hardly modelled."""
        return float(self.blur**2 / self.cost.derivative(np.zeros(1))[0])

    def preconditioner(self, nodes: Array) -> Array:
        """Return a symmetric matrix M such that in x, with free numbers = start + x M, the cost of
        a typical shape curves about equally in every direction. It saves most of the iterations.
        """
        warps = self.problem.warps
        curvature = STIFFNESS / warps.total * np.eye(nodes.shape[1])
        each = zip(self.problem.terms, self.weights(nodes), self.states, strict=True)
        for term, weights, state in each:
            mean = np.tile(nodes.mean(axis=0), (len(weights), 1))
            moves = warps.pull_back(mean, term.table.sampling.places.T)
            curvature += 2 * (moves.T * weights * term.steepness(nodes, weights, state)) @ moves
        sizes, axes = np.linalg.eigh(curvature)
        return np.asarray(axes / np.sqrt(sizes) @ axes.T)
