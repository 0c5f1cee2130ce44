"""What tests share: the public data beside the checkout, and the command line."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the folder ../shared is absent")


def shapewright(*arguments, **options):
    """Run the command line as a user would, in a process of its own."""
    command = [sys.executable, "-m", "shapewright", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)
