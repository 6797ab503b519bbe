"""Undo, in bounded memory."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand, QUndoStack

if TYPE_CHECKING:
    from plusphase_app.session.run_state import Memento

MOST_STEPS = 200
MOST_BYTES = 96 * 2**20
MERGE_SECONDS = 1.5
"""Edits under one merge key are one step, unless this long a pause parts them."""


class Step(QUndoCommand):
    """Holds the other side of a change. Undo and redo both exchange it with the present."""

    def __init__(self, text: str, memento: Memento, swap: Callable[[Step], None]) -> None:
        super().__init__(text)
        self.memento: Memento | None = memento
        self._swap = swap
        self._pushed = False

    def undo(self) -> None:
        self._swap(self)

    def redo(self) -> None:
        if self._pushed:  # pushing calls this, for a change that is already made
            self._swap(self)
        self._pushed = True

    @property
    def nbytes(self) -> int:
        return getattr(self.memento, "nbytes", 0)


class UndoStack(QUndoStack):
    def __init__(self, swap: Callable[[Step], None], parent: QObject) -> None:
        super().__init__(parent)
        self.setUndoLimit(MOST_STEPS)
        self._swap = swap
        self._merging: object = None
        self._merged_at = 0.0
        self.indexChanged.connect(self.end_merge)

    def end_merge(self) -> None:
        self._merging = None

    def record(self, text: str, memento: Memento, merge: object) -> None:
        top = self.command(self.index() - 1)
        merges = merge is not None and merge == self._merging
        if not (
            merges
            and time.monotonic() - self._merged_at < MERGE_SECONDS
            and isinstance(top, Step)
            # Settings alone cannot bring back a network that a later edit rebuilt.
            and (top.nbytes or not hasattr(memento, "nbytes"))
        ):
            self.push(Step(text, memento, self._swap))
            self._forget_oldest()
        self._merging, self._merged_at = merge, time.monotonic()

    def _forget_oldest(self) -> None:
        """The latest network put aside is always kept, however large."""
        total, full = 0, False
        for index in reversed(range(self.count())):
            step = self.command(index)
            assert isinstance(step, Step)
            full = full or bool(total and step.nbytes and total + step.nbytes > MOST_BYTES)
            total += step.nbytes
            if full:
                step.memento = None

    @property
    def can_undo(self) -> bool:
        step = self.command(self.index() - 1)
        return isinstance(step, Step) and step.memento is not None
