"""The lesson's claims. Only the comparison of the two codes has noise."""

import numpy as np
import pytest

import plusphase
from tests.support.seeds import BLOCKS, by_cycle


def spikes(**settings):
    return np.flatnonzero(by_cycle("point_neuron", "Neuron", "spike", **settings))


def test_it_fires_only_while_excitation_outweighs_leak():
    assert len(usual := spikes()) == 18
    assert 10 < usual.min() < usual.max() < 162
    assert [len(spikes(g_excite=g)) for g in (0.12, 0.13, 0.2, 0.4)] == [0, 5, 12, 21]
    assert [len(spikes(g_leak=g)) for g in (0.7, 0.75)] == [9, 0]
    assert (len(spikes(e_excite=0.8)), len(spikes(e_leak=0.4))) == (11, 20)


def test_intervals_lengthen_with_adaptation_and_are_even_without():
    assert np.diff(spikes(g_excite=0.13)).tolist() == [28, 31, 33, 35]
    assert set(np.diff(spikes())) == {8, 9}
    assert set(np.diff(spikes(adaptation=False))) == {8}
    assert len(set(np.diff(spikes(g_excite=0.13, adaptation=False)))) == 1


@pytest.mark.parametrize("seeds", BLOCKS)
def test_the_rate_code_tracks_the_rate_of_spikes(seeds):
    found = plusphase.experiment(
        "point_neuron", "SpikeVsRate", runs=len(seeds), seed=seeds[0], jobs=1
    )
    spiking, coded = np.reshape([each.mean for each in found.means("rate")], (13, 2)).T
    assert np.corrcoef(spiking, coded)[0, 1] > 0.96
    assert abs(spiking - coded)[3:].max() < 0.12
