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
            return Picture(np.asarray(image).view(np.uint8), info=info)
        if image.mode in ("L", "I", "F") or image.mode.startswith("I;16"):
            return Picture(np.asarray(image), info=info)
        if image.mode == "P" and (labelled or len(levels(np.asarray(image))) > 2):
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


def levels(values: sw.Array) -> sw.Array:
    """Return the values that fill areas, as labels do and the greys along an edge do not."""
    middle = values[1:-1, 1:-1]
    flat = (middle == values[2:, 1:-1]) & (middle == values[:-2, 1:-1])
    flat &= (middle == values[1:-1, 2:]) & (middle == values[1:-1, :-2])
    found, filled = np.unique(middle[flat], return_counts=True)
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= FEW and int(distinct[-1]) - int(distinct[0]) == len(distinct) - 1 > 1:
        return distinct
    found = found[(filled >= 4) & (4 * filled >= counts[np.searchsorted(distinct, found)])]
    if len(distinct) > max(FEW, 2 * len(found)):  # smoothed or compressed
        shares = (found - float(distinct[0])) / (float(distinct[-1]) - float(distinct[0]))
        found = np.r_[distinct[0], found[(shares > NEAR) & (shares < 1 - NEAR)], distinct[-1]]
    return np.asarray(found)


def foreground(
    file: sw.Source, picture: Picture, every: bool
) -> list[tuple[sw.Array, float | None]]:
    """Return which pixels are the object, or with `every` each label's.

    With them comes the grey level of the edge, if the mask has soft edges.
    """
    values = picture.values
    low, high = values.min(), values.max()
    if not np.isfinite([low, high]).all() or low == high:
        raise file.error("The mask is blank, or has values that are not numbers.")
    inside, level = values == high, None
    if np.count_nonzero(inside) + np.count_nonzero(values == low) < values.size:
        labels = levels(values)
        if len(labels) > 2:
            ground = low if picture.background else _most_common(_border(values))
            labels = labels[labels != ground]
            if every:
                return [(values == label, None) for label in labels]
            raise file.error(
                f"It has the labels {sw.listing((f'{v:g}' for v in labels), 12)}. Choose one with "
                "--label, several as the parts of one shape (--label 1,2), or --label all."
            )
        level, span = (float(low) + float(high)) / 2, float(high) - float(low)
        inside = values > level
        dark, light = (
            np.count_nonzero(v) for v in (values < level - span / 4, values > level + span / 4)
        )
        if values.size - dark - light > 0.6 * min(dark, light):
            raise file.error("It has too many greys for a mask. Segment or threshold it first.")
    share = 0 if picture.background else _border(inside).mean()
    if 0.25 < share < 0.75:
        file.notes.append(
            f"The object is taken to be the {'dark' if share > 0.6 else 'light'} part; see --label."
        )
    return [(~inside if share > 0.6 else inside, level)]


def _border(values: sw.Array) -> sw.Array:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def _most_common(values: sw.Array) -> Any:
    distinct, counts = np.unique(values, return_counts=True)
    return distinct[counts.argmax()]
