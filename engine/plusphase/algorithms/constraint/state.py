"""The arrays and constants that constraint satisfaction's kernel takes."""

from typing import NamedTuple

from plusphase.arrays import Floats, Ints, Records, record_type

SIGMOID, BOLTZMANN, IAC, INVERSE_LOGISTIC, LINEAR, THRESHOLD_LINEAR = range(6)
MINUS, PLUS = range(2)
CLOCK, SAMPLE, SUMMED = range(3)
"""The counters: cycles of this settling, settlings of this phase, and cycles in `act_avg`."""

LAYER = record_type(
    ints="units averages_net soft_then_hard noisy_clamp gaussian_noise gaussian_start",
    floats="act_min act_max clip_min clip_max step gain temperature rest act_decay send_threshold "
    "threshold clamp_gain noise start start_spread trial_carry phase_carry bias_lrate",
)
"""`noise` is already multiplied by √step."""
LINK = record_type(ints="eliminates", floats="lrate momentum decay wt_min wt_max")


class State(NamedTuple):
    layers: Records
    links: Records
    annealing: Floats
    sharpening: Floats
    """These two are [layer, cycle]."""
    counters: Ints
    level: Floats
    """Activity as the last cycle left it, which outlasts the start of a trial."""
    act_m: Floats
    act_p: Floats
    act_avg: Floats
    net: Floats
    raw: Floats
    """The weighted sum of what is being sent."""
    sent: Floats
    change: Floats
    chance: Floats
    products: Floats
    """For each connection, the plus phases' summed products less the minus phases'."""
    bias_products: Floats
    last_change: Floats
    last_bias_change: Floats
    bias_momentum: float
    updates: int
    """0 for synchronous updating."""
    unit_count: int
    min_cycles: int
    max_cycles: int
    settled: float
    sample_from: int
    """Negative to learn from the last cycle only."""
    samples: int
    batch_size: int
