"""Files to sets of shapes and back. The formats themselves are plugins."""

from .format import FileFormat
from .reading import read
from .source import Source
from .tables import write_table
from .writing import write

__all__ = ["FileFormat", "Source", "read", "write", "write_table"]
