"""Batch Run, Compare and What if: many runs in the background, reported as they arrive."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from plusphase_app.session.snapshot import BatchResults
from plusphase_app.session.worker import Mailbox

if TYPE_CHECKING:
    from plusphase.project.project import Project
    from plusphase.runs.batch import Run

Kind = Literal["batch", "compare", "what_if"]
Variants = Callable[[], Mapping[str, "Project"]]


class Studies:
    """One study at a time: starting another stops the one before."""

    def __init__(self, mailbox: Mailbox, arrived: Callable[[BatchResults], None]) -> None:
        self._mailbox, self._arrived = mailbox, arrived
        self._cancel = threading.Event()
        self._latest: BatchResults | None = None
        self._ended: BatchResults | None = None
        self.threads: list[threading.Thread] = []
        self.running = False
        self.kind: Kind | None = None

    def start(
        self, kind: Kind, parameter: str, variants: Variants, seeds: range, one_at_a_time: bool
    ) -> None:
        self.stop()
        before = self._ended if kind == self.kind == "what_if" else None
        self._cancel = cancel = threading.Event()
        self.running, self.kind = True, kind
        # One core is left to the window.
        jobs = 1 if one_at_a_time else max((os.cpu_count() or 1) - 1, 1)

        def work() -> None:
            from plusphase.runs.batch import Batch, run_each

            try:
                projects = variants()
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
                study = BatchResults(kind, parameter, batches, len(seeds) * len(projects))
                if before is None or not plan:  # What if's curves stay until there are new ones
                    self._mailbox.post(self._report, cancel, study)
                each = ((projects[label], seed) for label, seed in plan)
                for run, (label, _) in zip(run_each(each, jobs, cancel=cancel), plan, strict=False):
                    grown = Batch(projects[label], (*study.batches[label].runs, run))
                    study = replace(study, batches={**study.batches, label: grown})
                    self._mailbox.post(self._report, cancel, study)
            except Exception as error:
                self._mailbox.post(self._mailbox.failed, error)
            self._mailbox.post(self._end, cancel)

        thread = threading.Thread(target=work, name="plusphase-study", daemon=True)
        self.threads = [*(each for each in self.threads if each.is_alive()), thread]
        thread.start()

    def stop(self) -> None:
        self._cancel.set()
        self._end(self._cancel)

    def _report(self, cancel: threading.Event, study: BatchResults) -> None:
        if cancel is self._cancel and self.running:
            self._latest = study
            self._arrived(study)

    def _end(self, cancel: threading.Event) -> None:
        if cancel is self._cancel:
            self.running = False
            study, self._latest = self._latest, None
            if study is not None:
                self._ended = replace(study, finished=True)
                self._arrived(self._ended)


def _known_runs(study: BatchResults | None, project: Project, seeds: range) -> Sequence[Run]:
    """The runs that an earlier study has already made of this very project."""
    for batch in study.batches.values() if study else ():
        if batch.project == project and batch.runs and batch.runs[0].seed == seeds[0]:
            return batch.runs
    return ()
