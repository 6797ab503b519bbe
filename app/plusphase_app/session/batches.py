"""Batch Run, Compare and What if: many runs in the background, shown as they arrive."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from plusphase_app.session.setting_words import setting_text
from plusphase_app.session.snapshot import BatchKind, BatchResults
from plusphase_app.session.tasks import Task, Tasks
from plusphase_app.session.worker import Command, Worker

if TYPE_CHECKING:
    from plusphase.project.project import Project
    from plusphase.runs.batch import Batch, Run

WHAT_IF_RUNS = 3
MOST_EARLIER = 3
Variants = Callable[["Project"], Mapping[str, "Project"]]


class Batches(QObject):
    """Starting one stops the one before, and training. The network on show is left alone."""

    changed = Signal()
    dismissed = Signal()
    """The results have left the graph."""
    failed = Signal(str)

    def __init__(self, worker: Worker, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self._worker, self._tasks = worker, tasks
        self._kind: BatchKind | None = None
        self.latest: BatchResults | None = None
        self.on_show = False
        self.running = False

    def run(self) -> None:
        """`training.runs` runs, from the present seed up."""
        self._start("batch", "", lambda project: {"Batch Run": project})

    def compare(self, name: str) -> None:
        """A batch for each option of a choice, over the same seeds."""

        def variants(project: Project) -> dict[str, Project]:
            return {each: project.set({name: each}) for each in project.parameter(name).options}

        self._start("compare", name, variants)

    def what_if(self, name: str, value: object) -> None:
        """A small batch with one setting changed, beside one under the present settings."""

        def variants(project: Project) -> dict[str, Project]:
            both = project, project.set({name: value})
            return {f"{name} = {setting_text(each[name])}": each for each in both}

        self._start("what_if", name, variants, WHAT_IF_RUNS)

    def show(self, results: BatchResults) -> None:
        """Show runs that were made elsewhere."""
        self._kind, self.on_show = results.kind, True
        self._arrived(results)

    def end_what_if(self) -> None:
        self._worker.then(lambda: self.dismiss() if self._kind == "what_if" else None)

    def stop(self) -> None:
        """Keep the runs that have arrived, and make no more."""
        self._tasks.drop(self)
        self.running = False
        if self.latest is not None and not self.latest.finished:
            self._arrived(results := replace(self.latest, finished=True))
            # A What if follows a drag, and its graph says enough.
            for name, batch in results.batches.items():
                if batch.diverged and results.kind != "what_if":
                    self.failed.emit(f"{name}: {batch.divergence}")

    def dismiss(self) -> None:
        """Stop, and take the results out of the graph."""
        self.stop()
        if self.on_show:
            self.on_show = False
            self.dismissed.emit()
            self.changed.emit()

    def _start(self, kind: BatchKind, name: str, variants: Variants, runs: int = 0) -> None:
        def start(_: object) -> None:
            self.stop()
            present = self._worker.present
            project, seed = present.snapshot.project, present.snapshot.seed
            seeds = range(seed, seed + (runs or project.spec.training.runs))
            before = self.latest if self.latest and self.latest.kind == kind else None
            jobs = 1 if present.is_large else None
            self._kind, self.running, self.on_show = kind, True, True
            self._tasks.start(
                self,
                lambda task: _train(task, kind, name, variants(project), seeds, jobs, before),
                lambda _: self.stop(),
                failed=self._fail,
                progress=self._arrived,
            )

        self._worker.send(Command(lambda state: state.stop(), start, key=self, trains=True))

    def _arrived(self, results: BatchResults) -> None:
        self.latest = results
        self.changed.emit()

    def _fail(self, message: str) -> None:
        self.failed.emit(message)
        self.stop()


def _train(
    task: Task,
    kind: BatchKind,
    parameter: str,
    projects: Mapping[str, Project],
    seeds: range,
    jobs: int | None,
    before: BatchResults | None,
) -> None:
    """Make the runs that `before` lacks, and report the results after each."""
    from plusphase.runs.batch import Batch, run_each

    earlier = _earlier(before, *projects.values()) if kind == "batch" else ()
    before = before if kind == "what_if" else None
    batches = {
        label: Batch(project, _known_runs(before, project, seeds))
        for label, project in projects.items()
    }
    # Seed by seed, so that every curve appears early.
    plan = [
        (label, seed)
        for place, seed in enumerate(seeds)
        for label in projects
        if place >= len(batches[label].runs)
    ]
    results = BatchResults(kind, parameter, batches, len(seeds) * len(projects), earlier=earlier)
    if before is None or not plan:  # What if's curves stay until there are new ones
        task.report(results)
    each = ((projects[label], seed) for label, seed in plan)
    runs = run_each(each, jobs, cancel=task.cancel, count=len(plan))
    for run, (label, _) in zip(runs, plan, strict=False):
        grown = Batch(projects[label], (*results.batches[label].runs, run))
        results = replace(results, batches={**results.batches, label: grown})
        task.report(results)


def _earlier(results: BatchResults | None, project: Project) -> tuple[Batch, ...]:
    """The Batch Runs to keep beside a new one: those that differ from it in settings alone."""

    from plusphase.simulation.provenance import settings_text
    from plusphase_app.session.description import OF_BATCHES

    def settings(each: Project) -> dict[str, object]:
        return {**json.loads(settings_text(each)), OF_BATCHES: None}

    batches = (*results.earlier, *results.batches.values()) if results else ()
    alike = [each for each in batches if each.runs and each.project.data == project.data]
    others = [each for each in alike if settings(each.project) != settings(project)]
    return tuple(others[-MOST_EARLIER:])


def _known_runs(results: BatchResults | None, project: Project, seeds: range) -> Sequence[Run]:
    """The runs that have already been made of this very project."""
    for batch in results.batches.values() if results else ():
        if batch.project == project and batch.runs and batch.runs[0].seed == seeds[0]:
            return batch.runs
    return ()
