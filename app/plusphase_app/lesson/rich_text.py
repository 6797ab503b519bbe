"""A lesson's rich text, and its display as a Qt document in which formulas are vector objects."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from html import escape

from PySide6.QtCore import QEvent, QObject, QRect, QRectF, QSizeF, Qt, QUrl, Signal
from PySide6.QtGui import (
    QFont,
    QFontDatabase,
    QFontMetricsF,
    QHelpEvent,
    QImage,
    QKeyEvent,
    QPainter,
    QPyTextObject,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextOption,
    QWheelEvent,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QTextBrowser, QToolTip

from plusphase_app.lesson.commands import command_texts
from plusphase_app.theme import Theme

FORMULA = QTextFormat.ObjectTypes.UserObject.value + 1
SOURCE = QTextFormat.Property.UserProperty.value + 1
OBJECT = "\ufffc"
TEXT_SIZE = 1.08
"""Of running text, against that of the window's labels."""
FORMULA_SIZE = 1.2
"""The mathematical font is drawn small for its size."""
LEAST_DESCENT = 0.05
"""In ems. Some fonts declare none, and `drawObject` then lowers a formula by itself."""
INK = re.compile(r'(fill|stroke)="(?!none)[^"]*"')


@dataclass(frozen=True)
class Formula:
    """A piece of mathematics as a picture. Lengths are in ems."""

    svg: str
    width: float
    height: float
    depth: float
    """How far it reaches below the baseline."""


@dataclass(frozen=True)
class Part:
    """A stretch of text, or one question."""

    html: str
    """Qt's rich text, in which an image stands for a formula and is named by its LaTeX."""
    question: str | None = None
    heading: str = ""
    """The title of the section that it starts, in plain text."""


@dataclass
class Lesson:
    """A lesson, read and typeset: plain data, ready to draw."""

    parts: list[Part] = field(default_factory=list)
    formulas: dict[str, Formula] = field(default_factory=dict)
    """By their LaTeX, with its dollar signs."""
    links: list[str] = field(default_factory=list)
    """The `do:` addresses in order. A link in the text is named by its place here."""
    faults: list[str] = field(default_factory=list)
    """What the author should mend. The rest of the lesson still works."""

    @property
    def questions(self) -> dict[str, Part]:
        return {part.question: part for part in self.parts if part.question is not None}


class Document(QTextDocument):
    """Loads no files: its only pictures are formulas and those given to `addResource`."""

    def __init__(self, formulas: Mapping[str, Formula], parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._formulas = formulas
        self._painter = _FormulaPainter(formulas, self)
        self.setUndoRedoEnabled(False)
        self.setDocumentMargin(0)
        self.documentLayout().registerHandler(FORMULA, self._painter)

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        return QImage()

    def fill(self, html: str, theme: Theme) -> None:
        font = theme.font(1 if theme.projector else TEXT_SIZE)
        self._painter.theme, self._painter.em = theme, font.pixelSize() * FORMULA_SIZE
        self.setLayoutEnabled(False)
        self.setDefaultFont(font)
        self.setIndentWidth(font.pixelSize() * 1.7)
        self.setDefaultStyleSheet(_style_sheet(theme, font.pixelSize()))
        self.setHtml(f"<body>{_sized_headings(html)}</body>")
        cursor = self.find(OBJECT)
        while not cursor.isNull():
            self._place_formula(cursor, font)
            cursor = self.find(OBJECT, cursor)
        self.setLayoutEnabled(True)

    def _place_formula(self, cursor: QTextCursor, font: QFont) -> None:
        image = cursor.charFormat()
        source = image.toImageFormat().name()
        if source not in self._formulas:
            return
        # Qt sinks an object below the baseline by the descent of its font, and in no other way.
        depth = self._formulas[source].depth * self._painter.em
        sinking = QFont(font)
        sinking.setPixelSize(max(1, round(depth / _descent(font.family()))))
        look = QTextCharFormat()
        look.setFont(sinking)
        look.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignBaseline)
        look.setObjectType(FORMULA)
        look.setProperty(SOURCE, source)
        if image.anchorHref():
            look.setAnchor(True)
            look.setAnchorHref(image.anchorHref())
        cursor.setCharFormat(look)


class _FormulaPainter(QPyTextObject):
    def __init__(self, formulas: Mapping[str, Formula], parent: QObject) -> None:
        super().__init__(parent)
        self.formulas, self.theme, self.em = formulas, Theme(), 1.0
        self._renderer = cache(_renderer)  # its own, as a PDF is drawn on another thread

    def intrinsicSize(self, document: QTextDocument, position: int, look: QTextFormat) -> QSizeF:
        formula = self.formulas[look.property(SOURCE)]
        listed = document.findBlock(position).textList()
        levels = listed.format().indent() if listed else 0
        room = document.textWidth() - levels * document.indentWidth() - self.em
        em = min(self.em, room / formula.width) if room > 0 else self.em
        return QSizeF(formula.width * em, formula.height * em)

    def drawObject(
        self,
        painter: QPainter,
        rect: QRectF | QRect,
        document: QTextDocument,
        position: int,
        look: QTextFormat,
    ) -> None:
        formula, style = self.formulas[look.property(SOURCE)], look.toCharFormat()
        ink = self.theme.accent if style.anchorHref() else self.theme.text
        # Font sizes are whole pixels, so the object lies a fraction off the baseline.
        sunk = QFontMetricsF(style.font()).descent()
        off = formula.depth * rect.height() / formula.height - round(sunk)
        self._renderer(formula.svg, ink.name()).render(painter, QRectF(rect).translated(0, off))


def _renderer(svg: str, ink: str) -> QSvgRenderer:
    return QSvgRenderer(INK.sub(rf'\1="{ink}"', svg).encode())


@cache
def _descent(family: str) -> float:
    font = QFont(family)
    font.setPixelSize(1000)
    return max(QFontMetricsF(font).descent() / 1000, LEAST_DESCENT)


def _sized_headings(html: str) -> str:
    """Qt ignores a style sheet's font size for heading tags."""
    return re.sub(r"</h[1-6]>", "</p>", re.sub(r"<(h[1-6])>", r'<p class="\1">', html))


def _style_sheet(theme: Theme, px: int) -> str:
    def em(share: float) -> str:
        return f"{round(px * share)}px"

    fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    code = max(theme.small_px, round(px * 0.93))
    return f"""
        body {{ color: {theme.text.name()}; }}
        p, li {{ line-height: 112%; }}
        p, pre {{ margin: {em(0.6)} 0; }}
        ol, ul {{ margin: {em(0.3)} 0; }}
        li {{ margin: {em(0.4)} 0; }}
        .h1, .h2, .h3, .h4, .h5, .h6 {{ font-weight: bold; margin: {em(1.2)} 0 {em(0.4)} 0; }}
        .h1 {{ font-size: {em(1.3 if theme.projector else 1.55)}; }}
        .h2 {{ font-size: {em(1.1 if theme.projector else 1.2)}; }}
        .display {{ margin: {em(0.8)} 0; line-height: 100%; }}
        .typed {{ margin: 0; white-space: pre-wrap; }}
        .muted {{ color: {theme.muted.name()}; }}
        a {{ color: {theme.accent.name()}; background-color: {theme.tint.name()};
             text-decoration: none; }}
        code, pre {{ font-family: "{fixed}"; font-size: {code}px; }}
        pre {{ white-space: pre-wrap; background-color: {theme.raised.name()}; }}
        table {{ margin: {em(0.5)} 0; border-collapse: collapse; }}
        .cell {{ padding: {em(0.3)}; vertical-align: middle;
                 border-bottom: 1px solid {theme.border.name()}; }}
        th {{ background-color: {theme.raised.name()}; }}
        td.note {{ padding: {em(0.5)} {em(0.7)}; background-color: {theme.raised.name()};
                   border-left: 3px solid {theme.accent.name()}; }}
    """


class Passage(QTextBrowser):
    """A stretch of a lesson's text, as tall as its content."""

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
        self.anchorClicked.connect(lambda place: self.followed.emit(int(place.toString())))
        self._document.documentLayout().documentSizeChanged.connect(self._fit)
        self.horizontalScrollBar().rangeChanged.connect(self._fit)
        self.restyle(theme)

    def restyle(self, theme: Theme) -> None:
        self._document.fill(self._html, theme)

    def _fit(self) -> None:
        bar = self.horizontalScrollBar()
        extra = bar.sizeHint().height() if bar.maximum() else 0
        self.setFixedHeight(math.ceil(self._document.size().height()) + extra)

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
