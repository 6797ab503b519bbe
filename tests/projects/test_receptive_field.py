import numpy as np
import pytest

import plusphase
from plusphase.analysis.one_unit import tuning_curve
from plusphase.environments.stimuli import Stimulus
from tests.support.seeds import quick_and_slow, shown


def answers(layer, **settings):
    outcome = plusphase.load("receptive_field", **settings).test()
    return dict(zip(outcome.names, outcome.act(layer), strict=True))


def curve(layer, varied, **stimulus):
    values, outcome = tuning_curve(
        plusphase.load("receptive_field"), "Retina", Stimulus(**stimulus), varied
    )
    return values, outcome.act(layer)


@quick_and_slow
def test_centre_surround_cells_answer_their_own_spot(result):
    on, off = answers("On_centre"), answers("Off_centre")
    assert on["spot"] == off["dark_spot"] == pytest.approx(0.97, abs=0.005)
    assert on["dark_spot"] == off["spot"] == on["spot_aside"] == 0
    ours = shown([on[name][0] for name in ("spot", "dark_spot", "even_light")])
    result(
        "receptive_field", "The on-centre cell's answer to a spot/a dark spot/even light", ours=ours
    )


@pytest.mark.parametrize("layer", ["On_centre", "Off_centre", "Oriented"])
def test_even_light_cancels_only_while_inhibition_balances(layer):
    assert answers(layer)["even_light"] == pytest.approx(0, abs=1e-5)
    assert answers(layer, inhibition=0.5)["even_light"] == pytest.approx(0.5, abs=1e-5)


def test_a_spot_can_be_too_large():
    sizes, on = curve("On_centre", "size")
    assert 6 < sizes[on.argmax()] < 7.5
    assert on[-1] < 0.05


@quick_and_slow
def test_each_oriented_cell_is_tuned_to_its_angle_and_a_round_one_to_none(result):
    angles, oriented = curve("Oriented", "angle", shape="bar")
    peaks, flanks = [], []
    for cell, preferred in zip(oriented.T, (0, 45, 90, 135), strict=True):
        away = abs((angles - preferred + 90) % 180 - 90)
        assert away[cell.argmax()] == 0
        peaks.append(cell.max())
        flanks.append(cell[away >= 45].max())
    assert min(peaks) > 0.9
    assert max(flanks) < 0.11
    assert np.ptp(curve("On_centre", "angle", shape="bar")[1]) < 0.05
    claim = "Oriented cells: the least answer to a bar at their angle/the most from 45° away"
    result("receptive_field", claim, ours=shown([min(peaks), max(flanks)]))


def test_an_on_centre_cell_answers_just_inside_an_edge():
    places, on = curve("On_centre", "x", shape="edge", angle=90)
    assert 1 < places[on.argmax()] < 4
    assert on[places <= 0].max() < 1e-5
    assert on[-1] < 0.01
