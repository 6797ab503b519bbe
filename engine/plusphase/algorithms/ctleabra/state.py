"""The arrays that this kernel needs beside classic Leabra's."""

from typing import NamedTuple

from plusphase.arrays import Floats, Records, record_type

LAYER = record_type(
    ints="avg_l_adds avg_l_falls_by_k",
    floats="layer_inhibition ff_gain ff_offset fb_gain fb_rate avg_l_rise avg_l_fall cos_rate",
)
LINK = record_type(
    ints="hebb_by_error zero_sum", floats="avg_m_share slope_back least_product least_sender"
)
LAYER_STATE = record_type(floats="mean_act feedback")
CLOCK = record_type(ints="m_cycles s_cycles idle consolidates")
"""The cycles in each average so far, and what this epoch does."""


class Ct(NamedTuple):
    layers: Records
    links: Records
    now: Records
    clock: Records
    """One record."""
    stable: Floats
    """The weights as last consolidated."""
    new_bias: Floats
    """What each bias has learned since then."""
    wave: Floats
    """The factor on inhibition in each cycle."""
    avg_s: Floats
    avg_m: Floats
    avg_l: Floats
    mean_cos: Floats
    minus_cycles: int
    plus_cycles: int
    avg_m_from: int
    avg_s_from: int
    stable_share: float
