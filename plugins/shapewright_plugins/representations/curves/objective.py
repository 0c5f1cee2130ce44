"""What the search minimises, for a whole set or for one outline against a model of the set.

Values are in units of variance: the cost is divided by its slope at zero, so that a residual too
small to be a mode counts the same under every cost, and penalties need no retuning.
"""

from collections.abc import Callable
from typing import TypeAlias

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array

from .tables import Tables
from .tracks import real
from .warps import Sampling, Warps

PullBack: TypeAlias = Callable[[Array, Array | None], tuple[Array, Array]]
STIFFNESS = 0.2  # of a span, as the preconditioner assumes it


@attrs.frozen(eq=False)
class Frame:
    """What stays fixed during a search: the point representation's context, and the mean (g, p)
    of the guides that turn, which each shape's are turned onto.
    """

    context: sw.Context
    guides: Array


@attrs.frozen(eq=False)
class Problem:
    """The outlines, as tables, and everything that turns their warps into features."""

    points: sw.Representation
    penalties: tuple[sw.Penalty, ...]
    warps: Warps
    sampling: Sampling
    tables: Tables
    turning: int

    def frame(self, nodes: Array, inner_product: sw.InnerProduct) -> Frame:
        values, _ = self.tables.read(nodes @ self.sampling.places, np.arange(len(nodes)))
        weights = inner_product.weights(nodes @ self.sampling.shares)
        context = self.points.context_for(real(values[0]), weights, self.sampling.parts)
        turns = np.exp(1j * np.angle(values[0].conj() @ (weights * (context.reference @ [1, 1j]))))
        return Frame(context, turns @ values[1 : 1 + self.turning] / len(turns))

    def features(self, nodes: Array, rows: Array, frame: Frame) -> tuple[Array, Array, PullBack]:
        """Return the features (n, f), their weights (f,), and a function that turns gradients in
        those two into gradients in the nodes and in the point weights.
        """
        values, slopes = self.tables.read(nodes @ self.sampling.places, rows)
        context, turning = frame.context, slice(1, 1 + self.turning)
        points, weights = real(values[0]), context.weights
        products = np.vecdot(values[turning], (frame.guides * weights)[:, None]).sum(axis=0)
        turns = np.exp(1j * np.angle(products))[:, None]
        values[turning] *= turns
        encoded = self.points.encode(points, context)
        n, f = encoded.shape
        own = np.broadcast_to(self.points.feature_weights(context), f)

        def pull_back(gradient: Array, weight_gradient: Array | None) -> tuple[Array, Array]:
            on_points = self.points.pull_back(points, context, gradient[:, :f])
            on_guides = gradient[:, f:].view(complex).reshape(n, -1, len(weights)).swapaxes(0, 1)
            torques = np.vecdot(values[turning], on_guides[: self.turning]).sum(axis=0).imag
            torques /= np.maximum(np.abs(products), 1e-150)
            # A guide acts through its own value, and through the turn that it helps to set.
            forces = np.concatenate(
                [np.ascontiguousarray(on_points).view(complex)[None, ..., 0], on_guides]
            )
            forces[turning] -= 1j * torques[:, None] * (frame.guides * weights)[:, None]
            forces[turning] *= turns.conj()
            on_nodes = (forces.conj() * slopes).real.sum(axis=0) @ self.sampling.places.T
            if weight_gradient is None:
                return on_nodes, np.zeros(len(weights))
            on_weights = (
                self.points.pull_back_weights(points, context, gradient[:, :f], weight_gradient[:f])
                + weight_gradient[f:].reshape(-1, len(weights), 2).sum(axis=(0, 2))
                + ((torques @ values[turning]).conj() * frame.guides).imag.sum(axis=0)
            )
            return on_nodes, on_weights

        features = np.hstack([encoded, *values[1:].view(float)])
        return features, np.concatenate([own, *[weights.repeat(2)] * (len(values) - 1)]), pull_back

    def penalty(self, nodes: Array, mean: Array) -> tuple[Array, Array, Array]:
        values, own, shared = np.zeros(len(nodes)), np.zeros(nodes.shape), np.zeros(nodes.shape)
        for run, share in zip(self.warps.tracks, self.warps.shares, strict=True):
            for penalty in self.penalties:
                terms = penalty(nodes[:, run], mean[run])
                for total, term in zip((values, own[:, run], shared[:, run]), terms, strict=True):
                    total += share * term
        return values, own, shared

    def preconditioner(self, nodes: Array, frame: Frame) -> Array:
        """Return a symmetric matrix M such that in x, with free numbers = start + x M, the cost of
        a typical shape curves about equally in every direction. It saves most of the iterations.
        """
        _values, slopes = self.tables.read(nodes @ self.sampling.places, np.arange(len(nodes)))
        headings = np.exp(-1j * np.angle(slopes[0]))
        slopes[: 1 + self.turning] *= headings
        steepness = (np.abs(slopes.mean(axis=1)) ** 2).sum(axis=0) * frame.context.weights
        mean = np.tile(nodes.mean(axis=0), (len(steepness), 1))
        moves = self.warps.pull_back(mean, self.sampling.places.T)
        curvature = 2 * (moves.T * steepness) @ moves + STIFFNESS / self.warps.total * np.eye(
            len(mean.T)
        )
        sizes, axes = np.linalg.eigh(curvature)
        return np.asarray(axes / np.sqrt(sizes) @ axes.T)


@attrs.frozen(eq=False)
class Joint:
    """The cost of the model of all the outlines, with eigenvalues in units of blur²."""

    problem: Problem
    frame: Frame
    inner_product: sw.InnerProduct
    cost: sw.Cost
    blur: float

    def __call__(self, nodes: Array) -> tuple[float, Array]:
        """Return the value and its gradient in the nodes (n, k)."""
        n, sampling = len(nodes), self.problem.sampling
        shares = nodes @ sampling.shares
        context = attrs.evolve(self.frame.context, weights=self.inner_product.weights(shares))
        frame = attrs.evolve(self.frame, context=context)
        features, weights, pull_back = self.problem.features(nodes, np.arange(n), frame)
        features -= features.mean(axis=0)
        value, _, vectors, slopes = self.spectrum(features, weights)
        # ∂F/∂C = U diag(F′) Uᵀ needs no derivatives of the eigenvectors.
        pulled = (vectors * slopes / (n - 1)) @ vectors.T @ features
        gradient, on_weights = pull_back(
            2 * weights * pulled, np.einsum("nf,nf->f", pulled, features)
        )
        gradient += self.inner_product.pull_back(shares, on_weights) @ sampling.shares.T
        penalties, own, shared = self.problem.penalty(nodes, nodes.mean(axis=0))
        return value + penalties.mean(), gradient + (own + shared.mean(axis=0)) / n

    def spectrum(self, residuals: Array, weights: Array) -> tuple[float, Array, Array, Array]:
        """Return the cost, the eigenvalues, the Gram matrix's vectors, and the cost's slopes."""
        values, vectors = np.linalg.eigh(residuals * weights @ residuals.T / (len(residuals) - 1))
        values, vectors = values[::-1].clip(0), vectors[:, ::-1]
        value = self.cost.value(values / self.blur**2) * self.noise
        slopes = self.cost.derivative(values / self.blur**2) * self.noise / self.blur**2
        return value, values, vectors, slopes

    @property
    def noise(self) -> float:
        """The variance below which a direction is hardly modelled."""
        return float(self.blur**2 / self.cost.derivative(np.zeros(1))[0])
