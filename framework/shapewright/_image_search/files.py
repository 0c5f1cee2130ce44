"""Image files: reading them, pairing them with shapes by name, and drawing on them."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .._arrays import Array
from .._errors import InputError, listing
from .._files.cells import clean
from .._files.source import Source
from .location import DOUBTFUL, Location
from .pyramid import checked_image, grey

ENDINGS = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".pgm", ".ppm", ".webp")
SURE, UNSURE = (0, 220, 255), (255, 110, 0)  # colours that the colour-blind can tell apart
SOFTWARE = "shapewright locate"
SIDES = (600, 1600)  # pixels, between which an overlay's longer side is brought


def image_files(paths: Iterable[Path]) -> list[Path]:
    """Return the files, and the images in the folders, with frame2 before frame10."""
    files = []
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        found = images_in(path) if path.is_dir() else [path]
        if not found:
            raise InputError(f"There are no images in {path}. Their endings: {' '.join(ENDINGS)}")
        files += found
    return files


def images_in(folder: Path) -> list[Path]:
    def order(path: Path) -> list[Any]:
        return [int(s) if i % 2 else s for i, s in enumerate(re.split(r"([0-9]+)", path.name))]

    with Source(folder).reading():
        found = [p for p in folder.iterdir() if p.suffix.lower() in ENDINGS and p.name[0] != "."]
    return sorted(found, key=order)


def paired(ids: Sequence[str], folder: Path) -> list[Path]:
    """Return each shape's image: the file whose name, with or without its ending, is the ID."""
    named: dict[str, list[Path]] = {}
    for path in image_files([folder]):
        for name in {clean(path.name), clean(Source(path).name)}:
            named.setdefault(name, []).append(path)
    found = [named.get(clean(name)) or named.get(without_ending(name), []) for name in ids]
    if missing := [name for name, paths in zip(ids, found, strict=True) if not paths]:
        raise InputError(
            f"{folder} has no image for shape {listing(missing, 20)}. Name each image as its "
            f"shape's ID, as in {missing[0]}.png."
        )
    for name, paths in zip(ids, found, strict=True):
        if len(paths) > 1:
            names = listing(path.name for path in paths)
            raise InputError(f"Shape {name!r} has several images in {folder}: {names}. Keep one.")
    return [paths[0] for paths in found]


def without_ending(name: str) -> str:
    return clean(name[: name.rindex(".")] if name.lower().endswith(ENDINGS) else name)


def check_mask_sizes(inputs: Iterable[Path], images: Iterable[Path]) -> None:
    """Refuse an image whose size is not that of the mask of the same name among `inputs`."""
    files = [file for path in inputs for file in (images_in(path) if path.is_dir() else [path])]
    masks = {Source(file).name: file for file in files if file.suffix.lower() in ENDINGS}
    for path in images:
        if mask := masks.get(Source(path).name):
            with _opened(path) as image, _opened(mask) as other:
                # A mask that sw.write drew records where its pixels lie, whatever its size.
                if image.size != other.size and "shapewright" not in other.info:
                    raise InputError(
                        f"{path} is {image.width} × {image.height} pixels, but its mask {mask} is "
                        f"{other.width} × {other.height}. Give the image that the mask was made on."
                    )


def image_names(files: Sequence[Path]) -> list[str]:
    """Return a distinct name for each file: its own without the ending, numbered if need be."""
    stems = [Source(file).name for file in files]
    if max(Counter(map(str.casefold, stems)).values()) == 1:
        return stems
    return [f"{number}-{stem}" for number, stem in enumerate(stems, 1)]


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from PIL import Image

    file = Source(path)
    with file.reading(), file.unpacking("an image"), Image.open(path) as image:
        file.limit(image.width * image.height, "pixels")
        yield image


def read_image(path: Path) -> Array:
    """Return the pixels as they are stored, as masks are read: EXIF orientation is not applied."""
    with _opened(path) as image:
        if image.format != "MPO" and getattr(image, "n_frames", 1) > 1:
            raise InputError("It is a stack of images. Save each as a file of its own.")
        plain = image.mode in ("L", "I", "F", "RGB") or image.mode.startswith("I;16")
        low_bytes = [_other_byte(tile) for tile in image.tile]
        deep = image.mode in ("RGB", "RGBA") and low_bytes != image.tile
        pixels = checked_image(np.asarray(image if plain else image.convert("RGBA")), "It")
    if not deep:
        return pixels
    with _opened(path) as image:
        image.tile = low_bytes
        return np.asarray(pixels.astype(np.uint16) << 8 | np.asarray(image))


def _other_byte(tile: Any) -> Any:
    """Pillow keeps the high byte of 16-bit colour. Told the other byte order, it keeps the low."""
    mode, *rest = tile.args if isinstance(tile.args, tuple) and tile.args else [tile.args]
    if not re.fullmatch("RGB[AX]?;16[BLN]", str(mode)):
        return tile
    big = mode[-1] == "B" or (mode[-1] == "N" and sys.byteorder == "big")
    mode = mode[:-1] + ("L" if big else "B")
    return tile._replace(args=(mode, *rest) if rest else mode)


def write_overlay(pixels: Array, found: Location, path: Path) -> None:
    """Draw the shape on the image, in orange if it is in doubt."""
    from PIL import Image, ImageDraw

    if pixels.dtype == np.uint8 and pixels.ndim == 3 and pixels.shape[2] >= 3:
        picture = Image.fromarray(pixels[..., :3])
    else:
        levels = grey(pixels)
        low, high = np.percentile(levels[:: -(-len(levels) // 256)], [0.1, 99.9])
        picture = Image.fromarray(
            (255 * ((levels - low) / (high - low or 1)).clip(0, 1)).astype("u1")
        )
    zoom = np.clip(max(picture.size), *SIDES) / max(picture.size)
    size = np.ceil(np.array(picture.size) * zoom).astype(int)
    points = np.floor((found.points + 0.5) * size / picture.size)
    picture = picture.resize((size[0], size[1])).convert("RGB")
    pen, colour = ImageDraw.Draw(picture), SURE if found.confidence >= DOUBTFUL else UNSURE
    for line in found.lines:
        pen.line(points[line].ravel().tolist(), colour, width=3)  # an even one is off centre
    if len(points) < 100 or not found.lines:
        for x, y in points:
            pen.ellipse((x - 2, y - 2, x + 2, y + 2), colour)
    pen.text(
        (6, 4), f"confidence {found.confidence:.2f}", colour, stroke_width=2, stroke_fill="black"
    )
    _save(picture, path)


def write_mask(found: Location, path: Path) -> None:
    from PIL import Image

    _save(Image.fromarray(found.mask.view(np.uint8) * np.uint8(255)), path)


def _save(picture: Any, path: Path) -> None:
    from PIL.PngImagePlugin import PngInfo

    fields = PngInfo()
    fields.add_text("Software", SOFTWARE)
    picture.save(path, "PNG", compress_level=1, pnginfo=fields)


def is_result(path: Path) -> bool:
    """Return whether the picture is an overlay or a mask that was written here."""
    with _opened(path) as image:
        return bool(image.info.get("Software") == SOFTWARE)
