"""Finds strategies and methods through the entry-point group "shapewright"."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import entry_points
from typing import Any

import attrs
import pluggy

from ._errors import StrategyError, listing, suggestion

hookimpl = pluggy.HookimplMarker("shapewright")


class _Hooks:
    @pluggy.HookspecMarker("shapewright")
    def shapewright_strategies(self) -> Iterable[Any]:
        """Return the Strategy classes and the Methods that a plugin offers, each with a `name`."""
        return ()


@attrs.frozen
class Entry:
    """Something installed: a Strategy class or a Method, and where it came from."""

    role: str
    name: str
    value: Any
    origin: str


@attrs.frozen
class Registry:
    """What the plugins offer, by role and name, and why any plugin could not be loaded."""

    claims: dict[tuple[str, str], list[Entry]]
    broken: dict[str, str]

    def __iter__(self) -> Iterator[Entry]:
        return (entry for entries in self.claims.values() for entry in entries)

    def names(self, role: str) -> list[str]:
        return [name for claimed, name in self.claims if claimed == role]

    def find(self, role: str, name: str) -> Any:
        entries = self.claims.get((role, name), [])
        if len(entries) > 1:
            raise StrategyError(
                f"The {role} {name!r} is claimed by {listing(e.origin for e in entries)}. "
                "Uninstall or rename all but one."
            )
        if not entries:
            broken = "".join(
                f" Plugin {p} failed to load: {why}." for p, why in self.broken.items()
            )
            raise StrategyError(
                f"No {role} named {name!r} is installed. "
                f"{suggestion(name, self.names(role))}{broken}"
            )
        return entries[0].value


def discover(points: Iterable[Any]) -> Registry:
    """Load these entry points. One that fails is recorded, and does not stop the rest."""
    manager = pluggy.PluginManager("shapewright")
    manager.add_hookspecs(_Hooks)
    claims, broken = defaultdict(list), {}
    for point in points:
        origin = f"{point.dist.name} {point.dist.version} ({point.value})"
        try:
            manager.register(point.load(), origin)
            offers = [value for offer in manager.hook.shapewright_strategies() for value in offer]
            manager.check_pending()
            entries = [Entry(value.role, value.name, value, origin) for value in offers]
            if not entries or not all(entry.name for entry in entries):
                raise TypeError("its hook shapewright_strategies must return named strategies")
        except Exception as error:
            broken[origin] = f"{type(error).__name__}: {error}"
        else:
            for entry in entries:
                claims[entry.role, entry.name].append(entry)
        if manager.has_plugin(origin):
            manager.unregister(name=origin)
    return Registry(dict(claims), broken)


_thread = threading.local()


@cache
def registry() -> Registry:
    """Return everything that is installed."""
    if getattr(_thread, "discovering", False):
        raise StrategyError("Names cannot be looked up while plugins load. Give an instance.")
    _thread.discovering = True
    try:
        return discover(entry_points(group="shapewright"))
    finally:
        _thread.discovering = False
