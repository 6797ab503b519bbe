"""The numbers that units have, as an algorithm declares them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Variable:
    """A number that each unit has. The range is the usual one, for colour scales."""

    help: str
    low: float = 0.0
    high: float = 1.0
    learned: bool = False
    """Whether it lasts as weights do, as a running average must. Tests then share it and weights
    files keep it, so it may change only in a trial that learns. Otherwise it is per-trial state,
    of which a test has its own."""
    start: float = 0.0
    """A learned variable's value in a new network, and after loading a file that lacks it."""
    of_outcome: bool = False
    """Whether a stopped network shows it as the trial ended, and not as it stood at the guess."""


ACT = Variable("Activity now.")
TARG = Variable("The target pattern.")
BIAS = Variable("The bias weight.", -1, 1)
