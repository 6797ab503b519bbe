import pickle
from collections import Counter

import numpy as np
import pytest

from plusphase import PlusphaseError, Project, Simulation
from tests.support.building import same_weights

EVENTS = {
    "a": {"Ink": "10", "Word": "10", "Out": "10", "task": "ink", "often": "3"},
    "b": {"Ink": "01", "Word": "10", "Out": "01", "task": "ink", "often": "1"},
    "c": {"Ink": "00", "Word": "01", "Out": "01", "task": "word", "often": "0,5"},
}
RT = {"kind": "reaction_time", "layer": "Out", "total": "mean"}


def simulation(keys=(), first=(), statistics=(), algorithm="leabra"):
    """`keys` are the environment Plain's. `first` is an environment to train on in its place."""
    environments = {"First": first} if first else {}
    weights = [[0.9, 0.1], [0.1, 0.9]]
    data = {
        "format": 1,
        "algorithm": algorithm,
        "layers": {n: {"size": 2, "role": "input"} for n in ("Ink", "Word")}
        | {"Out": {"size": 2, "role": "target"}},
        "projections": {
            "I": {"from": "Ink", "to": "Out", "weights": weights},
            "W": {"from": "Word", "to": "Out", "weights": [[0.6, 0.4], [0.4, 0.6]]},
        },
        "leabra": {"k": 1, "kwta": "basic", "min_cycles": 30},
        "environments": environments
        | {"Plain": {"kind": "patterns", "events": EVENTS} | dict(keys)},
        "statistics": dict(statistics),
        "training": {"epochs": 400},
    }
    return Simulation(Project("rules", data))


def shown(sim):
    return Counter(sim.run().trial_log["name"].tolist())


def test_frequencies_shape_training_and_leave_tests_alone():
    sim = simulation({"frequency": "often"})
    counts = shown(sim)
    assert (counts["a"], counts["b"]) == (1200, 400)
    assert 160 < counts["c"] < 240
    assert sim.test().names == ["a", "b", "c"]
    drawn = shown(simulation({"frequency": "often", "draws": 9}))
    assert drawn.total() == 3600
    assert 2300 < drawn["a"] < 2500


@pytest.mark.slow
def test_a_run_with_drawn_and_timed_events_survives_pickling_in_mid_trial():
    sim = simulation({"draws": 5, "onsets": {"Ink": 4}}, statistics={"rt": RT})
    sim.run_trials(7).step("cycle")
    twin = pickle.loads(pickle.dumps(sim)).run_trials(20)
    assert same_weights(twin, sim.run_trials(20))
    assert twin.final == sim.final


def test_rules_by_label_decide_learning_clamps_and_cycles():
    frozen = simulation(
        {"learn": False, "when": {"name": {"b": {"learn": True}}}, "order": "sequential"}
    )
    start = frozen.fork()
    assert same_weights(frozen.step("trial"), start)
    assert not same_weights(frozen.step("trial"), start)
    when = {"task": {"word": {"clamp": ["Ink", "Out"], "cycles": 7}}}
    sim = simulation({"when": when}, statistics={"n": {"kind": "measure", "measure": "cycles"}})
    test = sim.test()
    assert test.stats["n"][2] == 7 < test.stats["n"][0]
    assert test.act("Word")[2].max() < 0.1 < test.act("Word")[0].max()
    assert np.allclose(test.act("Out")[2], [0, 0.95])
    assert sim.set({"environments.Plain.when.task.word.cycles": 9}).test().stats["n"][2] == 9


@pytest.mark.parametrize(("lag", "late", "early"), [(5, "Word", "Ink"), (-5, "Ink", "Word")])
def test_a_lag_delays_one_side(lag, late, early):
    sim = simulation({"lag": lag, "lagged": "Word"})
    frames = sim.trace(sim.events(), 0)
    assert [bool(each.values(late).any()) for each in frames[:7]] == [False] * 5 + [True] * 2
    assert frames[0].values(early).any()


def test_an_input_with_its_own_onset_is_not_held_back_by_a_lead():
    sim = simulation({"lag": -5, "lagged": "Word", "onsets": {"Ink": 0}})
    assert sim.trace(sim.events(), 0)[0].values("Ink").any()


def test_reaction_time_counts_from_the_last_onset_and_can_end_the_trial():
    statistics = {"rt": RT | {"by": ["task"]}, "n": {"kind": "measure", "measure": "cycles"}}
    sim = simulation({"onsets": {"Ink": 6, "Word": 6}}, statistics=statistics)
    frames, test = sim.trace(sim.events(), 0), sim.test()
    first = next(each.cycle for each in frames if each.values("Out").max() > 0.5)
    assert test.stats["rt"][0] == first - 6 < test.stats["n"][0] - 6
    assert test.groups["rt"] == {
        ("ink",): test.stats["rt"][:2].mean(),
        ("word",): test.stats["rt"][2],
    }
    trained = sim.fork().step("epoch")
    assert sim.set({"statistics.rt.ends_trial": True}).test().stats["n"][0] == first
    assert same_weights(sim.fork().step("epoch"), trained)
    assert sim.set({"statistics.rt.unit": 1}).test().stats["rt"][0] == sim.project["max_cycles"]


def test_kept_activity_speeds_a_repeated_answer_within_a_sequence_only():
    blocks = {"one": {"events": {"a": 2}}, "two": {"events": ["a"]}}
    script = {"kind": "script", "environment": "Plain", "blocks": blocks}
    sim = simulation(first=script, statistics={"rt": RT})
    assert len(set(sim.test().stats["rt"])) == 1
    fresh, primed, cleared = sim.set({"environments.First.keep_activity": True}).test().stats["rt"]
    assert primed < fresh == cleared
    own = RT | {"environment": "First", "set": {"environments.First.keep_activity": True}}
    tested = simulation(first=script, statistics={"rt": own}).test(statistic="rt")
    assert tested.stats["rt"].tolist() == [fresh, primed, cleared]


def test_a_script_repeats_events_and_blocks_and_keeps_their_rules():
    blocks = {"x": {"times": 2, "events": {"a": 2, "c": 1}}, "y": {"events": ["b", "a", "b"]}}
    script = {"kind": "script", "environment": "Plain", "blocks": blocks}
    sim = simulation({"when": {"name": {"c": {"learn": False}}}}, script)
    events = sim.events()
    assert "".join(sim.step("epoch").trial_log["name"]) == "aacaacbab"
    assert "".join(events.labels["block"] + events.labels["repeat"]) == "xxxxxxyyy111222111"
    assert np.flatnonzero(events.starts).tolist() == [0, 6]
    assert [each.learn for each in events.treatments] == [n != "c" for n in events.names]


def test_a_mixture_trains_in_its_shares():
    mixture = {"kind": "mixture", "environments": ["Plain", "Only"], "shares": [1, 3]}
    project = simulation().project.edit(
        {
            "environments.Only": {"kind": "patterns", "events": {"z": EVENTS["a"]}},
            "environments.Mixed": mixture,
            "training.environment": "Mixed",
        }
    )
    sim = Simulation(project)
    counts = shown(sim)
    assert counts["z"] == 1200
    assert 340 < counts.total() - 1200 < 460
    assert sim.events().labels["environment"] == ["Plain"] * 3 + ["Only"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"keys": {"frequency": "task"}}, "environments.Plain: frequency: a has 'ink'"),
        ({"keys": {"when": {"task": {"inc": {"learn": False}}}}}, "when.task: .*inc"),
        ({"keys": {"cycles": 5, "onsets": {"Ink": 5}}}, "never comes"),
        ({"keys": {"cycles": 5}, "algorithm": "backprop"}, "backprop takes cycles only with"),
        ({"statistics": {"rt": RT}, "algorithm": "backprop"}, "statistics.rt: a reaction time"),
        ({"statistics": {"rt": RT | {"by": ["tsk"]}}}, "statistics.rt.by: .*tsk"),
        ({"first": {"kind": "mixture", "environments": ["First"]}}, "First → First"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(PlusphaseError, match=message):
        simulation(**arguments)


@pytest.mark.parametrize("draws", [2, 11])
@pytest.mark.parametrize("order", ["sequential", "shuffled"])
def test_draws_in_rounds_go_on_from_epoch_to_epoch(draws, order):
    sim = simulation({"draws": draws, "in_rounds": True, "order": order})
    names = [name for _ in range(12) for name in sim.step("epoch").trial_log["name"][-draws:]]
    rounds = {"".join(each) for each in np.reshape(names, (-1, 3))}
    assert {"".join(sorted(each)) for each in rounds} == {"abc"}
    assert (len(rounds) == 1) == (order == "sequential")
