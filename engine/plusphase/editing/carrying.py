"""Taking what a network has learned through an edit of its structure."""

import copy

import numpy as np

from plusphase.arrays import Ints, unpack
from plusphase.editing.stored_weights import outline
from plusphase.editing.units import origins
from plusphase.network.weights import Weights
from plusphase.project.project import Project
from plusphase.simulation.simulation import Simulation


def carry_on(sim: Simulation, project: Project) -> None:
    """As `Simulation.apply`, but a new network starts from the old one's weights where they fit.

    If its units and connections are the same, it also keeps its logs and lesions. Another
    algorithm starts afresh, as does a projection whose starting weights were what changed.
    """
    before = copy.copy(sim)
    sim.apply(project)
    if sim.weights is before.weights or project.spec.algorithm != before.project.spec.algorithm:
        return
    old_names = _old_names(list(before.layout.layers), list(sim.layout.layers))
    weights = _whole(before.weights)
    if _nature(sim) == _nature(before):
        _take_everything(sim, before, weights)
        return
    if not before.project.spec.training.weights and not has_own_weights(before):
        return  # so that the seed still tells what the weights are
    units = {
        name: origins(before.layout.layers[old].size, sim.layout.layers[name].size)
        for name, old in old_names.items()
    }
    for name, places in units.items():
        if _start(project, "layers", name) == _start(before.project, "layers", old_names[name]):
            kept = places >= 0
            sim.weights.bias[sim.layout.spans[name]][kept] = weights.biases(old_names[name])[
                places[kept]
            ]
    for name, each in sim.layout.projections.items():
        ends = (old_names.get(end, "") for end in (each.sender, each.receiver))
        old = before.layout.between(*ends)
        if old and _start(project, "projections", name) == _start(
            before.project, "projections", old
        ):
            _copy(weights, old, sim.weights, name, units[each.sender], units[each.receiver])
    sim.network.weights_changed()


def has_own_weights(sim: Simulation) -> bool:
    """Whether the weights are other than those that the project and the seed would give again."""
    fresh, weights = Simulation(sim.project, sim.seed).weights, _whole(sim.weights)
    return bool((fresh.values != weights.values).any() or (fresh.bias != weights.bias).any())


def _whole(weights: Weights) -> Weights:
    """Without lesions, for reading."""
    if weights.lesioned:
        weights = weights.copy(planes=False)
        weights.restore()
    return weights


def _old_names(old: list[str], new: list[str]) -> dict[str, str]:
    """Each layer's name before the edit, which renamed it if another now stands in its place."""
    if len(old) == len(new) and set(old) != set(new):
        return dict(zip(new, old, strict=True))
    return {name: name for name in new if name in old}


def _nature(sim: Simulation) -> list[object]:
    """All that makes a network what it is, but for its names."""
    layout, project = sim.layout, sim.project
    return [
        outline(layout),
        [(each.role, _start(project, "layers", name)) for name, each in layout.layers.items()],
        [_start(project, "projections", name) for name in layout.projections],
    ]


def _take_everything(sim: Simulation, before: Simulation, unlesioned: Weights) -> None:
    old, new = before.weights, sim.weights
    new.values[:], new.bias[:], new.live_units[:] = unlesioned.values, old.bias, old.live_units
    if len(cut := np.flatnonzero(unpack(old.wiring.exists & ~old.live_connections))):
        new.lesion_connections(cut)
    for name, plane in new.planes.items():
        plane[:] = old.planes[name]
    sim.progress = before.progress.copy()


def _start(project: Project, section: str, name: str) -> list[object]:
    """The algorithm's parameters for how one layer or projection starts."""
    prefix = f"{project.spec.algorithm}.{section}.{name}."
    return [
        p.value for path, p in project.parameters.items() if p.rebuilds and path.startswith(prefix)
    ]


def _copy(
    source: Weights, old: str, target: Weights, new: str, senders: Ints, receivers: Ints
) -> None:
    for sending, receiving, places in target.wiring.chunks(new):
        known = (senders[sending] >= 0) & (receivers[receiving] >= 0)
        found = source.wiring.find(old, senders[sending[known]], receivers[receiving[known]])
        target.values[places[known][found >= 0]] = source.values[found[found >= 0]]
