"""Noise, adaptation and spikes.

Three potassium channels adapt a unit. Each follows

    g += adapt_rate·act·rise·(max − g) − g/tau

or, in a spiking unit, rises by rise·(max − g) at a spike and otherwise falls by g/tau. A spiking
unit fires when v_m passes the threshold, and rests at v_reset for its refractory cycles. Its
activity follows its rate, as a share of max_rate.
"""

import numpy as np

from plusphase.algorithms.xcal.state import Special, State
from plusphase.arrays import LANES, Floats
from plusphase.compiled.jit import step
from plusphase.compiled.noise import draw_gaussians, uniform
from plusphase.compiled.simd import Scalar, Vector, load, minimum, store, where
from plusphase.network.kernel_steps import Core, Record


@step
def draw_noise(core: Core, state: State, special: Special, index: int) -> None:
    layer, own = core.layers[index], state.layers[index]
    if own.uniform_noise:
        for unit in range(layer.start, layer.stop):
            special.jitter[unit] = np.float32(2 * uniform(core.noise) - 1)
    else:
        draw_gaussians(core.noise, special.jitter, layer.start, layer.stop)
    for unit in range(layer.start, layer.stop, LANES):
        store(
            special.jitter, unit, own.noise * load(special.jitter, unit) * load(state.alive, unit)
        )


@step
def adapt(special: Special, own: Record, unit: int, opening: Vector, closing: Vector) -> None:
    fast = _channel(
        special.g_fast, unit, opening * own.fast_rise, own.fast_max, closing * own.fast_dt
    )
    medium = _channel(
        special.g_medium, unit, opening * own.medium_rise, own.medium_max, closing * own.medium_dt
    )
    slow = _channel(
        special.g_slow, unit, opening * own.slow_rise, own.slow_max, closing * own.slow_dt
    )
    store(special.g_k, unit, fast + medium + slow)


@step
def _channel(values: Floats, unit: int, rise: Vector, most: Scalar, fall: Vector) -> Vector:
    g = load(values, unit)
    g += rise * (most - g) - where(g > 1e-20, fall * g, 0)
    store(values, unit, g)
    return g


@step
def is_refractory(special: Special, own: Record, unit: int) -> Vector:
    since = load(special.since_spike, unit)
    return (since > 0) & (since <= own.refractory)


@step
def spike_rate(special: Special, own: Record, unit: int, fires: Vector) -> Vector:
    """Note which units fire, and give each one's rate from its mean interval."""
    since, mean = load(special.since_spike, unit), load(special.interval, unit)
    # A long silence counts as an interval too, or the rate would never fall.
    counted = (fires & (since > 1)) | (~fires & (mean > 0) & (since > 1.2 * mean))
    at_once = (mean == 0) | (since < 0.8 * mean)
    mean = where(counted, where(at_once, since, mean + own.interval_dt * (since - mean)), mean)
    store(special.interval, unit, mean)
    store(special.since_spike, unit, where(fires, 1, where(since > 0, since + 1, 0)))
    store(special.spike, unit, where(fires, 1, 0))
    return where(mean > 0, minimum(own.least_interval / mean, 1), 0)
