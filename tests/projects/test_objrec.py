"""Invariant recognition, on three seeds. Go's figures are from the logs that it ships."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest

from plusphase import Simulation, open_project
from plusphase.analysis.fields import Responses
from plusphase.analysis.handwriting import on_retina
from plusphase.editing.editable_table import scene_of
from plusphase.environments.pictures import Eye

KNOWN = 18


@cache
def trained():
    return [Simulation(open_project("objrec"), seed).run() for seed in range(3)]


def listed(values, form=".1f"):
    return ", ".join(format(each, form) for each in values)


def errors_by_shape(sim):
    return np.array(list(sim.test("Shapes").groups["shape_err"].values()))


def test_the_shapes_are_all_choices_of_three_strokes_and_are_named_for_them():
    pictures = open_project("objrec").spec.environments["Shapes"].pictures
    assert set(pictures) == set(map("".join, combinations("TMBLCR", 3)))
    strokes = {
        (n, *s) for name, p in pictures.items() for n, s in zip(name, p.strokes, strict=True)
    }
    assert len(strokes) == len({each[1:] for each in strokes}) == 6


@pytest.mark.slow
def test_it_names_the_trained_shapes_anywhere_and_the_others_not(result):
    last = [sim.final["pct_err"] for sim in trained()]
    errors = np.array([errors_by_shape(sim) for sim in trained()])
    known, new = errors[:, :KNOWN].mean(axis=1), errors[:, KNOWN:].mean(axis=1)
    assert max(last) < 10
    assert known.max() < 5
    assert new.min() > 95
    result("objrec", "`pct_err` in the last epoch", ours=listed(last, ".0f"), source="3 (Go)")
    result("objrec", "Errors on the 18 trained shapes (%)", ours=listed(known), source="1.1 (Go)")
    result("objrec", "Errors on the other two (%)", ours=listed(new, ".0f"), source="100 (Go)")


@pytest.mark.slow
def test_it_is_more_selective_and_more_invariant_than_v4(result):
    found, shapes, peaks = [Responses.of(sim, "Shapes") for sim in trained()], {}, {}
    for layer in ("V4", "IT"):
        tunings = [each.tuning(layer, "Output")[:, :KNOWN] for each in found]
        tunings = [each[each.max(axis=1) > 0.1] for each in tunings]
        shapes[layer] = [np.median((t > t.max(axis=1)[:, None] / 10).sum(axis=1)) for t in tunings]
        peaks[layer] = [np.median(each.max(axis=1)) for each in tunings]
    assert min(shapes["V4"]) > 2 * max(shapes["IT"]) > 2
    assert min(peaks["IT"]) > 2 * max(peaks["V4"])
    ours = "; ".join(listed(each, ".0f") for each in shapes.values())
    claim = "Shapes that give a median unit a tenth of its best mean activity, in V4; IT"
    result("objrec", claim, ours=ours, source="fewer in IT")
    ours = "; ".join(listed(each, ".2f") for each in peaks.values())
    result("objrec", "That best mean, over all placements, in V4; IT", ours=ours)


@pytest.mark.slow
def test_new_shapes_carry_over_to_new_placements(result):
    taught = [sim.fork().set(new_epochs=10).run() for sim in trained()]
    for before, after in zip(trained(), taught, strict=True):
        frozen = (sim.weights.matrix("V1_to_V4") for sim in (before, after))
        assert np.array_equal(*frozen, equal_nan=True)
    right = [100 - sim.final["new_err"] for sim in taught]
    known = [errors_by_shape(sim)[:KNOWN].mean() for sim in taught]
    assert min(right) > 60
    assert max(known) < 8
    claim = "New shapes right anywhere, after training on 6% of placements (%)"
    result("objrec", claim, ours=listed(right, ".0f"), source="78 (Go)")
    result("objrec", "Errors on the first 18 after that (%)", ours=listed(known), source="2.9 (Go)")


@pytest.mark.slow
def test_it_names_shaky_drawings_of_any_size(result):
    rng, eye, shares = np.random.default_rng(0), Eye.of(scene_of(open_project("objrec"))), []
    names, drawings = [*eye.table.pictures][:KNOWN] * 10, []
    for name in names:
        ends = np.array(eye.table.pictures[name].strokes) + rng.normal(0, 0.02, (3, 2, 2))
        lines = np.array([np.linspace(*each, 12) for each in ends]) + rng.normal(
            0, 0.005, (3, 12, 2)
        )
        drawings.append(on_retina(eye, list(lines * rng.uniform(0.3, 1)), fit=True)["V1"])
    for sim in trained():
        said = sim.test({"V1": drawings}, score=False).act("Output").argmax(axis=1)
        shares.append(100 * np.mean(said == np.arange(len(names)) % KNOWN))
    assert min(shares) > 80
    result("objrec", "Shaky, model-made drawings named rightly (%)", ours=listed(shares, ".0f"))
