"""The Test and Test Trial buttons: which environment they use, and the latest result."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from plusphase.errors import choose
from plusphase_app.session.playback import Playback, Trace
from plusphase_app.session.snapshot import Tested
from plusphase_app.session.worker import Worker

if TYPE_CHECKING:
    from plusphase.network.frame import Frame
    from plusphase.project.project import Project
    from plusphase.simulation.outcome import Outcome
    from plusphase.simulation.simulation import Simulation


class Tester(QObject):
    environment_changed = Signal()
    finished = Signal(str)
    """There is a new `tested`, which this message sums up."""

    def __init__(self, worker: Worker, playback: Playback, parent: QObject) -> None:
        super().__init__(parent)
        self._worker, self._playback = worker, playback
        self._environment: str | None = None
        self._next_event = 0
        self.tested: Tested | None = None

    @property
    def environment(self) -> str:
        """The environment to test: at first, the training's."""
        return self._environment_of(self._worker.present.snapshot.project)

    def _environment_of(self, project: Project) -> str:
        spec, chosen = project.spec, self._environment
        return chosen if chosen and chosen in spec.environments else spec.training_environment

    def set_environment(self, name: str) -> None:
        known = self._worker.present.snapshot.project.spec.environments
        self._environment, self._next_event = choose("environment", name, known), 0
        self.environment_changed.emit()

    def test(self) -> None:
        """Stop training, and test every event of `environment`."""

        def work(sim: Simulation) -> tuple[str, Outcome]:
            name = self._environment_of(sim.project)
            return name, sim.test(name)

        def done(result: tuple[str, Outcome]) -> None:
            (name, outcome), shown = result, self._playback.shown()
            self.tested = Tested(name, outcome, shown.weights_version)
            totals = ", ".join(f"{key} {value:.4g}" for key, value in outcome.totals.items())
            diverged = " This network has diverged." * bool(shown.provenance.get("outcome"))
            message = f"Tested {len(outcome.order)} events of {name}.{diverged} {totals}"
            self.finished.emit(message.strip())

        self._worker.stop_if_training()
        self._playback.with_copy("test", work, done, None, still_useful=lambda: False)

    def next_trial(self) -> Trace:
        """The test of the next event of `environment`, cycle by cycle."""
        index, self._next_event = self._next_event, self._next_event + 1

        def trace(sim: Simulation) -> list[Frame]:
            events = sim.events(self._environment_of(sim.project))
            return sim.trace(events, index % len(events))

        return trace
