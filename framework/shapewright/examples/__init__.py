"""Seeded families of example shapes whose true correspondence is known.

Each generator returns landmarks: point j is the same place on every shape, and what was varied
is in the covariates. `as_outlines` hides that, as a tracing would, and `as_images` draws them.
"""

from ._families import FAMILIES, as_outlines, box_bumps, hands, hinges, letter_g, ventricles, worms
from ._images import as_images

__all__ = [
    "FAMILIES",
    "as_images",
    "as_outlines",
    "box_bumps",
    "hands",
    "hinges",
    "letter_g",
    "ventricles",
    "worms",
]
