import io

import numpy as np
import openpyxl
import pytest

from plusphase import PlusphaseError, open_project
from plusphase.editing import events, models
from plusphase.formats.from_table import project_from_table

MEASURED = "imię;długość;gatunek\na;-1,5;róża\nb;0,5;mak\nc;2,5;róża\n".encode()


def test_a_painted_pattern_keeps_the_style_of_the_file():
    project = events.paint(models.blank_project(), "Train", 0, "Input", [1, 1, 0, 1])
    assert project.spec.environments["Train"].events["left side"]["Input"] == "11 01"
    project = events.paint(project, "Train", 0, "Input", [0.3, 1, 0, 1])
    assert project.spec.environments["Train"].events["left side"]["Input"] == [0.3, 1, 0, 1]


def test_painting_changes_one_row_of_the_copy_and_not_the_file():
    project = open_project("model_and_task")
    original = (project.path.parent / "test.tsv").read_bytes()
    edited = events.paint(project, "Test", 0, "Output", np.eye(10)[7])
    rows = zip(original.splitlines(), edited.files["test.tsv"].splitlines(), strict=True)
    assert [new.split(b"\t")[-1] for old, new in rows if old != new] == [b"H2"]
    assert (project.path.parent / "test.tsv").read_bytes() == original


def test_painting_writes_scaled_numbers_and_categories_in_the_table_s_terms():
    project = project_from_table(MEASURED, "kwiaty.csv")
    project = events.paint(project, "train", 1, "Input", [0.25])
    project = events.paint(project, "train", 1, "gatunek", [1, 1])
    rows = project.files["kwiaty.csv"].decode("utf-8-sig").splitlines()
    assert rows[1:] == ["a,-1.5,róża", "b,-0.5,róża", "c,2.5,róża"]
    with pytest.raises(PlusphaseError, match="always has a value"):
        events.paint(project, "train", 1, "gatunek", [0, 0])


def test_categories_that_look_like_signed_numbers_stay_as_written():
    table = b"Input,Output\n1000,+1\n0100,-1\n"
    changes = {
        "layers.Output.units": ["+1", "-1"],
        "environments.Train": {"kind": "table", "file": "t.csv"},
    }
    changes["environments.Train"]["columns"] = {
        "Output": {"column": "Output", "categories": ["+1", "-1"]}
    }
    project = models.blank_project().edit(changes, {"t.csv": table})
    project = events.paint(project, "Train", 0, "Input", [0, 0, 0, -1])
    assert events.events_of(project, "Train").pattern("Output").tolist() == [[1, 0], [0, 1]]


def test_an_edited_workbook_becomes_a_tsv_file():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [("x", "kind"), (1, "a"), (2, "b"), (3, "a")]:
        book.active.append(row)
    book.save(content)
    project = events.add_event(project_from_table(content.getvalue(), "t.xlsx"), "train", 0)
    assert list(project.files) == ["t.tsv"]
    assert len(events.events_of(project, "train")) == 4


def test_a_new_event_is_blank_and_a_name_may_hold_a_dot():
    project = events.add_event(models.blank_project(), "Train", 0)
    listed = events.events_of(events.rename_event(project, "Train", 1, "no. 2"), "Train")
    assert listed.names == ["left side", "no. 2", "right side"]
    assert not listed.patterns[1].any()


def test_the_last_event_stays():
    project = events.delete_event(models.blank_project(), "Train", 0)
    with pytest.raises(PlusphaseError, match="only event"):
        events.delete_event(project, "Train", 0)


def test_a_sequence_outlasts_the_row_that_named_it():
    table = b"sequence,Input,Output\none,1000,10\n,0100,01\ntwo,0010,10\n,0001,01\n"
    changes = {"environments.Train": {"kind": "table", "file": "t.csv"}}
    project = events.delete_event(
        models.blank_project().edit(changes, {"t.csv": table}), "Train", 2
    )
    assert events.events_of(project, "Train").starts.tolist() == [True, False, True]
