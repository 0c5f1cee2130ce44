"""The columns of the long and wide tables that are written."""

from typing import Any

import numpy as np

import shapewright as sw

from .table_columns import RENAMED, is_reserved


def long_columns(shapes: sw.ShapeSet) -> dict[str, Any]:
    """Return shape, point, x, y and perhaps z; then part and kind, if there are several parts."""
    import pandas as pd

    def repeated(values: Any, counts: sw.Array) -> Any:
        column = np.asarray(values)
        if column.dtype.kind in "fiu":
            return column.repeat(counts)
        codes, texts = pd.factorize(column)
        return pd.Categorical.from_codes(codes.repeat(counts), pd.Index(texts))

    sizes, n = shapes.counts.sum(axis=1), len(shapes)
    columns = {
        "shape": repeated(np.array(shapes.ids, object), sizes),
        "point": np.arange(len(shapes.points)) - shapes.offsets[:-1].repeat(sizes),
        **dict(zip("xyz", shapes.points.T, strict=False)),
    }
    if len(shapes.part_kinds) > 1:
        names = list(shapes.part_names)
        if "" in names or len(set(names)) < len(names):
            names = [f"{name or 'part'}{i + 1}" for i, name in enumerate(names)]
        kinds = [
            f"{kind} landmarks" if shapes.corresponding and kind != "landmarks" else kind
            for kind in shapes.part_kinds
        ]
        columns["part"] = repeated(names * n, shapes.counts.ravel())
        columns["kind"] = repeated(kinds * n, shapes.counts.ravel())
    return columns | {name: repeated(values, sizes) for name, values in _extras(shapes).items()}


def wide_columns(shapes: sw.ShapeSet) -> dict[str, Any]:
    """Return shape, the covariates, then x1, y1, x2 and so on."""
    if not shapes.corresponding and (len(shapes.part_kinds) > 1 or np.ptp(shapes.counts)):
        raise sw.InputError(
            "A wide table cannot hold outlines of several parts, or with different numbers of "
            "points. Write a long table."
        )
    points = shapes.to_array()
    names = [f"{axis}{j + 1}" for j in range(points.shape[1]) for axis in "xyz"[: shapes.dimension]]
    coordinates = dict(zip(names, points.reshape(len(shapes), -1).T, strict=True))
    return {"shape": shapes.ids, **_extras(shapes), **coordinates}


def _extras(shapes: sw.ShapeSet) -> dict[str, sw.Array]:
    extras = {
        name + RENAMED if is_reserved(name) else name: column
        for name, column in shapes.covariates.items()
    }
    if shapes.unscaled is not None and shapes.unscaled.any():
        extras["unscaled"] = shapes.unscaled.astype(int)
    return extras
