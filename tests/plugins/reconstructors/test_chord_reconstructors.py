import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import least_squares
from scipy.spatial.distance import pdist, squareform

import shapewright as sw
from shapewright import examples, geometry
from shapewright_plugins.reconstructors import ClassicalMDS, GaussNewton, Stress
from shapewright_plugins.representations import Chords, Curves

FITS = [GaussNewton(), Stress(), Stress(optimiser="steepest-descent")]
ALL = [*FITS, ClassicalMDS()]
WORMS = examples.worms().to_array()


def named(value):
    return getattr(value, "optimiser", value).label if isinstance(value, sw.Strategy) else None


def cloud(d, p=8, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(p, d)) + rng.normal(0, 0.1, (15, p, d))


def fitted(shapes, reconstructor, keep_size=True, **options):
    chords = Chords(keep_size=keep_size)
    return sw.ShapeModel(representation=chords, reconstructor=reconstructor, **options).fit(shapes)


def chords_of(shapes):
    return np.array([pdist(points) for points in shapes])


def literal_minimum(start, wanted, weights, keep_size=True, masses=None):
    """The chords at the minimum of the paper's equation 7, by scipy."""

    def chords(x):
        points = x.reshape(start.shape)
        offsets = points - np.average(points, 0, masses)
        return pdist(points) / (
            1 if keep_size else np.average((offsets**2).sum(1), 0, masses) ** 0.5
        )

    tight = {"xtol": 1e-14, "ftol": 1e-14, "gtol": 1e-14, "jac": "3-point"}
    found = least_squares(lambda x: weights**0.5 * (chords(x) - wanted), start.ravel(), **tight)
    return chords(found.x)


@pytest.mark.parametrize("keep_size", [True, False])
@pytest.mark.parametrize("shapes", [WORMS, cloud(3)], ids=["2-D", "3-D"])
def test_every_fit_finds_the_minimum_of_the_papers_formula(shapes, keep_size):
    radii = geometry.sizes(shapes)
    lengths = chords_of(shapes) / (1 if keep_size else radii[:, None])
    unit = radii.mean() if keep_size else 1
    weights = 1 / np.maximum(lengths.std(axis=0, ddof=1), 0.01 * unit)
    space = fitted(shapes, None, keep_size, n_modes=2).fitted_.space
    scores = space.deviations[None] * [1, -1.5]
    wanted = space.features(scores)[0]
    expected = literal_minimum(space.template, wanted, weights, keep_size)
    assert np.abs(expected - wanted).max() > 1e-3 * unit
    for fit in [*FITS, Stress(optimiser="coordinate-search")]:
        points = fitted(shapes, fit, keep_size, n_modes=2).inverse_transform(scores)
        np.testing.assert_allclose(pdist(points[0]), expected, atol=2e-6 * unit)


@pytest.mark.parametrize("fit", [GaussNewton, Stress])
def test_the_floor_can_be_in_the_datas_unit(fit):
    spread = chords_of(WORMS).std(axis=0, ddof=1)
    weights = np.where(spread > 0.01, 1 / spread.clip(1e-99), 100)
    space = fitted(WORMS, fit(relative=False)).fitted_.space
    scores = 2 * space.deviations[None]
    expected = literal_minimum(space.template, space.features(scores)[0], weights)
    np.testing.assert_allclose(pdist(space.points(scores)[0]), expected, atol=1e-4)


@pytest.mark.parametrize("keep_size", [True, False])
def test_curves_of_chords_are_fitted_under_their_own_weights(keep_size):
    outlines, _ = examples.as_outlines(examples.hands(6))
    points = Chords(keep_size=keep_size)
    model = sw.ShapeModel(representation=Curves(points=points, rounds=0, n_points=24)).fit(outlines)
    space = model.fitted_.space
    masses = space.context.weights
    assert masses.max() > 1.2 * masses.min()
    products = squareform(np.outer(masses, masses), checks=False)
    weights = products / np.maximum(space.spread, 0.01 * space.unit)
    scores = 2 * space.deviations[None, :1]
    wanted = space.features(scores)[0]
    expected = literal_minimum(space.template, wanted, weights, keep_size, masses)
    for fit in FITS:
        found = attrs.evolve(space, reconstructor=fit).points(scores)
        np.testing.assert_allclose(pdist(found[0]), expected, atol=2e-6 * space.unit)


@pytest.mark.parametrize("reconstructor", ALL, ids=named)
@given(d=st.sampled_from([2, 3]), p=st.integers(3, 15), seed=st.integers(0, 999))
def test_the_chords_of_real_points_come_back_exactly(reconstructor, d, p, seed):
    space = fitted(cloud(d, p, seed), reconstructor).fitted_.space
    unrelated = chords_of(cloud(d, p, seed + 1)[:2])
    np.testing.assert_allclose(chords_of(space.reconstruct(unrelated)), unrelated, atol=1e-6)


@pytest.mark.parametrize("reconstructor", ALL, ids=named)
@pytest.mark.parametrize("shapes", [WORMS, cloud(3)], ids=["2-D", "3-D"])
def test_shapes_keep_their_handedness(reconstructor, shapes):
    for handed in shapes, geometry.reflected(shapes):
        space = fitted(handed, reconstructor).fitted_.space
        posed = geometry.align(handed, space.template, scale=False)
        np.testing.assert_allclose(space.reconstruct(chords_of(handed)), posed, atol=1e-6)


@pytest.mark.parametrize("reconstructor", ALL, ids=named)
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_unit_does_not_matter(reconstructor, unit):
    usual, scaled = (fitted(WORMS * u, reconstructor).sample(5, seed=0) for u in (1, unit))
    np.testing.assert_allclose(scaled / unit, usual, atol=1e-4)


@pytest.mark.parametrize("reconstructor", ALL, ids=named)
@pytest.mark.parametrize("deviations", [0, 3, -6])
def test_points_are_converged_enough_to_difference(reconstructor, deviations):
    space = fitted(WORMS, reconstructor, n_modes=4).fitted_.space
    scores, steps = deviations * space.deviations, np.diag(0.02 * space.deviations)
    tight = GaussNewton(tolerance=1e-13) if reconstructor in FITS else reconstructor
    exact = attrs.evolve(space, reconstructor=tight)
    wide = (exact.points(scores + steps) - exact.points(scores - steps)) / 2
    wide /= steps.diagonal()[:, None, None]
    np.testing.assert_allclose(space.linearised(scores)[1], wide, atol=3e-3 * np.abs(wide).max())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("reconstructor", ALL, ids=named)
@pytest.mark.parametrize("d", [2, 3])
def test_degenerate_sets(reconstructor, d):
    along = np.arange(6) + np.random.default_rng(0).normal(0, 0.1, (9, 6))
    space = fitted(along[..., None] * np.arange(1, d + 1), reconstructor).fitted_.space
    points, slopes = space.linearised(space.deviations)
    np.testing.assert_allclose(pdist(points), space.features(space.deviations[None])[0], atol=1e-7)
    np.testing.assert_allclose(
        space.scores(points + 0.01 * slopes[:1])[0, 0], space.deviations[0] + 0.01
    )

    doubled = cloud(d)[0, [0, 0, 1, 2, 3, 4]]
    same = fitted(np.tile(doubled, (3, 1, 1)), reconstructor)
    np.testing.assert_allclose(chords_of(same.sample(2)), [pdist(doubled)] * 2, atol=1e-7)


@pytest.mark.parametrize("reconstructor", ALL, ids=named)
def test_absurd_scores_give_finite_points(reconstructor):
    space = fitted(WORMS, reconstructor).fitted_.space
    scores = np.outer([-1e6, -30, 30, 1e6], space.deviations)
    assert space.features(scores).min() < 0
    assert np.isfinite(space.points(scores)).all()


def test_a_shape_does_not_depend_on_its_batch():
    space = fitted(WORMS, None).fitted_.space
    scores = np.random.default_rng(0).normal(0, 2 * space.deviations, (30, 2))
    alone = np.concatenate([space.points(row[None]) for row in scores])
    np.testing.assert_allclose(space.points(scores), alone, atol=1e-6)


def test_strained_chords_fit_as_well_as_a_search_from_classical_scaling():
    space = fitted(examples.hinges(), None).fitted_.space
    lengths = space.features(np.random.default_rng(0).normal(0, 2 * space.deviations, (20, 2)))
    lengths, weights = lengths.clip(0), GaussNewton().weights(space)
    starts = ClassicalMDS().reconstruct(lengths, space)
    theirs = [literal_minimum(*pair, weights) for pair in zip(starts, lengths, strict=True)]
    ours = chords_of(space.reconstruct(lengths))
    ratios = ((ours - lengths) ** 2 @ weights) / ((theirs - lengths) ** 2 @ weights)
    assert ratios.max() < 1.05


def test_classical_scaling_is_torgersons():
    space = fitted(WORMS, ClassicalMDS()).fitted_.space
    lengths, centring = space.features(2 * space.deviations[None]), np.eye(12) - 1 / 12
    values, vectors = np.linalg.eigh(-centring @ squareform(lengths[0] ** 2) @ centring / 2)
    expected = pdist(vectors[:, -2:] * np.sqrt(values[-2:]))
    np.testing.assert_allclose(pdist(space.reconstruct(lengths)[0]), expected)


def test_stress_serves_a_representation_that_only_encodes():
    @attrs.frozen
    class Edges(sw.Representation):
        def encode(self, points, context):
            return np.diff(points, axis=1).reshape(len(points), -1)

    model = sw.ShapeModel(representation=Edges(), n_modes=3).fit(WORMS)
    space = model.fitted_.space
    edges = np.diff(model.inverse_transform(model.scores_[:3]), axis=1).reshape(3, -1)
    np.testing.assert_allclose(edges, space.features(model.scores_[:3]), atol=1e-5)


def test_stress_on_landmarks_agrees_with_decoding():
    linear, stress = (sw.ShapeModel(reconstructor=r).fit(WORMS) for r in ("linear", "stress"))
    np.testing.assert_allclose(stress.sample(4, seed=0), linear.sample(4, seed=0), atol=1e-6)


def test_which_reconstructor_and_optimiser_are_chosen():
    def chosen(**options):
        return sw.ShapeModel(**options).method_for("landmarks").chosen_reconstructor

    assert chosen(representation="chords") == GaussNewton()
    assert chosen(method="chord-model") == Stress(optimiser="steepest-descent")
    assert chosen(method="chord-model", optimiser="lbfgs") == Stress(optimiser="lbfgs")
    for name in "gauss-newton", "classical-mds":
        with pytest.raises(sw.StrategyError, match="needs chord lengths"):
            chosen(reconstructor=name)


@pytest.mark.parametrize(
    "reconstructor", [Stress(0.5, False, "steepest-descent"), GaussNewton(0.1)]
)
def test_a_saved_model_gives_the_same_shapes(reconstructor, tmp_path):
    model = fitted(WORMS, reconstructor)
    model.save(tmp_path / "model.npz")
    loaded = sw.load(tmp_path / "model.npz")
    np.testing.assert_allclose(loaded.sample(3, seed=1), model.sample(3, seed=1), atol=1e-5)
