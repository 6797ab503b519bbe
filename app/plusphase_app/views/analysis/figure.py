"""Panels side by side, under their headings: the picture for the window and for files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from plusphase_app.painting.text import CENTER, draw_text, line_height, text_width
from plusphase_app.theme import Theme
from plusphase_app.views.analysis.dendrogram import draw_tree, rows_when_zoomed
from plusphase_app.views.analysis.group_labels import EventsAt, GroupColors, names_width
from plusphase_app.views.analysis.panels import Method, Panel, describe
from plusphase_app.views.analysis.scatter import draw_scatter
from plusphase_app.views.analysis.similarity import draw_matrix

TALL = 0.8
SMALLEST_PANEL = 3
"""In lines of text, each way."""


@dataclass(frozen=True, eq=False)
class Figure:
    panels: Sequence[Panel]
    method: Method = "dendrogram"
    highlighted: int | None = None
    """The group that is picked out."""
    first: int | None = None
    """The top leaf of dendrograms that are zoomed to single events."""


@dataclass(frozen=True, eq=False)
class Placed:
    """What the mouse needs to know of a drawn figure."""

    events_at: Mapping[Panel, EventsAt] = field(default_factory=dict)
    rows_when_zoomed: int = 1


def draw_figure(painter: QPainter, rect: QRectF, figure: Figure, theme: Theme) -> Placed:
    line, panels = line_height(painter), figure.panels
    area = rect.adjusted(theme.spacing, 2, -theme.spacing, -2)
    footer = QRectF(area.left(), area.bottom() - line, area.width(), line)
    _draw_footer(painter, footer, figure, theme)
    names = names_width(painter, panels[0].study.activity.names, area.width())
    if figure.method == "dendrogram" and figure.first is not None and names > 0.4 * area.width():
        panels = panels[-1:]  # two trees would leave no room for the events' names
    cells = _cells(area.adjusted(0, 0, 0, -line), len(panels), figure.method, 0.8 * line)
    headings, found = _headings(painter, panels, cells[0].width()), {}
    above = (len(headings[0]) + 0.15) * line
    if min(cells[0].width(), cells[0].height() - above) < SMALLEST_PANEL * line:
        return Placed()
    for panel, heading, cell in zip(panels, headings, cells, strict=True):
        body = cell.adjusted(0, above, 0, 0)
        for row, text in enumerate(heading):
            painter.setFont(theme.font(bold=row == 0))
            space = QRectF(cell.left(), cell.top() + row * line, cell.width(), line)
            draw_text(painter, space, text, theme.text, CENTER)
        painter.setFont(theme.font())
        palette = GroupColors(panel.study.groups, theme, figure.highlighted)
        if figure.method == "dendrogram":
            found[panel] = draw_tree(painter, body, panel.study, palette, figure.first)
        else:
            draw = draw_matrix if figure.method == "similarity" else draw_scatter
            found[panel] = draw(painter, body, panel.study, palette)
    return Placed(found, rows_when_zoomed(painter, body))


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
    if panels[0].study.ratio is None:
        return [[panel.title] for panel in panels]
    for pattern in ("{}: distance ratio {:.2f}", "{}\ndistance ratio {:.2f}", "{}\nratio {:.2f}"):
        headings = [pattern.format(panel.title, panel.study.ratio).split("\n") for panel in panels]
        if all(1.15 * text_width(painter, lines[-1]) < width for lines in headings):
            break
    return headings


def _draw_footer(painter: QPainter, rect: QRectF, figure: Figure, theme: Theme) -> None:
    study = figure.panels[0].study
    text, method = describe(study), f"; {study.metric} distance"
    if figure.method == "dendrogram":
        method += f", {study.linkage} linkage"
    if text_width(painter, text + method) <= rect.width():
        text += method
    draw_text(painter, rect, text, theme.muted, CENTER)
