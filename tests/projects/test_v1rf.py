"""Oriented fields from photographs, on three seeds. Go's figures are of its shipped weights."""

from functools import cache

import numpy as np
import pytest

from plusphase import Simulation, open_project
from plusphase.analysis.fields import neighbour_correlation, on_minus_off, orientations

pytestmark = pytest.mark.slow
PATCH, SHEET = (12, 12), (14, 14)


@cache
def trained(lateral=0.2):
    return [Simulation(open_project("v1rf").set(lateral=lateral), seed).run() for seed in range(3)]


def fields(sim):
    return on_minus_off(sim.weights, "On", "Off")


def listed(values, form=".2f"):
    return ", ".join(format(each, form) for each in values)


def shares_by_angle(sim):
    angles = orientations(fields(sim), PATCH)[0]
    return np.histogram((angles + 22.5) % 180, 4, (0, 180))[0] / len(angles)


def test_fields_are_oriented_at_every_angle(result):
    sims = [Simulation(open_project("v1rf")), *trained()]
    before, *after = (np.median(orientations(fields(sim), PATCH)[1]) for sim in sims)
    rarest = [shares_by_angle(sim).min() for sim in trained()]
    assert min(after) > 0.4 > 0.15 > before
    assert min(rarest) > 0.12
    ours = f"{listed(after)}; untrained {before:.2f}"
    result("v1rf", "Median straightness of a field, 0 to 1", ours=ours, source="0.57 (Go)")
    result("v1rf", "Share of fields at the rarest of four angles", ours=listed(rarest))


def test_they_vary_in_polarity_size_and_place(result):
    each = np.array([fields(sim) for sim in trained()])
    light = (each.max(axis=2) > -each.min(axis=2)).mean(axis=1)
    sizes = (abs(each) > abs(each).max(axis=2, keepdims=True) / 2).sum(axis=2)
    small, large = np.percentile(sizes, [10, 90], axis=1)
    places = [len(set(peaks)) for peaks in abs(each).argmax(axis=2)]
    assert (abs(light - 0.5) < 0.35).all()
    assert (large > 1.5 * small).all()
    assert min(places) > 30
    spans = ", ".join(f"{low:.0f}–{high:.0f}" for low, high in zip(small, large, strict=True))
    result("v1rf", "Share whose strongest part is on", ours=listed(light), source="it varies")
    result(
        "v1rf", "Pixels over half the peak, 10th to 90th centile", ours=spans, source="it varies"
    )
    result("v1rf", "Different places of the peak", ours=listed(places, "d"), source="it varies")


def test_neighbours_are_alike_only_under_strong_lateral_excitation(result):
    strong, weak = (
        [neighbour_correlation(fields(s), SHEET)[0] for s in trained(*k)] for k in ((), (0.05,))
    )
    assert min(strong) > 0.7 > 0.1 > max(weak)
    claim = "Correlation of neighbours' fields at lateral strength"
    result("v1rf", f"{claim} 0.2", ours=listed(strong), source="0.82 (Go)")
    result("v1rf", f"{claim} 0.05", ours=listed(weak), source="0.04 (Go)")


def test_an_edge_mostly_activates_units_of_its_own_angle(result):
    shares = []
    for sim in trained():
        probes, units = np.nonzero(sim.test("Probes").act("V1") >= 0.5)
        apart = (orientations(fields(sim), PATCH)[0][units] - 45 * probes + 90) % 180 - 90
        shares.append((abs(apart) < 30).mean())
    assert min(shares) > 0.5
    claim = "Share of the units that an edge activates within 30° of it"
    result("v1rf", claim, ours=listed(shares), source="0.33 by chance")


def test_upright_bricks_give_upright_fields(result):
    project = open_project("v1rf").set({"turn": 0, "environments.Photographs.only": ["brick"]})
    shares = [shares_by_angle(Simulation(project, seed).run())[2] for seed in range(3)]
    assert min(shares) > 0.8
    result("v1rf", "Share of fields near the vertical after upright bricks", ours=listed(shares))
