"""Makes one set from the sets of several files."""

import os
from collections.abc import Sequence
from itertools import chain

import numpy as np

from .. import geometry
from .._errors import InputError
from .._shape_set import ShapeSet, check_alike
from .source import Source, check_limit


def merge(sets: Sequence[ShapeSet], files: Sequence[Source]) -> ShapeSet:
    """The frame is that of the first file that has one."""
    first = sets[0]
    if len(sets) == 1:
        return first
    check_limit(sum(len(s.points) for s in sets), "points")
    paths = [str(file.path) for file in files]
    remedy = "Read them apart, or give the kind."
    check_alike([s.dimension for s in sets], paths, "coordinates a point", remedy, "File")
    check_alike([_layout(s) for s in sets], paths, "as its parts", remedy, "File")
    notes = [note for s in sets for note in s.notes]
    y = next((s.y for s in sets if s.y), None)
    blocks = [s.points if s.y in (y, None) else geometry.upside_down(s.points) for s in sets]
    if any(s.y not in (y, None) for s in sets):
        notes.append(f"The files differ in which way y points. It now points {y} in all.")
    ids = list(chain.from_iterable(s.ids for s in sets))
    if len(set(ids)) < sum(len(set(s.ids)) for s in sets):
        ids = _qualified(sets, files)
        notes.append(f"IDs repeat between files, so they now name the file, as in {ids[0]!r}.")
    unscaled = None
    if any(s.unscaled is not None for s in sets):
        flags = [np.ones(len(s), bool) if s.unscaled is None else s.unscaled for s in sets]
        unscaled = np.concatenate(flags)
    names = dict.fromkeys(name for s in sets for name in s.covariates)
    return first.replace(
        points=np.concatenate(blocks),
        counts=np.concatenate([s.counts for s in sets]),
        ids=tuple(ids),
        covariates={name: _covariate(sets, name) for name in names},
        y=y,
        unscaled=unscaled,
        notes=tuple(notes),
    ).replace(anchors=_anchors(sets, y))


def _layout(shapes: ShapeSet) -> str:
    parts = " + ".join(shapes.part_kinds)
    return f"{parts} landmarks" if shapes.corresponding and parts != "landmarks" else parts


def _qualified(sets: Sequence[ShapeSet], files: Sequence[Source]) -> list[str]:
    paths = [file.path.absolute() for file in files]
    if len(set(paths)) < len(paths):
        twice = next(path for path in paths if paths.count(path) > 1)
        raise InputError(f"{twice} is given twice.")
    root = os.path.commonpath([path.parent for path in paths])
    names = [
        (p.parent / f.name).relative_to(root).as_posix() for p, f in zip(paths, files, strict=True)
    ]
    if len(set(names)) < len(names):
        names = [path.relative_to(root).as_posix() for path in paths]
    pairs = zip(names, sets, strict=True)
    return [name if len(s) == 1 else f"{name}/{id}" for name, s in pairs for id in s.ids]


def _covariate(sets: Sequence[ShapeSet], name: str) -> np.ndarray:
    numeric = all(s.covariates[name].dtype.kind in "fiu" for s in sets if name in s.covariates)
    pieces = [s.covariates.get(name, np.full(len(s), np.nan if numeric else "")) for s in sets]
    return np.concatenate(pieces if numeric else [p.astype(str).astype(object) for p in pieces])


def _anchors(sets: Sequence[ShapeSet], y: str | None) -> list[np.ndarray] | None:
    marked = [(s.anchors, s.y in (y, None)) for s in sets if s.anchors is not None]
    return [a if same else geometry.upside_down(a) for marks, same in marked for a in marks] or None
