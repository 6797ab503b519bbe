"""A lesson's rich text as a Qt document, in which formulas are vector objects."""

import re
from collections.abc import Mapping
from functools import cache

from PySide6.QtCore import QObject, QRect, QRectF, QSizeF, QUrl
from PySide6.QtGui import (
    QFont,
    QFontDatabase,
    QFontMetricsF,
    QImage,
    QPainter,
    QPyTextObject,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)
from PySide6.QtSvg import QSvgRenderer

from plusphase_app.lesson.parts import Formula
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


def text_font(theme: Theme) -> QFont:
    return theme.font(1 if theme.projector else TEXT_SIZE)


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
        font = text_font(theme)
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
