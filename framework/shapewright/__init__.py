"""Statistical shape models from outlines, masks or landmarks."""

from . import examples, geometry, runtime
from ._arrays import Array, State
from ._chord_analysis import *  # noqa: F403
from ._comparison import *  # noqa: F403
from ._correspondence import Correspondence
from ._errors import InputError, ShapewrightError, StrategyError, listing
from ._files import *  # noqa: F403
from ._image_search import *  # noqa: F403
from ._interfaces.cost import Cost
from ._interfaces.inner_product import InnerProduct
from ._interfaces.optimiser import Minimum, Objective, Objectives, Optimiser
from ._interfaces.reconstructor import Reconstructor
from ._interfaces.representation import Context, Representation
from ._interfaces.search import Guide, Penalty, Start
from ._interfaces.strategy import Strategy, option
from ._method import Method
from ._model import ShapeModel
from ._registry import hookimpl
from ._saving import load
from ._shape import Part, Shape
from ._shape_set import ShapeSet
from ._space import ShapeSpace, modes_explaining
from ._statistics import *  # noqa: F403

__all__ = [
    "Array",
    "Context",
    "Correspondence",
    "Cost",
    "Guide",
    "InnerProduct",
    "InputError",
    "Method",
    "Minimum",
    "Objective",
    "Objectives",
    "Optimiser",
    "Part",
    "Penalty",
    "Reconstructor",
    "Representation",
    "Shape",
    "ShapeModel",
    "ShapeSet",
    "ShapeSpace",
    "ShapewrightError",
    "Start",
    "State",
    "Strategy",
    "StrategyError",
    "examples",
    "geometry",
    "hookimpl",
    "listing",
    "load",
    "modes_explaining",
    "option",
    "runtime",
]
