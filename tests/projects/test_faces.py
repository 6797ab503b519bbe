"""The lesson's claims."""

import runpy
from pathlib import Path

import numpy as np

import plusphase
from tests.support.seeds import also_quickly, mean_and_sd, shown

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


@also_quickly
def test_it_sorts_imagines_and_completes_the_faces(seeds, result):
    misjudged, pixels = 0, {"Imagined": [], "Partial": []}
    for seed in seeds:
        sim = plusphase.Simulation(PROJECT, seed)
        assert sim.test("Faces").totals["wrong"] == 12
        misjudged += sim.run().final["wrong"] + sim.final["partial_wrong"]
        for environment, wrong in pixels.items():
            drawn = sim.test(environment).act("Input") > 0.5
            wrong.append((drawn != WHOLE).sum(axis=1).mean())
            assert wrong[-1] < 2  # of about 80, and 20 missing
    assert misjudged == 0
    result(
        "faces", "Faces misjudged, whole or lacking 20 pixels", ours=shown(misjudged), source="0"
    )
    claim = "Wrong pixels in a face drawn from its categories"
    result("faces", claim, ours=mean_and_sd(pixels["Imagined"]), source="it is drawn")
    claim = "Wrong pixels in a completed face"
    result("faces", claim, ours=mean_and_sd(pixels["Partial"]), source="it fills in")


def test_gaps_fill_only_after_the_person_is_recognised():
    sim = plusphase.Simulation(PROJECT).load_weights(PROJECT.path.with_name("faces_trained.wts"))
    events = sim.events("Partial")
    for face, gaps in enumerate(WHOLE & (events.pattern("Input") == 0)):
        frames = sim.trace(events, face)
        known = np.argmax([each.values("Identity").max() > 0.5 for each in frames])
        filled = np.argmax([each.values("Input")[gaps].mean() > 0.5 for each in frames])
        assert 0 < known < filled
