"""The page shown while a project opens."""

import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QVBoxLayout

from plusphase_app.widgets.labels import label

COMPILING_AFTER_SECONDS = 2.5


class OpeningPage(QFrame):
    """Shows progress, since a first start compiles the algorithm, which takes a while."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("page")
        self._title, self.detail = label(look="title"), label(look="muted")
        self._started = 0.0
        bar = QProgressBar(maximum=0, textVisible=False)
        bar.setFixedWidth(320)
        column = QVBoxLayout(self)
        column.setSpacing(14)
        column.addStretch()
        self.detail.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for widget in (self._title, bar, self.detail):
            column.addWidget(widget, 0, Qt.AlignmentFlag.AlignHCenter)
        column.addStretch()
        self._timer = QTimer(self, interval=250)
        self._timer.timeout.connect(self._count)

    def begin(self, name: str) -> None:
        self._title.setText(f"Opening {name[:40]}")
        self.detail.setText("\n")
        self._started = time.monotonic()
        self._timer.start()

    def _count(self) -> None:
        if not self.isVisible():
            self._timer.stop()
        elif (seconds := time.monotonic() - self._started) > COMPILING_AFTER_SECONDS:
            self.detail.setText(
                f"Compiling for this computer: {seconds:.0f} s so far.\n"
                "This is done once for each algorithm."
            )
