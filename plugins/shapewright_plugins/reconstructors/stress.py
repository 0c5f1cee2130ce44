"""The chord paper's weighted fit, for any representation and by any optimiser."""

from abc import abstractmethod
from functools import partial

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array

from ..optimisers import LBFGS
from .classical_mds import ClassicalMDS, principal_axes, rough_scaling

# An optimiser that stops on small gains in the value leaves the points right to only about the
# square root of its tolerance. A second, magnified search makes them fit to be differenced.
ZOOMS = (1.0, 1e-4)
STRAINED = 0.02  # RMS misfit, in radii, past which chords may well have several minima


@attrs.frozen
class WeightedFit(sw.Reconstructor):
    """Minimises the stress Σ wᵢ (Rᵢ(x) − Rᵢ₀)², with wᵢ = 1 / max(σᵢ, floor) times the feature's
    weight in the model. A chord below zero counts as zero, and chords that fit badly get a second
    search, from classical scaling.

    floor: a share of the mean RMS radius or, unless `relative`, a length in the features' unit,
        as in the paper.
    """

    floor: float = sw.option(0.01)
    relative: bool = sw.option(True)

    def weights(self, space: sw.ShapeSpace) -> Array:
        """Return w (f,), scaled to sum to 1."""
        floor = self.floor * (space.unit if self.relative else 1)
        weights = space.weights / np.maximum(space.spread, floor)
        return np.asarray(weights / weights.sum())

    @abstractmethod
    def fit(self, features: Array, like: Array, space: sw.ShapeSpace) -> Array:
        """Descend to the nearest minimum from points whose features are roughly `like`."""

    def reconstruct(self, features: Array, space: sw.ShapeSpace) -> Array:
        if "chord lengths" not in space.representation.provides:
            return self.fit(features, features, space)
        lengths, weights = features.clip(0), self.weights(space)
        points = self.fit(lengths, lengths, space)
        stress = np.square(space.encode(points) - lengths) @ weights
        rows = np.flatnonzero(stress > (STRAINED * space.unit) ** 2)
        if rows.size:
            scaled = ClassicalMDS().reconstruct(lengths[rows], space)
            others = self.fit(lengths[rows], space.encode(scaled), space)
            lower = np.square(space.encode(others) - lengths[rows]) @ weights < stress[rows]
            points[rows[lower]] = others[lower]
        return points


@attrs.frozen
class Stress(WeightedFit):
    """The weighted fit by `optimiser`. It needs nothing of a representation but `encode`."""

    name = "stress"
    optimiser: sw.Optimiser = sw.Optimiser.field(LBFGS())

    def driven_by(self, optimiser: sw.Optimiser) -> sw.Reconstructor:
        return attrs.evolve(self, optimiser=optimiser)

    def fit(self, features: Array, like: Array, space: sw.ShapeSpace) -> Array:
        representation, context = space.representation, space.context
        if "chord lengths" in representation.provides:
            points = rough_scaling(like, *principal_axes(space), context.weights).mT
        elif "decoding" in representation.provides:
            points = representation.decode(like, context)
        else:
            points = np.tile(space.template, (len(features), 1, 1))
        weights = self.weights(space)

        def objectives(
            origins: Array, before: Array, step: float, x: Array, rows: Array
        ) -> tuple[Array, Array]:
            """1 plus the change in stress, and its gradient, with lengths counted in steps."""
            moved = origins[rows] + step * x.reshape(-1, *origins.shape[1:])
            misfit, old = (space.encode(moved) - features[rows]) / step, before[rows]
            slopes = representation.pull_back(moved, context, 2 * weights * misfit)
            return 1 + np.vecdot((misfit - old) * (misfit + old), weights), slopes.reshape(x.shape)

        for step in np.multiply(ZOOMS, space.unit):
            problems = partial(objectives, points, (space.encode(points) - features) / step, step)
            found = self.optimiser.minimise_each(problems, np.zeros((len(points), points[0].size)))
            points = points + step * np.reshape([minimum.x for minimum in found], points.shape)
        return points
