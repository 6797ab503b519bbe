"""The arrays that modern Leabra's kernel works on."""

from typing import NamedTuple

import numpy as np

from plusphase.arrays import Floats, Ints, Records, record_type

MINUS, PLUS = range(2)
XCAL, CHL_BCM, CHL_CPCA, DELTA, DELTA_BACK = range(5)
IN_NET, IN_V_M, IN_ACT = range(3)
NEVER = 2**62
ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)
TINY = np.float32(1e-14)
"""A floor under what decays for ever, since processors crawl on denormal numbers."""

LAYER = record_type(
    ints="first_outgoing stop_outgoing first_incoming stop_incoming special by_unit inhibited "
    "expected_fixed expected_jumps auto_hebb_by_error onset offset target_from "
    "expected_from_pattern noise_in uniform_noise fixed_noise adaptation spiking",
    floats="layer_inhibition ff_gain fb_gain fb_dt ff_offset ff_max_share "
    "pool_inhibition pool_ff_gain pool_fb_gain pool_fb_dt self_inhibition self_dt "
    "expected_activity expected_dt threshold gain g_excite g_leak g_inhibit "
    "e_excite e_leak e_inhibit v_rest vm_dt net_dt act_decay send_threshold send_delta "
    "threshold_per_g_i threshold_per_g_k threshold_of_leak "
    "foot_height foot_steepness ramp_start ramp_slope eased_gain easing "
    "clamp_min clamp_max soft_gain soft_rest "
    "noise g_adapt e_adapt adapt_rate fast_rise fast_max fast_dt medium_rise medium_max medium_dt "
    "slow_rise slow_max slow_dt v_reset refractory least_interval interval_dt "
    "avg_ss_dt avg_s_dt avg_m_dt avg_m_share avg_l_start avg_l_gain avg_l_min avg_l_dt "
    "avg_l_active auto_hebb_min "
    "bias_share bias_lrate bias_threshold hebb_per_avg_l avg_act_dt",
)
"""Each `_dt` is 1/`_tau`. `by_unit`: its units differ in inhibition. `inhibited`: it receives an
inhibitory projection. `target_from` is a layer's index, or −1."""

LINK = record_type(
    ints="rule auto_hebb minus_quarter normalize normalize_each momentum balance balance_early "
    "inhibitory rank whole_gain",
    floats="lrate error_gain hebb savg_cor slope_back least_product least_sender normalize_keep "
    "momentum_keep balance_high_gain balance_low_gain balance_from balance_high balance_low "
    "wt_gain wt_offset fan_in",
)
"""`rank` is its place among its receiver's links, and `fan_in` a receiver's mean connections."""

LAYER_STATE = record_type(
    ints="clamp held_for shown",
    floats="per_unit mean_net mean_act mean_act_m mean_act_p feedback g_i mean_cos hebb_share",
)
"""`held_for` counts the cycles for which a hard clamp has been the same. `per_unit` is one over
the units left alive. `hebb_share` is the factor on automatic Hebbian learning."""

TRIAL_STATE = record_type(ints="cycle updates")
"""`cycle` counts through both phases. `updates` counts trials since the weights were balanced."""


class Special(NamedTuple):
    """What only the special mechanisms need. Without them, the kernel is compiled without it."""

    g_synaptic: Floats
    g_self: Floats
    g_k: Floats
    g_fast: Floats
    g_medium: Floats
    g_slow: Floats
    jitter: Floats
    """Each unit's noise."""
    spike: Floats
    since_spike: Floats
    """1 in the cycle of a spike, and 0 until there has been one."""
    interval: Floats
    """The mean cycles between spikes, and 0 until there have been two."""
    pool_feedback: Floats
    """At each pool's first unit, as is the next."""
    pool_per_unit: Floats
    lanes: Floats
    """0 to 15."""
    norms: Floats
    """For each connection, under normalize_each: its largest change of late."""


class State(NamedTuple):
    layers: Records
    links: Records
    outgoing: Ints
    """The links' numbers, sorted by sending layer."""
    incoming: Ints
    strengths: Floats
    """[training or test, quarter, link]: abs·rel/Σrel."""
    now: Records
    trial: Records
    """One record."""
    scale: Floats
    """Each link's strength, over the number of senders expected to be active."""
    alive: Floats
    """1 for a unit, and 0 for a lesion or padding."""
    raw: Floats
    """[excitation or inhibition, unit]: the sum of all that has been sent."""
    sent: Floats
    """The activity that each unit's receivers have been told of."""
    work: Floats
    """Room for a number per unit, within one step."""
    goal: Floats
    """The activity that each unit is moving towards."""
    net: Floats
    g_i: Floats
    v_m: Floats
    act_learn: Floats
    """Activity as it would be without adaptation, noise and decay."""
    avg_ss: Floats
    avg_s: Floats
    avg_m: Floats
    quarters: Floats
    """[quarter, unit]: activity at the end of each. The last two are act_m and act_p."""
    hebb_rate: Floats
    """Each receiver's weight of Hebbian learning, where that is automatic."""
    avg_l: Floats
    avg_act: Floats
    mean_act_m: Floats
    mean_act_p: Floats
    mean_cos: Floats
    linear: Floats
    """The weights that learning works on. Units send through their contrast-enhanced form."""
    moment: Floats
    norm: Floats
    """For each row of weights: its largest change of late."""
    tilt: Floats
    """[rank, receiver]: weight balance scales increases by 1 + tilt and decreases by 1 − tilt."""
    minus_cycles: int
    plus_cycles: int
    input_lingers: bool
    by_quarter: bool
