"""Outlines as functions of arc length."""

from typing import Self

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array
from shapewright.geometry import as_complex, as_real, nearest_places

from .order import check_order


@attrs.frozen(eq=False)
class Track:
    """The same stretch of outline on each of n shapes.

    The polylines lie end to end in `vertices`; line i has `along` from 2i to 2i + 1, so that one
    interpolation serves them all. Place u of a row is at origin + extent · u on its line, and a
    negative extent runs backwards. `ring` says that the lines are closed, and `whole` that the
    stretch was not cut from them at anchors.
    """

    vertices: Array
    along: Array
    ring: bool
    whole: bool
    lines: Array
    origin: Array
    extent: Array
    length: Array

    @property
    def closed(self) -> bool:
        return self.ring and self.whole

    @property
    def free(self) -> bool:
        """Whether nothing but its shape tells which way it should run."""
        return self.whole and not self.ring

    def __getitem__(self, rows: Array) -> Self:
        picked = {
            name: getattr(self, name)[rows] for name in ("lines", "origin", "extent", "length")
        }
        return attrs.evolve(self, **picked)

    def at(self, places: Array) -> Array:
        """Return the points (n, m) at places (m,) or (n, m), in the input's coordinates."""
        raw = self.origin[:, None] + self.extent[:, None] * places
        raw = raw - np.floor(raw) if self.ring else raw.clip(0, 1)
        return np.asarray(np.interp(raw + 2 * self.lines[:, None], self.along, self.vertices))

    def reversed(self, which: Array) -> Self:
        extent = np.where(which, -self.extent, self.extent)
        return attrs.evolve(self, origin=self.origin + which * self.extent, extent=extent)

    def restarted(self, place: Array) -> Self:
        """Return a closed track that starts at `place` (n,)."""
        return attrs.evolve(self, origin=self.origin + self.extent * place)

    def between(self, first: Array, last: Array) -> Self:
        """Return the stretch from place `first` (n,) to place `last` (n,)."""
        return attrs.evolve(
            self,
            whole=False,
            origin=self.origin + self.extent * first,
            extent=self.extent * (last - first),
            length=self.length * (last - first),
        )

    def places_of(self, points: Array) -> tuple[Array, Array]:
        """Return the nearest places (n, a) to points (n, a), and their distances."""
        bounds = np.searchsorted(self.along, 2 * self.lines[:, None] + [-0.5, 1.5])
        found = [
            nearest_places(as_real(self.vertices[slice(*rows)]), as_real(targets), False)
            for rows, targets in zip(bounds, points, strict=True)
        ]
        raw, gaps = np.swapaxes(found, 0, 1)
        places = (raw - self.origin[:, None]) / self.extent[:, None]
        if self.ring:
            return places % 1, gaps
        # Where an open line ends as it starts, that point is its start, whichever way it runs.
        at_start = np.abs(points - self.at(np.zeros(1))) <= gaps + 1e-9 * self.length[:, None]
        return np.where(at_start, 0, places), gaps


@attrs.frozen(eq=False)
class Outlines:
    """The tracks of n shapes, their free landmarks and anchors, and each shape's own frame."""

    ids: Array
    tracks: tuple[Track, ...]
    landmarks: Array
    anchors: Array
    centre: Array
    radius: Array
    mirrored: Array

    @classmethod
    def of(cls, shapes: sw.ShapeSet) -> Self:
        """Closed outlines run anticlockwise from their outermost vertex, however given."""
        n, points = len(shapes), as_complex(shapes.points)
        part_of = np.repeat(np.tile(np.arange(len(shapes.part_kinds)), n), shapes.counts.ravel())
        ids, kinds = np.array(shapes.ids, object), np.array(shapes.part_kinds)
        traced = [
            _trace(points[part_of == part], shapes.counts[:, part], kinds[part] == "closed", ids)
            for part in np.flatnonzero(kinds != "landmarks")
        ]
        tracks, centres, spreads = zip(*traced, strict=True)
        lengths = [track.length for track in tracks]
        centre = np.average(centres, axis=0, weights=lengths)
        spread = np.average(spreads + np.abs(centres - centre) ** 2, axis=0, weights=lengths)
        anchors = np.empty((n, 0)) if shapes.anchors is None else as_complex(shapes.anchors)
        landmarks = points[(kinds == "landmarks")[part_of]].reshape(n, -1)
        return cls(ids, tracks, landmarks, anchors, centre, np.sqrt(spread), np.zeros(n, bool))

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: Array) -> Self:
        fields = attrs.asdict(self, recurse=False)
        tracks = tuple(track[rows] for track in fields.pop("tracks"))
        return type(self)(tracks=tracks, **{name: value[rows] for name, value in fields.items()})

    def normalised(self, points: Array) -> Array:
        """Centre points (n, m), scale them to RMS radius 1, and reflect the mirrored shapes'."""
        points = (points - self.centre[:, None]) * (1 / self.radius[:, None])
        points.real[self.mirrored] *= -1
        return np.asarray(points)

    def mirror(self, which: Array) -> Self:
        """Reflect some shapes. Their rings then have to run the other way to stay anticlockwise."""
        tracks = tuple(track.reversed(which & track.ring) for track in self.tracks)
        return attrs.evolve(self, tracks=tracks, mirrored=self.mirrored ^ which)

    def shares(self) -> Array:
        """Return each track's mean share of its shape's length."""
        lengths = np.array([track.length for track in self.tracks])
        return np.asarray((lengths / lengths.sum(axis=0)).mean(axis=1))


def _trace(points: Array, counts: Array, ring: bool, ids: Array) -> tuple[Track, Array, Array]:
    """Return a part's track, and each line's centroid and mean square radius by arc length."""
    if (counts < 2).any():
        raise sw.InputError(f"An outline of {sw.listing(ids[counts < 2])} has under two points.")
    ends = np.cumsum(counts)
    if ring:
        points, counts = np.insert(points, ends, points[ends - counts]), counts + 1
        ends = np.cumsum(counts)
    n, firsts = len(counts), ends - counts
    line = np.repeat(np.arange(n), counts)
    edges = np.diff(points, prepend=0)
    edges[firsts] = 0
    steps = np.abs(edges)
    length = np.add.reduceat(steps, firsts)
    if (specks := length <= 1e-12 * np.abs(points[firsts])).any():
        raise sw.InputError(
            f"All the points of an outline of {sw.listing(ids[specks])} are the same. "
            "Correct or remove it."
        )
    shares, middles = steps / length[line], points - edges / 2
    along = np.cumsum(shares)
    along = np.minimum(along - along[firsts][line], 1)
    centre = np.add.reduceat(shares * middles, firsts)
    middles -= centre[line]
    spread = np.add.reduceat(shares * (np.abs(middles) ** 2 + steps**2 / 12), firsts)
    check_order(points, edges, firsts, length / np.sqrt(spread), ids)
    origin, extent = np.zeros(n), np.ones(n)
    if ring:
        # The nudge breaks ties between the corners of a symmetric shape in the same way,
        # wherever its list starts.
        outward = points - centre[line]
        reach = np.abs(outward + 1e-7 * (1 + 2j) * np.sqrt(spread)[line])
        tops = np.flatnonzero(reach == np.maximum.reduceat(reach, firsts)[line])
        origin = along[tops[np.searchsorted(tops, firsts)]]
        extent = np.copysign(1, np.add.reduceat((middles.conj() * edges).imag, firsts))
    return (
        Track(points, along + 2 * line, ring, True, np.arange(n), origin, extent, length),
        centre,
        spread,
    )
