"""The parameters of reward, dopamine and gates. A layer takes a part by `acts_as`."""

from collections.abc import Iterator, Mapping
from typing import Literal

from plusphase.project.params import Params, param

Part = Literal[
    "neurons",
    "reward",
    "dopamine",
    "prediction",
    "value",
    "acetylcholine",
    "go",
    "nogo",
    "gate",
    "memory",
    "release",
]
PREDICTING, ACTING, HOLDING = ("prediction", "value"), ("go", "nogo"), ("memory", "release")


def _heard(what: str) -> str | None:
    source: str | None = param(None, f"{what} Auto: the only one.", refers="layers")
    return source


class GangliaLayer(Params):
    """A layer's part in learning from reward and in gating. Other parts' keys lie idle."""

    acts_as: Part = param(
        "neurons",
        "dopamine is the reward less its prediction, or less the value of all to come. It teaches "
        "go and nogo, which open a gate. A gate loads a memory, or releases a pattern for a trial.",
        rebuilds=True,
    )
    answer_from: str | None = param(
        None,
        "For a reward: the target layer whose most active unit must be right, to earn the pattern.",
        refers="layers",
    )
    wrong_reward: float = param(0.0, "The reward for a wrong answer.", -100, 100)
    reward_from: str | None = _heard("For dopamine and acetylcholine: the reward layer.")
    prediction_from: str | None = _heard("For the same two: the prediction or value layer.")
    dopamine_from: str | None = _heard("The dopamine layer from which this one learns.")
    acetylcholine_from: str | None = _heard("For go and nogo: the acetylcholine layer.")
    gate_from: str | None = _heard("For go, nogo, memory and release: the gate layer.")
    prediction_min: float = param(0.01, "The least prediction. Go: RW.PredRange.Min.", -100, 100)
    prediction_max: float = param(0.99, "The most prediction. Go: RW.PredRange.Max.", -100, 100)
    discount: float = param(0.9, "What a value a trial later counts for. Go: TD.Discount.", 0, 1)
    salience: float = param(
        0.1, "A reward or prediction above this brings full acetylcholine. Go: CIN.RewThr.", 0, 100
    )
    burst_gain: float = param(
        1.0, "How strongly Go and NoGo learn from a rise of dopamine. Go: Matrix.BurstGain.", 0, 10
    )
    dip_gain: float = param(
        1.0, "How strongly Go and NoGo learn from a fall of dopamine. Go: Matrix.DipGain.", 0, 10
    )
    idle_inhibition: float = param(
        0.3, "Go and NoGo's inhibition for want of acetylcholine. Go: Matrix.OutAChInhib.", 0, 10
    )
    gate_gain: float = param(3.0, "The factor on a gate's input. Go: GPiGate.GeGain.", 0, 100)
    nogo_weight: float = param(1.0, "What NoGo counts for against Go. Go: GPiGate.NoGo.", 0, 10)
    gate_threshold: float = param(0.2, "A gate this active opens. Go: GPiGate.Thr.", 0.001, 1)
    gate_cycle: int = param(
        18,
        "The cycle of quarters 1 and 3, from 0, in which it does. Go: GPiGate.Cycle.",
        0,
        100_000,
    )
    loads: str | None = param(
        None, "For memory and release: the layer whose pattern a gate lets in.", refers="layers"
    )
    first_gate: int = param(0, "The gate unit of the first pool; the others follow.", 0, 1_000_000)
    hold_gain: float = param(0.8, "The input from a held 1. Go: PFCMaint.MaintGain.", 0, 10)
    hold_trials: int | None = param(
        None, "The longest hold. Auto: 50 in a memory, 1 in a release.", 1, 1_000_000
    )


class GangliaProjection(Params):
    """How a projection into a go or nogo layer learns."""

    trace: bool = param(
        True, "Into go and nogo: dopamine acts on a trace of earlier activity, not on the present."
    )
    trace_decay: float = param(1.0, "How far new activity wipes the trace. Go: Trace.Decay.", 0, 10)
    closed_share: float = param(
        0.7, "The size of the reversed trace under a closed gate. Go: Trace.NotGatedLR.", 0, 10
    )
    nogo_burst_share: float = param(
        0.1, "The factor on a burst at NoGo's reversed traces. Go: Trace.GateNoGoPosLR.", 0, 10
    )


def candidates(layers: Mapping[str, GangliaLayer], name: str, *kinds: str) -> list[str]:
    """The layer that one names by the first kind's `_from` key, or else all of these kinds."""
    given = getattr(layers[name], f"{kinds[0]}_from")
    return [given] if given else [each for each, own in layers.items() if own.acts_as in kinds]


def main_signals(layers: Mapping[str, GangliaLayer]) -> Iterator[tuple[str, str]]:
    """What makes dopamine, whom it teaches to act, and what a gate loads. More would be clutter."""
    for name, own in layers.items():
        sources = []
        if own.acts_as == "dopamine":
            sources = candidates(layers, name, "reward") + candidates(layers, name, *PREDICTING)
        elif own.acts_as in ACTING:
            sources = candidates(layers, name, "dopamine")
        elif own.acts_as in HOLDING:
            sources = [*candidates(layers, name, "gate"), own.loads or ""]
        yield from ((source, name) for source in sources if source in layers)
