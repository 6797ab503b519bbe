from pathlib import Path

import numpy as np
import pytest

from plusphase import PlusphaseError, Simulation, open_project
from plusphase.editing import events, layers
from plusphase.files.tables.writing import write_table
from plusphase.formats.from_table import project_from_table

TABLES = Path(__file__).parent / "tables"
NOISE = (TABLES / "noise.csv").read_bytes()
BY_ORDER = {f"environments.train.{key}": None for key in ("split", "split_columns", "split_seed")}


def noise(by_order=False):
    project = project_from_table(NOISE, "t.csv")
    return project.edit(BY_ORDER | {"environments.train.stratify": "k"}) if by_order else project


def sides(project, names=("train", "held_out")):
    sim = Simulation(project)
    return [set(sim.events(each).names) for each in names]


def inputs(project):
    sim = Simulation(project)
    return [{r.tobytes() for r in sim.events(e).pattern("Input")} for e in ("train", "held_out")]


@pytest.mark.parametrize("by_order", [False, True])
def test_a_row_keeps_its_side_through_edits_in_build(by_order):
    project = noise(by_order)
    before = sides(project)
    project = events.delete_event(project, "train", 0)
    project = events.add_event(project, "train", 4, blank=False)
    project = events.rename_event(project, "train", 9, "other")
    for row in range(10, 22):
        project = events.paint(project, "train", row, "Input", np.full(8, row / 30))
    header, *rows = project.files["t.csv"].splitlines()
    project = project.edit({}, {"t.csv": b"\n".join([header, *reversed(rows)])})
    for old, new in zip(before, sides(project), strict=True):
        added = {name for name, of in (("r5 copy", "r5"), ("other", "r9")) if of in old}
        assert new == old - {"r0", "r9"} | added


def test_an_edited_table_still_follows_the_share():
    project = open_project("digits")
    edited = events.rename_event(project, "Train", 0, "first")
    for share in (0.25, 0.95):
        old, new = (sides(each.set(held_out=share), ["Test"])[0] for each in (project, edited))
        assert new - {"first"} == old - {"0_1"}


def test_a_row_keeps_its_side_through_edits_outside():
    header, *rows = NOISE.replace(b",0.5", b",0.6").splitlines()
    changed = b"\n".join([header, b"new" + b",0.5" * 8 + b",x", *rows[:2:-1]])
    for old, new in zip(sides(noise()), sides(noise().edit({}, {"t.csv": changed})), strict=True):
        assert new - {"new"} == old - {"r0", "r1", "r2"}


def test_rows_without_names_keep_their_sides_when_sorted_and_saved_another_way():
    header, *rows = (line.partition(b",")[2] for line in NOISE.splitlines())
    project = project_from_table(b"\n".join([header, *rows]), "t.csv")
    saved = b"\n".join([header.upper(), *sorted(rows[1:])]).replace(b"0,", b",")
    saved = saved.replace(b",", b";").replace(b".", b",")
    pairs = list(zip(inputs(project), inputs(project.edit({}, {"t.csv": saved})), strict=True))
    assert all(new <= old for old, new in pairs)
    assert sum(len(new) for _, new in pairs) == 99


@pytest.mark.parametrize("by_order", [False, True])
@pytest.mark.parametrize(
    "changes",
    [
        {"train.held_out": 0, "held_out.held_out": 0.5},
        {"held_out.held_out": 0.5},
        {"held_out.split_seed": 77777},
        {"held_out.file": "copy.csv", "held_out.held_out": 0.4},
    ],
)
def test_the_sides_cannot_overlap(changes, by_order):
    changes = {f"environments.{key}": value for key, value in changes.items()}
    training, held = sides(noise(by_order).edit(changes, {"copy.csv": NOISE}))
    assert training
    assert held
    assert not training & held


@pytest.mark.parametrize(
    "change", [{"environments.train.part": "all"}, {"training.environment": "held_out"}]
)
def test_training_on_rows_scored_as_held_out_is_refused(change):
    with pytest.raises(PlusphaseError, match="scored as held out"):
        Simulation(noise().edit(change)).step("epoch")


def test_another_split_takes_another_network():
    assert noise().rebuilds(noise().set({"environments.train.held_out": 0.5}))


@pytest.mark.parametrize("part", ["training", "held_out"])
def test_like_with_another_file_gives_every_row(part):
    other = {"kind": "table", "like": "train", "file": "ten.csv", "part": part}
    ten = b"\n".join(NOISE.splitlines()[:11])
    project = noise().edit({"environments.other": other}, {"ten.csv": ten})
    assert len(Simulation(project).events("other")) == 10


def test_repeated_rows_stay_on_one_side():
    training, held = inputs(project_from_table((TABLES / "dups.csv").read_bytes(), "t.csv"))
    assert (len(training), len(held), len(training | held)) == (16, 4, 20)


def test_the_summary_counts_the_rows_that_are_held_out():
    project = project_from_table((TABLES / "genotype.csv").read_bytes(), "t.csv")
    held = Simulation(project).events("held_out")
    assert f"of which {len(held)} are held out" in project.spec.summary
    everything = events.events_of(project, "train").pattern("colour").sum(axis=0)
    assert abs(held.pattern("colour").sum(axis=0) - 0.2 * everything).max() < 1


def test_a_subject_stays_on_one_side():
    table = {"subject": np.arange(120) // 4, "x": np.arange(120) / 7, "k": list("aaaabbbb" * 15)}
    training, held = sides(project_from_table(write_table(table, "t.csv"), "t.csv"))
    assert (len(training), len(held), len(training | held)) == (24, 6, 30)


def test_a_repeated_truth_table_is_learned_whole():
    project = project_from_table(b"a,b,out\n" + b"0,0,0\n0,1,1\n1,0,1\n1,1,0\n" * 25, "t.csv")
    assert "only 4 different inputs" in project.spec.summary
    assert Simulation(project).run().final == {"pct_err": 0, "cnt_err": 0}


@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize("title", ["PatientID", "Unnamed: 0", "Sample Number", "", "subj_no"])
def test_an_identifier_in_any_column_is_no_input(title, place):
    rows = [line.split(",") for line in (TABLES / "patient_id.csv").read_text().splitlines()]
    rows[0][0] = title
    text = "\n".join(",".join([*row[1 : place + 1], row[0], *row[place + 1 :]]) for row in rows)
    spec = project_from_table(text.encode(), "t.csv").spec
    assert spec.layers["Input"].units == ["x", "y"]
    assert spec.layers["group"].role == "target"


def test_scales_and_fillings_come_from_the_training_rows():
    held = sides(noise())[1]
    rows = [line.split(",") for line in NOISE.decode().splitlines()]
    for row in rows:
        row[1] = "1000" if row[0] in held else row[1]
    gap = next(row for row in rows if row[0] in held)
    gap[1] = ""
    sim = Simulation(project_from_table("\n".join(map(",".join, rows)).encode(), "t.csv"))
    trained, test = sim.events().pattern("Input")[:, 0], sim.events("held_out")
    assert (trained.min(), trained.max()) == (0, 1)
    assert test.pattern("Input")[test.names.index(gap[0]), 0] == pytest.approx(np.median(trained))


def test_a_context_keeps_the_order_of_rows_that_form_no_sequences():
    sim = Simulation(layers.add_layer(noise(), "context")).step("epoch")
    assert list(sim.trial_log["name"]) == sim.events().names


def test_a_split_by_content_is_part_of_the_format():
    project = noise().edit({"environments.train.split_seed": 0, "environments.train.held_out": 0.1})
    assert sides(project)[1] == {
        "r0",
        "r10",
        "r20",
        "r24",
        "r36",
        "r4",
        "r42",
        "r45",
        "r52",
        "r59",
        "r62",
        "r70",
        "r79",
        "r91",
        "r98",
    }
    unnamed = project.edit({"environments.train.split_columns": None})
    assert sides(unnamed)[1] == {
        "r13",
        "r16",
        "r21",
        "r31",
        "r43",
        "r48",
        "r55",
        "r61",
        "r74",
        "r8",
        "r80",
        "r82",
        "r84",
        "r85",
    }
