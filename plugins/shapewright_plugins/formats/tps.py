"""Rohlf's TPS format, as tpsDig, geomorph and their kin write it."""

import re
import unicodedata
from pathlib import Path, PureWindowsPath

import attrs
import numpy as np

import shapewright as sw

from .sets import numbered, shape_set
from .tps_records import Record, parse


@attrs.frozen
class Tps(sw.FileFormat):
    """TPS files of landmarks, curves and outlines. Coordinates are multiplied by SCALE.

    id_from: "id" or "image". By default the ID, unless it is absent, repeats or only counts.
    """

    name = "tps"
    reads = (".tps",)
    writes = (".tps",)

    id_from: str | None = attrs.field(
        default=None,
        validator=attrs.validators.in_((None, "id", "image")),
    )

    def read(self, file: sw.Source, kind: str | None) -> sw.ShapeSet:
        records, points = parse(file)
        ids = self._ids(file, records)
        sizes = np.array([size for record in records for size in record.sizes])
        # The first block of each record is its landmarks.
        free = np.array([i == 0 for record in records for i in range(len(record.sizes))])
        has_landmarks, has_curves = sizes[free].any(), not free.all()
        use_landmarks = has_landmarks and not (has_curves and kind in ("closed", "open"))
        use_curves = has_curves and not (has_landmarks and kind == "landmarks")
        if has_landmarks and has_curves and use_landmarks != use_curves:
            left = "curves" if use_landmarks else "landmarks"
            file.notes.append(f"The {left} are left out, since the kind is {kind!r}.")
        _check_records(file, records, ids, use_landmarks, use_curves)
        kept = np.where(free, use_landmarks, use_curves)
        if not kept.any():
            raise file.error("There are no coordinates.")
        if has_curves:
            points = points[kept.repeat(sizes)]
        counts = sizes[kept].reshape(len(records), -1)
        _mark_missing(file, points, counts)
        parts = ["landmarks"] * int(use_landmarks) + (records[0].curves if use_curves else [])
        if use_curves:
            points = _close_rings(file, points, counts, parts, kind)
        given = file.numbers(
            [r.fields.get("SCALE", "") for r in records], lambda i: records[i].scale_line
        )
        for i in np.flatnonzero(given <= 0):
            raise file.error("SCALE must be above zero, or empty.", records[i].scale_line)
        unscaled = np.isnan(given)
        if not unscaled.all():
            with np.errstate(over="ignore"):
                points *= np.where(unscaled, 1, given).repeat(counts.sum(axis=1))[:, None]
        if points.shape[1] == 3 and use_curves and kind is None:
            kind = "landmarks"
            file.notes.append("The points of 3-D curves are taken to correspond, as landmarks.")
        return shape_set(points, counts, ids, kind, parts, y="up", unscaled=unscaled)

    def _ids(self, file: sw.Source, records: list[Record]) -> list[str]:
        n = len(records)
        ids = [record.fields.get("ID") or record.name for record in records]
        images = [record.fields.get("IMAGE", "") for record in records]
        distinct = all(ids) and len(set(ids)) == n
        if self.id_from:
            from_image = self.id_from == "image"
            for record, name in zip(records, images if from_image else ids, strict=True):
                if not name:
                    raise file.error(f"This record has no {self.id_from.upper()}.", record.line)
        elif from_image := all(images):
            counter = all(re.fullmatch("0|[1-9][0-9]{0,8}", i) and int(i) < 2 * n + 10 for i in ids)
            from_image = not distinct or (counter and len(set(images)) == n)
        if from_image or not all(ids):
            stems = [PureWindowsPath(image).stem for image in images]
            if len(set(stems)) < len(set(images)):
                stems = images
            spare = zip(stems if from_image else ids, stems, numbered(file, n), strict=True)
            ids = [next(filter(None, names)) for names in spare]
        return [unicodedata.normalize("NFC", name) for name in ids]

    def write(self, shapes: sw.ShapeSet, path: Path) -> None:
        """Closed outlines are curves that end where they begin, which every reader takes."""
        points = sw.geometry.upside_down(shapes.points) if shapes.y == "down" else shapes.points
        rows = _rows(points)
        ends = shapes.counts.cumsum().reshape(shapes.counts.shape)
        with path.open("w", encoding="utf-8", newline="\n") as file:
            for i, name in enumerate(shapes.ids):
                landmarks, curves = [], []
                for kind, size, end in zip(
                    shapes.part_kinds, shapes.counts[i], ends[i], strict=True
                ):
                    block = rows[end - size : end]
                    if shapes.corresponding or kind == "landmarks":
                        landmarks += block
                    else:
                        curves.append(block + block[:1] if kind == "closed" else block)
                lines = [f"{'LM3' if shapes.dimension == 3 else 'LM'}={len(landmarks)}", *landmarks]
                lines += [f"CURVES={len(curves)}"] if curves else []
                for curve in curves:
                    lines += [f"POINTS={len(curve)}", *curve]
                lines.append(f"ID={' '.join(name.splitlines())}")
                if shapes.unscaled is not None and not shapes.unscaled[i]:
                    lines.append("SCALE=1.0")
                file.write("\n".join(lines) + "\n")

    def losses(self, shapes: sw.ShapeSet) -> list[str]:
        turned = ["y is negated, since it points up in TPS."] if shapes.y == "down" else []
        return turned + (["TPS does not hold covariates."] if shapes.covariates else [])


def _rows(points: sw.Array) -> list[str]:
    """Print every digit, with no exponents, which some readers refuse."""
    import pyarrow as pa  # type: ignore[import-untyped]
    import pyarrow.compute as pc  # type: ignore[import-untyped]

    # A real point at −1 −1 moves by the last bit, or it would be read as missing.
    points = np.where((points == -1).all(axis=1, keepdims=True), np.nextafter(-1, 0), points + 0.0)
    columns = [pa.array(column).cast(pa.string()) for column in points.T]
    texts = pc.replace_substring(pc.binary_join_element_wise(*columns, " "), "nan", "NaN")
    rows: list[str] = texts.to_pylist()
    for i in np.flatnonzero(np.array(pc.match_substring(texts, "e"))):
        rows[i] = " ".join(np.format_float_positional(value, trim="-") for value in points[i])
    return rows


def _check_records(
    file: sw.Source, records: list[Record], ids: list[str], landmarks: bool, curves: bool
) -> None:
    most = max(len(record.curves) for record in records)
    for record, name in zip(records, ids, strict=True):
        if curves and len(record.sizes) - 1 != most:
            raise file.error(
                f"Shape {name!r} has {len(record.sizes) - 1} curves, where {most} are declared in "
                "this file. Digitise the same curves on each, or use the landmarks "
                "alone with --kind landmarks.",
                record.line,
            )
        if landmarks and not record.sizes[0]:
            raise file.error(
                f"Shape {name!r} has no landmarks. Digitise or remove it.", record.line
            )


def _mark_missing(file: sw.Source, points: sw.Array, counts: sw.Array) -> None:
    """−1 −1 is missing, unless the data are centred and the landmark belongs about there."""
    marked = points[:, 0] == -1
    marked[marked] = (points[marked] == -1).all(axis=1)
    if (
        marked.any()
        and (points[~marked] < 0).sum() > points.size / 8
        and (counts == counts[0]).all()
    ):
        grid, marks = (
            points.reshape(len(counts), -1, points.shape[1]),
            marked.reshape(len(counts), -1),
        )
        for j in np.flatnonzero(marks.any(axis=0)):
            others = grid[~marks[:, j], j]
            if not len(others) or (np.abs(others + 1).min(axis=0) <= np.ptp(others, axis=0)).all():
                marks[:, j] = False
                file.notes.append(
                    "Among these centred coordinates, -1 -1 is taken as a real point."
                )
    points[marked] = np.nan


def _close_rings(
    file: sw.Source, points: sw.Array, counts: sw.Array, parts: list[str], kind: str | None
) -> sw.Array:
    """Find the curves whose ends meet on every specimen, and drop a last point that repeats."""
    lasts = counts.cumsum().reshape(counts.shape) - 1
    firsts, repeats = lasts - counts + 1, []
    if not counts.all():
        return points
    with np.errstate(all="ignore"):
        along = np.nancumsum(np.linalg.norm(np.diff(points, axis=0, prepend=0), axis=1))
        gaps, lengths = (
            np.linalg.norm(points[lasts] - points[firsts], axis=2),
            along[lasts] - along[firsts],
        )
    meet = (gaps <= lengths * np.minimum(1.5 / counts, 0.05)) & (counts > 3)
    for j, part in enumerate(parts):
        if part == "open" and kind != "open" and meet[:, j].all():
            parts[j] = "closed"
            if gaps[:, j].any() and kind is None:
                file.notes.append("A curve's ends meet on every specimen, so it is read as closed.")
        if parts[j] == "closed" and kind != "open":
            same = (gaps[:, j] == 0) & meet[:, j]
            same &= kind != "landmarks" or same.all()
            counts[same, j] -= 1
            repeats += lasts[same, j].tolist()
    return np.delete(points, np.array(repeats, int), axis=0)
