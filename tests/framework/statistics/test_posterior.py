import numpy as np
import pytest

import shapewright as sw


def test_it_is_the_conditional_gaussian_with_a_free_pose():
    rng = np.random.default_rng(0)
    base = rng.normal(size=(10, 2))
    model = sw.ShapeModel(n_modes=6).fit(rng.normal(base, 1e-3, (40, 10, 2)))
    space, noise = model.fitted_.space, 5e-4
    given = model.sample(1, seed=1)[0]
    given[6:] = np.nan
    mean = model.mean_[:6]
    pose = [mean, mean @ [[0, 1], [-1, 0]], np.tile([1, 0], (6, 1)), np.tile([0, 1], (6, 1))]
    design = np.vstack([space.modes[:, :12], np.reshape(pose, (4, 12))])
    prior = np.diag(np.r_[1 / model.eigenvalues_[:6], np.zeros(4)])
    covariance = np.linalg.inv(design @ design.T / noise**2 + prior)
    scores = covariance @ design @ (given[:6] - mean).ravel() / noise**2
    found = model.posterior(given, noise)
    assert np.allclose(found.scores, scores[:6], atol=5e-6)
    assert np.allclose(found.covariance, covariance[:6, :6], atol=5e-3 * covariance.max())


@pytest.mark.parametrize("representation", ["landmarks", "chords"])
def test_a_few_points_predict_the_rest_within_the_stated_spread(representation):
    model = sw.ShapeModel(representation=representation, n_modes=4).fit(sw.examples.worms(60))
    known, rest, ratios = [0, 2, 6, 8], [1, 3, 4, 5, 7, 9, 10, 11], []
    for truth in sw.examples.worms(10, seed=1).to_array() @ [[0, 1], [-1, 0]] + 40:
        found = model.posterior({j: truth[j] for j in known})
        errors = np.linalg.norm(found.points - truth, axis=1)
        assert errors.max() < 3
        ratios.append(errors[rest] / found.spread[rest])
    assert 0.5 < np.sqrt(np.square(ratios).mean()) < 2
    drawn = np.sqrt(np.square(found.sample(400, seed=0) - found.points).sum(axis=2).mean(axis=0))
    assert np.allclose(drawn[rest], found.spread[rest], rtol=0.15)
    assert found.spread[known].max() < found.spread[rest].max()
    assert found.eigenvalues.sum() < model.eigenvalues_.sum() / 10


@pytest.mark.parametrize(
    ("points", "noise", "message"),
    [
        ({0: (1, 2)}, None, "at least 2 distinct"),
        ({0: (1, 2), 99: (0, 0)}, None, "indices below 12"),
        (np.zeros((5, 2)), None, r"shape \(12, 2\)"),
        ({0: (1, 2), 6: (90, 0)}, 0, "above zero"),
    ],
)
def test_bad_evidence_is_refused(points, noise, message):
    with pytest.raises(sw.InputError, match=message):
        sw.ShapeModel().fit(sw.examples.worms()).posterior(points, noise)
