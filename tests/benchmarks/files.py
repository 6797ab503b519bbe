"""How reading and writing files grows with their size."""

import tempfile
import time
from pathlib import Path

import numpy as np

from plusphase import load, open_project
from plusphase.files.tables.reading import read_log
from plusphase.files.tables.writing import write_table
from plusphase.files.weights.weight_set import Connections, LayerWeights, WeightSet
from plusphase.files.weights.weights_file import read_weights, write_weights
from plusphase.formats.from_table import project_from_table
from plusphase.formats.project_save import save_project
from tests.support.example_files import PROJECT

SCALES = (1, 10, 100)


def timed(times, title, work, *arguments):
    started = time.process_time()
    result = work(*arguments)
    times.setdefault(title, []).append(time.process_time() - started)
    return result


def tables(times, scale, folder):
    rng, rows = np.random.default_rng(0), 1000 * scale
    columns = {f"x{index}": rng.normal(size=rows).round(4) for index in range(19)}
    columns["kind"] = rng.choice(["a", "b", "c"], rows)
    content = timed(times, "table of 1,000 rows by 20: write", write_table, columns, "t.csv")
    timed(times, "  read", read_log, content, "t.csv")
    european = content.replace(b",", b";").replace(b".", b",")
    timed(times, "  read with decimal commas", read_log, european, "t.csv")
    project = timed(times, "  make a project", project_from_table, content, "t.csv")
    saved = timed(times, "  save it", save_project, project, folder / f"{scale}.proj")
    timed(times, "  open it", open_project, saved.path)
    (path := folder / "new.csv").write_bytes(content)
    sim = load(project).run_trials(100)
    sim.warns = False
    timed(times, "  predict its rows", sim.predict, path)


def weights(times, scale):
    receivers, senders = np.indices((30 * scale, 1000), np.int32).reshape(2, -1)
    values = np.random.default_rng(0).random(len(senders), np.float32)
    saved = WeightSet([LayerWeights("B", None, [Connections("A", senders, receivers, values)])])
    content = timed(times, "30,000 weights: write", write_weights, saved, "w.wts")
    timed(times, "  read them", read_weights, content, "w.wts")
    content = timed(times, "  write gzipped", write_weights, saved, "w.wts.gz")
    timed(times, "  read gzipped", read_weights, content, "w.wts.gz")


def old_project(times, scale, folder):
    """Most of a real project is its windows' state, in many small objects."""
    view = b'View @[%d] { name="a view"; pos {x=0: y=0: z=0: }; scale=1; visible=1; };\n'
    views = b"viewers { %b };" % b"".join(view % index for index in range(1000 * scale))
    (path := folder / "old.proj").write_bytes(PROJECT.replace(b" docs {", views + b" docs {"))
    timed(times, "emergent project of 80 kB: open", open_project, path)


def report() -> None:
    times = {}
    with tempfile.TemporaryDirectory() as name:
        # The first round pays for imports, and is not shown.
        for scale, record in [(1, {}), *((each, times) for each in SCALES)]:
            tables(record, scale, Path(name))
            weights(record, scale)
            old_project(record, scale, Path(name))
    print(f"{'Files: CPU seconds':36}" + "".join(f"{scale:>8}x" for scale in SCALES))
    for title, seconds in times.items():
        print(f"  {title:34}" + "".join(f"{each:9.3f}" for each in seconds))
