import numpy as np
import pytest

from plusphase import Simulation
from plusphase.editing import layers, models, projections
from plusphase.editing.events import events_of
from plusphase.editing.pasting import events_text, paste_events, paste_weights
from plusphase.errors import PlusphaseError


def project():
    named = layers.name_units(models.blank_project(), "Input", list("abcd"))
    return layers.name_units(named, "Output", ["yes", "no"])


def cells(text):
    return text.replace(" ", "\t").replace("|", "\r\n").replace("~", "") + "\r\n"


@pytest.mark.parametrize(
    "text",
    [
        cells("1 0 0,5 0 1 0|0 1 0 0 0 1"),
        cells("p 1 0 0.5 0 1 0|q 0 1 0 0 0 1"),
        cells("p 1 ~ 0,5 ~ 1 ~|q ~ 1 ~ ~ ~ 1"),
        cells("~ x1 x2 x3 x4 y1 y2|p 1 0 0,5 0 1 0|q 0 1 0 0 0 1"),
        cells("x1 x2 x3 x4 y1 y2|p 1 0 0,5 0 1 0|q 0 1 0 0 0 1"),
        cells("~ 0 1 2 3 4 5|0 1 0 0.5 0 1 0|1 0 1 0 0 0 1"),
        cells("no yes d c b a Name|0 1 0 0,5 0 1 p|1 0 0 0 1 0 q"),
        cells("~ Output ~ Input ~ ~ ~|~ no yes 1 2 3 4|p 0 1 1 0 0,5 0|q 1 0 0 1 0 0"),
        cells("Input_1 Input_2 Input_3 Input_4 Output|1 0 50% 0 yes|FALSE TRUE 0 0 no"),
        "p;1;0;0,5;0;1;0\nq;0;1;0;0;0;1\n\n",
        "1,0,0.5,0,1,0\n0,1,0,0,0,1",
        "1 0 0,5 0  1 0\n0 1 0 0  0 1",
    ],
)
def test_patterns_are_read_however_a_spreadsheet_gives_them(text):
    events = events_of(paste_events(project(), "Train", text), "Train")
    assert events.pattern("Input").tolist() == [[1, 0, 0.5, 0], [0, 1, 0, 0]]
    assert events.pattern("Output").tolist() == [[1, 0], [0, 1]]
    assert not events.labels.keys() - events.given


def test_other_columns_become_labels_and_a_copy_pastes_back():
    text = cells("name Input Output task freq|p a yes read 10|p b no name 1")
    pasted = paste_events(project(), "Train", text)
    events = events_of(pasted, "Train")
    assert (list(events.names), list(events.labels["freq"])) == (["p", "p 2"], ["10", "1"])
    assert paste_events(pasted, "Train", events_text(pasted, "Train")) == pasted
    assert len(events_of(paste_events(pasted, "Train", text, append=True), "Train")) == 4


def test_empty_columns_at_the_edges_are_units_that_are_off():
    events = events_of(paste_events(project(), "Train", cells("~ 1 ~ ~ 1 ~|~ ~ 1 1 1 ~")), "Train")
    assert events.pattern("Input").tolist() == [[0, 1, 0, 0], [0, 0, 1, 1]]
    assert events.pattern("Output").tolist() == [[1, 0], [1, 0]]


def test_sequences_go_into_a_table():
    text = cells("sequence Input Output|1 a yes|1 b no|2 c no")
    events = events_of(paste_events(project(), "Train", text), "Train")
    assert events.starts.tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no cells"),
        (cells("1 0 1|0 1 1"), "3 columns of numbers, but it takes 4 for Input and 2 for Output"),
        (cells("1 0 0 0 1 0|0 1 O 0 0 1|0 1 0 0 0 1"), "row 2, column 3: 'O' is not a number"),
        (cells("Input[0] Input[1] Output|1 0 yes"), "Input has 4 units, but 2"),
    ],
)
def test_cells_that_do_not_fit_are_refused(text, message):
    with pytest.raises(PlusphaseError, match=message):
        paste_events(project(), "Train", text)


@pytest.mark.parametrize(
    "text",
    [
        "1 2 3 4|5 6 7 -0,5",
        "1 2 3 4 ~|5 6 7 -0,5 ~",
        "9 1 2 3 4|9 5 6 7 -0,5",
        "~ d c b a|no -0,5 7 6 5|yes 4 3 2 1",
        "~ yes no|a 1 5|b 2 6|c 3 7|d 4 -0,5",
        "~ 0 1 2 3|0 1 2 3 4|1 5 6 7 -0.5",
        "Output bias Input[0] Input[1] Input[2] Input[3]|0 9 1 2 3 4|1 9 5 6 7 -0.5",
        "to w x y z|first 1 2 3 4|second 5 6 7 −0.5",
    ],
)
def test_weights_are_read_however_a_spreadsheet_gives_them(text):
    sim = Simulation(project())
    paste_weights(sim, "Input_to_Output", cells(text), sender=-1)
    assert sim.weights.matrix("Input_to_Output").tolist() == [[1, 2, 3, 4], [5, 6, 7, -0.5]]
    assert (sim.weights.biases("Output") == 9).all() == ("9" in text)


def test_a_small_block_starts_at_the_chosen_cell_and_must_fit():
    sim = Simulation(project())
    wanted = sim.weights.matrix("Input_to_Output")
    paste_weights(sim, "Input_to_Output", cells("7 8"), sender=2, receiver=1)
    wanted[1, 2:] = 7, 8
    with pytest.raises(PlusphaseError, match="do not fit"):
        paste_weights(sim, "Input_to_Output", cells("1 2"), sender=3)
    assert np.array_equal(sim.weights.matrix("Input_to_Output"), wanted)


def test_a_semantic_network_is_learned_from_pasted_words():
    made = layers.rename_layer(models.blank_project(), "Input", "Item")
    made = layers.name_units(made, "Item", ["oak", "rose", "robin", "cod"])
    made = layers.name_units(layers.add_layer(made, "input", "Relation"), "Relation", ["is", "can"])
    made = layers.resize_layer(made, "Output", (4, 1))
    made = layers.name_units(made, "Output", ["plant", "animal", "grow", "move"])
    made = projections.remove_projection(made, "Item_to_Output")
    made = layers.add_layer(layers.add_layer(made, name="Concept"))
    for ends in ("Item Concept", "Concept Hidden", "Relation Hidden", "Hidden Output"):
        made = projections.add_projection(made, *ends.split())
    text = "Item\tRelation\tOutput\noak\tis\tplant\noak\tcan\tgrow\ncod\tis\tanimal\n"
    made = paste_events(made, "Train", text + "cod\tcan\tgrow move")
    assert events_of(made, "Train").names[-1] == "cod can"
    assert Simulation(made).run().final["cnt_err"] == 0


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("name,Input,Output\np,a,name\nq,b,read", ["p", "q"]),
        ("name,Input,Output\n1,a,name\n2,b,read", ["1", "2"]),
        ("name,Input,name,read\np,a,1,0\nq,b,0,1", ["p", "q"]),
        ("name,Input,name,read\n1,a,1,0\n2,b,0,1", ["1", "2"]),
        ("Input,name,read\na,1,0\nb,0,1", ["a", "b"]),
    ],
)
def test_a_unit_may_be_called_name(text, names):
    pasted = paste_events(layers.name_units(project(), "Output", ["name", "read"]), "Train", text)
    events = events_of(pasted, "Train")
    assert (list(events.names), events.pattern("Output").tolist()) == (names, [[1, 0], [0, 1]])
    assert paste_events(pasted, "Train", events_text(pasted, "Train")) == pasted


def sized(inputs, outputs):
    return models.blank_project().edit(
        {
            "layers.Input.size": inputs,
            "layers.Output.size": outputs,
            "environments.Train.events": {"a": {"Input": [0] * inputs, "Output": [0] * outputs}},
            "environments.Test": {"kind": "patterns", "events": {"a": {"Input": [0] * inputs}}},
        }
    )


@pytest.mark.parametrize(
    ("inputs", "text", "expected"),
    [
        (2, "1,0\n0,5\n", [[1, 0], [0, 5]]),
        (2, "1,0 0,5\n", [[1, 0.5]]),
        (1, "1,0\n0,1\n", [[1], [0]]),
        (1, "1,0\n0,5\n", [[1], [0.5]]),
    ],
)
def test_the_layers_widths_tell_two_columns_from_decimal_commas(inputs, text, expected):
    events = events_of(paste_events(sized(inputs, 1), "Test", text), "Test")
    assert events.pattern("Input").tolist() == expected


def test_two_senders_take_two_columns_of_weights_or_one_of_decimals():
    sim = Simulation(sized(2, 2))
    paste_weights(sim, "Input_to_Output", "1,0\n0,1")
    paste_weights(sim, "Input_to_Output", "0,5\n0,25")
    assert sim.weights.matrix("Input_to_Output").tolist() == [[0.5, 0], [0.25, 1]]
