"""All of a session's background work: analyses, batches, sweeps, and reading or writing files."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject

from plusphase_app.session.priority import BRIEF_REST_SECONDS, REST_SECONDS, giving_way
from plusphase_app.session.worker import Command, Failed, Mailbox, Worker

if TYPE_CHECKING:
    from plusphase_app.session.run_state import RunState

MOST_COPIES = 4
"""How many tasks may hold a copy of the simulation at once. Of a large network, only one may."""

Result = TypeVar("Result")


@dataclass(eq=False)
class Task:
    """What a task's `work` is handed."""

    cancel: threading.Event = field(default_factory=threading.Event)
    """Long work ends early once this is set."""
    fetched: Any = None
    """What `fetch` took from the worker."""
    report: Callable[[Any], None] = lambda _: None
    """Hands a partial result to `progress`."""
    dropped: bool = False
    """Whether none of its callbacks is to be called any more."""


@dataclass(eq=False)
class _Entry:
    task: Task
    work: Callable[[Task], Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object]
    fetch: Callable[[RunState], Any] | None
    still_useful: Callable[[], bool]


class Tasks:
    """Runs each task on a thread, one at a time under each key, and calls back on the window's."""

    def __init__(self, mailbox: Mailbox, worker: Worker) -> None:
        self._mailbox, self._worker = mailbox, worker
        self._waiting: dict[Hashable, _Entry] = {}
        self._running: dict[Hashable, _Entry] = {}
        self._owners: set[QObject] = set()
        self.threads: list[threading.Thread] = []

    @property
    def keys(self) -> list[Hashable]:
        """The keys of the tasks that have yet to end."""
        return [*self._waiting, *self._running]

    def start(
        self,
        key: Hashable,
        work: Callable[[Task], Result],
        done: Callable[[Result], object],
        *,
        failed: Failed | None = None,
        progress: Callable[[Any], object] = lambda _: None,
        fetch: Callable[[RunState], object] | None = None,
        still_useful: Callable[[], bool] = lambda: False,
    ) -> Task:
        """Run `work`, which must not touch widgets, and give its result to `done`.

        A failure becomes a notice, unless `failed` takes the message. `fetch` runs first, on the
        worker, to copy what the work needs of the simulation. A newer task under the same key
        drops this one, unless this one has begun and is `still_useful`. If the key is a Qt object,
        such as a view, its deletion drops the task too.
        """
        if isinstance(key, QObject) and key not in self._owners:
            self._owners.add(key)
            key.destroyed.connect(lambda: self.drop(key))
        if (older := self._running.get(key)) and not older.still_useful():
            self.drop(key)
        task = Task()
        task.report = lambda part: self._mailbox.post(lambda: task.dropped or progress(part))
        on_failure = self._mailbox.on_failure(failed)
        self._waiting[key] = _Entry(task, work, done, on_failure, fetch, still_useful)
        self._begin_next()
        return task

    def drop(self, key: Hashable) -> None:
        """Cancel the tasks under this key, and call none of their callbacks."""
        self._waiting.pop(key, None)
        if entry := self._running.get(key):
            entry.task.dropped = True
            entry.task.cancel.set()

    def close(self) -> None:
        for key in self.keys:
            self.drop(key)

    def _begin_next(self) -> None:
        for key, entry in list(self._waiting.items()):
            if key not in self._running and (entry.fetch is None or self._has_room_for_a_copy()):
                self._running[key] = self._waiting.pop(key)
                self._begin(key, entry)

    def _has_room_for_a_copy(self) -> bool:
        copies = sum(entry.fetch is not None for entry in self._running.values())
        return copies < (1 if self._worker.present.is_large else MOST_COPIES)

    def _begin(self, key: Hashable, entry: _Entry) -> None:
        task = entry.task

        def finish(callback: Callable[[Any], object], result: object) -> None:
            del self._running[key]
            task.fetched = None
            self._begin_next()
            if not task.dropped:
                callback(result)

        def work() -> None:
            training = self._worker.is_ready and self._worker.present.snapshot.running
            try:
                with giving_way(REST_SECONDS if training else BRIEF_REST_SECONDS):
                    result = None if task.dropped else entry.work(task)
            except Exception as error:
                self._mailbox.post(finish, entry.failed, error)
            else:
                self._mailbox.post(finish, entry.done, result)

        def spawn(fetched: object = None) -> None:
            task.fetched = fetched
            thread = threading.Thread(target=work, name="plusphase-task", daemon=True)
            self.threads = [*(each for each in self.threads if each.is_alive()), thread]
            thread.start()

        if entry.fetch is None:
            spawn()
        else:
            self._worker.send(Command(entry.fetch, spawn, lambda e: finish(entry.failed, e)))
