"""Decodes a mask, and tells its object from its background."""

from typing import Any

import attrs
import numpy as np

import shapewright as sw

FEW = 16  # up to this many values, or this narrow a range, can be labels
NEAR = 0.15  # share of the range within which noise leaves a value black or white


@attrs.frozen(eq=False)
class Picture:
    """`values` (rows, columns); whether the `background` is known to be the lowest of them; the
    size of a pixel, if the file says; and the file's own text fields.
    """

    values: sw.Array
    background: bool = False
    spacing: sw.Array | None = None
    info: dict[Any, Any] = attrs.field(factory=dict)


def decode(file: sw.Source, labelled: bool) -> Picture:
    """With `labelled`, a palette's indices are the values."""
    if file.path.name.lower().endswith((".nii", ".nii.gz")):
        return _nifti(file)
    from PIL import Image

    with file.unpacking("an image"), Image.open(file.path) as image:
        file.limit(image.width * image.height, "pixels")
        if image.format != "MPO" and getattr(image, "n_frames", 1) > 1:
            raise file.error("It is a stack of images. Save each slice as a file of its own.")
        info = dict(image.info)
        if image.mode == "1":
            return Picture(np.asarray(image).view(np.uint8) > 0, info=info)
        if image.mode in ("L", "I", "F") or image.mode.startswith("I;16"):
            return Picture(np.asarray(image), info=info)
        if image.mode == "P" and (labelled or len(Runs(np.asarray(image)).levels()) > 2):
            return Picture(np.asarray(image), info=info)
        if not image.has_transparency_data:
            return Picture(np.asarray(image.convert("L")), info=info)
        grey, alpha = map(np.asarray, image.convert("RGBA").convert("LA").split())
    if alpha.min() == alpha.max():
        return Picture(grey, info=info)
    if labelled or 1 < len(np.unique(grey[alpha == alpha.max()])) <= FEW:
        return Picture(np.where(alpha > alpha.max() // 2, grey.astype(np.int16), -1), True)
    return Picture(alpha, True, info=info)


def _nifti(file: sw.Source) -> Picture:
    try:
        import nibabel
    except ImportError:
        raise file.error("NIfTI needs nibabel: pip install 'shapewright[nifti]'") from None
    with file.unpacking("a NIfTI image"):
        image: Any = nibabel.load(file.path, mmap=False)
        axes = [axis for axis, size in enumerate(image.shape) if size > 1]
        if len(axes) != 2:
            raise file.error(f"It is a volume of {image.shape}, not a 2-D mask. Save one slice.")
        file.limit(int(image.shape[axes[0]]) * int(image.shape[axes[1]]), "pixels")
        values = np.asarray(image.dataobj).squeeze().T.astype(np.float32)
        return Picture(values, spacing=np.array(image.header.get_zooms(), float)[axes])


class Runs:
    """An image as runs of equal pixels. A mask has few, so they are far quicker to examine."""

    def __init__(self, image: sw.Array) -> None:
        self.flat, self.width = image.ravel(), image.shape[1]
        changes = (self.flat[1:] != self.flat[:-1]).nonzero()[0] + 1
        self.bounds = np.concatenate([[0], changes, [len(self.flat)]])
        self.values = self.flat[self.bounds[:-1]]
        self.lengths = self.bounds[1:] - self.bounds[:-1]

    def levels(self) -> sw.Array:
        """Return the values that fill areas, as labels do and the greys along an edge do not."""
        if self.values.dtype == np.uint8:  # counting is quicker than sorting
            present = np.bincount(self.values) > 0
            distinct, codes = 1.0 * present.nonzero()[0], (present.cumsum() - 1).take(self.values)
        else:
            distinct, codes = np.unique(self.values.astype(float), return_inverse=True)
        span = distinct[-1] - distinct[0]
        if len(distinct) <= FEW and span == len(distinct) - 1:
            return distinct
        middles, inner = self.bounds[:-1] + self.lengths // 2, np.maximum(self.lengths - 2, 0)
        for row in (-self.width, self.width):
            inner *= self.flat.take(middles + row, mode="clip") == self.values
        filled = np.bincount(codes, inner)
        found = distinct[(filled >= 4) & (4 * filled >= np.bincount(codes, self.lengths))]
        if len(distinct) > max(FEW, 2 * len(found)):  # smoothed or compressed
            between = found[np.abs((found - distinct[0]) / span - 0.5) < 0.5 - NEAR]
            return np.concatenate([distinct[:1], between, distinct[-1:]])
        return np.asarray(found)


def foreground(
    file: sw.Source, picture: Picture, every: bool
) -> list[tuple[sw.Array, float | None]]:
    """Return which pixels are the object, or with `every` each label's.

    With them comes the grey level of the edge, if the mask has soft edges.
    """
    values = picture.values
    low, high = values.min(), values.max()
    if not 0 < (span := float(high) - float(low)) < np.inf:
        raise file.error("The mask is blank, or has values that are not numbers.")
    level, cut = None, low
    two = values.dtype == bool
    if not two and sum(np.count_nonzero(values == end) for end in (low, high)) < values.size:
        runs = Runs(values)
        labels = runs.levels()
        if len(labels) > 2:
            ground = low if picture.background else _most_common(_border(values))
            labels = labels[labels != ground]
            if every:
                return [(values == label, None) for label in labels]
            raise file.error(
                f"It has the labels {sw.listing((f'{v:g}' for v in labels), 12)}. Choose one with "
                "--label, several as the parts of one shape (--label 1,2), or --label all."
            )
        level = float(low) + span / 2
        cut = level if values.dtype.kind == "f" else int(level // 1)
        dark = runs.lengths[runs.values < level - span / 4].sum()
        light = runs.lengths[runs.values > level + span / 4].sum()
        if values.size - dark - light > 0.6 * min(dark, light):
            raise file.error("It has too many greys for a mask. Segment or threshold it first.")
    border = _border(values)
    share = 0 if picture.background else np.count_nonzero(border > cut) / len(border)
    if 0.25 < share < 0.75:
        shade = "dark" if share > 0.6 else "light"
        file.notes.append(f"The object is taken to be the {shade} part; see --label.")
    inside = values if two else values > cut
    return [(~inside if share > 0.6 else inside, level)]


def _border(values: sw.Array) -> sw.Array:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def _most_common(values: sw.Array) -> Any:
    distinct, counts = np.unique(values, return_counts=True)
    return distinct[counts.argmax()]
