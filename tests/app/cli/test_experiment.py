from xml.etree import ElementTree

import plusphase
from plusphase.formats.project_save import save_project
from tests.support.command import command, command_json
from tests.support.staged import with_experiments


def test_the_command_gives_pythons_table_and_a_figure(tmp_path, qapp):
    save_project(with_experiments(), file := tmp_path / "lists.proj")
    out, plot = tmp_path / "damage.csv", tmp_path / "damage.svg"
    options = "--runs", 2, "--seed", 3, "--set", "hebb=0.02", "--out", out, "--plot", plot
    rows = command_json("experiment", file, "damage", *options)["rows"]
    table = plusphase.experiment(with_experiments().set(hebb=0.02), "Damage", 2, 3, jobs=1).table
    assert {name: [row[name] for row in rows] for name in rows[0]} == {
        name: column.tolist() for name, column in table.items()
    }
    assert "Errors grow with damage" in "".join(ElementTree.parse(plot).getroot().itertext())
    assert "sweep's table" in command("run", file, "--log", out)[2]
    assert "Allowed: Damage, Forgetting" in command("experiment", file, "Lesion")[2]
    assert command_json("run", file, "--epochs", 1)["runs"][0]["epochs"] == 2
