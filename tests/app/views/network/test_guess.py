import pytest

import plusphase
from plusphase_app.views.network.guess import verdict
from plusphase_app.views.network.lenient import judges_of


@pytest.mark.parametrize(("project", "epochs"), [("genrec", 20), ("xor", 200), ("fsa", 1)])
def test_the_verdict_agrees_with_the_count_of_errors(project, epochs):
    sim, wrong = plusphase.load(project), []
    for _ in range(epochs):
        sim.step("epoch")
    for _ in range(24):
        wrong.append(not verdict(sim.step().frame(), sim.project.spec).right)
    assert wrong == [bool(each) for each in sim.trial_log["cnt_err"][-24:]]
    assert 0 < sum(wrong) < 24


@pytest.mark.parametrize(
    "table",
    [
        {"kind": "closest", "layer": "Output", "among": "Train"},
        {"kind": "recall", "gives": "forgotten", "criterion": 0.6},
    ],
)
def test_the_verdict_agrees_with_a_statistic_that_forgives(table):
    project = plusphase.open_project("genrec")
    if "among" in table:
        table = table | {"among": project.spec.training_environment}
    changes = {"statistics.lenient": table, "training.criterion": "lenient"}
    sim, wrong = plusphase.Simulation(project.edit(changes)), []
    judges = judges_of(sim)
    for _ in range(40):
        wrong.append(not verdict(sim.step().frame(), sim.project.spec, judges).right)
    assert wrong == [bool(each) for each in sim.trial_log["lenient"]]
    assert 0 < sum(wrong) < 40


def test_there_is_no_verdict_while_settling_or_without_a_target():
    sim = plusphase.load("genrec")
    assert verdict(sim.step("cycle").frame(), sim.project.spec) is None
    assert verdict(sim.probe({"Input": [1, 0, 0, 1]}), sim.project.spec) is None


def test_a_test_of_a_map_lights_its_winner():
    frame = plusphase.load("kohonen").probe({"Input": [0.2, 0.7]})
    assert frame.values("Map", "pull")[frame.values("Map").argmax()] == 1
