import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import plusphase
from plusphase import PlusphaseError, Simulation
from plusphase.files import disk as files
from plusphase.files import outputs
from plusphase.runs.weight_recipes import may_replace
from plusphase.simulation.log import Log
from tests.support.command import command
from tests.support.shipped import every_project

STORED = Path(__file__).parents[2] / "stored" / "format_1"
SWEEP = "sweep p --vary training.epochs=1,2 --runs 1 --jobs 1"
CLUSTER = "cluster p --layer Input --train"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, with a project `p` whose weights were kept by Save."""
    shutil.copytree(STORED / "kept", tmp_path / "p")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(files, "RETRY_SECONDS", (0, 0))
    (tmp_path / "spare").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "spare"))
    return tmp_path


@pytest.fixture
def users_files(folder, qapp):
    from PySide6.QtGui import QImage

    shutil.copy(STORED / "sweeps" / "complete.csv", "sweep.csv")
    shutil.copy("p/saved.wts.gz", "mine.wts.gz")
    for name in ("locked.csv", "log.csv", "p/used.csv"):
        shutil.copy(STORED / "logs" / "epochs.csv", name)
    with Path("p/bits.proj").open("a") as project:
        project.write('\n[views.Old]\nkind = "graph"\nfile = "used.csv"\n')
    Path("noted.csv").write_text(Path("log.csv").read_text().replace("\n", ",remark\n"))
    Path("locked.csv").chmod(0o444)
    Path("data.csv").write_text("a,b\n1,2\n")
    Path("logo.svg").write_text('<?xml version="1.0"?><svg><desc>A logo</desc></svg>')
    QImage(4, 4, QImage.Format.Format_RGB32).save("photo.png")
    os.link("log.csv", "twin.csv")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def no_training(monkeypatch):
    for name in ("run", "run_for"):
        monkeypatch.setattr(Simulation, name, lambda *_: pytest.fail("it trained"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run p --log p/bits.tsv", "not a log"),
        ("run p --trial-log data.csv", "not a log"),
        ("run p --log noted.csv", "not a log"),
        ("run p --log sweep.csv", "a sweep's table"),
        ("run p --log locked.csv", "read-only"),
        ("run p --log p/used.csv", "bits.proj uses"),
        ("run p --save-weights p/bits.proj", "reads it"),
        ("run p --save-weights p/lesson.md", "not a weights file"),
        ("run p --save-weights log.csv", "it is a log"),
        ("run p --save-weights p", "a folder"),
        ("run genrec --save-weights p/saved.wts.gz", "bits.proj uses"),
        ("run p --weights mine.wts.gz --save-weights ./mine.wts.gz", "reads it"),
        ("run p --log new.csv --trial-log p/../NEW.csv", "two outputs"),
        ("run p --log log.csv --trial-log twin.csv", "two outputs"),
        ("run p --plot photo.png", "not a plot"),
        (f"{CLUSTER} --plot logo.svg", "not a plot"),
        (f"{SWEEP} --plot photo.png", "not a plot"),
        (f"{SWEEP} --out p/bits.tsv", "left as it is"),
        (f"{SWEEP} --out log.csv", "left as it is"),
        (f"{SWEEP} --out missing/new.csv", "folder does not exist"),
    ],
)
def test_an_output_is_refused_before_training(folder, users_files, no_training, line, cause):
    before = contents(folder)
    status, out, err = command(*line.split())
    assert (status, out) == (2, "")
    assert cause in err
    assert contents(folder) == before


@pytest.mark.skipif(sys.platform == "win32", reason="a folder has no such mark there")
def test_a_read_only_folder_is_refused_before_training(no_training):
    Path("shut").mkdir(0o555)
    assert "folder is read-only" in command("run", "p", "--log", "shut/a.csv")[2]


@pytest.mark.parametrize(
    "line",
    [
        "run p --epochs 2 --log a.csv --trial-log b.dat --save-weights a.wts.gz --plot a.png",
        "run p --epochs 2 --runs 2 --log a.tsv --save-weights a.wts --plot a.svg",
        f"{CLUSTER} --plot a.svg",
        f"{SWEEP} --plot a.png",
    ],
)
def test_an_earlier_output_of_the_same_kind_is_replaced(folder, qapp, line):
    project = contents(folder)
    assert command(*line.split())[0] == 0
    first = contents(folder).items() - project.items()
    assert command(*line.split(), "--seed", 7)[0] == 0
    assert first
    assert not first & contents(folder).items()


def test_python_keeps_the_same_rule(folder, users_files):
    before, sim = contents(folder), plusphase.load("p").step("epoch")
    for name in ("p/bits.tsv", "p/used.csv", "sweep.csv", "data.csv", "locked.csv"):
        with pytest.raises(PlusphaseError, match=Path(name).name):
            sim.epoch_log.save(name)
    for name in ("p/bits.proj", "p/saved.wts.gz", "log.csv"):
        with pytest.raises(PlusphaseError, match=Path(name).name):
            sim.save_weights(name)
    assert contents(folder) == before
    sim.epoch_log.save("log.csv")
    sim.epoch_log.save("data.csv", replace=True)
    assert Path("data.csv").read_bytes() == Path("log.csv").read_bytes()
    found = plusphase.sweep("p", {"training.epochs": [1]}, runs=1, out="new.csv")
    with pytest.raises(PlusphaseError, match="a sweep's table"):
        found.summary("epochs").save("new.csv")
    for value in (1, 2):
        found.summary("epochs").save("means.csv")
        Log({"own": [value]}).save("own.csv")
    assert Path("own.csv").read_text() == "own\n2\n"


def add_recipe(file):
    with Path("p/bits.proj").open("a") as project:
        project.write(f'\n[weights.Own]\nfile = "{file}"\nset = {{ training.epochs = 2 }}\n')


def test_a_recipe_replaces_its_own_file_and_not_what_save_kept():
    kept = Path("p/saved.wts.gz").read_bytes()
    assert command("weights", "p")[0] == 2
    add_recipe("own.wts.gz")
    Path("p/own.wts.gz").touch()
    for _ in range(2):
        status, out, err = command("weights", "p")
        assert (status, "2 epochs" in out, "kept by Save" in err) == (0, True, True)
    assert Path("p/saved.wts.gz").read_bytes() == kept
    # Trained further and put in its place, it is no longer the recipe's.
    sim = plusphase.load("p").load_weights("Own").step("epoch")
    sim.save_weights("p/own.wts.gz", replace=True)
    assert "not marked as made by" in command("weights", "p")[2]


@pytest.mark.parametrize("file", ["thesis.docx", "lesson.md", "bits.tsv", "saved.wts.gz"])
def test_a_recipe_replaces_no_other_file(folder, no_training, file):
    Path("p/thesis.docx").write_bytes(b"PK three years of work")
    add_recipe(file)
    shutil.copytree("p", "copy")
    before = contents(folder)
    for elsewhere in ([], ["--out", "copy"]):
        status, _, err = command("weights", "p", *elsewhere)
        assert (status, "not marked as made by" in err) == (2, True)
    assert contents(folder) == before


@pytest.mark.parametrize("name", every_project("digits", "fsa"))
def test_the_shipped_weights_are_their_recipes(name):
    project = plusphase.open_project(name)
    for title, recipe in project.spec.weights.items():
        assert may_replace(project.files[recipe.file], title)


def hold(monkeypatch, name, times):
    """As Windows does while another program has the file open."""
    replace, left = Path.replace, iter(range(times))

    def held(self, target):
        if target == Path(name).resolve() and next(left, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", held)


def test_replacing_outlasts_a_brief_hold(monkeypatch):
    hold(monkeypatch, "a.csv", 2)
    assert command("run", "p", "--epochs", 1, "--log", "a.csv")[0] == 0
    assert outputs.kind_of(Path("a.csv").read_bytes()) == outputs.LOG


def test_a_late_failure_throws_no_result_away(folder, monkeypatch):
    hold(monkeypatch, "a.wts", 99)
    status, out, err = command(*["run", "p", "--save-weights", "a.wts", "--log", "a.csv"])
    (rescued,) = folder.glob("spare/*/a.wts")
    assert (status, "epochs" in out, str(rescued) in err) == (2, True, True)
    plusphase.load("p").load_weights(rescued)
    assert Path("a.csv").exists()
    assert not list(folder.rglob("*.part"))


def test_a_sweep_outlives_its_file_and_spares_what_took_its_place(folder, monkeypatch):
    from plusphase.runs.sweeps.journal import Journal

    def append(journal, row, append=Journal.append):
        Path("a.csv").write_text("my own notes\n")
        append(journal, row)

    monkeypatch.setattr(Journal, "append", append)
    status, out, err = command(*SWEEP.split(), "--out", "a.csv")
    (rescued,) = folder.glob("spare/*/a.csv")
    assert (status, "training.epochs" in out, str(rescued) in err) == (2, True, True)
    assert Path("a.csv").read_text() == "my own notes\n"
    assert len(rescued.read_text().splitlines()) == 3


def test_a_sweep_adds_its_rows_once_a_spreadsheet_lets_go(monkeypatch):
    rows, opened = [], Path.open

    def held_during_the_first_run(path, mode="r", *more, **named):
        if len(rows) == 1 and mode == "r+b":
            raise PermissionError(errno.EACCES, "Permission denied")
        return opened(path, mode, *more, **named)

    def count(_):
        rows.append(len(Path("a.csv").read_text().splitlines()) - 1)

    monkeypatch.setattr(Path, "open", held_during_the_first_run)
    plusphase.sweep("p", {"training.epochs": [1, 2]}, runs=1, out="a.csv", progress=count)
    assert rows == [0, 0, 2]


def test_two_sweeps_into_one_file_keep_each_others_rows():
    def meanwhile(found):
        if found.finished == 1:
            plusphase.sweep("p", {"training.epochs": [3]}, runs=1, out="a.csv")

    plusphase.sweep("p", {"training.epochs": [1, 2]}, runs=1, out="a.csv", progress=meanwhile)
    assert [line[0] for line in Path("a.csv").read_text().splitlines()[1:]] == ["1", "2", "3"]


BAD = ["loop/x.csv", "~nobodyhere/x.csv", "x" * 300 + ".csv", "a\0b.csv"]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
@pytest.mark.parametrize("name", BAD, ids=["loop", "home", "long", "nul"])
def test_an_unusable_path_is_a_message_everywhere(name):
    Path("loop").symlink_to("loop")
    Path("t.csv").write_text("a,b\n" + "1,x\n2,y\n" * 5)
    lines = [
        *("", "run", "test", "weights", "cluster --layer Input", "new fresh --from"),
        *(f"run p --{each}" for each in ("log", "trial-log", "save-weights", "plot", "weights")),
        *(f"{SWEEP} --out", f"{SWEEP} --plot", f"{CLUSTER} --plot", "test p --weights"),
        *("weights fsa --out", "new --from t.csv"),
    ]
    for line in lines:
        status, _, err = command(*line.split(), name)
        assert status == 2, line
        # The parser of the command line refuses some NULs first, in its own words.
        assert "cannot be used as a path" in err or "\0" in name, line
    assert command("import", name, "fresh")[0] == 2
    sim = plusphase.load("p")
    for call in (
        *(plusphase.load, sim.load_weights, sim.save_weights, sim.epoch_log.save),
        lambda name: plusphase.sweep("p", {"training.epochs": [1]}, out=name),
    ):
        with pytest.raises(PlusphaseError, match="cannot be used as a path"):
            call(name)


@pytest.mark.parametrize("name", ["con.csv", "out/NUL", "lpt1.tar.gz", "a:b/c:d.csv", "what?.csv"])
def test_what_windows_refuses(name, monkeypatch):
    monkeypatch.setattr(files.sys, "platform", "win32")
    files.user_path("C:/Users/console.csv")
    with pytest.raises(PlusphaseError, match="Windows does not allow"):
        files.user_path(name)


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere an open file can be replaced")
def test_a_file_that_is_open_elsewhere_stays_whole_and_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "RETRY_SECONDS", ())
    (path := tmp_path / "log.csv").write_bytes(b"old")
    with path.open("rb"), pytest.raises(PlusphaseError, match="has it open, close it"):
        files.write_file(path, b"new")
    assert path.read_bytes() == b"old"
    assert not list(tmp_path.glob("*.part"))


@pytest.mark.skipif(sys.platform != "linux", reason="it uses /dev/full")
def test_an_output_stream_that_fails_gives_no_traceback():
    line = [sys.executable, "-m", "plusphase_app", "list"]
    reading, writing = os.pipe()
    os.close(reading)
    assert subprocess.run(line, stdout=writing, stderr=subprocess.PIPE).stderr == b""
    os.close(writing)
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(line, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"plusphase: No space left on device.\n")
