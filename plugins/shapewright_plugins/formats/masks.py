"""Masks: images in which each pixel belongs to an object or to the background."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs
import numpy as np

import shapewright as sw
from shapewright.runtime import in_chunks

from .mask_images import Picture, decode, foreground
from .mask_writing import KEY, file_stem, write_masks
from .sets import shape_set
from .tracing import refine, trace

RIVAL = 0.2  # an object with this share of the largest one's area is of like size
SPECK = 0.01  # below this share, an object or a hole is passed over in silence
LARGE_HOLE = 0.1  # share of the area within the outer outline

Outline = tuple[sw.Array, sw.Array | None]  # the outer ring, and a large hole if there is one


def _label(value: Any) -> str | None:
    text = ",".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    text = text.lower().replace(" ", "")
    if value is not None and not re.fullmatch(r"all|largest|\d+(\.\d+)?(,\d+(\.\d+)?)*", text):
        raise sw.StrategyError(
            f"The label must be a number, numbers, 'largest' or 'all', not {value!r}."
        )
    return None if value is None else text


@attrs.frozen(eq=False)
class _Traced:
    """A file's shapes by ID, each with an outline for each part."""

    shapes: dict[str, list[Outline]]
    scaled: bool


@attrs.frozen
class Masks(sw.FileFormat):
    """Mask images, light on dark or dark on light, traced as closed outlines.

    label: the value of the object's pixels; several values, for the parts of one shape; "largest";
        or "all", for a shape from every object.
    holes: whether a large hole that every mask has is a second outline.
    """

    name = "masks"
    reads = (".png", ".tif", ".tiff", ".bmp", ".jpg", ".jpeg", ".gif", ".nii", ".nii.gz")
    writes = ("", ".png")
    general = True

    which: str | None = attrs.field(default=None, converter=_label, alias="label")
    holes: bool = sw.option(True)

    def read(self, file: sw.Source, kind: str | None) -> sw.ShapeSet:
        return self.read_all([file], kind)[0]

    def read_all(self, files: Sequence[sw.Source], kind: str | None) -> list[sw.ShapeSet]:
        if kind not in (None, "closed"):
            raise files[0].error(f"A mask gives a closed outline, not the kind {kind!r}.")
        chunks = in_chunks(
            lambda some: list(map(self._trace, files[some])), len(files), 16, "Tracing"
        )
        traced = [one for chunk in chunks for one in chunk]
        holed = [[hole is not None for _, hole in s] for one in traced for s in one.shapes.values()]
        hollow = np.all(holed, axis=0) & self.holes
        labels = self.which.split(",") if self.which and "," in self.which else [""]
        names = [
            name
            for label, both in zip(labels, hollow, strict=True)
            for name in ([label or "outer", f"{label} inner".strip()] if both else [label])
        ]
        sets = []
        for file, one in zip(files, traced, strict=True):
            rings = []
            for outlines in one.shapes.values():
                for (outer, hole), both in zip(outlines, hollow, strict=True):
                    rings += [outer, hole] if both and hole is not None else [outer]
                    if hole is not None and self.holes:
                        file.notes.append(
                            "The hole is a second outline; --no-holes leaves it out."
                            if both
                            else "A large hole is left out, since not every mask has one."
                        )
            ids = list(one.shapes)
            counts = np.reshape([len(ring) for ring in rings], (len(ids), -1))
            fields: dict[str, Any] = {
                "y": "down",
                "unscaled": np.zeros(len(ids), bool) if one.scaled else None,
            }
            parts = ["closed"] * len(names)
            sets.append(
                shape_set(np.concatenate(rings), counts, ids, kind, parts, names=names, **fields)
            )
        return sets

    def write(self, shapes: sw.ShapeSet, path: Path) -> None:
        write_masks(shapes, path)

    def losses(self, shapes: sw.ShapeSet) -> list[str]:
        return ["Masks do not hold covariates."] if shapes.covariates else []

    def _trace(self, file: sw.Source) -> _Traced:
        with file.reading():
            numbers = [] if self.which in (None, "all", "largest") else self.which.split(",")
            picture = decode(file, bool(numbers))
            name, step, origin, scaled = _placement(file, picture)
            regions = [(picture.values == float(number), None) for number in numbers]
            found = []
            for inside, level in regions or foreground(file, picture, self.which == "all"):
                for rings in self._objects(file, inside):
                    if level is not None:
                        rings = [refine(ring, picture.values, level) for ring in rings]
                    if step is not None:
                        rings = [ring * step + origin for ring in rings]
                    found.append((rings[0], rings[1] if rings[1:] else None))
        if self.which == "all":
            return _Traced({f"{name}_{i + 1}": [one] for i, one in enumerate(found)}, scaled)
        return _Traced({name: found}, scaled)

    def _objects(self, file: sw.Source, inside: sw.Array) -> list[list[sw.Array]]:
        """Return each object's outer ring, followed by its large hole if it has one."""
        points, starts, areas = trace(file, inside)
        if not len(areas):
            raise file.error(f"No pixel has the label {self.which}.")
        if len(areas) == 1:
            return [[points]]
        shares = areas / areas.max()
        chosen = [int(areas.argmax())]
        if self.which == "all":
            chosen = np.flatnonzero(shares >= max(SPECK, min(9 / areas.max(), 1))).tolist()
        elif (rivals := np.count_nonzero(shares >= RIVAL)) > 1 and self.which != "largest":
            raise file.error(
                f"It has {rivals} objects of like size. Give --label largest, or --label all for a "
                "shape from each."
            )
        elif np.count_nonzero(shares >= SPECK) > 1:
            file.notes.append("Only the largest object is used.")
        file.limit(len(chosen), "shapes")
        holes, objects = np.flatnonzero(shares <= -LARGE_HOLE * shares[chosen].min()), []
        tops = points[starts[holes], 1]  # rings come in the order of their first rows
        for i in chosen:
            outer = points[starts[i] : starts[i + 1]]
            near = holes[slice(*np.searchsorted(tops, [outer[0, 1], outer[:, 1].max()]))]
            near = near[np.abs(points[starts[near], 0] - outer[0, 0]) < np.ptp(outer[:, 0])]
            large = near[(-areas[near] >= LARGE_HOLE * areas[i]) & (-areas[near] < areas[i])]
            within = [points[starts[j] : starts[j + 1]] for j in large]
            within = [hole for hole in within if _encloses(outer, hole[0])]
            if len(within) > 1:
                file.notes.append("Several large holes are left out.")
            objects.append([outer, within[0][::-1]] if len(within) == 1 else [outer])
        return objects


def _encloses(ring: sw.Array, point: sw.Array) -> bool:
    """The point is on a pixel's left side, so a ray along its row meets the ring only at points."""
    return bool(np.count_nonzero((ring[:, 1] == point[1]) & (ring[:, 0] < point[0])) % 2)


def _placement(file: sw.Source, picture: Picture) -> tuple[str, Any, Any, bool]:
    """Return the ID, a pixel's size, the first pixel's place, and whether the size is physical."""
    with suppress(KeyError, TypeError, ValueError, RecursionError):
        ours = json.loads(picture.info[KEY])
        if list(picture.values.shape) == ours["size"]:
            name = str(ours["id"]) if file_stem(str(ours["id"])) == file.name else file.name
            origin = np.array(ours["origin"], float).reshape(2)
            return name, float(ours["step"]), origin, bool(ours["scaled"])
    return file.name, picture.spacing, 0, picture.spacing is not None
