"""An experiment's figure: means over the seeds with their intervals, as bars or lines."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from plusphase.arrays import Doubles
from plusphase.environments.events import NAME
from plusphase.runs.experiments.results import ExperimentResults, Mean
from plusphase.simulation.statistics import Errors, WrongWinner
from plusphase_app.painting.text import (
    CENTER,
    draw_text,
    line_height,
    number,
    text_width,
)
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.colors import option_series
from plusphase_app.plotting.labels import draw_title
from plusphase_app.plotting.marks import Band, Line, Mark, Milestones, Paper, Points
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.theme import Series, Theme
from plusphase_app.views.sweep.figure import Whiskers, across_axis, interval_text, value_text

MOST_PANELS, MOST_SERIES = 12, 24
GROUP_WIDTH = 0.76
"""Of the bars that stand side by side, as a share of the distance between groups."""
MEASURE = ""
"""The factor whose levels are the measures. No setting or label has this name."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Bars(Mark):
    """Bars from zero. Each has its value, and an interval from `lows` to `tops`."""

    linear_only = True

    width: float
    lows: Doubles
    tops: Doubles

    def spread(self) -> tuple[list[Any], list[Any]]:
        return [self.x], [self.y, self.lows, self.tops, np.zeros(1)]

    def draw(self, painter: QPainter, paper: Paper) -> None:
        decimals = self._decimals(painter, paper)
        for x, y, low, top in zip(
            *map(np.ravel, (self.x, self.y, self.lows, self.tops)), strict=True
        ):
            if math.isfinite(y):
                corners = (
                    paper.to_pixel(x - self.width / 2, 0),
                    paper.to_pixel(x + self.width / 2, y),
                )
                bar = QRectF(*corners).normalized().adjusted(1, 0, -1, 0)
                painter.fillRect(bar, self.ink(paper.theme))
                whisker = Whiskers([x], [low], np.array([top]), strength=0.8)
                whisker.draw(painter, paper)
                if decimals is not None:
                    text = number(near, 4) if (near := round(y, decimals)) or not y else "≈0"
                    _draw_value(painter, paper, text, bar, paper.y.pixel(np.fmax(top, max(y, 0))))

    def _decimals(self, painter: QPainter, paper: Paper) -> int | None:
        """As many as fit. They go by the axis, so that all bars have their values or none has."""
        room = abs(paper.x.pixel(self.width) - paper.x.pixel(0)) + 2
        reach = max(abs(paper.y.low), abs(paper.y.high)) / 1.3
        # A third digit is not worth running into the next bar's value.
        for digits, gap in ((3, line_height(painter) / 3), (2, 0)):
            decimals = max(digits - math.ceil(math.log10(reach)), 0)
            if text_width(painter, f"{reach:.{decimals}f}") + gap <= room:
                return decimals
        return None


def _draw_value(painter: QPainter, paper: Paper, text: str, bar: QRectF, top: float) -> None:
    """Above the interval's top or, without room there, inside the bar."""
    theme, line, wide = paper.theme, line_height(painter), text_width(painter, text) + 2
    far = bar.top() - top > 1.6 * line  # up there it would be taken for the interval's end
    place = QRectF(
        bar.center().x() - wide / 2, (bar.top() if far else top) - 1.1 * line, wide, line
    )
    ink = theme.text
    if place.top() < paper.rect.top():
        place.moveBottom(bar.bottom() - 0.1 * line)
        ink = theme.surface
    elif far and bar.width() / 2 > wide + line / 4:  # beside the interval, which stays whole
        place.moveLeft(bar.center().x() + line / 4)
    elif far:
        painter.fillRect(place, theme.surface)
    draw_text(painter, place, text, ink, CENTER)


class ExperimentFigure:
    """One factor runs across and one may give the panels. The rest name the bars or lines.

    Measures of unlike things never share a y axis: each kind has panels of its own.
    """

    def __init__(self, found: ExperimentResults, measures: Sequence[str] = ()) -> None:
        self.design = design = found.design
        self._measures = measures or design.measures
        if design.across == "epoch":  # `epochs` is one number a stage, and has no curve
            self._measures = [each for each in self._measures if each != "epochs"] or ["epochs"]
        alike: dict[object, list[str]] = {}
        for measure in self._measures:
            alike.setdefault(self._scale(measure), []).append(measure)
        self._runs, self._diverged = len(found.grid.seeds), found.diverged
        self._means = [
            each._replace(levels={MEASURE: each.measure} | each.levels)
            for each in found.shown(self._measures)
        ]
        self._levels: dict[str, list[Any]] = {
            factor: list(dict.fromkeys(each.levels.get(factor, "all") for each in self._means))
            for factor in {name: None for each in self._means for name in each.levels}
        }
        several = [name for name, levels in self._levels.items() if len(levels) > 1]
        if len(alike) == len(self._measures):  # the y axes name them
            several = [name for name in several if name != MEASURE]
        self._panels = design.panels if design.panels in self._levels else None
        levels = self._levels[self._panels] if self._panels else [None]
        self._parts = [(group, level) for group in alike.values() for level in levels]
        """Each panel's measures, and its level of the factor that gives panels."""
        self._across = self._chosen_across([name for name in several if name != self._panels])
        apart = self._across, self._panels, "stage" if self._across == "epoch" else None
        self._rest = [name for name in several if name not in apart]
        self._starts: dict[str, int] = {}
        """By epoch, where each stage starts on the axis."""
        self._axis, self._x = self._placed()
        self._from_zero = not any(each.mean < 0 for each in self._means)
        """An interval may reach below zero where no run can, and is then cut off."""
        numeric = self._across == "epoch" or self._is_numeric(self._across)
        style = design.table.style if self._across != "epoch" else None
        self._lines = (style or ("lines" if numeric else "bars")) == "lines"

    def _scale(self, measure: str) -> object:
        """It is the same for measures that can be read off one axis."""
        statistic = self.design.grid.project.spec.statistics.get(measure)
        traits = "kind", "total", "gives", "variable", "measure"
        return tuple(getattr(statistic, each, None) for each in traits)

    def _is_numeric(self, factor: str) -> bool:
        return any(axis.name == factor and axis.numeric for axis in self.design.grid.axes)

    def _chosen_across(self, several: list[str]) -> str:
        if self.design.across in self._levels:
            return str(self.design.across)
        labels = [name for name in several if name in self.design.columns.labels.values()]
        others = [name for name in several if name != MEASURE]
        usual = MEASURE if several else "stage"
        return [*filter(self._is_numeric, several), *labels[::-1], *others, usual][0]

    def _placed(self) -> tuple[Axis, list[float]]:
        """The x axis, and each mean's place on it."""
        across, means = self._across, self._means
        if across == "epoch":
            end = 0
            for stage in sorted(self._levels["stage"], key=self.design.stages.index):
                self._starts[stage] = end
                end += max(each.levels["epoch"] for each in means if each.levels["stage"] == stage)
            x = [self._starts[each.levels["stage"]] + each.levels["epoch"] for each in means]
            return Axis("epoch", 0, end, whole=True), x
        levels = self._levels.get(across, [])
        if self._is_numeric(across) and self.design.table.style != "bars":
            varied = next(axis for axis in self.design.grid.axes if axis.name == across)
            axis, places = across_axis(replace(varied, name=self._called(across)))
            if not axis.names:  # so that no interval lies on an axis
                spare = np.ptp(places) / 25
                axis = replace(axis, low=places.min() - spare, high=places.max() + spare)
            at = dict(zip(varied.values, places.tolist(), strict=True))
        else:
            names = [self._level_name(across, level) for level in levels]
            axis = Axis(self._called(across), -0.5, max(len(names), 1) - 0.5, names=names)
            at = {level: place for place, level in enumerate(levels)}
        return axis, [at[each.levels.get(across, "all")] for each in means]

    def _called(self, factor: str) -> str:
        """A varied setting goes by its control's name, if it has one."""
        paths = {axis.name: axis.path for axis in self.design.grid.axes}
        controls = self.design.grid.project.controls.items()
        plain = "event" if factor == NAME else factor
        return next((name for name, each in controls if each.path == paths.get(factor)), plain)

    def _heading(self, measure: str) -> str:
        statistic = self.design.grid.project.spec.statistics.get(measure)
        return statistic.heading() if statistic else measure.capitalize()

    def _level_name(self, factor: str, level: Any, named: bool = False) -> str:
        if factor == MEASURE:
            headings = [self._heading(each) for each in self._measures]
            return self._heading(level) if len(set(headings)) == len(headings) else str(level)
        is_word = isinstance(level, str) and level[:1].isalpha() and level not in ("true", "false")
        bare = is_word or not named
        return value_text(level) if bare else f"{self._called(factor)} {value_text(level)}"

    def _series_name(self, mean: Mean) -> str:
        levels = ((name, mean.levels[name]) for name in self._rest if name in mean.levels)
        return ", ".join(self._level_name(*each, named=True) for each in levels)

    @property
    def panel_count(self) -> int:
        return len(self._parts)

    def _in_panel(self, panel: int) -> list[tuple[float, Mean]]:
        measures, level = self._parts[panel]
        return [
            (x, each)
            for x, each in zip(self._x, self._means, strict=True)
            if each.measure in measures
            if not self._panels or each.levels.get(self._panels, "all") == level
        ]

    @property
    def heading(self) -> Plot:
        """A plot that has only the figure's title and note."""
        counts = {each.runs for each in self._means} or {0}
        runs = f"{min(counts)} to {max(counts)}" if len(counts) > 1 else str(max(counts))
        note = f"means of {runs} runs, 95% intervals" if max(counts) > 1 else "one run each"
        if weights := self.design.table.weights:  # the network on show may have others
            note += f", from the weights “{weights}”"
        note += f"; {self._diverged:,} diverged" * bool(self._diverged)
        if self._across == "epoch" and self.design.grid.project.spec.stops_early:
            note += "; finished runs keep their last value"
        if "epochs" in self._measures and min(counts) < self._runs:
            note += "; only runs that learned"
        return Plot(title=self.design.table.help or self.design.name, note=note * bool(self._means))

    def plots(self, theme: Theme) -> list[Plot]:
        series = list(dict.fromkeys(map(self._series_name, self._means)))
        if not self._means or len(series) > MOST_SERIES or self.panel_count > MOST_PANELS:
            crowded = "There is too much to draw. Narrow it with `where`, or export the table."
            empty = f"No run has given {' or '.join(self._measures)} for this figure."
            return [Plot(self._axis, Axis("mean"), hint=crowded if self._means else empty)]
        plots = []
        for panel, (measures, level) in enumerate(self._parts):
            inside = self._in_panel(panel)
            stages = Milestones([*self._starts.values()], (), texts=[*self._starts])
            marks: list[Mark] = [stages] * (len(self._starts) > 1)
            for place, name in enumerate(series):
                if own := [(x, each) for x, each in inside if self._series_name(each) == name]:
                    own.sort(key=lambda pair: pair[0])
                    look = self._look(own[0][1], place, theme)
                    marks += self._marks(own, name, (place + 0.5) / len(series), len(series), look)
            title = self._level_name(self._panels, level, named=True) if self._panels else ""
            plots.append(Plot(self._axis, self._up(measures), marks, title))
        return plots

    def _look(self, mean: Mean, place: int, theme: Theme) -> Series:
        """An option or a statistic has the colour that it has in the graphs."""
        project = self.design.grid.project
        if len(self._rest) == 1 and (factor := self._rest[0]) in project.choices:
            looks = option_series(project.parameter(factor).options, theme)
            return looks.get(mean.levels.get(factor, ""), theme.series(place))
        statistic = project.spec.statistics.get(mean.measure)
        own = statistic and self._rest in ([], [MEASURE]) and self._across != MEASURE
        return theme.series(place, statistic.color if statistic and own else "")

    def _marks(
        self,
        own: list[tuple[float, Mean]],
        name: str,
        slot: float,
        count: int,
        look: Series,
    ) -> list[Mark]:
        x, mean, low, high = np.array([(x, each.mean, each.low, each.high) for x, each in own]).T
        style: dict[str, Any] = {"color": look.color, "name": name}
        if self._from_zero:
            low = np.maximum(low, 0)
        line = Line(x, mean, end="" if name and self.panel_count == 1 else None, **style)
        if self._across == "epoch":
            return [Band(x, low, high, **style), line]
        if self._lines:
            points = Points(x, mean, marker=look.marker, **style)
            return [Whiskers(x, low, high, strength=0.6, **style), line, points]
        x = x + GROUP_WIDTH * (slot - 0.5)
        return [Bars(x, mean, width=GROUP_WIDTH / count, lows=low, tops=high, **style)]

    def _up(self, measures: Sequence[str]) -> Axis:
        """The y axis, which is the same in every panel of these measures."""
        own = [(each.mean, each.low, each.high) for each in self._means if each.measure in measures]
        mean, low, high = np.reshape(own, (-1, 3)).T
        known = np.isfinite(mean)
        least, most = (
            np.fmin(mean, low)[known].min(initial=np.inf),
            np.fmax(mean, high)[known].max(initial=-np.inf),
        )
        if self._from_zero:
            least = max(least, 0)
        statistics = self.design.grid.project.spec.statistics
        kinds = [statistics[m].quantity() if m in statistics else m for m in measures]
        shared = {re.split(" of | on ", each)[0] for each in kinds}
        if len({*kinds}) > 1 and len(shared) == 1:
            kinds = [*shared]  # the series' names say of what
        one = len(measures) == 1
        label = self._heading(measures[0]) if one else ", ".join(dict.fromkeys(kinds))
        if not one and all(m in statistics and statistics[m].total == "percent" for m in measures):
            label += ", %"
        # A curve that falls far would seem to reach zero at the foot of a cut axis.
        errors = all(isinstance(statistics.get(m), Errors | WrongWinner) for m in measures)
        from_zero = not self._lines or errors or bool(0 <= least < most / 3)
        bottom, top = Axis(from_zero=from_zero).ends(float(least), float(most))
        if math.isfinite(most) and most > max(bottom, 0):
            top = min(top, float(most + 0.12 * (most - bottom)))  # no tick at 1.2 for a share
        if not self._lines and math.isfinite(most):
            top = max(top, float(most + 0.12 * (max(most, 0) - min(least, 0))))  # for the values
        return Axis(label, bottom, top, brief=measures[0] * one)

    def lines_at(self, panel: int, x: float) -> list[str]:
        """The numbers behind the place x of a panel."""
        own = self._in_panel(panel)
        nearest = min((at for at, _ in own), key=lambda at: abs(at - x), default=None)
        means = [each for at, each in own if at == nearest][:MOST_SERIES]
        factors = ["stage"] * (self._across == "epoch") + [self._across]
        place = [
            ", ".join(self._level_name(n, each.levels.get(n, "all"), named=True) for n in factors)
            for each in means[:1]
        ]
        return place + [
            f"{self._series_name(each) or each.measure}: {number(each.mean)}"
            f"{interval_text(each.low, each.high)}, n = {each.runs}"
            for each in means
        ]


class ExperimentCanvas(PlotCanvas):
    figure: ExperimentFigure | None = None

    def show_figure(self, figure: ExperimentFigure, theme: Theme) -> None:
        self.figure, heading, plots = figure, figure.heading, figure.plots(theme)
        if len(plots) == 1:
            title = ": ".join(filter(None, (heading.title, plots[0].title)))
            plots = [replace(plots[0], title=title, note=heading.note)]
        self.set_plots(*plots)

    def draw(self, painter: QPainter, rect: QRectF, theme: Theme | None = None) -> None:
        if self.figure and len(self.plots) > 1:  # the panels have titles of their own
            line = line_height(painter)
            area = rect.adjusted(line / 3, line / 3, -line / 2, 0)
            high = draw_title(painter, area, self.figure.heading, theme or self.theme)
            rect = rect.adjusted(0, high + line / 3, 0, 0)
        self.draw_plots(painter, rect, self.plots, theme=theme)

    def note_at(self, point: QPointF) -> Sequence[str]:
        for plot, paper in zip(self.drawn.plots, self.drawn.papers, strict=True):
            if self.figure and not plot.hint and paper.rect.contains(point):
                # A panel whose marks are all hidden is not drawn, so the places may differ.
                panel = next((n for n, each in enumerate(self.plots) if each.y is plot.y), 0)
                return self.figure.lines_at(panel, paper.to_data(point)[0])
        return super().note_at(point)
