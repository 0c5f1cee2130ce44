"""The search's cost against the curves paper's literal formulae, and its gradients."""

import numpy as np
import pytest

import shapewright as sw
from shapewright._differences import gradient_by_differences
from shapewright_plugins.costs import DescriptionLength
from shapewright_plugins.inner_products import Invariant, Standard
from shapewright_plugins.representations import Curves
from shapewright_plugins.representations.curves.guess import Guess, first_nodes
from shapewright_plugins.representations.curves.objective import Joint
from shapewright_plugins.representations.curves.search import MatchingModel
from shapewright_plugins.representations.curves.tracks import Outlines

SMALL = {"spans": 6, "search_points": 16, "guide_points": 32}


def problem_of(shapes, **options):
    guess, placed = Guess.learn(Curves(**options), Outlines.of(shapes), mirror=False)
    problem = guess.problem(placed.outlines)
    return problem, first_nodes(placed, problem.warps)


def outlines(family, n=5):
    return sw.examples.as_outlines(family(n))[0]


def bent(t, amount):
    """A smooth warp of [0, 1]."""
    return t + amount * np.sin(2 * np.pi * t) / (2 * np.pi)


def test_invariant_product_is_definition_2():
    t, amounts = np.linspace(0, 1, 2001), [-0.6, 0.1, 0.5]
    curves = [lambda s, k=k: np.cos((k + 2) * s) + 1j * s**k for k in range(3)]
    literal = np.zeros((3, 3))
    for amount in amounts:
        inverse = np.interp(t, bent(t, amount), t)
        values = np.array([c(bent(inverse, a)) for c, a in zip(curves, amounts, strict=True)])
        literal += np.trapezoid((values[:, None] * values.conj()).real, t) / 3

    problem, _ = problem_of(outlines(sw.examples.hands), spans=1000, search_points=2000, guides=())
    nodes = np.array([bent(t[::2], amount) for amount in amounts])
    sampling = problem.terms[0].table.sampling
    values = np.array([c(s) for c, s in zip(curves, nodes @ sampling.places, strict=True)])
    weights = Invariant().weights(nodes @ sampling.shares)
    np.testing.assert_allclose((values * weights @ values.conj().T).real, literal, atol=3e-6)


@pytest.mark.parametrize("family", [sw.examples.ventricles, sw.examples.hands])
@pytest.mark.parametrize("points", ["landmarks", "chords"])
def test_a_common_warp_changes_the_standard_cost_only(family, points):
    count = 1024 if points == "landmarks" else 300
    fine = {"spans": 512, "search_points": count, "guide_points": 2048}
    problem, nodes = problem_of(outlines(family), points=points, penalties="stretch", **fine)
    t = np.linspace(0, 1, 513)
    nodes = nodes[:, :1] + np.array([bent(t, amount) for amount in np.linspace(-0.1, 0.1, 5)])
    composed = np.array([np.interp(bent(t, 0.7), t, row) for row in nodes])

    def change(product):
        joint = Joint(problem, product, DescriptionLength(), blur=100.0)
        before, after = (joint.aligned_at(each)(each)[0] for each in (nodes, composed))
        return abs(after / before - 1)

    assert change(Invariant()) < 1e-3
    assert change(Standard()) > 20 * change(Invariant())


def anchored():
    shapes, truth = sw.examples.as_outlines(sw.examples.ventricles(5))
    return shapes.replace(anchors=truth[:, [0, 80]])


@pytest.mark.parametrize(
    ("shapes", "options", "product", "cost"),
    [
        (outlines(sw.examples.ventricles), {}, "invariant", "mdl"),
        (outlines(sw.examples.hands), {}, "invariant", "determinant"),
        (outlines(sw.examples.hands), {"guides": (), "penalties": "nodes"}, "standard", "mdl"),
        (outlines(sw.examples.box_bumps), {"points": "chords"}, "invariant", "variance"),
        (anchored(), {"guides": ["curvature", "tangents", "tangents"]}, "invariant", "mdl"),
    ],
)
def test_gradients_agree_with_differences(shapes, options, product, cost):
    problem, nodes = problem_of(shapes, **SMALL, **options)
    strategies = sw.InnerProduct.resolve(product), sw.Cost.resolve(cost)
    joint, warps = Joint(problem, *strategies, blur=10.0).aligned_at(nodes), problem.warps
    model, rows = MatchingModel.of(joint, nodes), np.arange(len(nodes))
    free = np.random.default_rng(0).normal(warps.free(nodes), 0.02)
    for objective in joint, lambda nodes: model.misfit(problem, nodes, rows):
        exact = warps.pull_back(warps.nodes(free), objective(warps.nodes(free))[1])
        rough = gradient_by_differences(lambda x, f=objective: np.sum(f(warps.nodes(x))[0]), free)
        np.testing.assert_allclose(exact, rough, atol=1e-5 * np.abs(rough).max())


def test_elastic_start_recovers_a_known_warp():
    def described(s):
        angle = 2 * np.pi * s
        return np.array([np.exp(1j * angle) + 0.3 * np.exp(4j * angle), np.exp(5j * angle)])

    t, fine = np.linspace(0, 1, 65), np.linspace(0, 1, 257)
    outline = described(np.interp(fine, bent(fine, 0.5), fine))
    for closed in True, False:
        found = sw.Start.resolve("elastic").warps(outline[None], described(t), closed)[0]
        np.testing.assert_allclose(found, bent(t, 0.5), atol=1 / 256)
