"""pyqtgraph's axis in the theme's look, with tick labels that never overlap."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen

from plusphase_app.painting.scales import round_step
from plusphase_app.painting.text import (
    CENTER,
    LEFT,
    RIGHT,
    advance,
    draw_text,
    draw_upright_text,
    number,
    text_start,
)
from plusphase_app.plotting.axis import Axis, Ruler
from plusphase_app.theme import Theme

Ticks = list[tuple[float, str]]
GAP = 6
"""Pixels between an axis and its tick labels."""
TICK = 4
LONGEST_NAME = 7
"""In line heights."""
MOST_STAGGERED = 16


class ThemedAxis(pg.AxisItem):
    """It writes its own texts. pyqtgraph would read the axis's label as HTML."""

    def __init__(self, orientation: str) -> None:
        super().__init__(orientation)
        self.enableAutoSIPrefix(False)
        self.upright = orientation != "bottom"
        self.theme: Theme | None = None
        self.titles: tuple[str, ...] = ()
        """The label, and shorter ones for where it does not fit."""
        self.room = 0.0
        """The width of an upright axis's tick labels."""
        self.rows = 1
        """The rows over which a bottom axis's names are staggered."""
        self._placed: object = None
        self._specs: Any = None
        self._texts: list[str] = []
        self._chosen: dict[object, Ticks] = {}

    def restyle(self, theme: Theme) -> None:
        if theme == self.theme:
            return
        self.theme, self.metrics, self._placed = theme, QFontMetricsF(theme.font()), None
        self.line, self._font = self.metrics.height(), theme.font()
        pen = QPen(theme.muted, max(1, round(theme.line_width / 2)))
        self.setPen(QPen(Qt.PenStyle.NoPen) if self.upright else pen)
        self.setTickPen(QPen(theme.grid, 1) if self.orientation == "left" else pen)
        self.setStyle(tickAlpha=255, tickLength=0 if self.upright else TICK, showValues=False)

    def widest(self, ticks: Ticks) -> float:
        return max((advance(self._font, text) for _, text in ticks), default=0)

    def stagger(self, axis: Axis, length: float, most: int) -> None:
        """Take the fewest rows, up to `most`, in which a few names all fit along this length."""
        self.rows = 1
        if axis.visible and 1 < len(axis.names) <= MOST_STAGGERED:
            ruler = Ruler(-0.5, len(axis.names) - 0.5, 0, max(length, 1))
            ticks: Ticks = [(place, self._short(name)) for place, name in enumerate(axis.names)]
            self.rows = next((n for n in range(1, most + 1) if self._fit(ticks, ruler, n)), 1)

    def choose_ticks(self, axis: Axis, ruler: Ruler) -> Ticks:
        """As many as read well along the ruler. They seldom change from frame to frame."""
        key = axis.visible, axis.whole, axis.step, tuple(axis.names), ruler, self.theme, self.rows
        if key not in self._chosen:
            if len(self._chosen) > 8:
                self._chosen.clear()
            self._chosen[key] = self._fitting_ticks(axis, ruler)
        return [tick for tick in self._chosen[key] if tick[0] >= axis.least_tick - 1e-9]

    def _fitting_ticks(self, axis: Axis, ruler: Ruler) -> Ticks:
        if not axis.visible:
            return []
        if axis.names:
            return self._named_ticks(axis, ruler)
        length = abs(ruler.stop - ruler.start)
        if ruler.log and ruler.high > 5 * ruler.low:
            return self._log_ticks(ruler, length)
        finest = self._round_ticks(axis, ruler, 8)
        apart = 1.7 * self.line if self.upright else self.widest(finest) + 1.1 * self.line
        ticks = self._round_ticks(axis, ruler, min(length / apart, 8 if self.upright else 12))
        if len(ticks) < 2:  # a single tick gives no scale
            ticks = finest[:: max(len(finest) - 1, 1)]
        return self._apart(ticks, ruler)

    def _round_ticks(self, axis: Axis, ruler: Ruler, most: float) -> Ticks:
        step = round_step(ruler.high - ruler.low, max(most, 2), axis.whole)
        if axis.step and step > axis.step / 5:
            step = axis.step * 2 ** max(math.ceil(math.log2(step / axis.step) - 0.5), 0)
        first, last = math.ceil(ruler.low / step - 1e-6), math.floor(ruler.high / step + 1e-6)
        values = [count * step for count in range(first, last + 1)]
        digits = max(3, len(str(max(abs(first), abs(last)))) + 1)
        return [(value, number(value, digits)) for value in values]

    def _log_ticks(self, ruler: Ruler, length: float) -> Ticks:
        low, high = ruler.scaled(ruler.low) - 1e-9, ruler.scaled(ruler.high) + 1e-9
        decades = range(math.floor(low), math.ceil(high) + 1)
        stride = math.ceil((high - low) * (1.7 if self.upright else 2.5) * self.line / length)
        for multiples, every in (((1, 2, 5), 1), ((1,), stride)):
            values = [n * 10.0**d for d in decades if d % every == 0 for n in multiples]
            ticks = [(v, number(v)) for v in values if low <= math.log10(v) <= high]
            if high - low < 2 or (high - low < 4 and self._apart(ticks, ruler) == ticks):
                break
        return self._apart(ticks, ruler)

    def _named_ticks(self, axis: Axis, ruler: Ruler) -> Ticks:
        seen = range(len(axis.names))[
            max(math.ceil(ruler.low), 0) : max(math.floor(ruler.high) + 1, 0)
        ]
        most = max(int(abs(ruler.stop - ruler.start) / self.line * 1.1), 1) * self.rows
        seen = seen[:: max(math.ceil(len(seen) / most), 1)]
        ticks: Ticks = [(index, self._short(axis.names[index])) for index in seen]
        evenly = (ticks[::every] for every in range(1, len(ticks) + 1))
        return next((some for some in evenly if self._fit(some, ruler, self.rows)), [])

    def _short(self, name: str) -> str:
        text = " ".join(name.splitlines())
        return self.metrics.elidedText(text, Qt.TextElideMode.ElideRight, LONGEST_NAME * self.line)

    def _fit(self, ticks: Ticks, ruler: Ruler, rows: int) -> bool:
        return all(self._apart(ticks[n::rows], ruler) == ticks[n::rows] for n in range(rows))

    def _apart(self, ticks: Ticks, ruler: Ruler) -> Ticks:
        """Without those whose labels would touch the one before."""
        kept, last, last_size = [], -math.inf, 0.0
        for value, text in ticks:
            size = 0.85 * self.line if self.upright else self.widest([(0, text)]) + 0.3 * self.line
            if abs((at := ruler.pixel(value)) - last) >= (size + last_size) / 2:
                kept.append((value, text))
                last, last_size = at, size
        return kept

    def place(self, rect: QRectF, ruler: Ruler, ticks: Ticks, labelled: bool = True) -> None:
        """Stand along one side of a rectangle."""
        placed = QRectF(rect), ruler, ticks, labelled, self.grid, self.rows
        if placed == self._placed:
            return
        self._placed, self._specs = placed, None
        if self.upright:
            self.setWidth(1)
            left = rect.left() if self.orientation == "left" else rect.right()
            self.setGeometry(left, rect.top(), 1, rect.height())
        else:
            self.setHeight(1)
            self.setGeometry(rect.left(), rect.bottom() - 1, rect.width(), 1)
        low, high = float(ruler.scaled(ruler.low)), float(ruler.scaled(ruler.high))
        forwards = (ruler.start < ruler.stop) != self.upright
        self.setRange(*((low, high) if forwards else (high, low)))
        slack = 1e-5 * (high - low)  # or rounding could lose the ticks at the ends
        inside = np.clip(ruler.scaled(np.array([v for v, _ in ticks])), low + slack, high - slack)
        self.setTicks([[(value, "") for value in inside.tolist()]])
        self._texts = [text for _, text in ticks] * labelled

    def linkedViewChanged(self, *_: object) -> None:
        """Its range comes from `place`."""

    def boundingRect(self) -> QRectF:
        """Wide, since the labels and grid lines lie outside the axis itself."""
        return QRectF(-1e4, -1e4, 2e4, 2e4)

    def generateDrawSpecs(self, painter: QPainter) -> Any:
        """The stock method would measure every label again, whenever the range moves."""
        if (specs := super().generateDrawSpecs(painter)) is None:
            return None
        (axis, ticks, _), texts = specs, []
        for place, ((_, _, end), text) in enumerate(zip(ticks, self._texts, strict=False)):
            wide, high = advance(self._font, text), self.line * (0.8 if self.upright else 1)
            rect, align = QRectF(end.x() + GAP, end.y() - high / 2, wide, high), LEFT
            if self.orientation == "left":
                rect.moveRight(end.x() - GAP)
                align = RIGHT
            elif not self.upright:
                rect.moveTo(
                    end.x() - wide / 2,
                    end.y() + round(high / 12) + math.ceil(high) * (place % self.rows),
                )
                align = CENTER
            texts.append((rect, align, text))
        return axis, ticks, texts

    def paint(self, painter: QPainter, *_: object) -> None:
        # The stock method replays a QPicture, which is scaled by the device's resolution.
        if self._specs is None and (specs := self.generateDrawSpecs(painter)):
            starts = [(text_start(self._font, r, text, align), text) for r, align, text in specs[2]]
            self._specs = *specs[:2], starts
        if self._specs is None or self.theme is None:
            return
        painter.save()
        self.drawPicture(painter, *self._specs[:2], [])
        painter.restore()
        painter.setFont(self._font)
        painter.setPen(self.theme.muted)
        for start, text in self._specs[2]:
            painter.drawText(start, text)
        if not any(self.titles):
            return
        line, ink, size = self.line, self.theme.text, self.size()
        if not self.upright:
            below = QRectF(-line, (self.rows + 0.2) * line, size.width() + 2 * line, line)
            draw_text(painter, below, self.titles[0], ink, CENTER)
            return
        left = -self.room - 1.35 * line if self.orientation == "left" else self.room + 0.1 * line
        side = QRectF(left, -line / 3, line, size.height() + 2 * line / 3)
        fitting = (t for t in self.titles if t and self.widest([(0, t)]) <= side.height())
        if (title := next(fitting, "")) or self.orientation == "right":
            draw_upright_text(painter, side, title or self.titles[0], ink)
        else:  # in the gap above a low plot
            above = QRectF(GAP, -line, self.linkedView().width() - GAP, line)
            draw_text(painter, above, self.titles[0], ink)
