import subprocess
import sys

from plusphase import open_project
from tests.support.example_files import PROJECT

TABLE = "nimi;pituus;laji\n" + "".join(f"n{i};{i},5;{'ab'[i > 14]}\n" for i in range(30))


def plusphase(folder, *arguments):
    command = [sys.executable, "-c", "from plusphase_app.cli.main import main; main()", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_new_makes_a_project_and_never_replaces_one(tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    done = plusphase(tmp_path, "new", "mine", "--from", "t.csv", "--target", "LAJI")
    assert done.returncode == 0, done.stderr
    assert "laji (2)" in done.stdout
    assert "nimi    name    an identifier" in done.stdout
    assert "pituus  input   numbers from 0.5 to 29.5" in done.stdout
    project = open_project(tmp_path / "mine")
    assert list(project.spec.environments) == ["train", "held_out"]
    again = plusphase(tmp_path, "new", "mine", "--from", "t.csv", "--target", "pituus")
    assert again.returncode == 2
    assert "already" in again.stderr
    assert open_project(tmp_path / "mine") == project


def test_a_bad_cell_gives_one_message_and_no_folder(tmp_path):
    (tmp_path / "t.csv").write_text(TABLE.replace(";3,5;", ";3,5x;"))
    done = plusphase(tmp_path, "new", "mine", "--from", "t.csv")
    assert done.returncode == 2
    assert "row 5, column 'pituus'" in done.stderr
    assert not (tmp_path / "mine").exists()


def test_import_reports_the_gaps_and_writes_them_down(tmp_path):
    (tmp_path / "old.proj").write_bytes(PROJECT.replace(b"NOISY_XX1", b"SPIKE"))
    done = plusphase(tmp_path, "import", "old.proj", "new")
    assert done.returncode == 0, done.stderr
    (notice,) = open_project(tmp_path / "new").spec.notices
    assert "SPIKE" in notice
    assert notice in done.stdout
