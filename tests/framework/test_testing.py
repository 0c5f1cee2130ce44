import attrs
import numpy as np
import pytest

from shapewright import testing
from shapewright._registry import registry
from shapewright_plugins.costs import DescriptionLength
from shapewright_plugins.guides import Curvature, Tangents
from shapewright_plugins.inner_products import Invariant
from shapewright_plugins.optimisers import LBFGS
from shapewright_plugins.penalties import Stretch
from shapewright_plugins.reconstructors import Linear
from shapewright_plugins.representations import Chords, Curves, Landmarks
from shapewright_plugins.starts import ArcLength

CHECKS = {
    name.removeprefix("check_").replace("_", "-"): getattr(testing, name)
    for name in testing.__all__
}


@pytest.mark.parametrize(("role", "name"), [(r, n) for r in CHECKS for n in registry().names(r)])
def test_every_built_in_keeps_the_laws(role, name):
    CHECKS[role](name)


@pytest.mark.parametrize("name", ["landmarks", "chords"])
@pytest.mark.parametrize("keep_size", [True, False])
@pytest.mark.parametrize("dimension", [2, 3])
def test_point_representations_keep_them_with_any_option(name, keep_size, dimension):
    rng = np.random.default_rng(0)
    shapes = rng.normal(rng.normal(size=(6, dimension)), 0.1, (5, 6, dimension))
    testing.check_representation({"name": name, "keep_size": keep_size}, shapes)


def test_only_the_invariant_product_is_invariant():
    testing.check_inner_product("invariant", invariant=True)
    with pytest.raises(AssertionError, match="common warp"):
        testing.check_inner_product("standard", invariant=True)


def spoilt(base, method, change):
    """Return a strategy whose `method` gives `change(result, *arguments)`."""

    def wrong(self, *arguments, **named):
        return change(getattr(base, method)(self, *arguments, **named), *arguments)

    wrong.__name__ = method
    return type("Broken", (base,), {method: wrong})()


def claiming(base, **claims):
    return type("Broken", (base,), claims)()


def scribble(result, points, *_):
    points *= 2
    return result


@attrs.frozen
class Unsaveable(DescriptionLength):
    rule: object = len


BROKEN = [
    ("invariance: it `ignores` scale", claiming(Chords, ignores=frozenset({"scale"}))),
    ("`ignores` reflection", claiming(Landmarks, ignores=frozenset({"reflection"}))),
    ("`ignores` has only", claiming(Landmarks, ignores=frozenset({"size"}))),
    ("units", spoilt(Chords, "encode", lambda r, *_: r**2)),
    ("independence", spoilt(Chords, "encode", lambda r, *_: r - r.mean(axis=0))),
    ("purity", spoilt(Chords, "encode", scribble)),
    ("finite", spoilt(Chords, "encode", lambda r, *_: r * np.nan)),
    ("saving", spoilt(Chords, "learn", lambda *_: {"table": {}})),
    ("round trip", spoilt(Landmarks, "decode", lambda r, *_: r[..., ::-1])),
    ("`feature_weights`", spoilt(Chords, "feature_weights", lambda r, *_: -r)),
    ("`jacobian` agrees", spoilt(Chords, "jacobian", lambda r, *_: 1.01 * r)),
    ("`pull_back` agrees", spoilt(Landmarks, "pull_back", lambda r, *_: 1.01 * r)),
    ("`pull_back_weights`", spoilt(Landmarks, "pull_back_weights", lambda r, *_: 0 * r)),
    (
        "`match` finds",
        spoilt(Curves, "match", lambda r, *_: attrs.evolve(r, points=np.roll(r.points, 9, 1))),
    ),
    ("round trip", spoilt(Linear, "reconstruct", lambda r, *_: r * [1, 1.1])),
    ("independence", spoilt(Linear, "reconstruct", lambda r, *_: r + len(r))),
    ("sum to 1", spoilt(Invariant, "weights", lambda r, *_: 2 * r)),
    ("symmetry", spoilt(Invariant, "weights", lambda _, shares: shares[0])),
    ("gradients", spoilt(Invariant, "pull_back", lambda r, *_: 0 * r)),
    ("zeros", spoilt(DescriptionLength, "value", lambda r, values: r + len(values))),
    ("zeros", spoilt(DescriptionLength, "worth_keeping", lambda _, values: len(values))),
    ("gradients", spoilt(DescriptionLength, "derivative", lambda r, _: np.minimum(r, 1e5))),
    ("positivity", spoilt(DescriptionLength, "derivative", lambda r, values: r * (values > 0))),
    ("saving", Unsaveable()),
    ("descent", LBFGS(iterations=1)),
    ("honesty", spoilt(LBFGS, "minimise", lambda r, *_: attrs.evolve(r, value=0.0))),
    ("in order", spoilt(LBFGS, "minimise_each", lambda r, *_: r[::-1])),
    ("complex if it `turns`", claiming(Curvature, turns=True)),
    ("symmetry", spoilt(Tangents, "along", lambda r, *_: r.conj())),
    ("symmetry", spoilt(Curvature, "along", lambda r, points, *_: r + points.real)),
    ("twice as many", spoilt(Tangents, "along", lambda r, *_: r * r.shape[1])),
    ("starts", spoilt(Tangents, "along", lambda r, *_: r * np.linspace(1, 2, r.shape[1]))),
    ("order", spoilt(ArcLength, "warps", lambda r, *_: 1 - r)),
    ("cover", spoilt(ArcLength, "warps", lambda r, *_: 0.9 * r)),
    ("identity", spoilt(ArcLength, "warps", lambda r, *_: r**2)),
    ("in the warps", spoilt(Stretch, "__call__", lambda r, *_: (r[0], 2 * r[1], r[2]))),
    ("in the mean", spoilt(Stretch, "__call__", lambda r, *_: (r[0], r[1], 0 * r[2]))),
]


@pytest.mark.parametrize(("law", "strategy"), BROKEN, ids=[f"{s.role} {law}" for law, s in BROKEN])
def test_a_broken_class_is_told_which_law_it_breaks(law, strategy):
    with pytest.raises(AssertionError, match=f"The {strategy.role} .* breaks the law of .*{law}"):
        CHECKS[strategy.role](strategy)
