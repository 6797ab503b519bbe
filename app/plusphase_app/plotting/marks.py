"""The things that a plot can hold. Values are in the data's own units."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from plusphase.arrays import Doubles
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import Grid, draw_cell_texts, draw_grid, draw_pixels
from plusphase_app.painting.strokes import (
    DASHED,
    MARKERS,
    Dash,
    confined,
    draw_arrow,
    draw_box,
    draw_curve,
    draw_markers,
    mixed,
    polygon,
    thinned,
)
from plusphase_app.painting.text import draw_text, line_height, text_width
from plusphase_app.plotting.axis import Ruler
from plusphase_app.theme import Theme


class Paper(NamedTuple):
    """A plot's inner area, and the mapping between data and its pixels."""

    rect: QRectF
    x: Ruler
    y: Ruler
    theme: Theme

    def to_pixel(self, x: float, y: float) -> QPointF:
        return QPointF(self.x.pixel(x), self.y.pixel(y))

    def to_data(self, point: QPointF) -> tuple[float, float]:
        return self.x.value(point.x()), self.y.value(point.y())

    def curve(self, x: Doubles, y: Doubles) -> tuple[Doubles, Doubles]:
        """The pixels of a line through finite points, cut off a little outside the plot."""
        around = self.rect.adjusted(-40, -40, 40, 40)
        return confined(self.x.pixel(x), self.y.pixel(y), around)


@dataclass(frozen=True, eq=False)
class Mark:
    """Marks that share a name have one entry in the legend, and are hidden together.

    A new kind of mark is a subclass with a `draw`, which paints in pixels and is clipped.
    """

    linear_only: ClassVar[bool] = False
    """It would be wrong on a log scale, so its plot offers none."""

    x: ArrayLike
    y: ArrayLike
    _: KW_ONLY
    color: QColor | None = None
    name: str = ""
    strength: float = 1.0
    """Under 1, it is faint, and gives way to others in the legend and under the pointer."""

    def spread(self) -> tuple[list[Any], list[Any]]:
        """The arrays that the x axis and the y axis must hold."""
        return [self.x], [self.y]

    def within(self, low: float, high: float) -> "Mark":
        """What to draw when x is zoomed to this range. A summary can give more detail here."""
        return self

    def finite(self) -> tuple[Doubles, Doubles]:
        """The points that have both values. Lines bridge the others."""
        x, y = np.asarray(self.x, float), np.asarray(self.y, float)
        known = np.isfinite(x) & np.isfinite(y)
        return (x, y) if x.ndim and known.all() else (x[known], y[known])

    def pixels(self, paper: Paper) -> tuple[Doubles, Doubles]:
        x, y = self.finite()
        return paper.x.pixel(x), paper.y.pixel(y)

    def ink(self, theme: Theme) -> QColor:
        return mixed(self.color or theme.text, theme.surface, self.strength)

    def draw(self, painter: QPainter, paper: Paper) -> None:
        raise NotImplementedError

    def draw_sample(self, painter: QPainter, rect: QRectF, theme: Theme) -> None:
        """Draw the mark as the legend shows it."""
        painter.fillRect(
            rect.adjusted(0, rect.height() / 4, 0, -rect.height() / 4), self.ink(theme)
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Line(Mark):
    dash: Dash = ()
    marker: str = ""
    width: float = 1.0
    """As a share of the theme's line width; 0 is a hairline."""
    end: str | None = None
    """With this, even if it is empty, the line is named at its end, and these words follow.
    Its marker then only tells it from the others, and is drawn in a few places."""
    exact: "Line | None" = None
    """The line that this one smooths, whose values the pointer reads."""

    def draw(self, painter: QPainter, paper: Paper) -> None:
        self.draw_through(painter, paper, *self.finite())

    def draw_through(self, painter: QPainter, paper: Paper, x: Doubles, y: Doubles) -> None:
        """The line through these points, which may be fewer than its own, and its markers."""
        theme = paper.theme
        width = max(self.width * theme.line_width, 1)
        draw_curve(painter, *paper.curve(x, y), self.ink(theme), width, self.dash)
        if self.end is not None and len(x) > 1:
            if self.marker and self.strength == 1:
                self._draw_few_markers(painter, paper, x, y)
        elif len(x) == 1 or (len(x) and self.marker):
            x, y = self.finite()
            radius = marker_radius(theme) * (1 if self.marker else self.strength)
            wide = np.ptp(paper.x.pixel(np.array([x.min(), x.max()])))
            high = min(np.ptp(paper.y.pixel(np.array([y.min(), y.max()]))), paper.rect.height())
            every = 1 if len(x) <= 25 else int(len(x) * 7 * radius / max(wide, high, 1)) + 1
            x, y = paper.x.pixel(x[::-every]), paper.y.pixel(y[::-every])
            seen = (x > paper.rect.left() - radius) & (x < paper.rect.right() + radius)
            draw_markers(painter, x[seen], y[seen], self.ink(theme), radius, self.marker or "o")

    def _draw_few_markers(self, painter: QPainter, paper: Paper, x: Doubles, y: Doubles) -> None:
        """Each shape has places of its own, so that lines that coincide both show."""
        theme, rect = paper.theme, paper.rect
        shift = (list(MARKERS).index(self.marker) * 0.382 + 0.3) % 1
        across = rect.left() + (np.arange(3) + shift) * rect.width() / 3
        x, y = paper.x.pixel(x), paper.y.pixel(y)
        # On points of the line: one between two epochs would pass for a measurement.
        at = np.searchsorted(x, across[(across >= x[0]) & (across <= x[-1])])
        radius = 1.15 * marker_radius(theme)
        draw_markers(painter, x[at], y[at], self.ink(theme), radius, self.marker, theme.surface)

    def draw_sample(self, painter: QPainter, rect: QRectF, theme: Theme) -> None:
        x, y = np.array([[rect.left(), rect.center().x(), rect.right()], [rect.center().y()] * 3])
        ink = self.ink(theme)
        draw_curve(painter, x, y, ink, max(self.width * theme.line_width, 1), self.dash)
        if self.marker:
            draw_markers(painter, x[1:2], y[1:2], ink, marker_radius(theme), self.marker)


@dataclass(frozen=True, eq=False, kw_only=True)
class Points(Mark):
    marker: str = "o"
    size: float = 1.0
    labels: Sequence[str] = ()
    """One for each point, shown under the pointer."""

    def draw(self, painter: QPainter, paper: Paper) -> None:
        theme, (x, y) = paper.theme, self.pixels(paper)
        radius = 1.3 * self.size * marker_radius(theme)
        draw_markers(painter, x, y, self.ink(theme), radius, self.marker, theme.surface)

    def draw_sample(self, painter: QPainter, rect: QRectF, theme: Theme) -> None:
        x, y = np.array([[rect.center().x()], [rect.center().y()]])
        draw_markers(painter, x, y, self.ink(theme), 1.3 * marker_radius(theme), self.marker)


@dataclass(frozen=True, eq=False, kw_only=True)
class Arrow(Mark):
    """A line through the points, with a head at the last."""

    width: float = 1.0
    dash: Dash = ()

    def draw(self, painter: QPainter, paper: Paper) -> None:
        width, points = self.width * paper.theme.line_width, polygon(*self.pixels(paper))
        if points.size() > 1:
            draw_arrow(painter, points, self.ink(paper.theme), width, self.dash)


@dataclass(frozen=True, eq=False)
class Band(Mark):
    """The area between `y` and `top`."""

    top: ArrayLike
    _: KW_ONLY
    strength: float = 0.18

    def spread(self) -> tuple[list[Any], list[Any]]:
        return [self.x], [self.y, self.top]

    def draw(self, painter: QPainter, paper: Paper) -> None:
        edges = (paper.curve(*Mark(self.x, y).finite()) for y in (self.y, self.top))
        low, high = (thinned(*edge, 8) for edge in edges)
        color = QColor(self.color or paper.theme.text)
        color.setAlphaF(self.strength)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(low[0]) < 60)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(color)
        painter.drawPolygon(polygon(*np.hstack((low, np.array(high)[:, ::-1]))))
        painter.restore()


@dataclass(frozen=True, eq=False, kw_only=True)
class Rule(Mark):
    """A dashed line across the whole plot: `Rule(16, nan)` stands, `Rule(nan, 0.5)` lies."""

    label: str = ""
    strength: float = 0.6

    def draw(self, painter: QPainter, paper: Paper) -> None:
        rect, theme, high = paper.rect, paper.theme, line_height(painter)
        x, y = paper.x.pixel(np.full(2, self.x)), paper.y.pixel(np.full(2, self.y))
        if np.isnan(x[0]):
            x, corner = np.array([rect.left(), rect.right()]), QPointF(rect.left(), y[0] - high)
        else:
            y, corner = np.array([rect.top(), rect.bottom()]), QPointF(x[0], rect.top())
        draw_curve(painter, x, y, self.ink(theme), max(1, theme.line_width / 2), DASHED)
        space = QRectF(corner.x() + 4, corner.y(), rect.right() - corner.x() - 4, high)
        draw_text(painter, space, self.label, self.color or theme.muted)


@dataclass(frozen=True, eq=False, kw_only=True)
class Milestones(Mark):
    """Moments at which something changed: a flag on the x axis and a rule, under a few words."""

    texts: Sequence[str] = ()

    def spread(self) -> tuple[list[Any], list[Any]]:
        return [], []

    def _seen(self, paper: Paper) -> list[tuple[float, str]]:
        pairs = zip(paper.x.pixel(np.asarray(self.x, float)).tolist(), self.texts, strict=True)
        return [(x, text) for x, text in pairs if paper.rect.left() - 1 <= x <= paper.rect.right()]

    def draw(self, painter: QPainter, paper: Paper) -> None:
        rect, theme = paper.rect, paper.theme
        ink, radius = self.color or theme.muted, marker_radius(theme)
        for x, _ in self._seen(paper):
            if x > rect.left() + 1:
                ends = np.array([rect.top(), rect.bottom()])
                draw_curve(painter, np.full(2, x), ends, mixed(ink, theme.surface, 0.6), 1, DASHED)
                foot = np.array([rect.bottom() - 0.7 * radius])
                draw_markers(painter, np.array([x]), foot, ink, radius, "t1")

    def draw_words(self, painter: QPainter, paper: Paper, first_row: int = 0) -> None:
        """Above the plot, and in rows below that if they are crowded."""
        rect, theme, line = paper.rect, paper.theme, line_height(painter)
        ink, top = self.color or theme.muted, rect.top() + (first_row - 1.15) * line
        free = [rect.left()] * max(min(int(rect.height() / line / 3), 3), 1)
        for x, text in self._seen(paper):
            wide = min(text_width(painter, text) + 2, rect.width() - 4)
            left = x + 4 if x + 4 + wide <= rect.right() else max(x - 4 - wide, rect.left() + 4)
            # Words that find no free row are left to the pointer.
            if text and (row := next((n for n, at in enumerate(free) if at <= left), -1)) >= 0:
                box = QRectF(left, top + row * line, wide, line)
                backing = theme.surface
                backing.setAlphaF(0.75)
                draw_box(painter, box, backing)
                draw_text(painter, box, text, ink)
                free[row] = box.right() + 4


@dataclass(frozen=True, eq=False)
class Picture(Mark):
    """Values by [row, column], row 0 lowest, between the two edges in `x` and the two in `y`."""

    linear_only = True

    values: ArrayLike
    scale: ColorScale
    _: KW_ONLY
    label: str = ""
    """What the values are. With a label, the plot gets a colour bar."""

    def grid(self, paper: Paper) -> Grid:
        (x, y), (rows, columns) = self.pixels(paper), np.shape(self.values)
        return Grid(QRectF(QPointF(x[0], y[1]), QPointF(x[1], y[0])), columns, rows)

    def draw(self, painter: QPainter, paper: Paper) -> None:
        painter.save()
        painter.setOpacity(self.strength)
        draw_pixels(painter, self.grid(paper).rect, self.scale.pixels(self.values, paper.theme))
        painter.restore()


@dataclass(frozen=True, eq=False, kw_only=True)
class Cells(Picture):
    """A heat map that writes on its cells the first of `texts` that fit."""

    texts: Sequence[Sequence[str]] = ()
    ruled: bool = False
    """Lines part the cells."""

    def draw(self, painter: QPainter, paper: Paper) -> None:
        grid, pixels = self.grid(paper), self.scale.pixels(self.values, paper.theme)
        draw_grid(painter, grid, pixels, paper.theme.surface if self.ruled else None)
        for texts in self.texts:
            if draw_cell_texts(painter, grid, pixels, texts):
                return


def marker_radius(theme: Theme) -> float:
    return 1.6 + 1.1 * theme.line_width
