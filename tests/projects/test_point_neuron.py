"""The lesson's claims. Only the comparison of the two codes has noise."""

import numpy as np

import plusphase
from tests.support.seeds import also_quickly, by_cycle, quick_and_slow, shown


def spikes(**settings):
    return np.flatnonzero(by_cycle("point_neuron", "Neuron", "spike", **settings))


@quick_and_slow
def test_it_fires_only_while_excitation_outweighs_leak(result):
    assert len(usual := spikes()) == 18
    assert 10 < usual.min() < usual.max() < 162
    excited = [len(spikes(g_excite=g)) for g in (0.12, 0.13, 0.2, 0.4)]
    leaking = [len(spikes(g_leak=g)) for g in (0.7, 0.75)]
    assert (excited, leaking) == ([0, 5, 12, 21], [9, 0])
    assert (len(spikes(e_excite=0.8)), len(spikes(e_leak=0.4))) == (11, 20)
    claim = "Spikes at excitation 0.12/0.13/0.2/0.4"
    result("point_neuron", claim, ours=shown(excited), source="firing above 0.12")
    result("point_neuron", "Spikes at leak 0.7/0.75", ours=shown(leaking), source="none above 0.75")


@quick_and_slow
def test_intervals_lengthen_with_adaptation_and_are_even_without(result):
    intervals = np.diff(spikes(g_excite=0.13))
    assert intervals.tolist() == [28, 31, 33, 35]
    assert set(np.diff(spikes())) == {8, 9}
    assert set(np.diff(spikes(adaptation=False))) == {8}
    assert len(set(np.diff(spikes(g_excite=0.13, adaptation=False)))) == 1
    claim = "Intervals at excitation 0.13, with adaptation"
    result("point_neuron", claim, ours=shown(intervals), source="they lengthen")


@also_quickly
def test_the_rate_code_tracks_the_rate_of_spikes(seeds, result):
    found = plusphase.experiment(
        "point_neuron", "SpikeVsRate", runs=len(seeds), seed=seeds[0], jobs=1
    )
    spiking, coded = np.reshape([each.mean for each in found.means("rate")], (13, 2)).T
    correlation = np.corrcoef(spiking, coded)[0, 1]
    assert correlation > 0.96
    assert abs(spiking - coded)[3:].max() < 0.12
    claim = "The rate code against spikes over 13 excitations: correlation/widest gap"
    ours = shown([correlation, abs(spiking - coded).max()])
    result("point_neuron", claim, ours=ours, source="it tracks them")
