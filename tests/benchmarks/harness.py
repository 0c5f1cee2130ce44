"""Times a job beside its peer, and prints one row of a Markdown table."""

import subprocess
import sys
import time
import tracemalloc

PATIENCE = 2.0  # seconds of repeats for one figure
# A child starts with its parent's peak memory, so it is launched from a small process.
LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print("", usage.ru_maxrss)
sys.exit(bool(status))
"""


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def best_time(function, repeats=7):
    """Return the least wall time of some calls. A quick function is called first to warm it."""
    times = []
    while len(times) < repeats and (sum(times[1:]) < PATIENCE and sum(times) < 5 * PATIENCE):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def _shown(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def report(job, seconds=None, megabytes=None, peer="", peer_seconds=None, result=""):
    """Print a row. `result` is for anything but time, such as an error."""
    against = f"{peer}: {_shown(peer_seconds)}" if peer_seconds else peer
    ratio = f"{peer_seconds / seconds:.3g}×" if peer_seconds else ""
    memory = "" if megabytes is None else f"{megabytes:.0f} MB"
    row(job, "" if seconds is None else _shown(seconds), memory, against, ratio, result)


def measure(job, function, peer="", peer_function=None, result=""):
    """Time a Python call, warm, with the peak of the memory that it allocates."""
    tracemalloc.start()
    function()
    if (peak := tracemalloc.get_traced_memory()[1]) < 2e8:  # again, without imports and compiling
        tracemalloc.clear_traces()
        function()
        peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    seconds = best_time(function)
    report(job, seconds, peak / 1e6, peer, peer_function and best_time(peer_function), result)
    return seconds


def run_python(*arguments, **options):
    """Run Python in a process of its own, and return its peak resident memory in MB."""
    command = [sys.executable, "-S", "-c", LAUNCHER, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"python {arguments} failed: {done.stderr}")
    return int(done.stdout.split()[-1]) / 1e3


def measure_command(job, *arguments, peer="", peer_function=None):
    """Time `shapewright ARGUMENTS` as a whole process."""
    peaks = []
    seconds = best_time(lambda: peaks.append(run_python("-m", "shapewright", *arguments)), 3)
    report(job, seconds, peaks[-1], peer, peer_function and best_time(peer_function, 3))
    return seconds
