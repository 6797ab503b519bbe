"""The words around a plot: its title, and the names at the ends of its curves."""

import math
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from plusphase.arrays import Doubles
from plusphase_app.painting.strokes import draw_box, draw_curve, draw_markers, mixed
from plusphase_app.painting.text import advance, draw_text
from plusphase_app.plotting.axis import spread
from plusphase_app.plotting.marks import Line, Paper, marker_radius
from plusphase_app.plotting.plot import Heading, Plot
from plusphase_app.theme import Theme

MOST_WIDTH = 0.42
"""The share of a plot's width that names may take before they move to a legend."""
LOW = 17
"""The height, in multiples of the font's, under which headings are kept short."""
MOST_INSIDE = 3
"""Of the faint curves' names, where they have to stand over the plot."""
LEADER = (1, 3)
NUDGES = (0, -0.6, 0.6, -1.7, 1.7)
"""The places that a name tries, above and below its curve's end, in its own heights."""


class End(NamedTuple):
    """The pixel at which a curve is last seen, and the rows of its name."""

    mark: Line
    x: float
    y: float
    rows: list[str]


def draw_title(painter: QPainter | None, area: QRectF, plot: Plot, theme: Theme) -> float:
    """The title with its note beside or under it. Gives their height, also without a painter."""
    if not plot.title:
        return 0
    headings = [*plot.headings, Heading("", plot.note)]
    if not plot.headings:
        headings = [Heading(plot.title, plot.note)]
    elif area.height() < LOW * theme.font_px:  # the names are at the curves' ends too
        headings = [*(each._replace(note="") for each in plot.headings), headings[-1]]
    plain, bold = theme.font(), theme.font(1.2, bold=True)
    small = QFontMetricsF(plain)
    line = small.height()
    if len(plot.headings) > 2 or area.width() < 24 * line:
        bold = theme.font(bold=True)
    large, x, y = QFontMetricsF(bold), 0.0, 0.0
    for title, note, color in headings:
        # A long note breaks between its parts, and a short one stays with its title.
        parts = [(each, bold) for each in wrapped(bold, title.split(" "), area.width())]
        parts += [(each, plain) for each in re.split("(?<=,) | (?=·)", note)]
        kept = small.horizontalAdvance(note) + line / 2 if plot.headings else 0
        for text, font in parts:
            metrics = large if font is bold else small
            wide = metrics.horizontalAdvance(text)
            if text and x and x + wide + kept * (font is bold) > area.width():
                x, y = 0, y + large.height()
            if not x:
                wide = metrics.horizontalAdvance(text := text.removeprefix("· "))
            room = QRectF(area.x() + x, area.y() + y, area.width() - x, metrics.height())
            if painter is not None:
                painter.setFont(font)
                ink = (color or theme.text) if font is bold else theme.muted
                draw_text(painter, room.translated(0, large.ascent() - metrics.ascent()), text, ink)
            x += (wide + line * (0.45 if font is bold else 0.22)) * bool(text)
        x += 0.7 * line
    if painter is not None:
        painter.setFont(plain)
    return y + large.height()


class EndLabels:
    """The names of one plot's curves that have an `end`, in a column after the longest curve.

    A faint curve that ends sooner is named there, if its name would cover no strong curve.
    """

    def __init__(self, plot: Plot, theme: Theme, width: float, height: float) -> None:
        self._theme, self._line = theme, QFontMetricsF(theme.font(bold=True)).height()
        line, most = self._line, MOST_WIDTH * width
        named = [m for m in plot.marks if isinstance(m, Line) and m.end is not None]
        self._strong = strong = [mark for mark in named if mark.strength == 1]
        faint = [mark for mark in named if mark.strength < 1]
        # A colon keeps a name's last number apart from the value. If one needs it, all have it.
        self._form = "{}: {}" if any(mark.name[-1:].isdigit() for mark in strong) else "{}  {}"
        if any(" = " in mark.name for mark in strong):  # "gain = 1: 8" would read as a ratio
            self._form = "{1}  ({0})"
        self._indent = line * (1.2 if any(mark.marker for mark in named) else 0.6)
        self._room = most - self._indent

        def needed(marks: Sequence[Line]) -> float:
            # Room for any digits, so that the plot holds still while the numbers change.
            rows = ((m, self._rows(m, "0" * max(len(m.end or ""), 4))) for m in marks)
            widths = (self._wide(mark, each) for mark, each in rows)
            return max(widths, default=-self._indent) + self._indent

        # Short of room, curves keep their values if the title or the headings say what they are.
        titled = plot.title or plot.note  # a title over all the plots leaves only its note here
        told = {each.note for each in plot.headings} >= {mark.name for mark in strong}
        told = told or bool(titled and len(named) == 1)
        self._names = self._values = True
        if needed(strong) > most:
            self._values = told and all(mark.end for mark in strong)
            self._names = not self._values
        rows = sum(len(self._rows(mark)) for mark in strong)
        self.fit = needed(strong) <= most and rows * line <= height + line
        self.width = max(needed(strong), min(needed(faint), most))
        self.lines, self._spare = faint + strong, int(height / line) - rows

    def give_up_column(self) -> None:
        """A legend names the strong curves. It could not tell the faint ones apart."""
        self.width, self._room = 0.0, math.inf
        self.lines = [mark for mark in self.lines if mark.strength < 1][-MOST_INSIDE:]

    def _rows(self, mark: Line, value: str | None = None) -> list[str]:
        """Its words, broken at their commas where the column is too narrow."""
        text, after = mark.name, [mark.end] if mark.end else []
        if mark.strength == 1:
            value, after = (mark.end and (value or mark.end)) or "", []
            both = mark.name * self._names, value * self._values
            text = self._form.format(*both) if all(both) else "".join(both)
        font = self._theme.font(bold=mark.strength == 1)
        return wrapped(font, [*re.split("(?<=,) ", text), *after], self._room)

    def _wide(self, mark: Line, rows: Sequence[str]) -> float:
        font = self._theme.font(bold=mark.strength == 1)
        return max(advance(font, each) for each in rows) + 2

    def draw(self, painter: QPainter, paper: Paper, hidden: Collection[str]) -> dict[str, QRectF]:
        """Says where each name is."""
        ends = [End(m, *at, self._rows(m)) for m in self.lines if (at := _last_seen(m, paper))]
        # One name serves the curves of a faint run that end together.
        ends = list({(e.mark.name, e.x, round(e.y), e.mark.strength): e for e in ends}.values())
        column = max((end.x for end in ends), default=0)
        inside, listed = self._placed_inside(ends, paper, column)
        places = {}
        for end, box in [*inside, *self._placed_in_column(listed, paper.rect, column)]:
            is_hidden = end.mark.name in hidden
            self._draw_name(painter, paper.rect, end, box, is_hidden)
            places[end.mark.name] = box
        painter.setFont(self._theme.font())
        return {name: box for name, box in places.items() if name}

    def _placed_inside(
        self, ends: Sequence[End], paper: Paper, column: float
    ) -> tuple[list[tuple[End, QRectF]], list[End]]:
        """The faint names that found a clear place, and the names that are left for the column."""
        rect, line, spare = paper.rect, self._line, self._spare
        listed = [end for end in ends if end.mark.strength == 1]
        inside: list[tuple[End, QRectF]] = []
        faint = [end for end in reversed(ends) if end.mark.strength < 1]
        curves = [mark.pixels(paper) for mark in self._strong] if faint else []
        for end in faint:
            box = QRectF(0, 0, self._wide(end.mark, end.rows), 0.9 * line * len(end.rows))
            left = end.x + 0.6 * line
            if not self.width:
                left = min(left, rect.right() - box.width())
            steps = NUDGES if left + box.width() < (column if self.width else math.inf) else ()
            for step in steps:
                box.moveTo(left, end.y + step * box.height() - box.height() / 2)
                taken = any(box.intersects(other) for _, other in inside)
                if rect.contains(box) and not (taken or any(_crosses(box, *c) for c in curves)):
                    inside.append((end, box))
                    break
            else:
                if self.width and (spare := spare - len(end.rows)) >= 0:
                    listed.insert(0, end)
        return inside, listed

    def _placed_in_column(
        self, ends: Sequence[End], rect: QRectF, column: float
    ) -> list[tuple[End, QRectF]]:
        line, ends = self._line, sorted(ends, key=lambda end: end.y)
        heights = np.array([0.95 * line * len(end.rows) for end in ends])
        floor = rect.bottom() + line / 4 * (column > rect.right() - line / 2)
        middles = spread(np.array([end.y for end in ends]), heights, rect.top() - line / 2, floor)
        start, edge, placed = column + self._indent, rect.right() + self.width + 2, []
        for end, middle, high in zip(ends, middles.tolist(), heights.tolist(), strict=True):
            wide = self._wide(end.mark, end.rows)
            # Cut short, two runs' names might look the same.
            left = start if end.mark.strength == 1 else max(min(start, edge - wide), rect.left())
            placed.append((end, QRectF(left, middle - high / 2, min(wide, edge - left), high)))
        return placed

    def _draw_name(
        self, painter: QPainter, rect: QRectF, end: End, box: QRectF, is_hidden: bool
    ) -> None:
        (mark, x, y, rows), line, theme = end, self._line, self._theme
        ink = mixed(mark.color or theme.text, theme.surface, 0.3 if is_hidden else 1)
        strong, middle = mark.strength == 1, box.center().y()
        if not is_hidden:
            pale, left = mixed(ink, theme.surface, 0.7), max(box.left() - self._indent, x)
            if left - x > line:
                draw_curve(painter, np.array([x, left]), np.full(2, y), pale, 1.5, LEADER)
            if abs(middle - y) > line / 3 and box.left() > x:
                bend = min(left + 0.45 * line, box.left())
                draw_curve(painter, np.array([left, bend]), np.array([y, middle]), pale, 1.2)
            if not strong and x < rect.right() - 1:  # or its leader would pass for more of it
                draw_markers(painter, np.array([x]), np.array([y]), pale, marker_radius(theme))
        if box.left() < rect.right():  # over the grid
            backing = theme.surface
            backing.setAlphaF(0.8)
            draw_box(painter, box.adjusted(-2, line / 12, 0, -line / 12), backing)
        if mark.marker:
            at = np.array([[box.left() - 0.45 * line], [middle]])
            draw_markers(painter, at[0], at[1], ink, 0.85 * marker_radius(theme), mark.marker)
        painter.setFont(theme.font(bold=strong))
        high = box.height() / len(rows)
        for place, text in enumerate(rows):
            draw_text(
                painter, QRectF(box.x(), box.y() + place * high, box.width(), high), text, ink
            )


def _crosses(box: QRectF, x: Doubles, y: Doubles) -> bool:
    """Whether a curve that runs left to right passes through a box."""
    if not len(x) or x[-1] < box.left() or x[0] > box.right():
        return False
    sides = box.left(), box.right()
    heights = np.append(y[slice(*x.searchsorted(sides))], np.interp(sides, x, y))
    return bool(heights.min() < box.bottom() and heights.max() > box.top())


def wrapped(font: QFont, parts: Sequence[str], width: float) -> list[str]:
    """The parts joined into as few rows as fit."""
    rows = list(parts[:1])
    for part in parts[1:]:
        joined = f"{rows[-1]} {part}"
        rows[-1:] = [joined] if advance(font, joined) <= width else [rows[-1], part]
    return rows


def _last_seen(mark: Line, paper: Paper) -> tuple[float, float] | None:
    """The pixel at which a curve ends, or leaves the plot to the right."""
    x, y = mark.finite()
    if not len(x) or x[-1] < paper.x.low or x[0] > paper.x.high:
        return None
    at = min(x[-1], paper.x.high)
    up = np.clip(paper.y.pixel(np.interp(at, x, y)), paper.rect.top(), paper.rect.bottom())
    return float(paper.x.pixel(at)), float(up)
