"""Contrastive learning. ⟨ ⟩ is the mean over a phase's sampled cycles.

    Δw_ij = lrate·d_ij,   d_ij ← ⟨a_i·a_j⟩⁺ − ⟨a_i·a_j⟩⁻ − decay·w_ij + momentum·d_ij

A bias is a weight from a unit that is always 1, and does not decay. Both directions of a
connection get the same change, so symmetric weights stay symmetric.
"""

import numpy as np

from plusphase.algorithms.constraint.state import PLUS, State
from plusphase.arrays import LANES
from plusphase.compiled.jit import step
from plusphase.compiled.simd import load, load_mask, maximum, minimum, store, where
from plusphase.network.hebbian import add_products
from plusphase.network.kernel_steps import Core


@step
def sample(core: Core, state: State, phase: int) -> None:
    """Count the present state towards the next weight change."""
    sign = np.float32(1 if phase == PLUS else -1)
    for index in range(len(core.links)):
        if state.links[index].lrate:
            add_products(core, core.links[index], sign, core.act, core.act, state.products)
    for unit in range(0, len(core.act), LANES):
        summed = load(state.bias_products, unit) + sign * load(core.act, unit)
        store(state.bias_products, unit, summed)


@step
def change_weights(core: Core, state: State) -> None:
    cycles = 1 if state.sample_from < 0 else state.max_cycles - state.sample_from
    count = cycles * state.samples
    for index in range(len(core.links)):
        link, own = core.links[index], state.links[index]
        if not own.lrate:
            continue
        stop = core.rows[link.first_row + core.layers[link.sender].count]
        for place in range(core.rows[link.first_row], stop, LANES):
            shrink = weight = load(core.weights, place)
            if own.eliminates:
                shrink = 2 * weight / ((1 + weight * weight) * (1 + weight * weight))
            change = load(state.products, place) / count - own.decay * shrink
            change += own.momentum * load(state.last_change, place)
            weight = minimum(maximum(weight + own.lrate * change, own.wt_min), own.wt_max)
            store(core.weights, place, where(load_mask(core.live_connections, place), weight, 0))
            store(state.last_change, place, change)
            store(state.products, place, 0)
    for index in range(len(core.layers)):
        for unit in range(core.layers[index].start, core.layers[index].stop, LANES):
            change = load(state.bias_products, unit) / count
            change += state.bias_momentum * load(state.last_bias_change, unit)
            store(core.bias, unit, load(core.bias, unit) + state.layers[index].bias_lrate * change)
            store(state.last_bias_change, unit, change)
            store(state.bias_products, unit, 0)
