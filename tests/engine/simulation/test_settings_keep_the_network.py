"""Only a setting that is marked as rebuilding costs the trained network."""

import numpy as np
import pytest

import plusphase
from plusphase import PlusphaseError, Simulation
from plusphase.editing import layers
from plusphase.editing.carrying import carry_on
from plusphase.project.saved_settings import alters_answers
from tests.support.building import project_of, same_weights
from tests.support.shipped import every_project


def other_values(parameter):
    """Something else that the parameter may take, or failing that what it has."""
    value = parameter.value
    if parameter.options:
        return [each for each in parameter.options if each != value]
    if parameter.type is bool:
        return [not value]
    if parameter.type in (int, float) and value != parameter.high:
        return [(value or 0) + (1 if parameter.type is int else 0.001)]
    return [value] if parameter.type in (int, float, str) or isinstance(value, list | tuple) else []


def each_key_once(project):
    """Of the layers, projections or other entries that have a key, a different one for each key."""
    spec, paths = project.spec, {}
    entries = {*spec.layers, *spec.projections, *spec.views, *spec.experiments, *spec.lesions}
    for path in project.parameters:
        paths.setdefault(tuple(p for p in path.split(".") if p not in entries), []).append(path)
    return [same[turn % len(same)] for turn, same in enumerate(paths.values())]


def changed_projects(project, paths):
    for path, parameter in ((each, project.parameters[each]) for each in paths):
        if not parameter.rebuilds and project.in_force(path):
            for value in other_values(parameter):
                try:
                    yield path, project.set({path: value})
                except PlusphaseError:
                    continue  # a refusal costs nothing


@pytest.mark.parametrize("name", every_project("genrec", "elman", "kohonen"))
def test_no_unmarked_key_of_any_project_takes_a_new_network(name):
    project, count = plusphase.open_project(name), 0
    variants = [project]
    variants += [
        project.set(algorithm=e) for e in project.spec.algorithms.keys() - {project["algorithm"]}
    ]
    for variant in variants:
        for path, changed in changed_projects(variant, each_key_once(variant)):
            assert not variant.rebuilds(changed), path
            count += 1
    assert count > 20


@pytest.mark.parametrize("name", ["xor", "genrec", "pattern_associator", "competitive"])
@pytest.mark.slow
def test_setting_and_resetting_each_unmarked_key_leaves_the_weights_in_their_places(name):
    sim = plusphase.load(name).run_trials(8)
    project, before = sim.project, sim.fork()
    events, answers = sim.events(), sim.test().trials.answers
    for path, changed in changed_projects(project, project.parameters):
        try:
            sim.apply(changed)
        except PlusphaseError:
            continue
        if path not in project.choices and not alters_answers(path, project):
            assert np.array_equal(sim.test(events, score=False).trials.answers, answers), path
        sim.apply(changed.reset(path))
        assert sim.trials == before.trials > 0, path
        assert same_weights(sim, before), path


def test_one_projection_can_stop_learning_while_the_others_go_on():
    sim = plusphase.load("digits").run_trials(20)
    before = sim.fork()
    sim.set({"backprop.projections.Image_to_Hidden.lrate": 0, "momentum": 0}).run_trials(20)
    assert sim.trials == 40
    assert np.array_equal(*(each.weights.matrix("Image_to_Hidden") for each in (sim, before)))
    assert not same_weights(sim, before)


def test_a_choice_is_marked_if_an_option_takes_a_new_network():
    assert plusphase.open_project("family_trees").parameter("learn_rule").rebuilds
    assert not plusphase.open_project("model_and_task").parameter("learn_rule").rebuilds


def test_an_environment_can_come_and_go():
    sim = plusphase.load("model_and_task").run_trials(8)
    project = sim.project
    sim.apply(project.edit({"environments.More": {"kind": "table", "file": "test.tsv"}}))
    assert sim.apply(project).trials == 8


@pytest.fixture(params=["backprop", "leabra"])
def alike(request):
    """Layers of one size, whose weights would fit in each other's places."""
    roles = {"In": "input", "A": "hidden", "B": "hidden", "Out": "target"}
    links = [("In", "A"), ("A", "B"), ("B", "Out")]
    events = [{"In": row, "Out": row} for row in np.eye(4)]
    tables = {name: {"size": 4, "role": role} for name, role in roles.items()}
    project = project_of(tables, links, events, algorithm=request.param, backprop={"momentum": 0.5})
    return Simulation(project).run_trials(10).lesion_units("A", [1]).lesion("A_B", 0.3)


def reordered(project):
    tables = ("layers", "projections")
    return project.edit({name: dict(reversed(project.data[name].items())) for name in tables})


def test_a_network_goes_on_unchanged_when_its_tables_are_reordered(alike):
    before = alike.fork()
    alike.apply(reordered(alike.project))
    assert same_weights(alike.run_trials(9), before.run_trials(9))
    assert np.array_equal(alike.test().act("Out"), before.test().act("Out"))


def test_a_rename_after_a_reordering_moves_each_weight_to_its_new_place(alike):
    before = alike.fork()
    carry_on(alike.apply(reordered(alike.project)), layers.rename_layer(alike.project, "A", "C"))
    assert alike.epoch == before.epoch
    assert np.array_equal(alike.test().act("Out"), before.test().act("Out"))
    assert np.array_equal(alike.test().act("C"), before.test().act("A"))
    for name, plane in before.weights.planes.items():
        assert np.array_equal(np.sort(alike.weights.planes[name]), np.sort(plane))
