"""Describes each cell of a view in a way that brightness and contrast do not change."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import shapewright as sw
from shapewright import Array
from shapewright.runtime import kernel

CHANNELS = 6
AROUND = 3  # cells on each side, over which contrast is measured
QUIET = 0.5  # share of the view's contrast that is added to each cell's, so that noise stays faint


def channels(view: sw.View, margin: int) -> Array:
    """Return (grids, 6, rows + 2·margin, columns + 2·margin).

    The channels are the gradient g (2), its length, g²/|g| as a complex number (2), which is the
    same for an edge of either sign, and the grey level. Each is found at twice the grid's
    fineness and pooled, then divided by the contrast around the cell.
    """
    pixels = view.pixels(2 * margin + 2, 2)
    count, height, width = pixels.shape
    rows, columns = (height - 3) // 2, (width - 3) // 2
    pooled = np.empty((count, CHANNELS, rows, columns), np.float32)
    scratch = np.empty((CHANNELS + 1, (height - 2) * width - 2), np.float32)
    _describe(pixels.reshape(count, -1), width, scratch, pooled)
    contrast, brightness = (_averaging(rows) @ pooled[:, 2::3] @ _averaging(columns).T).swapaxes(
        0, 1
    )
    pooled[:, 5] -= brightness
    # Weighted by itself, the typical contrast hardly depends on how much background is in view.
    # The last term is above the rounding of a blank image.
    contrast += QUIET * np.vdot(contrast, contrast) / (contrast.sum() + 1e-20) + 1e-6
    pooled *= (1 / np.sqrt(contrast * (pooled[:, 2] + 0.05 * contrast)))[:, None]
    return np.asarray(pooled)


def correlate(described: Array, filters: Array) -> Array:
    """Slide each of `filters` (m, channels, f, f) over its grid, or all over the one grid."""
    m, depth, size, _ = filters.shape
    count, _, height, width = described.shape
    rows, columns = height - size + 1, width - size + 1
    if count == 1:
        windows = sliding_window_view(described[0], (rows, columns), (1, 2))
        shared: Array = filters.reshape(m, -1) @ windows.reshape(-1, rows * columns)
        return shared.reshape(m, rows, columns)
    responses = np.zeros((m, rows * width), np.float32)
    filters = np.array(filters, np.float32).reshape(m, depth, size, size)
    _slide(described.reshape(m, depth, height * width), filters, width, responses)
    return responses.reshape(m, rows, width)[..., :columns]


@lru_cache(32)
def _averaging(size: int) -> Array:
    near = np.abs(np.arange(size) - np.arange(size)[:, None]) <= AROUND
    return np.asarray(near / near.sum(axis=1, keepdims=True), np.float32)


# In the kernels a grid's rows are laid end to end. That wastes some sums at the seams, but makes
# loops long enough to vectorise.


@kernel
def _describe(pixels: Array, width: int, scratch: Array, pooled: Array) -> None:
    xs, ys, lengths, evens, odds = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    levels, summed = scratch[5], scratch[6, : -2 * width]
    for n in range(len(pixels)):
        above, line, below = pixels[n, 1:], pixels[n, width:], pixels[n, 2 * width + 1 :]
        for i in range(len(xs)):
            xs[i], ys[i], levels[i] = line[i + 2] - line[i], below[i] - above[i], line[i + 1]
        for i in range(len(xs)):
            x, y = xs[i], ys[i]
            lengths[i] = length = np.sqrt(x * x + y * y) + np.float32(1e-12)
            evens[i], odds[i] = (x * x - y * y) / length, (x + x) * y / length
        for c in range(CHANNELS):
            upper, middle, lower = scratch[c], scratch[c, width:], scratch[c, 2 * width :]
            for i in range(len(summed)):
                summed[i] = upper[i] + middle[i] + middle[i] + lower[i]
            for row in range(pooled.shape[2]):
                for column in range(pooled.shape[3]):
                    at, one = np.uint64(2 * (row * width + column)), np.uint64(1)
                    total = (
                        summed[at] + summed[at + one] + summed[at + one] + summed[at + one + one]
                    )
                    pooled[n, c, row, column] = total * np.float32(1 / 16)


@kernel
def _slide(described: Array, filters: Array, width: int, responses: Array) -> None:
    m, depth, size, _ = filters.shape
    for j in range(m):
        response = responses[j, : responses.shape[1] - size + 1]
        for c in range(depth):
            for a in range(size):
                for b in range(size):
                    weight, source = filters[j, c, a, b], described[j, c, a * width + b :]
                    for i in range(len(response)):
                        response[i] += weight * source[i]
