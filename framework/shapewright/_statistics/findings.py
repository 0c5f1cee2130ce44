"""The training shapes that need a look, for the summary and the report alike."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._arrays import Array
from .._correspondence import Correspondence

if TYPE_CHECKING:
    from .._fitted import FittedModel

DOUBTFUL = 3.0  # times the typical mismatch
FEWEST_TO_DOMINATE = 8  # shapes; among fewer, one often holds half the variance by chance
SAME = 1e-7  # of the RMS radius


class Finding(NamedTuple):
    """Shapes of one sort, worst first, as {row: remark}, with what to do about them."""

    title: str
    advice: str
    shapes: dict[int, str]


def findings(fitted: "FittedModel") -> list[Finding]:
    return [finding for finding in _all(fitted) if finding.shapes]


def _all(fitted: "FittedModel") -> Iterator[Finding]:
    found, seen, n = fitted.correspondence, fitted.inspector.training, len(fitted.ids)
    yield Finding(
        "Outliers",
        "A model of the other shapes does not expect these. Check how they were traced.",
        {
            i: f"oddest at point {seen.worst[i]}"
            for i in _worst_first(seen.outlier, -np.nan_to_num(seen.p))
        },
    )
    if n >= FEWEST_TO_DOMINATE and (total := fitted.space.eigenvalues.sum()):
        shares = np.square(fitted.scores).sum(axis=1) / (n - 1) / total
        yield Finding(
            "Holds most of the variance",
            "The first mode describes this one shape. Correct it, or fit again without it.",
            {i: f"{shares[i]:.0%}" for i in _worst_first(shares > 0.5, shares)},
        )
    if (mismatch := found.mismatch) is not None:
        yield Finding(
            "Doubtful matches",
            "These fit the others poorly. Check that their colours agree with the rest; anchors "
            "can settle it.",
            {i: f"mismatch {mismatch[i]:.1f}" for i in _worst_first(mismatch > DOUBTFUL, mismatch)},
        )
    yield Finding(
        "Mirrored",
        "These were mirror images of the rest, and are modelled reflected. --no-mirror, or "
        "mirror=False, leaves them as they are.",
        dict.fromkeys(np.flatnonzero(found.mirrored).tolist(), ""),
    )
    if (estimated := found.estimated) is not None:
        counts = estimated.sum(axis=1)
        yield Finding(
            "Estimated landmarks",
            "These landmarks, counted from 0, were missing, and are estimated from other shapes.",
            {i: _numbers(estimated[i]) for i in _worst_first(counts > 0, counts)},
        )
    yield Finding(
        "Duplicates",
        "These have the same coordinates as an earlier shape, and so count twice.",
        {i: f"same as {fitted.ids[j]}" for i, j in _duplicates(found).items()},
    )


def _worst_first(chosen: Array, badness: Array) -> list[int]:
    rows = np.flatnonzero(chosen)
    return list(rows[np.argsort(-badness[rows], kind="stable")].tolist())


def _numbers(chosen: Array, most: int = 6) -> str:
    numbers = np.flatnonzero(chosen)
    rest = f" and {len(numbers) - most} more" if len(numbers) > most else ""
    return f"point{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:most]))}{rest}"


def _duplicates(found: Correspondence) -> dict[int, int]:
    """Return {row: the first row like it}. Sorting by a projection brings equal shapes together."""
    flat = found.points.reshape(len(found.points), -1)
    keys = flat @ np.random.default_rng(0).uniform(-1, 1, flat.shape[1]) / flat.shape[1]
    order, limits = np.argsort(keys, kind="stable"), SAME * found.sizes
    groups = np.arange(len(flat))
    for place in np.flatnonzero(np.diff(keys[order]) <= limits[order[1:]]):
        a, b = order[place : place + 2]
        if np.abs(flat[a] - flat[b]).max() <= limits[b]:
            groups[b] = groups[a]
    _, firsts, which = np.unique(groups, return_index=True, return_inverse=True)
    return {i: j for i, j in enumerate(firsts[which].tolist()) if i != j}
