import csv
import io
import threading

import pytest

from plusphase import PlusphaseError
from plusphase.runs.sweeps.running import sweep

VARY = {"learn_rule": ["PURE_ERR", "PURE_HEBB"], "lrate": [0.01, 0.125]}


@pytest.fixture(scope="module")
def whole(project, tmp_path_factory):
    path = tmp_path_factory.mktemp("sweep") / "whole.csv"
    sweep(project, VARY, 2, out=path)
    return path.read_bytes()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "sweep.csv"


def test_rows_are_on_disk_as_they_finish_and_a_crash_resumes(project, out, whole):
    def crash(found):
        assert len(out.read_bytes().splitlines()) == 1 + found.finished
        if found.finished == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep(project, VARY, 2, out=out, progress=crash)
    seen = []
    found = sweep(project, VARY, 2, out=out, progress=lambda each: seen.append(each.finished))
    assert (found.resumed, seen) == (3, [3, 4, 5, 6, 7, 8])
    assert out.read_bytes() == whole


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".dat"])
@pytest.mark.parametrize("after", [0, 3])
def test_a_cancelled_sweep_resumes_in_every_format(project, tmp_path, whole, suffix, after):
    cancel, out = threading.Event(), tmp_path / f"sweep{suffix}"

    def stop(found):
        if found.finished == after:
            cancel.set()

    assert sweep(project, VARY, 2, out=out, progress=stop, cancel=cancel).finished == after
    found = sweep(project, VARY, 2, out=out)
    found.table.save(tmp_path / "table.csv")
    assert (found.resumed, (tmp_path / "table.csv").read_bytes()) == (after, whole)


@pytest.mark.parametrize(("lines", "resumed"), [(9, 7), (2, 0)])
@pytest.mark.parametrize("cut", [3, 40, 90])
def test_half_a_line_is_run_again(project, out, whole, cut, lines, resumed):
    out.write_bytes(b"".join(whole.splitlines(keepends=True)[:lines])[:-cut])
    assert sweep(project, VARY, 2, out=out).resumed == resumed
    assert out.read_bytes() == whole


def test_a_file_sorted_and_saved_by_a_continental_spreadsheet_resumes(project, out, whole):
    header, *rows = csv.reader(io.StringIO(whole.decode()))
    text = io.StringIO()
    rows = [[cell.replace(".", ",") for cell in row[:-2]] + row[-2:] for row in rows[:1:-1]]
    csv.writer(text, delimiter=";").writerows([header, *rows])
    out.write_bytes(text.getvalue().encode("utf-8-sig"))
    assert sweep(project, VARY, 2, out=out).resumed == 6
    assert out.read_bytes() == whole


def test_values_and_seeds_can_be_added_and_none_are_lost(project, out, whole):
    out.write_bytes(whole)
    found = sweep(project, VARY | {"lrate": [0.125, 0.3]}, 2, seed=1, out=out)
    assert (found.resumed, found.table.rows) == (2, 8)
    lines = out.read_bytes().splitlines()
    assert len(lines) == 1 + 14
    assert set(whole.splitlines()) < set(lines)


@pytest.mark.parametrize(
    "changed",
    [
        lambda project: project.set(epochs=6),
        lambda project: project.edit({"leabra.wt_mean": 0.3}),
        lambda project: project.edit({}, {"train.tsv": project.files["test.tsv"]}),
    ],
)
def test_rows_of_another_project_are_never_mixed_in(project, out, whole, changed):
    out.write_bytes(whole)
    with pytest.raises(PlusphaseError, match="other settings"):
        sweep(changed(project), VARY, 2, out=out)
    assert out.read_bytes() == whole


@pytest.mark.parametrize(
    "edit",
    [
        lambda whole: b"name,grade\nA,5\n",
        lambda whole: b"\x89PNG\0\0",
        lambda whole: whole.replace(b"\n", b",note\n"),
        lambda whole: whole + b"my own remark\n",
        lambda whole: whole + b"my own remark",
    ],
)
def test_a_file_that_is_not_this_sweeps_is_left_alone(project, out, whole, edit):
    out.write_bytes(content := edit(whole))
    with pytest.raises(PlusphaseError, match="left as it is"):
        sweep(project, VARY, 2, out=out)
    assert out.read_bytes() == content


@pytest.mark.parametrize("name", ["sweep.xlsx", "missing/sweep.csv"])
def test_a_file_that_cannot_be_written_is_refused_before_any_run(project, tmp_path, name):
    with pytest.raises(PlusphaseError, match="sweep"):
        sweep(project, VARY, out=tmp_path / name, progress=pytest.fail)
