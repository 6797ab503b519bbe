"""Editing weights: a block of them by hand, and a project's saved and starting weights files."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from plusphase.editing.draft import Draft, matches
from plusphase.errors import PlusphaseError, spelled
from plusphase.files.weights.weight_set import WeightSet
from plusphase.files.weights.weights_file import read_weights, write_weights
from plusphase.network.layout import Layout
from plusphase.project.project import Project
from plusphase.project.saved_settings import SETTINGS
from plusphase.simulation.simulation import Simulation
from plusphase.simulation.stage import layout_of

KEPT = "Saved"
KEPT_FILE, STARTING_FILE = "saved.wts.gz", "start.wts.gz"
BIAS = -1
"""Among senders, this stands for the receivers' biases."""


def with_saved_weights(sim: Simulation) -> Project:
    """The project with these weights among those that Load Weights offers."""
    project = sim.project
    entry = {"file": KEPT_FILE, "help": f"Saved at epoch {sim.epoch}."}
    chosen = {"set": {name: project[name] for name in project.choices}} if project.choices else {}
    content = write_weights(sim.weight_set(), KEPT_FILE)
    return project.edit({f"weights.{KEPT}": entry | chosen}, {KEPT_FILE: content})


def with_starting_weights(sim: Simulation) -> Project:
    """The project with every run starting from these weights, under the present choices."""
    draft, project = Draft(sim.project), sim.project
    draft.files[STARTING_FILE] = write_weights(sim.weight_set(), STARTING_FILE)
    draft.put("training.weights", None)
    places = [
        f"choices.{name}.options.{project[name]}.training.weights"
        for name in project.choices
        if any(v[name] != project[name] and not _same_structure(v, project) for v in draft.variants)
    ]
    if len(places) > 1:
        raise PlusphaseError(
            "Several choices change this network, so its runs cannot all start from one file."
        )
    draft.put(places[0] if places else "training.weights", STARTING_FILE)
    return draft.project()


def without_starting_weights(project: Project) -> Project:
    draft = Draft(project)
    _forget_start(draft, str(project.spec.training.weights))
    return draft.project()


def follow_structure(draft: Draft, before: Project) -> None:
    """After a rename the files take the new names. Those that no longer fit are left out."""
    after, fitting = draft.original, {}
    for name, entry in after.spec.weights.items():
        with suppress(PlusphaseError):  # its recipe may name what is gone
            old = before.set(before.spec.weights[name].settings)
            new = after.set(entry.settings)
            if _same_structure(old, new):
                fitting[entry.file] = old, new
        if entry.file not in fitting:
            draft.put(f"weights.{name}", None)
    for new in draft.variants:
        if (file := new.spec.training.weights) is None:
            continue
        earlier = {n: new[n] for n, each in before.choices.items() if new[n] in each.options}
        if _same_structure(old := before if new is after else before.set(earlier), new):
            fitting[file] = old, new
        else:
            _forget_start(draft, file)
    for file, (old, new) in fitting.items():
        was, now = layout_of(old), layout_of(new)
        if not was.layers.keys() <= now.layers.keys():
            saved = _renamed(read_weights(draft.files[file], file), was, now)
            draft.files[file] = write_weights(saved, file)


def _forget_start(draft: Draft, file: str) -> None:
    draft.drop(lambda path, value: matches(path, "training.weights") and value == file)


def _same_structure(old: Project, new: Project) -> bool:
    """Whether the two have the same units and connections, whatever their names."""
    same_rule = old.spec.algorithm == new.spec.algorithm
    return same_rule and _outline(layout_of(old)) == _outline(layout_of(new))


def _outline(layout: Layout) -> object:
    places = {name: place for place, name in enumerate(layout.layers)}
    links = {
        (places[p.sender], places[p.receiver], p.wiring_key) for p in layout.projections.values()
    }
    return [(each.count, each.blocks) for each in layout.layers.values()], links


def _renamed(saved: WeightSet, was: Layout, now: Layout) -> WeightSet:
    names = dict(zip(was.layers, now.layers, strict=False))

    def new(name: str) -> str:
        return names.get(spelled(name, names) or "", name)

    layers = [
        replace(
            layer,
            name=new(layer.name),
            incoming=[replace(c, sender=c.sender and new(c.sender)) for c in layer.incoming],
            cut=[replace(c, sender=c.sender and new(c.sender)) for c in layer.cut],
        )
        for layer in saved.layers
    ]
    paths = {f"layers.{name}.": f"layers.{names[name]}." for name in names}
    for name, each in was.projections.items():
        renamed = now.between(names[each.sender], names[each.receiver], each.pattern)
        paths[f"projections.{name}."] = f"projections.{renamed}."
    notes = dict(saved.notes)
    if SETTINGS in notes:
        named = "|".join(map(re.escape, paths))
        notes[SETTINGS] = re.sub(named, lambda match: paths[match[0]], notes[SETTINGS])
    return replace(saved, layers=layers, notes=notes)


def set_weights(
    sim: Simulation, projection: str, senders: range, receivers: range, value: float
) -> None:
    """Give one value to each connection that there is between these units, lesioned ones aside."""
    weights = sim.weights
    name = weights.wiring.named(projection)
    if senders.stop > BIAS + 1:
        sim.network.check_weights(np.array([value], np.float32), name)
        last = None
        for sending, receiving, places in weights.wiring.chunks(name):
            chosen = (sending >= senders.start) & (sending < senders.stop) & weights.is_live(places)
            chosen &= (receiving >= receivers.start) & (receiving < receivers.stop)
            weights.values[places[chosen]] = value
            if chosen.any():
                last = int(sending[chosen][-1]), int(receiving[chosen][-1])
        if last is not None:
            # This tells the run that it was changed, so that the next starts from these weights.
            sim.set_weight(name, *last, value)
        elif BIAS not in senders:
            raise PlusphaseError(f"{name}: these connections are lesioned, or do not exist.")
    for unit in receivers if BIAS in senders else ():
        sim.set_bias(sim.layout.projections[name].receiver, unit, value)
