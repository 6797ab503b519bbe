"""An environment's events as pictures, beside the network's answers."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtGui import QFontMetricsF, QResizeEvent

from plusphase.arrays import Flags
from plusphase.project.params import Params, param
from plusphase.simulation.closest import Classes
from plusphase.simulation.log import Log
from plusphase.simulation.outcome import Outcome
from plusphase.simulation.simulation import Simulation
from plusphase.simulation.statistics import Errors, WrongWinner
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.text import number
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.network.lenient import is_lenient
from plusphase_app.views.tables.columns import (
    Column,
    PatternColumn,
    ScoreColumn,
    UnitNamesColumn,
    VerdictColumn,
)
from plusphase_app.views.tables.table_view import TableView
from plusphase_app.widgets.button_bar import Caption

MISS = 0.5
"""Where no statistic counts errors, an answer is wrong if a unit is this far from its target."""
ZOOMS = (2, 1.6, 1.3, 1)
"""How far the pictures may grow into a pane that the rows would not fill."""
SMALL = 0.65
"""How far they shrink before a column is left out."""


class EventsOptions(Params):
    environment: str | None = param(
        None,
        "The environment to show at first; by default, the one that Test uses.",
        refers="environments",
    )


@dataclass(frozen=True, eq=False)
class ResponseTable:
    outcome: Outcome
    columns: list[Column]
    wrong: Flags | None
    inputs: list[Column]
    misses: dict[str, float]
    """How far the answers are from each numeric target on average, in its own units."""
    worded: list[Column]
    """The first columns alone, if they give the answers in words."""

    @property
    def verdict(self) -> str:
        count, wrong = len(self.outcome.events), self.wrong
        parts = [f"{count:,} events" if wrong is None else f"{wrong.sum():,} of {count:,} wrong"]
        parts += [
            f"{name} is off by {number(miss, 3)} on average" for name, miss in self.misses.items()
        ]
        return "; ".join(parts[:4])

    def column_sets(self) -> list[list[Column]]:
        """Ever narrower sets: all, no statistics, names for pictures, small pictures, none of
        several targets, no inputs, neither, no target at all, one name, and words."""
        drawn = [column for column in self.columns if column.title not in self.outcome.stats]
        crowded = [c.layer for c in drawn if isinstance(c, PatternColumn) and _lists_many(c)]
        named = {
            c: UnitNamesColumn(c.title, c.values, c.layer, missed=c.missed, room_for=c.room_for)
            if isinstance(c, PatternColumn) and c.has_names
            else c
            for c in drawn
            if not (self.worded and isinstance(c, PatternColumn) and c.layer in crowded)
        }
        answers = [brief for column, brief in named.items() if column not in self.inputs]
        targets = {f"{name} target" for name in self.outcome.events.layout.layers}
        unmarked = [c for c in named.values() if c.title not in targets or self.wrong is None]
        bare = [column for column in answers if column in unmarked]
        barest = [column for column in bare if column.title != "target" or self.wrong is None]
        small = [
            replace(c, zoom=SMALL) if isinstance(c, PatternColumn) else c for c in named.values()
        ]
        narrow = [replace(c, room_for=1) if isinstance(c, UnitNamesColumn) else c for c in barest]
        sets = [self.columns, drawn, list(named.values()), small, unmarked, answers, bare]
        sets += [barest, narrow]
        return [*sets, self.worded] if self.worded else sets


def _lists_many(column: PatternColumn) -> bool:
    """Whether the names of its active units would run far past the column's edge."""
    return column.has_names and int((column.values >= MISS).sum()) > 3 * len(column.values)


def _colour_note(columns: list[Column]) -> str:
    """Where the colours end, in each picture whose values carry them past the usual 1."""
    ends = {
        c.title: "±" * (c.scale.low < 0) + number(c.scale.high)
        for c in columns
        if isinstance(c, PatternColumn) and c.scale.high != 1
    }
    listed = ", ".join(f"{title} {end}" for title, end in ends.items())
    return listed and f"deepest colour: {listed}"


def response_table(sim: Simulation, environment: str) -> ResponseTable:
    outcome = sim.test(environment)
    events, layout, wrong = outcome.events, sim.layout, _wrong(sim, outcome)
    columns = [Column("event", np.array(events.names, object))]
    if wrong is not None:
        columns.insert(0, VerdictColumn("", wrong))
    columns += (words := _words(sim, outcome))
    worded = columns.copy() if words else []
    outputs = layout.named("target") or layout.named("hidden")[-1:]
    misses, numeric = {}, _numeric(outcome)
    for name in (*layout.named("input"), *outputs, *layout.named("display")):
        layer = layout.layers[name]
        for each in events.quantities:
            if each.layer == name and name in outputs:
                answers = each.read(outcome.act(name))
                misses[each.name] = float(abs(answers - each.values).mean())
                columns.append(Column(f"{each.name} answer", answers))
                columns.append(Column(f"{each.name} target", each.values))
        if name in numeric and name in outputs:
            continue
        parts = {name: outcome.act(name)} if name in outputs else {}
        if name in events.given:
            parts["target" if parts else name] = events.pattern(name)
        # The extremes of each part stand for all its values, which may be very many.
        ends = [[each.min(), each.max()] for each in parts.values()]
        scale = ColorScale.around(np.round(ends, 1), high=1)  # 1.002 must not pale the targets
        for title, values in parts.items():
            several = title != name and len(outputs) > 1
            heading = f"{name} target" if several else title
            column = PatternColumn(heading, values, layer, scale, graded=name in numeric)
            if name not in outputs and column.has_names:  # leave the width to the answers
                most = int((values >= MISS).sum(axis=1).max())
                column = replace(column, room_for=min(max(most, 1), column.room_for))
            if wrong is not None and len(outputs) > 1 and title == name and "target" in parts:
                column = replace(
                    column, missed=wrong & (abs(values - parts["target"]) >= MISS).any(1)
                )
            columns.append(column)
    for name, values in outcome.stats.items():
        where = sim.project.spec.statistics[name].where
        counted = np.where(events.labelled(where), values, np.nan) if where else values
        columns.append(ScoreColumn(name, counted))
    inputs = [column for column in columns if column.title in layout.named("input")]
    return ResponseTable(outcome, columns, wrong, inputs, misses, worded)


def _words(sim: Simulation, outcome: Outcome) -> list[Column]:
    """Each answer's name and class, and the labels by which they are counted."""
    answers: dict[str, list[str]] = {}
    classes: dict[str, list[str]] = {}
    labels: dict[str, list[str]] = {}
    for name, said in outcome.labels.items():
        if isinstance(statistic := sim.project.spec.statistics[name], Classes):
            classes[name] = list(said)
        elif list(said) not in answers.values():
            answers[name] = list(said)
        for label in filter(outcome.events.has_label, statistic.by):
            labels[label] = [str(each) for each in outcome.events.label(label)]
    titled = {
        what if len(found) == 1 else f"{name} {what}": said
        for what, found in (("answered", answers), ("class", classes))
        for name, said in found.items()
    }
    return [Column(title, np.array(said, object)) for title, said in (labels | titled).items()]


def _numeric(outcome: Outcome) -> set[str]:
    """The layers that stand for numbers alone, whose answers are near or far but never wrong."""
    units = Counter[str]()
    for each in outcome.events.quantities:
        units[each.layer] += len(each.units)
    return {name for name in units if units[name] == outcome.events.layout.layers[name].count}


def _wrong(sim: Simulation, outcome: Outcome) -> Flags | None:
    """By the project's own count of errors, if it has one for these events."""
    spec = sim.project.spec
    for name in sorted(outcome.stats, key=lambda name: name != spec.training.criterion):
        if isinstance(spec.statistics[name], Errors | WrongWinner):
            return outcome.stats[name] > 0
    for name, values in outcome.stats.items():
        if is_lenient(statistic := spec.statistics[name]) and not statistic.where:
            return values == 0 if getattr(statistic, "gives", "") == "recalled" else values > 0
    targets = [name for name in sim.layout.named("target") if name in outcome.events.given]
    targets = [name for name in targets if name not in _numeric(outcome)]
    right = [(abs(outcome.act(n) - outcome.events.pattern(n)) < MISS).all(axis=1) for n in targets]
    return ~np.all(right, axis=0) if right else None


class EventsView(TableView):
    Options = EventsOptions
    options: EventsOptions
    result: ResponseTable | None

    def __init__(self, session: Session, options: EventsOptions) -> None:
        super().__init__(session, options)
        self.build()
        self.chooser = self.bar.chooser("The environment to show and to test", self._chosen)
        self.caption = self.bar.add(Caption(), 1)
        self.errors_button = self.bar.button(
            "filter-outline", "Show only the errors", self.redraw, True
        )
        self.grid.picked.connect(self._show_test)
        self._followed = session.tester.environment
        self._fitted: tuple[object, ...] = ()
        self._brevity = 0
        self._tested = session.snapshot.frame
        session.options_changed.connect(self.refresh_wanted)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def _chosen(self) -> None:
        self.session.tester.set_environment(self.chooser.chosen)

    def _show_test(self, row: int) -> None:
        if self.result is not None:
            events = self.result.outcome.events
            self.session.show(lambda sim: sim.trace(events, row))

    def refresh(self, snapshot: Snapshot) -> None:
        tested = self.session.tester.environment
        self.chooser.offer(snapshot.project.spec.environments, self.options.environment or tested)
        if tested != self._followed:
            self._followed = tested
            self.chooser.select(tested)
        name = self.chooser.chosen
        self.session.ask(
            self,
            lambda sim: response_table(sim, name),
            about=(name, snapshot.weights_version),
            rest=0.2,
        )
        if self.is_new(self.result, self.failure):
            self._fill(self.result)
        frame = snapshot.frame
        if snapshot.showing != "test" or self.result is None:
            self.grid.mark(None)
        elif frame is not self._tested:  # not again, or it would undo a click that is on its way
            names, row = self.result.outcome.events.names, frame.trial - 1
            self.grid.mark(row if frame.event in names[row : row + 1] else None)
        self._tested = frame

    def _fill(self, result: ResponseTable | None) -> None:
        self.grid.hint = self.failure or ("No errors." if result else "Testing…")
        self.errors_button.setEnabled(result is not None and result.wrong is not None)
        if result is None:
            self.caption.setText("")
            self.grid.show_columns([])
            return
        count, wrong = len(result.outcome.events), result.wrong
        rows = (
            np.flatnonzero(wrong) if wrong is not None and self.errors_button.isChecked() else None
        )
        ways = list(product(result.column_sets(), ZOOMS))
        fitted = [column.title for column in result.columns], len(ways), self.theme, self.size()
        # Numbers may outgrow their room. A column that then leaves stays out, or it would flicker.
        first = self._brevity if fitted == self._fitted else 0
        for place, (way, zoom) in enumerate(ways[first:], first):
            self._fitted, self._brevity = fitted, place
            if self.grid.fits(columns := self._enlarged(way, count, zoom)):
                break
        self.grid.show_columns(columns, wrong, rows)
        self.caption.setText(" · ".join(filter(None, (result.verdict, _colour_note(columns)))))

    def _enlarged(self, columns: list[Column], rows: int, most: float) -> list[Column]:
        line = QFontMetricsF(self.theme.font()).height()
        tallest = max(line, *(column.picture_size(line)[1] for column in columns))
        room = (self.height() - 5 * line) / max(rows, 1) - self.theme.spacing
        zoom = min(max(room / tallest, 1), most)
        return [
            replace(c, zoom=c.zoom * zoom) if isinstance(c, PatternColumn) else c for c in columns
        ]

    def table(self) -> Log | None:
        """A row for each event, and a column for each unit of each picture."""
        if self.result is None:
            return None
        flat: dict[str, ArrayLike] = {}
        for column in self.result.columns:
            if isinstance(column, PatternColumn):
                names, count = column.layer.units, column.layer.count
                units = names if len(set(names)) == count else range(count)
                flat |= {
                    f"{column.title}_{u}": v for u, v in zip(units, column.values.T, strict=True)
                }
            else:
                flat[column.title or "wrong"] = column.values
        return Log(flat)
