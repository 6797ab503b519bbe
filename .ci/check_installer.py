"""On Windows: install, open, train, upgrade and uninstall, with the installer given as argument.

It needs pytest. It uses the real Start menu and registry, so it refuses to run where plusphase is
installed.
"""

import ctypes
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import winreg
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
HOME = Path(os.environ["LOCALAPPDATA"], "Programs", "plusphase")
DATA = Path(os.environ["LOCALAPPDATA"], "plusphase")
MENU = Path(os.environ["APPDATA"], "Microsoft", "Windows", "Start Menu", "Programs")
FONTS = Path(os.environ["LOCALAPPDATA"], "Microsoft", "Windows", "Fonts")
SITE = HOME / "python" / "Lib" / "site-packages"
LISTING = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\plusphase"
KIND = r"Software\Classes\plusphase.project"
PATIENCE_SECONDS = 600
WM_CLOSE = 0x10

FINGERPRINTS = f"""
import runpy, sys
sys.path += {[str(ROOT), str(Path(pytest.__file__).parents[1])]}
runpy.run_module("tests.support.fingerprints", run_name="__main__")
"""
# A statistic that holds the number of the process which trained the run.
BATCH = """
import json, os, sys, time
import numpy as np
from plusphase import open_project
from plusphase.project.plugins import STATISTICS, Statistic
from plusphase.runs.batch import run_each

class Pid(Statistic):
    def scorer(self, network):
        return lambda outcome: np.full(len(outcome.events), float(os.getpid()))

def work():
    while len(finals) < 2:
        yield project, 0
        time.sleep(0.2)

STATISTICS.register("pid", Pid)
table = {"kind": "pid", "total": "max"}
project = open_project("model_and_task").edit({"statistics.pid": table}).set(epochs=5)
finals = {}
for run in run_each(work(), 2):
    finals[int(run.final["pid"])] = run.final["sse"]
with open("batch.json", "w") as file:
    json.dump([sys.stdin is sys.stdout is sys.stderr is None, os.getpid(), finals], file)
"""


def wait(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.5)
    return found


def registered(key):
    try:
        winreg.OpenKey(winreg.HKEY_CURRENT_USER, key).Close()
    except FileNotFoundError:
        return False
    return True


def check_training(folder):
    command = HOME / "bin" / "plusphase.cmd"
    names = json.loads(subprocess.check_output([command, "list", "--json"]))["projects"]
    pinned = json.loads((ROOT / "tests" / "projects" / "fingerprints.json").read_text())
    assert sorted(names) == sorted(pinned)
    some = ["model_and_task", "xor", "kohonen", "hebberr_combo"]
    python = HOME / "python" / "python.exe", "-I", "-c", FINGERPRINTS
    printed = subprocess.check_output([*python, *some])
    assert json.loads(printed) == {name: pinned[name] for name in some}
    print(f"It has {len(names)} projects, and {len(some)} that were tried give the pinned weights.")

    (folder / "batch.py").write_text(BATCH)
    windowless = [HOME / "python" / "pythonw.exe", "-I", "batch.py"]
    flags = subprocess.DETACHED_PROCESS
    subprocess.run(
        windowless, cwd=folder, creationflags=flags, timeout=PATIENCE_SECONDS, check=True
    )
    no_streams, own, finals = json.loads((folder / "batch.json").read_text())
    assert no_streams
    assert len(set(finals.values())) == 1
    (worker,) = set(map(int, finals)) - {own}
    print(f"Without standard streams, process {own} had runs trained by process {worker}.")


def check_window(installer, project):
    user32 = ctypes.windll.user32
    os.startfile(project, cwd=project.parent.parent)
    window = wait(lambda: user32.FindWindowW(None, "Zażółć (xor) – plusphase"))
    assert subprocess.run([installer, "/S"]).returncode == 2
    assert (SITE / "plusphase" / "__init__.py").exists()
    user32.PostMessageW(window, WM_CLOSE, 0, 0)
    print("A project opens from its file, and the installer leaves an open window alone.")


def check(installer, folder):
    fonts = set(FONTS.glob("*"))
    subprocess.run([installer, "/S"], check=True)
    assert registered(LISTING)
    assert len(list(MENU.glob("plusphase*.lnk"))) == 2
    check_training(folder)
    project = shutil.copytree(SITE / "plusphase_projects" / "xor", folder / "own") / "xor.proj"
    lines = project.read_text("utf-8").splitlines()
    lines[next(i for i, line in enumerate(lines) if line.startswith("title"))] = 'title = "Zażółć"'
    project.write_text("\n".join(lines), "utf-8")
    check_window(installer, project)

    own = [HOME / "mine.proj", SITE / "plusphase_projects" / "xor" / "mine.wts"]
    own.append(DATA / "answers" / "installer check.txt")
    for path in own:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    (damaged := SITE / "plusphase" / "errors.py").write_text("")
    wait(lambda: subprocess.run([installer, "/S"]).returncode == 0)  # once its processes have ended
    assert damaged.read_bytes()
    assert all(path.read_text() == "mine" for path in own)
    print("An upgrade replaces the program, and keeps the user's files.")

    subprocess.run([HOME / "uninstall.exe", "/S"], check=True)
    wait(lambda: not registered(LISTING))
    assert not registered(KIND)
    assert not list(MENU.glob("plusphase*.lnk"))
    assert {path for path in HOME.rglob("*") if path.is_file()} == set(own[:2])
    assert set(FONTS.glob("*")) == fonts
    assert own[2].read_text() == "mine"
    own[2].unlink()
    shutil.rmtree(HOME)
    print("Uninstalling leaves the user's files, and nothing else.")


if __name__ == "__main__":
    if registered(LISTING) or HOME.exists():
        sys.exit(f"plusphase is installed here, or {HOME} exists. This check would remove it.")
    if os.cpu_count() < 2:
        sys.exit("This check needs two cores, or no batch would start a worker.")
    with tempfile.TemporaryDirectory(prefix="zażółć hyvää ") as scratch:
        check(Path(sys.argv[1]).resolve(), Path(scratch))
