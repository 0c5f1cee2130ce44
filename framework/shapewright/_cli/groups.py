"""Lets commands share groups of options, each written once as an attrs class."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

import attrs


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Spread each parameter whose type is an attrs class into that class's fields."""
    groups = {}
    spread: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if attrs.has(parameter.annotation):
            groups[name] = parameter.annotation
            spread += inspect.signature(parameter.annotation).parameters.values()
        else:
            spread.append(parameter)

    @wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{key: values.pop(key) for key in attrs.fields_dict(group)})
        command(**values)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in spread]
    vars(run)["__signature__"] = inspect.Signature(keywords)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return run
