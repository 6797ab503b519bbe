"""Whatever a student does, in whatever order, the project still opens and runs."""

import random

import numpy as np
import pytest

from plusphase import PlusphaseError, Simulation, open_project
from plusphase.editing import events, layers, models, projections
from plusphase.editing.carrying import carry_on
from plusphase.formats.from_table import project_from_table
from plusphase.formats.project_save import save_project
from plusphase.project.nested import leaves
from plusphase.project.plugins import ALGORITHMS
from tests.support.shipped import every_project

NAMES = ["A", "Warstwa ukryta", "Input", "output", "name", "7", "a.b", "", "size", "k", "Hidden_2"]
ROLES = ["input", "hidden", "target", "context", "display"]
RUNNABLE = [name for name in ALGORITHMS.names() if name not in ("none", "ctleabra")]
FLOWERS = "name;length;colour;kind\n" + "".join(
    f"f{n};{n % 7 - 2},5;{['red', 'blue'][n % 2]};{'abc'[n % 3]}\n" for n in range(24)
)


def start(name):
    if name == "blank":
        return models.blank_project()
    if name == "from a table":
        return project_from_table(FLOWERS.encode(), "flowers.csv")
    return open_project(name)


def random_edit(project, chance):
    """Applies one edit, and checks that it did what it says."""
    spec, pick = project.spec, chance.choice
    layer, name = pick(list(spec.layers)), pick(NAMES)
    size = chance.randint(1, 6), chance.randint(1, 3)
    kind = chance.randrange(14)
    if kind == 0:
        edited = layers.add_layer(project, pick(ROLES))
        assert len(edited.spec.layers) == len(spec.layers) + 1
    elif kind == 1:
        edited = layers.rename_layer(project, layer, name)
        assert edited.spec.layers[name].count == spec.layers[layer].count
        assert len(edited.spec.statistics) == len(spec.statistics)
        assert (edited.controls.keys(), edited.spec.weights) == (
            project.controls.keys(),
            spec.weights,
        )
        for each in events.editable(project):
            before, after = events.events_of(project, each), events.events_of(edited, each)
            assert np.array_equal(before.patterns, after.patterns)
    elif kind == 2:
        edited = layers.resize_layer(project, layer, size)
        assert edited.spec.layers[layer].size == size
    elif kind == 3:
        edited = layers.move_layers(project, {layer: size})
        assert edited.spec.layers[layer].position == size
    elif kind == 4:
        edited = layers.remove_layer(project, layer)
        assert layer not in edited.spec.layers
    elif kind == 5:
        edited = layers.set_role(project, layer, role := pick(ROLES))
        assert edited.spec.layers[layer].role == role
    elif kind in (6, 7):
        edited = projections.add_projection(project, layer, pick(list(spec.layers)))
        assert len(edited.spec.projections) == len(spec.projections) + 1
    elif kind == 8:
        edited = projections.remove_projection(project, pick([*spec.projections] or [""]))
        assert len(edited.spec.projections) == len(spec.projections) - 1
    elif kind == 9:
        edited = models.choose_algorithm(project, algorithm := pick(RUNNABLE))
        assert edited.spec.algorithm == algorithm
    else:
        edited = random_event_edit(project, chance, kind - 10, name)
    return edited


def random_event_edit(project, chance, kind, name):
    environment = chance.choice(events.editable(project) or [""])
    before = events.events_of(project, environment)
    index = chance.randrange(len(before))
    expected = before.patterns.copy()
    if kind == 0:
        layer = chance.choice(sorted(before.given))
        levels = chance.choice([[0, 1], [0, 0.3, -1]])
        values = chance.choices(levels, k=before.layout.layers[layer].count)
        edited = events.paint(project, environment, index, layer, values)
        span = before.layout.units(layer)
        expected[index, span] = values
        if getattr(project.spec.environments[environment], "columns", {}).get(layer):
            # Encoded columns take the nearest value that they can hold.
            expected[index, span] = events.events_of(edited, environment).patterns[index, span]
    elif kind == 1:
        edited = events.add_event(project, environment, index, blank=False)
        expected = np.insert(expected, index, expected[index], axis=0)
    elif kind == 2:
        edited = events.rename_event(project, environment, index, name)
        assert events.events_of(edited, environment).names[index] == name
    else:
        edited = events.delete_event(project, environment, index)
        expected = np.delete(expected, index, axis=0)
    assert np.array_equal(events.events_of(edited, environment).patterns, expected)
    return edited


def walk(name, seed, steps, folder):
    chance, sim, accepted = random.Random(f"{name} {seed}"), Simulation(start(name)), 0
    for _ in range(steps):
        try:
            edited = random_edit(sim.project, chance)
        except PlusphaseError:
            continue
        accepted += 1
        carry_on(sim, edited)
        sim.run_trials(2)
    saved = save_project(sim.project, folder / f"edited{seed}.proj")
    reopened = open_project(saved.path)
    assert list(reopened.spec.layers.items()) == list(sim.project.spec.layers.items())
    assert reopened.spec.projections == sim.project.spec.projections
    assert np.array_equal(
        Simulation(reopened).events().patterns, Simulation(sim.project).events().patterns
    )
    for title in reopened.spec.weights:
        recipe = reopened.spec.weights[title].set
        Simulation(reopened.set(dict(leaves(recipe)))).load_weights(title)
    return accepted


@pytest.mark.parametrize("name", ["blank", "from a table", *every_project("genrec", "elman")])
def test_any_sequence_of_edits_leaves_a_project_that_runs_saves_and_opens(name, tmp_path):
    assert walk(name, seed=0, steps=12, folder=tmp_path) > 0
