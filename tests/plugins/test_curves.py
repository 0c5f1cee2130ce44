"""What users rely on when they fit outlines."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import families
import shapewright as sw
from shapewright import examples, geometry


def remade(shapes, change):
    arrays = [change(i, shape.points) for i, shape in enumerate(shapes)]
    return sw.ShapeSet.from_arrays(arrays, shapes.kind)


def relative(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def places(shape, points):
    return geometry.nearest_places(shape.points, points, shape.parts[0].kind == "closed")


@pytest.fixture(scope="module", params=[examples.ventricles, examples.hands])
def fitted(request):
    shapes, _ = examples.as_outlines(request.param(20), noise=0.002)
    return shapes, sw.ShapeModel(n_modes=4).fit(shapes)


def test_start_direction_and_repeats_do_not_matter(fitted):
    shapes, model = fitted
    closed = shapes.kind == "closed"
    changes = {
        1: lambda p: p[::-1],
        2: lambda p: np.roll(p, 57 * closed, axis=0),
        3: lambda p: np.vstack([p, p[:1] if closed else p[-1:]]),
        4: lambda p: np.repeat(p, 2, axis=0),
    }
    other = sw.ShapeModel(n_modes=4).fit(remade(shapes, lambda i, p: changes.get(i, np.array)(p)))
    np.testing.assert_allclose(other.eigenvalues_[:4], model.eigenvalues_[:4], rtol=1e-3)
    assert relative(other.mean_, model.mean_) < 1e-3


def test_order_pose_and_size_do_not_matter(fitted):
    shapes, model = fitted
    other = sw.ShapeModel().fit(families.disguised(shapes, 1)[::-1])
    np.testing.assert_allclose(other.eigenvalues_[:3], model.eigenvalues_[:3], rtol=0.03)


def test_training_shapes_get_their_scores_back(fitted, tmp_path):
    shapes, model = fitted
    model.save(tmp_path / "model.npz")
    for each in model, sw.load(tmp_path / "model.npz"):
        assert relative(each.transform(families.disguised(shapes, 0)), model.scores_) < 0.02
    assert relative(model.transform(shapes[3]), model.scores_[3]) < 0.02


@pytest.mark.parametrize("method", ["elastic-mdl", "invariant-mdl"])
def test_an_upright_set_gets_its_scores_back_when_turned(method):
    shapes, _ = examples.as_outlines(families.eggs(16), turned=False)
    model = sw.ShapeModel(method).fit(shapes)
    assert relative(model.transform(families.disguised(shapes, 0)), model.scores_) < 0.02


def test_turned_shapes_are_matched_to_a_model_of_upright_ones():
    model = sw.ShapeModel().fit(examples.as_outlines(families.eggs(24), turned=False)[0])
    shapes, truth = examples.as_outlines(families.eggs(24, seed=1))
    assert families.misses(model.match(shapes).points, truth, True).max() < 0.05


def test_orientation_decides_where_shape_cannot():
    rng = np.random.default_rng(0)
    x, y = np.cos(families.ANGLE), np.sin(families.ANGLE)
    lines = [rng.uniform(1.4, 1.8) * x + 1j * y * (1 + rng.normal(0, 0.03) * x) for _ in range(24)]
    shapes, truth = examples.as_outlines(families.landmarks(lines), turned=False)
    assert families.misses(sw.ShapeModel().fit(shapes).correspondence_, truth, True).max() < 0.05


@pytest.mark.parametrize(
    "family", [*families.AWKWARD, examples.box_bumps, examples.hands, examples.letter_g]
)
@pytest.mark.parametrize("seed", [100, 101])
def test_no_wrong_start_direction_or_hand(family, seed):
    shapes, truth = examples.as_outlines(family(20, seed), seed, noise=0.003 * (seed % 2))
    model = sw.ShapeModel().fit(shapes)
    assert families.misses(model.correspondence_, truth, shapes.kind == "closed").max() < 0.05
    assert model.converged_
    assert not model.mirrored_.any()


def test_a_sliding_bump_is_one_mode():
    model = sw.ShapeModel().fit(examples.as_outlines(examples.box_bumps())[0])
    assert model.explained_variance_ratio_[0] > 0.99


def test_thin_crescents_keep_their_points_in_order():
    shapes, _ = examples.as_outlines(families.crescents(12))
    for shape, points in zip(shapes, sw.ShapeModel().fit(shapes).correspondence_, strict=True):
        along, gaps = places(shape, points)
        steps = (np.diff(along, append=along[0]) + 0.5) % 1 - 0.5
        assert gaps.max() < 1e-9
        assert abs(steps.sum()) == pytest.approx(1)
        assert (steps * steps.sum() > 0).all()
        assert np.abs(steps).max() < 3 / len(steps)


@pytest.mark.parametrize(
    ("family", "kind"),
    [(examples.hands, "open"), (examples.hands, "closed"), (examples.letter_g, "open")],
)
def test_mirror_images_are_found_and_marked(family, kind):
    shapes = sw.ShapeSet.from_arrays([s.points for s in examples.as_outlines(family(16))[0]], kind)
    mixed = remade(shapes, lambda i, p: geometry.reflected(p) if i in (2, 9) else p)
    model, clean = sw.ShapeModel().fit(mixed), sw.ShapeModel().fit(shapes)
    assert np.flatnonzero(model.mirrored_).tolist() == [2, 9]
    assert model.eigenvalues_.sum() == pytest.approx(clean.eigenvalues_.sum(), rel=0.05)
    assert places(mixed[2], model.correspondence_[2])[1].max() < 1e-9
    assert np.flatnonzero(clean.match(mixed).mirrored).tolist() == [2, 9]
    assert not sw.ShapeModel(mirror=False).fit(mixed).mirrored_.any()


def test_a_stranger_has_the_worst_match():
    shapes, _ = examples.as_outlines(examples.ventricles(15))
    stranger = examples.box_bumps(1)[0].points
    model = sw.ShapeModel().fit(remade(shapes, lambda i, p: stranger if i == 6 else p))
    assert model.mismatch_[6] > 2 * np.delete(model.mismatch_, 6).max()
    assert np.median(model.mismatch_) == pytest.approx(1)


def test_a_search_cut_short_says_so(fitted):
    assert not sw.ShapeModel(optimiser={"iterations": 2}).fit(fitted[0]).converged_


def test_the_number_of_threads_changes_nothing(monkeypatch):
    shapes, _ = examples.as_outlines(examples.ventricles(260))
    results = []
    for threads in "1", "3":
        monkeypatch.setenv("SHAPEWRIGHT_THREADS", threads)
        results.append(sw.ShapeModel().fit(shapes).scores_)
    np.testing.assert_array_equal(*results)


def test_a_repeated_vertex_is_as_none():
    def fitted_with(repeats):
        squares = [[(0, 0), (1, 0), *[(1, 0)] * repeats, (1, y), (0, 1)] for y in (1.1, 1.2, 1.5)]
        return sw.ShapeModel().fit(sw.ShapeSet.from_arrays(squares, "closed")).correspondence_

    np.testing.assert_allclose(fitted_with(1), fitted_with(0), atol=1e-6)


@pytest.mark.parametrize(
    ("arrays", "kind"),
    [
        ([[(0, 0), (2, 0), (2, 1), (0, 1)]] * 6, "closed"),
        ([[(0, 0), (k, k)] for k in range(1, 7)], "open"),
        ([[(0, 0), (k, 0), (2 * k, 0)] for k in range(1, 7)], "closed"),
    ],
)
def test_identical_and_collinear_outlines_have_no_variance(arrays, kind):
    model = sw.ShapeModel().fit(sw.ShapeSet.from_arrays(arrays, kind))
    assert model.eigenvalues_.sum() < 1e-7
    assert np.isfinite(model.sample(2, seed=0)).all()


@pytest.mark.parametrize("points", [[(3, 3)] * 5, [(3, 3)]])
def test_an_outline_of_one_point_is_named(points):
    arrays = [[(0, 0), (1, 0), (0, 1)], points]
    with pytest.raises(sw.InputError, match="'dot'"):
        sw.ShapeModel().fit(sw.ShapeSet.from_arrays(arrays, "closed", ["good", "dot"]))


def test_edge_pixels_row_by_row_are_refused():
    y, x = np.nonzero(np.abs(np.hypot(*np.mgrid[-21:22, -21:22]) - 20) < 0.5)
    arrays = [examples.ventricles(1)[0].points, np.column_stack([x, y])]
    with pytest.raises(sw.InputError, match="'disc' are not in order"):
        sw.ShapeModel().fit(sw.ShapeSet.from_arrays(arrays, "closed", ["good", "disc"]))


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(2, 7), st.sampled_from(["closed", "open"]))
def test_any_polygons_get_points_on_their_outlines(seed, n, kind):
    rng = np.random.default_rng(seed)
    unit = 10.0 ** rng.integers(-9, 9)
    arrays = [unit * rng.normal(size=(rng.integers(3, 7), 2)) for _ in range(n)]
    shapes = sw.ShapeSet.from_arrays(arrays, kind)
    model = sw.ShapeModel().fit(shapes)
    assert np.isfinite(model.scores_).all()
    for shape, points in zip(shapes, model.correspondence_, strict=True):
        assert places(shape, points)[1].max() < 1e-9 * unit


@pytest.mark.parametrize(
    ("along", "turns", "message"),
    [
        (np.abs, True, "its `turns` is True"),
        (np.conj, False, "its `turns` is False"),
        (np.diff, True, "one finite value for each point"),
        (lambda points: points * np.nan, True, "one finite value for each point"),
    ],
)
def test_a_faulty_guide_is_refused_before_a_kernel_reads_it(along, turns, message):
    members = {"along": lambda self, points, closed, spacing: along(points), "turns": turns}
    guide = type("Mine", (sw.Guide,), members)()
    shapes, _ = examples.as_outlines(examples.ventricles(3))
    with pytest.raises(sw.StrategyError, match=f"'Mine'.*{message}"):
        sw.ShapeModel(representation={"guides": guide}).fit(shapes)
