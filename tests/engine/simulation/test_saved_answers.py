"""What is saved answers as it did."""

from dataclasses import replace

import numpy as np
import pytest

import plusphase
from plusphase import PlusphaseError, Simulation
from plusphase.editing import layers
from plusphase.editing.carrying import carry_on, has_own_weights
from plusphase.editing.weights import set_weights, with_saved_weights, with_starting_weights
from plusphase.files.weights.weights_file import write_weights
from plusphase.formats.project_save import save_project
from tests.support.building import project_of, same_weights
from tests.support.command import command_json
from tests.support.shipped import every_project


def same_answers(one, other):
    answers = [each.test().trials.answers for each in (one, other)]
    return np.array_equal(*answers)


def check_same_and_heals(loaded, sim):
    assert same_answers(loaded, sim)
    assert np.array_equal(loaded.weights.live_units, sim.weights.live_units)
    assert np.array_equal(loaded.weights.live_connections, sim.weights.live_connections)
    assert same_weights(loaded.fork().restore(), sim.fork().restore())
    assert same_answers(loaded.restore(), sim.fork().restore())


@pytest.fixture
def hurt():
    sim = plusphase.load("model_and_task", epochs=5).run()
    return sim.lesion("Input_to_Hidden", 0.4).lesion_units("Hidden", [3, 7])


@pytest.mark.parametrize("name", every_project("genrec", "elman", "kohonen"))
def test_every_project_s_lesions_go_through_a_weights_file(name, tmp_path):
    sim = plusphase.load(name).run_trials(20)
    for projection in list(sim.layout.projections)[:1]:
        sim.lesion(projection, 0.5)
    sim.lesion(next(iter(sim.layout.layers)), 0.3)
    sim.save_weights(tmp_path / "hurt.wts")
    other = plusphase.load(name).lesion(list(sim.layout.layers)[-1], 1)
    check_same_and_heals(other.load_weights(tmp_path / "hurt.wts"), sim)


def test_lesions_of_grouped_units_and_sparse_projections_keep_their_places(tmp_path):
    sheet = {"size": [8, 4], "groups": [2, 2]}
    link = ("In", "Out", {"pattern": "random", "share": 0.07})
    tables = {"In": sheet | {"role": "input"}, "Out": sheet | {"role": "target"}}
    project = project_of(tables, [link], [{"In": [1] * 32, "Out": [0] * 32}], algorithm="backprop")
    sim = Simulation(project).lesion("In_Out", 0.3).lesion_units("Out", [4, 9])
    sim.save_weights(tmp_path / "w.wts.gz")
    check_same_and_heals(Simulation(project, 1).load_weights(tmp_path / "w.wts.gz"), sim)


def test_emergent_s_part_of_the_file_is_whole_with_zeros_for_cut_connections(hurt, tmp_path):
    hurt.save_weights(path := tmp_path / "w.wts")
    path.write_bytes(path.read_bytes().partition(b"<Appendix>")[0])
    assert same_weights(Simulation(hurt.project).load_weights(path), hurt)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"</Appendix>", b"", "cut short"),
        (b"Units Hidden>\n3", b"Units Hidden>\n25", "no unit 25"),
        (b"Units Hidden>\n3", b"Units Hidden>\nx", "not numbers"),
        (b"Units Hidden", b"Units Middle", "no such layer"),
        (b"Cons Hidden Fm:Input>\n0", b"Cons Hidden Fm:Input>\n99", "to unit 99"),
        (b"<Appendix>\n", b"<Appendix>\n<Settings [>\n", "cannot be read"),
    ],
)
def test_a_damaged_lesion_is_refused_and_changes_nothing(hurt, tmp_path, old, new, message):
    hurt.save_weights(path := tmp_path / "w.wts")
    path.write_bytes(path.read_bytes().replace(b"<Settings", b"<Other").replace(old, new))
    before = hurt.fork()
    with pytest.raises(PlusphaseError, match=f"w.wts.*{message}"):
        hurt.load_weights(path)
    check_same_and_heals(hurt, before)


def test_kept_and_starting_weights_keep_their_lesions_through_a_save(hurt, tmp_path):
    def reopened(project, name):
        return plusphase.load(save_project(project, tmp_path / name / "p.proj").path)

    check_same_and_heals(reopened(with_saved_weights(hurt), "a").load_weights("Saved"), hurt)
    started = reopened(with_starting_weights(hurt), "b")
    assert not has_own_weights(started)
    check_same_and_heals(started, hurt)
    assert has_own_weights(started)


def test_a_lesion_alone_is_worth_saving():
    assert has_own_weights(plusphase.load("xor").lesion_units("Hidden", [0]))


def test_kept_lesions_and_settings_follow_a_rename(hurt):
    path = "leabra.layers.Hidden.gain"
    kept = with_saved_weights(hurt.set({path: 40})).reset(path)
    renamed = Simulation(layers.rename_layer(kept, "Hidden", "Middle"))
    check_same_and_heals(renamed.load_weights("Saved"), hurt)


def test_lesions_outlast_an_edit_of_the_structure(hurt):
    before = hurt.fork()
    carry_on(hurt, layers.resize_layer(hurt.project, "Hidden", (6, 5)))
    silent = hurt.weights.lesioned_units()[hurt.layout.span("Hidden")]
    assert np.flatnonzero(silent).tolist() == [3, 8]
    for _ in range(2):
        after = hurt.weights.matrix("Input_to_Hidden").reshape(5, 6, 25)[:, :5]
        assert np.array_equal(after.reshape(25, 25), before.weights.matrix("Input_to_Hidden"))
        hurt.restore(), before.restore()


def test_every_run_of_a_batch_starts_with_the_file_s_lesions_and_settings(hurt, tmp_path):
    hurt.set(gain=40).save_weights(path := tmp_path / "w.wts")
    options = "--epochs", 1, "--runs", 2, "--jobs", 1
    runs = command_json("run", "model_and_task", "--weights", path, *options)["runs"]
    for seed, run in enumerate(runs):
        sim = plusphase.load("model_and_task", seed, epochs=1, gain=40)
        sim.weights.take(hurt.weights)
        sim.network.weights_changed()
        assert run["final"]["sse"] == sim.run().final["sse"]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("model_and_task", {"gain": 40, "leabra.layers.Hidden.k": 2}),
        ("model_and_task", {"layers.Hidden.size": [6, 6]}),
        ("family_trees", {"learn_rule": "BACKPROP"}),
        ("xor", {"backprop.layers.Output.units": "linear"}),
        ("elman", {"layers.Context.fm_prv": 0.5}),
    ],
)
def test_weights_bring_the_settings_that_their_answers_depend_on(name, settings, tmp_path):
    sim = plusphase.load(name, **settings).run_trials(8).save_weights(tmp_path / "w.wts")
    assert same_answers(plusphase.load(name).load_weights(tmp_path / "w.wts"), sim)


def test_weights_leave_alone_the_user_s_settings_and_those_of_learning(tmp_path):
    settings = {"gain": 40, "lrate": 0.3, "learn_rule": "PURE_ERR", "epochs": 3}
    plusphase.load("model_and_task", **settings).save_weights(tmp_path / "w.wts")
    sim = plusphase.load("model_and_task", gain=70).load_weights(tmp_path / "w.wts")
    assert sim.project.settings == {"leabra.gain": 70}


@pytest.mark.parametrize("keep", [True, False])
def test_each_of_several_files_answers_as_it_did_whatever_was_loaded_before(keep, tmp_path):
    variants = [{"gain": 40, "layers.Hidden.size": [6, 6]}, {"gain": 80}, {}]
    sim = plusphase.load("model_and_task", **({} if keep else {"g_leak": 0.2}))
    for settings in variants:
        saved = plusphase.load("model_and_task", **settings).save_weights(tmp_path / "w.wts")
        assert same_answers(sim.load_weights(tmp_path / "w.wts", keep_settings=keep), saved)


def test_a_file_without_settings_takes_those_of_its_recipe(hurt):
    content = write_weights(replace(hurt.set(gain=40).weight_set(), notes={}), "w.wts")
    recipe = {"weights.Old": {"file": "w.wts", "set": {"gain": 40}}}
    project = hurt.project.reset("gain").edit(recipe, {"w.wts": content})
    assert same_answers(Simulation(project).load_weights("Old"), hurt)


def test_weights_set_by_hand_must_meet_the_criterion_anew():
    sim = plusphase.load("xor", epochs=2, at_most=10, stop_after=3).run()
    assert sim.progress.streak == 2
    set_weights(sim, next(iter(sim.layout.projections)), range(2), range(1), 0.5)
    assert sim.progress.streak == 0
