import numpy as np
import pytest

import shapewright as sw
from shapewright import examples, geometry
from shapewright._sampling import draw_scores, fit_mixture


@pytest.mark.parametrize("representation", ["chords", "landmarks"])
def test_a_mixture_cures_implausible_hinges(representation):
    model = sw.ShapeModel(representation=representation).fit(examples.hinges())
    true = examples.hinges(500, seed=1).to_array()
    independent, mixed = (
        geometry.procrustes_distances(model.sample(1000, 0, mixture=mixture), true)
        for mixture in (False, True)
    )
    before, after = (np.percentile(d.min(axis=1), [50, 95]) for d in (independent, mixed))
    assert (after < before / 4).all()
    assert np.median(mixed.min(axis=0)) < 0.005  # and it reaches the whole range of angles


def test_clusters_are_found_as_scikit_learn_finds_them():
    peer = pytest.importorskip("sklearn.mixture")
    centres = np.repeat([[-1.5, 0], [0.3, 1], [1, -1]], [100, 200, 300], axis=0)
    scores = np.random.default_rng(0).normal(centres, [0.2, 0.3])
    ours, theirs = fit_mixture(scores), peer.GaussianMixture(3, random_state=0).fit(scores)
    expected = theirs.weights_, theirs.means_, theirs.covariances_
    for found, wanted in zip(ours, expected, strict=True):
        np.testing.assert_allclose(
            found[ours.shares.argsort()], wanted[theirs.weights_.argsort()], atol=0.012
        )


@pytest.mark.parametrize(("n", "k"), [(30, 8), (200, 3), (5000, 2)])
def test_gaussian_scores_get_one_component(n, k):
    assert len(fit_mixture(np.random.default_rng(0).normal(size=(n, k))).shares) == 1


@pytest.mark.parametrize("mixture", [False, True])
def test_every_mode_keeps_its_variance(mixture):
    fitted = sw.ShapeModel(n_modes=12).fit(examples.hands(100)).fitted_
    scores = draw_scores(fitted, 20_000, 0, mixture) / fitted.space.deviations
    np.testing.assert_allclose(np.cov(scores.T), np.eye(12), atol=0.08)


def test_the_seed_decides_the_shapes():
    model = sw.ShapeModel().fit(examples.hinges())
    first, again, other = (model.sample(5, seed, mixture=True) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [[0, 0], [0, 1], [0, 1, 2], [0, 1] * 10, [0] * 19 + [1]])
def test_few_or_repeated_shapes_still_give_samples(rows):
    model = sw.ShapeModel().fit(examples.worms().to_array()[rows])
    assert np.isfinite(model.sample(20, seed=0, mixture=True)).all()
