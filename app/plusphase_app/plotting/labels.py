"""The words around a plot: its title, and the names at the ends of its curves."""

import re
from collections.abc import Collection, Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from plusphase_app.painting.strokes import draw_box, draw_curve, draw_markers, mixed
from plusphase_app.painting.text import draw_text, text_width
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
        parts = [(title, bold), *((each, plain) for each in re.split("(?<=,) | (?=·)", note))]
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
    """The names of one plot's curves that have an `end`, in a column after the longest curve."""

    def __init__(self, plot: Plot, theme: Theme, width: float, height: float) -> None:
        self._theme, metrics = theme, QFontMetricsF(theme.font(bold=True))
        self._line = line = metrics.height()
        named = [m for m in plot.marks if isinstance(m, Line) and m.end is not None]
        strong = [mark for mark in named if mark.strength == 1]
        faint = [mark for mark in named if mark.strength < 1]
        spare = max(int(height / line) - len(strong), 0)
        self.lines = faint[len(faint) - min(spare, len(faint)) :] + strong
        self._indent = line * (1.2 if any(mark.marker for mark in self.lines) else 0.6)

        def needed(texts: Sequence[str]) -> float:
            # Room for any digits, so that the plot holds still while the numbers change.
            widths = (metrics.horizontalAdvance(text) for text in texts)
            return max(widths, default=-self._indent) + self._indent

        most = MOST_WIDTH * width
        whole = needed([_joined(m.name, "0" * max(len(m.end or ""), 4)) for m in strong])
        # Short of room, a lone curve keeps its value, since the title says what it is.
        titled = plot.title or plot.note  # a title over all the plots leaves only its note here
        self._names = whole <= most or not (titled and len(named) == 1 and named[0].end)
        self._values = whole <= most or not self._names
        brief = [m.name if self._names else "0" * max(len(m.end or ""), 5) for m in strong]
        self.width = whole if whole <= most else needed(brief)
        self.fit = self.width <= most and len(strong) * line <= height + line
        self.width = max(self.width, min(needed([mark.name for mark in faint]), most))

    def give_up_column(self) -> None:
        """A legend names the strong curves. It could not tell the faint ones apart."""
        self.width = 0.0
        self.lines = [mark for mark in self.lines if mark.strength < 1][-MOST_INSIDE:]

    def draw(self, painter: QPainter, paper: Paper, hidden: Collection[str]) -> dict[str, QRectF]:
        """Says where each name is."""
        rect, line, theme = paper.rect, self._line, self._theme
        ends = [(mark, end) for mark in self.lines if (end := _last_seen(mark, paper))]
        if not ends:
            return {}
        ends.sort(key=lambda each: each[1][1])
        wanted = np.array([y for _, (_, y) in ends])
        column, places = max(x for _, (x, _) in ends), {}
        floor = rect.bottom() + line / 4 * (column > rect.right() - line / 2 and self.width > 0)
        rows = spread(wanted, 0.95 * line, rect.top() - line / 2, floor)
        for (mark, (x, y)), row in zip(ends, rows.tolist(), strict=True):
            ink = mark.color or theme.text
            ink = mixed(ink, theme.surface, 0.3 if mark.name in hidden else 1)
            strong = mark.strength == 1
            painter.setFont(theme.font(bold=strong))
            text = _joined(mark.name * self._names, (mark.end or "") * self._values)
            # A faint run that ended long before the others is named where it ended.
            early = not strong and column - x > text_width(painter, text) + 2 * line
            left, row = (x, min(row, rect.bottom() - line / 2)) if early else (column, row)
            start = left + self._indent
            if not strong:  # cut short, two runs' names might look the same
                whole = rect.right() + self.width - text_width(painter, text)
                start = max(min(start, whole), rect.left())
            wide = min(text_width(painter, text) + 2, rect.right() + self.width - start + 2)
            box = QRectF(start, row - line / 2, wide, line)
            if mark.name not in hidden:
                pale, bend = mixed(ink, theme.surface, 0.7), left + 0.45 * line
                if left - x > line:
                    draw_curve(painter, np.array([x, left]), np.full(2, y), pale, 1.5, LEADER)
                if abs(row - y) > line / 3 and start > left:
                    draw_curve(painter, np.array([left, bend]), np.array([y, row]), pale, 1.2)
            if start < rect.right():  # over the grid
                backing = theme.surface
                backing.setAlphaF(0.7)
                draw_box(painter, box.adjusted(-2, line / 8, 0, -line / 8), backing)
            if mark.marker:
                at = np.array([[start - 0.45 * line], [row]])
                draw_markers(painter, at[0], at[1], ink, 0.85 * marker_radius(theme), mark.marker)
            draw_text(painter, box, text, ink)
            if mark.name:
                places[mark.name] = box
        painter.setFont(theme.font())
        return places


def _joined(name: str, value: str) -> str:
    """A colon keeps a name's last number apart from the value."""
    return f"{name}{': ' if value and name[-1:].isdigit() else '  '}{value}".strip()


def _last_seen(mark: Line, paper: Paper) -> tuple[float, float] | None:
    """The pixel at which a curve ends, or leaves the plot to the right."""
    x, y = mark.finite()
    if not len(x) or x[-1] < paper.x.low or x[0] > paper.x.high:
        return None
    at = min(x[-1], paper.x.high)
    up = np.clip(paper.y.pixel(np.interp(at, x, y)), paper.rect.top(), paper.rect.bottom())
    return float(paper.x.pixel(at)), float(up)
