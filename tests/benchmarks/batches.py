"""How much a batch gains from a second core, and what a sweep adds to its runs.

Each line comes from a process of its own, whose first batch finds no worker but the window's.
"""

import json
import math
import tempfile
import threading
import time
from functools import partial
from itertools import product
from pathlib import Path

from plusphase import batch, open_project
from plusphase.runs import executor
from plusphase.runs.sweeps.running import sweep
from plusphase.runs.workers import cores
from tests.benchmarks.window import in_a_window, opened, spin

SECONDS = 2.5
EPOCHS = {25: 100, 250: 100, 2500: 10}
"""By the number of hidden units."""


def seconds(work) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def compare(run_batch, project) -> None:
    """Print the seconds of one job, of the first batch on two, and of later ones on two."""
    # Enough runs for one job to take SECONDS, whatever the machine.
    batch(project, 1)
    runs = 2 * math.ceil(SECONDS / seconds(partial(batch, project, 2, jobs=1)))
    first = seconds(partial(run_batch, runs, 2))
    # Taken in turn, so that a busy moment of the machine falls on each alike.
    rounds = [[seconds(partial(run_batch, runs, jobs)) for jobs in (1, 2)] for _ in range(3)]
    one, two = map(min, zip(*rounds, strict=True))
    print(json.dumps({"runs": runs, "one": one, "first": first, "two": two}))


def project_of(hidden):
    settings = {"layers.Hidden.size": hidden, "epochs": EPOCHS[hidden]} if hidden != 25 else {}
    return open_project("model_and_task").set(settings)


def script(hidden):
    project = project_of(hidden)
    compare(lambda runs, jobs: batch(project, runs, jobs=jobs), project)


def notebook(hidden):
    """A notebook's kernel has other threads, which wake now and then."""

    def heartbeat():
        while True:
            time.sleep(0.01)

    for _ in range(4):
        threading.Thread(target=heartbeat, daemon=True).start()
    script(hidden)


def window(hidden):
    """Batch Run, with the graph and the table of runs live."""
    from plusphase_app.window.launch import keep_worker_ready

    shown = opened(project := project_of(hidden))
    keep_worker_ready(shown)
    spin(5)  # as a user looks at the project

    def run_batch(runs, jobs):
        executor.cores = lambda: jobs  # the window has no setting for it
        shown.session.set("training.runs", runs)
        shown.press("batch_run")
        batches, before = shown.session.batches, shown.session.batches.latest
        spin(until=lambda: batches.latest is not before and batches.latest.finished)
        assert batches.latest.arrived == runs

    compare(run_batch, project)


def report() -> None:
    print(f"Batches of model_and_task: two jobs against one, on {cores()} cores")
    print(f"  {'':24} runs  one job  first batch  later batches")
    for place, hidden in product(("script", "notebook", "window"), EPOCHS):
        found = in_a_window(f"{place}({hidden})", "batches")
        one = found["one"]
        print(
            f"  {place:9}{hidden:5,} hidden   {found['runs']:5} {one:6.2f} s "
            f"{one / found['first']:6.2f} times {one / found['two']:8.2f} times",
            flush=True,
        )
    lines = open_project("model_and_task")
    batch(lines, 100)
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
