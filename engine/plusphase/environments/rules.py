"""What every environment's keys add to its events: frequencies, and rules by label."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from plusphase.arrays import Doubles
from plusphase.environments.events import Events, Scene, Source
from plusphase.errors import PlusphaseError, choose, unknown
from plusphase.network.clamping import Treatment
from plusphase.network.layout import PATTERNED, Layout
from plusphase.project.params import typed_number
from plusphase.project.plugins import MOST_DRAWS, Environment, EventRule
from plusphase.project.structure import Clamp


def source_of(scene: Scene, name: str) -> Source:
    """The epochs of one of the project's environments, under its rules."""
    if name in scene.within:
        loop = " → ".join((*scene.within, name))
        raise PlusphaseError(f"an environment cannot be made from itself: {loop}.")
    table, place = scene.project.spec.environments[name], f"environments.{name}"
    with scene.project.blamed(place):
        plain: Source = table.source(replace(scene, within=(*scene.within, name)))
    if table.in_rounds and table.frequency:
        with scene.project.blamed(f"{place}.in_rounds"):
            raise PlusphaseError("a round has each event once, so it takes no frequency.")
    treats = has_rules(table)
    if not (treats or table.frequency or table.draws):
        return plain
    checked = False

    @lru_cache(maxsize=1)  # most sources give the same events in every epoch
    def ruled(events: Events) -> Events:
        nonlocal checked
        with scene.project.blamed(place):
            if not checked:  # a later epoch of random events may lack a value by chance
                _check_values(table, events)
                checked = True
            if treats:
                events = replace(events, treatments=_treatments(table, events, scene.layout))
            if table.frequency:
                events = replace(events, frequencies=_frequencies(table, events))
            if events.respond and (table.frequency or table.draws):
                raise PlusphaseError("events that answer the network cannot be drawn at random.")
        return replace(events, draws=table.draws or events.draws)

    return lambda epoch, rng: ruled(plain(epoch, rng))


def has_rules(table: Environment) -> bool:
    """Whether its events get treatments, for which kernels are compiled anew."""
    return bool(table.when or _given(table))


def _given(rule: EventRule) -> dict[str, Any]:
    values = {key: getattr(rule, key) for key in EventRule.model_fields}
    return {key: value for key, value in values.items() if value is not None}


def _check_values(table: Environment, events: Events) -> None:
    for label, by_value in table.when.items():
        known = dict.fromkeys(events.label(label))
        for value in by_value.keys() - known.keys():
            raise PlusphaseError(f"when.{label}: {unknown('value', value, known)}")


def _treatments(table: Environment, events: Events, layout: Layout) -> list[Treatment]:
    """Later rules override earlier ones key by key, and all override what the events came with."""
    rules, columns = [], []
    for label, by_value in table.when.items():
        values = events.label(label)
        for value, rule in by_value.items():
            rules.append(_given(rule))
            columns.append([each == value for each in values])
    made: dict[tuple[object, ...], Treatment] = {}
    treatments = []
    earlier = events.treatments or [Treatment()] * len(events)
    for before, *matches in zip(earlier, *columns, strict=True):
        if (key := (id(before), *matches)) not in made:
            keys = _given(table)
            for each, match in zip(rules, matches, strict=True):
                keys |= each if match else {}
            made[key] = _treated(before, EventRule.model_construct(**keys), table.lag, layout)
        treatments.append(made[key])
    return treatments


def _treated(before: Treatment, rule: EventRule, lag: int, layout: Layout) -> Treatment:
    inputs, clamps = layout.named("input"), before.clamps
    for name in (*(rule.clamp or ()), *(rule.onsets or ()), *filter(None, [rule.lagged])):
        choose("layer with patterns", name, layout.named(*PATTERNED))
    if rule.clamp is not None:
        held: dict[str, Clamp] = {name: "none" for name in inputs if name not in rule.clamp}
        for name in rule.clamp:
            if name not in inputs or layout.layers[name].clamp == "none":
                held[name] = "soft" if layout.layers[name].clamp == "soft" else "hard"
        clamps = held
    onsets = dict(before.onsets if rule.onsets is None else rule.onsets)
    if rule.lagged:
        for name in [rule.lagged] if lag > 0 else {*inputs} - {*onsets} - {rule.lagged}:
            onsets[name] = onsets.get(name, 0) + abs(lag)
    cycles = rule.cycles or before.cycles
    if cycles and (last := max(onsets.values(), default=0)) >= cycles:
        raise PlusphaseError(f"an onset after {last} cycles never comes in a phase of {cycles}.")
    learn = before.learn if rule.learn is None else rule.learn
    keeps = before.keeps_activity if rule.keep_activity is None else rule.keep_activity
    return Treatment(clamps, learn, onsets, cycles, keeps)


def _frequencies(table: Environment, events: Events) -> Doubles:
    frequencies = np.empty(len(events))
    for index, text in enumerate(events.label(str(table.frequency))):
        try:
            frequencies[index] = float(typed_number(str(text)))
        except ValueError:
            frequencies[index] = np.nan
        if not 0 <= frequencies[index] < 1e300:
            raise PlusphaseError(
                f"frequency: {events.names[index]} has '{text}', not a number from 0 up."
            )
    if not frequencies.any():
        raise PlusphaseError("frequency: every event has 0.")
    if not table.draws and frequencies.sum() > MOST_DRAWS:
        raise PlusphaseError(
            f"frequency: they add up to over {MOST_DRAWS:,} trials an epoch. Set `draws`."
        )
    return frequencies
