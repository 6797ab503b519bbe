import os
import subprocess
import sys

import numpy as np

from plusphase.compiled.elementary import exp
from plusphase.compiled.jit import kernel
from plusphase.compiled.simd import load, store


@kernel
def exponentiate(values):
    for start in range(0, len(values), 16):
        store(values, start, exp(load(values, start)))


def test_exp_is_as_good_as_float32():
    values = np.linspace(-60, 60, 4096, dtype=np.float32)
    expected = np.exp(values.astype(float))
    exponentiate(values)
    assert np.abs(values / expected - 1).max() < 3e-7


def test_the_cache_notices_an_edit_to_a_step_in_another_file(tmp_path):
    package = tmp_path / "plug"
    package.mkdir()
    (package / "top.py").write_text(
        "from plug.part import part\nfrom plusphase.compiled.jit import kernel\n"
        "@kernel\ndef top():\n    return part()\n"
        "print(top(), sum(top.stats.cache_hits.values()))\n"
    )

    def result(value):
        (package / "part.py").write_text(
            f"from plusphase.compiled.jit import step\n@step\ndef part():\n    return {value}\n"
        )
        environment = os.environ | {"PLUSPHASE_CACHE": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", "import plug.top"]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert [result(1), result(1), result(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
    assert sorted(each.name for each in package.iterdir()) == ["part.py", "top.py"]
