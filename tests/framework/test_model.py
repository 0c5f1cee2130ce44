"""ShapeModel on landmarks, against plain linear algebra."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import shapewright as sw
from shapewright import examples, geometry


def cloud(n, p, d=2, seed=0, spread=0.1):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(p, d)) + spread * rng.normal(size=(n, p, d))


def moved(points, seed=0, scale=True):
    rng, (n, _, d) = np.random.default_rng(seed), points.shape
    axes = rng.normal(size=(n, 3)) * ([1, 1, 1] if d == 3 else [0, 0, 2])
    turned = points @ Rotation.from_rotvec(axes).as_matrix()[:, :d, :d]
    return turned * rng.uniform(0.5, 2, (n, 1, 1)) ** scale + rng.normal(0, 50, (n, 1, d))


def plain_eigenvalues(points):
    """Generalised Procrustes analysis, orthogonal projection and an SVD, as a textbook has it."""
    shapes = points - points.mean(axis=1, keepdims=True)
    shapes /= np.linalg.norm(shapes, axis=(1, 2), keepdims=True)
    mean = shapes[0]
    for _ in range(40):
        u, _, v = np.linalg.svd(shapes.transpose(0, 2, 1) @ mean)
        u[:, :, -1] *= np.linalg.det(u @ v)[:, None]
        shapes = shapes @ u @ v
        mean = shapes.mean(axis=0) / np.linalg.norm(shapes.mean(axis=0))
    flat = shapes.reshape(len(shapes), -1)
    flat = flat - np.outer(flat @ mean.ravel(), mean)
    return np.linalg.svd(flat - flat.mean(axis=0), compute_uv=False) ** 2 / (len(flat) - 1)


@pytest.mark.parametrize(("n", "p", "d"), [(50, 4, 2), (4, 50, 2), (30, 6, 3), (3000, 30, 2)])
def test_eigenvalues_are_those_of_a_plain_svd(n, p, d):
    points = moved(cloud(n, p, d))
    found = sw.ShapeModel().fit(points).eigenvalues_
    np.testing.assert_allclose(
        found, plain_eigenvalues(points)[: len(found)], rtol=1e-6, atol=1e-14
    )
    assert len(found) == min(n - 1, p * d)


@given(st.integers(0, 999), st.sampled_from([2, 3]), st.sampled_from(["landmarks", "chords"]))
def test_scores_ignore_pose_and_survive_a_round_trip(seed, d, representation):
    points = cloud(9, 7, d, seed, spread=0.05)
    model = sw.ShapeModel(representation=representation, n_modes=1.0).fit(points)
    scores = model.transform(moved(points, seed, scale=representation == "landmarks"))
    np.testing.assert_allclose(scores, model.scores_, atol=1e-8)
    np.testing.assert_allclose(scores.var(axis=0, ddof=1), model.eigenvalues_, rtol=1e-6)
    np.testing.assert_allclose(model.transform(model.inverse_transform(scores)), scores, atol=1e-6)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.parametrize("representation", ["landmarks", "chords"])
def test_no_default_depends_on_the_unit(unit, representation):
    points, model = cloud(12, 6), sw.ShapeModel(representation=representation, cost="mdl")
    shares, count = model.fit(points).explained_variance_ratio_, model.n_modes_
    np.testing.assert_allclose(
        model.fit(points * unit).explained_variance_ratio_, shares, atol=1e-9
    )
    assert model.n_modes_ == count


def test_shapes_far_from_the_origin_lose_no_accuracy():
    points = cloud(12, 6)
    near, far = (sw.ShapeModel().fit(points + shift).eigenvalues_ for shift in (0, 5e6))
    np.testing.assert_allclose(far, near, rtol=1e-6, atol=1e-15)


@pytest.mark.parametrize("n", [2, 5, 50])
def test_similar_triangles_have_no_variance(n):
    triangles = moved(np.tile([(0.0, 0.0), (2.0, 0.0), (0.0, 1.0)], (n, 1, 1)))
    model = sw.ShapeModel().fit(triangles)
    assert not model.eigenvalues_.any()
    assert not model.explained_variance_ratio_.any()
    assert geometry.procrustes_distances(model.sample(2), triangles[:1]).max() < 1e-7


def test_size_is_kept_on_request():
    sizes = np.array([1.0, 2.0, 4.0])
    triangles = sizes[:, None, None] * np.array([(0, 0), (2, 0), (0, 1)])
    model = sw.ShapeModel(representation={"keep_size": True}).fit(triangles)
    np.testing.assert_allclose(model.eigenvalues_, [model.sizes_.var(ddof=1), 0])


@pytest.mark.parametrize("d", [2, 3])
def test_collinear_points_make_a_model(d):
    lines = np.sort(np.random.default_rng(0).random((8, 5, 1)), axis=1) * np.ones(d)
    model = sw.ShapeModel().fit(lines)
    np.testing.assert_allclose(model.transform(moved(lines)), model.scores_, atol=1e-7)


@pytest.mark.parametrize(
    ("value", "message"), [(np.inf, "'2' has an infinite"), (7.0, "shape '2' are the same")]
)
def test_a_degenerate_shape_is_named(value, message):
    points = cloud(8, 5)
    points[2] = value
    with pytest.raises(sw.InputError, match=message):
        sw.ShapeModel().fit(points)


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda: sw.ShapeModel().fit(cloud(1, 5)), "only the shape '0'"),
        (lambda: sw.ShapeModel().fit([np.eye(3), np.eye(3), np.ones((4, 3))]), "'2' has 4 points"),
        (lambda: sw.ShapeModel().fit(np.ones((5, 8))), "one row for each point"),
        (lambda: sw.ShapeModel().fit("outlines.csv"), "sw.read"),
        (lambda: sw.ShapeModel(n_modes=9).fit(cloud(5, 8)), "at most 4"),
        (lambda: sw.ShapeModel(n_modes=-1).fit(cloud(5, 8)), "whole number"),
        (lambda: sw.ShapeModel("point-modle").fit(cloud(5, 8)), "Did you mean 'point-model'"),
        (lambda: sw.ShapeModel(inner_product="invariant").fit(cloud(5, 8)), "'standard'"),
        (lambda: sw.ShapeModel().transform(cloud(5, 8)), "Call fit"),
        (lambda: sw.ShapeModel().fit(cloud(5, 8)).transform(cloud(5, 7)), "model has 8"),
    ],
)
def test_mistakes_get_a_remedy(act, message):
    with pytest.raises(sw.ShapewrightError, match=message):
        act()


@pytest.mark.parametrize("d", [2, 3])
def test_a_mirror_image_is_reflected_and_marked(d):
    points = moved(cloud(20, 8, d, spread=0.05))
    mixed = geometry.reflected(points, np.isin(np.arange(20), [0, 7]))
    model = sw.ShapeModel().fit(mixed)
    assert np.flatnonzero(model.mirrored_).tolist() == [0, 7]
    np.testing.assert_array_equal(model.correspondence_, mixed)
    np.testing.assert_allclose(model.eigenvalues_, sw.ShapeModel().fit(points).eigenvalues_, 1e-6)
    assert not sw.ShapeModel(mirror=False).fit(mixed).mirrored_.any()


def test_shapes_that_bend_either_way_are_not_mirrored():
    for seed in range(10):
        assert not sw.ShapeModel().fit(examples.worms(seed=seed)).mirrored_.any()


def test_crossing_frames_mirrors_nothing():
    points = cloud(9, 6)
    model = sw.ShapeModel(mirror=False).fit(sw.ShapeSet.from_arrays(points, y="up"))
    image = sw.ShapeSet.from_arrays(points * [1, -1], y="down")
    np.testing.assert_allclose(model.transform(image), model.scores_, atol=1e-12)


def test_what_was_learnt_cannot_change():
    points = cloud(9, 6)
    model, before = sw.ShapeModel().fit(points), points.copy()
    points[:] = 0
    np.testing.assert_array_equal(model.correspondence_, before)
    with pytest.raises(ValueError, match="read-only"):
        model.mean_[0] = 0


def test_samples_have_the_model_s_variance():
    model = sw.ShapeModel(n_modes=3).fit(cloud(30, 8))
    drawn = model.sample(4000, seed=0)
    np.testing.assert_allclose(model.transform(drawn).var(axis=0), model.eigenvalues_[:3], rtol=0.1)
    np.testing.assert_array_equal(drawn, model.sample(4000, seed=0))


def test_a_fraction_of_a_sample_is_refused():
    with pytest.raises(sw.InputError, match="whole number"):
        sw.ShapeModel().fit(cloud(5, 4)).sample(2.5)


@pytest.mark.parametrize("seed", [7, 10, 20])
def test_arches_that_bend_through_straight_are_not_mirrored(seed):
    x, heights = np.linspace(0, 1, 80), np.random.default_rng(seed).normal(0.05, 0.12, 20)
    arches = np.array([np.column_stack([x, h * np.sin(np.pi * x)]) for h in heights])
    assert not sw.ShapeModel().fit(arches).mirrored_.any()
