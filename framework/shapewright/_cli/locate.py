from pathlib import Path
from typing import Annotated, Any

import attrs
import numpy as np
import typer

from .._errors import InputError, listing
from .._files import read, write, write_table
from .._image_search import ImageSearch, Location
from .._image_search.files import (
    image_files,
    image_names,
    is_result,
    read_image,
    without_ending,
    write_mask,
    write_overlay,
)
from .._image_search.location import DOUBTFUL
from .._output import staged_folder
from .._shape import Shape
from .._shape_set import ShapeSet
from ..runtime import in_chunks, progress
from .inputs import ModelFile, OutputFolder
from .terminal import complain, say, showing_progress

FOLDERS = ("overlays", "masks")


def locate(
    model: ModelFile,
    images: Annotated[
        list[Path], typer.Argument(metavar="IMAGE...", help="Files or folders of images.")
    ],
    output: OutputFolder,
    start: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Rough shapes, named as the images are.")
    ] = None,
    track: Annotated[
        bool, typer.Option("--track", help="Start from the image before, as for video.")
    ] = False,
    size: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="LEAST GREATEST", help="The RMS radii to look for, in pixels."),
    ] = None,
    appearance: Annotated[
        str | None, typer.Option(help="edges, to ignore what was learnt from images.")
    ] = None,
    flexibility: Annotated[
        float | None, typer.Option(help="0 keeps strictly to the model. By default 1.")
    ] = None,
    pictures: Annotated[bool, typer.Option(help="Write an overlay and a mask of each.")] = True,
) -> None:
    """Find the model's shape in images."""
    search = ImageSearch.load(model, appearance=appearance, flexibility=flexibility)
    files = image_files(images)
    names = image_names(files)
    starts = {} if start is None else _starts(start, search, names[:1] if track else names)
    _check_room(output, names if pictures else [])
    with showing_progress(), staged_folder(output) as stage:

        def find(i: int, before: Location | None = None) -> Location:
            pixels = read_image(files[i])
            rough = _in_image(*starts[names[i]], len(pixels)) if names[i] in starts else before
            found = search.locate(pixels, rough, size=size)
            if rough is not None and rough is before and found.confidence < DOUBTFUL:
                found = max(found, search.locate(pixels, size=size), key=lambda f: f.confidence)
            if pictures:
                for folder in FOLDERS:
                    (stage / folder).mkdir(exist_ok=True)
                write_overlay(pixels, found, stage / "overlays" / f"{names[i]}.png")
                write_mask(found, stage / "masks" / f"{names[i]}.png")
            return found

        results = [find(0)]
        while track and len(results) < len(files):
            results.append(find(len(results), results[-1]))
            progress(f"Tracking: {len(results)} of {len(files)}")
        if rest := len(files) - len(results):
            results += in_chunks(lambda i: find(i.start + 1), rest, 1, "Searching the other images")
        write_table(_table(names, results), stage / "locations.csv")
        points = np.array([found.points for found in results])
        parts = search.model_.fitted_.correspondence.parts
        write(ShapeSet.from_arrays(points, ids=names, parts=parts, y="down"), stage / "points.csv")
    if doubtful := [n for n, r in zip(names, results, strict=True) if r.confidence < DOUBTFUL]:
        complain(f"Note: the shape may be absent or misplaced in {listing(doubtful, 20)}.")
    say(f"Found the shape in {len(files) - len(doubtful)} of {len(files)} images.")
    say(f"Wrote locations.csv, points.csv{', overlays, masks' * pictures} in {output}")


def _starts(path: Path, search: ImageSearch, needed: list[str]) -> dict[str, tuple[Shape, Any]]:
    shapes = read(path, search.model_.fitted_.kind)
    starts = {without_ending(shape.id): (shape, shapes.y) for shape in shapes}
    if missing := [name for name in needed if name not in starts]:
        raise InputError(f"{path} has no start for {listing(missing, 20)}. Name each as its image.")
    return starts


def _in_image(shape: Shape, y: str | None, rows: int) -> Shape:
    return (
        attrs.evolve(shape, points=shape.points * [1, -1] + [0, rows - 1]) if y == "up" else shape
    )


def _check_room(output: Path, names: list[str]) -> None:
    """Refuse to replace a picture that an earlier run did not write, such as a user's own mask."""
    for folder in FOLDERS:
        for path in (output / folder / f"{name}.png" for name in names):
            if path.exists() and not is_result(path):
                raise InputError(f"The results would replace {path}. Write them in another folder.")


def _table(names: list[str], results: list[Location]) -> dict[str, Any]:
    centres, scores = np.array([r.centre for r in results]), np.array([r.scores for r in results])
    return {
        "shape": names,
        "confidence": [r.confidence for r in results],
        "x": centres[:, 0],
        "y": centres[:, 1],
        **{key: [getattr(r, key) for r in results] for key in ("size", "angle", "mirrored")},
        **{f"PC{k + 1}": column for k, column in enumerate(scores.T)},
    }
