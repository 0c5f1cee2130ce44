"""Print the benchmark tables: python tests/benchmarks/run.py [TOPIC...]

A topic is a file bench_TOPIC.py beside this one. Each runs in a process of its own.
"""

import os
import subprocess
import sys
from pathlib import Path

from harness import row

HERE = Path(__file__).resolve().parent

if __name__ == "__main__":
    topics = sys.argv[1:] or sorted(p.stem.removeprefix("bench_") for p in HERE.glob("bench_*.py"))
    path = os.pathsep.join(filter(None, [str(HERE.parent), os.environ.get("PYTHONPATH")]))
    failed = []
    for topic in topics:
        print(f"\n### {topic}\n")
        row("Job", "Time", "Peak memory", "Peer", "Speed-up", "Result")
        row(*["---"] * 6)
        command = [sys.executable, HERE / f"bench_{topic}.py"]
        if subprocess.run(command, env=os.environ | {"PYTHONPATH": path}).returncode:
            failed.append(topic)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
