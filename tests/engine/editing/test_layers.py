import numpy as np
import pytest

from plusphase import PlusphaseError, Simulation, open_project
from plusphase.editing import events, layers, models, projections
from plusphase.editing.checks import losses
from plusphase.editing.weights import with_saved_weights, with_starting_weights
from plusphase.formats.from_table import project_from_table


@pytest.fixture(scope="module")
def lines():
    return open_project("model_and_task")


def test_a_rename_is_followed_by_all_that_names_the_layer(lines):
    edited = layers.rename_layer(lines.set(hidden_k=4), "Hidden", "Middle")
    spec = edited.spec
    assert list(spec.layers) == ["Input", "Middle", "Output"]
    assert list(spec.projections) == ["Input_to_Middle", "Middle_to_Output", "Output_to_Middle"]
    assert spec.statistics["unq_pats"].layer == "Middle"
    assert spec.statistics["unq_pats"].set == {"leabra": {"layers": {"Middle": {"k": 1}}}}
    assert edited.controls["hidden_k"].path == "leabra.layers.Middle.k"
    assert edited.settings == {"leabra.layers.Middle.k": 4}
    assert spec.views["Weights"].projection == "Input_to_Middle"


def test_a_rename_reaches_a_lesson_s_links_but_not_its_prose_or_the_titles_of_views(lines):
    lesson = (
        "Hidden [a](<do: set leabra.layers.{0}.k=3; press unit with {0} 12 in Hidden; "
        "press label_by with Hidden; show Hidden; press projection with Input_to_{0}>)"
    )
    before = lines.edit({}, {"lesson.md": lesson.format("Hidden").encode()})
    after = layers.rename_layer(before, "Hidden", "Środek")
    assert after.files["lesson.md"].decode() == lesson.format("Środek")


def test_views_and_links_follow_the_names_of_layers_and_units():
    edited = layers.rename_layer(open_project("family_trees"), "Agent", "Kuka")
    assert "Kuka" in [getattr(view, "subject", "") for view in edited.spec.views.values()]
    edited = layers.name_units(open_project("xor"), "Hidden", [])
    edited = layers.rename_layer(edited, "Hidden", "Piilo")
    assert edited.spec.views["Surface"].across == "Piilo[0] → y"
    assert "press across with x1 → Piilo[1];" in edited.files["lesson.md"].decode()


def test_a_renamed_network_learns_exactly_as_before(lines):
    edited = layers.rename_layer(layers.rename_layer(lines, "Input", "Obraz"), "Output", "Linie")
    logs = [Simulation(each.set(epochs=5)).run().epoch_log["sse"] for each in (lines, edited)]
    assert np.array_equal(*logs)


def test_a_layer_that_an_algorithm_names_by_default_can_be_renamed():
    edited = layers.rename_layer(open_project("rl_cond"), "ExtRew", "Reward")
    assert edited["td.reward"] == "Reward"


@pytest.mark.parametrize("name", ["", "a.b", "output", "name", "Hidden_to_Output"])
def test_a_bad_or_taken_name_is_refused(lines, name):
    with pytest.raises(PlusphaseError, match="name"):
        layers.rename_layer(lines, "Input", name)


def test_a_removal_takes_along_what_needed_the_layer(lines):
    edited = layers.remove_layer(lines.set(hidden_k=4), "Hidden")
    assert not edited.spec.projections
    assert not edited.settings
    assert losses(lines, edited) == ["the statistic unq_pats", "the control hidden_k"]
    assert edited.spec.views["Learning"].statistics == ["cnt_err", "gen_cnt"]


def test_a_new_target_brings_back_the_error_statistics():
    bare = layers.remove_layer(models.blank_project(), "Output")
    assert not bare.spec.statistics
    assert layers.add_layer(bare, "target").spec.training.criterion == "cnt_err"


def test_xor_built_from_a_blank_project_is_learned_with_no_setting_changed():
    project = layers.resize_layer(models.blank_project(), "Input", (2, 1))
    project = layers.add_layer(layers.resize_layer(project, "Output", (1, 1)))
    for ends in (("Input", "Hidden"), ("Hidden", "Output")):
        project = projections.add_projection(project, *ends)
    table = {f"{n:02b}": {"Input": f"{n:02b}", "Output": [n.bit_count() % 2]} for n in range(4)}
    project = project.edit({"environments.Train.events": table})
    assert [Simulation(project, seed).run().final["cnt_err"] for seed in range(5)] == [0] * 5


def test_the_only_input_stays(lines):
    with pytest.raises(PlusphaseError, match="only input"):
        layers.remove_layer(lines, "Input")


def test_patterns_keep_their_places_in_a_resized_layer(lines):
    before = events.events_of(lines, "Test").pattern("Input").reshape(-1, 5, 5)
    edited = layers.resize_layer(lines, "Input", (6, 4))
    after = events.events_of(edited, "Test").pattern("Input").reshape(-1, 4, 6)
    assert np.array_equal(after[:, :, :5], before[:, :4])
    assert not after[:, :, 5].any()


def test_a_shrunken_layer_keeps_its_share_of_winners(lines):
    assert layers.resize_layer(lines, "Hidden", (2, 2))["hidden_k"] == 1


def test_starting_weights_follow_a_resize_under_every_choice():
    edited = layers.resize_layer(open_project("xor"), "Hidden", (3, 1))
    edited.check_alternatives()
    assert edited.spec.layers["Hidden"].count == 3


def test_a_context_follows_its_source_in_size_and_removal():
    project = layers.add_layer(layers.add_layer(models.blank_project()), "context")
    assert layers.resize_layer(project, "Hidden", (3, 2)).spec.layers["Context"].size == (3, 2)
    assert list(layers.remove_layer(project, "Hidden").spec.layers) == ["Input", "Output"]


def test_an_absurd_size_is_refused(lines):
    with pytest.raises(PlusphaseError, match="limit"):
        layers.resize_layer(lines, "Input", (5000, 5000))


def test_patterns_outlast_the_names_of_their_units(lines):
    edited = layers.name_units(lines, "Output", list("abcdefghij"))
    before, after = (events.events_of(each, "Train") for each in (lines, edited))
    assert np.array_equal(before.patterns, after.patterns)


@pytest.mark.parametrize("way_back_first", [False, True])
def test_the_projection_that_leaves_the_target_is_the_feedback(way_back_first):
    project = layers.add_layer(models.blank_project())
    for ends in [("Hidden", "Output"), ("Output", "Hidden")][:: -1 if way_back_first else 1]:
        project = projections.add_projection(project, *ends)
    marked = [name for name, each in project.spec.projections.items() if each.feedback]
    assert marked == ["Output_to_Hidden"]


def test_nothing_projects_to_an_input():
    with pytest.raises(PlusphaseError, match="set from outside"):
        projections.add_projection(models.blank_project(), "Output", "Input")


@pytest.mark.parametrize("algorithm", ["backprop", "single_layer"])
def test_the_blank_project_learns(algorithm):
    project = models.choose_algorithm(models.blank_project(), algorithm)
    assert Simulation(project).run().final["cnt_err"] == 0


def test_an_algorithm_keeps_its_parameters_for_the_way_back(lines):
    there = models.choose_algorithm(lines, "backprop")
    assert Simulation(there).network.phases == ("forward", "backward")
    assert models.choose_algorithm(there, "leabra").spec == lines.spec.model_copy(
        update={"algorithms": there.spec.algorithms}
    )


def test_a_choice_between_algorithms_is_used_to_choose_one():
    project = project_from_table(b"x,kind\n1,a\n2,b\n3,a\n", "t.csv")
    assert models.choose_algorithm(project, "leabra")["learn_rule"] == "LEABRA"


def test_saved_weights_take_new_names_and_go_when_they_no_longer_fit(lines):
    sim = Simulation(lines.set(epochs=2)).run()
    kept = with_saved_weights(sim)
    loaded = Simulation(layers.rename_layer(kept, "Hidden", "Middle"), 9).load_weights("Saved")
    assert np.array_equal(loaded.weights.values, sim.weights.values)
    assert losses(kept, layers.add_layer(kept)) == ["the saved weights Saved"]


def test_starting_weights_hold_only_under_the_choice_that_they_fit():
    sim = Simulation(project_from_table(b"x,kind\n1,a\n2,b\n3,a\n", "t.csv")).step("epoch")
    project = with_starting_weights(sim)
    assert np.array_equal(Simulation(project, 9).weights.values, sim.weights.values)
    assert project.set(learn_rule="LEABRA").spec.training.weights is None
