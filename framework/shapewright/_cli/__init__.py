"""The command line: one file for each command."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from .._errors import ShapewrightError
from .groups import with_groups
from .terminal import complain

app = typer.Typer(
    help="Statistical shape models from outlines, masks or landmarks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for name in (
    "demo",
    "fit",
    "score",
    "sample",
    "compare",
    "regress",
    "locate",
    "convert",
    "plugins",
):
    if find_spec(f"{__name__}.{name}"):
        app.command()(with_groups(getattr(import_module(f"{__name__}.{name}"), name)))


def main() -> None:
    try:
        app(prog_name="shapewright")
    except ShapewrightError as error:
        complain(f"Error: {error}")
        sys.exit(1)
    except MemoryError:
        complain("Error: there is not enough memory for this. Try fewer shapes or points.")
        sys.exit(1)
