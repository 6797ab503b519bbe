"""A pad to draw on with the mouse, which the network reads as you go.

It needs an input layer with rows and columns, and a target layer.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QCheckBox, QPushButton

from plusphase.analysis.handwriting import WritingStyle, on_retina
from plusphase.arrays import Floats
from plusphase.environments.events import Scene
from plusphase.environments.pictures import Eye
from plusphase.errors import choose
from plusphase.network.unit_names import unit_names
from plusphase.project.params import Params, param
from plusphase.project.project import Project
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.grid import Grid, draw_grid
from plusphase_app.painting.meters import draw_meters
from plusphase_app.painting.split_layout import SplitLayout
from plusphase_app.painting.strokes import centered, draw_box
from plusphase_app.painting.text import CENTER, draw_paragraph, draw_text, fitting_font
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.theme import Theme
from plusphase_app.views.base import Offer
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.options import one_of
from plusphase_app.widgets.button_bar import Caption

SURE = 0.5
"""A winner that is less active than this gets a question mark."""


class PadOptions(Params):
    layer: str | None = param(
        None,
        "The input layer; by default, the first, or the retina of any pictures.",
        refers="layers",
    )
    answer: str | None = param(
        None, "The layer that names the character; by default, the first target.", refers="layers"
    )


@dataclass(frozen=True, eq=False)
class Reading:
    project: Project
    hand: WritingStyle
    picture: Floats
    patterns: dict[str, Floats]
    """All that the network is given: the picture, and what any filter makes of it."""
    answers: dict[str, float]
    drawn: tuple[int, bool]
    """How many points had been drawn, and whether they were centred and resized."""

    @property
    def points(self) -> int:
        return self.drawn[0]

    @property
    def winner(self) -> str:
        return max(self.answers, key=self.answers.__getitem__) if self.points else ""


class PadView(CanvasView[Canvas]):
    Options = PadOptions
    options: PadOptions
    result: Reading | None
    offers = (
        Offer("clear", "Clear", "eraser", "Wipe the pad.", on_toolbar=False),
        Offer(
            "fit",
            "Centre and resize",
            help="`with off` leaves a drawing as it is.",
            on_toolbar=False,
        ),
    )

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(Canvas(self._draw), self._press, self._drag)
        self.paper = QRectF(0, 0, 1, 1)
        self._strokes: list[list[QPointF]] = []
        """In shares of the paper's side, so that they outlast a change of size."""
        self._pen_is_down = self._to_show = False
        self._edits = 0
        self.clear_button = self.bar.add(QPushButton("Clear"))
        self.clear_button.clicked.connect(self.clear)
        self.fit_button = self.bar.add(QCheckBox("Centre and resize"))
        self.fit_button.setToolTip("Otherwise the network sees it where it is drawn.")
        self.fit_button.setChecked(True)
        self.fit_button.toggled.connect(self._edited)
        self.bar.add(Caption(optional=True), 1).setText("A right click clears too")
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.canvas.customContextMenuRequested.connect(self.clear)
        self.canvas.setCursor(Qt.CursorShape.CrossCursor)

    def refresh(self, snapshot: Snapshot) -> None:
        layout, last = snapshot.layout, self.result
        eye = Eye.of(Scene(snapshot.project, layout, snapshot.seed))
        self.fit_button.setVisible(eye is not None)
        sheets = [name for name in layout.named("input") if min(layout.layers[name].size) > 1]
        image = (
            eye.retina
            if eye
            else one_of("input layer with rows and columns", self.options.layer, sheets)
        )
        answer = self.options.answer or one_of("target layer", None, layout.named("target"))
        strokes = [np.array([(p.x(), 1 - p.y()) for p in stroke]) for stroke in self._strokes]
        points, fit = sum(map(len, strokes)), self.fit_button.isChecked()

        def read(sim: Simulation) -> Reading:
            if last is not None and last.project is sim.project:
                hand = last.hand
            else:
                hand = WritingStyle.of(sim.events().pattern(image), sim.layout.layers[image].size)
            patterns = on_retina(eye, strokes, fit) if eye else {image: hand.picture(strokes)}
            values = sim.probe(patterns).values(answer).tolist()
            answers = dict(zip(unit_names(sim.layout.layers[answer]), values, strict=True))
            return Reading(sim.project, hand, patterns[image], patterns, answers, (points, fit))

        self.session.ask(self, read, about=(snapshot.weights_version, self._edits), share=0.5)
        if self._to_show and last is not None and last.drawn == (points, fit):
            self._to_show = False
            self.session.show_response(last.patterns)
        self.canvas.update()

    def clear(self) -> None:
        self._strokes, self._pen_is_down = [], False
        self._edited()

    def fit(self, word: str = "on") -> None:
        self.fit_button.setChecked(choose("word", word, ("on", "off")) == "on")

    def _press(self, point: QPointF) -> None:
        self._pen_is_down = self.paper.contains(point)
        if self._pen_is_down:
            self._strokes.append([])
            self._drag(point)

    def _drag(self, point: QPointF) -> None:
        if self._pen_is_down:
            share = (point - self.paper.topLeft()) / self.paper.width()
            self._strokes[-1].append(QPointF(*np.clip((share.x(), share.y()), 0, 1)))
            self._edited()

    def _edited(self) -> None:
        self._edits += 1
        self._to_show = bool(self._strokes)
        self.refresh_wanted.emit()
        self.canvas.update()

    def _draw(self, painter: QPainter, rect: QRectF) -> None:
        bench = SplitLayout.laid_out(painter, rect, self.theme)
        side = max(min(bench.main.width(), bench.main.height()), 1)
        self.paper = centered(bench.main.center(), side, side)
        self._draw_paper(painter, bench.theme)
        if (reading := self.result) is None:
            draw_paragraph(painter, bench.rest, self.hint, bench.theme.muted)
        else:
            self._draw_reading(painter, bench, reading)

    def _draw_paper(self, painter: QPainter, theme: Theme) -> None:
        paper = self.paper
        draw_box(painter, paper, theme.raised, theme.border, theme.line_width / 2, 8)
        if not self._strokes:
            draw_paragraph(
                painter,
                paper,
                "Draw here" + ",\nat any size" * self.fit_button.isChecked(),
                theme.muted,
            )
        width = max(paper.width() / 36, theme.line_width)
        painter.setPen(QPen(theme.text, width, c=Qt.PenCapStyle.RoundCap))
        for stroke in self._strokes:
            points = [paper.topLeft() + each * paper.width() for each in stroke]
            painter.drawPoints(QPolygonF(points[:1]))
            painter.drawLines([QLineF(*pair) for pair in pairwise(points)])

    def _draw_reading(self, painter: QPainter, bench: SplitLayout, reading: Reading) -> None:
        """What the network sees and what it says, above or beside every unit's activity."""
        (theme, line, _, rect), hand = bench, reading.hand
        meters = QRectF(rect)
        if rect.width() > 0.9 * rect.height():
            side = min(rect.height() / 2 - 1.3 * line, 0.35 * rect.width())
            seen = QRectF(rect.left(), rect.top() + line, side, side)
            said = seen.translated(0, rect.height() / 2)
            meters.setLeft(seen.right() + line * 0.7)
        else:
            side = min(rect.width() / 2, rect.height() / 4)
            seen = QRectF(rect.left(), rect.top() + line, rect.width() / 2, side)
            said = seen.translated(rect.width() / 2, 0)
            meters.setTop(seen.bottom() + line / 3)
        for room, title in ((seen, "sees"), (said, "reads")):
            above = QRectF(room.left() - line, room.top() - line, room.width() + 2 * line, line)
            draw_text(painter, above, title, theme.muted, CENTER)
        pixels = theme.colorize(reading.picture - hand.blank, 0, hand.full - hand.blank)
        draw_grid(painter, Grid.fitted(seen, *hand.size), pixels, theme.surface)
        shown = reading.answers if reading.points else dict.fromkeys(reading.answers, 0.0)
        draw_meters(painter, meters, shown, reading.winner, theme)
        text = reading.winner + ("" if shown.get(reading.winner, 0) >= SURE else "?")
        font = theme.font(bold=True)
        painter.setFont(fitting_font(font, text, said.width(), 1.1 * said.height(), 20) or font)
        draw_text(painter, said, text, theme.accent if reading.points else theme.border, CENTER)

    def tabulate(self, reading: Reading) -> Log:
        names, values = zip(*reading.answers.items(), strict=True)
        return Log({"unit": np.array(names, object), "act": values})
