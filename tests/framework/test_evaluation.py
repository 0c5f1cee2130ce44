import csv
import runpy

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import orthogonal_procrustes

import shapewright as sw
from shapewright import evaluation, examples, geometry
from shapewright.evaluation._downdate import left_out_scores
from shapewright_plugins.representations import Landmarks
from support import SHARED, needs_shared

QUICK = {"n_points": 64, "search_points": 64, "spans": 16}


def procrustes(a, b, scale=True):
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    if scale:
        a, b = (x / np.sqrt((x**2).sum() / len(x)) for x in (a, b))
    return np.sqrt(((a @ orthogonal_procrustes(a, b)[0] - b) ** 2).sum() / len(a))


def literal_leave_one_out(points, count, scale=True, **options):
    errors = np.empty((len(points), count + 1))
    for i, shape in enumerate(points):
        model = sw.ShapeModel(n_modes=count, **options).fit(np.delete(points, i, axis=0))
        scores = model.transform(shape[None])
        for k in range(count + 1):
            errors[i, k] = procrustes(model.inverse_transform(scores[:, :k])[0], shape, scale)
    return errors


def cloud(n, p, d, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(p, d)) + 0.1 * rng.normal(size=(n, p, d)) * rng.random((p, d))


@given(st.integers(3, 30), st.integers(1, 12), st.integers(0, 99), st.booleans())
def test_the_downdate_is_a_pca_without_the_shape(n, f, seed, lonely):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, f)) * 0.5 ** np.arange(f)
    if lonely and f > 1:  # one shape alone varies in some way, and one lies on the mean
        x[1:, 0] = 0
        x[-1] = x[:-1].mean(axis=0)
    x -= x.mean(axis=0)
    _, singular, axes = np.linalg.svd(x, full_matrices=False)
    kept = singular > 1e-9
    found = left_out_scores(x @ axes[kept].T, singular[kept] ** 2 / (n - 1), n, 6) @ axes[kept]
    for i in range(n):
        rest = np.delete(x, i, axis=0)
        mean = rest.mean(axis=0)
        _, sizes, modes = np.linalg.svd(rest - mean, full_matrices=False)
        for k in range(7):
            used = modes[sizes > 1e-9][:k]
            assert found[i, k] == pytest.approx(mean + (x[i] - mean) @ used.T @ used, abs=1e-7)


@pytest.mark.parametrize("points", [examples.worms().to_array(), cloud(8, 20, 2), cloud(30, 5, 3)])
def test_leave_one_out_agrees_with_refitting(points):
    found, expected = (
        evaluation.generalisation("point-model", points),
        literal_leave_one_out(points, 3),
    )
    assert found.values[:, :4] == pytest.approx(expected, rel=0.01)
    assert found.mean[:4] == pytest.approx(expected.mean(axis=0), rel=2e-3)
    errors = expected.std(axis=0, ddof=1) / np.sqrt(len(points))
    assert found.standard_error[:4] == pytest.approx(errors, rel=0.02)


def test_with_size_kept_the_unit_is_the_mean_radius():
    points = examples.ventricles(12).to_array()[:, ::10]
    found = evaluation.generalisation("point-model", points, max_modes=2, keep_size=True)
    expected = literal_leave_one_out(points, 2, False, representation={"keep_size": True})
    assert found.values == pytest.approx(expected / geometry.sizes(points).mean(), rel=0.01)


@attrs.frozen
class Remembering(Landmarks):
    """Decodes everything as the training set's largest shape."""

    def learn(self, points, context):
        return {"best": points[geometry.sizes(points).argmax()]}

    def decode(self, features, context):
        return np.tile(context.state["best"], (len(features), 1, 1))


def test_what_a_representation_learns_does_not_leak_from_the_shape_left_out():
    model = sw.ShapeModel(representation=Remembering())
    assert evaluation.generalisation(model, cloud(6, 5, 2)).values.min() > 0.01


@attrs.frozen
class Turned(sw.Representation):
    """Keeps size, and has no option to say otherwise."""

    def encode(self, points, context):
        return geometry.align(points, context.reference, scale=False).reshape(len(points), -1)

    def decode(self, features, context):
        return features.reshape(len(features), -1, 2)


def test_every_method_is_held_to_one_convention_for_size():
    points = examples.worms().to_array()
    resized = points * np.random.default_rng(0).uniform(1, 9, (len(points), 1, 1))
    expected = evaluation.generalisation("point-model", points, max_modes=1).mean
    for representation in Turned(), Landmarks(keep_size=True):
        model = sw.ShapeModel(representation=representation)
        found = evaluation.generalisation(model, resized, max_modes=1).mean
        assert found == pytest.approx(expected, rel=0.05)


def test_compactness_is_the_explained_variance_with_the_jackknife_error():
    points = cloud(60, 6, 2)
    model = sw.ShapeModel(n_modes=4).fit(points)
    found = evaluation.compactness(model, points, max_modes=4)
    assert found.mean[0] == pytest.approx(0, abs=1e-12)
    assert found.mean[1:] == pytest.approx(model.explained_variance_ratio_.cumsum()[:4], abs=2e-3)
    squares = sw.ShapeModel(n_modes=1.0).fit_transform(points) ** 2
    shares = (squares[:, 0].sum() - squares[:, 0]) / (squares.sum() - squares.sum(axis=1))
    assert found.standard_error[1] == pytest.approx(shares.std() * np.sqrt(59), rel=0.1)


def test_specificity_is_the_distance_from_samples_to_the_nearest_shape():
    points = examples.worms().to_array()
    found = evaluation.specificity("point-model", points, max_modes=2, samples=2000)
    drawn = sw.ShapeModel(n_modes=2).fit(points).sample(2000, seed=5)
    nearest = geometry.procrustes_distances(drawn, points).min(axis=1)
    assert abs(found.mean[2] - nearest.mean()) < 4 * found.standard_error[2]
    assert found.standard_error[2] == pytest.approx(nearest.std() / np.sqrt(2000), rel=0.2)


def test_the_distance_between_outlines_is_integrated_by_arc_length():
    angles = 2 * np.pi * np.linspace(0, 1, 2000, endpoint=False) ** 2  # unevenly listed
    rings = [np.exp(1j * angles) * (1 + a * np.cos(3 * angles)) for a in (0, 0, 0.02)]
    shapes = sw.ShapeSet.from_arrays([np.c_[z.real, z.imag] for z in rings], "closed")
    model = sw.ShapeModel("arc-length").fit(shapes[:2])
    found = evaluation.reconstruction_error(model, shapes[2:])
    assert found == pytest.approx(0.02 / np.sqrt(2), rel=0.02)


@attrs.frozen
class Spread(Landmarks):
    """Spaces points equally over the first `share` of each open outline."""

    share: float = 1.0
    requires = frozenset({"outlines"})

    def correspond(self, shapes, method, mirror):
        places = np.linspace(0, self.share, 50)
        points = np.array([geometry.points_at(s.points, places, False) for s in shapes])
        return sw.Correspondence(
            points, (sw.Part(50, "open"),), np.full(50, 0.02), np.zeros(len(shapes), bool)
        )

    def match(self, shapes, learnt):
        return self.correspond(shapes, None, False)


def test_bunching_points_on_the_side_that_does_not_vary_makes_the_measures_worse():
    tips = np.random.default_rng(0).normal(1, 0.1, (12, 2))
    shapes = sw.ShapeSet.from_arrays([[[0, 0], [2, 0], [2, 1], t] for t in tips], "open")
    honest, bunched = (
        sw.ShapeModel("point-model", representation=Spread(share=s)) for s in (1, 0.4)
    )
    assert bunched.fit(shapes).eigenvalues_.sum() < 1e-3 * honest.fit(shapes).eigenvalues_.sum()
    for measure in evaluation.generalisation, evaluation.specificity:
        good, bad = (measure(model, shapes, max_modes=2).mean for model in (honest, bunched))
        assert (bad > 5 * good).all()


def test_a_shape_left_out_has_no_part_in_the_correspondence():
    shapes, _ = examples.as_outlines(examples.hands(6))
    model = sw.ShapeModel(representation=QUICK, n_modes=2)
    apart = evaluation.generalisation(model, shapes, max_modes=2)
    shared = evaluation.generalisation(model, shapes, max_modes=2, shared_correspondence=True)
    alone = evaluation.reconstruction_error(model.fit(shapes[1:]), shapes[:1])
    assert apart.values[0, 2] == pytest.approx(alone, rel=1e-6)
    assert shared.values[0, 2] != pytest.approx(alone, rel=1e-3)
    assert shared.mean == pytest.approx(apart.mean, rel=0.3)


def test_a_mirrored_shape_is_measured_as_the_model_sees_it():
    points = examples.hands(12).to_array()[:, ::6]
    model = sw.ShapeModel(n_modes=3).fit(points[1:])
    errors = [evaluation.reconstruction_error(model, points[:1] * [s, 1]) for s in (1, -1)]
    assert errors[0] == pytest.approx(errors[1])


def test_outlines_with_free_landmarks_are_measured_part_by_part():
    def shape(name, mark):
        ring = examples.ventricles(1).to_array()[0]
        return sw.Shape.from_parts(name, [(ring, "closed"), ([mark], "landmarks")])

    shapes = sw.ShapeSet.from_shapes(
        [shape("a", [0, 40]), shape("b", [0, 40]), shape("c", [9, 40])]
    )
    model = sw.ShapeModel("arc-length").fit(shapes[:2])
    assert evaluation.reconstruction_error(model, shapes[:1]) < 2e-3
    expected = 9 / model.sizes_[0] / np.sqrt(33)
    assert evaluation.reconstruction_error(model, shapes[2:]) == pytest.approx(expected, rel=0.1)


def test_identical_shapes_give_finite_measures():
    found = evaluation.evaluate("point-model", np.tile(cloud(1, 5, 2), (4, 1, 1)))
    assert found.compactness.mean == pytest.approx(1)
    assert found.generalisation.mean == pytest.approx(0, abs=1e-7)
    assert found.specificity.mean == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize("options", [{"folds": 1}, {"max_modes": 0}, {"max_modes": 0.9}])
def test_bad_options_are_named(options):
    with pytest.raises(sw.InputError, match=next(iter(options))):
        evaluation.generalisation("point-model", cloud(5, 4, 2), **options)


def read_points(path):
    shapes = {}
    for row in csv.DictReader(path.read_text().splitlines()):
        shapes.setdefault(row["shape"], []).append((float(row["x"]), float(row["y"])))
    return shapes


@needs_shared
@pytest.mark.parametrize(("case", "kind"), [("finger_bones", "closed"), ("hands", "open")])
def test_landmark_error_agrees_with_the_independent_scorer(case, kind):
    folder = SHARED / "correspondence" / case
    outlines, truth = read_points(folder / "outlines.csv"), read_points(folder / "truth.csv")
    shapes = sw.ShapeSet.from_arrays(outlines.values(), kind, outlines)
    marks = sw.ShapeSet.from_arrays(truth.values(), "landmarks", truth)[::-1]
    model = sw.ShapeModel("arc-length").fit(shapes)
    score = runpy.run_path(SHARED / "tools" / "score_correspondence.py")["score"]
    expected = score(folder, dict(zip(shapes.ids, model.correspondence_ @ [1, 1j], strict=True)))
    for given_as in model, model.correspondence_:
        assert evaluation.landmark_error(given_as, shapes, marks).mean == pytest.approx(expected)


def test_landmark_error_of_a_known_slip():
    angles = np.linspace(0, 2 * np.pi, 400, endpoint=False)
    ring = np.c_[np.cos(angles), np.sin(angles)]
    shapes = sw.ShapeSet.from_arrays([ring, ring[::-1], ring], "closed")
    truth = np.array([ring[5::100]] * 3)
    points = np.array([ring, ring, np.roll(ring, 12, axis=0)])[:, ::4]
    # Four of the six ordered pairs miss by 3% of the length.
    assert evaluation.landmark_error(points, shapes, truth).mean == pytest.approx(2)
    assert evaluation.landmark_error(points[:, :30], shapes, truth).mean == pytest.approx(2)
    truth[0, 1] = np.nan  # takes away two misses and two hits
    assert evaluation.landmark_error(points, shapes, truth).mean == pytest.approx(3 * 14 / 20)


def test_true_landmarks_that_do_not_belong_are_refused():
    shapes, truth = examples.as_outlines(examples.ventricles(3))
    with pytest.raises(sw.InputError, match=r"'ventricle00'.* far from the outline"):
        evaluation.landmark_error(truth, shapes, truth + 1000)
    with pytest.raises(sw.InputError, match="'0', '1', '2', but no outline"):
        evaluation.landmark_error(truth, shapes, sw.ShapeSet.from_arrays(truth))


def test_missing_landmarks_are_neither_measured_nor_leaked():
    points = np.array(examples.worms().to_array())
    complete = evaluation.generalisation("point-model", points, max_modes=2)
    points[[2, 7], [3, 10]] = np.nan
    found = evaluation.generalisation("point-model", points, max_modes=2)
    assert found.mean == pytest.approx(complete.mean, rel=0.05)
    model = sw.ShapeModel(n_modes=2).fit(np.delete(points, 2, axis=0))
    rebuilt = model.inverse_transform(model.transform(points[2:3]))[0]
    expected = procrustes(np.delete(rebuilt, 3, axis=0), np.delete(points[2], 3, axis=0))
    assert found.values[2, 2] == pytest.approx(expected)


def test_the_downdate_copes_with_tied_eigenvalues():
    scores = np.vstack([np.eye(3), -np.eye(3)])
    # Without a shape, its own axis has the least variance, so only the third mode reaches it.
    found = left_out_scores(scores, np.full(3, 2 / 5), 6, 3)
    assert found[:, 2] == pytest.approx(-scores / 5, abs=1e-6)
    assert found[:, 3] == pytest.approx(scores, abs=1e-6)
