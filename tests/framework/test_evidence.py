"""The fit of pose and scores to evidence, against a general minimiser."""

import numpy as np
import pytest
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

import shapewright as sw
from shapewright._evidence import fit_evidence

KEEPS_SIZE = {"name": "landmarks", "keep_size": True}


def rotation(angles):
    d = 2 if len(angles) == 1 else 3
    return Rotation.from_rotvec(np.pad(angles, (3 - len(angles), 0))).as_matrix()[:d, :d]


def problem(d, seed, representation="landmarks", seen=9, spread=0.15):
    rng = np.random.default_rng(seed)
    base, modes = rng.normal(size=(9, d)), spread * rng.normal(size=(4, 9, d))
    shapes = base + np.tensordot(rng.normal(size=(31, 4)), modes, 1)
    model = sw.ShapeModel(representation=representation, n_modes=4, mirror=False).fit(shapes[1:])
    targets = shapes[0] @ rotation(rng.uniform(-3, 3, 2 * d - 3)) + rng.normal(size=d) * 500
    targets += rng.normal(size=(9, d)) * 0.05
    targets[seen:] = np.nan
    roots = rng.normal(size=(9, d, d)) * 10
    return model.fitted_.space, targets, roots


def residuals_about(found, space, targets, roots, free_scale):
    """Return the literal residuals, as a function of the departure from `found`."""
    k, d = len(found.scores), targets.shape[1]
    seen = ~np.isnan(targets).any(axis=1)

    def residuals(x):
        b, shift, angles, growth = np.split(x, np.cumsum([k, d, 2 * d - 3]))
        b = found.scores + b
        matrix = found.matrix @ rotation(angles) * np.exp(growth.sum())
        gaps = space.points(b[None])[0] @ matrix + found.shift + shift - targets
        return np.append(np.einsum("pa,pab->pb", gaps, roots)[seen], b / space.deviations)

    return residuals, k + 3 * d - 3 + free_scale


@pytest.mark.parametrize("representation", ["landmarks", KEEPS_SIZE], ids=["free", "fixed"])
@pytest.mark.parametrize("seen", [9, 4])
@pytest.mark.parametrize("d", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_the_minimum_and_its_covariance_are_those_of_least_squares(seed, d, seen, representation):
    space, targets, roots = problem(d, seed, representation, seen)
    found = fit_evidence(space, targets, roots @ roots.transpose(0, 2, 1))
    residuals, size = residuals_about(found, space, targets, roots, representation == "landmarks")
    best = least_squares(residuals, np.full(size, 0.02), jac="3-point", xtol=1e-13, ftol=1e-13)
    assert np.sum(residuals(np.zeros(size)) ** 2) == pytest.approx(2 * best.cost, abs=1e-5)
    assert np.abs(best.x).max() < 2e-3
    expected = np.linalg.inv(best.jac.T @ best.jac)[:4, :4]
    assert np.abs(found.covariance - expected).max() < 0.01 * expected.max()
    posed = space.points(found.scores[None])[0] @ found.matrix + found.shift
    assert found.points == pytest.approx(posed)


@pytest.mark.parametrize("d", [2, 3])
@pytest.mark.parametrize("seen", [0, 1, 2])
def test_evidence_that_only_fixes_a_pose_leaves_the_prior(d, seen):
    space, targets, _ = problem(d, 0, seen=seen)
    found = fit_evidence(space, targets, np.tile(100 * np.eye(d), (9, 1, 1)))
    assert found.points[:seen] == pytest.approx(targets[:seen], abs=1e-5)
    assert np.isfinite(found.points).all()
    assert found.scores == pytest.approx(0, abs=1e-5)
    assert found.covariance == pytest.approx(np.diag(space.deviations**2), abs=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_more_steps_never_make_a_fit_to_wild_evidence_worse(seed):
    space, targets, roots = problem(2 + seed % 2, seed, spread=0.4)
    targets = np.random.default_rng(seed).permutation(targets)
    costs = []
    for steps in (1, 2, 3, 5, 30):
        found = fit_evidence(space, targets, roots @ roots.transpose(0, 2, 1), steps=steps)
        residuals, size = residuals_about(found, space, targets, roots, True)
        costs.append(np.sum(residuals(np.zeros(size)) ** 2))
    assert np.diff(costs).max() < 1e-6


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_the_unit_does_not_matter(unit):
    space, targets, roots = problem(2, 1, seen=6)
    precisions = roots @ roots.transpose(0, 2, 1)
    expected = fit_evidence(space, targets, precisions).points
    found = fit_evidence(space, targets * unit, precisions / unit**2).points
    assert found / unit == pytest.approx(expected, abs=1e-5)


def test_a_model_with_no_modes_is_posed():
    space, *_ = problem(2, 0)
    targets = 3 * space.mean_shape @ rotation([2.0]) + 7
    found = fit_evidence(space.truncated(0), targets, np.tile(np.eye(2), (9, 1, 1)))
    assert found.points == pytest.approx(targets)
