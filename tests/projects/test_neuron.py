import numpy as np
import pytest

import plusphase
from plusphase.analysis.one_unit import angle_between, length, plane_of, turned
from tests.support.seeds import SEEDS, quick_and_slow, shown

INPUT = np.array([0.5, 0.1, 0.7])


def output(sim, x=INPUT):
    return float(sim.probe({"Input": x}).values("Neuron")[0])


@quick_and_slow
def test_the_weighted_sum(result):
    examples = "EQUAL", "UNEQUAL", "INHIBITORY"
    sums = [plusphase.load("neuron", example=e).run().test().act("Neuron")[0, 0] for e in examples]
    assert sums == pytest.approx([1.3, 3.1, -0.1], abs=1e-6)
    claim = f"The sum of the inputs 0.5, 0.1 and 0.7 under the weights {'/'.join(examples)}"
    result("neuron", claim, ours=shown(sums))


def test_the_response_peaks_when_input_and_weights_align():
    sim, angles = plusphase.load("neuron"), np.arange(-180, 180, 15)
    for seed in SEEDS:
        x, w = np.random.default_rng(seed).normal(size=(2, 3))
        for sender, value in enumerate(w):
            sim.set_weight("Weights", sender, 0, value)
        inputs = [turned(x, w, plane_of(w, x), angle) for angle in angles]
        outputs = np.array([output(sim, each) for each in inputs])
        assert [angle_between(each, w) for each in inputs] == pytest.approx(abs(angles), abs=1e-4)
        assert angles[outputs.argmax()] == 0
        assert outputs == pytest.approx(
            length(x) * length(w) * np.cos(np.radians(angles)), abs=1e-5
        )


def test_a_high_threshold_makes_a_choosy_detector():
    sim = plusphase.load("neuron", units="threshold", threshold=1.4)
    assert output(sim) == 0
    assert output(sim, np.full(3, length(INPUT) / np.sqrt(3))) == 1
