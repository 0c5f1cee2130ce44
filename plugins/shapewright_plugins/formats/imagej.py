"""ImageJ's regions of interest, alone or zipped."""

from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

import attrs
import numpy as np

import shapewright as sw

from .sets import shape_set
from .tracing import area

KINDS = {
    **dict.fromkeys(("polygon", "rect", "oval", "freehand", "traced"), "closed"),
    **dict.fromkeys(("line", "polyline", "freeline", "angle"), "open"),
    "point": "landmarks",
}
QUARTER = 32  # points on a quarter of an oval


@attrs.frozen
class ImageJ(sw.FileFormat):
    """ImageJ .roi files and the ROI Manager's zips: a shape for each ROI.

    select: which ROIs of a zip to read: a pattern for their names such as "leaf*", a type such as
        "polygon", or a kind such as "closed".
    """

    name = "imagej"
    reads = (".roi", ".zip")

    select: str | None = None

    def read(self, file: sw.Source, kind: str | None) -> sw.ShapeSet:
        from roifile import ImagejRoi

        with file.unpacking("an ImageJ ROI or a zip of them"):
            rois = [(name, ImagejRoi.frombytes(data)) for name, data in _members(file)]
            types = [roi.roitype.name.lower() for _, roi in rois]
            found = [f"{name} ({type})" for (name, _), type in zip(rois, types, strict=True)]
            shapes = [
                sw.Shape.from_parts(name, [(line, KINDS[type]) for line in _lines(roi, type)])
                for (name, roi), type in zip(rois, types, strict=True)
                if self.select in (None, type, KINDS.get(type))
                or fnmatchcase(name, self.select or "")
            ]
        if len({tuple(part.kind for part in shape.parts) for shape in shapes}) != 1:
            fault = "The ROIs are of mixed kinds" if shapes else "No ROI is selected"
            raise file.error(
                f"{fault}. Choose some with --select, by name, type or kind, from: "
                f"{sw.listing(found, 12) or 'none'}."
            )
        joined = sw.ShapeSet.from_shapes(shapes)
        return shape_set(
            joined.points, joined.counts, joined.ids, kind, joined.part_kinds, y="down"
        )


def _members(file: sw.Source) -> list[tuple[str, bytes]]:
    if file.path.suffix.lower() != ".zip":
        return [(file.name, file.path.read_bytes())]
    with file.archive() as archive:
        paths = [(PurePosixPath(member.filename), member) for member in archive.infolist()]
        file.limit(len(paths), "shapes")
        return [
            (path.stem, archive.read(member))
            for path, member in paths
            if path.suffix.lower() == ".roi" and not path.name.startswith(".")
        ]


def _lines(roi: Any, type: str) -> list[sw.Array]:
    """Return the ROI's lines with pixel centres at whole numbers, the largest first."""
    if type in ("oval", "rect") and not roi.composite:
        return [_box(roi, type) - 0.5]
    lines = [np.asarray(line, float) for line in roi.coordinates(multi=True)]
    if KINDS[type] != "closed":
        return lines
    rings = [line[:-1] if len(line) > 3 and (line[0] == line[-1]).all() else line for line in lines]
    return sorted((ring - 0.5 for ring in rings), key=lambda ring: -abs(area(ring)))


def _box(roi: Any, type: str) -> sw.Array:
    """A rectangle, a rounded rectangle and an oval differ only in the radii of their corners."""
    box = roi.left, roi.top, roi.right - roi.left, roi.bottom - roi.top
    corner, size = np.reshape(
        (roi.xd, roi.yd, roi.widthd, roi.heightd) if roi.subpixelrect else box, (2, 2)
    )
    radii = np.minimum(np.inf if type == "oval" else max(roi.rounded_rect_arc_size, 0), size) / 2
    steps = QUARTER + 1 if radii.any() else 1
    angles = (np.arange(4)[:, None] + np.linspace(0, 1, steps)) * np.pi / 2
    centres = (
        corner + size / 2 + np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) * (size / 2 - radii)
    )
    arcs = centres[:, None] + radii * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    return np.asarray(arcs[:, :-1] if type == "oval" else arcs).reshape(-1, 2)
