import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from plusphase import PlusphaseError, Simulation
from plusphase.files.tables.reading import read_log
from plusphase.files.weights.weights_file import read_weights
from plusphase.formats.emergent.importing import import_project
from plusphase.formats.from_table import project_from_table
from tests.support import example_files

PIECES = [
    *(b"", b"nan", b"-1", b"0", b"1e99", b"9" * 30, b"9" * 5000, b"\xff", b"\0", "²".encode()),
    *(bytes([byte]) for byte in b'{}[]<>;:,="\n\t#$@. '),
]
FILES = {
    "text weights": (read_weights, example_files.tagged_weights()),
    "binary weights": (read_weights, example_files.tagged_weights(binary=True)),
    "Go weights": (read_weights, example_files.GO_WEIGHTS),
    "PDP++ weights": (read_weights, b"#Epoch 3\n" + example_files.PDP_WEIGHTS),
    "CSV": (project_from_table, b'Title\nname;x;y\n"a";1,5;no\nb;2;yes\nc;3;no\nSum;6,5;\n'),
    "emergent table": (read_log, b"_H:\t$n\t%M[2:0,0]<2:1,2>\t%M[2:0,1]\n_D:\ta\t1\t0\n"),
    "dtbl": (read_log, example_files.DTBL),
    "xlsx": (read_log, example_files.workbook([["a", "b"], [1, 2]])),
    "project": (
        import_project,
        example_files.PROJECT.replace(b"units { };", example_files.SAVED_UNITS),
    ),
}


def garbled(content, rng):
    """Cut short, or with a few of its words and marks replaced."""
    if rng.random() < 0.15:
        return content[: rng.randrange(len(content))]
    words = re.findall(rb"\w+|.", content, re.DOTALL)
    for _ in range(rng.randint(1, 3)):
        words[rng.randrange(len(words))] = rng.choice(rng.choice([PIECES, words]))
    return b"".join(words)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", FILES)
def test_a_garbled_file_is_read_or_refused_by_name(kind):
    reader, content = FILES[kind]
    reader(content, "file.x")
    rng, refusals = random.Random(0), []
    for _ in range(300):
        try:
            reader(garbled(content, rng), "file.x")
        except PlusphaseError as error:
            refusals.append(str(error))
    assert len(refusals) > 30
    assert [each for each in refusals if "file" not in each or len(each) > 1000] == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
@pytest.mark.slow
def test_files_made_to_exhaust_a_reader_are_refused_under_a_memory_cap():
    done = subprocess.run(
        [sys.executable, "-m", "tests.engine.formats.oversized_files"],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    outcomes = json.loads(done.stdout)
    assert {case: said for case, said in outcomes.items() if not said.startswith("file.proj")} == {}


def test_refused_weights_leave_the_network_untouched():
    sim = Simulation(import_project(example_files.PROJECT, "old.proj"))
    before = sim.network.weights.values.copy()
    for content in example_files.tagged_weights(), example_files.tagged_weights()[:-9]:
        with pytest.raises(PlusphaseError):
            sim.read_weights(content, "w.wts")
    assert (sim.network.weights.values == before).all()
