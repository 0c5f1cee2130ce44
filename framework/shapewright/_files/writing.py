"""Writes shapes to files."""

from pathlib import Path
from typing import Any

from .._errors import InputError
from .._output import PathLike, staged_file
from .._shape_set import as_shape_set
from .choosing import configured, installed
from .format import FileFormat


def write(shapes: Any, path: PathLike, format: Any = None, **options: Any) -> None:
    """Write a ShapeSet, or an (n, p, d) array of landmarks, whole or not at all.

    The ending chooses the format: a long table for .csv, .tsv and .xlsx, TPS for .tps, NumPy for
    .npy, and a folder of masks for none. `format` names another, such as "wide".
    """
    path, shapes = Path(path), as_shape_set(shapes)
    if format is None:
        formats = installed()
        suffix = "" if path.is_dir() else path.suffix.lower()
        format = next((format for format in formats if suffix in format.writes), None)
        if format is None:
            endings = " ".join(sorted({end for f in formats for end in f.writes if end}))
            raise InputError(f"Cannot write {path}. Give a name that ends in one of {endings}.")
    (writer,) = configured([FileFormat.resolve(format)], options)
    with staged_file(path.resolve() if path.is_dir() else path) as stage:
        writer.write(shapes, stage)
