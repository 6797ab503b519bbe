"""The lesson's claims."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import plusphase
from tests.support.seeds import BLOCKS

PROJECT = plusphase.open_project("faces")
WHOLE = plusphase.Simulation(PROJECT).events("Faces").pattern("Input") > 0


def test_the_table_is_what_its_script_draws_and_identity_dominates_it():
    script = runpy.run_path(str(Path(__file__).parents[2] / "docs/make_faces.py"))
    assert script["table"]() == PROJECT.path.with_name("faces.csv").read_text()
    nearest = (WHOLE[:, None] != WHOLE).sum(axis=2).argsort(axis=1)[:, 1]
    assert nearest.tolist() == [face ^ 1 for face in range(12)]


def test_a_partial_face_lacks_just_so_many_of_its_own_pixels():
    sim = plusphase.Simulation(PROJECT)
    partial = sim.events("Partial").pattern("Input") > 0
    assert not (partial & ~WHOLE).any()
    assert set((WHOLE & ~partial).sum(axis=1)) == {20}
    assert not sim.set(missing=300).events("Partial").pattern("Input").any()


@pytest.mark.parametrize("seeds", BLOCKS)
def test_it_sorts_imagines_and_completes_the_faces(seeds):
    for seed in seeds:
        sim = plusphase.Simulation(PROJECT, seed)
        assert sim.test("Faces").totals["wrong"] == 12
        assert (sim.run().final["wrong"], sim.final["partial_wrong"]) == (0, 0)
        for environment in ("Partial", "Imagined"):
            drawn = sim.test(environment).act("Input") > 0.5
            assert (drawn != WHOLE).sum(axis=1).mean() < 2  # of about 80, and 20 missing


def test_gaps_fill_only_after_the_person_is_recognised():
    sim = plusphase.Simulation(PROJECT).load_weights(PROJECT.path.with_name("faces_trained.wts"))
    events = sim.events("Partial")
    for face, gaps in enumerate(WHOLE & (events.pattern("Input") == 0)):
        frames = sim.trace(events, face)
        known = np.argmax([each.values("Identity").max() > 0.5 for each in frames])
        filled = np.argmax([each.values("Input")[gaps].mean() > 0.5 for each in frames])
        assert 0 < known < filled
