from plusphase.formats.from_table import project_from_table
from plusphase_app.documents.table_dialog import TableDialog, read_preview
from tests.engine.formats.test_column_roles import CODEBOOK, DATA, TABLES, book
from tests.support.mouse import pick


def test_the_dialog_explains_columns_and_chooses_the_sheet_and_the_rule(open_window, tmp_path):
    (path := tmp_path / "t.xlsx").write_bytes(book(Codebook=CODEBOOK, Data=DATA, Pilot=DATA[:8]))
    dialog = TableDialog(read_preview(path), open_window())
    assert "1 gap (#N/A): filled" in dialog.columns.item(0, 2).text()
    dialog.gaps.setCurrentText("skip their rows")
    assert "left out" in dialog.columns.item(0, 2).text()
    pick(dialog.sheet, "Pilot")
    assert "7 rows" in dialog.title.text()
    dialog.create_button.click()
    environment = dialog.project.spec.environments["train"]
    assert (environment.sheet, environment.gaps) == ("Pilot", "skip")


def test_a_guess_about_the_header_can_be_corrected(open_window):
    dialog = TableDialog(read_preview(TABLES / "no_header.csv"), open_window())
    assert dialog.columns.item(0, 0).text() == "column 1"
    dialog.header.click()
    assert dialog.columns.item(0, 0).text() == "sunny"


def test_events_show_a_numeric_target_in_its_own_units(open_window, settle):
    rows = "".join(f"{n / 10},{1000 + 50 * n}\n" for n in range(15))
    window = open_window(project_from_table(f"x,price\n{rows}".encode(), "t.csv").set(epochs=300))
    view = window.show_view("events")
    window.press("run")
    settle(window)
    shown = view.table()
    assert list(shown["price target"]) == list(range(1000, 1750, 50))
    miss = abs(shown["price answer"] - shown["price target"]).mean()
    assert 0 < miss < 50
    assert view.caption.text() == f"15 events; price is off by {miss:.3g} on average"
