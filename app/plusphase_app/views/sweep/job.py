"""A sweep running on a thread of its own, which the window looks in on."""

import threading
from dataclasses import dataclass, field
from pathlib import Path

from plusphase.project.project import Project
from plusphase.runs.sweeps.grid import Grid
from plusphase.runs.sweeps.results import Sweep
from plusphase.runs.sweeps.running import fill


@dataclass(eq=False)
class Job:
    project: Project
    vary: dict[str, str]
    runs: int
    seed: int
    jobs: int | None
    out: Path | None
    sweep: Sweep | None = None
    """Set once the values are checked. One given here goes on from where it was stopped."""
    error: Exception | None = None
    cancel: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        self.thread = threading.Thread(target=self._work, name="plusphase-sweep", daemon=True)
        self.thread.start()

    def _work(self) -> None:
        try:
            sweep = self.sweep or Sweep(Grid.of(self.project, self.vary, self.runs, self.seed))
            sweep.estimate()  # loads SciPy here, where the window does not wait for it
            self.sweep = sweep
            fill(self.sweep, out=self.out, jobs=self.jobs, cancel=self.cancel)
        except Exception as error:
            self.error = error
