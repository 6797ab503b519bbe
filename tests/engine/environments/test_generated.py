import numpy as np
import pytest

import plusphase
from plusphase import PlusphaseError


def test_a_cloud_is_drawn_once_for_a_seed_unless_fresh():
    def epochs(name, seed):
        source, rng = (
            plusphase.load(name, seed).stage.evaluator.source("Points"),
            np.random.default_rng(0),
        )
        return [source(epoch, rng).patterns for epoch in (1, 2)]

    assert np.array_equal(*epochs("competitive", 0))
    assert not np.array_equal(epochs("competitive", 0)[0], epochs("competitive", 1)[0])
    assert not np.array_equal(*epochs("kohonen", 0))


def test_a_ring_is_filled_evenly():
    sim = plusphase.load("kohonen", data="RING", **{"environments.Points.points": 4000})
    squared = ((sim.events().pattern("Input") - 0.5) ** 2).sum(axis=1)
    assert np.quantile(squared, [0, 0.5, 1]) == pytest.approx([0.09, 0.17, 0.25], abs=0.005)


def test_cues_have_just_their_share_flipped_or_blank():
    events = plusphase.load("autoassociator", patterns=8, noise=0.2).events("Recall")
    assert ((events.pattern("Cue") != events.pattern("Memory")).sum(axis=1) == 20).all()
    cues = plusphase.load("autoassociator", missing=0.3).events().pattern("Cue")
    assert ((cues == 0.5) == (np.arange(100) < 30)).all()


def test_more_patterns_keep_the_earlier_ones():
    few, many = (plusphase.load("autoassociator", patterns=n).events() for n in (7, 9))
    assert np.array_equal(few.pattern("Memory"), many.pattern("Memory")[:7])
    assert many.names[4:6] == ["flag", "P6"]


@pytest.mark.parametrize("bits", [1, 2, 4])
def test_parity_follows_each_block_and_is_the_next_target(bits):
    events = plusphase.load("elman", **{"environments.Stream.bits": bits}).events()
    now, following = (events.pattern(layer).reshape(100, -1) for layer in ("Input", "Output"))
    assert np.array_equal(now[:, 1:], following[:, :-1])
    assert not (now.reshape(-1, bits + 1).sum(axis=1) % 2).any()
    assert 0.4 < now.mean() < 0.6
    seen = "".join(str(int(bit)) for bit in now[0, :bits])
    assert events.names[bits - 1] == f"{seen}→{int(now[0, bits])}"
    assert events.labels["next"][bits - 1 : bits + 1] == ["parity", "random"]


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("kohonen", {"data": "COLOURS", "environments.Points.shape": "ring"}, "ring needs 2"),
        ("elman", {"layers.Input.size": 2}, "a bit takes one unit"),
        ("autoassociator", {"patterns": 9999, "environments.Study.cues": 999}, "over the limit"),
        ("autoassociator", {"environments.Study.first": "Recall"}, "should be a table"),
        ("autoassociator", {"environments.Study.like": "Recall"}, "like: Recall"),
    ],
)
def test_mistakes_are_named(name, settings, message):
    with pytest.raises(PlusphaseError, match=message):
        plusphase.load(name, **settings)
