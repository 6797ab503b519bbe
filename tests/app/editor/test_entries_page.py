import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from plusphase import load
from plusphase.editing.events import events_of
from plusphase.formats.project_save import save_project
from plusphase_app.editor import sections
from plusphase_app.editor.typed import from_text


def paired_list(targets):
    """Four cues and their associates, as a spreadsheet with merged headings copies them."""
    rows = ["name\tInput\t\t\t\tOutput\t\t\t"]
    for cue, target in enumerate(targets):
        cells = [*np.eye(4, dtype=int)[cue], *np.eye(4, dtype=int)[target]]
        rows.append("\t".join([f"cue {cue}", *map(str, cells)]))
    return "\r\n".join(rows) + "\r\n"


@pytest.mark.slow
def test_ab_ac_is_built_from_new_and_gives_its_forgetting_curve(student, tmp_path):
    s = student()
    s.press("new")
    s.__init__(s.window, s.settle)
    s.add("Hidden")
    s.connect("Input", "Hidden")
    s.connect("Hidden", "Output")
    s.click("Output")
    s.type(s.network.form.sides[1], "2")
    s.turn_to("environments")
    s.type(s.editor.page.name, "AB")
    s.push(s.editor.page.use)
    s.paste(paired_list([0, 1, 2, 3]))
    s.push(s.new("environments", "patterns", "AC").use)
    s.paste(paired_list([1, 2, 3, 0]))
    for name in ("AB", "AC"):
        s.new("statistics", "errors", f"{name}_err")
        s.fill("statistic.environment", name)
        s.new("stages", "train", f"learn {name}")
        s.fill("stage.task", f"Train on {name}")
        s.fill("stage.until", f"{name}_err")
    page = s.new("experiments", "curves", "Forgetting")
    for name in ("AB_err", "AC_err"):
        s.push(s.field("experiment.measures").buttons[name])
    s.fill("experiment.runs", "3")
    s.push(page.use)
    table = s.window.view("experiment").shown.table
    for seed in range(3):
        ab, ac = (
            (np.array(table["seed"]) == seed) & (np.array(table["stage"]) == f"learn {name}")
            for name in ("AB", "AC")
        )
        old, new = np.array(table["AB_err"]), np.array(table["AC_err"])
        assert (old[ab][-1], new[ab][-1]) == (0, 4)
        assert (old[ac][-1], new[ac][-1]) == (4, 0)
        assert ac.sum() > 2
    saved = save_project(s.session.project, tmp_path / "abac.proj")
    assert list(load(saved.path).project.spec.stages) == ["learn AB", "learn AC"]


@pytest.mark.slow
def test_a_stroop_model_with_frequencies_gives_reaction_times_by_label(student):
    s = student()
    s.click("Input")
    s.type(s.network.form.units, "red_ink, green_ink, RED, GREEN")
    s.click("Output")
    s.type(s.network.form.units, "red, green")
    s.session.set("cascade", True)
    s.turn_to("patterns")
    s.paste(
        "Input\tOutput\tfreq\nred_ink\tred\t1\ngreen_ink\tgreen\t1\nRED\tred\t10\nGREEN\tgreen\t10"
    )
    s.turn_to("environments")
    s.fill("environment.frequency", "freq")
    s.push(s.new("environments", "patterns", "Test").use)
    s.paste("Input\tOutput\ttask\nred_ink\tred\tname\nRED\tred\tread")
    s.new("statistics", "reaction_time", "rt")
    s.fill("statistic.environment", "Test")
    s.fill("statistic.threshold", "0,8")
    s.push(s.field("statistic.by").buttons["task"])
    page = s.new("experiments", "comparison")
    s.fill("experiment.across", "task")
    s.push(page.use)
    table = s.window.view("experiment").shown.table
    times, tasks = np.array(table["rt"]), np.array(table["task"])
    assert (times[tasks == "read"] < times[tasks == "name"]).all()  # in each run


@pytest.mark.slow
def test_each_section_s_edits_are_undone_and_redone(student):
    s = student()
    states = [s.session.project]
    for edit in (
        lambda: s.new("environments", sections.TEST_SET),
        lambda: s.push(s.editor.page.up),
        lambda: s.new("lesions", "connections"),
        lambda: s.fill("lesion.share", "0,5"),
        lambda: s.new("stages", "test"),
        lambda: (
            s.push(s.field("stage.set.add")),
            s.fill("stage.set.0.name", "lesions.Connections.share"),
            s.fill("stage.set.0.value", "1"),
        ),
        lambda: s.push(s.editor.page.copy),
        lambda: s.push(s.editor.page.delete),
        lambda: s.new("experiments", "comparison"),
        lambda: s.push(s.field("experiment.stages.add")),
        lambda: s.fill("experiment.stages.0.value.epochs", "7"),
        lambda: s.new("views", "cluster"),
        lambda: s.fill("view.layer", "Output"),
        lambda: s.type(s.editor.page.name, "Answers"),
    ):
        edit()
        assert s.session.project != states[-1], s.editor.page.refusal.text()
        states.append(s.session.project)
    assert s.spec.training_environment == "Train"
    assert s.spec.stages["Stage 1"].set == {"lesions.Connections.share": 1}
    assert list(s.spec.views) == ["Network", "Graph", "Answers"]
    assert s.editor.isVisible()
    s.undo_and_redo(states)


def test_a_refused_value_waits_in_the_form_for_the_one_it_needs(student):
    s = student()
    page = s.new("stages", "train")
    s.push(s.field("stage.more"))
    s.fill("stage.at_most", "1")
    assert page.refusal.isVisible()
    assert "until: a criterion needs" in page.refusal.text()
    s.fill("stage.until", "cnt_err")
    assert not page.refusal.isVisible()
    assert s.spec.stages[page.chosen].at_most == 1
    s.fill("stage.epochs", "many")
    s.push(page.discard)
    assert s.field("stage.epochs").text() == ""


@pytest.mark.slow
def test_a_table_is_added_once_its_file_is_chosen(student, tmp_path, monkeypatch):
    s = student()
    (path := tmp_path / "more.csv").write_text("name,Input,Output\nall,1111,11\n")
    monkeypatch.setattr("plusphase_app.widgets.file_dialogs.ask_to_open", lambda *_: path)
    page = s.new("environments", "table", "More")
    assert "must be filled in" in page.refusal.text()
    s.push(s.field("environment.file"))
    assert events_of(s.session.project, "More").names == ["all"]


@pytest.mark.slow
@pytest.mark.parametrize("section", sections.SECTIONS)
def test_every_kind_has_a_form_and_is_added_or_says_what_it_lacks(student, section):
    s = student()
    for kind in sections.kinds_of(section):
        before = s.session.project
        page = s.new(section, kind)
        assert (s.session.project != before) != page.refusal.isVisible(), kind
        s.press("undo") if s.session.project != before else s.push(page.discard)


@pytest.mark.slow
def test_pools_clamps_and_every_wiring_pattern_are_reachable(student):
    s = student()
    s.choose(s.network.algorithm, "modern Leabra")
    s.click("Input")
    s.type(s.network.form.rows["layers.Input.pools"].editor, "2 x 1")
    s.choose(s.network.form.rows["layers.Input.clamp"].editor, "soft")
    assert (s.spec.layers["Input"].pools, s.spec.layers["Input"].clamp) == ((2, 1), "soft")
    s.network.select(
        s.network.canvas.selected._replace(section="projections", name="Input_to_Output")
    )
    for pattern in ("pool_one_to_one", "pairs", "random", "window"):
        s.choose(s.network.form.rows["projections.Input_to_Output.pattern"].editor, pattern)
        assert s.spec.projections["Input_to_Output"].pattern == pattern, s.editor.message.text()
    s.type(s.network.form.rows["projections.Input_to_Output.size"].editor, "1,2")
    assert s.spec.projections["Input_to_Output"].size == (1, 2)


def test_labels_are_added_and_weights_pasted(student):
    s = student()
    s.turn_to("patterns")
    s.type(s.patterns.labels.new, "freq")
    s.type(s.patterns.labels.lines["freq"], "3")
    assert list(events_of(s.session.project, "Train").labels["freq"]) == ["3", "1"]
    s.turn_to("environments")
    s.fill("environment.frequency", "freq")
    assert s.spec.environments["Train"].frequency == "freq"
    s.turn_to("weights")
    QApplication.clipboard().setText("0,5\t1\t2\t3\n4\t5\t6\t-7,25\n")
    s.push(s.editor.weights.paste)
    assert s.session.snapshot.weights.matrix("Input_to_Output")[:, ::3].tolist() == [
        [0.5, 3],
        [4, -7.25],
    ]


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        ("0, 0.5, 1", list[float], [0, 0.5, 1]),
        ("0,0.5,1", list[float], [0, 0.5, 1]),
        ("0, 0,5, 1", list[float], [0, 0.5, 1]),
        ("0,25; 0,5", list[float], [0.25, 0.5]),
        ("1,2,3", list[float], [1, 2, 3]),
        ("3,4", list[int], [3, 4]),
        ("red, dark blue", list[str], ["red", "dark blue"]),
        ("0, 1; a, 2", list[tuple[int | str, int | str]], [[0, 1], ["a", 2]]),
        ("007", str, "007"),
    ],
)
def test_lists_are_read_as_people_type_them(text, kind, value):
    assert from_text(text, kind) == value
