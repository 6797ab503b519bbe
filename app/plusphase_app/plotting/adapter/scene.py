"""Lays plots out in a pyqtgraph scene, and renders it on any painter: screen, PNG, SVG or PDF."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView, QWidget

from plusphase_app.painting.text import CENTER, draw_paragraph, line_height
from plusphase_app.plotting.adapter.axes import GAP
from plusphase_app.plotting.adapter.legend import Legend
from plusphase_app.plotting.adapter.panel import Panel
from plusphase_app.plotting.axis import Axis, Ruler
from plusphase_app.plotting.labels import EndLabels, draw_title
from plusphase_app.plotting.marks import Line, Milestones, Paper, Picture, marker_radius
from plusphase_app.plotting.plot import Drawn, Plot
from plusphase_app.plotting.zoom import Ends, Zoom
from plusphase_app.theme import Theme


class PlotScene:
    """One plot, or several, stacked or abreast, that share the first's x axis and one legend."""

    def __init__(self, owner: QWidget) -> None:
        # pyqtgraph's items need a view to measure pixels by. It is never shown.
        view = QGraphicsView(owner)
        view.hide()
        self._scene = pg.GraphicsScene(parent=view)
        self._scene.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        view.setScene(self._scene)
        self._legend = Legend(self._scene)
        self._panels: list[Panel] = []
        self._ends: list[EndLabels] = []
        self._zooms: defaultdict[object, Zoom] = defaultdict(Zoom)
        self.zooms: list[tuple[Zoom, Zoom]] = []
        """Of the x and y axes of each plot drawn."""
        self.wanted: dict[int, Ends] = {}
        """Ends for the first plot's x axis (0) or y axis (1), which the next drawing takes."""
        self.drawn = Drawn()

    def draw(
        self,
        painter: QPainter,
        rect: QRectF,
        plots: Sequence[Plot],
        theme: Theme,
        hidden: Collection[str],
        padded: bool,
    ) -> Drawn:
        painter.save()
        painter.setBrush(Qt.BrushStyle.NoBrush)  # or pyqtgraph would fill the view box with it
        painter.setFont(theme.font(bold=True))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        line = line_height(painter)
        area = rect.adjusted(line / 3, line / 3, -line / 2, -line / 4) if padded else QRectF(rect)
        if plots[-1].optional:
            plots = _with_room(plots, area, line)
        if not any(plot.title for plot in plots[1:]):  # one title stands over all
            area.setTop(area.top() + draw_title(painter, area, plots[0], theme))
            plots = [replace(plots[0], title=""), *plots[1:]]
        painter.setFont(theme.font())
        kept = self._follow(plots, hidden)
        shown, titled = list(kept.values()), any(plot.title for plot in plots)
        columns = _columns(area, len(shown), line, titled)
        if plots[0].stacked:
            columns = [list(range(len(shown)))]
        wide, high = area.width() / len(columns), area.height() / len(columns[0]) - 3 * line
        self._ends = [EndLabels(plots[n], theme, wide, high) for n in kept]
        if not (fit := all(each.fit for each in self._ends)):
            for each in self._ends:
                each.give_up_column()
        at_ends = {
            mark.name
            for n, plot in enumerate(plots)
            for mark in plot.marks
            if isinstance(mark, Line) and mark.end is not None
            if mark.strength < 1 or (fit and n in kept)
        }
        marks = [mark for plot in plots for mark in plot.marks if mark.name not in at_ends]
        # Where room is short, an axis that names the only series stands for the legend.
        alone = {mark.name for mark in marks} <= {plots[0].y.label, ""} - {*hidden}
        room = area.adjusted(0, 0, 0, -0.7 * area.height())
        named = () if alone and area.height() < 14 * line else marks
        legend = self._legend.show(room, named, theme, hidden)
        area.setTop(max((each.bottom() for each in legend.values()), default=area.top()))
        area.setTop(area.top() + 0.6 * line * (bool(legend) or (padded and not titled)))

        papers = self._lay_out(painter, area, shown, columns, theme)
        if len(papers) == 1 and shown[0].square:  # it may stand far below the top of its room
            self._legend.lower(drop := int(papers[0].rect.top() - area.top()))
            legend = {name: each.translated(0, drop) for name, each in legend.items()}
        self.drawn = Drawn(shown[: len(papers)], papers, legend)
        for panel in self._panels[len(papers) :]:
            for part in panel.parts:
                part.hide()
        if not rect.isEmpty():
            over = line / 2 * (not padded)  # the ticks at the ends may overhang
            seen = rect.adjusted(-over, 0, over, 0)
            self._scene.render(painter, seen, seen)
        if not papers:
            draw_paragraph(painter, area, "This needs more room. F11 enlarges it.", theme.muted)
        for labels, paper in zip(self._ends, papers, strict=False):
            legend |= labels.draw(painter, paper, hidden)
        for plot, paper in zip(shown, papers, strict=False):
            for row, mark in enumerate(_milestones(plot)):
                mark.draw_words(painter, paper, row)
            if plot.hint:
                middle = paper.rect.adjusted(line, 0, -line, 0)
                flags = CENTER.value | Qt.TextFlag.TextWordWrap.value
                words = painter.boundingRect(middle, flags, plot.hint)
                painter.fillRect(words & middle, theme.surface)  # or the grid would strike it out
                draw_paragraph(painter, middle, plot.hint, theme.muted)
        painter.restore()
        return self.drawn

    def _follow(self, plots: Sequence[Plot], hidden: Collection[str]) -> dict[int, Plot]:
        """The plots by place, less hidden marks. Each gets a panel, and its axes their zooms."""
        kept = [
            replace(plot, x=plots[0].x, marks=[m for m in plot.marks if m.name not in hidden])
            for plot in plots
        ]
        places = [n for n, plot in enumerate(kept) if plot.marks or not plots[n].marks] or [0]
        shown = [kept[n] for n in places]
        across = self._zooms[_quantity(plots[0].x)]
        self.zooms = [(across, self._zooms[n, _quantity(plots[n].y)]) for n in places]
        while self.wanted:
            dimension, ends = self.wanted.popitem()
            self.zooms[0][dimension].ends = ends
        across.follow(plots[0].x, shown, 0)
        for plot, (_, up) in zip(shown, self.zooms, strict=True):
            up.follow(plot.y, [plot], 1)
        self._panels += [Panel(self._scene) for _ in shown[len(self._panels) :]]
        if ends := across.ends:
            shown = [replace(p, marks=[mark.within(*ends) for mark in p.marks]) for p in shown]
        return dict(zip(places, shown, strict=True))

    def _lay_out(
        self,
        painter: QPainter,
        area: QRectF,
        plots: Sequence[Plot],
        columns: list[list[int]],
        theme: Theme,
    ) -> list[Paper]:
        """No papers if there is no room."""
        line, count = line_height(painter), len(plots)
        width = (area.width() + line / 2) / len(columns)
        papers: dict[int, Paper] = {}
        for place, column in enumerate(columns):
            part = QRectF(area.left() + place * width, area.top(), width - line / 2, area.height())
            stack = self._stack(painter, part, {n: plots[n] for n in column}, theme)
            papers.update(zip(column, stack, strict=False))
        return [papers[n] for n in range(count)] if len(papers) == count else []

    def _stack(
        self, painter: QPainter, area: QRectF, plots: dict[int, Plot], theme: Theme
    ) -> list[Paper]:
        line, last = line_height(painter), max(plots)
        x_axis, across = plots[last].x, self.zooms[last][0]
        bottom = self._panels[last].x
        bottom.restyle(theme)
        spare_rows = int(area.height() / len(plots) / (7 * line))
        bottom.stagger(x_axis, area.width() - 4 * line, min(1 + spare_rows, 3))
        below = line * (bottom.rows + 0.2 + bool(x_axis.label)) * x_axis.visible
        heads = {n: draw_title(None, area, plot, theme) for n, plot in plots.items()}
        gaps = {n: head + line * (0.6 if head else 0) for n, head in heads.items()}
        for n, plot in plots.items():
            gaps[n] += 0.7 * line * bool(_milestones(plot))
        between = line * (0.6 if any(heads.values()) else 1.2)
        spent = below + sum(gaps.values()) + between * (len(plots) - 1)
        height = round((area.height() - spent) / len(plots))
        if height < 8 or area.width() < 8:
            return []
        label_room, bar_room = 0.0, 0.0
        for n, plot in plots.items():
            panel = self._panels[n]
            for axis in (panel.x, panel.y, panel.bar):
                axis.restyle(theme)
            ticks = panel.y.choose_ticks(plot.y, _ruler(plot.y, self.zooms[n][1], height, 0))
            label_room = max(label_room, (max(panel.y.widest(ticks), line) + GAP) * plot.y.visible)
            keyed = [mark for mark in plot.marks if isinstance(mark, Picture) and mark.label]
            panel.bar.setVisible(bool(keyed))
            if keyed:
                bar_room = max(bar_room, panel.bar.explain(keyed[0].scale, keyed[0].label))
        titled = any(plot.y.label and plot.y.visible for plot in plots.values())
        left = area.left() + label_room + 1.35 * line * titled
        bar_room = max([bar_room, *(self._ends[n].width for n in plots if self._ends)])
        ends = _ruler(x_axis, across, left, max(area.right(), left + 8))
        overhang = bottom.widest(bottom.choose_ticks(x_axis, ends)[-1:]) / 2 - line / 4
        right = area.right() - max(bar_room, 0 if x_axis.names else overhang, 0)
        if right - left < 8:
            return []

        papers, top = [], area.top()
        for n, plot in plots.items():
            panel, up = self._panels[n], self.zooms[n][1]
            draw_title(painter, area.translated(0, top - area.top()), plot, theme)
            rect = QRectF(round(left), round(top + gaps[n]), round(right - left), height)
            top = rect.bottom() + between
            if plot.square:
                rect = _squared(rect, across, up)
            x = _ruler(x_axis, across, rect.left(), rect.right())
            y = _ruler(plot.y, up, rect.bottom(), rect.top())
            papers.append(paper := Paper(rect, x, y, theme))
            # The spare room lets a point on the edge be drawn whole.
            spare = 0 if across.ends or up.ends else 1.5 * marker_radius(theme)
            panel.show(plot.marks, paper, spare, painter.worldTransform())
            panel.x.rows = bottom.rows
            panel.x.setVisible(x_axis.visible)
            panel.y.setVisible(plot.y.visible)
            panel.x.titles = _titles(x_axis, across) * (n == last)
            panel.y.titles, panel.y.room = _titles(plot.y, up), label_room
            panel.y.grid = 255 if plot.grid else False
            middle = area.center().x()
            ticks = [
                (value, text)
                for value, text in panel.x.choose_ticks(x_axis, x)
                if abs(x.pixel(value) - middle) + panel.x.widest([(0, text)]) / 2
                <= (area.width() + line) / 2
            ]
            panel.x.place(rect, x, ticks, labelled=n == last)
            panel.y.place(rect, y, panel.y.choose_ticks(plot.y, y))
            if panel.bar.isVisible():
                panel.bar.stand_beside(rect)
        return papers

    def ends(self, dimension: int) -> Ends:
        """Of an axis of the first plot."""
        return self.wanted.get(dimension, self.zooms[0][dimension].ends if self.zooms else None)

    def zoom(self, place: int, point: QPointF, factor: float) -> None:
        """Scale a plot about a point. Beside an axis, only that axis is scaled."""
        paper = self.drawn.papers[place]
        wanted = [point.x() >= paper.rect.left(), point.y() <= paper.rect.bottom()]
        pairs = zip(self.zooms[place], (paper.x, paper.y), strict=True)
        factors = [max(factor, zoom.least_factor(ruler)) for zoom, ruler in pairs]
        if self.drawn.plots[place].square:
            factors = [max(factors)] * 2
        else:
            factors = [each if on else 1 for each, on in zip(factors, wanted, strict=True)]
        moved = [each != 1 for each in factors]
        self._remember(place, self._panels[place].move(factors, point, point), moved)
        for zoom, ruler, each in zip(self.zooms[place], (paper.x, paper.y), moved, strict=True):
            if each and factor > 1 and zoom.ends:  # zooming out ends at the whole plot
                now, whole = (ruler.scaled(b) - ruler.scaled(a) for a, b in (zoom.ends, zoom.home))
                zoom.ends = None if now > 0.999 * whole else zoom.ends

    def pan(self, place: int, start: QPointF, stop: QPointF) -> None:
        moved = start.x() != stop.x(), start.y() != stop.y()
        self._remember(place, self._panels[place].move((1, 1), start, stop), moved)

    def _remember(self, place: int, ranges: list[list[float]], moved: Sequence[bool]) -> None:
        paper = self.drawn.papers[place]
        parts = zip(self.zooms[place], (paper.x, paper.y), ranges, moved, strict=True)
        for zoom, ruler, ends, each in parts:
            if each:
                zoom.move_to(*(float(ruler.unscaled(end)) for end in ends))


def _milestones(plot: Plot) -> list[Milestones]:
    return [mark for mark in plot.marks if isinstance(mark, Milestones)]


def _with_room(plots: Sequence[Plot], area: QRectF, line: float) -> Sequence[Plot]:
    """As many titled plots as stay readable. The first says how many are left out."""
    count = len(plots)
    while count > 1 and len(_columns(area, count, line, True)[0]) * 6.5 * line > area.height():
        count -= 1
    if count == len(plots):
        return plots
    note = " · ".join(filter(None, (plots[0].note, f"F11 shows {len(plots) - count} more")))
    return [replace(plots[0], note=note), *plots[1:count]]


def _columns(area: QRectF, count: int, line: float, titled: bool) -> list[list[int]]:
    """The plots' places in one stack, or abreast where the area is wide or low."""
    wide, high = area.width() / count, area.height() / count
    least, shape = (16, 1.1) if titled else (9, 0.8)
    abreast = wide > least * line and (wide > shape * area.height() or high < 5.5 * line)
    if titled and not abreast and count > 3 and high < 10 * line:  # many panels make a grid
        rows = -(-count // max(min(int(area.width() / (least * line)), count // 2), 1))
        # In a low pane, narrow panels say more than flat ones.
        fewest = -(-count // max(int(area.width() / (6 * line)), 1))
        rows = max(min(rows, int(area.height() / (7 * line))), fewest)
        places, across = list(range(count)), -(-count // rows)
        if across <= rows:  # filled along its shorter side, so that pairs stay together
            return [places[first::across] for first in range(across)]
        return [places[first : first + rows] for first in range(0, count, rows)]
    return [[n] for n in range(count)] if abreast else [list(range(count))]


def _quantity(axis: Axis) -> object:
    """What a zoom belongs to. Numbers in a label, as in "PC1 (34%)", change while it runs."""
    return axis.quantities or re.sub(r"\b[\d.,]+", "", axis.label)


def _ruler(axis: Axis, zoom: Zoom, start: float, stop: float) -> Ruler:
    low, high = zoom.ends or zoom.home
    return Ruler(low, high, *((stop, start) if axis.inverted else (start, stop)), log=zoom.log)


def _titles(axis: Axis, zoom: Zoom) -> tuple[str, ...]:
    labels = [label for label in (axis.label, axis.brief) if label]
    return (*(f"{label} (log)" for label in labels if zoom.log), *labels)


def _squared(rect: QRectF, across: Zoom, up: Zoom) -> QRectF:
    """The largest rectangle inside, in which a unit is as long across as it is up."""
    wide, high = (b - a for a, b in (zoom.ends or zoom.home for zoom in (across, up)))
    side = min(rect.width() / wide, rect.height() / high)
    squared = QRectF(0, 0, max(side * wide, 1), max(side * high, 1))
    squared.moveCenter(rect.center())
    return squared
