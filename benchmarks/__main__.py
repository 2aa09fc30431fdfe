"""Run every benchmark, each in a process of its own. Fails if any target is missed."""

import subprocess
import sys

BENCHMARKS = ("commands", "ingest", "hmcda", "hmcda_han", "katz", "ranker", "link")

missed = []
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        missed.append(name)
sys.exit(f"Missed a target, or failed: {', '.join(missed)}" if missed else 0)
