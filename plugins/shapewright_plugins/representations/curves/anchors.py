"""Cuts outlines at their anchors, so that the anchors are ends and correspond exactly."""

import itertools

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array

from .tracks import Outlines

ON_OUTLINE = 0.15  # RMS radii; an anchor further from its outline is a mistake
AT_END = 0.005  # of the length; an anchor that is always this near an end is that end
SAME = 1e-9  # of the length; anchors that are always this near each other are one
ASIDE = 0.3  # of the length; a lone anchor that is always this near an end tells the ends apart
END, FAR_END = -1, -2


def plan_cuts(outlines: Outlines) -> Array:
    """Return a row (track, first anchor, last anchor) for each stretch, in order along the tracks.

    END stands for a track's own end, and FAR_END for the end that is further from its lone anchor.
    Rings must already run the same way.
    """
    found = [track.places_of(outlines.anchors) for track in outlines.tracks]
    owners = np.argmin([np.median(gaps, axis=0) for _, gaps in found], axis=0)
    rows = []
    for number, (track, (places, _)) in enumerate(zip(outlines.tracks, found, strict=True)):
        mine = np.flatnonzero(owners == number)
        if not mine.size:
            stops = [END, END]
        elif track.ring:
            stops = _in_order(mine, (places[:, mine] - places[:, mine[:1]]) % 1)
            stops.append(stops[0])
        else:
            stops = _open_stops(mine, places[:, mine])
        rows += [(number, first, last) for first, last in itertools.pairwise(stops)]
    return np.array(rows)


def _in_order(anchors: Array, places: Array) -> list[int]:
    """Sort anchors by their places (n, a), and keep one of any that always coincide."""
    order = np.argsort(np.median(places, axis=0))
    ahead = np.abs(np.diff(places[:, order], prepend=-1)).max(axis=0) > SAME
    return list(anchors[order[ahead]])


def _open_stops(anchors: Array, places: Array) -> list[int]:
    """Shape alone can take an arch for its reverse, so anchors overrule it where they can."""
    apart = places - places[:, :1]
    way = apart[:, np.abs(apart).sum(axis=0).argmax()]
    aside = np.abs(way).max() <= SAME and np.minimum(places, 1 - places).max() < ASIDE
    way = 0.5 - places[:, 0] if aside else way
    onward = np.sign(way).sum() >= 0
    places = np.where((way < -SAME if onward else way > SAME)[:, None], 1 - places, places)
    first, last = ((END, FAR_END) if onward else (FAR_END, END)) if aside else (END, END)
    stops = [first] * bool(places.min(axis=1).max() > AT_END) + _in_order(anchors, places)
    return stops + [last] * bool(places.max(axis=1).min() < 1 - AT_END)


def cut(outlines: Outlines, cuts: Array) -> Outlines:
    """Return the outlines with one track for each row of `plan_cuts`."""
    tracks = []
    for number, track in enumerate(outlines.tracks):
        _, firsts, lasts = cuts[cuts[:, 0] == number].T
        stops = np.append(firsts, lasts[-1])
        if not (anchored := stops >= 0).any():
            tracks.append(track)
            continue
        places, gaps = track.places_of(outlines.anchors[:, stops[anchored]])
        _refuse(
            outlines, (gaps > ON_OUTLINE * outlines.radius[:, None]), "do not lie on its outline"
        )
        bounds = np.tile(np.linspace(0, 1, len(stops)), (len(outlines), 1))
        bounds[:, anchored] = places
        if track.ring:
            bounds[:, 1:-1] += bounds[:, 1:-1] < bounds[:, :1]
            bounds[:, -1] += 1
        else:
            backwards = places[:, -1] < places[:, 0]
            if FAR_END in stops:
                backwards = (places[:, 0] > 0.5) == (stops[-1] == FAR_END)
            track = track.reversed(backwards)
            bounds[:, anchored] = np.where(backwards[:, None], 1 - places, places)
        _refuse(outlines, np.diff(bounds) < 0, "are in another order along it than on the others")
        tracks += [track.between(*pair) for pair in zip(bounds.T, bounds.T[1:], strict=False)]
    return attrs.evolve(outlines, tracks=tuple(tracks))


def _refuse(outlines: Outlines, bad: Array, fault: str) -> None:
    if bad.any():
        names = sw.listing(outlines.ids[bad.any(axis=1)])
        raise sw.InputError(
            f"The anchors of shape {names} {fault}. Check their places and numbers."
        )
