"""Which moment is on show: the present, the past, or a cycle of a test."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from plusphase_app.session.snapshot import Moment, Snapshot

if TYPE_CHECKING:
    from plusphase.network.frame import Frame
    from plusphase.simulation.log import Log
    from plusphase.simulation.simulation import Simulation

TICK_MS = 30
PLAY_SECONDS = {"cycles": 4.0, "trials": 1.5, "watch": 1.0, "full": 0.0}
"""How long a test's cycles take to play, at each pace."""
SLOWEST_FRAME_SECONDS = 0.25


@dataclass(frozen=True)
class Past:
    """The end of an earlier epoch, replayed."""

    sim: Simulation
    reel: tuple[Moment, ...]
    read_trial_log: Callable[[], Log]


class Playback(QObject):
    def __init__(self, moved: Callable[[], None], parent: QObject) -> None:
        super().__init__(parent)
        self._moved = moved
        self.present: tuple[Moment, ...] = ()
        self.past: Past | None = None
        self.test: tuple[Moment, ...] = ()
        self._position: float | None = None
        """None follows the reel's end."""
        self._stride = 0.0
        self._timer = QTimer(self, interval=TICK_MS)
        self._timer.timeout.connect(self._tick)

    @property
    def _training(self) -> tuple[Moment, ...]:
        return self.past.reel if self.past else self.present

    @property
    def reel(self) -> tuple[Moment, ...]:
        """The moments that the cycle scrubber goes through."""
        return self.test or self._training

    @property
    def position(self) -> int:
        last = len(self.reel) - 1
        return last if self._position is None else min(int(self._position), last)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def seek(self, position: int | None) -> None:
        self._timer.stop()
        at_end = position is None or position >= len(self.reel) - 1
        self._position = None if position is None or at_end else max(position, 0)
        self._moved()

    def pause(self) -> None:
        self._timer.stop()

    def go_to(self, past: Past | None) -> None:
        self.past, self.test = past, ()
        self.seek(None)

    def play(self, frames: Sequence[Frame], seconds: float) -> None:
        base = self._training[-1]
        self.test = tuple(
            replace(base, frame=frame, cycles=tuple(frames[: i + 1]))
            for i, frame in enumerate(frames)
        )
        seconds = min(seconds, (len(frames) - 1) * SLOWEST_FRAME_SECONDS)
        self.seek(0 if seconds > 0 else None)
        if seconds > 0:
            self._stride = len(frames) * TICK_MS / 1000 / seconds
            self._timer.start()

    def _tick(self) -> None:
        self._position = (self._position or 0) + self._stride
        if self._position >= len(self.reel) - 1:
            self.seek(None)
        else:
            self._moved()

    def shown(self, present: Snapshot) -> Snapshot:
        snapshot = replace(present, moment=self.reel[self.position])
        if self.past:
            sim, log = self.past.sim, self.past.read_trial_log
            snapshot = replace(snapshot, epoch=sim.epoch, trials=sim.trials, read_trial_log=log)
        if self.test:
            return replace(snapshot, showing="test")
        if self.past or self._position is not None:
            undone = sum(each.frame.trial_is_over for each in self.reel[self.position + 1 :])
            return replace(snapshot, showing="past", trials=snapshot.trials - undone)
        return snapshot
