import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist, squareform

import shapewright as sw
from shapewright import examples

WORMS = examples.worms()
WIDTHS = {(j, 12 - j) for j in range(1, 6)}


def chord_model(shapes, **options):
    return sw.ShapeModel(representation="chords", **options).fit(shapes)


def row(chords, signs):
    table = np.zeros((12, 12))
    table[tuple(np.transpose(chords))] = signs
    return table.ravel()


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_worms_keep_their_width_and_their_symmetry(unit):
    found = sw.invariants(chord_model(WORMS.to_array() * unit))
    assert {one.chords[0] for one in found.chords} == WIDTHS
    rows = [row(one.chords, one.signs) for one in found.combinations]
    diagonals = [row([(j, 11 - j), (j + 1, 12 - j)], [1, -1]) for j in range(1, 5)]
    assert np.linalg.matrix_rank(rows + diagonals) == np.linalg.matrix_rank(rows) == len(rows)


def test_the_rigid_parts_of_a_hinge_are_found_through_noise():
    noisy = np.random.default_rng(0).normal(examples.hinges().to_array(), 0.03)
    within = {(i, j) for j in range(12) for i in range(j) if i // 6 == j // 6}
    assert {one.chords[0] for one in sw.invariants(chord_model(noisy)).chords} == within


def test_a_bead_on_a_string_gives_a_sum():
    angle = np.linspace(0.5, 2.5, 12)
    shapes = [[[-3, 0], [3, 0], [5 * np.cos(a), 4 * np.sin(a)]] for a in angle]
    (one,) = sw.invariants(chord_model(shapes)).combinations
    assert (set(one.chords), one.signs) == ({(0, 2), (1, 2)}, (1, 1))
    assert (one.mean, one.deviation) == pytest.approx((10, 0))


def test_unrelated_points_have_no_invariants():
    found = sw.invariants(chord_model(np.random.default_rng(0).normal(size=(15, 30, 2))))
    assert found.chords == found.combinations == ()
    assert found.table().empty


@pytest.mark.parametrize("points", [12, 120])
def test_the_figures_are_those_of_the_training_shapes(points):
    worms = examples.worms(points=points)
    found = sw.invariants(chord_model(worms))
    tables = np.array([squareform(pdist(shape)) for shape in worms.to_array()])
    assert found.combinations
    for one, cells in zip(found.chords + found.combinations, found.table().values, strict=True):
        total = sum(s * tables[:, i, j] for s, (i, j) in zip(one.signs, one.chords, strict=True))
        assert cells[0] == str(one)
        assert tuple(cells[1:]) == pytest.approx((total.mean(), total.std(ddof=1)), abs=1e-9)


def test_no_score_changes_the_basis_of_invariants():
    model = chord_model(WORMS)
    basis, space = sw.invariants(model).basis(), model.fitted_.space
    np.testing.assert_allclose(basis @ basis.T, np.eye(66 - 2), atol=1e-12)
    np.testing.assert_allclose((space.features(model.scores_) - space.mean) @ basis.T, 0, atol=1e-9)
    with pytest.raises(sw.InputError, match="past the limit"):
        sw.invariants(chord_model(examples.ventricles(3))).basis()


def test_distance_from_a_polygon():
    model = chord_model(WORMS, n_modes=20)
    found = sw.invariants(model)
    assert found.distance_from_polygon(model.scores_).max() < 1e-5
    scores = np.outer([3, -3], [0, np.sqrt(model.eigenvalues_[1])])
    misfits = [pdist(shape) for shape in model.inverse_transform(scores)]
    misfits -= model.fitted_.space.features(scores)
    expected = np.sqrt(np.mean(misfits**2, axis=1)) / model.sizes_.mean()
    np.testing.assert_allclose(found.distance_from_polygon(scores), expected)
    assert found.mode_distances[1] == pytest.approx(expected.max())
    assert f"{expected.max():.2%}" in str(found)


def test_fitting_again_leaves_the_result_alone():
    model = chord_model(WORMS)
    found, text = sw.invariants(model), str(sw.invariants(model))
    model.fit(examples.hinges())
    assert str(found) == text


def test_identical_shapes_are_all_invariant():
    found = sw.invariants(chord_model(WORMS.to_array()[[0, 0, 0]]))
    assert (len(found.chords), found.combinations, found.mode_distances.size) == (66, (), 0)


@pytest.mark.parametrize("y", ["up", "down"])
def test_they_are_drawn_on_the_mean_shape(y):
    model, ax = chord_model(WORMS.replace(y=y)), Figure().subplots()
    found = sw.invariants(model)
    assert found.plot(ax) is ax
    drawn = {lines.get_label(): lines.get_segments() for lines in ax.collections}
    np.testing.assert_allclose(
        [pdist(ends) for ends in drawn["Invariant chords: 5"]], 10, atol=0.05
    )
    first = found.combinations[0]
    np.testing.assert_allclose(drawn[str(first)], model.mean_[np.array(first.chords)])
    assert ax.yaxis_inverted() == (y == "down")


def test_a_3d_shape_is_drawn_from_its_broad_side():
    upright = np.insert(WORMS.to_array(), 0, 0, axis=2)
    ax = sw.invariants(chord_model(upright)).plot(Figure().subplots())
    assert ax.dataLim.width > 60


def test_refusals():
    with pytest.raises(sw.StrategyError, match="representation='chords'"):
        sw.invariants(sw.ShapeModel().fit(WORMS))
    with pytest.raises(sw.InputError, match="share of a length"):
        sw.invariants(chord_model(WORMS), tolerance=5)
