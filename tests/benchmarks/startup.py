"""Whole commands, from a cold kernel cache and a warm one."""

import os
import statistics
import subprocess
import sys
import tempfile
import time


def seconds(arguments, cache):
    started = time.perf_counter()
    environment = os.environ | {"PLUSPHASE_CACHE": cache}
    subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)
    return time.perf_counter() - started


def report():
    print("command                           cold s   warm s")
    lines = ["list", "run model_and_task", "run family_trees", "test fsa --train", "run digits"]
    commands = {"(python -c 'import numba')": ["-c", "import numba"]}
    commands |= {f"plusphase {line}": ["-m", "plusphase_app", *line.split()] for line in lines}
    for title, arguments in commands.items():
        with tempfile.TemporaryDirectory() as cache:
            cold = seconds(arguments, cache)
            warm = statistics.median(seconds(arguments, cache) for _ in range(5))
        print(f"{title:32} {cold:7.2f} {warm:8.2f}")
