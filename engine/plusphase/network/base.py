"""The base class of every algorithm's network."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Generic, Literal, Self, TypeVar, cast, get_args

import numpy as np
from numpy.typing import NDArray

from plusphase.arrays import Floats, Ints, aligned_zeros, padded, records
from plusphase.compiled.jit import kernel
from plusphase.errors import PlusphaseError, choose
from plusphase.network.clamping import MOST_PHASES, Treatment, by_phase, coded, usual_clamp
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
from plusphase.network.variables import ACT, TARG, Variable
from plusphase.network.weights import Weights
from plusphase.project.plugins import Algorithm
from plusphase.project.spec import Spec
from plusphase.project.structure import Clamp, Role

Rule = TypeVar("Rule", bound=Algorithm)


Feature = Literal["pools", "scales", "events_without_learning", "timing"]
KERNEL_FEATURES: tuple[Feature, ...] = ("pools", "events_without_learning")
"""What a kernel supports if it is made of the shared steps, and asks `learns` before it learns."""


class Network(Generic[Rule]):
    """Subclasses declare what they have, and override `advance` (compiled) or `run_phase`.

    The declarations below belong to each network. A class gives the usual ones, and its `__init__`
    may set others before it calls this one. All that changes must be in `weights` or in `state`,
    so that a network can be copied.
    """

    variables: Mapping[str, Variable] = {"act": ACT, "targ": TARG}
    """Each is a `unit_array`, but for those that `unit_values` works out."""
    side_by_side: tuple[str, ...] = ("act", "targ")
    """The variables that the network view shows together."""
    phases: tuple[str, ...] = ("answer", "learn")
    test_phases: int = 1
    """How many of the phases a test runs."""
    plus_phases: tuple[str, ...] = ()
    """The phases in which targets are clamped, unless a layer or an event says otherwise."""
    measures: tuple[str, ...] = ()
    """Numbers that it gives for each trial, such as the time taken to settle."""
    weight_limits: tuple[float, float] = (-math.inf, math.inf)
    gives_probabilities = False
    supports: tuple[Feature, ...] = ()
    """A project that needs any other feature is refused, and not run wrongly."""
    clamps: tuple[Clamp, ...] = ()
    """The clamps that it can give a layer in any phase, beside those that the role gives."""
    lead_in: int | None = 0
    """How many of the events before it can alter an event's answer. None: any number."""

    def __init__(self, spec: Spec, weights: Weights) -> None:
        self.spec = spec
        self.rule = cast(Rule, spec.rule)
        self.weights = weights
        self.layout = weights.layout
        self.state: dict[str, NDArray[Any]] = {"noise": np.zeros(1, np.uint64)}
        self._own_rates: list[Floats] = []
        wiring = weights.wiring
        if len(self.phases) > MOST_PHASES:
            raise PlusphaseError(f"{spec.algorithm}: a trial has at most {MOST_PHASES} phases.")
        if self.layout.pooled:
            self.require("pools", f"layers.{self.layout.pooled[0]}.pools")
        if wiring.scales is not None:
            self.require("scales", "projections")
        for name, variable in self.variables.items():
            if variable.learned:
                weights.learned_plane(name, variable.start)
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
            wiring.tiles,
        )

    def __repr__(self) -> str:
        layers = ", ".join(f"{name} ({each.count:,})" for name, each in self.layout.layers.items())
        return f"<{self.spec.algorithm} network: {layers}>"

    def require(self, feature: Feature, place: str) -> None:
        if feature not in self.supports:
            words = feature.replace("_", " ")
            raise PlusphaseError(f"{place}: {self.spec.algorithm} does not support {words}.")

    def _layer_record(self, name: str) -> dict[str, float]:
        # A statistic's own settings, such as another fm_hid, are in the spec but not the layout.
        layer, span = self.spec.layers.get(name, self.layout.layers[name]), self.layout.spans[name]
        clamps, pools = self._usual_clamps(name), math.prod(layer.pools)
        if layer.clamp:
            held = dict.fromkeys(layer.clamp_phases or self.phases, layer.clamp)
            clamps = dict.fromkeys(self.phases, "none")
            clamps |= self._checked_clamps(name, held, f"layers.{name}.clamp")
            self._checked_clamps(name, clamps, f"layers.{name}.clamp_phases")
        return {
            "clamps": coded(clamps, self.phases),
            "pools": pools,
            "pool_size": (span.stop - span.start) // pools,
            "start": span.start,
            "stop": padded(span.stop),
            "count": span.stop - span.start,
            "role": get_args(Role).index(self.layout.layers[name].role),
            "source": self.layout.spans[layer.copies].start if layer.copies else 0,
            "fm_hid": layer.fm_hid,
            "fm_prv": layer.fm_prv,
        }

    def _usual_clamps(self, name: str) -> dict[str, Clamp]:
        layer = self.layout.layers[name]
        return {phase: usual_clamp(layer, phase in self.plus_phases) for phase in self.phases}

    def _checked_clamps(
        self, name: str, wanted: Clamp | Mapping[str, Clamp], place: str
    ) -> dict[str, Clamp]:
        """A layer's clamps by phase, or an error if this network cannot give them."""
        try:
            layer = choose("layer", name, self.layout.layers)
            clamps, usual = by_phase(wanted, self.phases), self._usual_clamps(layer)
            for phase, clamp in clamps.items():
                if clamp != "none" and self.layout.layers[layer].role == "hidden":
                    raise PlusphaseError(f"{layer} is hidden, so it has no pattern to clamp.")
                if clamp != usual[phase] and clamp not in self.clamps:
                    raise PlusphaseError(
                        f'{self.spec.algorithm} cannot give {layer} the clamp "{clamp}" in its '
                        f"{phase} phase."
                    )
        except PlusphaseError as error:
            raise PlusphaseError(f"{place}: {error}") from None
        return clamps

    def treatment_table(self, treatments: Sequence[Treatment]) -> Ints | None:
        """Events' treatments as `Trials` holds them, or an error if they cannot be honoured."""
        if not treatments:
            return None
        rows: dict[int, list[int]] = {}
        for key, each in {id(each): each for each in treatments}.items():
            onsets = [each.onsets.get(name, 0) for name in self.layout.layers]
            timing = [max(onsets), each.cycles, each.keeps_activity]
            if any(timing):
                self.require("timing", "onsets, cycles and keep_activity")
            rows[key] = row = [0] * len(onsets) + onsets + timing + [each.learn]
            for name, wanted in each.clamps.items():
                clamps = self._checked_clamps(name, wanted, "an event's clamps")
                layer = choose("layer", name, self.layout.layers)
                row[self.layout.index(layer)] = coded(clamps, self.phases)
            if not each.learn:
                self.require("events_without_learning", "an event's treatment")
        return np.array([rows[id(each)] for each in treatments], np.int64)

    def unit_array(self, name: str) -> Floats:
        """A number for each unit, made on first use: in `weights` if learned, else in `state`."""
        if name in self.weights.learned:
            return self.weights.planes[name]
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
                self.check_weights(matrix, name, f"projections.{name}.weights")
                self.weights.assign(name, matrix)
        for name, layer in self.layout.layers.items():
            if layer.bias:
                self.weights.bias[self.layout.units(name)] = layer.bias
        self.weights_changed()

    def limits_of(self, projection: str) -> tuple[float, float]:
        """The least and most that a projection's weights can be, if some escape `weight_limits`."""
        return self.weight_limits

    def check_weights(self, values: Floats, projection: str, place: str = "") -> None:
        low, high = self.limits_of(self.weights.wiring.named(projection))
        place = place or projection
        if not (np.isfinite(values) & (values >= low) & (values <= high)).all():
            raise PlusphaseError(f"{place}: weights must be numbers from {low:g} to {high:g}.")

    def randomize(self, rng: np.random.Generator) -> None:
        """Draw random weights. They start as zeros."""

    def weights_changed(self) -> None:
        """The weights were set from outside: bring what is derived from them up to date."""

    def begin_epoch(self, epoch: int) -> None:
        """A training epoch starts, counted from 1: the place for schedules."""

    def learning_rates(self) -> list[Floats]:
        """The arrays from which it reads its learning rates, if a schedule may scale them."""
        return []

    def scale_rates(self, factor: float) -> None:
        """Set the learning rates to this multiple of those in the project."""
        rates = self.learning_rates()
        self._own_rates = self._own_rates or [each.copy() for each in rates]
        for scaled, own in zip(rates, self._own_rates, strict=True):
            scaled[:] = own * np.float32(factor)

    def continue_schedule(self, ahead: int) -> None:
        """Weights were loaded that have had this many more epochs than the run."""

    @property
    def epochs_ahead(self) -> int:
        """How far a schedule, if there is one, is ahead of the run."""
        return 0

    def unit_values(self) -> dict[str, Floats]:
        """A copy of each variable, as a flat array in the kernels' order."""
        targ = np.zeros_like(self.core.ext)
        for name in self.layout.named("target"):
            targ[self.layout.spans[name]] = self.core.ext[self.layout.spans[name]]
        arrays = {"targ": targ, "bias": self.weights.bias} | self.state
        arrays |= {name: self.weights.planes[name] for name in self.weights.learned}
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
def _begin_phase(core: Core, trials: Trials) -> None:
    begin_cycle(core, trials)


@kernel
def _end_phase(core: Core, trials: Trials, test_phases: int, stride: int) -> bool:
    if trials.cursor[PHASE] == test_phases - 1:
        record(trials, core.act)
    return end_cycle(trials, True, stride)
