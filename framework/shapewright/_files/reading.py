"""Reads shapes from files."""

import codecs
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._errors import InputError, listing
from .._output import PathLike
from .._shape import check_kind
from .._shape_set import ShapeSet
from .choosing import Choice, choose, configured
from .covariates import join_covariates, rows_for
from .merging import merge
from .remarks import remarks
from .source import Source, check_limit


def read(
    source: PathLike | Iterable[PathLike],
    kind: str | None = None,
    *,
    covariates: Any = None,
    anchors: PathLike | None = None,
    y: str | None = None,
    spacing: ArrayLike | None = None,
    joined: str | Sequence[str] | None = None,
    format: Any = None,
    encoding: str | None = None,
    **options: Any,
) -> ShapeSet:
    """Read a file, a folder, or several. What was assumed or noticed is in the set's `notes`.

    kind: "landmarks", "closed" or "open", where the file does not say, or to overrule it.
    covariates: a file or a DataFrame, as for `join_covariates`.
    anchors: a long table of the points that were clicked on each outline, in its coordinates.
    y: "up" or "down", which way y points in the files. No coordinate is changed.
    spacing: the size of a pixel, or its width and height, for shapes that have no scale.
    joined: "closed" or "open", how landmarks are joined into lines; or one for each part.
    format: a name or a FileFormat, where the file's ending does not say.
    encoding: of text that is neither Unicode nor Western European, such as "cp1251".
    options: those of the format, such as `label` for masks.
    """
    paths = [source] if isinstance(source, str | os.PathLike) else list(source)
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError("Give the path of a file or a folder, or a list of them.")
    if kind not in (None, "mixed"):
        check_kind(kind)
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}. Give one such as cp1251.") from None
    others = [Path(p) for p in (covariates, anchors) if isinstance(p, str | os.PathLike)]
    for path in (path for path in others if not path.is_file()):
        raise InputError(f"{path}: There is no such file.")
    chosen, notes = choose(map(Path, paths), format, encoding, others)
    check_limit(len(chosen), "shapes")
    files = [file for _, file in chosen]
    shapes = _tidied(merge(_read_each(chosen, kind, options), files), y, joined)
    if anchors is not None:
        shapes = _anchored(shapes, read(anchors, "landmarks", encoding=encoding))
    if spacing is not None:
        shapes = _spaced(shapes, spacing)
    if shapes.unscaled is not None and shapes.unscaled.all():
        shapes = shapes.replace(unscaled=None)
    shapes = shapes.replace(notes=(*notes, *_notes(files), *shapes.notes, *remarks(shapes)))
    return shapes if covariates is None else join_covariates(shapes, covariates, encoding=encoding)


def _read_each(chosen: Sequence[Choice], kind: str | None, options: Any) -> list[ShapeSet]:
    formats = list({id(format): format for format, _ in chosen}.values())
    sets: dict[Source, ShapeSet] = {}
    for plain, format in zip(formats, configured(formats, options), strict=True):
        files = [file for reader, file in chosen if reader is plain]
        sets.update(zip(files, format.read_all(files, kind), strict=True))
    return [sets[file] for _, file in chosen]


def _notes(files: Sequence[Source]) -> list[str]:
    """Say each thing once, however many files it is true of."""
    where = defaultdict(list)
    for file in files:
        for note in dict.fromkeys(file.notes):
            where[note].append(file.path.name)
    return [f"{listing(names, 3)}: {note}" for note, names in where.items()]


def _tidied(shapes: ShapeSet, y: str | None, joined: str | Sequence[str] | None) -> ShapeSet:
    check_limit(len(shapes), "shapes")
    check_limit(len(shapes.points), "points")
    changes: dict[str, Any] = {"y": y} if y else {}
    if not shapes.complete:  # half a landmark is of no use
        gaps = np.isnan(shapes.points).any(axis=1, keepdims=True)
        changes["points"] = np.where(gaps, np.nan, shapes.points)
    if joined is not None:
        parts = len(shapes.part_kinds)
        kinds = [joined] * parts if isinstance(joined, str) else joined
        if not shapes.corresponding or len(kinds) != parts:
            raise InputError(
                f"'joined' is for landmarks, with one value or one for each part, not for {shapes}."
            )
        changes["part_kinds"] = tuple(map(check_kind, kinds))
    return shapes.replace(**changes) if changes else shapes


def _anchored(shapes: ShapeSet, marks: ShapeSet) -> ShapeSet:
    if shapes.corresponding:
        raise InputError("Anchors are for outlines, and these shapes are landmarks.")
    rows = rows_for(shapes.ids, marks.ids, "the anchors")
    if (rows < 0).any():
        absent = listing(np.array(shapes.ids)[rows < 0])
        raise InputError(f"There are no anchors for {absent}. Every shape needs the same ones.")
    extra = [marks.ids[i] for i in np.setdiff1d(np.arange(len(marks)), rows)]
    notes = [f"There is no shape for the anchors of {listing(extra)}."] if extra else []
    return shapes.replace(anchors=marks.to_array()[rows], notes=(*shapes.notes, *notes))


def _spaced(shapes: ShapeSet, spacing: Any) -> ShapeSet:
    try:
        given = spacing.split(",") if isinstance(spacing, str) else spacing
        steps = np.broadcast_to(np.asarray(given, float), shapes.dimension)
    except (TypeError, ValueError):
        steps = np.zeros(1)
    if not (np.isfinite(steps) & (steps > 0)).all():
        raise InputError(
            f"The spacing must be a number above 0, or one for each axis, as in 0.5,0.8; "
            f"not {spacing!r}."
        )
    bare = np.ones(len(shapes), bool) if shapes.unscaled is None else shapes.unscaled
    if not bare.any():
        raise InputError("These files have a scale of their own. Leave out the spacing.")
    factors = np.where(bare[:, None], steps, 1)
    return shapes.replace(
        points=shapes.points * factors.repeat(np.diff(shapes.offsets), axis=0),
        anchors=None if shapes.anchors is None else shapes.anchors * factors[:, None],
        unscaled=np.zeros(len(shapes), bool),
    )
