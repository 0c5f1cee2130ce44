import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

import shapewright as sw
from shapewright._results import summary
from shapewright._statistics.inspection import _into_ellipsoid
from shapewright._statistics.left_out import leave_out
from support import shapewright


def noisy(n, seed, family=sw.examples.ventricles, step=4):
    points = family(n, seed).to_array()[:, ::step]
    noise = 0.002 * sw.geometry.sizes(points)[:, None, None]
    return np.random.default_rng(seed).normal(points, noise)


def dented(line, place, width=0.012):
    """Push a closed line in by 3% of its RMS radius, about one point."""
    z, steps = line @ [1, 1j], np.arange(len(line))
    along = np.roll(z, -1) - np.roll(z, 1)
    gap = np.minimum((steps - place) % len(z), (place - steps) % len(z)) / len(z)
    depth = 0.03 * sw.geometry.sizes(line[None])[0] * np.exp(-0.5 * (gap / width) ** 2)
    return (z + 1j * depth * along / np.abs(along))[:, None].view(float)


@pytest.fixture(scope="module")
def model():
    return sw.ShapeModel().fit(noisy(300, 0))


def test_leaving_out_equals_a_model_of_the_others():
    scores = np.random.default_rng(0).normal(size=(12, 7)) * np.arange(7, 0, -1)
    [(within, residuals)] = leave_out(scores, 3)
    for i, own in enumerate(scores):
        others = np.delete(scores, i, axis=0)
        _, values, modes = np.linalg.svd(others - others.mean(axis=0))
        b = modes[:3] @ (own - others.mean(axis=0))
        assert within[i] == pytest.approx(np.linalg.norm(b / values[:3]) * 10**0.5)
        assert np.allclose(residuals[i], own - others.mean(axis=0) - b @ modes[:3])


def test_p_values_of_fresh_shapes_are_uniform(model):
    seen = model.inspect(noisy(1000, 1))
    assert 0.02 <= np.mean(seen.p < 0.05) <= 0.08
    assert 0.42 <= np.mean(seen.p < 0.5) <= 0.58
    assert seen.outlier.sum() <= 2
    assert np.allclose(seen.scores, model.transform(noisy(1000, 1)))


def test_chord_models_are_calibrated_too():
    model = sw.ShapeModel(representation="chords").fit(noisy(300, 0, sw.examples.worms, 1))
    assert 0.02 <= np.mean(model.inspect(noisy(1000, 1, sw.examples.worms, 1)).p < 0.05) <= 0.08


def test_a_dent_among_landmarks_is_found_and_located(model):
    places = np.arange(100) % 50
    seen = model.inspect([dented(*pair) for pair in zip(noisy(100, 2), places, strict=True)])
    assert np.mean((seen.p < 0.05) & ((seen.worst - places + 1) % 50 <= 2)) >= 0.95


def test_outlines_are_calibrated_and_their_dents_located():
    def traced(n, seed):
        return sw.examples.as_outlines(sw.examples.ventricles(n, seed), seed, noise=0.002)[0]

    model = sw.ShapeModel().fit(traced(300, 0))
    assert 0.02 <= np.mean(model.inspect(traced(1000, 1)).p < 0.05) <= 0.08
    lines = [shape.points for shape in traced(60, 2)]
    table = model.inspect([dented(line, 100) for line in lines]).to_frame()
    places = table[["departure_x", "departure_y"]].to_numpy()
    gaps = np.linalg.norm(places - [line[100] for line in lines], axis=1) / table["size"]
    assert np.mean((table["p"] < 0.05) & (gaps < 0.15)) >= 0.95


def test_outliers_do_not_hide_behind_their_own_modes_or_each_other():
    points = noisy(40, 3)
    assert not sw.ShapeModel().fit(points).inspect().outlier.any()
    points[[4, 20], [10, 30]] += 15
    seen = sw.ShapeModel().fit(points).inspect()
    assert np.flatnonzero(seen.outlier).tolist() == [4, 20]
    assert seen.worst[[4, 20]].tolist() == [10, 30]


@pytest.mark.parametrize("n", [2, 3, 4, 9])
@pytest.mark.parametrize("same", [False, True])
def test_tiny_and_unvarying_sets(n, same):
    points = noisy(n, 0)
    points = points[:1] * np.arange(1, n + 1)[:, None, None] if same else points
    model = sw.ShapeModel().fit(points)
    with np.errstate(all="raise", under="ignore"):
        assert not model.inspect().outlier.any()
        assert np.isnan(model.inspect(points).p).all() == (n < 5)


@given(st.integers(0, 1000), st.floats(0.5, 3))
def test_the_nearest_scores_in_the_ellipsoid_are_those_of_an_optimiser(seed, limit):
    rng = np.random.default_rng(seed)
    deviations, b = rng.uniform(0.3, 2, 3), rng.normal(0, 2, 3)
    inside = {"type": "ineq", "fun": lambda x: limit**2 - np.square(x / deviations).sum()}
    best = minimize(lambda x: np.square(x - b).sum(), np.zeros(3), constraints=inside, tol=1e-12).x
    assert np.allclose(_into_ellipsoid(b[None], deviations, limit)[0], best, atol=1e-4)


def test_the_nearest_plausible_shape_loses_a_dent_and_an_excess(model):
    clean = noisy(1, 5)[0] @ [[0, 3], [-3, 0]] + 100
    radius = sw.geometry.sizes(clean[None])[0]
    for hand in [1, 1], [-1, 1]:
        [mended] = model.nearest_plausible([dented(clean, 10) * hand])
        assert np.linalg.norm(mended - clean * hand, axis=1).max() < 0.012 * radius
    extreme = model.inverse_transform([8 * model.eigenvalues_[0] ** 0.5])
    within = model.inspect(model.nearest_plausible(extreme)).within
    assert within == pytest.approx(np.quantile(model.inspect().within, 0.95), rel=1e-4)


def test_the_summary_names_what_needs_a_look():
    points = noisy(20, 0, sw.examples.hands)
    points[7] = points[2]
    points[9, :, 0] *= -1
    points[11, 5] = np.nan
    points[13, 20] += 600
    shapes = sw.ShapeSet.from_arrays(points)
    text = summary(sw.ShapeModel().fit(shapes))
    for line in (
        "Outliers: '13' (oddest at point 20)",
        "Holds most of the variance: '13'",
        "Mirrored: '9'.",
        "Estimated landmarks: '11' (point 5).",
        "Duplicates: '7' (same as 2).",
    ):
        assert line in text


def test_fit_then_score_from_the_saved_model(tmp_path):
    training, fresh = noisy(40, 0, sw.examples.hands), noisy(3, 1, sw.examples.hands)
    fresh[0, :, 0] *= -1
    fresh[1, 4] = np.nan
    fresh[2, 30] += 20
    sw.write(sw.ShapeSet.from_arrays(training), tmp_path / "old.tps")
    sw.write(sw.ShapeSet.from_arrays(fresh, ids=["=1+1", "b", "c"]), tmp_path / "new.tps")
    (tmp_path / "report.html").write_text("earlier")
    run = shapewright("fit", "old.tps", "-o", ".", "--no-report", cwd=tmp_path)
    assert "report.html is from an earlier run" in run.stderr
    run = shapewright(
        "score", "model.npz", "new.tps", "-o", "s.csv", "--plausible", "p.tps", cwd=tmp_path
    )
    assert "Outliers: 'c'." in run.stdout
    refused = shapewright("score", "model.npz", "new.tps", "-o", "new.tps", cwd=tmp_path)
    assert "is also an input" in refused.stderr
    table, expected = pd.read_csv(tmp_path / "s.csv"), sw.ShapeModel().fit(training).inspect(fresh)
    assert list(table)[:3] == list(pd.read_csv(tmp_path / "scores.csv"))[:3]
    assert list(table)[:3] == ["shape", "size", "PC1"]
    assert table["shape"][0] == "'=1+1"
    assert table["mirrored"].tolist() == [True, False, False]
    assert table["estimated"][1] == 4
    assert table["departure_point"][2] == 30
    assert np.allclose(table["p"], expected.p, rtol=1e-3)
    assert np.abs(sw.read(tmp_path / "p.tps").to_array()[2] - fresh[2]).max() > 15


def test_scores_are_indexed_by_id():
    shapes = sw.examples.worms()
    model = sw.ShapeModel().fit(shapes)
    assert tuple(model.scores().index) == shapes.ids
    pd.testing.assert_frame_equal(model.scores(shapes[::-1]), model.scores()[::-1])
