"""Saving a simulation at any cycle as JSON and plain arrays, and resuming it exactly."""

import copy
import math
from array import array
from collections.abc import Mapping
from dataclasses import fields, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plusphase.arrays import unpack
from plusphase.environments.events import Events
from plusphase.errors import PlusphaseError
from plusphase.network.clamping import Treatment
from plusphase.network.weights import Weights
from plusphase.network.wiring import Wiring
from plusphase.project.project import Project
from plusphase.simulation.divergence import bound_from
from plusphase.simulation.lesions import Damage, in_force
from plusphase.simulation.outcome import Outcome, Recording
from plusphase.simulation.progress import Progress, TrialRows
from plusphase.simulation.simulation import Simulation
from plusphase.simulation.stage import layout_of, stages_of
from plusphase.simulation.trainer import Trainer

COUNTERS = [each.name for each in fields(Progress) if each.name not in ("columns", "recent")]
"""The fields of `Progress` that JSON can hold as they are."""

Arrays = dict[str, NDArray[Any]]


class State(NamedTuple):
    notes: dict[str, Any]
    """Fit for `json.dumps`."""
    arrays: Mapping[str, bytes]


def state_of(sim: Simulation) -> State:
    """The simulation at this very cycle, without its project."""
    notes, arrays = notes_and_arrays(sim)
    return State(notes, {name: each.tobytes() for name, each in arrays.items()})


def notes_and_arrays(sim: Simulation) -> tuple[dict[str, Any], Arrays]:
    """The state as JSON and arrays, not copied: for a simulation that will not change."""
    weights, progress = sim.weights, sim.progress
    arrays: Arrays = _network_arrays(sim) | {
        "values": weights.healed().values,
        "live_connections": weights.live_connections,
    }
    arrays |= {f"log.{name}": np.array(column) for name, column in progress.columns.items()}
    if damage := sim.trainer.damage:
        arrays |= {f"damage.{name}": each for name, each in damage._asdict().items()}
    notes = {
        "seed": sim.seed,
        "layers": list(sim.layout.layers),
        "projections": list(sim.layout.projections),
        "order_rng": sim.trainer.rng.bit_generator.state,
        "in_epoch": sim.trainer.in_epoch,
        "progress": copy.deepcopy({name: getattr(progress, name) for name in COUNTERS}),
        "recent": _save_recent(progress, arrays),
        "pass": sim.trainer.outcome and _save_epoch(sim, sim.trainer.outcome, arrays),
    }
    return notes, arrays


def resumed(project: Project, state: State) -> Simulation:
    """The simulation of this project that `state_of` saved."""
    try:
        return (_resumed if "progress" in state.notes else _from_weights_and_log)(project, *state)
    except (ValueError, LookupError, TypeError) as error:
        raise PlusphaseError(f"the saved run does not fit {project.name}: {error}") from None


def _resumed(project: Project, notes: dict[str, Any], arrays: Mapping[str, bytes]) -> Simulation:
    layout = layout_of(project).in_order(notes["layers"], notes["projections"])
    weights = Weights(Wiring(layout))
    sim = Simulation.__new__(Simulation)
    trainer = sim.trainer = Trainer(project, stages_of(project, weights, notes["seed"]))
    # An earlier release kept counters that are gone.
    counters = {name: each for name, each in notes["progress"].items() if name in COUNTERS}
    names, progress = list(trainer.progress.columns), Progress(**copy.deepcopy(counters))
    progress.record, progress.stages = tuple(progress.record), tuple(progress.stages)
    trainer.resume(progress)
    _fill(_network_arrays(sim) | {"values": weights.values}, arrays)
    live = np.frombuffer(arrays["live_connections"], np.uint16)
    weights.lesion_connections(np.flatnonzero(unpack(weights.wiring.exists & ~live)))
    if lesions := in_force(sim.stage.project.spec.lesions):
        kinds = zip(Damage._fields, ("u2", "u2", "i8", "f4", "f4"), strict=True)
        parts: list[Any] = [np.frombuffer(arrays[f"damage.{name}"], kind) for name, kind in kinds]
        trainer.lesions, trainer.damage = lesions, Damage(*parts)
    progress.columns = {name: array("d", arrays[f"log.{name}"]) for name in names}
    progress.recent.extend(_read_recent(notes["recent"], arrays))
    trainer.outcome = notes["pass"] and _read_epoch(sim, notes["pass"], arrays)
    trainer.in_epoch = notes["in_epoch"]
    trainer.rng.bit_generator.state = notes["order_rng"]
    return sim


def _from_weights_and_log(
    project: Project, notes: dict[str, Any], arrays: Mapping[str, bytes]
) -> Simulation:
    """The first release kept only these, with the seed and the count of trials."""
    sim = Simulation(project, notes["seed"])
    _fill({"values": sim.weights.values, "bias": sim.weights.bias}, arrays)
    progress, none = sim.progress, TrialRows(0, [], np.arange(0), {})
    log = np.frombuffer(arrays["log"], np.float64).reshape(len(progress.columns) + 1, -1)
    for row in log[1:].T.tolist():
        measured = zip(progress.columns, row, strict=True)
        values = {name: value for name, value in measured if not math.isnan(value)}
        progress.add_epoch(none, values, project.spec.training)
    progress.recent.clear()
    progress.trials, progress.bound = notes["trials"], bound_from(sim.weights)
    sim.network.weights_changed()
    sim.note("weights", "recovered the weights, without lesions or momentum")
    return sim


def _network_arrays(sim: Simulation) -> Arrays:
    weights = sim.weights
    arrays: Arrays = {"bias": weights.bias, "live_units": weights.live_units}
    arrays |= {f"plane.{name}": each for name, each in weights.planes.items()}
    return arrays | {f"state.{name}": each for name, each in sim.network.state.items()}


def _fill(targets: Arrays, arrays: Mapping[str, bytes]) -> None:
    for name, target in targets.items():
        target[...] = np.frombuffer(arrays[name], target.dtype).reshape(target.shape)


def _save_recent(progress: Progress, arrays: Arrays) -> list[Any]:
    """The trial log: one entry for all the epochs in a row that share their events' names."""
    groups, orders, stats = [], [np.zeros(0, np.int64)], [np.zeros(0, np.float32)]
    for _, group in groupby(progress.recent, key=lambda rows: id(rows.names)):
        parts = list(group)
        epochs = [(each.epoch, each.before, len(each.order), list(each.stats)) for each in parts]
        groups.append((list(map(str, parts[0].names)), epochs))
        orders += [each.order for each in parts]
        stats += [values for each in parts for values in each.stats.values()]
    arrays["recent.order"] = np.concatenate(orders)
    arrays["recent.stats"] = np.concatenate(stats, dtype=np.float32)
    return groups


def _read_recent(groups: list[Any], arrays: Mapping[str, bytes]) -> list[TrialRows]:
    order = np.frombuffer(arrays["recent.order"], np.int64)
    values = np.frombuffer(arrays["recent.stats"], np.float32)
    parts = []
    for names, epochs in groups:
        for epoch, before, count, statistics in epochs:
            rows = values[: count * len(statistics)].reshape(-1, count)
            stats = dict(zip(statistics, rows, strict=True))
            parts.append(TrialRows(epoch, names, order[:count], stats, before))
            order, values = order[count:], values[rows.size :]
    return parts


def _sample_events(sim: Simulation) -> Events:
    return sim.stage.source(max(sim.epoch, 1), copy.deepcopy(sim.trainer.rng))


def _epoch_arrays(outcome: Outcome) -> Arrays:
    trials = outcome.trials
    arrays: Arrays = {name: getattr(trials, name) for name in ("cursor", "answers", "measures")}
    return arrays | {f"variable.{name}": each for name, each in outcome.variables.items()}


def _save_epoch(sim: Simulation, outcome: Outcome, arrays: Arrays) -> dict[str, Any]:
    """The epoch under way. Events that are the same in every epoch are left to their source."""
    arrays |= _epoch_arrays(outcome) | {"order": outcome.order}
    width = outcome.trials.answers.shape[1]
    notes: dict[str, Any] = {"width": width, "variables": list(outcome.variables)}
    if (events := outcome.events) is not _sample_events(sim):
        arrays |= {"patterns": events.patterns, "starts": events.starts}
        notes["names"], notes["given"] = list(map(str, events.names)), sorted(events.given)
        notes["treatments"] = [list(each) for each in events.treatments]
        notes["labels"] = {name: list(map(str, each)) for name, each in events.labels.items()}
    return notes


def _read_epoch(sim: Simulation, notes: dict[str, Any], arrays: Mapping[str, bytes]) -> Outcome:
    events = _sample_events(sim)
    if "names" in notes:
        shape = len(notes["names"]), sim.layout.pattern_width
        events = replace(
            events,
            names=notes["names"],
            patterns=np.frombuffer(arrays["patterns"], np.float32).reshape(shape).copy(),
            given=frozenset(notes["given"]),
            starts=np.frombuffer(arrays["starts"], bool).reshape(shape[0]).copy(),
            labels=notes["labels"],
            treatments=[Treatment(*each) for each in notes.get("treatments", ())],
        )
    order = np.frombuffer(arrays["order"], np.int64).copy()
    if not 0 <= order.min() <= order.max() < len(events):
        raise ValueError("its epoch has other events.")
    recording = Recording(
        notes["width"], tuple(notes.get("variables", ())), sim.stage.recording.watches
    )
    outcome = sim.stage.outcome(events, order, recording, sim.trainer.rng)
    _fill(_epoch_arrays(outcome), arrays)
    return outcome
