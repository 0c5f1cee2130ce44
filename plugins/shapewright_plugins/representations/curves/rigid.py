"""Compares outlines with a template without warping, at every turn and from every start."""

import numpy as np

from shapewright import Array
from shapewright.geometry import LANDMARK_WEIGHT

from .template import BROAD, FINER, Template, backwards, describe_all, marks_of
from .tracks import Outlines

ANGLES = np.arange(72) * np.pi / 36
TURNS = 8  # proposed for each shape, at most
RIVAL = 4.0  # a turn is proposed if its cost is within this factor of the best
TIED = 0.1  # RMS radii; a landmark or anchor this near the end of a line belongs to that end


def correlations(described: Array, curve: Array, closed: bool, both_ways: bool) -> Array:
    """Return the mean of template · conj(outline), (..., ways, shifts), for every way to lay each
    outline (..., c, m + 1) on the template (..., c, m + 1): forwards or backwards, from any start.
    """
    ways = [described, backwards(described)] if both_ways else [described]
    own, curve = np.stack(ways, axis=-3).conj(), curve[..., None, :, :]
    if not closed:
        return np.asarray((own * curve).mean(axis=-1).sum(axis=-1)[..., None])
    spectrum = (np.fft.ifft(own[..., :-1]) * np.fft.fft(curve[..., :-1])).sum(axis=-2)
    return np.asarray(np.fft.fft(spectrum) / spectrum.shape[-1])


def own_headings(outlines: Outlines) -> Array:
    """Return turns (n,) that the shapes themselves define, so that their pose cannot matter."""
    first = outlines.tracks[0]
    ends = outlines.normalised(first.at(np.array([0.0, 1.0])))
    return np.exp(-1j * np.angle(ends[:, 0] if first.ring else ends[:, 1] - ends[:, 0]))


def rigid_costs(
    outlines: Outlines, template: Template, headings: Array
) -> tuple[Array, list[tuple[Array, Array]]]:
    """Return the cost (n, angles) of each turn from `headings` (n,), and for each track whether it
    then runs backwards and from which place.
    """
    turns = np.stack([np.cos(ANGLES), np.sin(ANGLES)])
    marks = marks_of(outlines) * headings[:, None]
    gaps = np.abs(marks[:, None] * np.exp(1j * ANGLES)[:, None] - template.marks)
    costs, choices = LANDMARK_WEIGHT * np.nansum(gaps**2, axis=2), []
    tracks = outlines.tracks, describe_all(outlines, template), template.curves, template.shares
    for track, described, curve, share in zip(*tracks, strict=True):
        described, curve = described[..., ::FINER] * BROAD, curve * BROAD
        either = track.free or (track.closed and _is_eight(curve))
        products = correlations(described * headings[:, None, None], curve, track.closed, either)
        shifts = products.shape[2]
        fits = turns.T @ products.reshape(len(outlines), -1, 1).view(float).swapaxes(1, 2)
        if track.free and marks.size:
            fits -= np.where(_untied(outlines, described, template.marks, curve), np.inf, 0)[
                :, None
            ]
        best = fits.argmax(axis=2)
        used = slice(-1 if track.closed else None)
        energy = (np.abs(described) ** 2 + np.abs(curve) ** 2)[..., used].mean(axis=2).sum(axis=1)
        costs += share * (
            energy[:, None] - 2 * np.take_along_axis(fits, best[..., None], 2)[..., 0]
        )
        choices.append((best >= shifts, best % shifts / shifts))
    return np.maximum(costs, 0), choices


def _untied(outlines: Outlines, described: Array, marks: Array, curve: Array) -> Array:
    """Return (n, 2): whether running forwards, and backwards, takes an open track's ends from the
    marks that the template's lie on. Marks weigh too little in the cost to prevent that.
    """
    tied = np.abs(marks[:, None] - curve[0, [0, -1]]) < TIED
    gaps = np.abs(marks_of(outlines)[..., None] - described[:, None, 0, [0, -1]])
    ways = np.stack([np.nansum(gaps * ends, axis=(1, 2)) for ends in (tied, tied[:, ::-1])], axis=1)
    return np.asarray(ways > ways[:, ::-1] + TIED)


def _is_eight(curve: Array) -> bool:
    """Whether a closed curve winds both ways, so that its area does not tell its direction."""
    sectors = (curve[0, :-1].conj() * curve[0, 1:]).imag
    turning = np.angle(curve[1, :-1].conj() * curve[1, 1:]).sum()
    return bool(abs(turning) < np.pi and abs(sectors.sum()) < 0.7 * np.abs(sectors).sum())


def proposals(costs: Array, upright: bool) -> tuple[Array, Array]:
    """Return the rows and angles worth warping: the best dips in the cost and, in an upright set,
    a few all the way round, one of which must be near upright.
    """
    dips = (costs <= np.roll(costs, 1, axis=1)) & (costs <= np.roll(costs, -1, axis=1))
    rivals = dips & (costs <= RIVAL * costs.min(axis=1, keepdims=True) + 0.02)
    ranks = np.where(rivals, costs, np.inf).argsort(axis=1).argsort(axis=1)
    rows, angles = np.nonzero(
        rivals & (ranks < TURNS) | upright & (np.arange(len(ANGLES)) % 8 == 0)
    )
    return rows, angles
