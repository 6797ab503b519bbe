"""Keeping a network's weights and lesions when its structure is edited."""

import copy
from collections.abc import Iterator

import numpy as np

from plusphase.arrays import Ints
from plusphase.editing.units import origins
from plusphase.network.weights import Weights
from plusphase.project.project import Project
from plusphase.simulation.simulation import Simulation


def carry_on(sim: Simulation, project: Project) -> None:
    """As `Simulation.apply`, but a new network takes the old one's weights and lesions that fit.

    If its units and connections are the same, it also keeps its logs and its momentum. Another
    algorithm starts afresh, as do a run that diverged and a projection whose starting weights
    were what changed.
    """
    before = copy.copy(sim)
    sim.apply(project)
    if sim.weights is before.weights or project.spec.algorithm != before.project.spec.algorithm:
        return
    if before.diverged:
        return
    old_names = _old_names(list(before.layout.layers), list(sim.layout.layers))
    is_same = _structure(sim, old_names) == _structure(before, {})
    if not (is_same or before.project.spec.starting_weights or has_own_weights(before)):
        return  # so that the seed still tells what the weights are
    sim.trainer.set_lesions(on=False)
    old, new = before.trainer.own_weights(), sim.weights
    healed, silent = old.healed(), old.lesioned_units()
    new.restore()  # starting weights may have brought lesions that were since healed
    units = {
        name: origins(before.layout.layers[was].size, sim.layout.layers[name].size)
        for name, was in old_names.items()
    }
    planes = {
        name: (old.planes[name], plane)
        for name, plane in new.planes.items()
        if is_same or (name in new.learned and name in old.learned)
    }
    of_units = [pair for name, pair in planes.items() if name in new.unit_planes]
    of_connections = [pair for name, pair in planes.items() if name not in new.unit_planes]
    for name, was in old_names.items():
        kept = np.flatnonzero(units[name] >= 0)
        source = before.layout.places(was)[units[name][kept]]
        new.lesion_units(name, kept[silent[before.layout.spans[was]][units[name][kept]]])
        if _initial(project, "layers", name) == _initial(before.project, "layers", was):
            for earlier, array in ((old.bias, new.bias), *of_units):
                array[sim.layout.places(name)[kept]] = earlier[source]
    cut = [np.zeros(0, np.int64)]
    for name, each in sim.layout.projections.items():
        sender, receiver = (old_names.get(end, "") for end in (each.sender, each.receiver))
        link = before.layout.between(sender, receiver, each.pattern)
        if link is None or (
            link != name and link in sim.layout.joining(each.sender, each.receiver)
        ):
            continue
        initial = _initial(project, "projections", name)
        keeps = initial == _initial(before.project, "projections", link)
        for source, places in _shared_connections(
            old, link, new, name, units[each.sender], units[each.receiver]
        ):
            cut.append(places[~old.is_live(source)])
            for earlier, array in ((healed.values, new.values), *of_connections) if keeps else ():
                array[places] = earlier[source]
    new.lesion_connections(np.concatenate(cut))
    if is_same:
        sim.trainer.resume(before.progress.copy())
        sim.note("settings", "")
    else:
        sim.network.weights_changed()
        made = before.provenance
        words = f"took what fitted of the network before an edit, at its epoch {before.epoch}"
        changes = f" [{made['changes']}]" if made["changes"] else ""
        sim.note("weights", words + changes, weights=str(made["weights"]))
    sim.trainer.set_lesions()


def has_own_weights(sim: Simulation) -> bool:
    """Whether the weights or lesions are other than the project and the seed would give again."""
    fresh = Simulation(sim.project, sim.seed).weights
    return list(fresh.layout.spans) != list(sim.layout.spans) or not all(
        np.array_equal(getattr(fresh, name), getattr(sim.weights, name))
        for name in ("values", "bias", "live_units", "live_connections")
    )


def _old_names(old: list[str], new: list[str]) -> dict[str, str]:
    """Each layer's name before the edit. If as many came as went, those were renamed."""
    kept = {name: name for name in new if name in old}
    gone, come = ([name for name in names if name not in kept] for names in (old, new))
    return kept | (dict(zip(come, gone, strict=True)) if len(come) == len(gone) else {})


def _structure(sim: Simulation, names: dict[str, str]) -> tuple[object, object]:
    """The units, connections and initial settings, to compare, with the layers so renamed."""
    layout, project = sim.layout, sim.project
    layers, projections = {}, {}
    for name, each in layout.layers.items():
        initial = _initial(project, "layers", name)
        layers[names.get(name, name)] = each.count, each.pools, each.role, initial
    for name, link in layout.projections.items():
        ends = names.get(link.sender, link.sender), names.get(link.receiver, link.receiver)
        projections[*ends, link.pattern] = link.wiring_key, _initial(project, "projections", name)
    return layers, projections


def _initial(project: Project, section: str, name: str) -> list[object]:
    """The algorithm's parameters for how one layer or projection starts."""
    prefix = f"{project.spec.algorithm}.{section}.{name}."
    return [
        p.value for path, p in project.parameters.items() if p.rebuilds and path.startswith(prefix)
    ]


def _shared_connections(
    source: Weights, old: str, target: Weights, new: str, senders: Ints, receivers: Ints
) -> Iterator[tuple[Ints, Ints]]:
    """The places, in each network, of the connections that both have."""
    for sending, receiving, places in target.wiring.chunks(new):
        known = (senders[sending] >= 0) & (receivers[receiving] >= 0)
        found = source.wiring.find(old, senders[sending[known]], receivers[receiving[known]])
        yield found[found >= 0], places[known][found >= 0]
