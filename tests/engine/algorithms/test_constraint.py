"""Constraint satisfaction against plain NumPy, and against exact Boltzmann probabilities."""

import itertools
import pickle
from dataclasses import replace

import numpy as np
import pytest

from plusphase import Project, Simulation
from plusphase.algorithms.constraint.network import factors
from plusphase.errors import PlusphaseError
from plusphase.network.clamping import Treatment

SIZES = {"In": 4, "Hidden": 19, "Out": 4}
ENDS = [("In", "Hidden"), ("Hidden", "Hidden"), ("Hidden", "Out"), ("Out", "Hidden")]
ENDS += [("Hidden", "In")]
EVENTS = {f"e{n}": {"In": row, "Out": row} for n, row in enumerate(np.eye(4).tolist())}


def network(seed=0, clamp=None, hidden=19, **rule):
    layers = {
        "In": {"size": 4, "role": "input"} | ({"clamp": clamp} if clamp else {}),
        "Hidden": {"size": hidden},
        "Out": {"size": 4, "role": "target"},
    }
    tables = {
        "format": 1,
        "algorithm": "constraint",
        "layers": layers,
        "projections": {f"{a}_{b}": {"from": a, "to": b} for a, b in ENDS},
        "environments": {"All": {"kind": "patterns", "events": EVENTS, "order": "sequential"}},
        "statistics": {"wrong": {"kind": "wrong_winner"}},
        "constraint": {"max_cycles": 12} | rule,
    }
    return Simulation(Project("encoder", tables), seed=seed)


def whole(sim):
    """All the weights as one [receiver, sender] matrix, where they exist, and the biases."""
    sizes = {name: layer.count for name, layer in sim.layout.layers.items()}
    parts = np.split(np.arange(sum(sizes.values())), np.cumsum([*sizes.values()]))
    spans = dict(zip(sizes, parts, strict=False))
    matrix = np.full((sum(sizes.values()),) * 2, np.nan)
    for name, each in sim.layout.projections.items():
        matrix[np.ix_(spans[each.receiver], spans[each.sender])] = sim.weights.matrix(name)
    biases = np.concatenate([sim.weights.biases(name) for name in sizes]).astype(float)
    return np.nan_to_num(matrix), ~np.isnan(matrix), biases


def settle(rule, w, bias, ext, hard, soft, act):
    """The activity after each cycle."""
    low, high, limits = rule.limits["act_min"], rule.act_max, rule.limits
    clip = limits["clip_min"], limits["clip_max"]
    act, slow, history = np.clip(np.where(hard, ext, act), *clip), 0, []
    for cycle in range(rule.max_cycles):
        gain = rule.gain * np.interp(cycle, *zip(*rule.sharpening or [(0, 1)], strict=True))
        sent = act * (act > limits["send_threshold"])
        net = w @ sent + bias + rule.clamp_gain * ext * soft
        slow = slow + rule.step * (net - slow)
        if rule.units == "iac":
            room = np.where(net > 0, high - act, act - low)
            new = act + rule.step * (net * room - rule.act_decay * (act - rule.rest))
        elif rule.units == "inverse_logistic":
            new = act + rule.step * (net - np.log((act - low) / (high - act)) / gain)
        elif rule.units == "sigmoid":
            new = low + (high - low) / (1 + np.exp(-gain * (slow, net)[rule.averaging == "act"]))
            new = act + rule.step * (new - act) if rule.averaging == "act" else new
        else:
            new = slow if rule.units == "linear" else np.maximum(slow - rule.threshold, 0)
        history.append(act := np.where(hard, act, np.clip(new, *clip)))
    return np.array(history)


@pytest.mark.parametrize(
    ("clamp", "settings"),
    [
        (None, {"sharpening": [[2, 0.5], [8, 3]], "momentum": 0.5, "bias_spread": 0.5}),
        ("soft", {"averaging": "act", "act_min": -1, "decay": 0.1, "phase_carry": 0.5}),
        ("soft", {"units": "iac", "clamp_gain": 4, "step": 0.1, "soft_then_hard": True}),
        (None, {"units": "inverse_logistic", "act_min": -1, "step": 0.05, "sample_from": 7}),
        (None, {"units": "linear", "decay": 0.1, "decay_kind": "elimination", "lrate": 0.02}),
        (None, {"units": "threshold_linear", "threshold": 0.1, "wt_min": -0.3, "wt_max": 0.4}),
        (None, {"clip_min": 0.05, "clip_max": 0.95, "batch_size": 0, "samples": 2}),
    ],
)
def test_an_epoch_matches_numpy(clamp, settings):
    sim = network(clamp=clamp, **settings)
    rule, (w, exists, bias) = sim.project.spec.rule, whole(sim)
    inputs, outputs = np.arange(27) < 4, np.arange(27) >= 23
    soft, start = inputs & (clamp == "soft"), rule.limits["start"]
    summed = bias_summed = last = last_bias = 0
    for number, row in enumerate(np.eye(4)):
        ext = np.concatenate([row, np.zeros(19), row])
        minus = settle(rule, w, bias, ext, inputs & ~soft, soft, start)
        hard = outputs | (inputs if rule.soft_then_hard else inputs & ~soft)
        carried = start + rule.phase_carry * (minus[-1] - start)
        plus = settle(rule, w, bias, ext, hard, soft, carried)
        minus, plus = (each[rule.sample_from or -1 :] for each in (minus, plus))
        summed = summed + (plus.T @ plus - minus.T @ minus) / len(plus)
        bias_summed = bias_summed + (plus - minus).mean(axis=0)
        if rule.batch_size or number == 3:
            shrink = 2 * w / (1 + w**2) ** 2 if rule.decay_kind == "elimination" else w
            last = summed - rule.decay * shrink + rule.momentum * last
            w = exists * np.clip(w + rule.lrate * last, rule.wt_min or -99, rule.wt_max or 99)
            last_bias = bias_summed + rule.momentum * last_bias
            bias, summed, bias_summed = bias + rule.lrate * last_bias, 0, 0
    before = whole(sim)[0]
    after, _, biases = whole(sim.run_trials(4))
    assert abs(after - before).max() > 1e-3
    assert np.allclose(after, w, atol=2e-5)
    assert np.allclose(biases, bias, atol=2e-5)
    assert np.array_equal(after, after.T)


@pytest.mark.parametrize(("low", "temperature"), [(0, 0.7), (-1, 2.5)])
def test_boltzmann_units_visit_states_with_their_exact_probabilities(low, temperature):
    """With the input clamped, the six free units have 64 states."""
    rule = {"act_min": low, "temperature": temperature, "wt_spread": 1.5, "bias_spread": 1}
    sim = network(hidden=2, units="boltzmann", update="asynchronous", max_cycles=15, **rule)
    w, _, bias = whole(sim)
    states = np.array([(1, 0, 0, 0, *free) for free in itertools.product((low, 1), repeat=6)])
    harmony = np.einsum("si,ij,sj->s", states, w, states) / 2 + states @ bias
    exact = np.exp(harmony / (temperature * (1 - low)))
    exact /= exact.sum()
    count, pattern = 20_000, [[1, 0, 0, 0]]
    events = type(sim.events()).of(sim.layout, ["e"] * count, {"In": pattern * count})
    outcome = sim.test(events)
    on = np.hstack([outcome.act("Hidden"), outcome.act("Out")]) > 0.5
    seen = np.bincount(on @ 2 ** np.arange(6)[::-1], minlength=64)
    assert ((seen - count * exact) ** 2 / (count * exact)).sum() < 104  # χ²(63), p = 0.001
    assert exact.max() > 4 / 64


def test_annealing_to_zero_ends_where_no_unit_would_change():
    cooled = {"annealing": [[0, 3], [20, 0]], "max_cycles": 60}
    sim = network(units="boltzmann", update="asynchronous", **cooled)
    w, _, bias = whole(sim)
    frames = sim.trace(sim.events(), 0)
    first, last = (np.concatenate([f.values(n) for n in SIZES]) for f in (frames[2], frames[-1]))
    assert np.array_equal(last[4:], (w @ last + bias > 0)[4:])
    assert not np.array_equal(first[4:], (w @ first + bias > 0)[4:])
    assert factors([(2, 1), (4, 0), (9, 5)], 6).tolist() == [1, 1, 1, 0.5, 0, 1]


@pytest.mark.parametrize(("kind", "sd"), [("gaussian", 1), ("uniform", 3**-0.5)])
def test_noise_and_starts_have_the_stated_spread(kind, sd):
    quiet = {"units": "linear", "wt_spread": 0, "hidden": 500}
    sim = network(noise=2, step=0.25, noise_kind=kind, annealing=[[0, 0.5]], **quiet)
    assert sim.test().act("Hidden").std() == pytest.approx(0.5 * sd, rel=0.06)
    sim = network(start_spread=0.05, start_kind=kind, step=0, **quiet | {"units": "iac"})
    assert sim.test().act("Hidden").std() == pytest.approx(0.05 * sd, rel=0.08)


@pytest.mark.parametrize(
    "rule",
    [
        {"max_cycles": 40, "settled": 0.01, "lrate": 0.5},
        {"units": "boltzmann", "update": "asynchronous", "max_cycles": 40, "sample_from": 10},
    ],
)
def test_both_kinds_of_machine_learn_the_encoder(rule):
    for seed in range(3):
        sim = network(seed, hidden=4, **rule).set({"training.epochs": 400}).run()
        assert sim.epoch_log["wrong"][:5].mean() > 1.5 > 0.8 > sim.epoch_log["wrong"][-50:].mean()


def test_settling_ends_early_once_nothing_moves():
    frames = (sim := network(max_cycles=500, settled=1e-3)).trace(sim.events(), 0)
    assert 5 < len(frames) < 200
    assert abs(frames[-1].values("Out") - frames[-2].values("Out")).max() < 1e-3


@pytest.mark.parametrize("clamp", ["hard", "soft"])
def test_a_late_pattern_only_delays_the_answer(clamp):
    sim = network(clamp=clamp, units="iac", clamp_gain=4)
    events = sim.events()
    late = replace(events, treatments=[Treatment(onsets={"In": 3})] * 4)
    prompt, delayed = ([f.values("Out") for f in sim.trace(each, 0)] for each in (events, late))
    assert np.array_equal(prompt, delayed[3:])
    assert np.ptp(prompt) > 0.01


def test_stepping_with_tests_and_copies_between_gives_what_running_gives(tmp_path):
    rule = {"update": "asynchronous", "noise": 0.1, "sample_from": 8, "samples": 2}
    rule |= {"trial_carry": 0.5, "momentum": 0.5, "layers": {"Hidden": {"units": "boltzmann"}}}
    ran, stepped = network(**rule), network(**rule)
    ran.run_trials(4)
    for cycle in range(4 * 2 * 24):
        stepped.step("cycle")
        if cycle % 50 == 20:
            stepped.test()
            stepped = pickle.loads(pickle.dumps(stepped))
    assert all(map(np.array_equal, whole(ran), whole(stepped)))
    ran.save_weights(tmp_path / "w.wts")
    (fresh := network(1, **rule)).load_weights(tmp_path / "w.wts")
    assert all(map(np.array_equal, whole(ran), whole(fresh)))


def test_lesioned_units_stay_silent_and_cut_connections_stay_cut():
    sim = network(units="iac", wt_min=0.1)
    sim.lesion_units("Hidden", [0, 17])
    sim.lesion("In_Hidden", share=0.5)
    sim.run_trials(8)
    assert not sim.test().act("Hidden")[:, [0, 17]].any()
    assert (sim.weights.matrix("In_Hidden") == 0).sum() == 38


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"sample_from": 12}, "less than max_cycles"),
        ({"layers": {"Out": {"act_min": 2}}}, "layers.Out.act_max"),
        ({"annealing": [[5, 1], [5, 0]]}, "should rise"),
        ({"units": "inverse_logistic", "clip_max": 1}, "inside their range"),
    ],
)
def test_impossible_settings_are_refused(rule, message):
    with pytest.raises(PlusphaseError, match=message):
        network(**rule)
