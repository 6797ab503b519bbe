"""One pass of a network through some events, and what came of it."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from plusphase.arrays import Floats, Ints
from plusphase.display import Tabular, html_table, page, sheet_image, shown_rows
from plusphase.environments.events import Events
from plusphase.errors import PlusphaseError, choose
from plusphase.network.base import Network
from plusphase.network.frame import Frame
from plusphase.network.kernel_steps import (
    BY_TRIAL,
    CURSOR_SIZE,
    CYCLE,
    CYCLES_RUN,
    LAST_CYCLE,
    LAST_PHASE,
    LAST_POSITION,
    PHASE,
    POSITION,
    Trials,
    Watch,
)
from plusphase.simulation.log import Log

MOST_ANSWERS = 500_000_000


class Recording(NamedTuple):
    """What is kept of each trial."""

    width: int
    """How many of the layout's first units."""
    variables: tuple[str, ...] = ()
    """Unit variables to keep beside the answer, as they stand when the trial ends."""
    watches: tuple[Watch, ...] = ()


class Outcome(Tabular):
    """Rows are trials, in the order of presentation, which for a test is the events' own."""

    environment = ""
    """For a test of one of the project's environments: its name."""
    describe: Callable[[], dict[str, object]] = dict
    """Gives the provenance, which takes longer to put into words than a small test takes."""

    def __init__(
        self,
        network: Network[Any],
        events: Events,
        order: Ints,
        recording: Recording,
        learn: bool,
        rng: np.random.Generator,
    ) -> None:
        """`rng` is for events that respond to the network."""
        width, variables, self._watches = recording
        if events.respond:
            events, width = _own_copy(events), network.layout.width
        if len(order) * width * (1 + len(variables)) > MOST_ANSWERS:
            raise PlusphaseError(
                f"the answers of {width:,} units to {len(order):,} events are over the limit of "
                f"{MOST_ANSWERS:,} values. Use fewer events."
            )
        self.events = events
        self.order = order
        self._rng = rng
        self.trials = Trials(
            events.patterns,
            events.starts,
            order,
            np.zeros(CURSOR_SIZE, np.int64),
            np.zeros((len(order), width), np.float32),
            np.zeros((len(order), len(network.measures) + len(self._watches)), np.float32),
            len(network.phases) if learn else network.test_phases,
            learn,
            network.treatment_table(events.treatments),
        )
        if self._watches:
            self.trials = self.trials._replace(watches=np.array(self._watches, np.float64))
        self.stats: dict[str, Floats] = {}
        """Each statistic's value for each trial."""
        self.totals: dict[str, float] = {}
        self.groups: dict[str, dict[tuple[str, ...], float]] = {}
        """For a statistic with `by`: its total for each combination of those labels' values."""
        self.labels: dict[str, Sequence[str]] = {}
        """For a statistic that names answers: each trial's closest pattern, or its class."""
        self.variables = {name: np.zeros_like(self.trials.answers) for name in variables}
        """The recorded variables, [trial, unit]."""

    def advance(self, network: Network[Any], stop: int, stride: int) -> int:
        """Run up to trial `stop`, or for one cycle or phase, and say how many trials are over."""
        trials = self.trials
        if not (self.variables or self.events.respond):
            network.advance(trials, stop, stride)
            return trials.cursor.item(POSITION)
        while (trial := self.finished) < stop:
            network.advance(trials, trial + 1, stride)
            if self.finished > trial:
                self._end_trial(network, trial)
            if stride != BY_TRIAL:
                break
        return self.finished

    def _end_trial(self, network: Network[Any], trial: int) -> None:
        """Record the variables, and let the environment make the next event."""
        now = network.unit_values() if self.variables else {}
        for name, values in self.variables.items():
            values[trial] = now[name][: values.shape[1]]
        events = self.events
        if events.respond and trial + 1 < len(self.order):
            answer = {layer: self.act(layer)[trial] for layer in events.layout.layers}
            _put(events, trial + 1, events.respond(events, trial, answer, self._rng))

    def copy(self, rng: np.random.Generator) -> "Outcome":
        twin, trials = copy.copy(self), self.trials
        twin.events = _own_copy(self.events) if self.events.respond else self.events
        twin.variables = {name: values.copy() for name, values in self.variables.items()}
        twin._rng = rng
        twin.trials = trials._replace(
            patterns=twin.events.patterns,
            cursor=trials.cursor.copy(),
            answers=trials.answers.copy(),
            measures=trials.measures.copy(),
        )
        twin.stats, twin.totals = dict(self.stats), dict(self.totals)
        twin.groups, twin.labels = dict(self.groups), dict(self.labels)
        return twin

    @property
    def finished(self) -> int:
        """How many trials are over."""
        return int(self.trials.cursor.item(POSITION))

    @property
    def provenance(self) -> dict[str, object]:
        """For a test: how the network that took it was made."""
        return self.describe()

    @property
    def names(self) -> list[str]:
        return [self.events.names[event] for event in self.order.tolist()]

    def act(self, layer: str) -> Floats:
        """A layer's answers, [trial, unit]."""
        return self.trials.answers[:, self.events.layout.units(layer)]

    def values(self, layer: str, variable: str) -> Floats:
        """A recorded variable of a layer at the end of each trial, [trial, unit]."""
        recorded = self.variables[choose("recorded variable", variable, self.variables)]
        return recorded[:, self.events.layout.units(layer)]

    def reaction_times(self, watch: Watch) -> Floats:
        return np.abs(self.trials.measures[:, self._watches.index(watch) - len(self._watches)])

    @property
    def label_columns(self) -> dict[str, Sequence[str]]:
        return {f"{name}_label": words for name, words in self.labels.items()}

    def pattern(self, layer: str) -> Floats:
        """The patterns that a layer was given, [trial, unit]."""
        return self.events.pattern(layer)[self.order]

    def log(self) -> Log:
        trial = np.arange(1, len(self.order) + 1)
        columns = {"trial": trial, "name": np.array(self.names, object), **self.stats}
        columns |= {name: np.array(words, object) for name, words in self.label_columns.items()}
        return Log(columns, self.provenance)

    @property
    def table(self) -> Log:
        """The log, with the events' labels."""
        log = self.log()
        labels = {n: np.array(each, object)[self.order] for n, each in self.events.labels.items()}
        return log.with_columns(log | {n: each for n, each in labels.items() if n not in log})

    def __repr__(self) -> str:
        totals = ", ".join(f"{name} {value:.4g}" for name, value in self.totals.items())
        where = f" of {self.environment}" * bool(self.environment)
        return f"<Test{where}, {len(self.order):,} events{': ' * bool(totals)}{totals}>"

    def _repr_html_(self) -> str:
        layout, rows = self.events.layout, shown_rows(len(self.order))
        sheets = {n: self.events.pattern(n)[self.order[rows]] for n in layout.named("input")}
        drawn = {n: (each, layout.layers[n].size) for n, each in sheets.items()}
        for name in layout.named("target") or layout.named("hidden")[-1:]:
            size = layout.layers[name].size
            if layout.span(name).stop <= self.trials.answers.shape[1]:
                drawn[f"{name} answer"] = self.act(name)[rows], size
            if name in self.events.given:
                drawn[f"{name} target"] = self.events.pattern(name)[self.order[rows]], size
        table: dict[str, Any] = {name: each[rows] for name, each in self.table.items()}
        pictures = {n: [sheet_image(e, size, 100) for e in v] for n, (v, size) in drawn.items()}
        columns = {"name": table["name"]} | pictures | table
        del columns["trial"]
        return page(repr(self).strip("<>"), html_table(columns, len(self.order)))


def _own_copy(events: Events) -> Events:
    """A copy that one pass may write its events into."""
    labels = {name: list(values) for name, values in events.labels.items()}
    return replace(events, names=list(events.names), patterns=events.patterns.copy(), labels=labels)


def _put(events: Events, index: int, event: Events) -> None:
    """Write a single event into an `_own_copy`."""
    if len(event) != 1 or event.labels.keys() != events.labels.keys():
        raise PlusphaseError("an environment must respond with one event, with the same labels.")
    events.patterns[index] = event.patterns[0]
    cast(list[str], events.names)[index] = event.names[0]
    for name, values in events.labels.items():
        cast(list[str], values)[index] = event.labels[name][0]


def frame_of(network: Network[Any], outcome: Outcome | None, epoch: int, stage: str = "") -> Frame:
    """The network as it stands in this pass."""
    moment: dict[str, Any] = {"epoch": epoch, "stage": stage}
    codes = [network.core.layers["clamps"]]
    if outcome is not None and (cursor := outcome.trials.cursor.tolist())[CYCLES_RUN]:
        event = outcome.order[cursor[LAST_POSITION]]
        if (treatments := outcome.trials.treatments) is not None:
            codes.append(treatments[event])
        moment |= {
            "phase_is_over": cursor[CYCLE] == 0,
            "given": frozenset(outcome.events.given),
            "training": outcome.trials.learn,
            "trial": cursor[LAST_POSITION] + 1,
            "phase": network.phases[cursor[LAST_PHASE]],
            "cycle": cursor[LAST_CYCLE],
            "trial_is_over": cursor[PHASE] == cursor[CYCLE] == 0,
            "event": str(outcome.events.names[event]),
            "labels": {name: str(each[event]) for name, each in outcome.events.labels.items()},
        }
    return Frame(
        network.layout,
        network.variables,
        network.side_by_side,
        {name: network.layout.as_sheets(each) for name, each in network.unit_values().items()},
        network.weights.lesioned_units(),
        phases=network.phases,
        plus_phases=network.plus_phases,
        test_phases=network.test_phases,
        weight_limits=network.weight_limits,
        clamp_codes=tuple(tuple(each.tolist()) for each in codes),
        **moment,
    )
