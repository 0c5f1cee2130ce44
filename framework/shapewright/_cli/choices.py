"""The options that choose a method and its strategies."""

from pathlib import Path
from typing import Annotated

import attrs
import typer

from .._config import configured_model
from .._model import ShapeModel

Name = Annotated[str | None, typer.Option(help="A name from `shapewright plugins`.")]


@attrs.frozen
class Choices:
    method: Name = None
    representation: Name = None
    inner_product: Name = None
    cost: Name = None
    reconstructor: Name = None
    optimiser: Name = None
    n_modes: Annotated[
        float | None, typer.Option(help="How many modes to keep, or a share of the variance.")
    ] = None
    mirror: Annotated[
        bool | None, typer.Option(help="Reflect evident mirror images (default).")
    ] = None
    config: Annotated[Path | None, typer.Option(help="A TOML file of strategies and options.")] = (
        None
    )

    def model(self) -> ShapeModel:
        """Options on the command line override those of the file."""
        given = {name: value for name, value in attrs.asdict(self).items() if value is not None}
        if self.n_modes is not None and self.n_modes.is_integer():
            given["n_modes"] = int(self.n_modes)
        return configured_model(given.pop("config", None), **given)
