"""pyarrow, imported at first use. It parses and prints numbers exactly, a column at a time."""

from importlib import import_module
from typing import Any


def core() -> Any:
    return import_module("pyarrow")


def compute() -> Any:
    return import_module("pyarrow.compute")


def csv() -> Any:
    return import_module("pyarrow.csv")
