"""The lesson's claims. Nothing here is random."""

import csv

import numpy as np
import pytest

import plusphase
from plusphase.formats.from_table import project_from_table
from tests.support.seeds import quick_and_slow, shown

PROJECT = plusphase.open_project("cats_dogs")
TABLE = PROJECT.path.with_name("pets.csv")


def settle(cue):
    """The harmony in each cycle, and each layer's units that end on."""
    sim = plusphase.Simulation(PROJECT)
    layers, events = sim.layout.layers, sim.events()
    frames = sim.trace(events, list(events.names).index(cue))
    on = {n: list(np.array(own.units)[frames[-1].values(n) > 0.4]) for n, own in layers.items()}
    return np.array([PROJECT.spec.statistics["harmony"].of_frame(each) for each in frames]), on


def test_the_wiring_is_what_its_table_makes():
    made = project_from_table(TABLE.read_bytes(), "pets.csv", algorithm="constraint").spec
    between = {name: each for name, each in made.projections.items() if not each.within_layer}
    assert between == PROJECT.spec.projections


def test_every_name_brings_its_features():
    sim = plusphase.Simulation(PROJECT)
    layers = sim.layout.layers
    for pet in csv.DictReader(TABLE.read_text().splitlines()):
        frame = sim.probe({name: np.isin(layers[name].units, pet["Name"]) for name in pet})
        assert {name: layers[name].units[frame.values(name).argmax()] for name in pet} == pet


def test_a_species_brings_its_typical_members():
    assert settle("cat")[1]["Instances"] == ["Miso", "Pip"]
    assert settle("dog")[1]["Instances"] == ["Otto"]


@quick_and_slow
def test_harmony_rises_and_ends_lower_for_a_harder_cue(result):
    (cat, _), (medium, _), (large, on) = map(settle, ("cat", "cat, medium", "cat, large"))
    assert [cat[-1], medium[-1], large[-1]] == pytest.approx([0.177, 0.161, 0.129], abs=6e-4)
    assert cat[4] < medium[4] < cat[-1] / 4
    assert np.diff(cat).min() > -0.002
    assert (on["Instances"], on["Food"]) == (["Otto"], ["beef"])
    claim = 'Harmony for "cat" in cycles 5/20/100'
    result("cats_dogs", claim, ours=shown(cat[[4, 19, -1]], 3), source="it rises")
    claim = 'Final harmony for "cat, medium"/"cat, large", which recalls a dog'
    result("cats_dogs", claim, ours=shown([medium[-1], large[-1]], 3), source='both below "cat"')


def test_the_units_harmony_averages_to_the_statistic():
    sim = plusphase.Simulation(PROJECT)
    frame = sim.trace(sim.events(), 0)[-1]
    shares = np.hstack([frame.values(name, "harmony") for name in sim.layout.layers])
    assert shares.mean() == pytest.approx(sim.test().stats["harmony"][0])
