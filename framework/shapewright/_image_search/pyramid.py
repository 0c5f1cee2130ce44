"""An image as grey levels that can be sampled on any grid."""

import attrs
import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Array
from .._errors import InputError
from ..runtime import kernel

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
SMALLEST = 8  # pixels along a side


def checked_image(image: ArrayLike, name: str) -> Array:
    """Return (rows, columns) or (rows, columns, channels), without copying."""
    pixels = np.asarray(image)
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    if pixels.dtype.kind not in "buif" or pixels.ndim not in (2, 3) or not 1 <= channels <= 4:
        raise InputError(
            f"{name} is an array of {pixels.dtype} with shape {pixels.shape}. Give numbers, as "
            "(rows, columns) for grey or (rows, columns, 3) for colour."
        )
    if min(pixels.shape[:2]) < SMALLEST:
        raise InputError(f"{name} has fewer than {SMALLEST} pixels along a side.")
    if pixels.dtype.kind == "f" and not np.isfinite([pixels.min(), pixels.max()]).all():
        raise InputError(f"{name} has pixels that are not finite. Replace them with a grey level.")
    return pixels


def grey(pixels: Array) -> Array:
    """Return single-precision levels from 0 to 1, which brightness and contrast do not change."""
    if pixels.ndim == 3:
        pixels = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., 0]
    # Single precision would lose a faint pattern on a large offset.
    exact = np.result_type(pixels.dtype, np.float32)
    levels = np.subtract(pixels, pixels.min(), dtype=exact, order="C")
    levels = levels @ LUMA if levels.ndim == 3 else levels
    levels /= levels.max() or 1
    return np.asarray(levels, np.float32)


@attrs.frozen(eq=False)
class Pyramid:
    """Part of an image, and copies of it at half the size again and again.

    octaves: by how often they were halved.
    corner: the place in the image of their first pixel.
    size: the image's columns + i·rows.
    signs: (±1, ±1), by which the search's x and y are multiplied to give the image's. So the
        search need know nothing of mirror images, or of which way y points.
    """

    octaves: dict[int, Array]
    corner: complex
    size: complex
    signs: tuple[int, int] = (1, 1)

    @classmethod
    def of(
        cls, pixels: Array, around: Array | None = None, margin: float = 0, finest: float = 1
    ) -> "Pyramid":
        """Keep what is within `margin` of the points `around` (p, 2), for a spacing `finest`."""
        size = np.array(pixels.shape[1::-1])
        low, high = np.zeros(2, int), size
        if around is not None:
            low = (around.min(axis=0) - margin).clip(0, size - SMALLEST).astype(int)
            high = (around.max(axis=0) + margin).clip(low + SMALLEST, size).astype(int)
        octaves = [grey(pixels[low[1] : high[1], low[0] : high[0]])]
        while min(octaves[-1].shape) >= SMALLEST:
            rows, columns = octaves[-1].shape
            octaves.append(np.empty(((rows + 1) // 2, (columns + 1) // 2), np.float32))
            _halve(octaves[-2], np.empty(columns + 2, np.float32), octaves[-1])
        kept = range(min(_octave(finest), len(octaves) - 1), len(octaves))
        return cls({k: octaves[k] for k in kept}, complex(*low), complex(*size))

    def signed(self, signs: tuple[int, int]) -> "Pyramid":
        return attrs.evolve(self, signs=signs)

    def flipped(self, points: Array) -> Array:
        """Take points from the search's plane to the image's, or back."""
        return np.asarray(self.signs[0] * points.real + 1j * self.signs[1] * points.imag)

    def holds(self, points: Array) -> Array:
        """Return whether each point of the search's plane is in the image."""
        x, y = self.signs[0] * points.real + 0.5, self.signs[1] * points.imag + 0.5
        return np.asarray((x >= 0) & (x <= self.size.real) & (y >= 0) & (y <= self.size.imag))

    def sample(self, origins: Array, axes: Array, rows: int, columns: int) -> Array:
        """Return (n, rows, columns): the levels at origin + axis · (column + i·row)."""
        octave = min(max(_octave(abs(axes[0])), min(self.octaves)), max(self.octaves))
        grid = np.array([origins, axes, 1j * axes])
        grid = (self.flipped(grid) - np.array([[self.corner], [0], [0]])) / 2**octave
        samples = np.empty((len(origins), rows, columns), np.float32)
        _sample(self.octaves[octave], grid, samples)
        return samples


def _octave(spacing: float) -> int:
    return max(int(np.log2(spacing) + 0.3), 0)


@kernel
def _halve(image: Array, line: Array, half: Array) -> None:
    """Smooth by (1, 2, 1) / 4 each way, and keep every other pixel."""
    rows, columns = image.shape
    for i in range(half.shape[0]):
        above, row, below = image[max(2 * i - 1, 0)], image[2 * i], image[min(2 * i + 1, rows - 1)]
        for j in range(columns):
            line[j + 1] = above[j] + row[j] + row[j] + below[j]
        line[0], line[columns + 1] = line[1], line[columns]
        for j in range(half.shape[1]):
            half[i, j] = (line[2 * j] + 2 * line[2 * j + 1] + line[2 * j + 2]) / 16


@kernel
def _sample(image: Array, grid: Array, samples: Array) -> None:
    """Interpolate bilinearly. Beyond the image, its border goes on."""
    lowest, rightmost = image.shape[0] - 1.001, image.shape[1] - 1.001
    for n in range(samples.shape[0]):
        across = grid[1, n]
        for row in range(samples.shape[1]):
            first = grid[0, n] + row * grid[2, n]
            for column in range(samples.shape[2]):
                x = min(max(first.real + column * across.real, 0.0), rightmost)
                y = min(max(first.imag + column * across.imag, 0.0), lowest)
                i, j, one = np.uint32(y), np.uint32(x), np.uint32(1)
                upper = image[i, j] + (x - j) * (image[i, j + one] - image[i, j])
                lower = image[i + one, j] + (x - j) * (image[i + one, j + one] - image[i + one, j])
                samples[n, row, column] = upper + (y - i) * (lower - upper)
