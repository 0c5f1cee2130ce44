"""The command line: one file for each command."""

import sys

import typer

from .._errors import ShapewrightError
from . import compare, convert, demo, fit, locate, plugins, regress, sample, score
from .groups import with_groups
from .terminal import complain

app = typer.Typer(
    help="Statistical shape models from outlines, masks or landmarks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in demo, fit, score, sample, compare, regress, locate, convert, plugins:
    app.command()(with_groups(getattr(command, command.__name__.rpartition(".")[2])))


def main() -> None:
    try:
        app(prog_name="shapewright")
    except ShapewrightError as error:
        complain(f"Error: {error}")
        sys.exit(1)
    except MemoryError:
        complain("Error: there is not enough memory for this. Try fewer shapes or points.")
        sys.exit(1)
