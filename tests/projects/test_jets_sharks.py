"""The lesson's claims. Nothing here is random, so one seed stands for all, as a test shows."""

from pathlib import Path

import numpy as np
import pytest

import plusphase
from plusphase.formats.from_table import project_from_table
from tests.support.seeds import shown

PROJECT = plusphase.open_project("jets_sharks")


def retrieve(cue, seed=0, **settings):
    """Each layer's units that end above 0."""
    sim = plusphase.Simulation(PROJECT.set(settings), seed=seed)
    layers = sim.layout.layers
    frame = sim.probe({n: np.isin(layers[n].units, cue.split()) for n in sim.layout.named("input")})
    return {
        name: {u: round(float(a), 2) for u, a in zip(own.units, frame.values(name)) if a > 0}  # noqa: B905
        for name, own in layers.items()
    }


def test_the_network_is_what_its_table_makes():
    content = (Path(PROJECT.path).parent / "members.csv").read_bytes()
    made = project_from_table(content, "members.csv", algorithm="constraint").spec
    assert (made.projections, made.rule) == (PROJECT.spec.projections, PROJECT.spec.rule)
    for name, layer in PROJECT.spec.layers.items():
        assert dict(made.layers[name]) == dict(layer) | {"position": None}


def test_a_name_brings_its_features_and_features_their_name(result):
    ken = retrieve("Ken")
    best = [max(units, key=units.get) for units in ken.values()]
    assert best == ["Ken", "Sharks", "20s", "HS", "Single", "Burglar", "Ken"]
    assert list(retrieve("Sharks 20s")["Name"]) == ["Ken"]
    names = retrieve("Sharks 20s JH Single Burglar")["Name"]
    assert names.pop("Ken") == 0.27 > 10 * max(names.values())
    result("jets_sharks", "What the name Ken retrieves", ours=", ".join(best[1:-1]))


def test_typicality_is_graded_and_the_prototype_is_nobody(result):
    sharks = retrieve("Sharks")
    assert sharks["Instances"] == {"Phil": 0.63, "Ol": 0.63, "Ned": 0.47, "Don": 0.47}
    assert list(sharks["Education"]) == ["College"]
    jets = retrieve("Jets")
    assert [*jets["Age"], *jets["Education"], *jets["Marital"]] == ["20s", "JH", "Single"]
    assert list(jets["Job"].values()) == [0.16] * 3
    ours = ", ".join(f"{name} {act}" for name, act in sharks["Instances"].items())
    result("jets_sharks", "The members that the cue Sharks turns on", ours=ours)
    ours = ", ".join([*jets["Age"], *jets["Education"], *jets["Marital"]])
    result("jets_sharks", "The prototype that the cue Jets retrieves", ours=ours)


def test_a_lost_job_is_filled_in_from_similar_men(result):
    whole = retrieve("Lance")
    assert whole["Job"] == {"Burglar": 0.67}
    lance = retrieve("Lance", knowledge="NO_JOB_FOR_LANCE")
    assert lance["Job"] == {"Burglar": 0.57}
    assert "Divorced" in lance["Marital"]
    assert set(lance["Instances"]) == {"Lance", "John", "Jim", "George", "Al"}
    assert retrieve("Ken", knowledge="NO_JOB_FOR_KEN")["Job"] == {"Pusher": 0.16, "Bookie": 0.16}
    assert retrieve("Lance", knowledge="NO_JOB_FOR_LANCE", inhibition=-2)["Job"] == {}
    ours = shown([each["Job"]["Burglar"] for each in (whole, lance)])
    result("jets_sharks", "Burglar's activity for Lance: whole/with his job cut", ours=ours)


@pytest.mark.slow
def test_the_seed_makes_no_difference():
    first = retrieve("Sharks")
    assert all(retrieve("Sharks", seed) == first for seed in [*range(20), *range(100, 120)])
