"""The kernel cache is never stale, and no state of it costs more than a compilation."""

import errno
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from plusphase.compiled.jit import kernel


def double(number):
    return 2 * number


def start(number=21):
    """What a fresh start computes, and whether its kernel came from the cache."""
    compiled = kernel(double)
    return compiled(number), bool(compiled.stats.cache_hits)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PLUSPHASE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:500] + bytes(500) + data[1000:],
    ],
    ids=["empty", "cut", "garbled"],
)
def test_a_damaged_file_is_made_again(cache, damage):
    assert start() == (42, False)
    (file,) = cache.rglob("*.kernel")
    file.write_bytes(damage(file.read_bytes()))
    assert [start(), start()] == [(42, False), (42, True)]


def test_a_full_disk_costs_only_a_compilation(cache, monkeypatch):
    def write_part(path, data):
        with path.open("wb") as file:
            file.write(data[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_part)
    assert [start(), start()] == [(42, False)] * 2


def test_with_an_unusable_folder_nothing_is_written_beside_the_source(cache, tmp_path):
    cache.write_text("a file in the folder's place")
    script = tmp_path / "script.py"
    script.write_text(
        "from plusphase.compiled.jit import kernel\n@kernel\ndef f():\n    return 1\nfound = f()"
    )
    assert runpy.run_path(str(script), run_name="script")["found"] == 1
    assert sorted(each.name for each in tmp_path.rglob("*")) == ["cache", "script.py"]


@pytest.mark.slow
def test_processes_that_compile_at_once_keep_their_kernels_apart(cache):
    code = f"from {__name__} import start; start({{}})"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    processes = [
        subprocess.Popen([sys.executable, "-c", code.format(each)], env=environment)
        for each in (1, 0.5)
    ]
    assert [each.wait() for each in processes] == [0, 0]
    assert [start(21), start(0.25)] == [(42, True), (0.5, True)]


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_kept_kernel_that_uses_numbas_library_loads_in_a_fresh_process(cache, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import numpy as np\nfrom plusphase.compiled.jit import kernel\n\n@kernel\n"
        "def spread(x):\n    return np.sum(x) - 4 * np.mean(x)\n\n"
        "print(spread(np.arange(5.0)), len(spread.stats.cache_hits))\n"
    )
    said = [subprocess.check_output([sys.executable, script]).split() for _ in range(2)]
    assert said == [[b"2.0", b"0"], [b"2.0", b"1"]]
