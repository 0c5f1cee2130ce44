"""Refuses points that are not listed in order along an outline."""

import numpy as np

import shapewright as sw
from shapewright import Array

LONGEST = 3.0  # times the minimum spanning tree. Real outlines stay under 1.7, jumps and all.
SUSPECT = 10.0  # RMS radii; a shorter line cannot be that long
SAMPLE = 1000  # points for the tree, which takes quadratic time


def check_order(points: Array, edges: Array, firsts: Array, lengths: Array, ids: Array) -> None:
    """`edges` lead to `points`, lines begin at `firsts`, and `lengths` are in RMS radii."""
    if not (lengths > SUSPECT).any():
        return
    # Only a line that on the whole doubles back within two steps needs the slow test.
    before = np.roll(edges, 1)
    direct = np.add.reduceat(np.abs(edges + before), firsts)
    travelled = 2 * np.add.reduceat(np.abs(edges), firsts)
    ends = np.append(firsts[1:], len(points))
    for i in np.flatnonzero((lengths > SUSPECT) & (direct < 0.7 * travelled)):
        if (ratio := _length_over_tree(points[firsts[i] : ends[i]])) > LONGEST:
            raise sw.InputError(
                f"The points of shape {ids[i]!r} are not in order along an outline: the path "
                f"through them is {ratio:.1f} times as long as it need be. List them in order, "
                "or give the mask that they came from."
            )


def _length_over_tree(points: Array) -> float:
    from scipy.sparse.csgraph import minimum_spanning_tree

    line = points[np.sort(np.random.default_rng(0).permutation(len(points))[:SAMPLE])]
    distinct = np.unique(line)
    gaps = np.abs(distinct[:, None] - distinct)
    span = gaps.max()  # scipy takes tiny entries for absent edges, so work in this unit
    return float(np.abs(np.diff(line)).sum() / span / minimum_spanning_tree(gaps / span).sum())
