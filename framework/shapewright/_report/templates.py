"""Fills the templates beside this file, escaping every value."""

from functools import cache
from typing import Any

from .._display import shortened


@cache
def _environment() -> Any:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__, "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters |= {
        "per_cent": "{:.1%}".format,
        "commas": "{:,}".format,
        "short": shortened,
    }
    return environment


def render(name: str, **values: Any) -> str:
    return str(_environment().get_template(name).render(values))
