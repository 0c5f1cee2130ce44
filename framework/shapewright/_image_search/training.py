"""Learns from annotated images, and keeps what was learnt in a form that can be saved."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from .. import geometry
from .._archive import prefixed, under
from .._arrays import Array, State
from .._errors import InputError, listing
from .._shape_set import ShapeSet
from ..runtime import in_chunks
from .appearance import Appearance
from .levels import STEPS, Level
from .prior import Prior, Upright, are_mirrored
from .pyramid import Pyramid
from .searcher import Searcher

IMAGES = (40, 400)  # are learnt from, as MEMORY allows; more hardly change a mean and a covariance
MEMORY = 5e8  # bytes
SMALLEST = 3.0  # pixels of RMS radius
STRAY = 0.1  # share of a shape's size by which it may run over the edge of its image

Images = Callable[[int], tuple[Array, str]]  # the pixels and the name of a shape's image


def signs(y: str, mirrored: bool = False) -> tuple[int, int]:
    """Return what takes a model whose y points this way to an image, as it is drawn."""
    return -1 if mirrored else 1, 1 if y == "down" else -1


def check_shapes(shapes: ShapeSet, images: Images) -> Array:
    """Refuse shapes that cannot lie on their images, and return the images' heights (n,)."""
    if shapes.dimension != 2:
        raise InputError("Only 2-D shapes can be found in images.")
    if shapes.unscaled is not None and not shapes.unscaled.all():
        raise InputError(
            f"Shape {listing(np.array(shapes.ids)[~shapes.unscaled])} has been scaled, so it is "
            "not in its image's pixels. Leave out the spacing, or a TPS file's SCALE lines."
        )

    def height(which: slice) -> int:
        shape, (pixels, name) = shapes[which.start], images(which.start)
        rows, columns = pixels.shape[:2]
        low = np.fmin.reduce(shape.points, initial=np.inf)
        high = np.fmax.reduce(shape.points, initial=-np.inf)
        size = (high - low).max()
        if 0 <= size < 2 * SMALLEST or max(*-low, *(high - [columns, rows])) > 1 + STRAY * abs(
            size
        ):
            raise InputError(
                f"{name} is {columns} × {rows} pixels, but shape {shape.id!r} runs from "
                f"({low[0]:.4g}, {low[1]:.4g}) to ({high[0]:.4g}, {high[1]:.4g}). Give the image "
                "that it was drawn on, and coordinates in pixels."
            )
        return int(rows)

    return np.array(in_chunks(height, len(shapes), 1, "Checking the images"))


def train(
    prior: Prior, appearance: Appearance, y: str, images: Images, points: Array
) -> tuple[dict[str, Any], dict[str, Array]]:
    """Learn from the model's `points` (n, p, 2) in the images, and return a header and arrays."""
    sizes = geometry.sizes(points)
    mirrored = are_mirrored(prior.layout.mean, points * signs(y) @ [1, 1j])

    def prepared(i: int) -> Pyramid:
        pyramid = Pyramid.of(images(i)[0], points[i], 1.3 * sizes[i], STEPS[-1] * sizes[i] / 2)
        return pyramid.signed(signs(y, mirrored[i]))

    each = sum(octave.nbytes for octave in prepared(int(sizes.argmax())).octaves.values())
    count = min(int(np.clip(MEMORY / each, *IMAGES)), len(points))
    chosen = np.linspace(0, len(points) - 1, count).round().astype(int)
    pyramids = in_chunks(lambda which: prepared(chosen[which.start]), count, 1)
    shapes = [one.flipped(points[i] @ [1, 1j]) for one, i in zip(pyramids, chosen, strict=True)]
    searcher = Searcher.untrained(prior, appearance, float(np.median(sizes)))
    searcher = searcher.trained(pyramids, np.array(shapes))
    arrays: dict[str, Array] = {}
    for k, level in enumerate(searcher.levels):
        arrays |= {f"{k}/probes": level.probes} | prefixed(f"{k}/state", level.state)
    header = {
        "appearance": appearance,
        "steps": [level.step for level in searcher.levels],
        "upright": attrs.asdict(searcher.upright),
        "doubtful": searcher.doubtful,
        "sizes": [float(sizes.min()), float(sizes.max())],
        "hands": np.unique(mirrored).tolist(),
    }
    return header, arrays


def restored(
    prior: Prior, appearance: Appearance, header: dict[str, Any], arrays: State
) -> Searcher:
    levels = (
        attrs.evolve(
            Level.of(prior.layout, step, k, arrays[f"{k}/probes"]),
            state=under(f"{k}/state", arrays),
        )
        for k, step in enumerate(header["steps"])
    )
    return Searcher(
        prior, appearance, tuple(levels), Upright(**header["upright"]), float(header["doubtful"])
    )
