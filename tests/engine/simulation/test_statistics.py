import numpy as np
import pytest

import plusphase
from plusphase import Project, Simulation
from plusphase.environments.events import Events
from plusphase.simulation.closest import matcher

WORDS = {
    "cat": {"Look": "1100", "Sense": "1000", "Sound": "1010", "sounds": "ka", "kind": "pet"},
    "cot": {"Look": "1110", "Sense": "0100", "Sound": "1001", "sounds": "ko", "kind": "thing"},
    "dog": {"Look": "0001", "Sense": "1000", "Sound": "0101", "sounds": "do", "kind": "pet"},
}
MATCH = {"layer": "Sound", "among": "Words"}


def scored(statistic, answers, events=None):
    """The outcome of a test in which the layer Sound gave these answers."""
    layers = {name: {"size": 4, "role": "input"} for name in ("Look", "Sense")}
    data = {
        "format": 1,
        "layers": layers | {"Sound": {"size": 4, "pools": 2, "role": "target"}},
        "projections": {"Up": {"from": "Look", "to": "Sound"}},
        "environments": {"Words": {"kind": "patterns", "events": WORDS}},
        "statistics": {"it": statistic},
    }
    sim = Simulation(Project("words", data))
    outcome = sim.test(events and events(sim))
    outcome.trials.answers[:, sim.layout.units("Sound")] = answers
    sim.stage.evaluator.scores["it"].add_to(outcome)
    return outcome


def test_the_closest_pattern_is_named_whole_or_by_pool():
    answers = [[0.9, 0, 0.8, 0.1], [0, 0.9, 0.6, 0.4], [0.9, 0, 0, 0.9]]
    whole = scored({"kind": "closest", **MATCH}, answers)
    assert whole.log()["it_label"].tolist() == ["cat", "dog", "cot"]
    assert whole.stats["it"].tolist() == [0, 1, 1]
    pooled = scored({"kind": "closest", "by_pool": True, "label": "sounds", **MATCH}, answers)
    assert pooled.labels["it"] == ["ka", "da", "ko"]
    pets = scored({"kind": "closest", "has": {"kind": "pet"}, "total": "mean", **MATCH}, answers)
    assert pets.totals["it"] == pytest.approx(2 / 3)
    apart = scored({"kind": "closest", "gives": "distance", **MATCH}, answers)
    assert apart.stats["it"] == pytest.approx([0, 0.72, 0])


def test_the_first_class_that_fits_counts_and_groups_hold_every_class():
    statistic = MATCH | {
        "kind": "classes",
        "by": ["kind"],
        "near": {
            "look": {"layer": "Look", "shared": 2},
            "sense": {"layer": "Sense", "cosine": 0.4},
        },
        "classes": {
            "blend": {"distance_over": 1.5},
            "correct": {"same": "name"},
            "visual": {"near": ["look"]},
            "semantic": {"near": ["sense"]},
        },
    }
    answers = [[1, 0, 1, 0], [1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 0, 0], [0, 1, 0, 1]]
    outcome = scored(statistic, answers, lambda sim: sim.events().picked(np.array([0, 0, 0, 0, 1])))
    assert outcome.labels["it"] == ["correct", "visual", "semantic", "blend", "other"]
    assert outcome.totals["it"] == 4
    groups = outcome.groups["it"]
    assert (len(groups), groups["pet", "visual"], groups["thing", "visual"]) == (10, 1, 0)


@pytest.mark.parametrize(
    ("gives", "expected"),
    [("misses", [0, 1, 1 / 3]), ("false_alarms", [0, 0, 1]), ("recalled", [1, 0, 0])],
)
def test_recall_counts_misses_in_the_part_that_the_cue_lacks(gives, expected):
    patterns = {"Look": [[1, 1, 0, 0]] * 2 + [[1, 1, 1, 0]], "Sound": [[1, 1, 1, 0]] * 3}
    outcome = scored(
        {"kind": "recall", "cue": "Look", "gives": gives},
        [[0, 0, 1, 0], [1, 1, 0, 0], [1, 1, 0, 1]],
        lambda sim: Events.of(sim.layout, "xyz", patterns),
    )
    assert outcome.stats["it"] == pytest.approx(expected)


def test_cross_entropy_of_units_and_of_a_distribution():
    answers = [[0.8, 0.2, 0.8, 0.2]] * 3
    units = scored({"kind": "cross_entropy"}, answers).stats["it"]
    assert units[[0, 2]] == pytest.approx(-4 * np.log([0.8, 0.2]))
    shares = scored({"kind": "cross_entropy", "form": "distribution"}, answers).stats["it"]
    assert shares[0] == pytest.approx(-2 * np.log(0.4))


def test_harmony_at_a_trials_end_is_that_of_its_last_cycle():
    project = plusphase.load("genrec").project.edit({"statistics.harmony": {"kind": "harmony"}})
    sim = Simulation(project)
    frames = sim.trace(sim.events(), 0)
    by_cycle = [project.spec.statistics["harmony"].of_frame(each) for each in frames]
    assert by_cycle[0] < by_cycle[-1] == pytest.approx(sim.test().stats["harmony"][0])
    assert sim.cycle_log()["harmony"].max() > 0


def test_the_closest_pattern_to_a_very_faint_answer_is_its_most_active_units():
    answers = np.array([[1e-9, 5e-9, 2e-9]], np.float32)
    assert matcher(np.eye(3, dtype=np.float32), 0.5)(answers)[0].tolist() == [1]
