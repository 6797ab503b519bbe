import io
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from plusphase import PlusphaseError, Simulation
from plusphase.editing import events
from plusphase.files.tables.reading import read_table
from plusphase.files.tables.writing import write_table
from plusphase.formats.column_roles import guess_roles
from plusphase.formats.from_table import open_table, project_from_table

TABLES = Path(__file__).parent / "tables"


def notes(content):
    roles = guess_roles(open_table(content, "t.csv", None, None))
    return {each.name: f"{each.role}: {each.note('fill')}" for each in roles}


def book(**sheets):
    made, content = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = made.create_sheet(title)
        for row in rows:
            sheet.append(row)
    made.save(content)
    return content.getvalue()


CODEBOOK = [("variable", "meaning"), ("x", "a number"), ("k", "a class")]
DATA = [("x", "k"), *((n / 2, "ab"[n > 4]) for n in range(9)), ("#N/A", "a")]


@pytest.mark.parametrize(
    ("file", "column", "said", "rows"),
    [
        ("genotype", "genotype", "input: 3 categories (AA, Aa, aa); AA/Aa/aa kept apart", 60),
        ("kg", "mass", "input: numbers in kg from 40.5", 200),
        ("age", "age", "input: numbers from 20 to 69", 50),
        (
            "half_empty_column",
            "mmse",
            "input: numbers from 18 to 30; 130 gaps (empty): filled",
            240,
        ),
        ("no_header", "column 1", "input: 3 categories", 24),
        ("missing", "x", "1 gap (NA): filled with the training rows' median", 30),
        ("na_class", "sex", "2 categories (f, m); 8 gaps (NA): such rows are left out", 42),
    ],
)
def test_an_everyday_table_trains_and_says_how(file, column, said, rows):
    content = (TABLES / f"{file}.csv").read_bytes()
    assert said in notes(content)[column]
    project = project_from_table(content, "t.csv")
    listed = project.spec.environments["train"].columns.values()
    assert column in [each.column for layer in listed for each in layer]
    sim = Simulation(project).step("epoch")
    assert len(sim.events()) + len(sim.events("held_out")) == rows


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ("Yes yes No no YES No", "2 categories (No, Yes); No/no, Yes/yes/YES merged"),
        ("low low. high high. low high", "high/high., low/low. merged"),
        ("M M M m F F", "2 categories (F, M); M/m merged"),
        ("AaBb aabb AABB AaBb aabb AABB", "kept apart"),
        ("none drug none drug - +", "4 categories"),
        ("1st 2nd 3rd 3rd 3rd 3rd", "3 categories"),
        ("0 1 2 3+ 3+ 0", "4 categories"),
        ("1year 2years 3years 4years NA 6years", "from 1 to 6; 1 gap (NA)"),
        ("-3°C 2°C 3.5°C 4°C 5 6°C", "numbers in °C from -3 to 6"),
    ],
)
def test_what_a_column_holds(cells, said):
    assert said in notes(write_table({"a": cells.split(), "k": list("ababab")}, "t.csv"))["a"]


def test_mixed_units_are_never_read_as_one():
    masses = [f"{n} {'kg' if n % 3 else 'g'}" for n in range(30)]
    content = write_table({"m": masses, "x": np.arange(30) / 7, "k": list("ab" * 15)}, "t.csv")
    assert notes(content)["m"].startswith("unused: numbers in mixed units")


def test_the_rule_for_gaps_can_be_changed_in_the_project():
    project = project_from_table((TABLES / "missing.csv").read_bytes(), "t.csv", held_out=0)
    assert len(Simulation(project.set({"environments.train.gaps": "skip"})).events()) == 29
    with pytest.raises(PlusphaseError, match=r"row 5, column 'x': 'NA' is not a number.*1 gap"):
        Simulation(project.set({"environments.train.gaps": "refuse"})).events()


@pytest.mark.parametrize("file", ["na_class", "no_header", "kg", "half_empty_column"])
def test_an_edit_leaves_the_other_rows_as_they_were(file):
    project = project_from_table((TABLES / f"{file}.csv").read_bytes(), "t.csv")
    before = events.events_of(project, "train")
    after = events.events_of(events.rename_event(project, "train", 0, "first"), "train")
    np.testing.assert_array_equal(after.patterns, before.patterns)


def test_an_edit_keeps_the_meaning_of_decimal_commas_before_a_unit():
    content = "a;b;c;k\n1,200;-1,500 °C;0,25;x\n3,400;1,250 °C;0,5;y\n".encode()
    edited = events.rename_event(project_from_table(content, "t.csv"), "train", 0, "first")
    table = read_table(edited.files["t.csv"], "t.csv")
    assert [table.numbers(each).tolist() for each in "ab"] == [[1.2, 3.4], [-1.5, 1.25]]


def test_leabra_predicts_a_noisy_number_better_than_its_mean_does():
    rng = np.random.default_rng(1)
    a, b = rng.random((2, 300))
    content = write_table({"a": a, "b": b, "y": a + b + rng.normal(0, 0.3, 300)}, "t.csv")
    sim = Simulation(project_from_table(content, "t.csv", algorithm="leabra").set(epochs=100)).run()
    outcome = sim.test("held_out")
    y = outcome.events.quantities[-1]
    assert np.mean((y.read(outcome.act("y")) - y.values) ** 2) < 0.75 * y.values.var()


def test_the_sheet_with_the_data_is_found_or_chosen():
    content = book(Codebook=CODEBOOK, Data=DATA, Pilot=DATA[:8])
    project = project_from_table(content, "t.xlsx")
    assert project.spec.environments["train"].sheet == "Data"
    assert len(Simulation(project.edit({"environments.train.sheet": None})).events()) == 10
    assert len(Simulation(project_from_table(content, "t.xlsx", sheet="pilot")).events()) == 7
    with pytest.raises(PlusphaseError, match=r"t.xlsx: there is no sheet 'Date'. Did you mean"):
        project_from_table(content, "t.xlsx", sheet="Date")


def test_editing_one_sheet_leaves_another_to_its_environment():
    project = project_from_table(book(Data=DATA, Pilot=DATA[:8]), "t.xlsx")
    pilot = {"kind": "table", "like": "train", "sheet": "Pilot"}
    sim = Simulation(events.delete_event(project.edit({"environments.pilot": pilot}), "train", 0))
    assert (len(sim.events()), len(sim.events("pilot"))) == (9, 7)


def test_a_spreadsheet_s_error_is_named_for_what_it_is():
    assert "1 gap (#N/A)" in notes(book(Data=DATA))["x"]
    with pytest.raises(PlusphaseError, match="row 11, column 'x': '#N/A' is not a number"):
        read_table(book(Data=DATA), "t.xlsx").numbers("x")


@pytest.mark.parametrize("algorithm", ["backprop", "leabra"])
def test_many_features_make_one_target_layer(algorithm):
    flags = np.random.default_rng(0).integers(0, 2, (36, 12))
    table = {"item": list("abcd" * 3), "relation": list("xxxxyyyyzzzz")}
    table |= {f"f{n}": each for n, each in enumerate(flags)}
    project = project_from_table(write_table(table, "t.csv"), "t.csv", algorithm=algorithm)
    sim = Simulation(project).run()
    assert list(sim.layout.layers) == ["item", "relation", "Hidden", "Output"]
    assert sim.final["cnt_err"] == 0
