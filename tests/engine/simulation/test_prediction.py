import io
import pickle

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image

import plusphase
from plusphase import PlusphaseError
from plusphase.simulation.prediction import PredictionWarning
from tests.support.fruit import fruit_columns, stripe, stripes

pytestmark = pytest.mark.filterwarnings("error")
NEW = {"mass": [90.5, 150.0], "colour": ["red", "green"]}


def trained(rows, *columns, epochs=100, **options):
    project = plusphase.new_project(rows, *columns, **options)
    return plusphase.load(project, epochs=epochs, stop_after=0).run()


@pytest.fixture(scope="module")
def sim():
    return trained(fruit_columns(), ["size", "price"])


@pytest.fixture
def file(tmp_path):
    def written(content, name="new.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return written


def test_a_class_comes_with_its_confidence_and_a_number_in_its_own_units(sim):
    found = sim.predict(NEW)
    assert list(found) == [*NEW, "predicted_size", "confidence_size", "predicted_price"]
    assert list(found["predicted_size"]) == ["small", "large"]
    assert (found["confidence_size"] > 0.9).all()
    assert found["predicted_price"] == pytest.approx([1205, 1500], rel=0.05)


def test_the_training_rows_get_the_answers_of_a_test(sim):
    outcome, rows = sim.test("train"), fruit_columns()
    [price] = outcome.events.quantities[-1:]
    kept = [int(name.split()[1]) - 1 for name in outcome.names]
    found = sim.predict(rows)["predicted_price"][kept]
    assert found == pytest.approx(price.read(outcome.act("price")), abs=1e-3)


def test_a_row_gets_the_same_answer_alone_as_among_others(sim, monkeypatch):
    monkeypatch.setattr("plusphase.simulation.prediction.VALUES_AT_ONCE", 1)
    alone = sim.predict({"mass": 150, "colour": "green"})["predicted_price"]
    assert alone[0] == sim.predict(NEW)["predicted_price"][1]


@pytest.mark.parametrize(
    "content",
    [
        "Colour,id,MASS\nRED,007,90.5\ngreen.,008,150\n",
        "My new fruit\r\n\r\nmass;colour;size\r\n90,5;red;\r\n150,0;green;\r\n".encode("utf-16"),
        "mass\tcolour\n90.5 g\tred\n150 g\tgreen\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_answers(sim, file, content):
    found = sim.predict(file(content))
    assert list(found["predicted_price"]) == list(sim.predict(NEW)["predicted_price"])
    assert found.get("id", ["007"])[0] == "007"


def test_a_workbook_gives_the_sheet_that_has_the_columns(sim, file):
    book = openpyxl.Workbook()
    for sheet, rows in {"notes": [["a", "b"], ["c", "d"]], "new": [NEW, [90.5, "red"]]}.items():
        page = book.create_sheet(sheet)
        for row in rows:
            page.append(list(row))
    book.save(content := io.BytesIO())
    with pytest.warns(PredictionWarning, match="sheet new"):
        assert sim.predict(file(content.getvalue(), "new.xlsx"))["predicted_size"][0] == "small"


def test_a_lone_column_may_have_decimal_commas(file):
    found = trained(fruit_columns(), "size", "mass").predict(file("Mass\n90,5\n150,25\n"))
    assert list(found["Mass"]) == [90.5, 150.25]
    assert list(found["predicted_size"]) == ["small", "large"]


def test_rows_without_a_header_may_leave_out_a_target_that_stood_first(file):
    rows = fruit_columns()
    lines = [
        f"{size},{mass},{mass / 2}" for size, mass in zip(rows["size"], rows["mass"], strict=True)
    ]
    sim = trained(file("\n".join(lines), "old.csv"), "column 1")
    for text in ("90,45\n150,75\n", "large,90,45\nsmall,150,75\n"):
        assert list(sim.predict(file(text))["predicted_column 1"]) == ["small", "large"]


def test_a_missing_column_a_typo_and_another_unit_are_refused(sim, file):
    with pytest.raises(PlusphaseError, match=r"needs the column colour.*'color' meant"):
        sim.predict({"mass": [90], "color": ["red"]})
    with pytest.raises(PlusphaseError, match="row 3, column 'mass': '1o0' is not a number"):
        sim.predict(file("mass,colour\n90,red\n1o0,red\n"))
    rows = fruit_columns()
    in_grams = trained(rows | {"mass": [f"{each} g" for each in rows["mass"]]}, "size", "mass")
    with pytest.raises(PlusphaseError, match="is in oz, but the network learned it in g"):
        in_grams.predict({"mass": ["90 oz"]})


def test_what_is_amiss_in_a_row_is_named_and_the_others_are_answered(sim):
    rows = pd.DataFrame(
        {"mass": [90, 90, 9000, None, 1e300], "colour": ["red", "blue", *["red"] * 3]}
    )
    with pytest.warns(PredictionWarning, match="row 2, column 'colour': 'blue' is not among"):
        found = sim.predict(rows)
    assert [each is None for each in found["predicted_size"]] == [False, True, False, False, True]
    assert np.isnan(found["predicted_price"][1])
    fine, _, far, gap, _ = found["prediction_note"]
    assert (fine, found.unanswered) == ("", 2)
    assert "9000 is far outside the training's range" in far
    median = np.median(sim.events().quantities[0].values)
    assert gap == f"mass: a gap, filled with {median:g}"


def test_a_row_of_nothing_but_gaps_gets_no_answer(sim, file):
    with pytest.warns(PredictionWarning, match="row 2: every input is a gap"):
        found = sim.predict(file("id,mass,colour\nunits,-,\na,90,red\n"))
    assert list(found["predicted_size"]) == [None, "small"]


def test_named_training_rows_need_no_names_in_a_test():
    rows = fruit_columns()
    sim = trained(rows | {"id": [f"f{row}" for row in range(120)]}, "size", epochs=1)
    assert len(sim.test(rows).names) == 120


def test_an_untrained_network_says_so(sim):
    with pytest.warns(PredictionWarning, match="not trained"):
        plusphase.load(sim.project).predict(NEW)


def test_saved_answers_stay_text_and_can_be_predicted_again(sim, tmp_path):
    found = sim.predict(NEW | {"remark": ["=1+1", "-"]})
    found.save(tmp_path / "out.csv")
    assert "'=1+1" in (tmp_path / "out.csv").read_text()
    again = sim.predict(tmp_path / "out.csv")
    assert list(again["remark"]) == ["=1+1", "-"]
    assert list(again["predicted_price"]) == list(found["predicted_price"])
    assert pickle.loads(pickle.dumps(found)).answers == found.answers


@pytest.mark.slow
def test_leabra_reads_its_bumps():
    found = trained(fruit_columns(), ["size", "price"], algorithm="leabra", epochs=40).predict(NEW)
    assert list(found["predicted_size"]) == ["small", "large"]
    assert found["predicted_price"] == pytest.approx([1205, 1500], rel=0.15)


def test_a_project_without_a_table_answers_an_array():
    sim = plusphase.load("xor").run()
    [layer], [target] = sim.layout.named("input"), sim.layout.named("target")
    found = sim.predict(sim.events().pattern(layer))
    assert found[found.answers[0]] == pytest.approx(sim.test().act(target)[:, 0], abs=1e-5)


@pytest.mark.parametrize(("ink", "layer", "size"), [("black", "Picture", 16), ("red", "RGB", 48)])
def test_a_folder_of_pictures_is_learned_and_new_ones_predicted(tmp_path, ink, layer, size):
    folder = stripes(tmp_path / "stripes", ink)
    (folder / "Thumbs.db").write_bytes(b"\0")
    (folder / "flat" / "._0.png").write_bytes(b"\0")
    sim = trained(folder, held_out=0)
    assert sim.layout.layers[layer].size == (size, 16)
    top_stripe = sim.events().pattern(layer)[0].reshape(16, size)
    assert top_stripe[-1, -1] > top_stripe[0, -1]  # unit 0 is at the bottom, and ink is on
    (new := tmp_path / "new").mkdir()
    stripe("flat", 45, 200, ink).save(new / "a.JPG")
    turned = Image.Exif()
    turned[0x0112] = 8  # as a phone that is held upright saves it
    stripe("flat", 45, 200, ink).save(new / "b.jpg", exif=turned)
    clear = np.array(stripe("upright", 11, ink=ink).convert("RGBA"))
    clear[clear[..., 1] == 255] = 0
    Image.fromarray(clear).save(new / "c.png")
    found = sim.predict(new)
    assert list(found) == ["name", "predicted_class", "confidence_class"]
    assert list(found["predicted_class"]) == ["flat", "upright", "upright"]
    assert sim.predict(new / "a.JPG")["predicted_class"][0] == "flat"


def test_mistakes_among_pictures_are_named(sim, tmp_path):
    folder = stripes(tmp_path / "stripes")
    with pytest.raises(PlusphaseError, match="not made from pictures"):
        sim.predict(folder)
    (folder / "flat" / "torn.png").write_bytes((folder / "flat" / "0.png").read_bytes()[:60])
    with pytest.raises(PlusphaseError, match=r"torn\.png: this picture is damaged"):
        plusphase.new_project(folder)
    with pytest.raises(PlusphaseError, match=r"0\.png is in no subfolder"):
        plusphase.new_project(folder / "upright")


def test_many_numbered_folders_are_classes_and_not_a_quantity(tmp_path):
    for number in range(12):
        (tmp_path / str(number)).mkdir()
        stripe("flat", number, 20).save(tmp_path / str(number) / "a.png")
    assert plusphase.new_project(tmp_path).spec.layers["class"].count == 12
