"""Compiling the shipped projects' algorithms ahead of need, in a process of the lowest priority.

A thread would hold Python's lock against the window, and Numba's against a project being opened.
"""

from __future__ import annotations

import hashlib
import os
import platform
import subprocess
import sys
import threading
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import plusphase
from plusphase.compiled.folder import kernel_folder
from plusphase.project.shipped import catalogue

if TYPE_CHECKING:
    from plusphase.project.project import Project

MOST_UNITS = 2000
"""A larger network is not built in the background, as that takes memory from the window."""


def done_mark() -> Path:
    """A file that exists once all is compiled for this computer and these installed sources."""
    numba = find_spec("numba")
    sources = [*sorted(Path(plusphase.__file__).parent.rglob("*.py")), numba and numba.origin]
    times = [Path(source).stat().st_mtime_ns for source in sources if source]
    digest = hashlib.sha256(repr((times, sys.version, platform.node())).encode()).hexdigest()
    return kernel_folder() / f"{digest[:24]}.done"


class Precompiler:
    """Nothing depends on it: a project compiles for itself whatever it does not find."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._asked = False

    def start(self) -> None:
        """Once, and only if there is something to compile and somewhere to keep it."""
        if self._asked:
            return
        self._asked = True
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.IDLE_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
        with suppress(OSError, RuntimeError):  # the second, for a user with no home folder
            if (mark := done_mark()).exists():
                return
            mark.parent.mkdir(parents=True, exist_ok=True)
            if not os.access(mark.parent, os.W_OK):
                return
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                creationflags=flags,
            )

    def stop(self) -> None:
        """Kill the process without waiting: on a busy machine it may be slow even to end."""
        if self.process is not None:
            self.process.kill()


def compile_shipped() -> None:
    """Each algorithm and statistic once, in the gallery's order; then those of other choices.

    Last come environments with rules, which would otherwise compile in the middle of a lesson.
    """
    from plusphase.environments.rules import has_rules

    compiled: set[str] = set()
    others: list[Project] = []
    ruled: list[tuple[Project, str]] = []

    def compile_for(project: Project) -> None:
        spec = project.spec
        parts = {spec.algorithm, *(each.kind for each in spec.statistics.values())}
        if not parts <= compiled and _is_small(project):
            plusphase.Simulation(project)
            compiled.update(parts)

    for entry in catalogue():
        compile_for(project := plusphase.open_project(entry.path))
        names = [name for name, each in project.spec.environments.items() if has_rules(each)]
        ruled += [(project, name) for name in names[:1] if _is_small(project)]
        others += [
            project.set({name: option})
            for name, choice in project.choices.items()
            for option, values in choice.options.items()
            if "algorithm" in values
        ]
    for project in others:
        compile_for(project)
    for project, name in ruled:
        sim = plusphase.Simulation(project)
        sim.trace(sim.events(name), 0)


def _is_small(project: Project) -> bool:
    return sum(layer.count for layer in project.spec.layers.values()) <= MOST_UNITS


def _end_with_the_window() -> None:
    """The pipe closes however the window ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(19)
        # On Windows, a thread that waits on standard input can hang the loading of a library.
        threading.Thread(target=_end_with_the_window, daemon=True).start()
    mark = done_mark()
    compile_shipped()
    mark.write_bytes(b"\n")
