"""Colours for groups of events, and their names beside rows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontInfo, QPainter, QPolygonF

from plusphase.analysis.activity import Groups, Stretch
from plusphase.arrays import Ints
from plusphase_app.painting.strokes import mixed
from plusphase_app.painting.text import LEFT, RIGHT, draw_text, text_width
from plusphase_app.plotting.axis import Ruler, spread
from plusphase_app.plotting.marks import Paper
from plusphase_app.plotting.plot import Plot
from plusphase_app.theme import Theme

EventsAt = Callable[[QPointF], Sequence[int]]
"""The events that a point of a picture stands for."""
DrawPlot = Callable[[QRectF, Plot], Paper | None]
"""Draws a panel's plot in a rectangle. It gives None if there is no room."""
Named = tuple[Stretch, str]

THEME_COLORS = 6
EVEN_HUES = 12
LEAST_NAMED_SHARE = 0.01
GOLDEN_TURN, SILVER_TURN = 0.381966, 0.414214
"""Steps of hue and of depth that never come round together, however many groups there are."""
FADED = 0.2


@dataclass(frozen=True, eq=False)
class GroupColors:
    groups: Groups
    theme: Theme
    highlighted: int | None = None
    """The group that the user picked out, beside which the others fade."""

    @property
    def ungrouped(self) -> bool:
        return len(self.groups.names) == len(self.groups.codes)

    @cached_property
    def colors(self) -> list[QColor]:
        colors = [self._own(group) for group in range(len(self.groups.names))]
        if self.highlighted is None:
            return colors
        faded = [mixed(color, self.theme.surface, FADED) for color in colors]
        faded[self.highlighted] = colors[self.highlighted]
        return faded

    def text_color(self, group: int) -> QColor:
        return self.theme.text if self.ungrouped else self.colors[group]

    def _own(self, group: int) -> QColor:
        if self.ungrouped:
            return self.theme.accent
        if (count := len(self.groups.names)) <= THEME_COLORS:
            return self.theme.series(group).color
        hue, deep = (0.58 + group * GOLDEN_TURN) % 1, group * SILVER_TURN % 1
        if count <= EVEN_HUES:
            hue, deep = (0.58 + group / count) % 1, group % 2
        if self.theme.dark:
            # Deep blues and violets would not read on the dark.
            depth = 0.12 if 0.6 < hue < 0.8 else 0.3
            return QColor.fromHsvF(hue, 0.35 + depth * deep, 1 - 0.1 * deep)
        # Yellows and greens must be darker than other hues to read on white.
        return QColor.fromHsvF(hue, 0.9, (0.6 if 0.1 < hue < 0.53 else 0.9) - 0.3 * deep)


def name_spacing(painter: QPainter) -> float:
    """The least distance between names in a column."""
    return 1.04 * QFontInfo(painter.font()).pixelSize()


def _in_view(stretches: Iterable[Stretch], rows: Ruler) -> list[Stretch]:
    """The stretches, cut to the rows that are at least half in view."""
    low, high = round(rows.low), round(rows.high)
    cut = (Stretch(each.group, max(each.start, low), min(each.stop, high)) for each in stretches)
    return [each for each in cut if each.start < each.stop]


def event_names(
    palette: GroupColors, order: Ints, rows: Ruler, names: Sequence[str]
) -> list[Named]:
    """Each row in view, with its event's name."""
    codes = palette.groups.codes[order].tolist()
    singles = (Stretch(group, row, row + 1) for row, group in enumerate(codes))
    return [(each, names[order[each.start]]) for each in _in_view(singles, rows)]


def group_names(palette: GroupColors, order: Ints, rows: Ruler, room: int) -> list[Named]:
    """At most `room` stretches to name: the longest, then others that have space beside them."""
    stretches = _in_view(palette.groups.stretches(order), rows)
    if palette.highlighted is not None:
        stretches = [each for each in stretches if each.group == palette.highlighted]
    if len(stretches) > room:
        least = max(1, LEAST_NAMED_SHARE * (rows.high - rows.low))
        middles = np.array([each.start + each.stop for each in stretches]) / 2
        lengths = np.array([each.stop - each.start for each in stretches])
        crowded, named = np.zeros(len(stretches), bool), list[int]()
        for place in np.argsort(-lengths, kind="stable").tolist():
            if len(named) < room and (lengths[place] > least or not crowded[place]):
                named.append(place)
                crowded |= abs(middles - middles[place]) * room < rows.high - rows.low
        stretches = [stretches[place] for place in sorted(named)]
    return [(each, palette.groups.names[each.group]) for each in stretches]


def names_width(painter: QPainter, texts: Sequence[str], most: float) -> float:
    """The width of a column of some of these names, with its strip."""
    longest = sorted(texts, key=len)[-8:]
    widest = max((text_width(painter, text) for text in longest), default=0)
    return min(widest + 1.7 * name_spacing(painter), most)


def draw_names(
    painter: QPainter,
    rect: QRectF,
    rows: Ruler,
    palette: GroupColors,
    order: Ints,
    named: Sequence[Named],
    leftwards: bool = False,
) -> None:
    """A coloured strip along one side of `rect`, and a wedge from it to each name."""
    step, outwards = name_spacing(painter), -1 if leftwards else 1
    inner = rect.right() if leftwards else rect.left()
    outer, tip = inner + outwards * 0.65 * step, inner + outwards * 1.5 * step
    top, bottom = sorted((rows.start, rows.stop))

    def ends(stretch: Stretch) -> list[float]:
        return [min(max(rows.pixel(row), top), bottom) for row in (stretch.start, stretch.stop)]

    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for each in palette.groups.stretches(order):
        start, stop = ends(each)
        if start < stop:
            patch = QRectF(QPointF(inner, start), QPointF(outer, stop))
            painter.fillRect(patch.normalized(), palette.colors[each.group])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    wanted = np.array([rows.pixel((each.start + each.stop) / 2) for each, _ in named])
    heights = spread(wanted, step, rect.top(), rect.bottom())
    left = rect.left() if leftwards else tip + 0.15 * step
    for (each, text), y in zip(named, heights.tolist(), strict=True):
        base = [QPointF(outer, end) for end in ends(each)]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(mixed(palette.colors[each.group], palette.theme.surface, 0.45))
        painter.drawPolygon(QPolygonF([*base, QPointF(tip, y + 0.5), QPointF(tip, y - 0.5)]))
        space = QRectF(left, y - step / 2, rect.width() - 1.65 * step, step)
        draw_text(
            painter, space, text, palette.text_color(each.group), RIGHT if leftwards else LEFT
        )
    painter.restore()
