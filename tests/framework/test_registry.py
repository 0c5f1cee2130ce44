from types import ModuleType, SimpleNamespace

import attrs
import pytest

import shapewright as sw
from shapewright._registry import discover, registry
from shapewright_plugins.costs import Variance


def point(package, offer):
    def load():
        module = ModuleType(package)
        module.shapewright_strategies = sw.hookimpl(lambda: offer())
        return module

    return SimpleNamespace(
        dist=SimpleNamespace(name=package, version="1"), value=package, load=load
    )


@attrs.frozen
class Rival(Variance):
    name = "variance"


def test_two_claims_to_a_name_are_an_error_that_names_both():
    found = discover([point("first", lambda: [Variance]), point("second", lambda: [Rival])])
    with pytest.raises(sw.StrategyError, match=r"first.*second"):
        found.find("cost", "variance")


def test_a_broken_plugin_is_reported_and_the_rest_work():
    unloadable = point("absent", list)
    unloadable.load = lambda: __import__("no_such_module")
    bad = [
        unloadable,
        point("raising", lambda: 1 / 0),
        point("empty", list),
        point("odd", lambda: [3]),
    ]
    found = discover([*bad, point("good", lambda: [Variance])])
    assert found.find("cost", "variance") is Variance
    assert [origin.split()[0] for origin in found.broken] == ["absent", "raising", "empty", "odd"]
    with pytest.raises(sw.StrategyError, match=r"raising.*ZeroDivisionError"):
        found.find("cost", "mine")


def test_every_built_in_loads_and_survives_its_own_description():
    assert not registry().broken
    for entry in registry():
        if entry.role == "method":
            assert sw.Method(**entry.value.describe()).describe() == entry.value.describe()
        else:
            assert entry.value.resolve(entry.value().describe(strict=True)) == entry.value()
