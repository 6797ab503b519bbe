"""Messages that float over the foot of the window, so that nothing moves to make room."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QWidget

from plusphase_app.theme import current_theme
from plusphase_app.widgets.button_bar import IconButton
from plusphase_app.widgets.labels import label, set_look

SHOWN_MS = 6000
MOST_KEPT = 3
MOST_CHARACTERS = 900


class Notices(QFrame):
    """A passing notice fades by itself. Failures and lasting ones stay until dismissed."""

    added = Signal(str, bool)
    """The whole text, and whether it tells of a failure."""

    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self.setObjectName("notice")
        self._over = over
        self._lasting: list[tuple[str, bool]] = []
        self._passing = ""
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.close_button = IconButton("close", "Dismiss", self.dismiss)
        row = QHBoxLayout(self)
        row.setContentsMargins(14, 5, 6, 5)
        row.addWidget(self.message, 1)
        row.addWidget(self.close_button, 0, Qt.AlignmentFlag.AlignTop)
        self._timer = QTimer(self, singleShot=True, interval=SHOWN_MS)
        self._timer.timeout.connect(self.drop_passing)
        over.installEventFilter(self)
        self.hide()

    def add(self, text: str, failure: bool = False, lasting: bool = False) -> None:
        self.added.emit(text, failure)
        if len(text) > MOST_CHARACTERS:
            text = f"{text[:MOST_CHARACTERS]}…"
        if failure or lasting:
            self._lasting = list(dict.fromkeys([*self._lasting, (text, failure)]))[-MOST_KEPT:]
        else:
            self._passing = text
            self._timer.start()
        self._show()

    def _show(self) -> None:
        texts = [*(each for each, _ in self._lasting), self._passing]
        self.message.setText("\n".join(filter(None, texts)))
        set_look(self, "bad" if any(failed for _, failed in self._lasting) else "")
        self.setVisible(any(texts))
        self._place()

    def drop_passing(self) -> None:
        if self._passing:
            self._passing = ""
            self._show()

    def withdraw(self, text: str) -> None:
        """Take away a lasting notice that is no longer true."""
        shown = text[:MOST_CHARACTERS]
        self._lasting = [each for each in self._lasting if each[0][:MOST_CHARACTERS] != shown]
        self._show()

    def dismiss(self) -> None:
        self._lasting, self._passing = [], ""
        self._show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        room, metrics = self._over.size(), self.message.fontMetrics()
        wanted = metrics.size(0, self.message.text()).width() + 5 * metrics.height()
        width = min(wanted, room.width() - 32, 55 * metrics.height())
        height = min(self.heightForWidth(width), room.height() * 2 // 3)
        # At the desk it leaves the scrubbers free; on a projector, the views.
        below = 0 if current_theme().projector else 2 * metrics.height() + 20
        if not below:  # it hides the whole foot, and not half of each line there
            width, height = room.width(), max(height, 2 * metrics.height() + 22)
        top = room.height() - height - below
        self.setGeometry((room.width() - width) // 2, top, width, height)
        self.raise_()
