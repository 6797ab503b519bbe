"""The network that an algorithm builds: its declarations, its state and its way to advance."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar, cast, get_args

import numpy as np
from numpy.typing import NDArray

from plusphase.arrays import Floats, aligned_zeros, records
from plusphase.compiled.jit import kernel
from plusphase.compiled.lanes import padded
from plusphase.errors import PlusphaseError
from plusphase.network.kernel_steps import (
    LAYER,
    PHASE,
    POSITION,
    Core,
    Trials,
    begin_cycle,
    end_cycle,
    record,
)
from plusphase.network.weights import Weights
from plusphase.project.plugins import Algorithm
from plusphase.project.spec import Role, Spec

Rule = TypeVar("Rule", bound=Algorithm)


@dataclass(frozen=True)
class Variable:
    """Something that each unit has. The range is the usual one, for colour scales."""

    help: str
    low: float = 0.0
    high: float = 1.0


ACT = Variable("Activity now.")
TARG = Variable("The target pattern.")
BIAS = Variable("The bias weight.", -1, 1)


class Network(Generic[Rule]):
    """Subclasses declare what they have, and override `advance` (compiled) or `run_phase`.

    All that changes must be in `weights` or in `state`, so that a network can be copied.
    """

    variables: ClassVar[dict[str, Variable]] = {"act": ACT, "targ": TARG}
    """Each has an array in `state`, but for those that `unit_values` works out."""
    side_by_side: ClassVar[tuple[str, ...]] = ("act", "targ")
    """The variables that together tell the story of a trial."""
    phases: ClassVar[tuple[str, ...]] = ("answer", "learn")
    test_phases: ClassVar[int] = 1
    """How many of the phases a test runs."""
    measures: ClassVar[tuple[str, ...]] = ()
    """Numbers that it gives for each trial, such as the time taken to settle."""
    weight_limits: ClassVar[tuple[float, float]] = (-math.inf, math.inf)
    gives_probabilities = False

    def __init__(self, spec: Spec, weights: Weights) -> None:
        self.spec = spec
        self.rule = cast(Rule, spec.rule)
        self.weights = weights
        self.layout = weights.layout
        self.state: dict[str, NDArray[Any]] = {"noise": np.zeros(1, np.uint64)}
        wiring = weights.wiring
        self.core = Core(
            records(LAYER, [self._layer_record(name) for name in self.layout.layers]),
            wiring.links,
            wiring.rows,
            wiring.receivers,
            weights.values,
            weights.bias,
            weights.live_units,
            weights.live_connections,
            self.unit_array("act"),
            self.unit_array("ext"),
            self.state["noise"],
        )

    def _layer_record(self, name: str) -> dict[str, float]:
        # A statistic's own settings, such as another fm_hid, are in the spec but not the layout.
        layer, span = self.spec.layers.get(name, self.layout.layers[name]), self.layout.spans[name]
        return {
            "start": span.start,
            "stop": padded(span.stop),
            "count": span.stop - span.start,
            "role": get_args(Role).index(self.layout.layers[name].role),
            "source": self.layout.spans[layer.copies].start if layer.copies else 0,
            "fm_hid": layer.fm_hid,
            "fm_prv": layer.fm_prv,
        }

    def unit_array(self, name: str) -> Floats:
        """The array in `state` that holds a number for each unit, made on first use."""
        if name not in self.state:
            self.state[name] = aligned_zeros(self.layout.width)
        return self.state[name]

    def carry_on_from(self, earlier: Self) -> None:
        """Take over the state of a network of the same structure, even in mid-trial."""
        for name, array in earlier.state.items():
            (self.state[name] if name in self.state else self.unit_array(name))[...] = array

    def initialize(self, rng: np.random.Generator) -> None:
        """Draw the starting weights, then put in those that the project spells out."""
        self.randomize(rng)
        for name, projection in self.layout.projections.items():
            if projection.weights:
                matrix = np.array(projection.weights, np.float32)
                self.check_weights(matrix, f"projections.{name}.weights")
                self.weights.assign(name, matrix)
        for name, layer in self.layout.layers.items():
            if layer.bias:
                self.weights.bias[self.layout.spans[name]] = layer.bias
        self.weights_changed()

    def check_weights(self, values: Floats, place: str) -> None:
        low, high = self.weight_limits
        if not (np.isfinite(values) & (values >= low) & (values <= high)).all():
            raise PlusphaseError(f"{place}: weights must be numbers from {low:g} to {high:g}.")

    def randomize(self, rng: np.random.Generator) -> None:
        """Draw random weights. They start as zeros."""

    def weights_changed(self) -> None:
        """The weights were set from outside: bring what is derived from them up to date."""

    def begin_epoch(self, epoch: int) -> None:
        """A training epoch starts, counted from 1: the place for schedules."""

    def continue_schedule(self, ahead: int) -> None:
        """Weights were loaded that have had this many more epochs than the run."""

    @property
    def epochs_ahead(self) -> int:
        """How far a schedule, if there is one, is ahead of the run."""
        return 0

    def unit_values(self) -> dict[str, Floats]:
        """A copy of each variable, as a flat array."""
        targ = np.zeros_like(self.core.ext)
        for name in self.layout.named("target"):
            targ[self.layout.spans[name]] = self.core.ext[self.layout.spans[name]]
        arrays = {"targ": targ, "bias": self.weights.bias} | self.state
        if "act_m" in arrays and "act_p" in arrays:
            arrays["act_dif"] = arrays["act_p"] - arrays["act_m"]
        return {
            name: arrays[name].copy() if name in arrays else np.zeros_like(targ)
            for name in self.variables
        }

    def advance(self, trials: Trials, stop: int, stride: int) -> None:
        """Run until trial `stop` of the pass, or for one cycle or phase if the stride says so."""
        while trials.cursor[POSITION] < stop:
            _begin_phase(self.core, trials)
            self.run_phase(int(trials.cursor[PHASE]), trials)
            if _end_phase(self.core, trials, self.test_phases, stride):
                return

    def run_phase(self, phase: int, trials: Trials) -> None:
        """One phase in plain NumPy. `act` is the answer once the test phases have run."""
        raise NotImplementedError


@kernel
def _begin_phase(net: Core, trials: Trials) -> None:
    begin_cycle(net, trials)


@kernel
def _end_phase(net: Core, trials: Trials, test_phases: int, stride: int) -> bool:
    if trials.cursor[PHASE] == test_phases - 1:
        record(trials, net.act)
    return end_cycle(trials, True, stride)
