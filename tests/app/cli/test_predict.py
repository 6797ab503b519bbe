import pandas as pd
import pytest

from tests.support.command import command, command_json
from tests.support.fruit import fruit_columns, stripe, stripes


@pytest.fixture(autouse=True)
def fruit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(fruit_columns()).drop(columns="price").to_csv("fruit.csv", index=False)
    (tmp_path / "new.csv").write_text("id;Colour;mass\n01;red;90,5\n=2;blue;150\n")
    assert command("new", "fruit", "--from", "fruit.csv")[0] == 0


def test_json_has_a_row_for_each_and_weights_answer_as_training_does():
    rows = command_json("predict", "fruit", "--from", "new.csv", "--train")["rows"]
    assert rows[0].items() >= {"id": "01", "mass": 90.5, "predicted_size": "small"}.items()
    assert (rows[1]["predicted_size"], rows[1]["confidence_size"]) == (None, None)
    command("run", "fruit", "--save-weights", "w.wts")
    assert (
        command_json("predict", "fruit", "--from", "new.csv", "--weights", "w.wts")["rows"] == rows
    )


def test_the_output_is_text_and_never_replaces_the_rows(tmp_path):
    asked = "predict", "fruit", "--from", "new.csv", "--train", "--epochs", 5, "--out"
    for _ in range(2):
        status, out, err = command(*asked, "out.csv")
        assert (status, out) == (0, "Wrote out.csv: 2 rows, 1 without an answer.\n")
    assert "new.csv, row 3, column 'Colour': 'blue'" in err
    assert "\n'=2,blue,150,,," in (tmp_path / "out.csv").read_text()
    for name in ("new.csv", "fruit.csv"):
        before = (tmp_path / name).read_bytes()
        assert command(*asked, name)[0] == 2
        assert (tmp_path / name).read_bytes() == before


def test_it_needs_weights_or_training():
    status, _, err = command("predict", "fruit", "--from", "new.csv")
    assert (status, "--weights FILE or --train" in err) == (2, True)


def test_pictures(tmp_path):
    status, out, _ = command("new", "bars", "--from", stripes(tmp_path / "stripes"))
    assert (status, "2 categories (flat, upright)" in out) == (0, True)
    stripe("upright", 9).save("one.png")
    _, out, _ = command("predict", "bars", "--from", "one.png", "--train")
    assert out.splitlines()[1].split()[:2] == ["one.png", "upright"]
