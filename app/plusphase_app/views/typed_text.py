"""What the views that give the network one typed text share."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from plusphase.simulation.simulation import Simulation
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.text import draw_paragraph
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.widgets.entry import Entry


class TypedTextView(CanvasView[Canvas]):
    """A view whose `result` is the `answer` to a text. Its constructor calls `add_entry`."""

    def add_entry(self, prompt: str, examples: Sequence[str]) -> None:
        """A box to type in, and a button for the view's first offer."""
        self.entry = self.bar.add(Entry(prompt, examples, self.enter), 1)
        self.bar.button("play", self.offers[0].text, self.enter)
        self.text, self._prompt = self.entry.typed(), f"{prompt} and press Enter."

    def answer(self, sim: Simulation, text: str) -> Any:
        """Called in the background."""
        raise NotImplementedError

    def play(self, result: Any, /) -> None:
        """Show the answer to a text that was just entered in the other views."""
        raise NotImplementedError

    def enter(self, text: str = "") -> None:
        self.text = text = self.entry.typed(text)
        self.refresh_wanted.emit()
        if not self.session.snapshot.running:  # playing it would stop the run
            self.session.ask(
                (self, "play"),
                lambda sim: self.answer(sim, text),
                self.play,
                failed=lambda _: None,  # the view itself tells of a mistake
            )

    def refresh(self, snapshot: Snapshot) -> None:
        if text := self.text:
            about = text, snapshot.weights_version
            self.session.ask(self, lambda sim: self.answer(sim, text), about=about, rest=0.1)
        self.canvas.update()

    def draw_hint(self, painter: QPainter, area: QRectF) -> None:
        color = self.theme.bad if self.text and self.failure else self.theme.muted
        draw_paragraph(painter, area, self.hint if self.text else self._prompt, color)
