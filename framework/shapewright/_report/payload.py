"""The numbers that the page draws, packed to keep it small."""

from base64 import b64encode
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from .._arrays import Array
from .._display import (
    UNKNOWN,
    Colouring,
    Style,
    aligned,
    palette,
    place_colours,
    shortened,
    spread_rows,
)
from .._fitted import FittedModel
from .._shape import part_slices
from .._space import ShapeSpace
from .._statistics.findings import Finding
from ..runtime import in_chunks

if TYPE_CHECKING:
    from .._chord_analysis import Invariants

SHAPE_BYTES = 1_400_000  # for all the specimens; outlines are thinned to fit
MODE_BYTES = 700_000
REACH = 3  # standard deviations at each end of a slider
STOPS = 25  # places of a slider
STRAIGHT = 3e-4  # of the radius; a mode that bends less is drawn from five shapes
MOST_AXES = 10
MOST_COLUMNS = 20
MOST_GROUPS = 60
MOST_CHORDS = 300
LONGEST_ID = 100


def payload(
    fitted: FittedModel,
    covariates: Mapping[str, Array],
    findings: list[Finding],
    invariants: "Invariants | None",
) -> dict[str, Any]:
    space, style, seen = fitted.space, Style.of(fitted), fitted.inspector.training
    view, mismatch = style.view(space.mean_shape), fitted.correspondence.mismatch
    columns = {**covariates, "size": covariates.get("size", seen.sizes)}
    columns |= {"distance from the model": seen.residual}
    chords = invariants.chords[:MOST_CHORDS] if invariants else ()
    return {
        "ids": [
            name if len(name) <= LONGEST_ID else shortened(name, LONGEST_ID) for name in fitted.ids
        ],
        "dimension": len(view),
        "mean": _packed(space.mean_shape @ view),
        "joins": {"lines": style.lines, "dots": style.dots.tolist()},
        "colours": place_colours(style),
        "unknown": UNKNOWN,
        "modes": _modes(space, view),
        "kept": len(space.modes),
        "shares": (space.eigenvalues / (space.eigenvalues.sum() or 1))[:1000].round(6).tolist(),
        "scores": [_packed(column) for column in fitted.scores.T[:MOST_AXES]],
        "columns": _columns(columns),
        "specimens": _specimens(fitted, style, view),
        "p": _packed(np.log10(seen.p.clip(1e-12))),
        "worst": seen.worst.tolist(),
        "order": np.argsort(
            -(seen.residual if mismatch is None else mismatch), kind="stable"
        ).tolist(),
        "flags": [[finding.title, list(finding.shapes)] for finding in findings],
        "estimated": _estimated(fitted),
        "chords": [one.chords[0] for one in chords],
    }


def _packed(values: Array, width: int = 2) -> dict[str, Any]:
    """Round to unsigned integers of `width` bytes, the largest of which stands for NaN."""
    known, top = np.isfinite(values), 256**width - 1
    low, high = (values[known].min(), values[known].max()) if known.any() else (0, 0)
    step = (high - low) / (top - 1) or 1
    codes = np.where(known, np.rint((values - low) / step), top).astype(f"<u{width}")
    text = b64encode(codes.tobytes()).decode()
    return {"low": float(low), "step": float(step), "width": width, "bytes": text}


def _modes(space: ShapeSpace, view: Array) -> list[dict[str, Any]]:
    """Return the shapes along each mode. Where the points do not move in straight lines, as in a
    chord model, there is one for every stop of the slider.
    """
    modes: list[dict[str, Any]] = []
    spent = 0
    for k, axis in enumerate(np.diag(space.deviations)):
        shapes = space.points(np.outer(np.linspace(-REACH, REACH, 5), axis[: k + 1]))
        if np.abs(np.diff(shapes, 2, axis=0)).max() / 8 > STRAIGHT * space.unit:
            shapes = space.points(np.outer(np.linspace(-REACH, REACH, STOPS), axis[: k + 1]))
        if (spent := spent + 2 * shapes.size) > MODE_BYTES and modes:
            break
        modes.append(_packed(shapes @ view))
    return modes


def _columns(columns: Mapping[str, Array]) -> list[dict[str, Any]]:
    found = []
    for name, column in columns.items():
        values, levels = Colouring.of(np.asarray(column))
        if len(levels or ()) <= MOST_GROUPS and not np.isnan(values).all():
            names = levels and [shortened(level, LONGEST_ID) for level in levels]
            key = {"levels": names, "colours": palette(len(levels or ()))}
            found.append({"name": name, "values": _packed(values), **key})
    return found[:MOST_COLUMNS]


def _specimens(fitted: FittedModel, style: Style, view: Array) -> dict[str, Any]:
    """Return every training shape on the mean, with as many of its points as there is room for."""
    n, p, d = fitted.correspondence.points.shape
    width = 2 if 2 * n * p * d <= SHAPE_BYTES else 1
    share = max(SHAPE_BYTES // (n * d * width), 16) / p
    runs = zip(style.parts, part_slices(style.parts), strict=True)
    kept = np.concatenate(
        [run.start + spread_rows(part.size, max(int(share * part.size), 3)) for part, run in runs]
    )
    places = {int(point): i for i, point in enumerate(kept)}
    lines = ([places[point] for point in line if point in places] for line in style.lines)
    points = np.concatenate(in_chunks(lambda i: aligned(fitted, i)[:, kept] @ view, n, 256))
    # Each is scaled to fill the integers' range, so that a large one does not coarsen the rest.
    reach = np.abs(points).max(axis=(1, 2))
    return {
        "points": _packed(points / reach[:, None, None], width),
        "reach": _packed(np.log(reach)),
        "kept": kept.tolist(),
        "lines": [line for line in lines if len(line) > 1],
        "dots": [places[point] for point in style.dots if point in places],
    }


def _estimated(fitted: FittedModel, most: int = 500) -> dict[int, list[int]]:
    if (estimated := fitted.correspondence.estimated) is None:
        return {}
    counts = estimated.sum(axis=1)
    rows = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))]
    return {int(i): np.flatnonzero(estimated[i])[:100].tolist() for i in rows}
