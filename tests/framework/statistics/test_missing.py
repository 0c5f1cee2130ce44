import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shapewright as sw
from support import SHARED, needs_shared


def hide(points, share=0.1, seed=0):
    """Hide points at random, and at least one of every shape."""
    rng = np.random.default_rng(seed)
    hidden = rng.random(points.shape[:2]) < share
    hidden[np.arange(len(points)), rng.integers(points.shape[1], size=len(points))] = True
    return np.where(hidden[..., None], np.nan, points), hidden


def error(points, truth, hidden):
    return np.linalg.norm(points - truth, axis=2)[hidden].mean()


def aligned_mean(truth, hidden):
    """Fit the true mean to the points that each shape has, by complex least squares."""
    mean = sw.geometry.procrustes_mean(truth) @ [1, 1j]
    design = np.column_stack([mean, np.ones(len(mean))])
    fits = [
        design @ np.linalg.lstsq(design[~gaps], shape[~gaps] @ [1, 1j])[0]
        for shape, gaps in zip(truth, hidden, strict=True)
    ]
    return np.array(fits)[..., None].view(float)


def solids(n, seed=0):
    """3-D shapes with three modes and noise of 0.002, each in a pose of its own."""
    family, rng = np.random.default_rng(99), np.random.default_rng(seed)
    base, modes = family.normal(size=(15, 3)), family.normal(size=(3, 15, 3))
    shapes = base + np.tensordot(rng.normal(0, 0.1, (n, 3)), modes, 1)
    turns = np.linalg.qr(rng.normal(size=(n, 3, 3)))[0]
    turns *= np.linalg.det(turns)[:, None, None]
    return rng.normal(shapes, 0.002) @ turns + rng.normal(0, 5, (n, 1, 3))


@needs_shared
@pytest.mark.parametrize("seed", [0, 1])
def test_real_hands_have_under_half_the_error_of_the_mean(seed):
    truth = pd.read_csv(SHARED / "data/hands/points.csv")[["x", "y"]].to_numpy().reshape(40, 56, 2)
    hidden = np.random.default_rng(seed).random((40, 56)) < 0.1
    found = sw.ShapeModel().fit(np.where(hidden[..., None], np.nan, truth)).correspondence_
    assert error(found, truth, hidden) < 0.5 * error(aligned_mean(truth, hidden), truth, hidden)


@pytest.mark.parametrize("representation", ["landmarks", "chords"])
def test_no_specimen_need_be_complete(representation, tmp_path):
    truth = sw.examples.worms(30).to_array()
    gappy, hidden = hide(truth)
    model = sw.ShapeModel(representation=representation).fit(gappy)
    found = model.fitted_.correspondence
    assert np.array_equal(found.estimated, hidden)
    assert np.array_equal(found.points[~hidden], truth[~hidden])
    baseline = error(aligned_mean(truth, hidden), truth, hidden)
    assert error(found.points, truth, hidden) < baseline / 3
    model.save(tmp_path / "model.npz")
    loaded = sw.load(tmp_path / "model.npz")
    assert np.array_equal(loaded.fitted_.correspondence.estimated, hidden)
    assert np.allclose(loaded.transform(gappy), model.scores_)
    assert loaded.match(truth).estimated is None


def test_three_dimensions_in_fit_and_in_match():
    gappy, hidden = hide(solids(40))
    assert error(sw.ShapeModel().fit(gappy).correspondence_, solids(40), hidden) < 0.03
    gappy, hidden = hide(solids(10, seed=1))
    found = sw.ShapeModel().fit(solids(40)).match(gappy)
    assert np.array_equal(found.estimated, hidden)
    assert error(found.points, solids(10, seed=1), hidden) < 0.01


def test_a_mirror_image_with_gaps_is_found_and_completed_as_it_lies():
    truth = np.array(sw.examples.hands(20).to_array()[:, ::6])
    truth[3, :, 0] *= -1
    gappy, hidden = hide(truth)
    model = sw.ShapeModel().fit(gappy)
    assert np.flatnonzero(model.mirrored_).tolist() == [3]
    assert error(model.correspondence_[3:4], truth[3:4], hidden[3:4]) < 2


def test_free_landmarks_beside_an_outline():
    outlines, truth = sw.examples.as_outlines(sw.examples.ventricles(16))
    marks = (truth[:, [0, 80, 120]] + truth[:, [40, 160, 40]]) / 2
    gappy, hidden = hide(marks, 0)
    shapes = sw.ShapeSet.from_shapes(
        sw.Shape.from_parts(shape.id, [(free, "landmarks"), (shape.points, "closed")])
        for shape, free in zip(outlines, gappy, strict=True)
    )
    model = sw.ShapeModel().fit(shapes)
    for found in model.fitted_.correspondence, model.match(shapes):
        assert np.array_equal(found.estimated[:, :3], hidden)
        assert not found.estimated[:, 3:].any()
        assert error(found.points[:, :3], marks, hidden) < 0.02 * found.sizes.mean()


@settings(max_examples=8)
@given(st.floats(0, 6), st.integers(-6, 6), st.integers(2, 8))
def test_estimates_move_with_the_shapes(angle, power, n):
    truth = sw.examples.worms(n).to_array()
    gappy = np.array(truth)
    gappy[0, 3, 0] = gappy[1, 7] = np.nan
    matrix = 10.0**power * np.array(
        [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    )
    plain, moved = (sw.ShapeModel().fit(x).correspondence_ for x in (gappy, (gappy + 50) @ matrix))
    assert np.allclose(moved @ np.linalg.inv(matrix) - 50, plain, atol=1e-2)


def test_what_cannot_be_estimated_is_named():
    points = np.array(sw.examples.worms().to_array())
    model = sw.ShapeModel().fit(points)
    points[:, 5] = np.nan
    with pytest.raises(sw.InputError, match=r"Landmark '5' .* cannot be estimated"):
        sw.ShapeModel().fit(points)
    with pytest.raises(sw.InputError, match="has 11 landmarks"):
        model.transform(points[:, 1:])
    points[2, 2:] = np.nan
    with pytest.raises(sw.InputError, match="Shape '2' has fewer than three"):
        model.transform(points)
