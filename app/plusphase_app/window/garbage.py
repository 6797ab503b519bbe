"""Collecting garbage on the window's thread only.

Python's collector runs on whichever thread happens to allocate, and a Qt object must not be
destroyed on another thread than its own. Left to itself it would also walk all of Numba's
objects every so often, which is a visible pause.
"""

import gc
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

INTERVAL_MS = 200


class GarbageCollector(QTimer):
    def __init__(self, parent: QObject, is_busy: Callable[[], bool]) -> None:
        super().__init__(parent, interval=INTERVAL_MS)
        self.timeout.connect(self._collect)
        self._is_busy = is_busy
        self._has_frozen = False
        self.start()

    def freeze_once(self) -> None:
        """What exists once the first project is open is mostly libraries, which never go."""
        if not self._has_frozen:
            self._has_frozen = True
            gc.freeze()

    def _collect(self) -> None:
        due = [count > most for count, most in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if due[0]:
            can_pause = self._has_frozen and not self._is_busy()
            gc.collect(2 if due[2] and can_pause else int(due[1]))
