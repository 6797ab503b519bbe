"""Constraint satisfaction's parameters. The equations are in `settling.py` and `learning.py`."""

from itertools import pairwise
from typing import Literal, Self

from pydantic import model_validator

from plusphase.project.params import KeyedError, Params, param
from plusphase.project.plugins import Algorithm, WithExceptions

Units = Literal["sigmoid", "boltzmann", "iac", "inverse_logistic", "linear", "threshold_linear"]
Distribution = Literal["gaussian", "uniform"]
Schedule = list[tuple[int, float]]
UNBOUNDED = 1e20


class ConstraintLayer(Params):
    """What may differ from layer to layer: the units, their noise and their start."""

    units: Units = param(
        "sigmoid",
        "How activity follows the net input. sigmoid is the mean field of the random binary "
        "boltzmann unit, and iac is interactive activation and competition.",
    )
    act_min: float | None = param(None, "The lowest activity. Auto: −0.2 for iac, else 0.")
    act_max: float = param(1.0, "The highest activity.")
    clip_min: float | None = param(
        None,
        "Activity and hard clamps are kept above this. Auto: act_min, but 1% inside the range for "
        "inverse_logistic units, and no limit for linear ones.",
    )
    clip_max: float | None = param(None, "They are kept below this. Auto: likewise, by act_max.")
    step: float = param(0.2, "The share of the way that a graded unit moves in an update.", 0, 1)
    gain: float = param(1.0, "The steepness of the logistic function.", 0.001, 1000)
    temperature: float = param(1.0, "How randomly a boltzmann unit chooses.", 0, 1000)
    averaging: Literal["net", "act"] = param(
        "net", "Whether a sigmoid unit's net input moves gradually, or its activity does."
    )
    rest: float = param(-0.1, "The activity to which an iac unit decays.")
    act_decay: float = param(1.0, "How strongly an iac unit is drawn to rest.", 0, 100)
    send_threshold: float | None = param(
        None, "A unit sends only activity above this. Auto: 0 for iac, else all is sent."
    )
    threshold: float = param(0.0, "The net input at which a threshold_linear unit starts.")
    clamp_gain: float = param(1.0, "A soft clamp adds this times the pattern to the net input.")
    soft_then_hard: bool = param(False, "A soft clamp turns hard in the plus phase.")
    noise: float = param(
        0.0, "The sd, or if uniform the reach, of a graded unit's noise over 1/step cycles.", 0, 100
    )
    noise_kind: Distribution = param("gaussian", "The noise's distribution.")
    noisy_clamp: bool = param(False, "Units under a hard clamp get the noise too.")
    annealing: Schedule = param(
        [], "[cycle, factor] points, from cycle 0 and joined by lines, for temperature and noise."
    )
    sharpening: Schedule = param([], "[cycle, factor] points, likewise, for the gain.")
    start: float | None = param(
        None, "Activity before settling. Auto: rest for iac, else 0 or the nearest allowed."
    )
    start_spread: float = param(0.0, "The sd, or if uniform the reach, of that start.", 0, 100)
    start_kind: Distribution = param("uniform", "The start's distribution.")
    trial_carry: float = param(
        0.0, "The share of activity kept from the last trial of a sequence or epoch.", 0, 1
    )
    phase_carry: float = param(0.0, "The share of activity kept for the plus phase.", 0, 1)
    bias_lrate: float | None = param(None, "The biases' learning rate. Auto: lrate.", 0, 10)
    bias_mean: float = param(0.0, "The mean of the starting biases.", -100, 100, rebuilds=True)
    bias_spread: float = param(0.0, "They lie this far either side.", 0, 100, rebuilds=True)

    @property
    def limits(self) -> dict[str, float]:
        """The ranges, start and sending threshold, with each automatic value worked out."""
        iac = self.units == "iac"
        low, high = (-0.2 * iac if self.act_min is None else self.act_min), self.act_max
        margin = (high - low) / 100 if self.units == "inverse_logistic" else 0
        linear = self.units in ("linear", "threshold_linear")
        usual = {
            "act_min": low,
            "clip_min": -UNBOUNDED if linear else low + margin,
            "clip_max": UNBOUNDED if linear else high - margin,
            "start": self.rest if iac else 0,
            "send_threshold": 0 if iac else -2 * UNBOUNDED,
        }
        return {k: v if (own := getattr(self, k)) is None else own for k, v in usual.items()}


class ConstraintProjection(Params):
    """What may differ from projection to projection: starting weights and learning."""

    lrate: float = param(0.2, "The learning rate.", 0, 10)
    momentum: float = param(0.0, "The share of the last weight change that is added again.", 0, 1)
    decay: float = param(0.0, "Each update also takes lrate·decay·w from a weight.", 0, 1)
    decay_kind: Literal["simple", "elimination"] = param(
        "simple", "Elimination puts 2w/(1 + w²)² in place of w, which spares large weights."
    )
    wt_min: float | None = param(None, "Learning keeps weights above this. Auto: no limit.")
    wt_max: float | None = param(None, "Learning keeps weights below this. Auto: no limit.")
    wt_mean: float = param(0.0, "The mean of the starting weights.", -100, 100, rebuilds=True)
    wt_within: float | None = param(
        None,
        "That mean within a layer, where a negative one makes units compete. Auto: wt_mean.",
        -100,
        100,
        rebuilds=True,
    )
    wt_spread: float = param(
        0.5, "Starting weights lie this far either side.", 0, 100, rebuilds=True
    )
    symmetric: bool = param(
        True, "Start with the same weights as the projection that runs back.", rebuilds=True
    )


class Constraint(
    ConstraintLayer,
    ConstraintProjection,
    Algorithm,
    WithExceptions[ConstraintLayer, ConstraintProjection],
):
    """Units joined by signed weights, in any graph, that settle into a state which suits them."""

    network_path = "plusphase.algorithms.constraint.network:ConstraintNetwork"
    recurrent = True
    per_layer = ConstraintLayer
    per_projection = ConstraintProjection

    learning: Literal["contrastive", "none"] = param(
        "contrastive", "Learn from a minus and a plus phase, or only settle.", rebuilds=True
    )
    update: Literal["synchronous", "asynchronous"] = param(
        "synchronous",
        "Units change all at once, or one by one at random. Only the second gives boltzmann units "
        "the Boltzmann distribution.",
    )
    updates: int | None = param(
        None, "Units drawn in an asynchronous cycle. Auto: as many as there are.", 1, 1_000_000
    )
    min_cycles: int = param(5, "Cycles that a phase runs before it may count as settled.", 0, 1000)
    max_cycles: int = param(100, "The most cycles of settling.", 1, 10_000)
    settled: float = param(
        0.0, "Settling ends once no unit's drive is as large as this; 0 never ends it early.", 0, 1
    )
    sample_from: int | None = param(
        None,
        "Learn from the mean over the cycles after this many, and never end early. Auto: learn "
        "from the last cycle.",
        0,
        10_000,
    )
    samples: int = param(1, "How many times each phase settles afresh.", 1, 100)
    batch_size: int = param(
        1, "Trials whose changes are summed before weights move; 0 is the epoch.", 0, 1_000_000
    )
    layers: dict[str, ConstraintLayer] = param({}, "Exceptions for layers.", refers="layers")
    projections: dict[str, ConstraintProjection] = param(
        {}, "Exceptions for projections.", refers="projections"
    )

    @property
    def learns(self) -> bool:
        return self.learning != "none"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.sample_from is not None and self.sample_from >= self.max_cycles:
            raise KeyedError("sample_from", "this should be less than max_cycles.")
        for name in ("", *self.layers):
            _check_layer(self.layer(name), f"layers.{name}." if name else "")
        for name in ("", *self.projections):
            own, place = self.projection(name), f"projections.{name}." if name else ""
            if own.wt_min is not None and own.wt_max is not None and own.wt_min > own.wt_max:
                raise KeyedError(f"{place}wt_min", "this should not be above wt_max.")
        return self


def _check_layer(layer: ConstraintLayer, place: str) -> None:
    low, least, most = (layer.limits[key] for key in ("act_min", "clip_min", "clip_max"))
    if low >= layer.act_max:
        raise KeyedError(f"{place}act_max", "this should be above act_min.")
    if least >= most:
        raise KeyedError(f"{place}clip_max", "this should be above clip_min.")
    if layer.units == "inverse_logistic" and not low < least < most < layer.act_max:
        raise KeyedError(f"{place}clip_min", "these units must be clipped inside their range.")
    for key, points in (("annealing", layer.annealing), ("sharpening", layer.sharpening)):
        if any(before[0] >= after[0] for before, after in pairwise(points)):
            raise KeyedError(f"{place}{key}", "its cycles should rise from point to point.")
        if any(cycle < 0 or factor < 0 for cycle, factor in points):
            raise KeyedError(f"{place}{key}", "its cycles and factors cannot be negative.")
