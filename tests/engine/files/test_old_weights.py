"""Weights of PDP++, emergent and Go emergent, loaded into networks."""

import json
import struct

import numpy as np
import pytest

from plusphase import PlusphaseError, Project, Simulation, open_project
from plusphase.files.weights.weights_file import read_weights, write_weights
from tests.support.example_files import tagged_weights

# For each unit: its bias, and a group of weights for each projection.
RECURRENT = {
    "In": [(0, []), (0, [])],
    "Hid": [(0.1, [[1.5, -2.25], [0.3, 0.7]]), (-0.2, [[3.1, 4.2], [-0.6, 0.9]])],
    "Old": [(0, [[0.4]]), (0, [[0.4]])],
    "Out": [(0.3, [[5.3, -6.4]])],
}
LAYERS = {
    "In": {"size": 2, "role": "input"},
    "Hid": {"size": 2},
    "Old": {"size": 2, "role": "context", "copies": "Hid"},
    "Out": {"size": 1, "role": "target"},
}


def network(layers=LAYERS, links=("In Hid", "Old Hid", "Hid Out"), algorithm="backprop", **keys):
    ends = [each.split() for each in links]
    events = {"a": {name: [1] * layers[name]["size"] for name in ("In", "Out")}}
    data = {
        "format": 1,
        "algorithm": algorithm,
        "layers": layers,
        "projections": {a + b: {"from": a, "to": b} | keys.get(a + b, {}) for a, b in ends},
        "environments": {"e": {"kind": "patterns", "events": events}},
    }
    return Simulation(Project("net", data))


def pdp(form, layers=RECURRENT, order="<", biased=True):
    """A file in format 0 to 3. Those with senders' numbers list them backwards."""
    parts = [b"#Fmt %d\n#Name net\n#Epoch 12\n#ReInit 0\n" % form]
    for name, units in layers.items():
        parts += [b"#Layer %b\n" % name.encode()] * (form == 0)
        for bias, groups in units:
            parts += [b"#Unit \n"] * (form == 0)
            parts += [b"%g\n" % bias if form < 2 else struct.pack(f"{order}f", bias)] * biased
            for number, group in enumerate(groups):
                parts += [b"#Con_Group %d\n" % number] * (form == 0)
                parts.append(b"#Size " * (form < 2) + b"%d\n" % len(group))
                for sender, weight in list(enumerate(group))[:: -1 if form % 2 else 1]:
                    index = b"%d " % sender if form < 2 else struct.pack(f"{order}i", sender)
                    value = b"%g\n" % weight if form < 2 else struct.pack(f"{order}f", weight)
                    parts.append(index * (form % 2) + value)
    return b"".join(parts)


def go(layers):
    def path(sender, rows):
        units = [{"Ri": i, "Si": list(range(len(row))), "Wt": row} for i, row in enumerate(rows)]
        return {"From": sender, "Rs": units}

    listed = [{"Layer": k, "Paths": [path(*each) for each in v.items()]} for k, v in layers.items()]
    return json.dumps({"Layers": listed}).encode()


def contents(sim):
    """Each layer's biases, and each projection's weights by receiver, then sender."""
    found = {}
    for layer in sim.weight_set().layers:
        found[layer.name] = layer.biases.astype(float).round(5).tolist()
        for each in layer.incoming:
            values = each.values[np.lexsort((each.senders, each.receivers))]
            found[each.sender, layer.name] = values.astype(float).round(5).tolist()
    return found


@pytest.mark.parametrize("biased", [True, False])
@pytest.mark.parametrize(("form", "order"), [*zip([0, 1, 2, 3, 2, 3], "<<<<>>", strict=True)])
def test_each_format_of_pdp_loads_past_a_contexts_projection(form, order, biased):
    got = contents(network().read_weights(pdp(form, order=order, biased=biased), "w"))
    assert got["In", "Hid"] == [1.5, -2.25, 3.1, 4.2]
    assert got["Old", "Hid"] == [0.3, 0.7, -0.6, 0.9]
    assert got["Hid", "Out"] == [5.3, -6.4]
    assert got["Hid"] + got["Out"] == ([0.1, -0.2, 0.3] if biased else [0, 0, 0])


@pytest.mark.parametrize("form", range(4))
def test_pdp_weights_that_are_cut_or_of_another_network_change_nothing(form):
    sim = network()
    before = contents(sim)
    wider = RECURRENT | {"Out": RECURRENT["Out"] * 2}
    uneven = RECURRENT | {"Hid": [(0, [[1, 2, 3], [1, 2]]), (0, [[4], [1, 2]])]}
    for content in pdp(form)[:-7], pdp(form, wider), pdp(form, uneven):
        with pytest.raises(PlusphaseError):
            sim.read_weights(content, "w")
    assert contents(sim) == before


def test_pdp_layers_go_by_order_when_their_names_are_others():
    renamed = {f"{name} Layer": units for name, units in RECURRENT.items()}
    assert contents(network().read_weights(pdp(0, renamed), "w"))["Hid", "Out"] == [5.3, -6.4]


def test_weights_without_senders_are_not_guessed_onto_random_wiring():
    sim = network(HidOut={"pattern": "random", "share": 0.5})
    with pytest.raises(PlusphaseError, match=r"which senders.*HidOut.*TEXT_IDX"):
        sim.read_weights(pdp(0, RECURRENT | {"Out": [(0, [[1]])]}), "w")


PAIR = {"In": {"size": 2, "role": "input"}, "Out": {"size": 1, "role": "target"}}


def test_emergents_layer_averages_come_in_and_its_empty_projections_do_no_harm():
    content = tagged_weights().replace(b"<Lay In>\n", b"<Lay In>\n<acts_p_avg 0.375>\n")
    content = content.replace(b"</Cg>\n", b"</Cg>\n<Cg 1 Fm:Out>\n<Cn 0>\n</Cn>\n</Cg>\n")
    assert read_weights(content, "w").layers[0].learned["mean_act_p"] == 0.375
    assert contents(network(PAIR, ["In Out"]).read_weights(content, "w"))["In", "Out"] == [
        0.5,
        0.75,
    ]


@pytest.mark.parametrize("file", ["w.wts", "w.json"])
def test_a_layer_is_saved_and_found_under_its_other_name(file):
    sim = network(PAIR | {"In": PAIR["In"] | {"saved_as": "V4/IT"}}, ["In Out"])
    content = write_weights(sim.weight_set(), file)
    first, second = read_weights(content, file).layers
    assert first.name == second.incoming[0].sender == "V4/IT"
    for name in "V4/IT", "In", "v4_it":
        sim.read_weights(go({"Out": {name: [[len(name), 2]]}}), "w")
        assert contents(sim)["V4/IT", "Out"] == [len(name), 2]


def test_a_name_that_another_layer_has_is_not_saved_twice():
    sim = network(PAIR | {"In": PAIR["In"] | {"saved_as": "out"}}, ["In Out"])
    assert [layer.name for layer in sim.weight_set().layers] == ["In", "Out"]


def test_zeros_for_pairs_that_are_not_wired_are_passed_over_and_nothing_else():
    sim = network(
        PAIR | {"Out": {"size": 2, "role": "target"}}, ["In Out"], InOut={"pattern": "one_to_one"}
    )
    assert contents(sim.read_weights(go({"Out": {"In": [[1, 0], [0, 2]]}}), "w"))["In", "Out"] == [
        1,
        2,
    ]
    with pytest.raises(PlusphaseError, match=r"4 connections in the file, but 2.*one_to_one"):
        sim.read_weights(go({"Out": {"In": [[1, 0.01], [0, 2]]}}), "w")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (go({"In": {}, "Say": {"In": [[1, 2]]}}), 'If it is Out, give that layer saved_as = "Say"'),
        (go({"Out": {"In": [[1, 2], [3, 4]]}}), "Out has 2 units in the file, but 1"),
        (b"0.43\n-0.03\n", "bare numbers"),
        (b"// ta_Dump File v1.0\nLayer .projects[0] { };\n", "a saved project, or a part"),
        (b"<Ug>\n<UgUn 0 >\n<Un>\n0\n</Un>\n</UgUn>\n</Ug>\n", "one layer or projection"),
        (tagged_weights().replace(b"<UgUn 1", b"<UgUn 2"), "leaves out a lesioned unit"),
    ],
)
def test_weights_that_do_not_fit_say_why(content, cause):
    with pytest.raises(PlusphaseError, match=cause):
        network(PAIR, ["In Out"]).read_weights(content, "w")


@pytest.mark.parametrize("file", ["go_faces.wts", "emergent_faces.wts"])
def test_the_textbooks_own_faces_weights_load_into_our_project(samples, file):
    sim = Simulation(open_project("faces")).load_weights(samples / "weights" / file)
    person = read_weights((samples / "weights" / file).read_bytes(), file).layers[-1]
    assert contents(sim)["Input", person.name] == pytest.approx(person.incoming[0].values, abs=1e-5)
