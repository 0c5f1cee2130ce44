"""Tries many shapes at every position on one grid of responses."""

from functools import lru_cache

import numpy as np

from .._arrays import Array
from ..runtime import kernel


def best_placings(
    likelihoods: Array, weights: Array, offsets: Array, corner: complex, rows: int, columns: int
) -> tuple[Array, Array]:
    """Return the best score (n,) of each shape, and the cell (n,) of its centre.

    likelihoods: (m, height, width), on a grid of cells; beyond it they are taken to be 1.
    offsets: (n, m), of each shape's probes from its centre, in cells.
    Centres are tried on `rows` and `columns` of cells from `corner`, which may be off the grid.
    """
    m, height, width = likelihoods.shape
    xs, ys = (
        np.rint(a).astype(np.int32)
        for a in (offsets.real + corner.real, offsets.imag + corner.imag)
    )
    left, top = min(xs.min(), 0), min(ys.min(), 0)
    right, bottom = max(xs.max() + columns, width), max(ys.max() + rows, height)
    # Smoothing makes up for shapes that are only nearly right.
    logs = np.log(_smoother(height) @ likelihoods @ _smoother(width).T)
    padded = np.zeros((m, bottom - top, right - left), np.float32)
    window = padded[:, -top : height - top, -left : width - left]
    np.multiply(logs, weights[:, None, None].astype(np.float32), out=window)
    totals = np.zeros((len(offsets), rows, columns), np.float32)
    _add_up(padded, xs - left, ys - top, totals)
    flat = totals.reshape(len(offsets), -1)
    down, across = np.divmod(flat.argmax(axis=1), columns)
    return flat.max(axis=1).astype(float), corner + across + 1j * down


@lru_cache(64)
def _smoother(size: int) -> Array:
    apart = np.arange(size, dtype=np.float32) - np.arange(size, dtype=np.float32)[:, None]
    bell = np.where(np.abs(apart) <= 2, np.exp(-0.5 * np.square(apart.clip(-2, 2) / 0.8)), 0)
    return np.asarray(bell / bell.sum(axis=1, keepdims=True))


@kernel
def _add_up(logs: Array, xs: Array, ys: Array, totals: Array) -> None:
    count, rows, columns = totals.shape
    for n in range(count):
        for j in range(len(logs)):
            left, top = np.uint32(xs[n, j]), np.uint32(ys[n, j])
            for row in range(np.uint32(rows)):
                for column in range(np.uint32(columns)):
                    totals[n, row, column] += logs[j, top + row, left + column]
