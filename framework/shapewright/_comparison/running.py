"""Evaluates each candidate through joblib, and keeps one failure from costing the rest."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from .._errors import ShapewrightError
from .._model import ShapeModel
from .._shape_set import ShapeSet, as_shape_set
from ..evaluation import Evaluation, evaluate
from ..evaluation._trial import check_count
from ..evaluation._truth import true_landmarks
from ..runtime import progress
from .candidates import candidates
from .comparison import Comparison


def compare(
    shapes: Any,
    methods: Any = None,
    *,
    grid: Mapping[str, Any] | None = None,
    truth: Any = None,
    max_modes: int = 10,
    folds: int | None = None,
    keep_size: bool = False,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Evaluate several methods on one set, with the same folds and one convention for size.

    methods: names, Methods or ShapeModels, in a list or in a dictionary by label. By default
        every installed method that suits the shapes, or with a `grid`, the default method.
    grid: lists of values for keys of `ShapeModel.set_params`, such as "cost" or "cost__cutoff".
        Each method is tried with every combination.
    n_jobs: joblib's. Inside `joblib.parallel_config(backend="dask")`, a cluster does the work.

    The other options are those of `evaluation.evaluate`.
    """
    from joblib import Parallel, delayed

    shapes = as_shape_set(shapes)
    models = candidates(shapes.kind, methods, grid or {})
    check_count("max_modes", max_modes, 1)
    check_count("folds", 2 if folds is None else folds, 2)
    check_count("seed", seed, 0)
    if truth is not None:
        true_landmarks(shapes, truth)
    options = {"truth": truth, "max_modes": max_modes, "folds": folds, "keep_size": keep_size}
    options["seed"] = seed
    tasks = {k: delayed(_attempt)(k, model, shapes, options) for k, model in models.items()}
    outcomes: dict[str, Evaluation | str] = {}
    with suppress(Exception):  # a worker that dies ends the batch, so what is left runs singly
        pool = Parallel(n_jobs, return_as="generator_unordered", batch_size=1)
        for label, outcome in pool(tasks.values()):
            outcomes[label] = outcome
            progress(f"Compared {len(outcomes)} of {len(tasks)}")
    for label in [label for label in tasks if label not in outcomes]:
        try:
            outcomes.update(Parallel(n_jobs)([tasks[label]]))
        except Exception as error:
            outcomes[label] = _reason(error)
    comparison = Comparison({label: outcomes[label] for label in tasks})
    failures = [f"{label} failed: {reason}" for label, reason in comparison.failures.items()]
    if not comparison.results:
        raise ShapewrightError("\n".join(["Nothing could be evaluated.", *failures]))
    for failure in failures:
        logging.getLogger("shapewright").warning(failure)
    return comparison


def _attempt(
    label: str, model: ShapeModel, shapes: ShapeSet, options: dict[str, Any]
) -> tuple[str, Evaluation | str]:
    try:
        return label, evaluate(model, shapes, **options)
    except Exception as error:
        return label, _reason(error)


def _reason(error: Exception) -> str:
    kind = "" if isinstance(error, ShapewrightError) else f"{type(error).__name__}: "
    return kind + " ".join(str(error).split())
