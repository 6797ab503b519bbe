import json

import numpy as np
import pytest

import plusphase
from plusphase import PlusphaseError, Simulation
from plusphase.editing.carrying import carry_on
from plusphase.editing.layers import remove_layer, rename_layer
from plusphase.formats.project_save import save_project
from plusphase.simulation.state import State, resumed, state_of
from tests.support.building import same_weights
from tests.support.staged import two_lists

LESIONS = {
    "units": {"layers": ["Hidden"], "share": 0},
    "cut": {"projections": ["Input_Hidden"], "share": 0},
    "shake": {"noise": 0},
}
DAMAGE = {"lesions.units.share": 0.25, "lesions.cut.share": 0.3, "lesions.shake.noise": 0.05}
MIXED = {
    "first": {"train": "AB", "epochs": 2},
    "probe": {"test": "AC", "plus_phase": True, "set": DAMAGE},
    "skipped": {"train": "AB", "epochs": 0},
    "second": {"train": "AC", "epochs": 2, "set": {"lrate": 0.1, "lesions.cut.share": 0.2}},
}


def test_stages_equal_changing_the_settings_by_hand():
    stages = {
        "fast": {"train": "AB", "epochs": 3, "set": {"lrate": 0.2}},
        "look": {"test": "AC"},
        "slow": {"train": "AC", "epochs": 2},
    }
    staged = Simulation(two_lists(stages=stages), 3).run()
    by_hand = Simulation(two_lists().set(lrate=0.2, epochs=3), 3).run()
    tested = by_hand.set(lrate=0.2).test("AC").totals["cnt_err"]
    by_hand.apply(two_lists().set(environment="AC", epochs=5)).run()
    assert same_weights(staged, by_hand)
    log = staged.epoch_log
    assert list(log["stage"]) == ["fast"] * 3 + ["look"] + ["slow"] * 2
    assert log["cnt_err"][3] == tested
    assert np.isnan(log["ab_err"][3])
    assert list(staged.trial_log["stage"]) == list(log["stage"].repeat(4))


def test_a_criterion_ends_each_stage_and_the_first_list_is_forgotten():
    stages = {each: {"train": each, "epochs": 200, "until": "cnt_err"} for each in ("AB", "AC")}
    runs = plusphase.batch(two_lists(stages=stages), runs=3, jobs=1).runs
    for run in runs:
        log, switch = run.epoch_log, run.stages[1]["start"]
        assert list(np.flatnonzero(log["cnt_err"] == 0) + 1) == [switch, run.epochs]
        assert run.met_criterion
        assert run.final["ab_err"] > log["ab_err"][switch - 1]
    short = two_lists(stages=stages).set({"stages.AB.epochs": 1})
    assert not Simulation(short).run().met_criterion


def test_a_criterion_may_be_a_floor():
    stage = {"train": "AB", "until": "cnt_err", "at_least": 1, "stop_after": 2, "set": {"lrate": 0}}
    assert Simulation(two_lists(stages={"only": stage})).run().epoch == 2


def test_a_projection_can_be_frozen():
    stage = {"train": "AB", "epochs": 2, "set": {"projections.Input_Hidden.lrate": 0}}
    sim = Simulation(two_lists(stages={"frozen": stage}))
    before = sim.weights.copy()
    after = sim.run().weights
    assert np.allclose(before.matrix("Input_Hidden"), after.matrix("Input_Hidden"), atol=1e-5)
    assert not np.allclose(before.matrix("Hidden_Output"), after.matrix("Hidden_Output"), atol=1e-3)


def test_a_test_stage_can_run_the_plus_phase_and_learns_nothing():
    sim = Simulation(two_lists(stages={"look": {"test": "AB", "plus_phase": True}}))
    before = sim.fork()
    assert [sim.step("phase").frame().phase for _ in range(3)] == ["minus", "plus", "minus"]
    assert same_weights(sim.run(), before)


def test_stepping_forking_and_recovery_agree_with_running():
    project = two_lists(stages=MIXED, lesions=LESIONS)
    whole, sim = Simulation(project, 1).run(), Simulation(project, 1)
    while not sim.done:
        notes, arrays = state_of(sim.step("phase").step("cycle"))
        sim = resumed(project, State(json.loads(json.dumps(notes)), arrays)).fork()
    assert same_weights(sim, whole)
    assert sim.progress.stages == whole.progress.stages
    assert list(sim.epoch_log["stage"]) == ["first", "first", "probe", "second", "second"]
    np.testing.assert_array_equal(sim.epoch_log["cnt_err"], whole.epoch_log["cnt_err"])
    assert sim.rewind().stage.name == "first"
    assert not sim.weights.lesioned


def test_a_setting_changed_in_a_stage_leaves_the_run_in_it():
    sim = Simulation(two_lists(stages=MIXED, lesions=LESIONS)).run_trials(13)
    assert sim.set({"stages.second.epochs": 4}).stage.name == "second"
    assert sim.run().epoch == 7


def test_lesions_follow_the_settings_and_spare_those_made_by_hand():
    sim = Simulation(two_lists(lesions=LESIONS)).lesion("Hidden_Output", 0.1)
    plain = sim.fork()
    sim.set(DAMAGE)
    assert sim.weights.lesioned_units().sum() == 4
    assert (sim.weights.matrix("Input_Hidden") == 0).sum() == round(0.3 * 8 * 16)
    moved = sim.weights.matrix("Output_Hidden") - plain.weights.matrix("Output_Hidden")
    assert 0.035 < moved.std() < 0.065
    assert same_weights(Simulation(plain.project).use_weights(sim.weight_set()), plain)
    sim.lesion_units("Hidden", range(8)).apply(plain.project)
    assert same_weights(sim, plain)
    assert sim.weights.lesioned_units().sum() == 8
    assert sim.set(DAMAGE).restore().weights.lesioned_units().sum() == 4


def test_each_seed_draws_its_own_lesion_and_a_larger_share_includes_a_smaller():
    def silent(seed, **keys):
        sim = Simulation(two_lists(lesions={"some": {"layers": ["Hidden"], **keys}}), seed)
        return set(np.flatnonzero(sim.weights.lesioned_units()[sim.layout.spans["Hidden"]]))

    assert silent(0, share=0.25) < silent(0, share=0.5) != silent(1, share=0.5)
    assert silent(0, units=[3, 5]) == {3, 5}


def test_a_lesion_that_names_nothing_is_not_in_force():
    assert not Simulation(two_lists(lesions={"blank": {}})).trainer.lesions


def test_an_edit_of_the_structure_does_not_make_a_lesion_permanent():
    sim = Simulation(two_lists(lesions=LESIONS).set(DAMAGE)).step("epoch")
    carry_on(sim, sim.project.set({"layers.Hidden.size": 20}))
    assert sim.weights.lesioned_units().sum() == 5
    assert not sim.set(dict.fromkeys(DAMAGE, 0)).weights.lesioned


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"stages": {"a": {"train": "AB", "test": "AB"}}}, "stages.a.train: a stage names one"),
        ({"stages": {"a": {"train": "AD"}}}, "stages.a.train: .*AD"),
        ({"stages": {"a": {"test": "AB", "until": "cnt_err"}}}, "a test learns nothing"),
        ({"stages": {"a": {"train": "AB", "set": {"lrat": 1}}}}, "stages.a: .*lrat"),
        ({"stages": {"a": {"train": "AB", "set": {"epochs": 1}}}}, "cannot set epochs"),
        ({"stages": {"a": {"train": "AB", "set": {"layers.Hidden.size": 9}}}}, "another network"),
        ({"lesions": {"a": {"layers": ["Hidden"], "units": [16]}}}, "has units 0 to 15"),
    ],
)
def test_mistakes_are_found_before_the_run(tables, message):
    with pytest.raises(PlusphaseError, match=message):
        Simulation(two_lists(**tables))


def test_renaming_a_layer_reaches_stages_lesions_and_experiments():
    path = "leabra.layers.Hidden.gain"
    project = two_lists(
        stages={"only": {"train": "AB", "set": {path: 50}}},
        lesions={"some": {"layers": ["Hidden"]}},
        experiments={"Gain": {"vary": {path: [10, 20]}, "across": path}},
    )
    spec, path = rename_layer(project, "Hidden", "Inner").spec, path.replace("Hidden", "Inner")
    assert (spec.stages["only"].set, spec.lesions["some"].layers) == ({path: 50}, ["Inner"])
    assert [*spec.experiments["Gain"].varied, spec.experiments["Gain"].across] == [path, path]
    with pytest.raises(PlusphaseError, match=r"lesions\.some\.layers needs it"):
        remove_layer(project, "Hidden")


def test_moved_stages_are_saved_in_their_new_order(tmp_path):
    saved = save_project(two_lists(stages=MIXED, lesions=LESIONS), tmp_path / "lists.proj")
    moved = saved.edit({"stages": dict(reversed(saved.data["stages"].items()))})
    assert moved != saved
    save_project(moved, tmp_path / "lists.proj")
    assert list(plusphase.open_project(tmp_path / "lists.proj").spec.stages) == list(MIXED)[::-1]
