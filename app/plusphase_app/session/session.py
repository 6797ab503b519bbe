"""An open project, as the window and its views drive it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from plusphase.errors import PlusphaseError, choose
from plusphase_app.session.asking import Asking
from plusphase_app.session.batches import Batches
from plusphase_app.session.playback import PACES, PLAY_SECONDS, STEP_LEVELS, Playback, Tester, Trace
from plusphase_app.session.snapshot import EarlierRun, Selection, Snapshot
from plusphase_app.session.tasks import Result, Task, Tasks
from plusphase_app.session.undo import INIT, LOAD_WEIGHTS, NEXT_RUN, UndoStack
from plusphase_app.session.worker import Command, Failed, Mailbox, Worker, explain

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from plusphase.project.project import Project
    from plusphase.simulation.simulation import Simulation
    from plusphase_app.session.run_state import Report, RunState, UndoState

REBUILT = "That change took a new network. Undo brings back the trained one."


class Session(QObject):
    """Call it from the window's thread only. No call waits: commands take effect in order.

    Its parts are `playback` (the moment on show), `ask`, `tester`, `batches`, `undo_stack` and
    `tasks` (all background work). A failure becomes a notice and changes nothing; a `failed`
    callback gets the message instead. Functions that are passed in run on another thread, so they
    must not touch widgets; `done`, `answered` and `failed` run on the window's.
    """

    ready = Signal()
    """The first snapshot is there. Views are built only after this."""
    refused = Signal()
    """The project could not be opened, as a notice has said."""
    changed = Signal()
    """There is a new snapshot. Views need not listen: the window calls their `refresh`."""
    project_changed = Signal()
    selection_changed = Signal()
    options_changed = Signal()
    """The pace, the step level or the environment to test has changed."""
    noticed = Signal(str, bool)
    """A message for the user, and whether it tells of a failure."""
    outdated = Signal(str)
    """A notice is no longer true."""

    def __init__(
        self, project: Project | Callable[[], Project], seed: int = 0, parent: QObject | None = None
    ) -> None:
        super().__init__(parent)
        self.selection: Selection | None = None
        self.pace, self.step_level = "watch", "trial"
        self.trained_by = "run"
        """The level of the last Step, or "run"."""
        self.next_link = 0
        """The place in the lesson."""
        self.forgotten_runs: tuple[EarlierRun, ...] = ()
        """Those cleared from the graph. A choice can replace that view, so they are noted here."""
        self._snapshot: Snapshot | None = None

        def make() -> RunState:
            # Imported here, so that the window is up while Numba loads.
            from plusphase_app.session.run_state import RunState

            return RunState(project() if callable(project) else project, seed)

        self._mailbox = Mailbox(self._failed)
        self._worker = worker = Worker(make, self._mailbox, self._reported)
        self.last_state = worker.last_state
        self.tasks = Tasks(self._mailbox, worker)
        self.chores = Tasks(self._mailbox, worker)
        """Tasks that nobody asked for, such as watching files. They leave the session `idle`."""
        self.playback = Playback(worker, self.tasks, self._invalidate, self)
        self.ask = Asking(worker, self.tasks, self.playback, lambda: self.snapshot)
        self.undo_stack = UndoStack(worker, self.playback.after_edit, self)
        self.tester = Tester(worker, self.playback, self)
        self.tester.environment_changed.connect(self.options_changed)
        self.tester.finished.connect(lambda _: self._invalidate())
        self.tester.finished.connect(self.notify)
        self.batches = Batches(worker, self.tasks, self)
        self.batches.changed.connect(self._invalidate)
        self.batches.failed.connect(lambda message: self.notify(message, failure=True))

    @property
    def is_ready(self) -> bool:
        return self._worker.is_ready

    @property
    def present(self) -> Report:
        return self._worker.present

    @property
    def snapshot(self) -> Snapshot:
        if self._snapshot is None:
            self._snapshot = replace(
                self.playback.shown(),
                batch_results=self.batches.latest if self.batches.on_show else None,
                last_batch_results=self.batches.latest,
                tested=self.tester.tested,
            )
        return self._snapshot

    @property
    def project(self) -> Project:
        return self.present.snapshot.project

    @property
    def running(self) -> bool:
        """Whether there is anything for Stop to stop."""
        return self.present.snapshot.running or self.batches.running or self.playback.playing

    @property
    def working(self) -> bool:
        """Whether a command has yet to take effect."""
        return self._worker.busy

    @property
    def idle(self) -> bool:
        """Whether everything asked for has been done."""
        pending = self.working or self._worker.has_news or self.tasks.keys
        return self.is_ready and not (self.running or pending)

    @property
    def trial_is_watched(self) -> bool:
        """False before the first trial, while trials flash by, and for a finished run's last.

        A test stage's last is watched until something changes, as another test has other noise.
        """
        snapshot, frame = self.snapshot, self.snapshot.frame
        whole_test = not frame.training and len(snapshot.cycles) >= frame.cycle
        over = snapshot.done and not (whole_test and snapshot.starts_afresh)
        slow = whole_test and not snapshot.trials and self.pace == "watch"  # a run of one trial
        hurried = over or (snapshot.running and self.pace in ("watch", "full") and not slow)
        return bool(frame.cycle) and not (hurried and snapshot.showing == "present")

    def copy_present(
        self, done: Callable[[Simulation], object], failed: Callable[[Exception], object]
    ) -> None:
        """Get a private copy of the simulation as it is now, whichever moment is on show."""
        self._worker.send(Command(lambda state: state.sim.fork(), done, failed))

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
        announces = self.undo_stack.recording

        def work(state: RunState) -> UndoState | None:
            had_learned = state.sim.trials > 0 and state.sim.project.spec.learns
            run_id = state.run_id
            before = state.apply(edit(state.sim.project) if callable(edit) else edit)
            if announces and had_learned and state.run_id != run_id:
                self._mailbox.post(self.notify, REBUILT)
            return before

        self.undo_stack.perform(work, text, merge, done, self._mailbox.on_failure(failed))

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
        on_failure = self._mailbox.on_failure(failed)
        self.undo_stack.perform(lambda state: state.change(edit), text, merge, done, on_failure)

    def resume(self, make: Callable[[], Simulation], done: Callable[[], object]) -> None:
        """Go on with a run that began elsewhere. It has no past to replay, and no undo step."""
        self.undo_stack.perform(lambda state: state.begin(make()), None, done=done)

    def adopt(self, sim: Simulation) -> None:
        """Show a copy of a run from Python, with its past where that can be replayed."""
        self.undo_stack.perform(lambda state: state.adopt(sim.fork()), None)

    def command(self, work: Callable[[RunState], Result], done: Callable[[Result], object]) -> None:
        """Work on the run itself, with no undo step."""
        self._worker.send(Command(work, done))

    def end_merge(self) -> None:
        """A drag is over: the next edit is a new undo step. A pause has the same effect."""
        self._worker.then(self.undo_stack.end_merge)

    def undo(self) -> None:
        stack = self.undo_stack
        self._worker.then(lambda: stack.undo() if stack.can_undo else None)

    def redo(self) -> None:
        self._worker.then(self.undo_stack.redo)

    def set_pace(self, pace: str) -> None:
        """One of `PACES`: cycles, trials, watch or full."""
        self.pace = chosen = choose("pace", pace, PACES)
        self._worker.send(Command(lambda state: setattr(state, "pace", chosen)))
        self.options_changed.emit()

    def set_step_level(self, level: str) -> None:
        self.step_level = choose("step level", level, STEP_LEVELS)
        self.options_changed.emit()

    def init(self, same_seed: bool = False, seed: int | None = None) -> None:
        """Start a new run: with the next seed, the same one, or the one given."""

        def work(state: RunState) -> UndoState:
            return state.restart(state.sim.seed + (not same_seed) if seed is None else seed)

        self._show_own_run()
        self.undo_stack.perform(work, INIT)

    def run(self) -> None:
        """Train at the chosen pace. `Snapshot.starts_afresh` says on which network."""
        self._train("run", is_step=False)

    def step(self, level: str | None = None) -> None:
        level = choose("step level", level or self.step_level, STEP_LEVELS)
        if self.undo_stack.recording and self.present.snapshot.starts_afresh and not self.working:
            self.notify("That run was over, so this is the next. Undo goes back to it.")
        self._train(level, is_step=True)

    def _train(self, level: str, is_step: bool) -> None:
        self.trained_by = level
        self._show_own_run()
        self.undo_stack.perform(lambda state: state.train(level, is_step), NEXT_RUN, trains=True)

    def _show_own_run(self) -> None:
        self.batches.dismiss()
        self.show_present()

    def stop(self) -> None:
        self._worker.stop_training()
        self.batches.stop()
        self.playback.pause()
        self._invalidate()

    def test_trial(self) -> None:
        self.show(self.tester.next_trial())

    def show(self, trace: Trace, animate: bool = True) -> None:
        """Stop training and show these frames in every view, where the scrubber can reach them.

        They play at the chosen pace, or with `animate` off the last is shown at once. They are
        made again after an edit or a lesion, until training or `show_present` ends the show.
        """
        self.playback.show_test(trace, PLAY_SECONDS[self.pace] if animate else 0)

    def show_response(self, patterns: Mapping[str, ArrayLike]) -> None:
        """Show the network's response to these patterns, unless that would stop a run."""
        if not self.snapshot.running:
            self.show(lambda sim: [sim.probe(patterns)], animate=False)

    def show_present(self) -> None:
        """Leave a test or the past."""
        self.playback.show_present()

    def select(self, layer: str | None, unit: int | None = None) -> None:
        """Set the selection that all views share. It ends if its unit ceases to exist."""
        selection = None if layer is None else Selection(layer, unit)
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()
            self._invalidate()

    def load_weights(self, name: str | Path) -> None:
        """Start a run from a file, or from weights that the project ships, under their settings."""
        loaded = partial(self.notify, f"Loaded {Path(name).name}.")
        done = loaded if self.undo_stack.recording else None
        self._show_own_run()
        self.undo_stack.perform(lambda state: state.load_weights(name), LOAD_WEIGHTS, done=done)

    def save_weights(self, path: Path) -> None:
        """Save the weights of the epoch on show, where the user chose in a dialog."""
        past = self.playback.past
        self.write(
            path,
            lambda task: task.fetched(),
            lambda state: (past or state).sim.weights_writer(path, replace=True),
        )

    def write(
        self,
        path: Path,
        save: Callable[[Task], object],
        fetch: Callable[[RunState], object] | None = None,
    ) -> None:
        """Write a file as a task. The project is not closed meanwhile."""
        self.tasks.start(path, save, lambda _: self.notify(f"Saved {path.name}."), fetch=fetch)

    @property
    def is_writing(self) -> bool:
        return any(isinstance(key, Path) for key in self.tasks.keys)

    def notify(self, text: str, failure: bool = False) -> None:
        """Tell the user something, in plain text. A failure stays until it is dismissed."""
        self.noticed.emit(text, failure)

    def fail(self, error: Exception) -> None:
        self.notify(explain(error), failure=True)

    def close(self) -> None:
        """End the threads. Nothing is delivered after this."""
        self._mailbox.closed = True
        self.playback.pause()
        self.tasks.close()
        self.chores.close()
        self._worker.close()

    @property
    def threads(self) -> list[Thread]:
        return [self._worker.thread, *self.tasks.threads, *self.chores.threads]

    def _failed(self, error: Exception) -> None:
        self.fail(error)
        if not self.is_ready:
            self.refused.emit()

    def _invalidate(self) -> None:
        self._snapshot = None
        if self.is_ready:
            self.changed.emit()

    def _reported(self, before: Snapshot | None, now: Snapshot) -> None:
        self._snapshot = None
        if before is None:
            self.ready.emit()
            return
        if now.run_id != before.run_id:
            self.tester.start_over()
            self.show_present()
        if now.project is not before.project:
            if self.selection is not None:
                layer = now.layout.layers.get(self.selection.layer)
                if layer is None or (self.selection.unit or 0) >= layer.count:
                    self.select(None)
            self.project_changed.emit()
        self._invalidate()
        if now.divergence and before.run_id == now.run_id and not before.divergence:
            self.notify(now.divergence, failure=True)
        elif before.divergence and not now.divergence:
            self.outdated.emit(before.divergence)
