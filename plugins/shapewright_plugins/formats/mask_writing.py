"""Draws closed outlines as masks."""

import hashlib
import json
import re
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np

import shapewright as sw
from shapewright.runtime import in_chunks

KEY = "shapewright"  # the PNG text field that holds the ID and where the pixels lie
SIDE, MARGIN, LARGEST = 512, 4, 10_000  # pixels
DEVICES = r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?"


def file_stem(name: str) -> str:
    """Return a name that is safe on any system. One that had to change is kept distinct."""
    name = unicodedata.normalize("NFC", name)
    safe = re.sub(r"^[-.~ ]|[^\w .+()-]|[. ]$", "_", name)[:60]
    if safe == name and name and not re.fullmatch(DEVICES, name):
        return name
    return f"{safe.replace('.', '_')}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def write_masks(shapes: sw.ShapeSet, path: Path) -> None:
    """Write a folder with a PNG for each shape, or the one shape to a .png file."""
    from PIL import Image, PngImagePlugin

    if set(shapes.part_kinds) != {"closed"} or shapes.dimension != 2 or not shapes.complete:
        raise sw.InputError("Only closed outlines can be drawn as masks. Give --kind closed.")
    single = path.suffix.lower() == ".png"
    if single and len(shapes) > 1:
        raise sw.InputError(f"{len(shapes)} masks need a folder, not the one file {path.name}.")
    stems = [file_stem(name) for name in shapes.ids]
    if twice := [stem for stem, count in Counter(map(str.casefold, stems)).items() if count > 1]:
        raise sw.InputError(f"Several masks would be named {sw.listing(twice)}. Change their IDs.")
    if not single:
        path.mkdir()
    turn = np.array([1, 1 if shapes.y == "down" else -1])
    far = shapes.points.max(axis=0)
    # Outlines that came from an image are drawn where they were, and others fill a square.
    in_pixels = shapes.y == "down" and shapes.unscaled is None and shapes.points.min() >= -0.5
    in_pixels = in_pixels and 16 <= far.max() <= LARGEST

    def draw(some: slice) -> None:
        for i in range(len(shapes))[some]:
            rings = [ring * turn for ring in shapes[i].split()]
            step, origin, size = 1.0, np.zeros(2), np.ceil(far).astype(int)[::-1] + MARGIN
            if not in_pixels:
                points = shapes[i].points * turn
                step = float(np.ptp(points, axis=0).max() or 1) / (SIDE - 1 - 2 * MARGIN)
                origin, size = points.min(axis=0) - MARGIN * step, np.array([SIDE, SIDE])
            scaled = shapes.unscaled is not None and not shapes.unscaled[i]
            facts = {"id": shapes.ids[i], "step": step, "origin": origin.tolist()}
            fields = PngImagePlugin.PngInfo()
            fields.add_text(KEY, json.dumps(facts | {"size": size.tolist(), "scaled": scaled}))
            rings = [(ring - origin) / step for ring in rings]
            image = Image.fromarray(sw.geometry.filled(rings, (size[0], size[1])))
            image.save(path if single else path / f"{stems[i]}.png", "PNG", pnginfo=fields)

    in_chunks(draw, len(shapes), 16, "Drawing masks")
