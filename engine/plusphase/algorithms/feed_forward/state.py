"""The arrays of a feed-forward network, as its kernels see them."""

from typing import NamedTuple

from plusphase.arrays import Floats, Ints, Records, record_type

UNITS = ("logistic", "linear", "softmax", "threshold", "clipped")
LOGISTIC, LINEAR, SOFTMAX, THRESHOLD, CLIPPED = range(len(UNITS))

LAYER = record_type(ints="units free auto", floats="threshold lrate momentum decay reach pace")
"""The rates are the biases'. See `update.py` for `reach`, and for `pace`, which each trial sets."""
LINK = record_type(ints="auto", floats="lrate momentum decay density")
"""`auto` says that lrate is automatic. `density` is the share of senders that a receiver hears."""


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
