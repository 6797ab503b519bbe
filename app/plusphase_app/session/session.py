"""An open project, as the window and its views drive it.

`SessionCore` has the general commands that views use: `apply`, `set`, `change`, `ask`, `show`,
`select` and `notify`. `Session` adds those behind the toolbar's buttons.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from plusphase.errors import choose
from plusphase_app.session.batches import Kind
from plusphase_app.session.core import SessionCore
from plusphase_app.session.paces import PACES, STEP_LEVELS
from plusphase_app.session.playback import Past
from plusphase_app.session.snapshot import BatchResults, Tested
from plusphase_app.session.tasks import Question
from plusphase_app.session.worker import Command

if TYPE_CHECKING:
    from plusphase.network.frame import Frame
    from plusphase.project.project import Project
    from plusphase.simulation.outcome import Outcome
    from plusphase.simulation.simulation import Simulation
    from plusphase_app.session.run_state import Memento, Report, RunState

WHAT_IF_RUNS = 3


class Session(SessionCore):
    options_changed = Signal()
    """The pace, the step level or the environment to test has changed."""
    moved_on = Signal()
    """A study has left the graph."""
    outdated = Signal(str)
    """A notice is no longer true."""

    step_level = "trial"
    _environment: str | None = None
    _next_event = 0

    def _reported(self, report: Report) -> None:
        before, now = self._report and self._report.snapshot, report.snapshot
        super()._reported(report)
        if now.divergence and before and before.run_id == now.run_id and not before.divergence:
            self.notify(now.divergence, failure=True)
        elif before and before.divergence and not now.divergence:
            self.outdated.emit(before.divergence)

    def _study_arrived(self, study: BatchResults) -> None:
        super()._study_arrived(study)
        # A What if follows a drag, and its graph says enough.
        if study.finished and study.kind != "what_if":
            for name, batch in study.batches.items():
                if batch.diverged:
                    self.notify(f"{name}: {batch.divergence}", failure=True)

    def set_pace(self, pace: str) -> None:
        """One of `PACES`: cycles, trials, watch or full."""
        self.pace = chosen = choose("pace", pace, PACES)
        self._worker.send(Command(lambda state: setattr(state, "pace", chosen)))
        self.options_changed.emit()

    def set_step_level(self, level: str) -> None:
        self.step_level = choose("step level", level, STEP_LEVELS)
        self.options_changed.emit()

    @property
    def environment(self) -> str:
        """The environment that Test uses: at first, the training's."""
        return self._environment_of(self.project)

    def set_environment(self, name: str) -> None:
        self._environment = choose("environment", name, self.project.spec.environments)
        self._next_event = 0
        self.options_changed.emit()

    def init(self, same_seed: bool = False, seed: int | None = None) -> None:
        """Start a new run: with the next seed, the same one, or the one given."""

        def work(state: RunState) -> Memento:
            following = state.sim.seed + (not same_seed)
            return state.restart(state.sim.project, following if seed is None else seed)

        self._move_on()
        self._undoable(work, "Init")

    def run(self) -> None:
        """Train at the chosen pace. After a finished run, start the next."""
        self._train("run", is_step=False)

    def step(self, level: str | None = None) -> None:
        self._train(choose("step level", level or self.step_level, STEP_LEVELS), is_step=True)

    def _train(self, level: str, is_step: bool) -> None:
        if is_step and self._recording and self.present.snapshot.done and not self.working:
            self.notify("That run was over, so this is the next. Undo goes back to it.")
        self._move_on()
        self._undoable(lambda state: state.train(level, is_step), "Next run", trains=True)

    def _move_on(self) -> None:
        self._leave_study()
        self.show_present()

    def _leave_study(self) -> None:
        self._studies.stop()
        if self._study_is_current:
            self._study_is_current = False
            self.moved_on.emit()

    def stop(self) -> None:
        self._halt()
        self._studies.stop()
        self.playback.pause()
        self._invalidate()

    def test(self) -> None:
        """Answer every event of `environment`. The result is the snapshot's `tested`."""

        def tested(result: tuple[str, Outcome]) -> None:
            name, outcome = result
            self._tested = Tested(name, outcome, self.snapshot.weights_version)
            self._invalidate()
            totals = ", ".join(f"{key} {value:.4g}" for key, value in outcome.totals.items())
            diverged = " This network has diverged." * bool(self.snapshot.provenance.get("outcome"))
            self.notify(f"Tested {len(outcome.order)} events of {name}.{diverged} {totals}".strip())

        def work(sim: Simulation) -> tuple[str, Outcome]:
            name = self._environment_of(sim.project)
            return name, sim.test(name)

        self._halt_run()
        self.ask("test", work, tested)

    def test_trial(self) -> None:
        """Show the test of the next event of `environment`, cycle by cycle."""
        index, self._next_event = self._next_event, self._next_event + 1

        def trace(sim: Simulation) -> list[Frame]:
            events = sim.events(self._environment_of(sim.project))
            return sim.trace(events, index % len(events))

        self.show(trace)

    def _environment_of(self, project: Project) -> str:
        spec, chosen = project.spec, self._environment
        return chosen if chosen and chosen in spec.environments else spec.training_environment

    def load_weights(self, name: str | Path) -> None:
        """Start a run from a file, or from weights that the project ships, under their settings."""

        def load(state: RunState) -> Memento:
            from plusphase.simulation.simulation import Simulation

            project, seed = state.sim.project, state.sim.seed
            if isinstance(name, str) and (shipped := project.spec.weights.get(name)):
                sim, content = (
                    Simulation(project.set(shipped.settings), seed),
                    project.files[shipped.file],
                )
                return state.begin(sim.read_weights(content, shipped.file, keep_settings=False))
            return state.begin(Simulation(project, seed).load_weights(name, keep_settings=False))

        loaded = partial(self.notify, f"Loaded {Path(name).name}.")
        self._move_on()
        self._undoable(load, "Load weights", done=loaded if self._recording else None)

    def save_weights(self, path: Path) -> None:
        """Save the weights of the epoch on show, where the user chose in a dialog."""
        self.write(path, lambda sim: sim.save_weights(path, replace=True))

    def write(self, path: Path, save: Callable[[Simulation], object]) -> None:
        """Write a file in the background. The project is not closed meanwhile."""
        self.ask(path, save, lambda _: self.notify(f"Saved {path.name}."))

    @property
    def is_writing(self) -> bool:
        return any(isinstance(key, Path) for key in self._questions.keys)

    def batch_run(self) -> None:
        """`training.runs` runs, from the present seed up. The network on show is left alone."""
        self._study_of("batch", "", lambda project: {"Batch Run": project})

    def compare(self, name: str) -> None:
        """A batch for each option of a choice, over the same seeds."""

        def variants(project: Project) -> dict[str, Project]:
            return {each: project.set({name: each}) for each in project.parameter(name).options}

        self._study_of("compare", name, variants)

    def what_if(self, name: str, value: object) -> None:
        """A small batch with one setting changed, beside one under the present settings."""

        def variants(project: Project) -> dict[str, Project]:
            both = project, project.set({name: value})
            return {f"{name} = {shown(each[name])}": each for each in both}

        self._study_of("what_if", name, variants, WHAT_IF_RUNS)

    def end_what_if(self) -> None:
        def end(_: object) -> None:
            if self._studies.kind == "what_if":
                self._leave_study()
            self._invalidate()

        self._worker.send(Command(None, end))

    def _study_of(
        self,
        kind: Kind,
        name: str,
        variants: Callable[[Project], dict[str, Project]],
        runs: int | None = None,
    ) -> None:
        def start(_: object) -> None:
            project, seed = self.project, self.present.snapshot.seed
            seeds = range(seed, seed + (runs or project.spec.training.runs))
            self._studies.start(kind, name, lambda: variants(project), seeds, self.present.is_large)
            self._study_is_current = True

        self._worker.send(
            Command(lambda state: state.stints.clear(), start, key="study", trains=True)
        )

    def scrub_epoch(self, epoch: int) -> None:
        """Show the end of an earlier epoch, weights and all. The latest one is the present."""
        history, self._shown = self.present.history, None
        if epoch >= self.present.snapshot.epoch or history.first_epoch is None:
            self.show_present()
            return

        def replay(first: int) -> Past | None:
            from plusphase_app.session.recorder import trial_log_reader

            made = history.replay_epoch(max(epoch, first), lambda: not question.dropped)
            if made is None:
                return None
            return Past(made.sim, tuple(made.reel), trial_log_reader(made.sim))

        self._halt_run()
        self.drop("show")
        question = Question(
            lambda begin, _: begin(history.first_epoch),
            replay,
            self.playback.go_to,
            self.fail,
            still_useful=lambda: True,  # so that the picture follows a drag
        )
        self._questions.ask("past", question)

    def scrub_cycle(self, position: int) -> None:
        """Show one of the moments of `playback.reel`."""
        self._halt_run()
        self.playback.seek(position)


def shown(value: object) -> str:
    """A setting as the user would type it."""
    return "auto" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
