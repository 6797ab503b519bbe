"""The Leabra of emergent 7, against a plain float64 statement of its equations."""

import numpy as np
import pytest

from plusphase import Project, Simulation

pytestmark = pytest.mark.slow

ROWS = {"a": ([1, 1, 0, 0, 0, 0], [1, 0, 0, 0]), "b": ([0, 1, 0, 0, 1, 0], [0, 0, 1, 0])}
LINKS = {"Up": ("In", "Mid"), "On": ("Mid", "Out"), "Back": ("Out", "Mid")}
SIZES, K = {"In": 6, "Mid": 20, "Out": 4}, {"In": 2, "Mid": 5, "Out": 1}
USUAL = {"driven_by": "net", "threshold": 0.5, "gain": 100, "e_leak": 0.3, "e_inhibit": 0.25}
USUAL |= {"v_rest": 0.3, "max_vm_step": 1, "send_delta": 0, "wt_offset": 1, "lrate": 0.2}
USUAL |= {"hebb": 0.2, "bias_lrate": 0.1, "kwta": "basic", "send_threshold": 1e-6}
USUAL |= {"layers": {name: {"k": k} for name, k in K.items()}}
GRID, SHIFTS = np.arange(-30, 201) / 1000, np.arange(-50, 51) / 1000


def project(**settings):
    roles = {"In": "input", "Mid": "hidden", "Out": "target"}
    events = {name: {"In": row[0], "Out": row[1]} for name, row in ROWS.items()}
    data = {
        "format": 1,
        "algorithm": "ctleabra",
        "layers": {name: {"size": SIZES[name], "role": roles[name]} for name in SIZES},
        "projections": {
            n: {"from": a, "to": b, "feedback": n == "Back"} for n, (a, b) in LINKS.items()
        },
        "ctleabra": USUAL | settings,
        "environments": {"Two": {"kind": "patterns", "order": "sequential", "events": events}},
    }
    return Project("seven", data)


def xx1(x):
    return 1 - 1 / (100 * np.maximum(x, 0) + 1)


def rate(x):
    blur = np.exp(-((SHIFTS / 0.005) ** 2))
    table = xx1(GRID[:, None] + SHIFTS) @ blur / blur.sum()
    return np.where(x < 0.2, np.interp(x, GRID, table, left=0), xx1(x))


class Reference:
    def __init__(self, sim):
        self.own = sim.project.spec.rule
        self.sent = {name: sim.weights.matrix(name).astype(float) for name in LINKS}
        self.stable = dict(self.sent)
        self.linear = {n: 1 / (1 + (1 / w - 1) ** (1 / 6)) for n, w in self.sent.items()}
        self.avg_m, self.avg_l = self.each(0.15), self.each(0.15)
        self.bias, self.stable_bias = self.each(0), self.each(0)
        self.cos, self.feedback, self.mean = (dict.fromkeys(SIZES, 0) for _ in range(3))

    def each(self, value):
        return {name: np.full(size, value, float) for name, size in SIZES.items()}

    def trial(self, pattern, target):
        for name, m in self.avg_m.items():
            long, own = self.avg_l[name], self.own
            fall = own.avg_l_fall * (K[name] / SIZES[name] if own.avg_l_falls_by_k else 1)
            rises, gap = (m > 1e-6, m) if own.avg_l_adds else (m > long, m - long)
            long += np.where(rises, own.avg_l_rise * gap, fall * (m - long))
        act, net, v_m, seen = self.each(0), self.each(0), self.each(0.3), []
        act["In"] = 0.95 * np.array(pattern)
        for cycle in range(70):
            self.cycle = cycle
            act |= {"Out": 0.95 * np.array(target)} if cycle >= 50 else {}
            free = ("Mid", "Out") if cycle < 50 else ("Mid",)
            act = act | {name: self.move(name, act, net[name], v_m[name]) for name in free}
            self.mean = {name: each.mean() for name, each in act.items()}
            seen.append(dict(act))
        self.avg_m = {name: np.mean([each[name] for each in seen[30:]], 0) for name in SIZES}
        self.learn(seen[49], act)

    def move(self, name, act, net, v_m):
        own, links = self.own, {n: a for n, (a, b) in LINKS.items() if b == name}
        bias = self.mixed(self.stable_bias[name], self.bias[name])
        bias /= sum(SIZES[each] for each in links.values())
        raw = sum(self.sent[n] @ act[a] / K[a] for n, a in links.items()) / len(links)
        net += 0.7 * (raw + bias - net)
        self.feedback[name] += 0.7 * (0.5 * self.mean[name] - self.feedback[name])
        g_i = own.layer_inhibition * (max(net.mean() - 0.1, 0) + self.feedback[name])
        if own.kwta == "basic":
            upper, lower = np.sort(2 * (net - bias) - 0.08)[::-1][K[name] - 1 :][:2]
            g_i += max(lower + 0.25 * (upper - lower), 0)
        turns = (self.cycle - 30) / 20
        swing = -np.sin(2 * np.pi * turns) * (0 <= turns < 1)
        g_i *= 1 + swing * (own.wave_low if swing < 0 else own.wave_high)
        v_m += 0.3 * (net * (1 - v_m) + 0.1 * (0.3 - v_m) + g_i * (0.25 - v_m))
        goal = rate(np.where(v_m > 0.5, net - (g_i / 2 + 0.04), v_m - 0.5))
        return act[name] + 0.3 * (goal - act[name])

    def mixed(self, stable, learned):
        return self.own.stable_share * stable + (1 - self.own.stable_share) * learned

    def learn(self, minus, s):
        own, m = self.own, self.avg_m
        for name in SIZES:
            cos = minus[name] @ s[name] / np.linalg.norm(minus[name]) / np.linalg.norm(s[name])
            cos, before = np.clip(cos, 0.01, 0.99), self.cos[name]
            self.cos[name] = before + 0.01 * (cos - before) if before else cos
            self.bias[name] += 0.1 * (s[name] - m[name]) * (np.abs(s[name] - m[name]) >= 0.1)
        for name, (x, y) in LINKS.items():
            hebb = 0.2 * (1 - self.cos[y] * own.hebb_by_error)
            outcome = 0.9 * np.outer(s[y], s[x]) + 0.1 * np.outer(m[y], m[x])
            threshold = np.minimum(np.outer((1 - hebb) * m[y] + hebb * self.avg_l[y], m[x]), 1)
            change = 0.2 * np.where(outcome > threshold / 10, outcome - threshold, -9 * outcome)
            change *= (outcome >= 1e-4) & (np.maximum(s[x], m[x]) >= 0.01)
            change -= change.mean(axis=1, keepdims=True) * own.zero_sum
            w = self.linear[name]
            w += change * np.where(change > 0, 1 - w, w)
            self.sent[name] = self.mixed(self.stable[name], 1 / (1 + (1 / w - 1) ** 6))

    def consolidate(self):
        self.stable = {name: 1 / (1 + (1 / w - 1) ** 6) for name, w in self.linear.items()}
        self.sent = dict(self.stable)
        self.stable_bias = {name: each.copy() for name, each in self.bias.items()}


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"wave_low": 0.05, "wave_high": 0.1},
        {"stable_share": 0.8, "zero_sum": True, "hebb_by_error": True, "avg_l_falls_by_k": True},
        {"kwta": "none", "layer_inhibition": 1.5, "avg_l_adds": True},
    ],
)
def test_three_epochs_agree_with_the_reference(settings):
    sim = Simulation(project(**settings))
    reference, start = Reference(sim), sim.weights.matrix("On").copy()
    for name in "ababab":
        reference.trial(*ROWS[name])
        if name == "b":
            reference.consolidate()
        sim.step("trial")
        for link, weights in reference.sent.items():
            np.testing.assert_allclose(sim.weights.matrix(link), weights, atol=1e-3)
    np.testing.assert_allclose(sim.weights.biases("Out"), reference.bias["Out"], atol=1e-3)
    assert np.abs(sim.weights.matrix("On") - start).max() > 0.05


def test_idle_epochs_change_no_weight():
    sim = Simulation(project(idle_epochs=1))
    start = sim.weights.values.copy()
    np.testing.assert_allclose(sim.step("epoch").weights.values, start, atol=1e-5)
    assert np.abs(sim.step("epoch").weights.values - start).max() > 0.01
