"""Anchors, and shapes of several parts."""

import numpy as np
import pytest

import shapewright as sw
from families import ANGLE, landmarks, misses, posed, relisted
from shapewright import examples, geometry


def indices_of(points, targets):
    """For each shape and target, the nearest corresponding point and how far it is."""
    gaps = np.linalg.norm(points[:, None] - targets[:, :, None], axis=3)
    return gaps.argmin(axis=2), gaps.min(axis=2)


def clicked(shape, targets):
    closed = shape.parts[0].kind == "closed"
    places, _ = geometry.nearest_places(shape.points, targets, closed)
    return geometry.points_at(shape.points, places, closed)


@pytest.mark.parametrize(
    ("family", "marks"),
    [
        (examples.ventricles, [30]),
        (examples.ventricles, [150, 30, 60]),
        (examples.ventricles, [30, 100, 30]),
        (examples.hands, [100]),
        (examples.hands, [100, 100]),
        (examples.hands, [200, 0, 10, -1]),
    ],
)
def test_anchors_correspond_exactly(family, marks, tmp_path):
    shapes, truth = examples.as_outlines(family(14))
    anchors = np.array([clicked(*pair) for pair in zip(shapes, truth[:, marks], strict=True)])
    shapes = shapes.replace(anchors=anchors)
    sw.ShapeModel().fit(shapes[:10]).save(tmp_path / "model.npz")
    model = sw.load(tmp_path / "model.npz")
    points = np.concatenate([model.correspondence_, model.match(shapes[10:]).points])
    indices, gaps = indices_of(points, anchors)
    assert (indices == indices[0]).all()
    assert gaps.max() < 1e-6
    assert shapes.kind == "open" or indices[0, 0] == 0
    assert misses(points, truth, shapes.kind == "closed").max() < 0.02


def test_one_anchor_fixes_the_start_of_a_symmetric_shape():
    ellipses = [k * np.cos(ANGLE) + 1j * np.sin(ANGLE) for k in np.linspace(1.2, 2, 9)]
    shapes, truth = examples.as_outlines(landmarks(ellipses))
    model = sw.ShapeModel().fit(shapes.replace(anchors=truth[:, :1]))
    assert misses(model.correspondence_, truth, True).max() < 0.02


@pytest.mark.parametrize("marks", [[0, -1], [0], [-1], [8], [36, 42], [70, 10, 40]])
@pytest.mark.parametrize("downward", [3, 6])
def test_anchors_tell_which_way_an_arch_runs(marks, downward):
    """By shape alone, an arch that bends down is one that bends up, turned and reversed."""
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 80)
    heights = rng.uniform(0.1, 0.4, 12) * np.where(np.arange(12) < downward, -1, 1)
    truth = np.array([posed(np.column_stack([x, h * np.sin(np.pi * x)]), rng) for h in heights])
    arrays = [relisted(points, rng, False) for points in truth]
    shapes = sw.ShapeSet.from_arrays(arrays, "open", anchors=truth[:, marks])
    model = sw.ShapeModel(mirror=False).fit(shapes)
    indices, gaps = indices_of(model.correspondence_, truth[:, [0, -1, *marks]])
    assert (indices == indices[0]).all()
    assert gaps.max() < 1e-6


@pytest.mark.parametrize("marks", [[0], [0, 80]])
def test_an_anchor_where_an_open_outline_meets_itself(marks):
    truth = examples.as_outlines(examples.ventricles(8))[1]
    arrays = [np.vstack([points, points[:1]])[:: (-1) ** i] for i, points in enumerate(truth)]
    model = sw.ShapeModel().fit(sw.ShapeSet.from_arrays(arrays, "open", anchors=truth[:, marks]))
    assert misses(model.correspondence_, truth[:, 8:], False).max() < 0.02


def test_bad_anchors_are_named():
    shapes, truth = examples.as_outlines(examples.ventricles(8))
    good = truth[:, [0, 60, 140]]
    swapped, astray = good.copy(), good.copy()
    swapped[3], astray[5, 1] = good[3, [0, 2, 1]], truth[5].mean(axis=0)
    with pytest.raises(sw.InputError, match="'ventricle03' are in another order"):
        sw.ShapeModel(mirror=False).fit(shapes.replace(anchors=swapped))
    with pytest.raises(sw.InputError, match="'ventricle05' do not lie on"):
        sw.ShapeModel().fit(shapes.replace(anchors=astray))
    with pytest.raises(sw.InputError, match="3 anchors"):
        sw.ShapeModel().fit(shapes.replace(anchors=good)).transform(shapes)


def test_an_inner_wall_takes_its_start_from_the_outer():
    rng, shapes, truth = np.random.default_rng(0), [], []
    for i, outer in enumerate(examples.ventricles(12)):
        ring = rng.uniform(10, 16) * np.column_stack([np.cos(ANGLE), np.sin(ANGLE)])
        truth.append(posed(np.vstack([ring + outer.points.mean(axis=0), outer.points]), rng))
        inside, outside = (relisted(wall, rng, True) for wall in np.split(truth[-1], [240]))
        parts = [(inside, "closed", "inner"), (outside, "closed")]
        shapes.append(sw.Shape.from_parts(str(i), parts))
    model = sw.ShapeModel().fit(sw.ShapeSet.from_shapes(shapes))
    inner, outer = model.fitted_.correspondence.parts
    assert (inner.name, inner.kind, outer.kind) == ("inner", "closed", "closed")
    found = np.split(model.correspondence_, [inner.size], axis=1)
    for points, true in zip(found, np.split(np.array(truth), [240], axis=1), strict=True):
        assert misses(points, true, True).max() < 0.02


def test_landmarks_with_curves_between_them():
    rng, shapes, marks = np.random.default_rng(0), [], [0, 80, 120, 160]
    truth = np.array([posed(shape.points, rng) for shape in examples.ventricles(12)])
    for i, points in enumerate(truth):
        curves = [(relisted(run, rng, False), "open") for run in (points[:81], points[80:121])]
        shapes.append(sw.Shape.from_parts(str(i), [(points[marks], "landmarks"), *curves]))
    shapes = sw.ShapeSet.from_shapes(shapes)
    model = sw.ShapeModel().fit(shapes)
    np.testing.assert_array_equal(model.correspondence_[:, :4], truth[:, marks])
    indices, _ = indices_of(model.correspondence_[:, 4:], truth[:, [0, 20, 90, 120]])
    assert np.ptp(indices, axis=0).max() < 12
    np.testing.assert_allclose(model.transform(shapes), model.scores_, atol=1e-6)


@pytest.mark.parametrize("missing", [False, True])
def test_a_curve_runs_between_its_landmarks_whichever_way_it_bends(missing):
    rng, x, shapes = np.random.default_rng(0), np.linspace(0, 1, 80), []
    heights = rng.uniform(0.1, 0.4, 12) * np.where(np.arange(12) < 5, -1, 1)
    truth = np.array([posed(np.column_stack([x, h * np.sin(np.pi * x)]), rng) for h in heights])
    marks = truth[:, [0, -1, 40]].copy()
    marks[[2, 9], [0, 1]] += np.nan if missing else 0
    for i, points in enumerate(truth):
        parts = [(marks[i], "landmarks"), (relisted(points, rng, False), "open")]
        shapes.append(sw.Shape.from_parts(str(i), parts))
    model = sw.ShapeModel().fit(sw.ShapeSet.from_shapes(shapes))
    indices, _ = indices_of(model.correspondence_[:, 3:], truth[:, [0, -1]])
    assert (indices == indices[0]).all()


@pytest.mark.parametrize("seed", [4, 13, 26])
def test_arches_that_bend_through_straight_are_not_mirrored(seed):
    x, heights = np.linspace(0, 1, 80), np.random.default_rng(seed).normal(0.05, 0.12, 20)
    truth = np.array([np.column_stack([x, h * np.sin(np.pi * x)]) for h in heights])
    model = sw.ShapeModel().fit(sw.ShapeSet.from_arrays(truth, "open", anchors=truth[:, [0, -1]]))
    assert not model.mirrored_.any()
