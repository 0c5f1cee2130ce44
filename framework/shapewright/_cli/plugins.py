import inspect
from typing import Any

import attrs

from .._interfaces.strategy import Strategy
from .._method import Method
from .._registry import Entry, registry
from .terminal import complain, say


def plugins() -> None:
    """List the installed strategies and methods, with their options and where they came from."""
    found = registry()
    for role in sorted({entry.role for entry in found}):
        say(f"{role}:")
        for entry in sorted((e for e in found if e.role == role), key=lambda e: e.name):
            say(f"  {entry.name}  from {entry.origin}")
            for line in _details(entry):
                say(f"      {line}")
    for (role, name), entries in found.claims.items():
        if len(entries) > 1:
            origins = " and ".join(entry.origin for entry in entries)
            complain(f"Conflict: the {role} {name!r} is claimed by {origins}.")
    for origin, why in found.broken.items():
        complain(f"Broken: {origin} failed to load: {why}")


def _details(entry: Entry) -> list[str]:
    if isinstance(entry.value, Method):
        return [", ".join(part.label for part in entry.value.strategies.values())]
    summary = (inspect.getdoc(entry.value) or "").split("\n\n")[0].replace("\n", " ")
    options = [f"{f.alias} = {_shown(f.default)}" for f in attrs.fields(entry.value) if f.init]
    return [summary, *([f"options: {', '.join(options)}"] if options else [])]


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_shown, value))}]"
    return value.label if isinstance(value, Strategy) else repr(value)
