"""Statistical shape models from outlines, masks or landmarks."""

from . import evaluation, examples, geometry, plots, runtime
from ._arrays import Array, State
from ._chord_analysis import Invariants, invariants, resample_between
from ._comparison import Comparison, compare
from ._correspondence import Correspondence
from ._errors import InputError, ShapewrightError, StrategyError, listing
from ._files import Cells, FileFormat, Source, join_covariates, read, write, write_table
from ._image_search import Appearance, ImageSearch, Location, View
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
from ._statistics import Inspection, Posterior, Regression

__all__ = [
    "Appearance",
    "Array",
    "Cells",
    "Comparison",
    "Context",
    "Correspondence",
    "Cost",
    "FileFormat",
    "Guide",
    "ImageSearch",
    "InnerProduct",
    "InputError",
    "Inspection",
    "Invariants",
    "Location",
    "Method",
    "Minimum",
    "Objective",
    "Objectives",
    "Optimiser",
    "Part",
    "Penalty",
    "Posterior",
    "Reconstructor",
    "Regression",
    "Representation",
    "Shape",
    "ShapeModel",
    "ShapeSet",
    "ShapeSpace",
    "ShapewrightError",
    "Source",
    "Start",
    "State",
    "Strategy",
    "StrategyError",
    "View",
    "compare",
    "evaluation",
    "examples",
    "geometry",
    "hookimpl",
    "invariants",
    "join_covariates",
    "listing",
    "load",
    "modes_explaining",
    "option",
    "plots",
    "read",
    "resample_between",
    "runtime",
    "write",
    "write_table",
]
