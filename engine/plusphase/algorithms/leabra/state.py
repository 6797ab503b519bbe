"""The arrays that Leabra's kernel works on."""

from typing import NamedTuple

from plusphase.arrays import Bits, Floats, Ints, Records, record_type

BASIC, AVERAGE, PEAK, NO_INHIBITION = range(4)
MINUS = 0

LAYER = record_type(
    ints="kwta k k_from_pattern all_may_win lone_inhibition first_outgoing stop_outgoing "
    "table_first pool_k layer_inhibits by_net",
    floats="pt bias_share bias_lrate bias_threshold noise threshold gain e_excite e_leak "
    "e_inhibit v_rest g_leak dt_net dt_vm max_vm_step clamp_max send_threshold send_delta "
    "table_scale learn_threshold vm_min vm_max pool_spread clamp_gain trial_left phase_left",
)
"""`bias_share` is 1/(incoming connections). The table's fields place a layer's activation table."""

LINK = record_type(
    ints="whole_gain",
    floats="strength lrate hebb plus_share minus_share savg_cor least_mean wt_gain wt_offset",
)
"""`strength` is abs·rel/Σrel. The two shares select the error rule."""

PHASE_STATE = record_type(ints="clamp free k winners living", floats="g_i")
"""A layer in this phase: `k` scales what it sends, `winners` is k among the units left alive."""


class Rivals(NamedTuple):
    """Some units that inhibit each other: their input, which are alive, and which lead."""

    nets: Floats
    live: Bits
    top: Bits
    start: int
    stop: int


class Pools(NamedTuple):
    """Each unit's inhibition, and room for one pool as `Rivals`."""

    g_i: Floats
    nets: Floats
    live: Bits
    top: Bits


class State(NamedTuple):
    layers: Records
    links: Records
    outgoing: Ints
    """The links' numbers, sorted by sending layer."""
    now: Records
    activation: Floats
    """Each layer's noisy XX1, as rows of (value, slope)."""
    linear: Floats
    """The weights that learning works on. Units send through their contrast-enhanced form."""
    act_m: Floats
    act_p: Floats
    net: Floats
    v_m: Floats
    raw: Floats
    """The sum of all that has been sent in this phase."""
    sent: Floats
    """The activity that each unit's receivers have been told of."""
    work: Floats
    """Room for a number per unit, within one step."""
    top: Bits
    """The k most excited units of each layer."""
    scales: Floats | None
    """Each connection's factor, if a wiring pattern gives any."""
    pools: Pools | None
    """None, and so not compiled, unless some layer inhibits by pool."""
    min_cycles: int = 0
    max_cycles: int = 0
    settled: float = 0.0
    quiet: float = 0.0
