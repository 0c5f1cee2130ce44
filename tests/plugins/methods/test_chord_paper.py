"""The chord paper's method and experiments. docs/chord-paper.md quotes these figures."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import shapewright as sw
from shapewright import examples
from support import SHARED, needs_shared


def correlations(model, shapes, *names):
    """Of each named covariate with the mode of the same rank."""
    pairs = zip(names, model.scores_.T, strict=False)
    return np.abs([np.corrcoef(shapes.covariates[name], b)[0, 1] for name, b in pairs])


def width_error(**options):
    new = sw.ShapeModel("chord-model", **options).fit(examples.worms()).sample(1000, seed=0)
    return np.sqrt(np.mean((np.linalg.norm(new[:, 1:6] - new[:, :6:-1], axis=2) - 10) ** 2))


def test_the_model_is_that_of_equations_1_to_6():
    worms = examples.worms()
    model = sw.ShapeModel("chord-model").fit(worms)
    chords = np.array([pdist(points) for points in worms.to_array()])
    assert chords.shape == (21, 66)
    values, vectors = np.linalg.eigh(np.cov(chords.T))
    values, vectors = values[::-1], vectors[:, ::-1]
    t = np.argmax(values.cumsum() >= 0.98 * values.sum()) + 1
    b = (chords - chords.mean(axis=0)) @ vectors[:, :t]
    assert model.n_modes_ == t == 2
    np.testing.assert_allclose(66 * model.eigenvalues_, values[:20], atol=1e-9)
    np.testing.assert_allclose(np.sqrt(66) * np.abs(model.scores_), np.abs(b))
    generated = chords.mean(axis=0) + b @ vectors[:, :t].T
    np.testing.assert_allclose(model.fitted_.space.features(model.scores_), generated)


@pytest.mark.parametrize(("seed", "s_bend_mode"), [(0, 3), (1, 4), (2, 3), (3, 3)])
def test_worms_vary_in_length_then_curvature_then_a_little_s_bend(seed, s_bend_mode):
    worms = examples.worms(seed=seed)
    model = sw.ShapeModel("chord-model", n_modes=4).fit(worms)
    assert correlations(model, worms, "length", "curvature").min() > 0.9
    assert abs(np.corrcoef(worms.covariates["s_bend"], model.scores_.T)[0, s_bend_mode]) > 0.85
    shares = model.explained_variance_ratio_
    assert shares[1] > 0.1
    assert shares[2] < 0.02


def test_generated_worms_keep_their_width():
    assert width_error() == pytest.approx(0.014, abs=5e-4)
    assert width_error(reconstructor={"relative": False}) == pytest.approx(0.0008, abs=5e-5)
    assert width_error(reconstructor="classical-mds") == pytest.approx(0.24, abs=5e-3)


def test_ventricles_vary_in_size_then_width_then_the_valve():
    ventricles = sw.resample_between(examples.ventricles(), [0, 80, 100, 120], between=14)
    assert ventricles.to_array().shape == (66, 18, 2)
    model = sw.ShapeModel("chord-model", n_modes=4).fit(ventricles)
    assert correlations(model, ventricles, "scale", "width", "valve", "lean").min() > 0.9
    assert abs(np.corrcoef(model.sizes_, model.scores_[:, 0])[0, 1]) > 0.999


@needs_shared
@pytest.mark.parametrize(("resampled", "share", "modes"), [(False, 0.695, 9), (True, 0.764, 8)])
def test_real_ventricles_vary_in_size_first(resampled, share, modes):
    path = SHARED / "data/cardiac_endo/points.csv"
    shapes = sw.read(path, kind="closed" if resampled else "landmarks")
    if resampled:
        shapes = sw.resample_between(shapes, [0, 8, 16, 25], between=14)
    model = sw.ShapeModel("chord-model").fit(shapes)
    assert model.explained_variance_ratio_[0] == pytest.approx(share, abs=5e-4)
    assert model.n_modes_ == modes
    assert abs(np.corrcoef(model.sizes_, model.scores_[:, 0])[0, 1]) > 0.997
