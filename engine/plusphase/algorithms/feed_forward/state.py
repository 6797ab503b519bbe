"""The arrays of a feed-forward network, as its kernels see them."""

from typing import NamedTuple

from plusphase.arrays import Floats, Ints, Records, record_type

UNITS = ("logistic", "linear", "softmax", "threshold", "clipped")
LOGISTIC, LINEAR, SOFTMAX, THRESHOLD, CLIPPED = range(len(UNITS))

LAYER = record_type(ints="units free", floats="threshold lrate momentum decay")
"""The rates are the biases'."""
LINK = record_type(floats="lrate momentum decay")


class State(NamedTuple):
    layers: Records
    links: Records
    sequence: Ints
    """The free layers, each after all that send to it."""
    net: Floats
    delta: Floats
    slope: Floats
    """Σ x·δ for each weight, while a batch gathers it."""
    velocity: Floats
    """Each weight's last change."""
    bias_slope: Floats
    bias_velocity: Floats
    batch: bool
