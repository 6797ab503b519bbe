"""The gallery of projects, by course, with a search box."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, Qt, QTimer, Signal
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
    QButtonGroup,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from plusphase.project.shipped import Entry, catalogue
from plusphase_app.theme import current_theme, icon
from plusphase_app.widgets.flow_layout import Flow
from plusphase_app.widgets.labels import label, menu_text, tip

PICTURE = "picture.png"
PICTURE_LETTERS = 9.5
"""The side of a card's picture, in multiples of the font's size."""
CARD_LETTERS = 24
MOST_COLUMNS = 4
WRAP = Qt.TextFlag.TextWordWrap
INSET = 8
GAP = 14
MARGIN = 28
ALL = "All"


class Card(QPushButton):
    def __init__(self, entry: Entry) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setToolTip(tip(entry.name))
        self.set_entry(entry)
        self._picture = QPixmap()
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def set_entry(self, entry: Entry) -> None:
        self.entry = entry
        self.setAccessibleName(entry.title)
        self.update()

    def matches(self, search: str) -> bool:
        entry = self.entry
        words = f"{entry.name} {entry.title} {entry.summary} {entry.course}".casefold()
        return all(word in words for word in search.casefold().split())

    def _texts(self) -> list[tuple[str, QFont, QColor]]:
        theme = current_theme()
        title = self.entry.title, theme.font(1.1, bold=True), theme.text
        return [title, (self.entry.summary, theme.font(0.95), theme.muted)]

    def _places(self, width: int) -> tuple[QRect, QRect]:
        """Of the picture and of the text."""
        side = round(PICTURE_LETTERS * current_theme().font_px)
        picture, left = QRect(INSET, INSET, side, side), side + 2 * INSET + 4
        return picture, QRect(left, INSET + 2, width - left - INSET, 0)

    def height_at(self, width: int) -> int:
        picture, room = self._places(width)
        boxes = (
            QFontMetrics(font).boundingRect(room, WRAP, text) for text, font, _ in self._texts()
        )
        return max(picture.height(), sum(box.height() + 3 for box in boxes)) + 2 * INSET

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        place, text = self._places(self.width())
        text.setBottom(self.height())
        place.moveTop((self.height() - place.height()) // 2)
        if self._picture.size() != (size := place.size() * self.devicePixelRatioF()):
            whole = QPixmap(self.entry.path.with_name(PICTURE))
            smooth = Qt.TransformationMode.SmoothTransformation
            self._picture = whole if whole.isNull() else whole.scaled(size, mode=smooth)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for words, font, color in self._texts():
                painter.setPen(color)
                painter.setFont(font)
                painter.drawText(text, WRAP, words)
                text.setTop(painter.boundingRect(text, WRAP, words).bottom() + 4)
            frame = QPainterPath()
            frame.addRoundedRect(QRectF(place), 5, 5)
            painter.setClipPath(frame)
            painter.fillRect(place, current_theme().raised)
            painter.drawPixmap(place, self._picture)


class Section(QWidget):
    """A heading over widgets that wrap."""

    def __init__(self, title: str) -> None:
        super().__init__()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 12, 0, 0)
        column.addWidget(label(title, "section"))
        column.addWidget(holder := QWidget())
        self.flow = _flow(holder, GAP)


class Gallery(QFrame):
    shown = Signal()

    def __init__(self, open_project: Callable[[Path], object]) -> None:
        super().__init__()
        self.setObjectName("gallery")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._open, self._language = open_project, ""
        self.cards: list[Card] = []
        self.courses: dict[str, QPushButton] = {}
        self._sections: dict[str, Section] = {}
        self._actions, self._recent = QHBoxLayout(), Section("Recent")
        self.search = QLineEdit(placeholderText="Search the projects", clearButtonEnabled=True)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._open_first)
        self.nothing = label("No project has those words.", "muted")
        heading, head = QHBoxLayout(), QVBoxLayout()
        heading.addWidget(label("plusphase", "title"), 1)
        heading.addLayout(self._actions)
        head.setContentsMargins(MARGIN, 18, MARGIN, 8)
        head.setSpacing(8)
        head.addLayout(heading)
        advice = "Choose a project, or drop a project file or a table on this window."
        head.addWidget(label(advice, "muted", wrap=True))
        head.addWidget(filters := QWidget())
        self._filters, self._chosen = _flow(filters, 6), QButtonGroup(self)
        self._filters.addWidget(self.search)
        self._chosen.buttonClicked.connect(self._filter)
        self._column = QVBoxLayout(page := QFrame())
        page.setObjectName("gallery")
        self._column.setContentsMargins(MARGIN, 0, MARGIN, MARGIN)
        self._column.addWidget(self._recent)
        self._column.addWidget(self.nothing)
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setWidget(page)
        whole = QVBoxLayout(self)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.setSpacing(0)
        whole.addLayout(head)
        whole.addWidget(self.scroller, 1)

    def fill(
        self, recent: list[Path], buttons: dict[str, Callable[[], object]], language: str
    ) -> None:
        """The cards are made once, so the course and the scrolling stay as they were left."""
        if not self.cards:
            self._add_cards(catalogue(language))
        elif language != self._language:
            for card, entry in zip(self.cards, catalogue(language), strict=True):
                card.set_entry(entry)
        self._language = language
        for layout in (self._actions, self._recent.flow):
            while (item := layout.takeAt(0)) and (old := item.widget()):
                old.hide()
                old.deleteLater()
        for text, pressed in buttons.items():
            self._actions.addWidget(_button(text, pressed))
        for path in recent:
            button = _button(path.name, partial(self._open, path))
            button.setIcon(icon("file-outline"))
            button.setToolTip(tip(str(path)))
            self._recent.flow.addWidget(button)
        self._filter()
        self._fit()
        self.search.setFocus()
        QTimer.singleShot(0, self, self.shown.emit)

    def _add_cards(self, catalogued: list[Entry]) -> None:
        for course, entries in groupby(catalogued, lambda entry: entry.course):
            self._sections[course] = section = Section(course)
            self._column.addWidget(section)
            for entry in entries:
                self.cards.append(card := Card(entry))
                card.clicked.connect(lambda _=False, path=entry.path: self._open_card(path))
                section.flow.addWidget(card)
        self._column.addStretch()
        for course in (ALL, *self._sections):
            self.courses[course] = button = QPushButton(menu_text(course))
            button.setCheckable(True)
            button.setChecked(course == ALL)
            self._chosen.addButton(button)
            self._filters.addWidget(button)

    def _open_card(self, path: Path) -> None:
        self._open(path)
        self.search.clear()  # or the next visit would show this project alone

    def _found(self) -> list[Card]:
        return [
            card
            for card in self.cards
            if card.matches(self.search.text())
            and any(self.courses[each].isChecked() for each in (ALL, card.entry.course))
        ]

    def _filter(self) -> None:
        found = self._found()
        for card in self.cards:
            card.setVisible(card in found)
        for course, section in self._sections.items():
            section.setVisible(any(card.entry.course == course for card in found))
        self._recent.setVisible(self._recent.flow.count() > 0 and found == self.cards)
        self.nothing.setVisible(not found)

    def _open_first(self) -> None:
        """The project of that very name, or else the first that was found."""
        if (search := self.search.text().strip().casefold()) and (found := self._found()):
            min(found, key=lambda card: card.entry.name != search).click()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        letter, room = current_theme().font_px, self.width() - 2 * MARGIN - 12 + GAP
        columns = min(max(room // (CARD_LETTERS * letter), 1), MOST_COLUMNS)
        width = room // columns - GAP
        self.search.setFixedWidth(16 * letter)
        height = max((card.height_at(width) for card in self.cards), default=0)
        for card in self.cards:
            card.setFixedSize(width, height)


def _flow(holder: QWidget, gap: int) -> Flow:
    flow = Flow(holder, gap, gap)
    flow.setContentsMargins(0, 0, 0, 0)
    return flow


def _button(text: str, pressed: Callable[[], object]) -> QPushButton:
    button = QPushButton(menu_text(text))
    button.clicked.connect(lambda: pressed())
    return button
