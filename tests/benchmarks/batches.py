"""How much a batch gains from all cores, and what a sweep adds to its runs."""

import tempfile
import time
from functools import partial
from pathlib import Path

from plusphase import batch, open_project
from plusphase.runs.executor import cores
from plusphase.runs.sweeps.running import sweep


def seconds(work) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def best(*works, repeats=3) -> list[float]:
    """Taken in turn, so that a busy moment of the machine falls on each alike."""
    rounds = [[seconds(work) for work in works] for _ in range(repeats)]
    return [min(each) for each in zip(*rounds, strict=True)]


def report() -> None:
    lines = open_project("model_and_task")
    batch(lines.set(epochs=5), 1)
    print(f"Batches: one job against {cores()}")
    for title, project, runs in [
        ("model_and_task", lines, 60),
        ("the same, 250 hidden", lines.set({"layers.Hidden.size": 250, "epochs": 100}), 20),
        ("the same, 2,500 hidden", lines.set({"layers.Hidden.size": 2500, "epochs": 10}), 20),
    ]:
        one, many = best(partial(batch, project, runs, jobs=1), partial(batch, project, runs))
        print(f"  {title:24} {runs:4} runs {one:7.2f} s {many:7.2f} s {one / many:5.2f} times")
    print("Sweeps of 10-epoch runs, written to a file, against a batch of as many")
    short = lines.set(epochs=10)
    for values in (2, 20, 200):
        vary = {"hebb": [each / 1000 for each in range(values)]}
        with tempfile.TemporaryDirectory() as folder:
            swept = partial(sweep, short, vary, 5, out=Path(folder, "sweep.csv"))
            fresh, resumed = seconds(swept), seconds(swept)
        plain = seconds(partial(batch, short, 5 * values))
        print(
            f"  {5 * values:4} runs {fresh:7.2f} s, {fresh / plain:4.2f} of the batch's time; "
            f"resumed in {resumed:.2f} s"
        )


if __name__ == "__main__":
    report()
