"""Every combination of the installed strategies runs, or is refused before any work."""

from itertools import product

import numpy as np
import pytest

import shapewright as sw
from shapewright import evaluation, examples
from shapewright._registry import registry

names = registry().names
SMALL = {"name": "curves", "n_points": 12, "search_points": 12, "spans": 3}
POINTS = [name for name in names("representation") if name != "curves"]
LANDMARKS = examples.worms(4)
OUTLINES, _ = examples.as_outlines(LANDMARKS)


def makes_sense(shapes, points, curves, inner_product, reconstructor):
    suits = {"linear": "landmarks", "gauss-newton": "chords", "classical-mds": "chords"}
    return (
        curves == (shapes is OUTLINES)
        and (curves or inner_product != "invariant")
        and suits.get(reconstructor, points) == points
    )


def assert_runs(model, shapes):
    rebuilt = model.inverse_transform(model.fit_transform(shapes))
    scale = np.sqrt(model.eigenvalues_[0])
    assert np.abs(model.fitted_.space.scores(rebuilt) - model.scores_).max() < 0.2 * scale


@pytest.mark.parametrize("shapes", [LANDMARKS, OUTLINES], ids=["landmarks", "outlines"])
@pytest.mark.parametrize("curves", [False, True], ids=["plain", "curves"])
@pytest.mark.parametrize("points", POINTS)
def test_the_grid_of_the_five_strategies(shapes, curves, points):
    representation = SMALL | {"points": points} if curves else points
    roles = "inner-product", "cost", "reconstructor", "optimiser"
    for inner_product, cost, reconstructor, optimiser in product(*map(names, roles)):
        few = {"name": optimiser, "iterations": 2}
        model = sw.ShapeModel(
            "point-model",
            representation=representation,
            inner_product=inner_product,
            cost=cost,
            reconstructor={"name": "stress", "optimiser": few}
            if reconstructor == "stress"
            else reconstructor,
            optimiser=few,
        )
        if makes_sense(shapes, points, curves, inner_product, reconstructor):
            assert_runs(model, shapes)
        else:
            with pytest.raises(sw.StrategyError, match=r"needs .* It would work with"):
                model.method_for(shapes.kind)


@pytest.mark.parametrize("start", names("start"))
def test_the_grid_of_the_parts_of_the_search(start):
    choices = ([[], *names(role), names(role)] for role in ("guide", "penalty"))
    for guides, penalties in product(*choices):
        parts = {"start": start, "placement": start, "guides": guides, "penalties": penalties}
        model = sw.ShapeModel(representation=SMALL | parts, optimiser={"iterations": 2})
        assert_runs(model, OUTLINES)


def test_curves_of_chords_make_a_better_model_than_chords_at_equal_steps():
    shapes, _ = examples.as_outlines(examples.hands(12))
    chords = {"points": {"name": "chords", "keep_size": False}, "n_points": 64, "search_points": 64}
    found, even = (
        sw.ShapeModel(method, representation=chords, n_modes=3).fit(shapes[:8])
        for method in ("invariant-mdl", "arc-length")
    )
    assert found.fitted_.method.chosen_reconstructor.name == "gauss-newton"
    errors = [evaluation.reconstruction_error(model, shapes[8:]) for model in (found, even)]
    assert errors[0] < 0.9 * errors[1]
