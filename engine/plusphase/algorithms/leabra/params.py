"""Leabra's parameters. The equations are in the files that use them, and in the manual."""

from typing import Any, Literal

from pydantic import model_validator

from plusphase.project.params import KeyedError, Params, param
from plusphase.project.plugins import Algorithm, WithExceptions


class KwtaLayer(Params):
    """What may differ from layer to layer: inhibition and the units' constants."""

    kwta: Literal["basic", "average", "peak", "none"] = param(
        "average",
        "Inhibition lies between the k-th and the next unit's (basic), between the means of the "
        "top k and of the rest (average), which lets the number of active units vary, or between "
        "the most excited unit's and the mean of all (peak).",
    )
    k: int | None = param(
        None,
        "How many units should be active. On auto, an input counts its pattern, a context follows "
        "the layer it copies, and other layers use pct.",
        1,
        1_000_000,
    )
    pct: float = param(0.25, "k as a share of the layer, rounded down, where k is auto.", 0, 1)
    k_from_pattern: bool | None = param(
        None, "Count k anew for each event, as its pattern's values of 0.5 or more."
    )
    pool_k: int | None = param(
        None,
        "How many units should be active in each pool, which then has its own inhibition. The "
        "whole layer also inhibits only if k is given. Auto: pools make no difference.",
        1,
        1_000_000,
    )
    pool_spread: float = param(
        0.0, "Each pool gets at least this share of the greatest inhibition in any.", 0, 1
    )
    pt: float | None = param(
        None, "Where inhibition lies, from the lower bound to the upper. Auto: 0.25 or 0.6.", 0, 1
    )
    all_may_win: bool = param(
        False,
        "Under average kWTA, k may be the whole layer, and the lower bound is then 0. A layer of "
        "one unit gets pt as its inhibition.",
    )
    bias_scale: float = param(1.0, "A factor on the bias's part in the net input.", 0, 100)
    bias_lrate: float = param(0.01, "The biases' learning rate.", 0, 1)
    bias_threshold: float = param(
        0.1, "Biases learn from phase differences of at least this.", 0, 1
    )
    noise: float = param(0.0, "The sd of Gaussian noise added to v_m in each cycle.", 0, 0.1)
    threshold: float = param(
        0.25, "θ, the membrane potential at which a unit starts to fire.", 0, 1
    )
    driven_by: Literal["v_m", "net"] = param(
        "v_m", "Whether activity follows v_m − θ, or how far net exceeds what holds v_m at θ."
    )
    gain: float = param(600.0, "The steepness of the activation function.", 1, 10_000)
    noise_width: float = param(
        0.005, "The width of the blur that softens the threshold.", 1e-4, 0.1
    )
    e_excite: float = param(1.0, "E_e, the excitatory reversal potential.", 0, 2)
    e_leak: float = param(0.15, "E_l, the leak reversal potential.", 0, 1)
    e_inhibit: float = param(0.15, "E_i, the inhibitory reversal potential.", 0, 1)
    v_rest: float = param(0.15, "The membrane potential at the start of a phase.", 0, 1)
    g_leak: float = param(0.1, "g_l, the leak conductance.", 0, 10)
    dt_net: float = param(0.7, "The rate at which net follows its input.", 0.001, 1)
    dt_vm: float = param(
        0.3, "The rate of the membrane potential; lower it if units ring.", 0.001, 1
    )
    max_vm_step: float = param(0.025, "The most that v_m moves in a cycle.", 0.001, 1)
    vm_min: float | None = param(None, "v_m is kept above this. Auto: no limit.", -10, 10)
    vm_max: float | None = param(None, "v_m is kept below this. Auto: no limit.", -10, 10)
    clamp_max: float = param(0.95, "The most activity that a clamped unit holds.", 0, 1)
    clamp_gain: float = param(0.2, "A soft clamp adds this times the pattern to net input.", 0, 100)
    act_decay: float = param(1.0, "The share of the way to rest between trials.", 0, 1)
    phase_decay: float = param(1.0, "The same between the minus and the plus phase.", 0, 1)
    send_threshold: float = param(0.1, "A unit this active or less sends nothing.", 0, 1)
    send_delta: float = param(
        0.005, "Smaller changes of activity are held back; 0 sends all.", 0, 0.1
    )


class LeabraLayer(KwtaLayer):
    learn_threshold: float = param(
        0.0, "A unit this active or less in both phases does not learn.", 0, 1
    )


class KwtaProjection(Params):
    """What may differ from projection to projection: scale, starting weights and learning."""

    lrate: float = param(0.01, "The learning rate.", 0, 1)
    rel: float = param(1.0, "Its strength relative to the layer's other projections.", 0, 100)
    abs: float = param(1.0, "A factor on its strength, whatever the others'.", 0, 100)
    wt_gain: float = param(6.0, "The weights' contrast enhancement; 1 is none.", 0.1, 12)
    wt_offset: float = param(1.25, "Above 1, only strong correlations give strong weights.", 0.1, 5)
    wt_mean: float = param(0.5, "The mean of the starting weights.", 0, 1, rebuilds=True)
    wt_spread: float = param(
        0.25, "Starting weights lie this far either side.", 0, 1, rebuilds=True
    )
    symmetric: bool = param(
        True, "Start with the same weights as the projection that runs back.", rebuilds=True
    )


class LeabraProjection(KwtaProjection):
    hebb: float = param(0.01, "Hebbian learning's share of each weight change.", 0, 1)
    error_rule: Literal["CHL", "GENEREC", "MIDPOINT"] = param(
        "CHL", "The error-driven term: x⁺y⁺ − x⁻y⁻, x⁻(y⁺ − y⁻) or ½(x⁺ + x⁻)(y⁺ − y⁻)."
    )
    savg_cor: float = param(0.4, "How far Hebbian weights are raised for a sparse sender.", 0, 1)
    least_mean: float | None = param(
        None,
        "It learns if the senders' mean plus-phase activity is at least this. Auto: if any sends.",
        0,
        1,
    )


class AnyLeabra(Algorithm):
    """What the parameters of the three Leabras share."""

    recurrent = True

    @model_validator(mode="after")
    def _threshold_is_reachable(self: Any) -> Any:
        for name in ("", *self.layers):  # no layer has the first name, so it gives the defaults
            layer = self.layer(name)
            if not layer.e_inhibit < layer.threshold < layer.e_excite:
                raise KeyedError(
                    f"layers.{name}.threshold" if name else "threshold",
                    f"should lie between e_inhibit ({layer.e_inhibit}) and e_excite "
                    f"({layer.e_excite}), not at {layer.threshold}.",
                )
        return self


class Leabra(
    LeabraLayer, LeabraProjection, AnyLeabra, WithExceptions[LeabraLayer, LeabraProjection]
):
    """Point neurons under kWTA inhibition, learning from error and from correlation."""

    network_path = "plusphase.algorithms.leabra.network:LeabraNetwork"
    per_layer = LeabraLayer
    per_projection = LeabraProjection

    min_cycles: int = param(15, "Cycles that a phase runs before it may count as settled.", 0, 1000)
    max_cycles: int = param(60, "The most cycles in a phase.", 1, 1000)
    settled: float = param(0.005, "A phase ends once no activity moves by this much.", 0, 1)
    quiet: float = param(
        0.01, "While a layer's mean activity is under this, its currents must settle instead.", 0, 1
    )
    layers: dict[str, LeabraLayer] = param({}, "Exceptions for layers.", refers="layers")
    projections: dict[str, LeabraProjection] = param(
        {}, "Exceptions for projections.", refers="projections"
    )
