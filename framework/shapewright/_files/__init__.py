"""Files to sets of shapes and back. The formats themselves are plugins."""

from .cells import Cells
from .covariates import join_covariates
from .format import FileFormat
from .reading import read
from .source import Source
from .tables import write_table
from .writing import write

__all__ = ["Cells", "FileFormat", "Source", "join_covariates", "read", "write", "write_table"]
