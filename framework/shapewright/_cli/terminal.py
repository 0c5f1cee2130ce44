"""What the commands say while they work, and afterwards."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

QUIET = 3.0  # seconds between lines of progress where they cannot overwrite each other


def say(text: str) -> None:
    print(_harmless(text))


def complain(text: str) -> None:
    print(_harmless(text), file=sys.stderr)


def _harmless(text: str) -> str:
    """Keep control characters in users' IDs and paths from steering the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show what is logged: as a spinner on a terminal, and elsewhere as an occasional line."""
    from rich.console import Console
    from rich.text import Text

    console, logger = Console(stderr=True), logging.getLogger("shapewright")
    with console.status("Working") as status:

        class Display(logging.Handler):
            last = time.monotonic()

            def emit(self, record: logging.LogRecord) -> None:
                text = _harmless(record.getMessage())
                status.update(Text(text))
                overdue = not console.is_terminal and time.monotonic() - self.last > QUIET
                if overdue or record.name != logger.name or record.levelno > logging.INFO:
                    complain(text)
                    self.last = time.monotonic()

        display, level = Display(), logger.level
        logger.addHandler(display)
        logger.setLevel(logging.INFO)
        try:
            yield
        finally:
            logger.removeHandler(display)
            logger.setLevel(level)
