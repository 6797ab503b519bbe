"""A student's answers as one PDF."""

from __future__ import annotations

from datetime import date
from html import escape
from importlib.metadata import version

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
)

from plusphase_app.lesson.answers import Answers, Figure
from plusphase_app.lesson.rich_text import Document, Lesson
from plusphase_app.painting.text import RIGHT, draw_text
from plusphase_app.session.setting_words import setting_text
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.theme import Theme

PAPER = Theme()
DOTS_PER_INCH = 96
MARGIN_MM = 20
FIGURE_HEIGHT = 0.42
"""At most, as a share of the page."""
LINES_KEPT_TOGETHER = 10
ROOM_FOR_A_START = 170
"""A question that would start nearer the page's foot than this starts on the next page."""


def report(title: str, lesson: Lesson, answers: Answers, snapshot: Snapshot) -> bytes:
    file = QBuffer()
    file.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(file)
    writer.setTitle(title)
    writer.setCreator(f"plusphase {version('plusphase')}")
    writer.setResolution(DOTS_PER_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(*[MARGIN_MM] * 4), QPageLayout.Unit.Millimeter)
    pages = _Pages(writer, lesson, " · ".join(filter(None, (answers.student, title))))
    try:
        byline = " · ".join(filter(None, (answers.student, date.today().isoformat())))
        pages.add(f'<h1>{escape(title)}</h1><p class="muted">{escape(byline)}</p>')
        for number, (name, part) in enumerate(lesson.questions.items(), 1):
            answer = answers[name]
            # On paper, a link is only its words.
            question = part.html.replace("<a href=", "<span title=").replace("</a>", "</span>")
            only_figures = bool(answer.figures) and not answer.text.strip()
            room = ROOM_FOR_A_START + only_figures * (pages.height * FIGURE_HEIGHT + 50)
            pages.add(f"<h2>Question {number}</h2>{question}", room)
            if not only_figures:
                pages.add(_answer(answer.text), gap=0.6)
            for figure in answer.figures:
                pages.add_figure(figure, QImage.fromData(answers.picture(figure)))
        pages.add(_settings(snapshot), 1.5 * ROOM_FOR_A_START)
    finally:
        pages.end()
    return bytes(file.data().data())


def _answer(text: str) -> str:
    lines = [escape(line) or "&nbsp;" for line in text.strip().splitlines()]
    words = "".join(f'<p class="typed">{line}</p>' for line in lines) or "<i>No answer.</i>"
    return f'<table width="100%" cellspacing="0"><tr><td class="note">{words}</td></tr></table>'


def _settings(snapshot: Snapshot) -> str:
    project = snapshot.project
    main = {parameter.path for parameter in project.controls.values()}
    rows = {"project": project.name, "seed": snapshot.seed, "epochs trained": snapshot.epoch}
    rows |= {name: parameter.value for name, parameter in project.controls.items()}
    rows |= {path: project[path] for path in project.settings if path not in main}
    cells = "".join(
        f'<tr><td class="cell" width="40%">{escape(name)}</td>'
        f'<td class="cell">{escape(setting_text(value))}</td></tr>'
        for name, value in [*rows.items(), ("plusphase", version("plusphase"))]
    )
    return f'<h2>Seed and settings at export</h2><table width="100%">{cells}</table>'


class _Pages:
    """Sets pieces of text one under another, and starts pages as they fill."""

    def __init__(self, writer: QPdfWriter, lesson: Lesson, footer: str) -> None:
        self.writer, self.lesson, self.footer = writer, lesson, footer
        self.painter = QPainter(writer)
        self.painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        self.width, self.height = writer.width(), writer.height() - 3 * PAPER.font_px
        self.number, self.top = 1, 0.0

    def add(self, html: str, room: float = 60, gap: float = 2) -> None:
        self._make_room(room, gap)
        document = self._document(html)
        breaks, start = _breaks(document), 0.0
        while True:
            fitting = [each for each in breaks if start < each <= start + self.height - self.top]
            if fitting or not self.top:
                end = max(fitting, default=start + self.height)
                self.painter.save()
                self.painter.translate(0, self.top - start)
                self.painter.setClipRect(QRectF(0, start, self.width, end - start))
                # Text that only touches the strip would be in the file, though unseen.
                context = QAbstractTextDocumentLayout.PaintContext()
                context.clip = QRectF(0, start + 4, self.width, max(end - start - 8, 1))
                document.documentLayout().draw(self.painter, context)
                self.painter.restore()
                self.top, start = self.top + end - start, end
                if start >= breaks[-1]:
                    return
            self._turn()

    def add_figure(self, figure: Figure, image: QImage) -> None:
        is_long = image.height() > 1.5 * image.width()  # a table, whose rows must stay legible
        size = QSizeF(image.size()).scaled(
            self.width,
            self.height * FIGURE_HEIGHT * (1 + is_long),
            Qt.AspectRatioMode.KeepAspectRatio,
        )
        words = f'<p class="muted" align="center">{escape(figure.caption)}</p>'
        self._make_room(size.height() + self._document(words).size().height() + PAPER.font_px, 1)
        place = QRectF((self.width - size.width()) / 2, self.top, size.width(), size.height())
        self.painter.drawImage(place, image)
        self.painter.setPen(PAPER.border)
        self.painter.drawRect(place)
        self.top += size.height()
        self.add(words, 0, 0.4)

    def end(self) -> None:
        self._foot()
        self.painter.end()

    def _document(self, html: str) -> Document:
        document = Document(self.lesson.formulas)
        document.fill(html, PAPER)
        document.setTextWidth(self.width)
        return document

    def _make_room(self, room: float, gap: float) -> None:
        self.top += gap * PAPER.font_px if self.top else 0
        if self.top + room > self.height:
            self._turn()

    def _turn(self) -> None:
        self._foot()
        self.writer.newPage()
        self.number, self.top = self.number + 1, 0.0

    def _foot(self) -> None:
        line = QRectF(0, self.height + PAPER.font_px, self.width, 2 * PAPER.font_px)
        self.painter.setFont(PAPER.font(0))
        draw_text(self.painter, line.adjusted(0, 0, -60, 0), self.footer, PAPER.muted)
        draw_text(self.painter, line, str(self.number), PAPER.muted, RIGHT)


def _breaks(document: Document) -> list[float]:
    """The heights at which a page may end: between paragraphs, and within long ones."""
    tops, block = set(), document.begin()
    while block.isValid():
        top, lines = document.documentLayout().blockBoundingRect(block).top(), block.layout()
        if block.length() > 1:
            count = lines.lineCount() if lines.lineCount() > LINES_KEPT_TOGETHER else 1
            tops |= {top + lines.lineAt(i).y() for i in range(count)}
        block = block.next()
    return [*sorted(tops)[1:], document.size().height()]
