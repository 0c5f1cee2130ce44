"""The errors that a user can mend, and the wording that they share."""

from collections.abc import Iterable
from difflib import get_close_matches


class ShapewrightError(ValueError):
    """Something that the user can mend. The command line prints it with no traceback."""


class InputError(ShapewrightError):
    """A file or a shape cannot be used."""


class StrategyError(ShapewrightError):
    """A name, an option or a combination of strategies cannot be used."""


def listing(names: Iterable[object], most: int = 5) -> str:
    """Quote the first few names, and count the rest."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggestion(wrong: object, known: Iterable[str]) -> str:
    """Offer the nearest right name, then all of them."""
    names = sorted(known)
    nearest = get_close_matches(str(wrong).lower(), names, n=1, cutoff=0.5)
    guess = f"Did you mean {nearest[0]!r}? " if nearest else ""
    return f"{guess}Choices: {listing(names, 30) or 'none'}."
