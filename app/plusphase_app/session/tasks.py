"""Read-only work on threads of its own, where newer work under a key makes the older stale."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from plusphase_app.session.worker import Mailbox

MOST_AT_ONCE = 4


@dataclass(eq=False)
class Question:
    prepare: Callable[[Callable[[Any], None], Callable[[Exception], None]], None]
    """Called when its turn comes, to fetch what `compute` takes, or else to fail."""
    compute: Callable[[Any], Any]
    answered: Callable[[Any], object]
    failed: Callable[[Exception], object]
    still_useful: Callable[[], bool] = lambda: False
    """Whether to deliver its answer although a newer question waits."""
    dropped: bool = False


class Questions:
    def __init__(self, mailbox: Mailbox) -> None:
        self._mailbox = mailbox
        self._waiting: dict[Hashable, Question] = {}
        self._under_way: dict[Hashable, Question] = {}
        self.threads: list[threading.Thread] = []
        self.most_at_once = MOST_AT_ONCE

    @property
    def keys(self) -> list[Hashable]:
        return [*self._waiting, *self._under_way]

    def ask(self, key: Hashable, question: Question) -> None:
        if (older := self._under_way.get(key)) and not older.still_useful():
            older.dropped = True
        self._waiting[key] = question
        self._start_next()

    def drop(self, key: Hashable) -> None:
        self._waiting.pop(key, None)
        if key in self._under_way:
            self._under_way[key].dropped = True

    def close(self) -> None:
        for key in self.keys:
            self.drop(key)

    def _start_next(self) -> None:
        for key in [key for key in self._waiting if key not in self._under_way]:
            if len(self._under_way) < self.most_at_once:
                self._start(key, self._waiting.pop(key))

    def _start(self, key: Hashable, question: Question) -> None:
        def finish(callback: Callable[[Any], object], result: object) -> None:
            del self._under_way[key]
            self._start_next()
            if not question.dropped:
                callback(result)

        def compute(subject: object) -> None:
            try:
                answer = None if question.dropped else question.compute(subject)
            except Exception as error:
                self._mailbox.post(finish, question.failed, error)
            else:
                self._mailbox.post(finish, question.answered, answer)

        def begin(subject: object) -> None:
            thread = threading.Thread(None, compute, "plusphase-question", (subject,), daemon=True)
            self.threads = [*(each for each in self.threads if each.is_alive()), thread]
            thread.start()

        self._under_way[key] = question
        question.prepare(begin, lambda error: finish(question.failed, error))
