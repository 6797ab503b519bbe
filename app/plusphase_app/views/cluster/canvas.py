"""The panels of a cluster analysis under their headings, for the window and for files."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QPushButton, QVBoxLayout

from plusphase.analysis.layer_analysis import LayerAnalysis
from plusphase.environments.events import NAME
from plusphase_app.painting.key import Entry, draw_key, key_rows
from plusphase_app.painting.text import (
    CENTER,
    draw_paragraph,
    draw_text,
    line_height,
    number,
    text_width,
)
from plusphase_app.plotting.marks import Paper
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.theme import Theme
from plusphase_app.views.cluster.figures import (
    draw_dendrogram,
    draw_scatter,
    draw_similarity,
    leaves_with_room,
)
from plusphase_app.views.cluster.group_labels import EventsAt, GroupColors, names_width
from plusphase_app.views.cluster.panels import Method, Panel, describe

TALL = 0.8
MOST_KEYED = 16
"""More colours than this could not be matched to a key."""
SMALLEST_PANEL = 3
"""In lines of text, each way."""
LEAF_SPACING = 1.15
"""The height of a magnified leaf, as a share of the least that its name needs."""


@dataclass(frozen=True, eq=False)
class Figure:
    panels: Sequence[Panel] = ()
    method: Method = "dendrogram"
    highlighted: int | None = None
    """The group that the user clicked."""


class ClusterCanvas(PlotCanvas):
    """A click highlights an event's group, and a double click magnifies a dendrogram's leaves."""

    magnified = Signal(bool)

    def __init__(self, theme: Theme | None = None) -> None:
        """Without a theme of its own, it follows the window's."""
        super().__init__()
        self._theme = theme
        self.figure = Figure()
        self.hint = ""
        """Shown while there are no panels."""
        self.events_at: dict[Panel, EventsAt] = {}
        self._wanted_leaf: float | None = None
        """The leaf to magnify at the next drawing, when the room for names is known."""
        self._magnified = False
        self._pressed_at: QPointF | None = None
        self.pressed.connect(self._press)
        self.released.connect(self._release)
        self.run_button = QPushButton("Cluster Run")
        self.run_button.setProperty("look", "primary")
        column = QVBoxLayout(self)
        column.addStretch(1)
        column.addWidget(
            self.run_button, 1, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop
        )

    @property
    def theme(self) -> Theme:
        return self._theme or super().theme

    def change(self, **changes: Any) -> None:
        """Change some of the figure's fields."""
        self.figure = replace(self.figure, **changes)
        self.run_button.setVisible(not self.figure.panels)
        self.update()

    def magnify(self, on: bool, leaf: float = 0) -> None:
        """Zoom the dendrograms in until each leaf around this one has its name, or out again."""
        self._magnified, self._wanted_leaf = on, leaf if on else None
        for index in range(len(self.figure.panels)):
            self.set_zoom(self._key(index))
        self.magnified.emit(on)

    def _key(self, index: int) -> Hashable:
        """A panel keeps its zoom while it shows the same events by the same method."""
        activity = self.figure.panels[index].analysis.activity
        return self.figure.method, index, activity.layer, activity.environment, activity.total

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        self.events_at, figure, theme, line = {}, self.figure, self.theme, line_height(painter)
        if not figure.panels:
            above = rect.adjusted(20, 0, -20, -rect.height() / 2)
            above.setTop(max(above.top(), above.bottom() - 6 * theme.font_px))
            draw_paragraph(painter, above, self.hint, theme.muted)
            return
        area = rect.adjusted(theme.spacing, 2, -theme.spacing, -2)
        self._draw_footer(painter, QRectF(area.left(), area.bottom() - line, area.width(), line))
        panels = dict(enumerate(figure.panels))
        if self._magnified and figure.method == "dendrogram":
            kept, last = panels, max(panels)
            names = panels[last].analysis.activity.names
            if names_width(painter, names, area.width()) > 0.4 * area.width():
                kept = {last: panels[last]}  # two trees would leave no room for the names
            if self._wanted_leaf is not None or all(self.zoom_of(self._key(n))[1] for n in kept):
                panels = kept
            else:  # the user has zoomed out again
                self.magnify(False)
        if len(panels) > 1 and _all_alike(panels[0]) and not _all_alike(panels[1]):
            note = f"{panels.pop(0).title}: all patterns alike"
            above = QRectF(area.left(), area.top(), area.width(), line)
            draw_text(painter, above, note, theme.muted, CENTER)
            area.setTop(above.bottom())
        key = key_rows(painter, self._colour_key(painter, area), area.width())
        if key and len(key) * line < area.height() / 6:
            area.setBottom(area.bottom() - len(key) * line)
            draw_key(painter, area.translated(0, area.height() - line), key, theme.text)
        cells = _cells(area.adjusted(0, 0, 0, -line), len(panels), figure.method, 0.8 * line)
        headings = _headings(painter, list(panels.values()), cells[0].width())
        top = (len(headings[0]) + 0.15) * line
        if min(cells[0].width(), cells[0].height() - top) < SMALLEST_PANEL * line:
            return
        for index, heading, cell in zip(panels, headings, cells, strict=True):
            for row, text in enumerate(heading):
                painter.setFont(theme.font(bold=row == 0))
                space = QRectF(cell.left(), cell.top() + row * line, cell.width(), line)
                draw_text(painter, space, text, theme.text, CENTER)
            painter.setFont(theme.font())
            if events_at := self._draw_panel(painter, cell.adjusted(0, top, 0, 0), index):
                self.events_at[panels[index]] = events_at
        self._wanted_leaf = None

    def _colour_key(self, painter: QPainter, rect: QRectF) -> list[Entry]:
        """The groups of a tree whose leaves bear their own names, unless those tell the group."""
        analysis = self.figure.panels[0].analysis
        groups, names = analysis.groups, analysis.activity.names
        palette = GroupColors(groups, self.theme, self.figure.highlighted)
        singly = self._magnified or len(names) <= leaves_with_room(painter, rect)
        if self.figure.method != "dendrogram" or not singly or len(groups.names) > MOST_KEYED:
            return []
        told = (groups.names[code] in name for code, name in zip(groups.codes, names, strict=True))
        if palette.ungrouped or all(told):
            return []
        return list(zip(palette.colors, groups.names, strict=True))

    def _draw_panel(self, painter: QPainter, rect: QRectF, index: int) -> EventsAt | None:
        analysis, key = self.figure.panels[index].analysis, self._key(index)
        palette = GroupColors(analysis.groups, self.theme, self.figure.highlighted)

        def draw_plot(room: QRectF, plot: Plot) -> Paper | None:
            drawn = self.draw_plots(painter, room, [plot], key, padded=self.figure.method == "pca")
            return next(iter(drawn.papers), None)

        if self.figure.method == "pca":
            return draw_scatter(draw_plot, rect, analysis, palette)
        if self.figure.method == "similarity":
            return draw_similarity(painter, draw_plot, rect, analysis, palette)
        count = len(analysis.activity.names)
        if self._wanted_leaf is not None:
            shown = min(max(int(leaves_with_room(painter, rect) / LEAF_SPACING), 1), count)
            first = min(max(int(self._wanted_leaf - shown / 2), 0), count - shown)
            self.set_zoom(key, y=(first, first + shown))
        low, high = self.zoom_of(key)[1] or (0, count)
        height = max(float(each.analysis.dendrogram.heights.max()) for each in self.figure.panels)
        return draw_dendrogram(painter, draw_plot, rect, analysis, palette, high - low, height)

    def _draw_footer(self, painter: QPainter, rect: QRectF) -> None:
        analysis = self.figure.panels[0].analysis
        text, method = describe(analysis), f"; {analysis.metric} distance"
        if self.figure.method == "dendrogram":
            method += f", {analysis.linkage} linkage"
        if text_width(painter, text + method) <= rect.width():
            text += method
        elif text_width(painter, text) > rect.width():
            text = text.replace(f" of {analysis.activity.environment}", "")
        draw_text(painter, rect, text, self.theme.muted, CENTER)

    def _under(self, point: QPointF) -> tuple[LayerAnalysis, Sequence[int]] | None:
        for panel, events_at in self.events_at.items():
            if events := events_at(point):
                return panel.analysis, events
        return None

    def note_at(self, point: QPointF) -> Sequence[str]:
        if (under := self._under(point)) is None:
            return ()
        analysis, events = under
        labels = analysis.activity.labels
        lines = [" and ".join(labels[NAME][event] for event in events)]
        if len(events) == 2:
            row, column = analysis.similarity.order.argsort()[list(events)]
            return [*lines, f"similarity {number(float(analysis.similarity.matrix[row, column]))}"]
        return lines + [
            f"{name}: {each[events[0]]}" for name, each in labels.items() if name != NAME
        ]

    def _press(self, point: QPointF) -> None:
        self._pressed_at = point

    def _release(self, point: QPointF) -> None:
        """A click highlights a group, but a drag only pans."""
        start, self._pressed_at = self._pressed_at, None
        if start is not None and QLineF(start, point).length() < QApplication.startDragDistance():
            under = self._under(point)
            group = None if under is None else int(under[0].groups.codes[under[1][0]])
            self.change(highlighted=None if group == self.figure.highlighted else group)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.change(highlighted=None)
        if self.figure.method == "dendrogram" and (under := self._under(event.position())):
            zoomed = any(self.zoom_of(self._key(n))[1] for n in range(len(self.figure.panels)))
            self.magnify(not zoomed, under[0].dendrogram.places[under[1][0]])
        else:
            super().mouseDoubleClickEvent(event)


def _all_alike(panel: Panel) -> bool:
    return not panel.analysis.dendrogram.heights.max()


def _cells(area: QRectF, count: int, method: Method, gap: float) -> list[QRectF]:
    """Side by side, except that square pictures in a tall pane are larger above one another."""
    if method != "dendrogram" and area.height() > TALL * area.width():
        high = (area.height() - gap * (count - 1)) / count
        tops = (area.top() + place * (high + gap) for place in range(count))
        return [QRectF(area.left(), top, area.width(), high) for top in tops]
    wide = (area.width() - gap * (count - 1)) / count
    lefts = (area.left() + place * (wide + gap) for place in range(count))
    return [QRectF(left, area.top(), wide, area.height()) for left in lefts]


def _headings(painter: QPainter, panels: Sequence[Panel], width: float) -> list[list[str]]:
    """Each panel's title and ratio, in the fewest lines and the most words that fit."""
    if panels[0].analysis.ratio is None or all(map(_all_alike, panels)):
        return [[panel.title] for panel in panels]
    for pattern in ("{}: distance ratio {:.2f}", "{}\ndistance ratio {:.2f}", "{}\nratio {:.2f}"):
        headings = [
            pattern.format(panel.title, panel.analysis.ratio).split("\n") for panel in panels
        ]
        if all(1.15 * text_width(painter, lines[-1]) < width for lines in headings):
            break
    return headings
