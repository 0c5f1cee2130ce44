"""The abstract strategies, one to a file."""
