"""Noticing that the weights have grown without bound, and saying what to do about it."""

import math
from typing import Any

import numpy as np

from plusphase.arrays import Floats
from plusphase.compiled.jit import kernel
from plusphase.network.base import Network
from plusphase.network.weights import Weights
from plusphase.project.project import Project

BOUND = 10_000.0
"""Weights that learn stay near the size of the patterns, and these multiples are far beyond."""


class DivergenceWarning(RuntimeWarning):
    """A run stopped because its weights grew without bound."""


@kernel
def within(values: Floats, biases: Floats, bound: float) -> bool:
    """False for a value that is not a number, too."""
    limit, outside = np.float32(bound), False
    for place in range(len(values)):
        outside |= not abs(values[place]) <= limit
    for place in range(len(biases)):
        outside |= not abs(biases[place]) <= limit
    return not outside


def largest(*arrays: Floats) -> float:
    return max(float(max(each.max(initial=0), -each.min(initial=0))) for each in arrays)


def bound_from(weights: Weights) -> float:
    """The bound for a run that is given these weights: what the user set has not grown."""
    return max(BOUND, 10 * largest(weights.values, weights.bias))


def has_diverged(network: Network[Any], bound: float, patterns: Floats) -> bool:
    values, biases = network.weights.values, network.weights.bias
    if within(values, biases, bound):
        return False
    # An algorithm that declares a limit either keeps to it or counts, which is meant to grow.
    limited = any(map(math.isfinite, network.weight_limits))
    allowed = math.inf if limited else max(bound, BOUND * largest(patterns))
    return not within(values, biases, min(allowed, float(np.finfo(np.float32).max)))


def remedy(project: Project) -> str:
    """What to lower, by the names that `--set` takes."""
    rates: dict[tuple[str, float], str] = {}
    for path, each in project.parameters.items():
        table, *_, key = path.split(".") if "." in path else ("", path)
        # A projection's rate is the algorithm's own unless it differs.
        if table == project.spec.algorithm and key in ("lrate", "momentum") and each.value:
            name = f"{path.removeprefix(f'{table}.')} (it was {each.value:g})"
            rates.setdefault((key, each.value), name)
    return f"Lower {' or '.join(list(rates.values())[:4]) or 'the learning rate'}."


def diverged_runs_message(count: int, runs: int, advice: str) -> str:
    return (
        f"{count:,} of {runs:,} runs diverged: the weights grew without bound, so "
        f"{'it' if count == 1 else 'they'} stopped, and no mean includes "
        f"{'it' if count == 1 else 'them'}. {advice}"
    )
