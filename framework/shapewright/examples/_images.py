"""Draws shapes as noisy images, for trying out a search."""

import numpy as np

from .. import geometry
from .._arrays import Array
from .._errors import InputError
from .._shape_set import ShapeSet

FINENESS = 3  # samples along a pixel


def as_images(
    shapes: ShapeSet, side: int = 160, *, noise: float = 0.3, turned: bool = True, seed: int = 0
) -> tuple[list[Array], ShapeSet]:
    """Draw each shape bright, in a pose of its own, on an unevenly lit square of `side` pixels.

    `noise` is the standard deviation of a pixel, as a share of the shape's contrast. Returns the
    8-bit images, and the shapes in their pixels.
    """
    if shapes.dimension != 2 or not shapes.complete:
        raise InputError("Only complete 2-D shapes can be drawn.")
    rng, ramp = np.random.default_rng(seed), np.linspace(-0.25, 0.25, side)
    drawn = [s.points if shapes.y == "down" else geometry.upside_down(s.points) for s in shapes]
    centred = [(points - points.mean(axis=0)) @ [1, 1j] for points in drawn]
    zoom = 0.38 * side / max(np.abs(points).max() for points in centred)
    images, posed = [], []
    for points, counts in zip(centred, shapes.counts, strict=True):
        turn = np.exp(1j * rng.uniform(-1, 1) * (np.pi if turned else 0.1))
        placed = (points * zoom * turn)[:, None].view(float) + side * rng.uniform(0.4, 0.6, 2)
        rings = np.split((placed + 0.5) * FINENESS - 0.5, counts.cumsum()[:-1])
        fine = geometry.filled(rings, (side * FINENESS,) * 2).reshape(
            side, FINENESS, side, FINENESS
        )
        lit = fine.mean(axis=(1, 3)) + rng.normal() * ramp + rng.normal() * ramp[:, None]
        levels = 110 + 50 / max(2 * noise, 1) * rng.normal(lit, noise)
        images.append(levels.round().clip(0, 255).astype(np.uint8))
        posed.append(placed)
    return images, shapes.replace(
        points=np.concatenate(posed), y="down", anchors=None, unscaled=None
    )
