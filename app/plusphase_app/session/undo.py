"""Undo, in bounded memory."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand, QUndoStack

from plusphase_app.session.worker import Command, Worker

if TYPE_CHECKING:
    from plusphase_app.session.run_state import RunState, UndoState

INIT, NEXT_RUN, LOAD_WEIGHTS = "Init", "Next run", "Load weights"
BY_HAND, PIN_WEIGHTS = "Set weights by hand", "Pin the weights"
"""The steps from which the question on closing tells whether weights would be lost."""
MOST_STEPS = 200
MOST_BYTES = 96 * 2**20
MERGE_SECONDS = 1.5
"""Edits under one merge key are one step, unless this long a pause parts them."""


class UndoStep(QUndoCommand):
    """Holds the other side of a change. Undo and redo both exchange it with the present."""

    def __init__(self, text: str, other: UndoState, swap: Callable[[UndoStep], None]) -> None:
        super().__init__(text)
        self.other: UndoState | None = other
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
        return getattr(self.other, "nbytes", 0)


class UndoStack(QUndoStack):
    """Sends the worker each change that can be undone, and keeps the state from before it."""

    def __init__(self, worker: Worker, edited: Callable[[], None], parent: QObject) -> None:
        super().__init__(parent)
        self.setUndoLimit(MOST_STEPS)
        self._worker, self._edited = worker, edited
        self.recording = True
        self._merging: object = None
        self._merged_at = 0.0
        self.indexChanged.connect(self.end_merge)

    def end_merge(self) -> None:
        self._merging = None

    @contextmanager
    def unrecorded(self) -> Iterator[None]:
        """Commands sent within make no undo step or notice: an earlier `change` covers them."""
        before, self.recording = self.recording, False
        try:
            yield
        finally:
            self.recording = before

    def perform(
        self,
        work: Callable[[RunState], UndoState | None],
        text: str | None,
        merge: Hashable = None,
        done: Callable[[], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
        trains: bool = False,
    ) -> None:
        """`work` returns the state that it replaced, or None if there is nothing to undo."""
        text = text if self.recording else None

        def record(before: UndoState | None) -> None:
            if before is not None:
                if text is not None:
                    self._record(text, before, merge)
                self._edited()
            if done is not None:
                done()

        self._worker.send(Command(work, record, failed, merge, trains))

    def _swap(self, step: UndoStep) -> None:
        def keep(replaced: UndoState) -> None:
            step.other = replaced
            self._edited()

        if (other := step.other) is not None:
            self._worker.send(Command(lambda state: state.swap(other), keep), first=True)

    def _record(self, text: str, other: UndoState, merge: object) -> None:
        top = self.command(self.index() - 1)
        merges = merge is not None and merge == self._merging
        if not (
            merges
            and time.monotonic() - self._merged_at < MERGE_SECONDS
            and isinstance(top, UndoStep)
            # Settings alone cannot bring back a network that a later edit rebuilt.
            and (top.nbytes or not hasattr(other, "nbytes"))
        ):
            self.push(UndoStep(text, other, self._swap))
            self._forget_oldest()
        self._merging, self._merged_at = merge, time.monotonic()

    def _forget_oldest(self) -> None:
        """The latest network put aside is always kept, however large."""
        total, full = 0, False
        for index in reversed(range(self.count())):
            step = self.command(index)
            assert isinstance(step, UndoStep)
            full = full or bool(total and step.nbytes and total + step.nbytes > MOST_BYTES)
            total += step.nbytes
            if full:
                step.other = None

    @property
    def can_undo(self) -> bool:
        step = self.command(self.index() - 1)
        return isinstance(step, UndoStep) and step.other is not None
