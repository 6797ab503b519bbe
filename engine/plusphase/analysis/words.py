"""Typed probes of a network that reads text: what it says, and how alike it finds two phrases."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plusphase.arrays import Flags, Floats
from plusphase.environments.events import Events, Scene
from plusphase.environments.given import encoded_environment
from plusphase.environments.table_rows import TableRows
from plusphase.environments.text import Code
from plusphase.errors import PlusphaseError, choose
from plusphase.network.layout import Layout
from plusphase.project.project import Project
from plusphase.simulation.outcome import Outcome
from plusphase.simulation.quiz import correlation
from plusphase.simulation.simulation import Simulation
from plusphase.simulation.spelling import spell


def _table(project: Project, layout: Layout) -> TableRows | None:
    encoded = encoded_environment(project)
    return TableRows(encoded[1], Scene(project, layout, 0)) if encoded else None


def _reader(sim: Simulation, role: str) -> tuple[TableRows, Code]:
    """The project's table of text, and the code of its first layer with this role."""
    table = _table(sim.project, sim.layout)
    for code in table.codes.values() if table else ():
        if table and code.layer.role == role:
            return table, code
    raise PlusphaseError(f"No {role} layer of this project has `text` in a table environment.")


def _typed(code: Code, layout: Layout, texts: Sequence[str]) -> Events:
    return Events.of(layout, texts, {code.name: [code.encode(each) for each in texts]})


def _tested_apart(sim: Simulation, events: Events) -> Outcome:
    """Each event starts a sequence, so that none depends on the one before."""
    events.starts.fill(True)
    return sim.test(events, score=False)


@dataclass(frozen=True, eq=False)
class Said:
    """The answers to one text: one for each place that it can be shifted to."""

    outcome: Outcome
    heard: Code
    spoken: Code
    letters: list[str]
    """The text's own symbols."""
    answers: list[list[str]]
    """[place, slot]."""
    clear: Flags
    """[place, slot]: no unit is on the wrong side of a half."""
    taught: list[str] | None
    """The answer in the training's table, if the text is there."""

    @property
    def usual(self) -> int:
        """The first place that gives the commonest answer."""
        return self.answers.index(max(self.answers, key=self.answers.count))


def say(sim: Simulation, text: str) -> Said:
    """What a network that turns text into text makes of this one."""
    (table, heard), (_, spoken) = _reader(sim, "input"), _reader(sim, "target")
    events, letters = _typed(heard, sim.layout, [text]), heard.split(text)[0]
    if heard.text.shift:
        events = heard.shifted(events, Scene(sim.project, sim.layout, sim.seed))
    outcome = _tested_apart(sim, events)
    columns = (table.table.text(each.text.column) for each in (heard, spoken))
    rows = zip(*columns, table.given(), strict=True)
    known = (
        spoken.split(out)[0] for cue, out, used in rows if used and heard.split(cue)[0] == letters
    )
    answers = spell(table, spoken.name, outcome.act(spoken.name))
    return Said(outcome, heard, spoken, letters, *answers, next(known, None))


@dataclass(frozen=True, eq=False)
class Likeness:
    """Two phrases, as a layer represents them."""

    events: Events
    layer: str
    activity: Floats
    """[phrase, unit]."""
    correlation: float
    left_out: list[str]
    """The words that the network does not know."""


def likeness(sim: Simulation, first: str, second: str, layer: str | None = None) -> Likeness:
    """Compare two phrases' patterns in a layer: by default, the last hidden one."""
    code, layout = _reader(sim, "input")[1], sim.layout
    layer = choose("layer", layer or [*layout.layers, *layout.named("hidden")][-1], layout.layers)
    outcome = _tested_apart(sim, _typed(code, layout, [first, second]))
    act, left_out = outcome.act(layer), [*code.split(first)[1], *code.split(second)[1]]
    return Likeness(outcome.events, layer, act, correlation(*act), [*dict.fromkeys(left_out)])


def unit_words(project: Project, layout: Layout, layer: str) -> list[str]:
    """The layer's own names for its units, or else the symbols of its text, or else none."""
    table = _table(project, layout)
    code = table.codes.get(layer) if table else None
    return layout.layers[layer].units or (code.unit_names if code else [])


def strongest(weights: Floats, names: Sequence[str], count: int) -> list[int]:
    """The senders with the largest of these weights, among those with names and connections."""
    order = np.argsort(-weights, kind="stable").tolist()
    return [unit for unit in order if names[unit] and not np.isnan(weights[unit])][:count]
