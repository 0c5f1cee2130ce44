"""Runs searches with a fitted model, and says what they found in the model's terms."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from .. import geometry
from .._arrays import Array
from .._errors import InputError
from .._evidence import Instance, fit_evidence
from .._fitted import FittedModel
from ..runtime import in_chunks, progress
from .appearance import Appearance
from .location import Location
from .prior import Prior, are_mirrored
from .pyramid import Pyramid
from .searcher import Fit, Searcher
from .training import SMALLEST, signs

RUNG = 1.25  # between the sizes of a survey
CANDIDATES = 16  # starts that are followed from each survey
FOUND = 0.85  # confidence at which smaller sizes, which are slow, are not tried
RETRY = 1.1  # times the doubtful clarity, below which a search from a start is repeated
MOST_CELLS = 2e7  # in a survey at one turn and size
EXACT = 4e-4  # RMS radii: how closely the scores are asked to follow the points


@attrs.frozen(eq=False, slots=False)
class Finder:
    """trained: None if the appearance has seen no images.
    sizes: the least and greatest RMS radius in the training images, if there were any.
    hands: for a search of the whole image, False for the model as drawn and True for its mirror.
    """

    fitted: FittedModel
    prior: Prior
    appearance: Appearance
    trained: Searcher | None
    sizes: Sequence[float] | None
    hands: Sequence[bool]
    flexibility: float
    limit: float

    def near(self, pixels: Array, start: Array) -> Location:
        """Search from `start` (p, 2), with the hand that it has."""
        size = float(geometry.sizes(start[None])[0])
        if size < SMALLEST:
            raise InputError("The start is only a speck. Give its points in the image's pixels.")
        mirrored = are_mirrored(self.prior.layout.mean, start * signs(self.fitted.y) @ [1, 1j])
        pyramid = Pyramid.of(pixels, start, 1.5 * size).signed(signs(self.fitted.y, bool(mirrored)))
        searcher = self._searcher(size)
        fit = searcher.finish(searcher.capture(pyramid, pyramid.flipped(start @ [1, 1j])))
        if fit.clarity < RETRY * searcher.doubtful:
            # A part that was out of reach of the start may be within reach of the fit.
            again = searcher.finish(searcher.capture(pyramid, fit.points))
            if again.score > fit.score and again.clarity > max(fit.clarity, searcher.doubtful):
                fit = again
        return self._location(fit)

    def anywhere(self, pixels: Array, sizes: tuple[float, float] | None) -> Location:
        """Search the whole image, at the sizes given or at all that it could hold."""
        side, pyramid = min(pixels.shape[:2]), Pyramid.of(pixels)
        largest = 0.7 * max(pixels.shape[:2]) / self.prior.extent
        low, high = sizes or self.sizes or (max(side / 16, 8), max(largest, 8))
        best = self._best(pyramid, _ladder(low, high))
        if sizes is None and self.sizes:
            # Part of a larger shape can pass for a whole one, and large shapes are soon looked for.
            if largest > high:
                best = _better(best, self._best(pyramid, _ladder(high, largest)))
            smallest = min(max(min(low / 2, side / 8), side / 24, 6), largest / 2)
            if SMALLEST < smallest < low and self._confidence(best) < FOUND:
                smaller = self._best(pyramid, _ladder(smallest, min(low, largest)))
                best = _better(best, smaller)
        return self._location(best)

    def _confidence(self, fit: Fit) -> float:
        return self._searcher(float(fit.points.std())).confidence(fit)

    def _best(self, pyramid: Pyramid, sizes: Sequence[float]) -> Fit:
        searcher = self._searcher(max(sizes))
        if (
            pyramid.size.real * pyramid.size.imag
            > MOST_CELLS * (sizes[0] * searcher.levels[0].step) ** 2
        ):
            raise InputError(
                f"The image is too large to be searched all over for a shape of {sizes[0]:.3g} "
                "pixels' radius. Crop it, or give a start or a size."
            )
        progress("Searching the whole image")
        hands = [pyramid.signed(signs(self.fitted.y, m)) for m in self.hands]
        starts = [(one, s) for one in hands for s in searcher.survey(one, sizes, CANDIDATES)]
        fits = in_chunks(lambda which: searcher.capture(*starts[which.start]), len(starts), 1)
        fits.sort(key=lambda fit: -_preferred(fit, hands[0]))
        searcher = self._searcher(float(fits[0].points.std()))
        return max(map(searcher.finish, fits[:4]), key=lambda fit: _preferred(fit, hands[0]))

    @cached_property
    def _untrained(self) -> dict[float, Searcher]:
        return {}

    def _searcher(self, size: float) -> Searcher:
        size = 2 ** (round(4 * np.log2(size)) / 4)
        if self.trained is None and size not in self._untrained:
            self._untrained[size] = Searcher.untrained(self.prior, self.appearance, size)
        return self.trained or self._untrained[size]

    def _location(self, fit: Fit) -> Location:
        space, pyramid = self.fitted.space, fit.pyramid
        points, size = fit.points[:, None].view(float), float(fit.points.std())
        instance = self._instance(points, size)
        scores = instance.scores.clip(-self.limit * space.deviations, self.limit * space.deviations)
        nearest = instance.points
        if (scores != instance.scores).any():
            nearest = space.points(scores[None])[0] @ instance.matrix + instance.shift
        points = nearest + (points - instance.points) * (self.flexibility > 0)
        flip = np.array(pyramid.signs)
        return Location(
            points=points * flip,
            scores=scores,
            matrix=instance.matrix * flip,
            shift=instance.shift * flip,
            mirrored=pyramid.signs[0] < 0,
            confidence=self._confidence(fit),
            size=float(geometry.sizes(points[None], space.context.weights)[0]),
            image_shape=(int(pyramid.size.imag), int(pyramid.size.real)),
            lines=self.prior.layout.lines,
        )

    def _instance(self, points: Array, size: float) -> Instance:
        """Return the model's nearest shape. One that keeps size reads it from the image, if it was
        trained at that scale.
        """
        space = self.fitted.space
        low, high = self.sizes or (0, 0)
        known = low <= space.unit <= high and low / RUNG < size < high * RUNG
        precisions = space.context.weights[:, None, None] * np.eye(2) / (EXACT * size) ** 2
        return fit_evidence(space, points, precisions, free_scale=None if known else True, steps=2)


def _better(usual: Fit, other: Fit) -> Fit:
    """Choose between a fit at the training sizes and one at another. Scores alone would not do:
    noise looks different at another size, and can raise them.
    """
    first, second = (max(fit.score, 0) * max(fit.clarity, 0) for fit in (usual, other))
    return other if second > 1.15 * first and other.clarity > usual.clarity else usual


def _preferred(fit: Fit, usual: Pyramid) -> float:
    """Return the score, less a little for a mirror image, so that a symmetric shape is not one."""
    return fit.score - (fit.pyramid is not usual) * (2 + 0.03 * abs(fit.score))


def _ladder(low: float, high: float) -> list[float]:
    """Return sizes, each of which stands for those within a factor √RUNG, that span the range."""
    count = max(int(np.ceil(np.log(high / low) / np.log(RUNG))), 1)
    return list(np.geomspace(low, high, 2 * count + 1)[1::2])
