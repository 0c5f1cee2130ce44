"""Every built-in strategy, method and file format, found through entry points."""
