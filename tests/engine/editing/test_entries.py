import pytest

from plusphase import load
from plusphase.editing import entries
from plusphase.errors import PlusphaseError
from plusphase.formats.project_save import project_text

TEXT = """format = 1
algorithm = "backprop"
layers.In = { size = 1, role = "input" }
layers.Out = { size = 1, role = "target" }
projections.Up = { from = "In", to = "Out" }

# The first list
[environments.A]
kind = "patterns"
events.one = { In = "1", Out = "1" }  # its only event

[environments.B]
kind = "noisy"
environment = "A"

[statistics]
err = { kind = "errors", environment = "A" }  # forgetting

[lesions]
cut = { projections = ["Up"], share = 0 }

[stages]
# Learn first
first = { train = "A", until = "err" }
second = { test = "B", set = { "lesions.cut.share" = 1, "environments.B.sd" = 0.1 } }

[experiments.Usual]
vary = { "stages.first.epochs" = [1, 2], "lesions.cut.share" = [0, 1] }
across = "stages.first.epochs"
where = { stage = "first" }
measures = ["err"]

[experiments.Own]
stages.first = { train = "B" }
vary = { "stages.first.epochs" = [1, 2] }

[views.Figure]
kind = "experiment"
experiment = "Usual"
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "p.proj").write_text(TEXT, newline="\n")
    return load(tmp_path / "p.proj").project


@pytest.mark.parametrize(
    ("section", "old", "left"),
    [
        ("environments", "A", 0),
        ("environments", "B", 0),
        ("statistics", "err", 0),
        ("lesions", "cut", 0),
        ("experiments", "Usual", 0),
        ("views", "Figure", 0),
        ("stages", "first", 2),  # those of the experiment that has its own stage of this name
    ],
)
def test_a_rename_reaches_all_that_names_the_entry_and_keeps_comments(project, section, old, left):
    text = project_text(entries.rename(project, section, old, "New"))
    words = "".join(line.partition("#")[0] + " " for line in text.splitlines())
    assert "".join(c if c.isalnum() else " " for c in words).split().count(old) == left
    assert text.count("#") == TEXT.count("#")


def test_renaming_an_experiment_s_own_stage_reaches_what_it_varies(project):
    table = entries.table_of(project, "experiments", "Own") | {"stages": {"x": {"train": "B"}}}
    changed = entries.change(project, "experiments", "Own", table)
    assert list(changed.spec.experiments["Own"].varied) == ["stages.x.epochs"]


def test_a_change_writes_only_what_differs_and_a_move_keeps_comments(project):
    table = entries.table_of(project, "environments", "A") | {"order": "sequential"}
    text = project_text(entries.change(project, "environments", "A", table))
    assert text.replace('order = "sequential"\n', "") == TEXT
    moved = entries.move(project, "stages", "second", -1)
    assert list(moved.spec.stages) == ["second", "first"]
    assert "# Learn first" in project_text(moved)


def test_what_a_stage_needs_stays_and_a_lesion_takes_its_settings_along(project):
    with pytest.raises(PlusphaseError, match=r"stages\.second\.test needs it"):
        entries.remove(project, "environments", "B")
    assert "cut" not in project_text(entries.remove(project, "lesions", "cut"))
