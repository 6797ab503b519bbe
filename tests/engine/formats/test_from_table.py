import numpy as np
import pytest

from plusphase import PlusphaseError, Simulation, open_project
from plusphase.files.tables.reading import read_table
from plusphase.files.tables.writing import write_table
from plusphase.formats.column_roles import guess_roles
from plusphase.formats.from_table import project_from_table
from plusphase.formats.project_save import save_project


def fruit(rows=150):
    """Heavy fruit is ripe if it is red, and light fruit if it is green."""
    rng = np.random.default_rng(0)
    heavy, red = rng.random((2, rows)) < 0.5
    return {
        "id": list(range(rows)),
        "mass (g)": np.round(rng.normal(100 + 80 * heavy, 12), 1),
        "colour": np.where(red, "red", "green").tolist(),
        "state": np.where(heavy == red, "ripe", "unripe").tolist(),
    }


FRUIT = write_table(fruit(), "fruit.csv")


def test_roles_are_guessed():
    assert [(c.name, c.kind, c.role) for c in guess_roles(read_table(FRUIT, "f"))] == [
        ("id", "number", "name"),
        ("mass (g)", "number", "input"),
        ("colour", "category", "input"),
        ("state", "category", "target"),
    ]


@pytest.mark.parametrize(
    ("header", "row", "target"),
    [
        ("id;Diagnoza;a;b", "{n};{word};{n},5;{n}", "Diagnoza"),
        ("nr próbki;kind;a;b;c;d;e;f;g;h;i;j;k", "W{n};{word}" + ";{n}" * 11, "kind"),
        ("sex;height;mass", "{word};{n};{n}", "mass"),
        ("class;deck;fate", "{word};{word};{word}", "class"),
    ],
)
def test_the_target_is_guessed(header, row, target):
    rows = [row.format(n=n, word="ab"[n % 2]) for n in range(6)]
    roles = guess_roles(read_table("\n".join([header, *rows]).encode(), "t.csv"))
    assert [each.name for each in roles if each.role == "target"] == [target]


def test_a_row_counter_is_no_input_whatever_its_name():
    table = read_table(FRUIT.replace(b"id", b"Havainto", 1), "f")
    assert guess_roles(table)[0].role == "name"


@pytest.mark.parametrize("made_for", ["backprop", "leabra", "xcal"])
@pytest.mark.parametrize("rule", ["BACKPROP", "LEABRA", "XCAL"])
def test_it_learns_under_either_rule_after_a_save(made_for, rule, tmp_path):
    project = project_from_table(FRUIT, "fruit.csv", algorithm=made_for)
    reopened = open_project(save_project(project, tmp_path).path)
    sim = Simulation(reopened.set(learn_rule=rule))
    assert len(sim.events("held_out")) == 30
    sim.run()
    assert sim.final["held_out_pct_err"] <= 10


def test_a_number_is_predicted_better_than_by_its_mean():
    sim = Simulation(project_from_table(FRUIT, "fruit.csv", targets=["Mass (g)"]))
    sim.run()
    assert list(sim.layout.layers) == ["colour", "state", "Hidden", "mass g"]
    assert sim.final["held_out_mse"] < sim.events("held_out").pattern("mass g").var() / 3


def test_a_truth_table_trains_on_every_row():
    sim = Simulation(project_from_table(b"a,b,out\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n", "xor.csv"))
    sim.run()
    assert len(sim.events()) == 4
    assert sim.final["cnt_err"] == 0


def test_many_like_columns_make_a_picture():
    pixels = {f"p{unit}": [16 * (unit == 0), 0] for unit in range(64)}
    project = project_from_table(write_table(pixels | {"digit": [1, 2]}, "d.csv"), "d.csv")
    picture = Simulation(project).events().pattern("Input")[0].reshape(8, 8)
    assert np.argwhere(picture == 1).tolist() == [[7, 0]]


@pytest.mark.parametrize(
    ("cell", "cause"), [(each, f"'{each}' is not a number") for each in ("about 90", "9O")]
)
def test_a_slip_among_numbers_is_named_and_not_made_a_category(cell, cause):
    columns = fruit(30)
    columns["mass (g)"] = [*map(str, columns["mass (g)"][:-1]), cell]
    with pytest.raises(PlusphaseError, match=rf"f.csv, row 31, column 'mass \(g\)': {cause}"):
        project_from_table(write_table(columns, "f.csv"), "f.csv")


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ({"targets": ["stat"]}, "Did you mean 'state'"),
        ({"inputs": ["state"], "targets": ["state"]}, "both an input and a target"),
        ({"inputs": []}, "needs a column for input"),
        ({"held_out": 20}, "from 0 to under 1"),
    ],
)
def test_a_choice_that_cannot_work_says_why(choice, cause):
    with pytest.raises(PlusphaseError, match=cause):
        project_from_table(FRUIT, "fruit.csv", **choice)


@pytest.mark.parametrize(
    ("context", "sequences", "order", "in_order"),
    [
        (True, False, 'order = "auto"', True),
        (False, False, 'order = "auto"', False),
        (True, True, 'order = "auto"', False),
        (True, False, "", False),
    ],
)
def test_a_context_added_by_hand_keeps_the_rows_in_order(
    tmp_path, context, sequences, order, in_order
):
    columns = fruit(40) | ({"sequence": [row // 4 for row in range(40)]} if sequences else {})
    project = project_from_table(write_table(columns, "t.csv"), "t.csv", held_out=0)
    path = save_project(project, tmp_path / "t.proj").path
    text = path.read_text("utf-8")
    assert 'order = "auto"' in text
    text = text.replace('order = "auto"', order)
    if context:
        layer = 'Context = { size = 49, role = "context", copies = "Hidden" }'
        text = text.replace("[layers]\n", f"[layers]\n{layer}\n")
        text = text.replace(
            "[projections]\n", '[projections]\nAgain = { from = "Context", to = "Hidden" }\n'
        )
    path.write_text(text, "utf-8")
    sim = Simulation(open_project(path)).step("epoch")
    assert ("Context" in sim.layout.layers) == context
    assert (list(sim.trial_log["name"]) == list(map(str, range(40)))) == in_order
