"""What a saved model holds: registered names, options and arrays, and never code."""

from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ._archive import damaged, prefixed, read_archive, under, write_archive
from ._arrays import Array
from ._correspondence import Correspondence
from ._errors import StrategyError
from ._fitted import FittedModel
from ._interfaces.representation import Context
from ._method import Method
from ._output import PathLike
from ._shape import as_parts
from ._space import ShapeSpace

if TYPE_CHECKING:
    from ._model import ShapeModel

SPACE = ("mean", "spread", "weights", "modes", "eigenvalues")
CORRESPONDENCE = ("points", "weights", "mirrored", "mismatch", "estimated")


def save(model: "ShapeModel", path: PathLike) -> None:
    write_archive(path, *pack(model))


def load(path: PathLike) -> "ShapeModel":
    """Open a saved model. Nothing that the file names is imported or run."""
    header, arrays = read_archive(path)
    try:
        return unpack(header, arrays)
    except StrategyError as error:
        raise StrategyError(
            f"{path} needs a plugin that is absent or unlike its own. {error}"
        ) from None
    except (LookupError, TypeError, ValueError) as error:
        raise damaged(path, f"{type(error).__name__}: {error}") from None


def pack(model: "ShapeModel") -> tuple[dict[str, Any], dict[str, Array]]:
    fitted = model.fitted_
    found, space = fitted.correspondence, fitted.space
    header = {
        "version": version("shapewright"),
        "method": fitted.method.describe(strict=True),
        "n_modes": np.asarray(model.n_modes).item(),
        "mirror": bool(model.mirror),
        "kind": fitted.kind,
        "y": fitted.y,
        "ids": fitted.ids,
        "links": np.array(fitted.links).tolist(),
        "parts": found.parts,
        "converged": bool(found.converged),
        "unit": space.unit,
    }
    arrays = (
        prefixed("set", {"unscaled": fitted.unscaled})
        | prefixed("correspondence", {name: getattr(found, name) for name in CORRESPONDENCE})
        | prefixed("matcher", found.state)
        | prefixed("space", {name: getattr(space, name) for name in SPACE})
        | prefixed("context", {"reference": space.context.reference})
        | prefixed("state", space.context.state)
    )
    if fitted.search:
        header["search"] = _described(fitted.search)
        arrays |= prefixed("search", fitted.search_arrays)
    return header, arrays


def _described(search: dict[str, Any]) -> dict[str, Any]:
    """The appearance is an instance after `fit`, and already a description after `load`."""
    appearance = search["appearance"]
    strict = appearance if isinstance(appearance, dict) else appearance.describe(strict=True)
    return search | {"appearance": strict}


def unpack(header: dict[str, Any], arrays: dict[str, Array]) -> "ShapeModel":
    from ._model import ShapeModel

    method, parts = Method(**header["method"]), as_parts(header["parts"])
    found = Correspondence(
        parts=parts,
        converged=header["converged"],
        state=under("matcher", arrays),
        **dict[str, Any](under("correspondence", arrays)),
    )
    space = ShapeSpace(
        method.representation.of_points,
        method.chosen_reconstructor,
        Context(found.weights, parts, arrays["context/reference"], under("state", arrays)),
        unit=float(header["unit"]),
        **under("space", arrays),
    )
    ids, links = tuple(header["ids"]), tuple((a, b) for a, b in header["links"])
    expected = (len(ids), sum(part.size for part in parts), space.context.reference.shape[1])
    if found.points.shape != expected or space.modes.shape[1:] != space.mean.shape:
        raise ValueError("its arrays do not fit its header")
    # A reconstructor that is only the representation's own must follow a change of representation.
    unpinned = attrs.evolve(method, reconstructor=None)
    recipe = unpinned if unpinned.chosen_reconstructor == method.reconstructor else method
    model = ShapeModel(recipe, n_modes=header["n_modes"], mirror=header["mirror"])
    about = header["kind"], header["y"], ids, links, arrays.get("set/unscaled")
    search, learnt = dict(header.get("search", {})), under("search", arrays)
    model._fitted = FittedModel(method, found, space, *about, search=search, search_arrays=learnt)
    return model
