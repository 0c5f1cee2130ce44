"""The claims of "Parameterisation Invariant Statistical Shape Models"."""

import numpy as np
import pytest

import shapewright as sw
from shapewright import evaluation, examples, geometry
from shapewright_plugins.costs import DescriptionLength, Determinant
from shapewright_plugins.penalties import NodePenalty

QUICK = {"search_points": 64, "n_points": 64}
UNGUARDED = QUICK | {"penalties": []}


def arches(n=12):
    """Open outlines that are all alike on the left, and ripple differently on the right."""
    x = np.linspace(0, 1, 200)
    sizes = np.random.default_rng(0).normal(0, 0.015, (n, 4))
    ripples = sizes @ np.sin(np.pi * np.outer([4, 6, 8, 10], x)) * np.clip(2 * x - 1, 0, 1)
    lines = [np.c_[x, 0.3 * np.sin(np.pi * x) + ripple] for ripple in ripples]
    return sw.ShapeSet.from_arrays(lines, "open")


def steps(model, shapes):
    """Return the length from each point to the next (n, p − 1), where 1 is an even spacing."""
    pairs = zip(shapes, model.correspondence_, strict=True)
    gaps = np.abs(np.diff([geometry.nearest_places(s.points, p, False)[0] for s, p in pairs]))
    return gaps * gaps.shape[1]


def length(model):
    return DescriptionLength().value(model.eigenvalues_)


def length_of_whole_curves(model, shapes):
    """Return the description length of the same correspondence, with no stretch left out."""
    along = np.append(0, steps(model, shapes).mean(axis=0).cumsum())
    even = np.linspace(0, along[-1], 400)
    points = [[np.interp(even, along, axis) for axis in p.T] for p in model.correspondence_]
    return length(sw.ShapeModel().fit(np.swapaxes(points, 1, 2)))


def test_theorem_1_the_standard_product_bunches_points_and_the_invariant_one_does_not():
    shapes = arches()
    standard = sw.ShapeModel("standard-mdl", representation=UNGUARDED).fit(shapes)
    invariant = sw.ShapeModel("invariant-mdl", representation=UNGUARDED).fit(shapes)
    assert np.median(steps(standard, shapes)) < 0.1
    assert length(standard) < 0.5 * length(invariant)
    assert steps(invariant, shapes).mean(axis=0) == pytest.approx(1, abs=0.15)
    assert length(invariant) == pytest.approx(length_of_whole_curves(invariant, shapes), rel=0.05)
    errors = [evaluation.reconstruction_error(model, shapes) for model in (standard, invariant)]
    assert errors[0] > errors[1]


def test_on_hands_the_gain_of_the_unguarded_standard_product_is_false():
    shapes, _ = examples.as_outlines(examples.hands(8))
    options = {"representation": {"penalties": []}, "optimiser": {"iterations": 200}}
    standard = sw.ShapeModel("standard-mdl", **options).fit(shapes)
    invariant = sw.ShapeModel("invariant-mdl", **options).fit(shapes)
    assert length(standard) < length(invariant)
    whole = [length_of_whole_curves(model, shapes) for model in (standard, invariant)]
    assert whole[1] - whole[0] < 0.2 * (length(invariant) - length(standard))


def test_the_node_penalty_holds_the_mean_warp_to_the_identity():
    shapes = arches()
    model = sw.ShapeModel("standard-mdl", representation=QUICK).fit(shapes)
    assert steps(model, shapes).mean(axis=0) == pytest.approx(1, abs=0.15)
    assert length(model) < length(sw.ShapeModel("arc-length", representation=QUICK).fit(shapes))


def test_the_master_keeps_its_arc_length_through_the_final_matching():
    shapes, _ = examples.as_outlines(examples.hands(8))
    options = {"penalties": [], "master": shapes.ids[3]}
    spacing = steps(sw.ShapeModel("standard-mdl", representation=options).fit(shapes), shapes)
    assert spacing[3] == pytest.approx(1, abs=0.02)
    assert np.abs(np.delete(spacing, 3, axis=0) - 1).max() > 0.06
    assert spacing.mean(axis=0).min() > 0.5


def test_a_master_must_exist_and_can_be_left_out():
    shapes = arches(4)
    with pytest.raises(sw.InputError, match="'nobody'"):
        sw.ShapeModel("standard-mdl", representation={"master": "nobody"}).fit(shapes)
    model = sw.ShapeModel("standard-mdl", representation=UNGUARDED | {"master": "2"})
    assert (evaluation.generalisation(model, shapes).values > 0).all()


def test_the_two_methods_differ_only_in_the_product_and_its_guard():
    standard, invariant = (sw.Method.choose("open", f"{n}-mdl") for n in ("standard", "invariant"))
    assert standard.representation.configured(penalties=()) == invariant.representation
    assert (standard.cost, standard.optimiser) == (invariant.cost, invariant.optimiser)
    assert invariant.representation.spans - 1 == 7


def test_the_node_penalty_charges_only_what_the_warps_have_in_common():
    even, shift = np.linspace(0, 1, 9), 0.05 * np.eye(9)[4]
    for signs, units in ([[1], [-1]], 0), ([[1], [1]], 1):
        warps = even + signs * shift
        values = NodePenalty()(warps, warps.mean(axis=0))[0]
        assert values / DescriptionLength().cutoff == pytest.approx(units)


def test_the_determinant_is_that_of_the_regularised_covariance():
    covariance = np.cov(np.random.default_rng(0).normal(0, 0.01, (6, 4)))
    expected = np.linalg.slogdet(np.eye(6) + covariance / 1e-5)[1]
    assert Determinant(1e-5).value(np.linalg.eigvalsh(covariance)) == pytest.approx(expected)


@pytest.mark.parametrize(
    "model",
    [
        sw.ShapeModel("standard-mdl", representation=QUICK),
        sw.ShapeModel("invariant-mdl", representation=QUICK),
        sw.ShapeModel("invariant-mdl", representation=QUICK, cost="determinant"),
        sw.ShapeModel(
            "invariant-mdl",
            representation=QUICK,
            optimiser={"name": "coordinate-search", "iterations": 5},
        ),
        sw.ShapeModel("invariant-mdl", representation=QUICK | {"points": "chords"}),
    ],
    ids=["standard", "invariant", "determinant", "coordinate search", "curves of chords"],
)
def test_the_search_finds_truer_points_than_arc_length(model):
    shapes, truth = examples.as_outlines(examples.hands(8))
    found, even = (
        evaluation.landmark_error(each.fit(shapes).correspondence_, shapes, truth[:, ::8]).mean
        for each in (model, sw.ShapeModel("arc-length"))
    )
    assert found < 0.6 * even
