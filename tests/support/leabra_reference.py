"""Classic Leabra in plain float64 NumPy.

It is the oracle that the engine must agree with and the baseline that its speed is
stated against, so it is written to be read, and stays untuned.
"""

import time
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

E_EXCITE, E_LEAK, E_INHIBIT, G_LEAK = 1.0, 0.15, 0.15, 0.1
THRESHOLD, GAIN, NOISE_WIDTH = 0.25, 600.0, 0.005
DT_NET, DT_VM, MAX_VM_STEP = 0.7, 0.3, 0.025
CLAMP_MAX, SEND_THRESHOLD, SETTLED = 0.95, 0.1, 0.005
CONTRAST_GAIN, CONTRAST_OFFSET = 6.0, 1.25
BIAS_THRESHOLD, QUIET = 0.1, 0.01


def xx1(x: Array) -> Array:
    above = GAIN * np.maximum(x, 0.0)
    return above / (above + 1.0)


_GRID = np.arange(-30, 201) * 0.001
_SHIFTS = np.arange(-50, 51) * 0.001
_BLUR = np.exp(-((_SHIFTS / NOISE_WIDTH) ** 2))
_BLURRED = xx1(_GRID[:, None] + _SHIFTS) @ (_BLUR / _BLUR.sum())


def noisy_xx1(x: Array) -> Array:
    return np.where(x < _GRID[-1], np.interp(x, _GRID, _BLURRED, left=0.0), xx1(x))


def effective(linear: Array) -> Array:
    high = linear**CONTRAST_GAIN
    return high / (high + (CONTRAST_OFFSET * (1.0 - linear)) ** CONTRAST_GAIN)


def linear_from(weight: Array) -> Array:
    high = CONTRAST_OFFSET * weight ** (1.0 / CONTRAST_GAIN)
    return high / (high + (1.0 - weight) ** (1.0 / CONTRAST_GAIN))


@dataclass(eq=False)
class Layer:
    size: int
    k: int
    average_based: bool = True
    point: float = 0.6
    bias: Array = field(init=False)

    def __post_init__(self) -> None:
        self.bias = np.zeros(self.size)

    def inhibition(self, net: Array) -> float:
        """The kWTA conductance, from net input without the bias."""
        at_threshold = (net * (E_EXCITE - THRESHOLD) + G_LEAK * (E_LEAK - THRESHOLD)) / (
            THRESHOLD - E_INHIBIT
        )
        ranked = np.sort(at_threshold)[::-1]
        if self.average_based:
            upper, lower = ranked[: self.k].mean(), ranked[self.k :].mean()
        else:
            upper, lower = ranked[self.k - 1], ranked[self.k]
        return max(float(lower + self.point * (upper - lower)), 0.0)


@dataclass(eq=False)
class Projection:
    sender: Layer
    receiver: Layer
    weight: Array
    """Effective weights, [sender, receiver]."""
    rel: float = 1.0
    linear: Array = field(init=False)

    def __post_init__(self) -> None:
        self.linear = linear_from(self.weight)


Activity = dict[Layer, Array]


@dataclass
class Network:
    layers: list[Layer]
    projections: list[Projection] = field(default_factory=list)
    lrate: float = 0.01
    bias_lrate: float = 0.01
    hebb: float = 0.01
    savg_cor: float = 0.4
    min_cycles: int = 15
    max_cycles: int = 60
    cycles: int = 0

    def connect(self, sender: Layer, receiver: Layer, weight: Array, back: float = 0.0) -> None:
        """Add a projection and, with `back` as its relative scale, its mirror image."""
        self.projections.append(Projection(sender, receiver, weight))
        if back:
            self.projections.append(Projection(receiver, sender, weight.T.copy(), back))

    def settle(self, clamped: Activity) -> Activity:
        """One phase, from rest."""
        act = {layer: np.zeros(layer.size) for layer in self.layers}
        act |= {layer: np.minimum(pattern, CLAMP_MAX) for layer, pattern in clamped.items()}
        free = [layer for layer in self.layers if layer not in clamped]
        incoming = {layer: [p for p in self.projections if p.receiver is layer] for layer in free}
        net = {layer: np.zeros(layer.size) for layer in free}
        v_m = {layer: np.full(layer.size, E_LEAK) for layer in free}
        for cycle in range(self.max_cycles):
            sent = {layer: np.where(a > SEND_THRESHOLD, a, 0.0) for layer, a in act.items()}
            change = 0.0
            for layer in free:
                total_rel = sum(p.rel for p in incoming[layer])
                bias = layer.bias / sum(p.sender.size for p in incoming[layer])
                raw = bias + sum(
                    p.rel / total_rel / p.sender.k * (sent[p.sender] @ p.weight)
                    for p in incoming[layer]
                )
                net[layer] += DT_NET * (raw - net[layer])
                v = v_m[layer]
                current = (
                    net[layer] * (E_EXCITE - v)
                    + G_LEAK * (E_LEAK - v)
                    + layer.inhibition(net[layer] - bias) * (E_INHIBIT - v)
                )
                v += np.clip(DT_VM * current, -MAX_VM_STEP, MAX_VM_STEP)
                new = noisy_xx1(v - THRESHOLD)
                moved = new - act[layer] if new.mean() > QUIET else current
                change = max(change, float(np.abs(moved).max()))
                act[layer] = new
            self.cycles += 1
            if cycle >= self.min_cycles and change < SETTLED:
                break
        return act

    def learn(self, minus: Activity, plus: Activity) -> None:
        for p in self.projections:
            x, y, w = plus[p.sender], plus[p.receiver], p.linear
            if x.max() <= SEND_THRESHOLD:
                continue
            error = np.outer(x, y) - np.outer(minus[p.sender], minus[p.receiver])
            error *= np.where(error > 0.0, 1.0 - w, w)
            ceiling = 0.5 / (0.5 + self.savg_cor * (p.sender.k / p.sender.size - 0.5))
            hebbian = y * (ceiling * x[:, None] - w)
            step = self.lrate * (self.hebb * hebbian + (1.0 - self.hebb) * error)
            p.linear = np.clip(w + step, 0.0, 1.0)
            p.weight = effective(p.linear)
        for layer in self.layers:
            difference = plus[layer] - minus[layer]
            layer.bias += self.bias_lrate * difference * (np.abs(difference) >= BIAS_THRESHOLD)

    def train(self, inputs: Activity, targets: Activity) -> Activity:
        """One trial; returns the minus phase, which is what gets scored."""
        minus = self.settle(inputs)
        self.learn(minus, self.settle(inputs | targets))
        return minus


def workload(name: str, rng: np.random.Generator) -> tuple[Network, list[Layer], Layer]:
    """A network of the named shape, its input layers and its output layer."""
    if name == "lines":
        layers = [Layer(25, 9), Layer(25, 6), Layer(10, 2, False, 0.25)]
        links, n_inputs = [(0, 1), (1, 2)], 1
    elif name == "family":
        layers = [Layer(24, 1), Layer(12, 1), *(Layer(49, 12) for _ in range(4))]
        layers.append(Layer(24, 2, True, 0.7))
        links, n_inputs = [(0, 2), (1, 3), (2, 4), (3, 4), (4, 5), (5, 6)], 2
    elif name == "large":
        layers = [Layer(625, 94) for _ in range(5)]
        links, n_inputs = [(0, 1), (1, 2), (2, 3), (3, 4)], 1
    else:
        raise ValueError(name)
    network = Network(layers, max_cycles=40 if name == "lines" else 60)
    for i, j in links:
        weight = rng.uniform(0.25, 0.75, (layers[i].size, layers[j].size))
        network.connect(layers[i], layers[j], weight, back=float(i >= n_inputs))
    return network, layers[:n_inputs], layers[-1]


def time_trials(name: str, seconds: float) -> tuple[float, float]:
    """Microseconds and cycles per training trial, on random patterns."""
    rng = np.random.default_rng(0)
    network, inputs, output = workload(name, rng)

    def pattern(layer: Layer) -> Array:
        return (rng.permutation(layer.size) < layer.k).astype(np.float64)

    events = [({i: pattern(i) for i in inputs}, {output: pattern(output)}) for _ in range(35)]
    trials, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        network.train(*events[trials % len(events)])
        trials += 1
    return 1e6 * elapsed / trials, network.cycles / trials
