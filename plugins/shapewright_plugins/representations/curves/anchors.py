"""Cuts outlines at their anchors, so that the anchors are ends and correspond exactly."""

import itertools

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array

from .tracks import Outlines

ON_OUTLINE = 0.15  # RMS radii; an anchor further from its outline is a mistake
AT_END = 0.005  # of the length; an anchor that is always this near an end is that end
END = -1


def plan_cuts(outlines: Outlines) -> Array:
    """Return a row (track, first anchor, last anchor) for each stretch, in order along the tracks.

    END stands for a track's own end. The outlines must already run the same way.
    """
    found = [track.places_of(outlines.anchors) for track in outlines.tracks]
    owners = np.argmin([np.median(gaps, axis=0) for _, gaps in found], axis=0)
    rows = []
    for number, (track, (places, _)) in enumerate(zip(outlines.tracks, found, strict=True)):
        mine = np.flatnonzero(owners == number)
        places = (places[:, mine] - places[:, mine[:1]]) % 1 if track.ring else places[:, mine]
        stops = mine[np.argsort(np.median(places, axis=0))].tolist()
        if not stops:
            stops = [END, END]
        elif track.ring:
            stops.append(stops[0])
        else:
            stops = [END] * bool(places.min(axis=1).max() > AT_END) + stops
            stops += [END] * bool(places.max(axis=1).min() < 1 - AT_END)
        rows += [(number, first, last) for first, last in itertools.pairwise(stops)]
    return np.array(rows)


def cut(outlines: Outlines, cuts: Array) -> Outlines:
    """Return the outlines with one track for each row of `plan_cuts`."""
    tracks = []
    for number, track in enumerate(outlines.tracks):
        _, firsts, lasts = cuts[cuts[:, 0] == number].T
        stops = np.append(firsts, lasts[-1])
        if (stops == END).all():
            tracks.append(track)
            continue
        places, gaps = track.places_of(outlines.anchors[:, stops[stops != END]])
        _refuse(
            outlines, (gaps > ON_OUTLINE * outlines.radius[:, None]), "do not lie on its outline"
        )
        bounds = np.tile(np.linspace(0, 1, len(stops)), (len(outlines), 1))
        bounds[:, stops != END] = places
        if track.ring:
            bounds[:, 1:-1] += bounds[:, 1:-1] < bounds[:, :1]
            bounds[:, -1] += 1
        _refuse(outlines, np.diff(bounds) < 0, "are in another order along it than on the others")
        tracks += [track.between(*pair) for pair in zip(bounds.T, bounds.T[1:], strict=False)]
    return attrs.evolve(outlines, tracks=tuple(tracks))


def _refuse(outlines: Outlines, bad: Array, fault: str) -> None:
    if bad.any():
        names = sw.listing(outlines.ids[bad.any(axis=1)])
        raise sw.InputError(
            f"The anchors of shape {names} {fault}. Check their places and numbers."
        )
