"""Batches as a dot for each run, a row for each setting, and a count of those that learned."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from plusphase.arrays import Doubles
from plusphase.project.project import Project
from plusphase.runs.batch import Batch, Run
from plusphase_app.painting.strokes import draw_curve, draw_markers
from plusphase_app.painting.text import (
    CENTER,
    RIGHT,
    advance,
    draw_text,
    line_height,
    number,
    text_width,
)
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.labels import draw_title, wrapped
from plusphase_app.plotting.marks import Mark, Paper, Points
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.theme import Theme
from plusphase_app.views.graph.figure import batch_looks, is_crushed

EPOCHS = "epochs"
SWARM = 0.3
"""How far a dot may stand from the middle of its row, in rows."""
TALLEST_ROW = 12
"""In line heights. A row of more runs may have a line for each, or its dots would touch."""


class Row(NamedTuple):
    label: str
    color: QColor
    tally: str
    """The one number that matters, such as "9 of 10"."""
    missing: int
    """The runs that have no value, as they never learned or diverged."""


@dataclass(frozen=True, eq=False)
class Median(Mark):
    def spread(self) -> tuple[list[object], list[object]]:
        return [], []

    def draw(self, painter: QPainter, paper: Paper) -> None:
        draw_curve(painter, *self.pixels(paper), paper.theme.text, 1 + paper.theme.line_width / 2)


@dataclass(frozen=True, eq=False, kw_only=True)
class Rings(Points):
    """Hollow dots."""

    def draw(self, painter: QPainter, paper: Paper) -> None:
        draw_rings(painter, *self.pixels(paper), self.ink(paper.theme), paper.theme)


def draw_rings(painter: QPainter, x: Doubles, y: Doubles, color: QColor, theme: Theme) -> None:
    radius = 2.2 + 1.3 * theme.line_width
    draw_markers(painter, x, y, color, radius)
    draw_markers(painter, x, y, theme.surface, radius - 0.4 - theme.line_width / 2)


def measures(project: Project) -> dict[str, str]:
    """What a dot can stand for, by name, with its title. The most telling is first."""
    statistics = project.spec.statistics
    tests = [name for name, each in statistics.items() if each.environment]
    titles = {name: statistics[name].heading() for name in (*tests[::-1], *statistics)}
    return {EPOCHS: "Epochs to learn"} | titles if project.spec.stops_early else titles


def _value(run: Run, measure: str) -> float:
    if run.diverged or (measure == EPOCHS and not run.met_criterion):
        return np.nan
    return run.epochs if measure == EPOCHS else run.final.get(measure, np.nan)


def _swarm(values: Doubles, reach: float) -> Doubles:
    """Offsets within a row that keep dots from hiding each other, if their values are close."""
    order, offsets = values.argsort(), np.zeros(len(values))
    bins = np.floor((values[order] - values.min(initial=np.inf)) / (reach or 1))
    for group in np.split(order, np.flatnonzero(np.diff(bins)) + 1):
        half = min(SWARM, 0.1 * (len(group) - 1))
        places = np.linspace(-half, half, len(group))
        offsets[group] = np.append(places[::2], places[1::2])
    return offsets


class DotCanvas(PlotCanvas):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self.heading = Plot()
        self._tallest = TALLEST_ROW
        self.unit = self.missing = ""
        """The words under the tallies, and under the runs that have no value."""

    def show_runs(
        self,
        batches: Mapping[str, Batch],
        measure: str,
        settings: str,
        is_old: bool = False,
        colors: Sequence[QColor] = (),
    ) -> None:
        """`settings` names what the batches share. They are old once another run is on show."""
        theme, project = self.theme, next(iter(batches.values())).project
        looks, judged = batch_looks(batches, theme), project.spec.has_criterion
        log = measure == EPOCHS and is_crushed(list(batches.values()))
        values = [
            np.array([_value(run, measure) for run in b.runs], float) for b in batches.values()
        ]
        every = np.concatenate(values)
        scaled = np.log10 if log else np.asarray
        width = float(np.abs(scaled(every[np.isfinite(every)])).max(initial=0))
        marks, self.rows, hollow = list[Mark](), [], False
        for place, ((label, batch), x) in enumerate(zip(batches.items(), values, strict=True)):
            color, known = colors[place] if colors else looks[label].color, np.isfinite(x)
            learned = np.array([run.met_criterion or not judged for run in batch.runs], bool)
            seeds = np.array([f"{label}, seed {run.seed}" for run in batch.runs], object)
            y = np.full(len(x), float(place))
            y[known] += _swarm(scaled(x[known]), width / 16)
            # A run that never learned counts as the slowest.
            ranked = np.where(known, x, np.inf) if measure == EPOCHS else x[known]
            median = float(np.median(ranked)) if len(ranked) else np.nan
            for kind, among in ((Rings, known & ~learned), (Points, known & learned)):
                labels = seeds[among].tolist()
                marks.append(kind(x[among], y[among], color=color, labels=labels, size=1.05))
            marks.append(Median([median] * 2, [place - 0.38, place + 0.38]))
            hollow |= bool((known & ~learned).any())
            tally = f"{learned.sum()} of {len(x)}" if judged else number(median)
            self.rows.append(Row(label, color, tally, int((~known).sum())))
        self._tallest = max(TALLEST_ROW, *map(len, values))
        self.unit = "learned" if judged else "median"
        criteria = {each.criterion for each in project.spec.trainings if each.criterion}
        if len(criteria) == 1 and measure not in (EPOCHS, *criteria):
            self.unit += f" ({criteria.pop()})"  # or it would seem to be about the measure
        self.missing = "never" if measure == EPOCHS else "none"
        told = (
            "a dot for each run, a bar at the median"
            + ", ○ did not learn" * hollow
            + ", log scale" * log
        )
        name = f"{measure} at the end" * (measure != EPOCHS)
        note = " · ".join(filter(None, (name, settings, told)))
        title = "Earlier runs: " * is_old + measures(project).get(measure, measure)
        self.heading = Plot(title=title, note=note)
        whole = bool((every[np.isfinite(every)] % 1 == 0).all())
        longest = max(batch.project.spec.most_epochs for batch in batches.values())
        limit = longest if measure == EPOCHS and np.isnan(every).all() else None
        across = Axis(high=limit, from_zero=True, whole=whole, log=log, quantities=(measure,))
        up = Axis(low=-0.5, high=len(values) - 0.5, inverted=True, visible=False, zooms=False)
        self.set_plots(Plot(across, up, marks))

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        if not self.rows:
            return
        theme, line, rows = self.theme, line_height(painter), self.rows
        area = rect.adjusted(line / 3, line / 3, -line / 2, -line / 4)
        area.setTop(area.top() + draw_title(painter, area, self.heading, theme) + line / 4)
        area.setHeight(min(area.height(), (self._tallest * len(rows) + 1.2) * line))
        high = (area.height() - 1.2 * line) / len(rows)
        under = high > 2.3 * line  # the unit stands under the tally, or else after it
        large = theme.font(1.5 if high > 2.8 * line else 1, bold=True)
        unit = text_width(painter, self.unit) + 2
        after = 0 if under else unit + line / 4
        painter.setFont(large)
        tallies = max(unit, *(text_width(painter, row.tally) + 2 + after for row in rows))
        tall = line_height(painter)
        painter.setFont(theme.font())
        never = (text_width(painter, self.missing) + line) * any(row.missing for row in rows)
        parts = [re.split("(?<=,) ", row.label) for row in rows]
        bold, most = theme.font(bold=True), 0.4 * area.width()
        if max(advance(bold, text) for each in parts for text in each) > most:
            bold, most = theme.font(), 0.5 * area.width()  # or the values would be cut off
        painter.setFont(bold)
        room = most if high > 1.9 * line else np.inf  # for a second line
        labels = [wrapped(bold, each, room) for each in parts]
        names = min(max(text_width(painter, text) + 2 for each in labels for text in each), most)
        # In a narrow pane, tall rows carry their names on top, and leave the width to the dots.
        if on_top := high > 7 * line and names + tallies + never > 0.55 * area.width():
            names, labels = 0, [[row.label] for row in rows]
        inner = area.adjusted(names + line / 4, -line, -tallies - (never or line / 2), line / 4)
        if not (papers := self.draw_plots(painter, inner, self.plots).papers):
            return
        paper, left = papers[0], inner.right() - line / 8
        for place, row in enumerate(rows):
            middle = paper.y.pixel(place)
            band = QRectF(area.left(), middle - high / 2, area.width(), high)
            if place:
                ends = np.array([band.left(), band.right()])
                draw_curve(painter, ends, np.full(2, round(band.top()) + 0.5), theme.grid, 1)
            painter.setFont(bold)
            pitch = min(line, high / len(texts := labels[place]))
            for count, text in enumerate(texts):
                top = band.top() if on_top else middle + (count - len(texts) / 2) * pitch
                space = QRectF(band.x(), top, names or band.width(), pitch)
                draw_text(painter, space, text, row.color)
            painter.setFont(large)
            up = 0.42 * line * under
            draw_text(painter, band.adjusted(0, -up, -after, -up), row.tally, theme.text, RIGHT)
            painter.setFont(theme.font())
            draw_text(
                painter, band.translated(0, 0.42 * tall * under), self.unit, theme.muted, RIGHT
            )
            # A sunflower's spiral packs any number of dots evenly.
            turn = np.arange(row.missing)
            out = np.sqrt((turn + 0.5 * (row.missing > 1)) / max(row.missing - 0.5, 4))
            x = left + never / 2 + 0.33 * never * out * np.cos(2.4 * turn)
            y = middle + min(SWARM * high, 0.33 * never) * out * np.sin(2.4 * turn)
            draw_rings(painter, x, y, row.color, theme)
        painter.setFont(theme.font())
        foot = QRectF(area.left(), paper.rect.bottom() + 3, area.width(), line)
        if never:
            draw_text(
                painter, QRectF(left, foot.y(), never, line), self.missing, theme.muted, CENTER
            )
