"""The arrays of reward, dopamine and gates."""

from typing import NamedTuple

from plusphase.arrays import Floats, Ints, Records, record_type

NEURONS, REWARD, DOPAMINE, PREDICTION, VALUE, ACETYLCHOLINE = range(6)
GO, NOGO, GATE, MEMORY, RELEASE = range(6, 11)

PART = record_type(
    ints="kind computed answer reward prediction dopamine acetylcholine loads gate_cycle most_age",
    floats="wrong_reward prediction_min prediction_max discount salience burst_gain dip_gain "
    "idle_inhibition gate_threshold",
)
"""One for each layer. `computed`: a formula gives its one unit's activity. From `answer` to `loads`
each is a layer's index, or −1."""

TAUGHT = record_type(ints="number trace", floats="lrate trace_decay closed_share nogo_burst_share")
"""One for each link that learns from dopamine."""


class Ganglia(NamedTuple):
    """In a network without these parts it is None, and the kernel is compiled without them."""

    parts: Records
    links: Records
    gate_of: Ints
    """Each unit's gate, as a unit, or −1."""
    gate: Floats
    """The activity with which each unit's gate last opened in this trial, or 0."""
    age: Floats
    """0 where nothing is held. An open gate makes it 1, and each chance to load adds 1."""
    before: Floats
    """Activity at the end of the trial before."""
    salient: Floats
    """At an acetylcholine unit: the larger of the reward and its prediction, a cycle ago."""
    trace: Floats
    """The sum of the traces that each unit's connections have."""
    traces: Floats
    """For each connection, as is the next."""
    pending: Floats
    """The change that the second quarter asked for, which waits for the trial's end."""
    dopamine_layer: int
    reward_layer: int
    """Those that the measures report, or −1."""
