"""Reads shapes from files."""

from .._errors import InputError
from .._output import PathLike
from .._shape_set import ShapeSet


def read(source: PathLike, kind: str | None = None) -> ShapeSet:
    """Read a long table with the columns shape, x, y and perhaps z."""
    import pandas as pd

    if kind is None:
        raise InputError(f"{source} could hold landmarks or outlines. Give the kind.")
    table = pd.read_csv(source, dtype={"shape": str})
    axes = [axis for axis in "xyz" if axis in table]
    groups = {name: rows[axes].to_numpy() for name, rows in table.groupby("shape", sort=False)}
    return ShapeSet.from_arrays(groups.values(), kind, groups)
