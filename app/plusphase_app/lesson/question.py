"""A question, with the box for its answer and the figures attached to it."""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage, QPixmap, QTextCursor
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QMenu,
    QPlainTextEdit,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from plusphase_app.lesson.answers import Answers, Figure, shared_ends
from plusphase_app.lesson.rich_text import Passage
from plusphase_app.theme import Theme, icon
from plusphase_app.widgets.button_bar import IconButton, MenuButton
from plusphase_app.widgets.labels import label, menu_text

FEWEST_LINES, MOST_LINES = 3, 24


class AnswerBox(QPlainTextEdit):
    """A text box that grows with its text."""

    def __init__(self) -> None:
        super().__init__()
        self.setPlaceholderText("Your answer")
        self.setTabChangesFocus(True)
        self.document().documentLayout().documentSizeChanged.connect(self.fit)

    def show_text(self, text: str) -> None:
        """Change only what differs, so that the cursor stays among the same words."""
        old = self.toPlainText()
        if old == text:
            return
        head, tail = shared_ends(old, text)
        cursor = QTextCursor(self.document())
        cursor.setPosition(_qt_length(old[:head]))
        cursor.setPosition(_qt_length(old[: len(old) - tail]), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(text[head : len(text) - tail])
        # Undo is for what was typed here. It must not empty an answer that was only shown.
        self.document().clearUndoRedoStacks()

    def fit(self) -> None:
        self.ensurePolished()
        lines = min(max(self.document().size().height(), FEWEST_LINES), MOST_LINES)
        edges = self.document().documentMargin() + self.frameWidth() + 1
        self.setFixedHeight(round(lines * (self.fontMetrics().lineSpacing() + 1) + 2 * edges))


def _qt_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


@lru_cache(maxsize=64)
def _shrunk(png: bytes, side: int) -> QImage:
    return QImage.fromData(png).scaled(
        side, side, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    )


class Thumbnail(QWidget):
    def __init__(self, png: bytes, caption: str, theme: Theme) -> None:
        super().__init__()
        picture, ratio = QLabel(), self.devicePixelRatioF()
        small = QPixmap.fromImage(_shrunk(png, round(7 * theme.font_px * ratio)))
        small.setDevicePixelRatio(ratio)
        picture.setPixmap(small)
        words = label(caption, "muted", wrap=True)
        words.setMinimumWidth(1)
        self.remove = IconButton("close", "Remove this figure")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(picture)
        row.addWidget(words, 1)
        row.addWidget(self.remove, 0, Qt.AlignmentFlag.AlignTop)


class QuestionCard(QFrame):
    figure_wanted = Signal(str, str)
    """The question's name, and the title of the view to attach."""

    def __init__(
        self,
        name: str,
        number: int,
        passage: Passage,
        answers: Answers,
        titles: Callable[[], Iterable[str]],
    ) -> None:
        super().__init__()
        self.setObjectName("question")
        self.name, self._answers, self._titles = name, answers, titles
        self._theme = Theme()
        self.box = AnswerBox()
        self.box.setAccessibleName(f"Answer to question {number}")
        self.box.textChanged.connect(lambda: answers.set_text(name, self.box.toPlainText()))
        self.attach = MenuButton()
        self.attach.setText("Attach figure")
        self.attach.setToolTip("Attach a view as it is now")
        self.attach.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.attach.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._list_views)
        self.attach.setMenu(self.menu)
        heading = label(f"Question {number}", "changed")
        self._figures = QVBoxLayout()
        column = QVBoxLayout(self)
        for widget in (heading, passage, self.box):
            column.addWidget(widget)
        column.addLayout(self._figures)
        column.addWidget(self.attach, 0, Qt.AlignmentFlag.AlignLeft)

    def restyle(self, theme: Theme) -> None:
        self._theme = theme
        self.setStyleSheet(
            f"#question {{ background: {theme.raised.name()}; border-radius: 7px; }}"
            f"QTextBrowser {{ background: transparent; }}"
            f"QPlainTextEdit {{ background: {theme.surface.name()}; padding: 2px; }}"
            f"QPlainTextEdit:focus {{ border-color: {theme.accent.name()}; }}"
        )
        self.attach.setIcon(icon("image-plus-outline"))
        for each in (self.box, self.box.viewport()):  # the viewport draws "Your answer"
            each.setFont(theme.font())
        self.box.fit()
        self.show_answer()

    def show_answer(self) -> None:
        answer = self._answers[self.name]
        self.box.show_text(answer.text)
        while (item := self._figures.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()
        for figure in answer.figures:
            thumbnail = Thumbnail(self._answers.picture(figure), figure.caption, self._theme)
            thumbnail.remove.clicked.connect(partial(self._detach, figure))
            self._figures.addWidget(thumbnail)

    def _detach(self, figure: Figure) -> None:
        self._answers.detach(self.name, figure)
        self.show_answer()

    def _list_views(self) -> None:
        self.menu.clear()
        for title in self._titles():
            action = self.menu.addAction(menu_text(title))
            action.triggered.connect(partial(self.figure_wanted.emit, self.name, title))
