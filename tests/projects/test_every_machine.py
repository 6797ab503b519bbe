"""One seed gives the same weights and logs on every machine that runs these tests.

After a deliberate change to a project or to the arithmetic, measure the manual's figures again and
run `python -m tests.support.fingerprints > tests/projects/fingerprints.json`.
"""

import json
import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest
from numpy._core._multiarray_umath import __cpu_dispatch__

from tests.support.fingerprints import PROJECTS, fingerprint
from tests.support.shipped import ONE_OF_A_KIND, every_project

PINNED = json.loads(Path(__file__).with_name("fingerprints.json").read_text())
OLD_PROCESSOR = {
    "NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__),
    "OPENBLAS_CORETYPE": "Nehalem",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512F,-AVX2,-AVX,-FMA,-FMA4",
    "NUMBA_CPU_NAME": "x86-64",
    "NUMBA_CPU_FEATURES": "",
}


def test_every_project_is_pinned():
    assert sorted(PINNED) == PROJECTS


@pytest.mark.parametrize("name", every_project(*ONE_OF_A_KIND, "model_and_task", "digits"))
def test_a_short_run_gives_the_pinned_numbers(name):
    assert fingerprint(name) == PINNED[name]


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="names x86 features")
@pytest.mark.slow
def test_so_does_a_processor_without_avx_or_fused_multiplication():
    names = ["model_and_task", "kohonen"]
    printed = subprocess.check_output(
        [sys.executable, "-m", "tests.support.fingerprints", *names],
        cwd=Path(__file__).parents[2],
        env=os.environ | OLD_PROCESSOR,
    )
    assert json.loads(printed) == {name: PINNED[name] for name in names}


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="names x86 features")
@pytest.mark.slow
def test_pictures_are_placed_and_filtered_alike_on_such_a_processor():
    script = (
        "import hashlib, plusphase; from plusphase.editing.starters import sample_of\n"
        "for name, source in ('v1rf', 'Many'), ('objrec', 'Shapes'):\n"
        "    patterns = sample_of(plusphase.open_project(name), source).patterns\n"
        "    print(hashlib.sha256(patterns.tobytes()).hexdigest())"
    )
    here, old = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | more)
        for more in ({}, OLD_PROCESSOR)
    )
    assert here == old
