"""A plot as plain data, and how it is drawn."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from plusphase_app.painting.colors import color_bar_width, draw_color_bar
from plusphase_app.painting.text import (
    CENTER,
    RIGHT,
    draw_paragraph,
    draw_text,
    draw_upright_text,
    line_height,
    number,
    text_width,
)
from plusphase_app.plotting.axis import Axis, Ruler, extent
from plusphase_app.plotting.legend import draw_legend
from plusphase_app.plotting.marks import Mark, Paper, Picture, marker_radius
from plusphase_app.theme import Theme


@dataclass(frozen=True, eq=False)
class Plot:
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    marks: Sequence[Mark] = ()
    """Drawn in order."""
    title: str = ""
    square: bool = False
    """A unit is as long across as it is up."""
    hint: str = ""
    """Written in the middle, as for a plot that has no data yet."""


@dataclass(frozen=True, eq=False)
class Drawn:
    """Where things came to lie. `plots` are those drawn, without their hidden marks."""

    plots: Sequence[Plot] = ()
    papers: Sequence[Paper] = ()
    legend: dict[str, QRectF] = field(default_factory=dict)


def draw_plots(
    painter: QPainter,
    rect: QRectF,
    plots: Sequence[Plot],
    theme: Theme,
    hidden: Collection[str] = (),
) -> Drawn:
    """One plot, or several, stacked or abreast, that share the first's x axis and one legend."""
    if not plots:
        return Drawn()
    painter.save()
    painter.setFont(theme.font())
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    line = line_height(painter)
    area = rect.adjusted(line / 3, line / 3, -line / 2, -line / 4)
    if title := plots[0].title:
        painter.setFont(theme.font(bold=True))
        draw_text(
            painter, QRectF(area.left(), area.top(), area.width(), line), title, theme.text, CENTER
        )
        painter.setFont(theme.font())
        area.setTop(area.top() + 1.15 * line)
    marks = [mark for plot in plots for mark in plot.marks]
    room = area.adjusted(0, 0, 0, -0.7 * area.height())
    # Where room is short, an axis that names the only series stands for the legend.
    if area.height() < 14 * line and {m.name for m in marks} <= {plots[0].y.label, ""} - {*hidden}:
        marks = []
    legend = draw_legend(painter, room, marks, theme, hidden)
    area.setTop(max((entry.bottom() for entry in legend.values()), default=area.top()) + line * 0.6)

    shown = [replace(p, marks=[m for m in p.marks if m.name not in hidden]) for p in plots]
    shown = [
        plot for plot, whole in zip(shown, plots, strict=True) if plot.marks or not whole.marks
    ] or shown[:1]
    wide, high = area.width() / len(shown), area.height() / len(shown)
    abreast = wide > 9 * line and (wide > 0.8 * area.height() or high < 5.5 * line)
    columns = [[plot] for plot in shown] if abreast else [shown]
    width = (area.width() + line / 2) / len(columns)
    papers: list[Paper] = []
    for place, column in enumerate(columns):
        part = QRectF(area.left() + place * width, area.top(), width - line / 2, area.height())
        own = _papers(painter, part, column, plots[0].x, theme)
        if not own:
            shown, papers = [], []
            break
        label_room = _label_room(painter, column, own)
        for plot, paper in zip(column, own, strict=True):
            _draw_axes(painter, plots[0].x, plot.y, paper, paper is own[-1], label_room)
            _draw_marks(painter, plot, paper)
        papers += own
    painter.restore()
    return Drawn(shown, papers, legend)


def _bar_picture(plot: Plot) -> Picture | None:
    return next((mark for mark in plot.marks if isinstance(mark, Picture) and mark.label), None)


def _y_ticks(painter: QPainter, axis: Axis, ruler: Ruler) -> list[tuple[float, str]]:
    apart = line_height(painter) * (1 if axis.names else 1.7)
    return axis.ticks(
        ruler.low, ruler.high, min((ruler.start - ruler.stop) / apart, 99 if axis.names else 8)
    )


def _label_room(painter: QPainter, plots: Sequence[Plot], papers: Sequence[Paper]) -> float:
    """The width of the widest tick on any y axis."""
    ticks = (_y_ticks(painter, plot.y, paper.y) for plot, paper in zip(plots, papers, strict=False))
    widest = max((text_width(painter, text) for each in ticks for _, text in each), default=0)
    return min(max(widest, line_height(painter)), 7 * line_height(painter)) + 6


def _papers(
    painter: QPainter, area: QRectF, plots: Sequence[Plot], x_axis: Axis, theme: Theme
) -> list[Paper]:
    line = line_height(painter)
    spreads = [[mark.spread() for mark in plot.marks] for plot in plots]
    x_ends = x_axis.ends(*extent([a for each in spreads for x, _ in each for a in x]))
    bottom = area.bottom() - line * (2.2 if x_axis.label else 1.2)
    height = (bottom - area.top() - line * 1.2 * (len(plots) - 1)) / len(plots)
    papers = []
    for place, (plot, spread) in enumerate(zip(plots, spreads, strict=True)):
        top = round(area.top() + place * (height + 1.2 * line))
        y_ends = plot.y.ends(*extent([a for _, y in spread for a in y]))
        papers.append(Paper(area, Ruler(), Ruler(*y_ends, top + round(height), top), theme))
    left = area.left() + _label_room(painter, plots, papers)
    left += 1.35 * line * any(plot.y.label for plot in plots)
    pictures = filter(None, map(_bar_picture, plots))
    bars = [color_bar_width(painter, each.scale) + line / 2 for each in pictures]
    right = area.right() - max(bars, default=text_width(painter, number(x_ends[1])) / 2 - line / 4)
    if height < 8 or right - left < 8:
        return []
    for place, (plot, paper) in enumerate(zip(plots, papers, strict=True)):
        rect = QRectF(round(left), paper.y.stop, round(right - left), paper.y.start - paper.y.stop)
        if plot.square:
            wide, high = x_ends[1] - x_ends[0], paper.y.high - paper.y.low
            side, middle = min(rect.width() / wide, rect.height() / high), rect.center()
            rect = QRectF(0, 0, side * wide, side * high)
            rect.moveCenter(middle)
        y = replace(paper.y, start=rect.bottom(), stop=rect.top())
        papers[place] = Paper(rect, Ruler(*x_ends, rect.left(), rect.right()), y, theme)
    return papers


def _draw_axes(
    painter: QPainter, x_axis: Axis, y_axis: Axis, paper: Paper, lowest: bool, label_room: float
) -> None:
    rect, theme, line = paper.rect, paper.theme, line_height(painter)
    texts = x_axis.names or [text for _, text in x_axis.ticks(paper.x.low, paper.x.high, 10)]
    widest = min(text_width(painter, max(texts, key=len, default="")), 6 * line)
    most = rect.width() / (widest + line * (0.3 if x_axis.names else 1.1))
    across = x_axis.ticks(paper.x.low, paper.x.high, most if x_axis.names else min(most, 12))
    up = _y_ticks(painter, y_axis, paper.y)
    xs, ys = [paper.x.pixel(v) for v, _ in across], [paper.y.pixel(v) for v, _ in up]

    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(QPen(theme.grid, 1))
    painter.drawLines([QLineF(rect.left(), y, rect.right(), y) for y in ys])
    painter.setPen(QPen(theme.muted, max(1, round(theme.line_width / 2))))
    edges = [
        QLineF(rect.topLeft(), rect.bottomLeft()),
        QLineF(rect.bottomLeft(), rect.bottomRight()),
    ]
    painter.drawLines(edges + [QLineF(x, rect.bottom(), x, rect.bottom() + 4) for x in xs])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    left = rect.left() - label_room
    for y, (_, text) in zip(ys, up, strict=True):
        draw_text(
            painter, QRectF(left, y - line / 2, label_room - 6, line), text, theme.muted, RIGHT
        )
    side = QRectF(left - 1.35 * line, rect.top() - line / 3, line, rect.height() + 2 * line / 3)
    fitting = (t for t in (y_axis.label, y_axis.brief) if text_width(painter, t) <= side.height())
    if label := next(fitting, ""):
        draw_upright_text(painter, side, label, theme.text)
    else:  # in the gap above a low plot
        draw_text(
            painter,
            QRectF(rect.left() + 6, rect.top() - line, rect.width() - 6, line),
            y_axis.label,
            theme.text,
        )
    if lowest:
        top = rect.bottom() + 0.2 * line
        for x, (_, text) in zip(xs, across, strict=True):
            space = QRectF(x - widest / 2 - 4, top, widest + 8, line)
            draw_text(painter, space, text, theme.muted, CENTER)
        below = QRectF(rect.left() - line, top + line, rect.width() + 2 * line, line)
        draw_text(painter, below, x_axis.label, theme.text, CENTER)


def _draw_marks(painter: QPainter, plot: Plot, paper: Paper) -> None:
    rect, theme, line = paper.rect, paper.theme, line_height(painter)
    painter.save()
    spare = 1.5 * marker_radius(theme)  # so that a point on the edge is drawn whole
    inside = rect.adjusted(-spare, -spare, spare, spare).toRect()
    painter.setClipRect(inside, Qt.ClipOperation.IntersectClip)
    for mark in plot.marks:
        mark.draw(painter, paper)
    if plot.hint:
        draw_paragraph(painter, rect.adjusted(line, 0, -line, 0), plot.hint, theme.muted)
    painter.restore()
    if picture := _bar_picture(plot):
        width = color_bar_width(painter, picture.scale)
        bar = QRectF(rect.right() + line / 2, rect.top(), width, rect.height())
        draw_color_bar(painter, bar, picture.scale, theme, picture.label)
