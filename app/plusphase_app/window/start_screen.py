"""The gallery of projects, and the page shown while one opens."""

import time
from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from plusphase.project.shipped import Entry, catalogue
from plusphase_app.theme import current_theme, icon
from plusphase_app.widgets.flow_layout import Flow
from plusphase_app.widgets.labels import label, menu_text, tip

PICTURE = "picture.png"
PICTURE_SHAPE = 0.5
CARD_LETTERS = 16
WRAP = Qt.TextFlag.TextWordWrap
GAP = 14
MARGIN = 28
COMPILING_AFTER_SECONDS = 2.5


class Card(QPushButton):
    def __init__(self, entry: Entry) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setAccessibleName(entry.title)
        self.setToolTip(tip(entry.name))
        self.entry = entry
        self._picture = QPixmap()
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def _texts(self) -> list[tuple[str, QFont, QColor]]:
        theme = current_theme()
        title = self.entry.title, theme.font(bold=True), theme.text
        return [title, (self.entry.summary, theme.font(0.9), theme.muted)]

    def height_at(self, width: int) -> int:
        room = QRect(0, 0, width - 24, 0)
        boxes = (
            QFontMetrics(font).boundingRect(room, WRAP, text) for text, font, _ in self._texts()
        )
        return round(width * PICTURE_SHAPE) + sum(box.height() for box in boxes) + 24

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        theme, ratio = current_theme(), self.devicePixelRatioF()
        top = QRectF(6, 6, self.width() - 12, self.width() * PICTURE_SHAPE - 6)
        size = (top.size() * ratio).toSize()
        if self._picture.size() != size:
            whole = QPixmap(self.entry.path.with_name(PICTURE))
            smooth = Qt.TransformationMode.SmoothTransformation
            self._picture = whole if whole.isNull() else whole.scaled(size, mode=smooth)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            text = QRectF(self.rect()).adjusted(12, top.bottom() + 8, -12, -6)
            for words, font, color in self._texts():
                painter.setPen(color)
                painter.setFont(font)
                painter.drawText(text, WRAP, words)
                text.setTop(painter.boundingRect(text, WRAP, words).bottom() + 3)
            frame = QPainterPath()
            frame.addRoundedRect(top, 5, 5)
            painter.setClipPath(frame)
            painter.fillRect(top, theme.raised)
            painter.drawPixmap(top.toRect(), self._picture)


class Gallery(QScrollArea):
    shown = Signal()

    def __init__(self, open_project: Callable[[Path], object]) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._open = open_project
        self.cards: list[Card] = []

    def fill(self, recent: list[Path], buttons: dict[str, Callable[[], object]]) -> None:
        page = QFrame()
        page.setObjectName("gallery")
        column = QVBoxLayout(page)
        column.setContentsMargins(MARGIN, 22, MARGIN, MARGIN)
        column.setSpacing(8)
        heading = QHBoxLayout()
        heading.addWidget(label("plusphase", "title"), 1)
        for text, pressed in buttons.items():
            heading.addWidget(self._button(text, pressed))
        column.addLayout(heading)
        advice = "Choose a project, or drop a project file or a table on this window."
        column.addWidget(label(advice, "muted", wrap=True))
        if recent:
            flow = self._section(column, "Recent")
            for path in recent:
                button = self._button(path.name, partial(self._open, path))
                button.setIcon(icon("file-outline"))
                button.setToolTip(tip(str(path)))
                flow.addWidget(button)
        self.cards = []
        for course, entries in groupby(catalogue(), lambda entry: entry.course):
            flow = self._section(column, course)
            for entry in entries:
                self.cards.append(card := Card(entry))
                card.clicked.connect(lambda _=False, path=entry.path: self._open(path))
                flow.addWidget(card)
        column.addStretch()
        if (old := self.takeWidget()) is not None:
            old.deleteLater()
        self.setWidget(page)
        self._fit()
        QTimer.singleShot(0, self, self.shown.emit)

    def _button(self, text: str, pressed: Callable[[], object]) -> QPushButton:
        button = QPushButton(menu_text(text))
        button.clicked.connect(lambda: pressed())
        return button

    def _section(self, column: QVBoxLayout, title: str) -> Flow:
        column.addSpacing(12)
        column.addWidget(label(title, "section"))
        column.addWidget(holder := QWidget())
        flow = Flow(holder, GAP, GAP)
        flow.setContentsMargins(0, 0, 0, 0)
        return flow

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def _fit(self) -> None:
        room = self.width() - 2 * MARGIN - 12 + GAP
        columns = min(max(room // (CARD_LETTERS * current_theme().font_px), 1), 6)
        width = room // columns - GAP
        height = max((card.height_at(width) for card in self.cards), default=0)
        for card in self.cards:
            card.setFixedSize(width, height)

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 200)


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
