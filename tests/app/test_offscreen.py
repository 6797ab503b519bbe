from xml.etree import ElementTree

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import plusphase
from plusphase import PlusphaseError
from plusphase_app.views.analysis.error_surface import ErrorSurfaceView
from tests.support.pages import ROOT


@pytest.fixture
def sim(qapp, no_leaked_threads):
    return plusphase.load("xor", epochs=20).run()


def words_in(picture):
    return " ".join(ElementTree.fromstring(picture.content("svg")).itertext())


def test_a_view_is_saved_in_each_format_and_shows_the_moment_it_was_asked_for(sim, tmp_path):
    picture = sim.picture("graph", (500, 300))
    weights = sim.set(epochs=30).run().weights.values.copy()
    for name, start in {"a.png": b"\x89PNG", "a.svg": b"<?xml", "a.PDF": b"%PDF"}.items():
        picture.save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    assert '"epoch": 20' in words_in(picture)
    assert np.array_equal(weights, sim.weights.values)
    (tmp_path / "mine.svg").write_text("<svg/>")
    with pytest.raises(PlusphaseError, match="left as it is"):
        picture.save(tmp_path / "mine.svg")


def test_a_view_that_asks_the_engine_is_waited_for_and_takes_options(sim):
    words = words_in(sim.picture("cluster", layer="Output"))
    assert "Output" in words
    assert all(name in words for name in sim.events().names)


@pytest.mark.parametrize(
    ("project", "view", "words"),
    [
        ("perceptron", "plane", "of 4 wrong"),
        ("rl_cond", "heat_map", "episode"),
        ("receptive_field", "stimulus", "Tuning curve"),
        ("xor", "confusion", "of 4 in "),
    ],
)
def test_other_views_are_pictures_too(qapp, no_leaked_threads, project, view, words):
    assert words in words_in(plusphase.load(project).step("epoch").picture(view))


def test_an_error_surface_has_the_path_unless_the_run_cannot_be_replayed(sim, monkeypatch):
    paths = []
    show = ErrorSurfaceView._show

    def noting(view, result, *rest):
        paths.extend([result.path] if result else [])
        show(view, result, *rest)

    monkeypatch.setattr(ErrorSurfaceView, "_show", noting)
    sim.picture("error_surface").content("png")
    assert len(np.unique(paths[-1], axis=0)) == sim.epoch + 1
    sim.set(lrate=0.1, epochs=30).run().picture("error_surface").content("png")
    assert len(np.unique(paths[-1], axis=0)) == 1


@pytest.mark.parametrize(
    ("view", "options", "message"),
    [
        ("grahp", {}, "Did you mean"),
        ("cluster", {"layer": "Hiden"}, "Did you mean 'Hidden'"),
        ("sweep", {}, r"sweep\(...\).picture"),
        ("graph", {"size": (0, 5)}, "a width and a height"),
    ],
)
def test_mistakes(sim, view, options, message):
    with pytest.raises(PlusphaseError, match=message):
        sim.picture(view, **options)


def test_simulations_and_results_show_as_tables_and_pictures(sim):
    runs = plusphase.batch(sim.project, 2, jobs=1)
    swept = plusphase.sweep(sim.project, {"lrate": [0.1, 0.2]}, 2, jobs=1)
    for shown in (sim, runs, swept):
        assert "<table>" in (page := shown._repr_html_())
        assert "<img" in page
    assert "0 of 2" in words_in(runs.picture("runs", press="runs_as with dots"))


@pytest.mark.slow
def test_the_example_notebook_has_no_outputs_and_runs(tmp_path):
    notebook = nbformat.read(ROOT / "docs" / "table_to_figure.ipynb", 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", ())]
    assert not [each for each in outputs if each.output_type in ("stream", "error")]
    assert "image/png" in outputs[-1].data
    assert "95" in (tmp_path / "hidden_units.svg").read_text(encoding="utf-8")
