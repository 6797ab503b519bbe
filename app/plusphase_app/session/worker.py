"""The thread that owns the simulation, and the way back from any thread to the window's."""

from __future__ import annotations

import logging
import queue
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt, Signal

from plusphase.errors import PlusphaseError
from plusphase_app.session.priority import giving_way, window_at_work

if TYPE_CHECKING:
    from plusphase_app.session.run_state import Report, RunState
    from plusphase_app.session.snapshot import Snapshot

Failed = Callable[[str], object]


def explain(error: BaseException) -> str:
    """A failure as a notice. One that is no mistake of the user's is also logged in full."""
    if isinstance(error, PlusphaseError):
        return str(error)
    logging.getLogger("plusphase").error("Unexpected failure", exc_info=error)
    cause = "not enough memory" if isinstance(error, MemoryError) else repr(error)
    return f"That did not work ({cause}). Your work is kept."


class Mailbox(QObject):
    """Runs on the window's thread what other threads post."""

    _posted = Signal()

    def __init__(self, failed: Callable[[Exception], None]) -> None:
        super().__init__()
        self.failed = failed
        self.closed = False
        self._calls: deque[Callable[[], object]] = deque()
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def post(self, call: Callable[..., object], *arguments: object) -> None:
        if not self.closed:
            self._calls.append(partial(call, *arguments))
            self._posted.emit()

    def on_failure(self, failed: Failed | None) -> Callable[[Exception], object]:
        """What to call with an error: `failed` gets its message, or else it becomes a notice."""
        return self.failed if failed is None else lambda error: failed(explain(error))

    def _deliver(self) -> None:
        with window_at_work():
            call = self._calls.popleft()
            if not self.closed:
                try:
                    call()
                except Exception as error:
                    self.failed(error)


@dataclass(eq=False)
class Command:
    work: Callable[[RunState], Any] | None
    """Runs on the worker. Without it, `done` only waits its turn."""
    done: Callable[[Any], object] | None = None
    failed: Callable[[Exception], object] | None = None
    key: object = None
    """A waiting command gives way to the next if that has the same key."""
    trains: bool = False
    """Whether Stop takes it back while it waits."""


class Worker:
    """Takes commands one at a time, in order, and trains in between.

    The next command is sent only when the window has heard the result of the last, so the undo
    stack and the simulation never disagree.
    """

    def __init__(
        self,
        make: Callable[[], RunState],
        mailbox: Mailbox,
        reported: Callable[[Snapshot | None, Snapshot], None],
    ) -> None:
        self._mailbox, self._reported = mailbox, reported
        self._present: Report | None = None
        self._waiting: deque[Command] = deque()
        self._sent = False
        self._inbox: queue.SimpleQueue[Command | None] = queue.SimpleQueue()
        self._latest: deque[Report] = deque(maxlen=1)
        self._replaying = False
        self._state: RunState
        self.thread = threading.Thread(
            target=self._serve, args=(make,), name="plusphase-worker", daemon=True
        )
        self.thread.start()

    @property
    def is_ready(self) -> bool:
        return self._present is not None

    @property
    def present(self) -> Report:
        """The latest report that has reached the window's thread."""
        assert self._present is not None, "the session is not ready"
        return self._present

    @property
    def busy(self) -> bool:
        return self._sent or bool(self._waiting) or self._replaying

    @property
    def has_news(self) -> bool:
        return bool(self._latest)

    def send(self, command: Command, first: bool = False) -> None:
        if first:
            self._waiting.appendleft(command)
        elif command.key is not None and self._waiting and self._waiting[-1].key == command.key:
            self._waiting[-1] = command
        else:
            self._waiting.append(command)
        self._send_next()

    def then(self, call: Callable[[], object]) -> None:
        """Call this on the window's thread, once the commands sent so far have taken effect."""
        self.send(Command(None, lambda _: call()))

    def stop_training(self) -> None:
        self._waiting = deque(each for each in self._waiting if not each.trains)
        self.send(Command(lambda state: state.stop()), first=True)

    def stop_if_training(self) -> None:
        if self.present.snapshot.running:
            self.stop_training()

    def close(self) -> None:
        self._waiting.clear()
        self._inbox.put(None)

    def last_state(self) -> RunState:
        """After `close`, all that it owned. This waits for the thread, so call it on another's."""
        self.thread.join()
        return self._state

    def _send_next(self) -> None:
        if self._waiting and not self._sent:
            self._sent = True
            self._inbox.put(self._waiting.popleft())

    def _finished(self, callback: Callable[[Any], object] | None, result: object) -> None:
        try:
            self._collect()
            if callback is not None:
                callback(result)
        finally:
            self._sent = False
            self._send_next()

    def _collect(self) -> None:
        if self._latest and (report := self._latest.pop()) is not self._present:
            before, self._present = self._present, report
            self._reported(before.snapshot if before else None, report.snapshot)

    def _publish(self, report: Report) -> None:
        self._latest.append(report)
        self._mailbox.post(self._collect)

    def _serve(self, make: Callable[[], RunState]) -> None:
        try:
            self._state = state = make()
            state.publish = self._publish
            self._publish(state.report())
        except Exception as error:
            self._mailbox.post(self._mailbox.failed, error)
            return
        rest = 0.0
        while True:
            try:
                command = self._inbox.get(timeout=rest if state.requests else None)
            except queue.Empty:
                rest = self._train(state)
            else:
                if command is None:
                    return
                self._execute(state, command)
                rest = 0
            if not state.requests and self._inbox.empty():
                self._fill_gap(state)

    def _execute(self, state: RunState, command: Command) -> None:
        try:
            result, callback = command.work and command.work(state), command.done
            self._latest.append(state.report())
        except Exception as error:
            result, callback = error, command.failed or self._mailbox.failed
        self._replaying = state.recorder.has_gap and not state.requests
        self._mailbox.post(self._finished, callback, result)

    def _train(self, state: RunState) -> float:
        rest = 0.0
        try:
            rest = state.work()
        except Exception as error:
            state.stop()
            self._mailbox.post(self._mailbox.failed, error)
        self._replaying = state.recorder.has_gap and not state.requests
        self._publish(state.report())
        return rest

    def _fill_gap(self, state: RunState) -> None:
        if state.recorder.has_gap:
            try:
                with giving_way():
                    state.fill_gap(wanted=self._inbox.empty)  # a command goes first
            except Exception as error:
                state.recorder.has_gap = False
                self._mailbox.post(self._mailbox.failed, error)
            self._publish(state.report())
        self._replaying = state.recorder.has_gap and not state.requests
