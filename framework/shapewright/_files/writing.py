"""Writes shapes to files."""

import logging
from pathlib import Path
from typing import Any

from .._errors import InputError, listing
from .._output import PathLike, staged_file
from .._shape_set import as_shape_set
from .choosing import configured, installed
from .format import FileFormat


def write(shapes: Any, path: PathLike, format: Any = None, **options: Any) -> None:
    """Write a ShapeSet, or an (n, p, d) array of landmarks, whole or not at all.

    The ending chooses the format: a long table for .csv, .tsv and .xlsx, TPS for .tps, NumPy for
    .npy, and a folder of masks for none. `format` names another, such as "wide".
    """
    path = Path(path).resolve()
    (writer,) = configured([writer_for(path, format)], options)
    with staged_file(path) as stage:
        writer.write(as_shape_set(shapes), stage)
        new = set(stage.iterdir()) if stage.is_dir() else set()
    endings, names = {file.suffix for file in new}, {file.name for file in new}
    left = [f.name for f in path.glob("*") if f.suffix in endings and f.name not in names]
    if left:
        logging.getLogger("shapewright").warning(
            f"Note: {path} also holds {listing(sorted(left))}, which will be read with these."
        )


def writer_for(path: Path, format: Any) -> FileFormat:
    if format is not None:
        return FileFormat.resolve(format)
    formats, suffix = installed(), "" if path.is_dir() else path.suffix.lower()
    if writer := next((format for format in formats if suffix in format.writes), None):
        return writer
    endings = " ".join(sorted({end for format in formats for end in format.writes if end}))
    raise InputError(f"Cannot write {path}. Give a name that ends in one of {endings}.")
