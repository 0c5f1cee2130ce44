"""The search itself: from the whole image to a few starts, and from a start to the boundary."""

from collections.abc import Sequence
from functools import cached_property
from itertools import product
from typing import Self

import attrs
import numpy as np

from .._arrays import Array
from .._errors import StrategyError
from ..runtime import in_chunks, progress
from .appearance import Appearance
from .climb import Evidence, climb
from .levels import SHARED, Level, steps_for
from .prior import TURNS, Prior, Upright, poses
from .pyramid import Pyramid
from .votes import best_placings

VIEWS = 64  # are learnt from at each level, or one of each image if that is more
MISPOSED = 0.1  # radians, and half as much in size
SHIFT = 4  # cells by which a start may be out
TILE = 160  # cells along a side, of the part of an image that is surveyed at once
CLEAREST = 30.0  # a response, which keeps its exponential in range


@attrs.frozen(eq=False, slots=False)
class Fit:
    """`points` (p,) in the plane of `pyramid`, their cost in the prior, and their evidence."""

    points: Array
    cost: float
    evidence: tuple[Evidence, ...]
    pyramid: Pyramid

    @cached_property
    def score(self) -> float:
        """The log posterior."""
        return float(sum(one.support(self.points[None])[0] for one in self.evidence) - self.cost)

    @cached_property
    def clarity(self) -> float:
        """How well the worse points stand out from what is around them, in standard deviations."""
        return float(np.mean([one.clarity(self.points) for one in self.evidence[1:]]))


@attrs.frozen(eq=False)
class Searcher:
    """All that a search needs but the image. A fit whose clarity is below `doubtful` is so."""

    prior: Prior
    appearance: Appearance
    levels: tuple[Level, ...]
    upright: Upright = attrs.field(factory=Upright)
    doubtful: float = 0.8

    @classmethod
    def untrained(cls, prior: Prior, appearance: Appearance, size: float) -> Self:
        """Make the levels that suit shapes of this RMS radius, in pixels."""
        levels = (Level.of(prior.layout, step, k) for k, step in enumerate(steps_for(size)))
        return cls(prior, appearance, tuple(levels))

    def trained(self, pyramids: Sequence[Pyramid], shapes: Array) -> Self:
        """Learn from images and the points (n, p) in their planes."""
        axes, _ = poses(self.prior.layout.mean, shapes)
        progress("Learning the look of the boundary")

        def learn(which: slice) -> Level:
            level: Level = self.levels[which.start]
            rng = np.random.default_rng(which.start)
            size = (len(shapes), -(-VIEWS // len(shapes)), len(level.probes), 2)
            errors = np.exp(MISPOSED * rng.normal(size=size) @ [0.5, 1j])
            examples = [
                [level.view(pyramid, *level.grids(points, axis, error)) for error in several]
                for pyramid, points, axis, several in zip(
                    pyramids, shapes, axes, errors, strict=True
                )
            ]
            return attrs.evolve(level, state=dict(self.appearance.learn(examples)))

        levels = tuple(in_chunks(learn, len(self.levels), 1))
        learnt = attrs.evolve(self, levels=levels, upright=Upright.of(axes))
        some = list(zip(pyramids, shapes, strict=True))[:: -(-len(shapes) // 8)]
        usual = np.median([learnt.finish(learnt.capture(*pair)).clarity for pair in some])
        return attrs.evolve(learnt, doubtful=float(np.clip(0.58 * usual, 0.4, 0.85)))

    def confidence(self, fit: Fit) -> float:
        """Return a number from 0 to 1, which is a half for a fit that is just doubtful."""
        return float(0.5 + 0.5 * np.tanh(4 * (fit.clarity / self.doubtful - 1)))

    def survey(self, pyramid: Pyramid, sizes: Sequence[float], count: int) -> list[Array]:
        """Return the likeliest few starts (p,) in the whole image, at about these RMS radii."""
        corners = pyramid.flipped(
            np.array([0, pyramid.size.real, 1j * pyramid.size.imag, pyramid.size])
        )
        level, tiles = self.levels[0], []
        room = int(self.prior.extent / level.step) + 1
        for size, turn in product(sizes, range(TURNS)):
            axis = size * np.exp(1j * (self.upright.angle + 2 * np.pi * turn / TURNS))
            cells = corners / (axis * level.step)
            low = complex(cells.real.min(), cells.imag.min())
            extent = np.ceil([np.ptp(cells.imag), np.ptp(cells.real)]).astype(int)
            for top, left in product(*(range(0, n, TILE) for n in extent)):
                corner, span = complex(left, top), np.minimum(extent - [top, left], TILE)
                first = np.maximum(np.array([top, left]) - room, 0)
                last = np.minimum(span + np.array([top, left]) + room, extent)
                origin = complex(*first[::-1])
                place = (low + origin) * axis * level.step
                tiles.append((axis, place, last - first, corner - origin, span))

        def scan(which: slice) -> tuple[Array, Array]:
            axis, origin, grid, corner, span = tiles[which.start]
            evidence = self._look(pyramid, level, np.array([origin]), axis * level.step, grid)
            shapes, scores = self._place(evidence, self.prior.few_shapes, corner, span)
            best = _distinct(shapes, scores, 2, abs(axis) / 2)
            return shapes[best], scores[best]

        shapes, scores = map(np.concatenate, zip(*in_chunks(scan, len(tiles), 1), strict=True))
        axes, _ = poses(self.prior.layout.mean, shapes)
        return list(shapes[_distinct(shapes, scores, count, 0.4 * np.abs(axes))])

    def capture(self, pyramid: Pyramid, start: Array) -> Fit:
        """Return the best rough fit near `start` (p,), whose shape and pose may both be wrong."""
        level = self.levels[1]
        axis, centre = poses(self.prior.layout.mean, start)
        # On a round shape, filters favour the turn of their grid, so it takes the likeliest one.
        turn = np.exp(1j * self.upright.correction(axis))
        cell, (low, high) = complex(axis * turn * level.step), self.prior.bounds / level.step
        middle = np.ceil(SHIFT - low) @ [1, 1j]
        grid = np.ceil(high - low + 2 * SHIFT + 1)[::-1]
        coarse = self._look(pyramid, level, np.array([centre - middle * cell]), cell, grid)
        corner, span = middle - SHIFT * (1 + 1j), (2 * SHIFT + 1,) * 2
        shapes, scores = self._place(coarse, self.prior.many_shapes / turn, corner, span)
        shapes = np.concatenate([start[None], shapes[_distinct(shapes, scores, 6, 2 * abs(cell))]])
        shapes, costs = climb(shapes, [coarse], (1.5, 1.0, 1.0), self.prior, self.upright, 24)
        scores = coarse.support(shapes) - costs
        rivals = [
            self._closer(Fit(shapes[i], costs[i], (coarse,), pyramid), self.levels[SHARED])
            for i in _distinct(shapes, scores, 3, abs(cell))
            if scores[i] > scores.max() - 20
        ]
        return max(rivals, key=lambda fit: fit.score)

    def finish(self, fit: Fit) -> Fit:
        """Take a rough fit through the finer levels."""
        for level in self.levels[SHARED + 1 :]:
            fit = self._closer(fit, level)
        return fit

    def _closer(self, fit: Fit, level: Level) -> Fit:
        axis, _ = poses(self.prior.layout.mean, fit.points)
        seen = (
            *fit.evidence,
            self._look(fit.pyramid, level, *level.grids(fit.points, complex(axis))),
        )
        smoothings = (2.0, 1.4, 1.0) if len(seen) == 2 else (1.7, 1.0)
        shapes, costs = climb(fit.points[None], seen, smoothings, self.prior, self.upright)
        return Fit(shapes[0], costs[0], seen, fit.pyramid)

    def _look(
        self,
        pyramid: Pyramid,
        level: Level,
        origins: Array,
        axes: Array | complex,
        grid: Sequence[int] | Array = (),
    ) -> Evidence:
        axes = np.broadcast_to(axes, origins.shape)
        view = level.view(pyramid, origins, axes, *map(int, grid))
        responses = np.asarray(self.appearance.respond(view, level.state), np.float32)
        wanted = (len(level.probes), view.rows, view.columns)
        if responses.shape != wanted or np.isnan(responses.max()):
            raise StrategyError(
                f"The appearance {self.appearance.label!r} must respond with an array of shape "
                f"{wanted} that has no NaN. Its array has shape {responses.shape}."
            )
        likelihoods = np.exp(responses.clip(-CLEAREST, CLEAREST), order="C")
        cells = np.arange(view.columns) + 1j * np.arange(view.rows)[:, None]
        corners = origins[:, None] + axes[:, None] * cells[[0, 0, -1, -1], [0, -1, 0, -1]]
        if not pyramid.holds(corners).all():
            outside = ~pyramid.holds(origins[:, None, None] + axes[:, None, None] * cells)
            np.copyto(likelihoods, 1, where=outside)
        return Evidence(level, likelihoods, *(np.resize(a, wanted[0]) for a in (origins, axes)))

    def _place(
        self, evidence: Evidence, shapes: Array, corner: complex, span: Sequence[int] | Array
    ) -> tuple[Array, Array]:
        """Return the best quarter of `shapes` (n, p), placed on a shared grid, and their scores."""
        level, origin, cell = evidence.level, evidence.origins[0], evidence.axes[0]
        offsets = shapes.take(level.probes, 1) * (1 / level.step)
        scores, centres = best_placings(evidence.likelihoods, level.weights, offsets, corner, *span)
        scores -= self.upright.cost(
            self.upright.departure(cell * poses(self.prior.layout.mean, shapes)[0])
        )
        best = np.argsort(-scores, kind="stable")[: len(shapes) // 4]
        return shapes[best] * (cell / level.step) + (origin + cell * centres[best, None]), scores[
            best
        ]


def _distinct(shapes: Array, scores: Array, count: int, apart: Array | float) -> list[int]:
    """Return the best few shapes, of which each has a point `apart` from a better one's."""
    chosen: list[int] = []
    left, some = np.argsort(-scores, kind="stable")[: 40 * count], -(-shapes.shape[1] // 64)
    limits = np.broadcast_to(apart, len(shapes))
    while len(left) and len(chosen) < count:
        chosen.append(best := left[0])
        left = left[np.abs(shapes[left, ::some] - shapes[best, ::some]).max(axis=1) > limits[best]]
    return chosen
