"""The general commands of a session, from which all the others are made."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from threading import Thread
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Signal

from plusphase.errors import PlusphaseError
from plusphase_app.lesson.answers import Answers
from plusphase_app.session.batches import Studies
from plusphase_app.session.playback import PLAY_SECONDS, Playback
from plusphase_app.session.snapshot import BatchResults, Selection, Snapshot, Tested
from plusphase_app.session.tasks import MOST_AT_ONCE, Question, Questions
from plusphase_app.session.undo import Step, UndoStack
from plusphase_app.session.worker import Command, Mailbox, Worker, explain

if TYPE_CHECKING:
    from plusphase.network.frame import Frame
    from plusphase.project.project import Project
    from plusphase.simulation.simulation import Simulation
    from plusphase_app.session.run_state import Memento, Report, RunState

Answer = TypeVar("Answer")
Failed = Callable[[str], object]
REBUILT = "That change took a new network. Undo brings back the trained one."


class SessionCore(QObject):
    """Call it from the window's thread only. No call waits: commands take effect in order.

    A failure becomes a notice and changes nothing; a `failed` callback gets the message instead.
    Functions that are passed in run on another thread, so they must not touch widgets; `done`,
    `answered` and `failed` run on the window's.
    """

    ready = Signal()
    """The first snapshot is there. Views are built only after this."""
    refused = Signal()
    """The project could not be opened, as a notice has said."""
    changed = Signal()
    """There is a new snapshot. Views need not listen: the window calls their `refresh`."""
    project_changed = Signal()
    selection_changed = Signal()
    noticed = Signal(str, bool)
    """A message for the user, and whether it tells of a failure."""

    def __init__(
        self, project: Project | Callable[[], Project], seed: int = 0, parent: QObject | None = None
    ) -> None:
        super().__init__(parent)
        self.selection: Selection | None = None
        self.answers = Answers(self)
        self.answers.failed.connect(self.noticed)
        self.pace = "watch"
        self.undo_stack = UndoStack(self._swap, self)
        self.playback = Playback(self._invalidate, self)
        self._report: Report | None = None
        self._snapshot: Snapshot | None = None
        self._study: BatchResults | None = None
        self._study_is_current = False
        self._recording = True
        self._tested: Tested | None = None
        self._shown: Callable[[Simulation], Sequence[Frame]] | None = None
        self._mailbox = Mailbox(self._failed)
        self._questions = Questions(self._mailbox)
        self._studies = Studies(self._mailbox, self._study_arrived)

        def make() -> RunState:
            # Imported here, so that the window is up while Numba loads.
            from plusphase_app.session.run_state import RunState

            return RunState(project() if callable(project) else project, seed)

        self._worker = Worker(make, self._mailbox, self._reported)

    @property
    def is_ready(self) -> bool:
        return self._report is not None

    @property
    def present(self) -> Report:
        assert self._report is not None, "the session is not ready"
        return self._report

    @property
    def snapshot(self) -> Snapshot:
        if self._snapshot is None:
            self._snapshot = replace(
                self.playback.shown(self.present.snapshot),
                study=self._study if self._study_is_current else None,
                last_batches=self._study,
                tested=self._tested,
            )
        return self._snapshot

    @property
    def project(self) -> Project:
        return self.present.snapshot.project

    @property
    def running(self) -> bool:
        """Whether there is anything for Stop to stop."""
        return self.present.snapshot.running or self._studies.running or self.playback.playing

    @property
    def working(self) -> bool:
        """Whether a command has yet to take effect."""
        return self._worker.busy

    @property
    def idle(self) -> bool:
        """Whether everything asked for has been done."""
        pending = self.working or self._worker.has_news or self._questions.keys
        return self.is_ready and not (self.running or pending)

    def apply(
        self,
        edit: Project | Callable[[Project], Project],
        text: str | None,
        *,
        merge: Hashable = None,
        done: Callable[[], object] | None = None,
        failed: Failed | None = None,
    ) -> None:
        """Go on under a changed project, with a new network if it takes one.

        `text` names the step for Undo; None makes no step, as for a new path after saving.
        A drag passes one `merge` key with each edit: they become one step, and those that are
        overtaken before their turn are skipped, so each must set a value and not add to one.
        """

        announces = self._recording

        def work(state: RunState) -> Memento | None:
            had_learned, run_id = state.sim.trials > 0, state.run_id
            memento = state.apply(edit(state.sim.project) if callable(edit) else edit)
            if announces and had_learned and state.run_id != run_id:
                self._mailbox.post(self.notify, REBUILT)
            return memento

        self._undoable(work, text, merge, done, failed)

    def set(self, name: str, value: object, *, failed: Failed | None = None) -> None:
        """Change one setting, as `Project.set` does. Quick changes of one name merge."""

        def edit(project: Project) -> Project:
            changed = project.set({name: value})
            # A value that is back where it began no longer counts as changed.
            with suppress(PlusphaseError):
                if (plain := changed.reset(name)).spec == changed.spec:
                    return plain if plain[name] == changed[name] else changed
            return changed

        self.apply(edit, f"Set {name}", merge=name, failed=failed)

    def change(
        self,
        text: str,
        edit: Callable[[Simulation], object],
        *,
        merge: Hashable = None,
        done: Callable[[], object] | None = None,
        failed: Failed | None = None,
    ) -> None:
        """Change the simulation undoably: a lesion, a hand-set weight. `merge` is as in `apply`."""
        self._undoable(lambda state: state.change(edit), text, merge, done, failed)

    def resume(self, make: Callable[[], Simulation], done: Callable[[], object]) -> None:
        """Go on with a run that began elsewhere. It has no past to replay, and no undo step."""
        self._undoable(lambda state: state.begin(make()), None, done=done)

    def copy_present(
        self, done: Callable[[Simulation], object], failed: Callable[[Exception], object]
    ) -> None:
        """Get a private copy of the simulation as it is now, whichever moment is on show."""
        self._worker.send(Command(lambda state: state.sim.fork(), done, failed))

    @contextmanager
    def unrecorded(self) -> Iterator[None]:
        """Commands sent within make no undo step or notice: an earlier `change` covers them."""
        before, self._recording = self._recording, False
        try:
            yield
        finally:
            self._recording = before

    def end_merge(self) -> None:
        """A drag is over: the next edit is a new undo step. A pause has the same effect."""
        self._worker.send(Command(None, lambda _: self.undo_stack.end_merge()))

    def ask(
        self,
        key: Hashable,
        compute: Callable[[Simulation], Answer],
        answered: Callable[[Answer], object],
        *,
        failed: Failed | None = None,
    ) -> None:
        """Compute something from a private copy of the simulation, at the epoch on show.

        A newer question under the same key drops the older. Only while training runs is an
        answer that is already under way still delivered, lest a live view never get one.
        """
        project = self.project

        def still_useful() -> bool:
            return self.present.snapshot.running and self.project is project

        self._ask(key, compute, answered, failed, still_useful)

    def _ask(
        self,
        key: Hashable,
        compute: Callable[[Simulation], Answer],
        answered: Callable[[Answer], object],
        failed: Failed | None,
        still_useful: Callable[[], bool],
    ) -> None:
        def fetch(begin: Callable[[Any], None], fail: Callable[[Exception], None]) -> None:
            past = self.playback.past
            self._worker.send(Command(lambda state: (past or state).sim.fork(), begin, fail))

        question = Question(fetch, compute, answered, self._on_failure(failed), still_useful)
        self._questions.ask(key, question)

    def asking(self, key: Hashable) -> bool:
        """Whether a question under this key has yet to be answered."""
        return key in self._questions.keys

    def drop(self, key: Hashable) -> None:
        """Never answer the questions asked so far under this key."""
        self._questions.drop(key)

    def show(self, trace: Callable[[Simulation], Sequence[Frame]], animate: bool = True) -> None:
        """Stop training and show these frames in every view, where the scrubber can reach them.

        They play at the chosen pace, or with `animate` off the last is shown at once. They are
        made again after an edit or a lesion, until training or `show_present` ends the show.
        """
        self._halt_run()
        self._shown = trace
        self._trace(PLAY_SECONDS[self.pace] if animate else 0, None)

    def show_present(self) -> None:
        """Leave a test or the past."""
        self._shown = None
        self.drop("show")
        self.drop("past")
        self.playback.go_to(None)

    def select(self, layer: str | None, unit: int | None = None) -> None:
        """Set the selection that all views share. It ends if its unit ceases to exist."""
        selection = None if layer is None else Selection(layer, unit)
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()
            self._invalidate()

    def notify(self, text: str, failure: bool = False) -> None:
        """Tell the user something, in plain text. A failure stays until it is dismissed."""
        self.noticed.emit(text, failure)

    def fail(self, error: Exception) -> None:
        self.notify(explain(error), failure=True)

    def undo(self) -> None:
        stack = self.undo_stack
        self._worker.send(Command(None, lambda _: stack.undo() if stack.can_undo else None))

    def redo(self) -> None:
        self._worker.send(Command(None, lambda _: self.undo_stack.redo()))

    def close(self) -> None:
        """End the threads. Nothing is delivered after this."""
        self._mailbox.closed = True
        self.playback.pause()
        self._studies.stop()
        self._questions.close()
        self._worker.close()
        self.answers.close()

    @property
    def threads(self) -> list[Thread]:
        return [self._worker.thread, *self._questions.threads, *self._studies.threads]

    def _failed(self, error: Exception) -> None:
        self.fail(error)
        if not self.is_ready:
            self.refused.emit()

    def _halt_run(self) -> None:
        if self.present.snapshot.running:
            self._halt()

    def _halt(self) -> None:
        waiting = self._worker.waiting
        for command in [each for each in waiting if each.trains]:
            waiting.remove(command)
        self._worker.send(Command(lambda state: state.stints.clear()), first=True)

    def _on_failure(self, failed: Failed | None) -> Callable[[Exception], object]:
        return self.fail if failed is None else lambda error: failed(explain(error))

    def _trace(self, seconds: float, failed: Failed | None) -> None:
        def play(frames: Sequence[Frame]) -> None:
            if frames and frames[0].layout == self.playback.present[-1].frame.layout:
                self.playback.play(frames, seconds)

        if self._shown is not None:
            # A trace that is overtaken is still shown, so that the picture follows a drag.
            self._ask("show", self._shown, play, failed, still_useful=lambda: True)

    def _undoable(
        self,
        work: Callable[[RunState], Memento | None],
        text: str | None,
        merge: Hashable = None,
        done: Callable[[], object] | None = None,
        failed: Failed | None = None,
        trains: bool = False,
    ) -> None:
        text = text if self._recording else None

        def record(memento: Memento | None) -> None:
            if memento is not None:
                if text is not None:
                    self.undo_stack.record(text, memento, merge)
                self._after_edit()
            if done is not None:
                done()

        self._worker.send(Command(work, record, self._on_failure(failed), merge, trains))

    def _swap(self, step: Step) -> None:
        def keep(memento: Memento) -> None:
            step.memento = memento
            self._after_edit()

        if (memento := step.memento) is not None:
            self._worker.send(Command(lambda state: state.swap(memento), keep), first=True)

    def _after_edit(self) -> None:
        if self._shown is None or self.playback.past:
            self.show_present()
        self._trace(0, lambda _: self.show_present())

    def _study_arrived(self, study: BatchResults) -> None:
        self._study = study
        self._invalidate()

    def _invalidate(self) -> None:
        self._snapshot = None
        if self.is_ready:
            self.changed.emit()

    def _reported(self, report: Report) -> None:
        if report is self._report:
            return
        before, self._report = self._report, report
        now, self._snapshot = report.snapshot, None
        self.playback.present = report.reel
        self._questions.most_at_once = 1 if report.is_large else MOST_AT_ONCE
        if before is None:
            self.answers.follow(now.project)
            self.ready.emit()
            return
        if now.run_id != before.snapshot.run_id:
            self._tested = None
            self.show_present()
        if now.project is not before.snapshot.project:
            if self.selection is not None:
                layer = now.layout.layers.get(self.selection.layer)
                if layer is None or (self.selection.unit or 0) >= layer.count:
                    self.select(None)
            self.answers.follow(now.project)
            self.project_changed.emit()
        self._invalidate()
