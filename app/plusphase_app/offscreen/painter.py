"""What draws for the engine's `picture` methods."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from plusphase.errors import PlusphaseError, choose
from plusphase.files.outputs import write_output
from plusphase.runs.batch import Batch
from plusphase.runs.sweeps.results import Sweep
from plusphase.simulation.simulation import Simulation
from plusphase_app.offscreen import figures

SIDES = range(100, 8001)


class Picture:
    """A figure, drawn as a PNG at once to find any mistake, and in other formats on demand."""

    def __init__(self, draw: Callable[[str], bytes]) -> None:
        self._draw, self._png = draw, draw(".png")

    def content(self, kind: str = "png") -> bytes:
        kind = choose("kind of picture", kind.removeprefix("."), ("png", "svg", "pdf"))
        return self._png if kind == "png" else self._draw(f".{kind}")

    def save(self, path: str | PathLike[str], *, replace: bool = False) -> None:
        write_output(path, self.content(figures.picture_suffix(Path(path))), replace)

    @property
    def size(self) -> tuple[int, int]:
        """On a page. The PNG has twice the pixels each way."""
        return int.from_bytes(self._png[16:20]) // 2, int.from_bytes(self._png[20:24]) // 2

    def __repr__(self) -> str:
        return "<Picture of {} × {}>".format(*self.size)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self._png, {"width": self.size[0]}


class Qt:
    def picture(
        self,
        subject: Any,
        what: str | None,
        size: tuple[int, int] | None,
        options: Mapping[str, Any],
    ) -> Picture:
        """`what` is a view of a simulation or a batch, or a measure of a sweep or an experiment."""
        is_pair = isinstance(size, tuple | list) and len(size) == 2
        if size is not None and not (is_pair and all(side in SIDES for side in size)):
            raise PlusphaseError(f"a size is a width and a height, each from 100 to {SIDES[-1]:,}.")
        if threading.current_thread() is not threading.main_thread():
            raise PlusphaseError("pictures can be drawn only on the main thread.")
        figures.check_drawing()
        if isinstance(subject, Simulation) or (isinstance(subject, Batch) and (what or options)):
            from plusphase_app.offscreen.views import view_content

            now = subject.fork() if isinstance(subject, Simulation) else subject
            view, room = what or "graph", size or figures.SIZE
            return Picture(lambda suffix: view_content(now, view, room, options, suffix))
        if isinstance(subject, Batch):
            drawing = figures.batch_figure(subject)
        elif isinstance(subject, Sweep):
            drawing = figures.sweep_figure(subject, subject.measure(what))
        else:
            drawing = figures.experiment_figure(subject, [what] if what else [])
        if size:
            drawing = replace(drawing, size=type(drawing.size)(*size))
        return Picture(drawing.content)
