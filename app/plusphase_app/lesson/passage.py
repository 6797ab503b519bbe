"""A stretch of a lesson's text, as tall as its content."""

import math
from html import escape

from PySide6.QtCore import QEvent, QRect, Qt, QUrl, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QTextCursor, QTextOption, QWheelEvent
from PySide6.QtWidgets import QTextBrowser, QToolTip

from plusphase_app.lesson.commands import command_texts
from plusphase_app.lesson.parts import Lesson
from plusphase_app.lesson.rich_text import Document
from plusphase_app.theme import Theme


class Passage(QTextBrowser):
    followed = Signal(int)
    """The number, in the lesson, of a link that was clicked."""

    def __init__(self, html: str, lesson: Lesson, theme: Theme) -> None:
        super().__init__()
        self._html, self._links = html, lesson.links
        self._document = Document(lesson.formulas, self)
        self.setOpenLinks(False)
        self.setDocument(self._document)
        self.setWordWrapMode(QTextOption.WrapMode.WordWrap)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAutoFillBackground(False)
        self.anchorClicked.connect(self._follow)
        self._document.documentLayout().documentSizeChanged.connect(self._fit)
        self.horizontalScrollBar().rangeChanged.connect(self._fit)
        self.restyle(theme)

    def restyle(self, theme: Theme) -> None:
        self._document.fill(self._html, theme)

    def _fit(self) -> None:
        bar = self.horizontalScrollBar()
        extra = bar.sizeHint().height() if bar.maximum() else 0
        self.setFixedHeight(math.ceil(self._document.size().height()) + extra)

    def _follow(self, place: QUrl) -> None:
        self.followed.emit(int(place.toString()))

    def select_link(self, link: int) -> QRect | None:
        """Select a link's words, and say where they are if this passage has them."""
        cursor, block = QTextCursor(self._document), self._document.begin()
        while block.isValid():
            for words in block.textFormats():
                if words.format.anchorHref() == str(link):
                    if not cursor.hasSelection():
                        cursor.setPosition(block.position() + words.start)
                    end = block.position() + words.start + words.length
                    cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            block = block.next()
        self.setTextCursor(cursor)
        return self.cursorRect() if cursor.hasSelection() else None

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (place := self.anchorAt(event.pos())):
            lines = "<br>".join(map(escape, command_texts(self._links[int(place)])))
            QToolTip.showText(event.globalPos(), f"<p style='white-space:pre'>{lines}</p>", self)
            return True
        return super().viewportEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the whole lesson scrolls, and the whole window zooms

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if Qt.Key.Key_Home <= event.key() <= Qt.Key.Key_PageDown:
            event.ignore()
        else:
            super().keyPressEvent(event)
