"""The Stroop model of docs/building.md, built with the page's own tables and pasted rows."""

import re

import pytest
from PySide6.QtWidgets import QApplication

from plusphase.editing.models import blank_project
from plusphase.formats.project_save import save_project
from plusphase_app.editor.network_canvas import Part
from tests.support.command import command
from tests.support.pages import ROOT, blocks
from tests.support.student import Student

PAGE = ROOT / "docs" / "building.md"


def rows(pattern):
    return re.findall(pattern, PAGE.read_text(encoding="utf-8"), re.M)


def build_network(s):
    s.click("Input")
    for name, role in {"Ink": "", "Word": "Input", "Task": "Input"}.items():
        name_layer(s, role, name)
    for name in ("Naming", "Reading"):
        name_layer(s, "Hidden", name)
    for name in ("Ink", "Word", "Task", "Output"):
        s.click(name)
        s.type(s.network.form.units, "naming, reading" if name == "Task" else "red, green")
    s.network.select(Part("projections", "Ink_to_Output"))
    s.push(s.network.delete)
    for source, pathway in (("Ink", "Naming"), ("Word", "Reading")):
        s.connect(source, pathway)
        s.connect(pathway, "Output")
        s.connect("Task", pathway)
        s.type(s.network.form.rows[f"backprop.projections.Task_to_{pathway}.lrate"].editor, "0")
    for name, value in rows(r"^\| `(\w+)` \| `(\S+)` \|$"):
        s.session.set(name, value)
        s.wait()


def name_layer(s, role, name):
    if role:
        s.add(role)
    s.type(s.network.form.name, name)
    for side, units in enumerate("21"):
        s.type(s.network.form.sides[side], units)


@pytest.mark.slow
def test_the_stroop_model_is_built_from_new_and_gives_the_page_s_times(
    open_window, settle, tmp_path
):
    s = Student(open_window(blank_project()), settle)
    build_network(s)
    s.turn_to("weights")
    for projection, *typed in rows(r"^\| `(\w+)` \| `(.+)` \| `(.+)` \|$"):
        s.choose(s.editor.weights.projection, projection)
        QApplication.clipboard().setText("\n".join(typed))
        s.push(s.editor.weights.paste)
    s.push(s.editor.weights.pin)
    (_, practice), (_, test) = blocks(PAGE)
    s.turn_to("patterns")
    s.paste(practice)
    s.turn_to("environments")
    s.fill("environment.frequency", "times")
    s.push(s.new("environments", "patterns", "Stroop").use)
    s.paste(test)
    s.turn_to("environments")
    s.push(s.field("environment.more"))
    for place, layer in enumerate(("Ink", "Word")):
        s.push(s.field("environment.onsets.add"))
        s.fill(f"environment.onsets.{place}.name", layer)
        s.fill(f"environment.onsets.{place}.value", "100")
    s.new("statistics", "reaction_time", "rt")
    keys = {"environment": "Stroop", "layer": "Output", "unit": "red", "threshold": "0.6"}
    for key, value in keys.items():
        s.fill(f"statistic.{key}", value)
    for label in ("job", "condition"):
        s.push(s.field("statistic.by").buttons[label])
    page = s.new("experiments", "comparison", "Effect")
    s.fill("experiment.runs", "20")
    if not (rt := s.field("experiment.measures").buttons["rt"]).isChecked():
        s.push(rt)
    s.fill("experiment.across", "condition")
    s.push(page.use)
    shown = s.window.view("experiment").shown
    times = {(m.levels["job"], m.levels["condition"]): m.mean for m in shown.means("rt")}
    printed = rows(r"^\| (naming|reading) \| (\S+) \| (\S+) \| (\S+) \|$")
    assert len(printed) == 2
    for job, *cells in printed:
        found = [times[job, each] for each in ("control", "conflict", "congruent")]
        assert found == pytest.approx([float(each) for each in cells], abs=0.051)
    saved = save_project(s.session.project, tmp_path / "stroop.proj")
    status, out, _ = command("experiment", str(saved.path), "Effect", "--jobs", "1")
    assert status == 0
    assert f"{times['naming', 'conflict']:.4g}" in out
