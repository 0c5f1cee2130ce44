"""Joins covariates and anchors to shapes, by ID."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .._arrays import Array
from .._errors import InputError, listing
from .._shape_set import ShapeSet
from .cells import ID_NAMES, Cells, clean
from .source import MISSING, Source

IMAGE_ENDING = re.compile(r"(?i)\.(png|jpe?g|tiff?|bmp|gif|nii|nii\.gz)$")
RENAMED = " (covariate)"


def join_covariates(
    shapes: ShapeSet, table: Any, on: str | None = None, *, encoding: str | None = None
) -> ShapeSet:
    """Return the shapes with the columns of a file, a DataFrame or a dictionary as covariates.

    Rows are found by ID, in the column `on`; by default that is the column with a usual name for
    IDs, or else the one that holds most of them. A shape with no row gets NaN or empty text.
    IDs that are on one side only are named in `notes`.
    """
    if not isinstance(table, str | os.PathLike):
        table = table.to_frame() if hasattr(table, "to_frame") and table.ndim == 1 else table
        items = table.items() if hasattr(table, "items") else ()
        columns = {str(name): np.asarray(values) for name, values in items}
        if len({c.shape for c in columns.values()}) != 1 or any(
            c.ndim != 1 for c in columns.values()
        ):
            raise InputError(
                "Give covariates as a file, a DataFrame or a dictionary of columns of one length."
            )
        if hasattr(table, "index") and type(table.index).__name__ != "RangeIndex":
            columns.setdefault(str(table.index.name or ""), np.asarray(table.index))
        texts = {name: [clean(str(v)) for v in values] for name, values in columns.items()}
        return _join(shapes, texts, columns.__getitem__, on, [])
    file = Source(Path(table), encoding)
    with file.reading():
        cells = Cells.read(file)
        names = cells.names
        if names is None:
            raise InputError("The table needs a header that names its columns.")
        if twice := _repeated([name for name in names if name]):
            raise InputError(f"There are two columns named {listing(twice)}. Rename one.")
        texts = {name: cells.texts(i) for i, name in enumerate(names)}
        notes = [f"{file.path}: {note}" for note in dict.fromkeys(file.notes)]
        return _join(shapes, texts, lambda name: cells.values(names.index(name)), on, notes)


def _join(
    shapes: ShapeSet,
    texts: Mapping[str, list[str]],
    values: Callable[[str], Array],
    on: str | None,
    notes: list[str],
) -> ShapeSet:
    if on is None:
        ids = set(map(_bare, shapes.ids))
        found = {name: len(ids & set(map(_bare, set(column)))) for name, column in texts.items()}
        named = list(filter(names_ids, texts))
        usual = [n for n in named if found[n]]
        # Numbers in a column of measurements can match numbered IDs by chance.
        others = [
            n
            for n in ([] if usual else texts)
            if found[n] >= (len(ids) if values(n).dtype.kind in "fiu" else 1)
        ]
        if not (named or others):
            raise InputError(
                f"No column holds the shapes' IDs, such as {listing(shapes.ids[:3])}. "
                "Add one, named 'shape'."
            )
        on = max(usual or others or named, key=found.__getitem__)
        if others:
            notes.append(f"The covariates were joined on the column {on!r}.")
    if on not in texts:
        raise InputError(f"The covariates have no column {on!r}, only {listing(texts, 30)}.")
    rows = rows_for(shapes.ids, texts[on], "the covariates")
    if (rows < 0).any():
        absent = [name for name, row in zip(shapes.ids, rows, strict=True) if row < 0]
        notes.append(f"There are no covariates for {listing(absent, 20)}.")
    if (extra := np.setdiff1d(np.arange(len(texts[on])), rows)).size:
        notes.append(
            f"There is no shape for the covariates of {listing([texts[on][i] for i in extra], 20)}."
        )
    # In a table of scores, a covariate such as "p" comes after the column whose name it shares.
    joined = {
        name.removesuffix(RENAMED): _taken(values(name), rows)
        for name in texts
        if name not in (on, "")
    }
    if replaced := joined.keys() & shapes.covariates.keys():
        notes.append(f"The joined {listing(sorted(replaced))} replaced the shapes' own.")
    notes += [doubt for name, column in joined.items() for doubt in _doubts(name, column)]
    return shapes.replace(covariates={**shapes.covariates, **joined}, notes=(*shapes.notes, *notes))


def names_ids(name: str) -> bool:
    """Say whether this is a usual name for a column of IDs. An index has none."""
    return re.sub(r"[\W_]", "", name.lower()) in (*ID_NAMES, "")


def rows_for(ids: Sequence[str], keys: Sequence[str], what: str) -> Array:
    """Return the place of each ID among `keys`, or −1. An image's ending may be on one side."""
    ids = list(map(_composed, ids))
    if not set(ids) & set(keys):
        ids, keys = list(map(_bare, ids)), list(map(_bare, keys))
    for names, where in ((ids, "the shapes"), ([key for key in keys if key], what)):
        if twice := _repeated(names):
            raise InputError(
                f"The ID {listing(twice)} is repeated in {where}, so a join would be ambiguous. "
                "Give each specimen an ID of its own; --id-from takes them from elsewhere."
            )
    places = {key: row for row, key in enumerate(keys)}
    rows = np.array([places.get(name, -1) for name in ids])
    if (rows < 0).all():
        raise InputError(
            f"No ID in {what} ({listing(keys, 3)}) is that of a shape ({listing(ids, 3)}). "
            "IDs are text, so 7 is not 007."
        )
    return rows


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())


def _bare(name: str) -> str:
    return IMAGE_ENDING.sub("", _composed(name)) if "." in name else _composed(name)


def _repeated(names: Sequence[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def _taken(column: Array, rows: Array) -> Array:
    if column.dtype.kind in "fiu":
        return column[rows] if (rows >= 0).all() else np.where(rows < 0, np.nan, column[rows])
    import pandas as pd

    gaps = (rows < 0) | pd.isna(column[rows])
    return np.array(
        ["" if gap else str(v) for gap, v in zip(gaps, column[rows], strict=True)], object
    )


def _doubts(name: str, column: Array) -> list[str]:
    """Name the slips of typing that would make a group of their own, or text of a number."""
    if column.dtype.kind in "fiu":
        return []
    levels = [level for level in dict.fromkeys(column) if level]
    words = [level for level in levels if not re.fullmatch(r"[-+]?[0-9.,]+", level)]
    if 0 < 2 * len(words) < len(levels):
        return [f"The covariate {name!r} is text, since it has {listing(words)} among its numbers."]
    keys = [unicodedata.normalize("NFKC", level).casefold().rstrip(".") for level in levels]
    twice = set(_repeated(keys))
    odd = [v for v, key in zip(levels, keys, strict=True) if key in twice or v in MISSING]
    return [f"In the covariate {name!r}, {listing(odd)} count as separate groups."] if odd else []
