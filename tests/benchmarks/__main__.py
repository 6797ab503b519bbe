"""Print the benchmarks: `python -m tests.benchmarks [PART...]`."""

import os
import platform
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

PARTS = [
    "leabra",
    "xcal",
    "vision",
    "words",
    "scale",
    "tiles",
    "backprop",
    "constraint",
    "algorithms",
    "analysis",
    "files",
    "batches",
    "startup",
    "plots",
    "window",
]

libraries = ", ".join(
    f"{name} {version(name)}" for name in ("numpy", "numba", "PySide6-Essentials")
)
print(f"{platform.platform()}, {os.cpu_count()} cores")
print(f"Python {platform.python_version()}, {libraries}")
for part in sys.argv[1:] or PARTS:
    if part not in PARTS:
        sys.exit(f"The parts are: {', '.join(PARTS)}")
    print(f"\n== {part}", flush=True)
    # A process each, so that no part inherits another's threads or memory.
    script = f"from tests.benchmarks.{part} import report; report()"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], check=True)
