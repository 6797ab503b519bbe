"""Classic Leabra's pools, soft clamps and decay, against the equations worked out by hand."""

import numpy as np
import pytest

from plusphase import Project, Simulation
from tests.support import leabra_reference as reference

DRIVE = np.random.default_rng(0).uniform(0.1, 1, 60)


def one_layer(pools=(1, 1), **leabra):
    """A layer of 20 by 3 whose only input is a soft clamp."""
    layer = {"size": [20, 3], "pools": list(pools), "role": "input", "clamp": "soft"}
    events = [{"Sheet": DRIVE.tolist()}, {"Sheet": [0] * 60}]
    settings = {"clamp_gain": 0.5, "min_cycles": 60} | leabra
    environment = {
        "kind": "patterns",
        "order": "sequential",
        "events": dict(zip("ab", events, strict=True)),
    }
    data = {"format": 1, "algorithm": "leabra", "layers": {"Sheet": layer}, "leabra": settings}
    return Simulation(Project("sheet", data | {"environments": {"Two": environment}}))


def settled(net, g_i):
    v_m = (net + 0.15 * (0.1 + g_i)) / (net + 0.1 + g_i)
    return reference.noisy_xx1(v_m - reference.THRESHOLD)


def inhibition(net, k, average=True):
    return reference.Layer(len(net), k, average, 0.6 if average else 0.25).inhibition(net)


def answer(sim):
    return sim.set(dt_vm=0.1, max_cycles=200, min_cycles=200).test().act("Sheet")[0]


def test_a_soft_clamp_is_input_that_inhibition_acts_on():
    net = DRIVE / 2
    np.testing.assert_allclose(answer(one_layer(k=9)), settled(net, inhibition(net, 9)), atol=1e-3)


def test_peak_inhibition_lies_between_the_mean_and_the_most_excited():
    net = DRIVE / 2
    g_i = inhibition(np.array([net.max(), net.mean()]), 1, average=False)
    np.testing.assert_allclose(answer(one_layer(kwta="peak")), settled(net, g_i), atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    "more", [{}, {"kwta": "basic"}, {"k": 8}, {"pool_spread": 1}, {"k_from_pattern": True}]
)
def test_each_pool_has_its_own_winners(more):
    sim = one_layer(pools=(1, 3), pool_k=4, **more).lesion_units("Sheet", [3, 21, 22])
    live = ~np.isin(np.arange(60), [3, 21, 22]).reshape(3, 20)
    nets = DRIVE.reshape(3, 20) / 2
    ks = (nets >= 0.25).sum(axis=1) if "k_from_pattern" in more else [4] * 3
    own = zip(nets, live, ks, strict=True)
    g_i = np.array([inhibition(net[alive], k, "kwta" not in more) for net, alive, k in own])
    least = inhibition(nets[live], 8) if "k" in more else g_i.max() * more.get("pool_spread", 0)
    wanted = settled(nets, np.maximum(g_i, least)[:, None]) * live
    np.testing.assert_allclose(answer(sim), wanted.ravel(), atol=1e-3)


@pytest.mark.parametrize(("key", "level"), [("act_decay", "trial"), ("phase_decay", "phase")])
@pytest.mark.parametrize("decay", [0, 0.5, 1])
def test_what_does_not_decay_is_where_the_next_phase_starts(key, level, decay):
    sim = one_layer(k=9, dt_net=0.25, **{key: decay}).step(level)
    before = sim.frame().values("Sheet", "net").copy()
    raw = DRIVE / 2 * (level == "phase")
    wanted = 0.75 * (1 - decay) * before + 0.25 * raw
    np.testing.assert_allclose(sim.step("cycle").frame().values("Sheet", "net"), wanted, atol=1e-6)
