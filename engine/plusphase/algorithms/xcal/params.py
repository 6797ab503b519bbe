"""Modern Leabra's parameters. The equations are in the files that use them, and in the manual."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from plusphase.algorithms.leabra.params import AnyLeabra
from plusphase.algorithms.xcal.ganglia.params import GangliaLayer, GangliaProjection, main_signals
from plusphase.project.params import Params, param
from plusphase.project.plugins import WithExceptions

if TYPE_CHECKING:
    from plusphase.project.spec import Spec

MOST_CYCLES = 100_000
Quarters = Annotated[list[Annotated[float, Field(ge=0, le=100)]], Field(min_length=4, max_length=4)]


def _go(name: str, default: Any, help: str, *limits: float, **marks: Any) -> Any:
    """A parameter whose help ends with its name in Go emergent."""
    return param(default, f"{help} Go: {name}.", *limits, **marks)


def _tau(name: str, default: float, what: str) -> Any:
    return _go(name, default, f"The time constant of {what}.", 1, 1_000_000)


class Inhibition(Params):
    """FFFB inhibition, and the activity that a layer is expected to have."""

    layer_inhibition: float = _go(
        "Inhib.Layer.Gi", 1.8, "Inhibition across the layer: more leaves fewer on; 0 is off.", 0, 20
    )
    ff_gain: float = _go("Inhib.Layer.FF", 1.0, "Inhibition from the mean net input.", 0, 10)
    fb_gain: float = _go("Inhib.Layer.FB", 1.0, "Inhibition from the mean activity.", 0, 10)
    fb_tau: float = _tau("Inhib.Layer.FBTau", 1.4, "feedback inhibition, in cycles")
    ff_offset: float = _go("FF0", 0.1, "Net input up to this brings no inhibition.", 0, 1)
    ff_max_share: float = _go(
        "MaxVsAvg", 0.0, "How far inhibition goes by the largest net input, not the mean.", 0, 1
    )
    pool_inhibition: float = _go(
        "Inhib.Pool.Gi", 0.0, "Inhibition in each pool, where above the layer's; 0 is off.", 0, 20
    )
    pool_ff_gain: float = _go("Inhib.Pool.FF", 1.0, "ff_gain in a pool.", 0, 10)
    pool_fb_gain: float = _go("Inhib.Pool.FB", 1.0, "fb_gain in a pool.", 0, 10)
    pool_fb_tau: float = _tau("Inhib.Pool.FBTau", 1.4, "a pool's feedback inhibition, in cycles")
    self_inhibition: float = _go("Inhib.Self.Gi", 0.0, "Inhibition of a unit by itself.", 0, 10)
    self_tau: float = _tau("Inhib.Self.Tau", 1.4, "self-inhibition, in cycles")
    expected_activity: float = _go(
        "Inhib.ActAvg.Init",
        0.15,
        "The mean activity that is expected at first. What the layer sends is divided by it.",
        0.0001,
        1,
    )
    expected_fixed: bool = _go(
        "Inhib.ActAvg.Fixed", False, "Keep that expectation, and do not follow the real activity."
    )
    expected_from_pattern: bool = param(
        False, "Expect each event's own pattern, so that a few active units drive as much as many."
    )
    expected_tau: float = _tau("Inhib.ActAvg.Tau", 100.0, "the expected activity, in trials")
    expected_jumps: bool = _go(
        "Inhib.ActAvg.UseFirst", True, "The first trial moves the expectation half of the way."
    )


class Neuron(Params):
    """The point neuron, and how a pattern holds it."""

    threshold: float = _go("Act.XX1.Thr", 0.5, "θ, the potential at which a unit fires.", 0, 1)
    gain: float = _go("Act.XX1.Gain", 100.0, "The steepness of the rate code.", 1, 10_000)
    noise_width: float = _go(
        "Act.XX1.NVar", 0.005, "The width of the blur that softens the threshold.", 1e-4, 0.1
    )
    g_excite: float = _go("Act.Gbar.E", 1.0, "The most excitatory conductance.", 0, 10)
    g_leak: float = _go("Act.Gbar.L", 0.1, "The leak conductance.", 0, 10)
    g_inhibit: float = _go("Act.Gbar.I", 1.0, "The factor on inhibitory conductance.", 0, 10)
    e_excite: float = _go("Act.Erev.E", 1.0, "The excitatory reversal potential.", 0, 2)
    e_leak: float = _go("Act.Erev.L", 0.3, "The leak reversal potential.", 0, 1)
    e_inhibit: float = _go("Act.Erev.I", 0.25, "The inhibitory reversal potential.", 0, 1)
    v_rest: float = _go("Act.Init.Vm", 0.4, "The potential from which a unit starts.", 0, 1)
    vm_tau: float = _tau("Act.Dt.VmTau", 3.3, "the potential and the activity, in cycles")
    net_tau: float = _tau("Act.Dt.GTau", 1.4, "synaptic input, in cycles")
    act_decay: float = _go(
        "Act.Init.Decay", 1.0, "How far activity returns to rest between trials.", 0, 1
    )
    send_threshold: float = _go(
        "Act.OptThresh.Send", 0.1, "A unit this active or less sends nothing.", 0, 1
    )
    send_delta: float = _go(
        "Act.OptThresh.Delta", 0.005, "Smaller changes of activity are held back.", 0, 0.1
    )
    clamp_min: float = _go("Act.Clamp.Range.Min", 0.0, "A hard clamp's least activity.", -1, 1)
    clamp_max: float = _go("Act.Clamp.Range.Max", 0.95, "A hard clamp's most activity.", 0, 1)
    clamp_gain: float = _go("Act.Clamp.Gain", 0.2, "A soft clamp's input for a 1.", 0, 10)
    clamp_share: float | None = _go(
        "Act.Clamp.AvgGain, with Avg",
        None,
        "A soft clamp's share in a mean with the other input. On auto it is added.",
        0,
        1,
    )
    onset: int = param(0, "The cycle of the trial from which its pattern is shown.", 0, MOST_CYCLES)
    offset: int | None = param(
        None, "The cycle from which its pattern is hidden again. Auto: never.", 0, MOST_CYCLES
    )
    target_from: str | None = param(
        None,
        "A layer whose activity after the minus phase takes the place of this one's pattern.",
        refers="layers",
    )


class Channels(Params):
    """Noise, adaptation and spikes, all of which are off by default."""

    noise: float = _go("Act.Noise.Var", 0.0, "The noise's sd, or its reach if uniform.", 0, 1)
    noise_in: Literal["net", "v_m", "act"] = _go("Act.Noise.Type", "net", "What noise is added to.")
    noise_shape: Literal["gaussian", "uniform"] = _go(
        "Act.Noise.Dist", "gaussian", "The noise's distribution."
    )
    noise_every: Literal["cycle", "trial"] = _go(
        "Act.Noise.Fixed", "cycle", "How often the noise is drawn anew."
    )
    adaptation: bool = _go("Act.KNa.On", False, "Firing opens potassium channels that slow it.")
    g_adapt: float = _go("Act.Gbar.K", 1.0, "The factor on their conductance.", 0, 10)
    e_adapt: float = _go("Act.Erev.K", 0.25, "Their reversal potential.", 0, 1)
    adapt_rate: float = _go("Act.KNa.Rate", 0.8, "Spikes a cycle that activity 1 counts as.", 0, 1)
    fast_rise: float = _go("Act.KNa.Fast.Rise", 0.05, "How far a spike opens the fast one.", 0, 1)
    fast_max: float = _go("Act.KNa.Fast.Max", 0.1, "The fast channel's most conductance.", 0, 10)
    fast_tau: float = _tau("Act.KNa.Fast.Tau", 50.0, "its closing, in cycles")
    medium_rise: float = _go("Act.KNa.Med.Rise", 0.02, "The same for the medium channel.", 0, 1)
    medium_max: float = _go("Act.KNa.Med.Max", 0.1, "The medium one's most conductance.", 0, 10)
    medium_tau: float = _tau("Act.KNa.Med.Tau", 200.0, "its closing, in cycles")
    slow_rise: float = _go("Act.KNa.Slow.Rise", 0.001, "The same for the slow channel.", 0, 1)
    slow_max: float = _go("Act.KNa.Slow.Max", 1.0, "The slow channel's most conductance.", 0, 10)
    slow_tau: float = _tau("Act.KNa.Slow.Tau", 1000.0, "its closing, in cycles")
    spiking: bool = param(False, "Units fire spikes, and activity is the rate of those.")
    v_reset: float = _go("Spike.VmR", 0.3, "The potential after a spike.", 0, 1)
    refractory: int = _go("Spike.Tr", 3, "Cycles for which it then stays there.", 0, 100)
    max_rate: float = _go(
        "Spike.MaxHz", 180.0, "The spikes in 1,000 cycles that count as activity 1.", 1, 1000
    )
    interval_tau: float = _tau("Spike.RateTau", 5.0, "the mean interval, in spikes")


class Averages(Params):
    """The running averages of activity that learning compares."""

    avg_ss_tau: float = _tau("Learn.ActAvg.SSTau", 2.0, "the shortest average, in cycles")
    avg_s_tau: float = _tau("Learn.ActAvg.STau", 2.0, "avg_s, the outcome, in cycles")
    avg_m_tau: float = _tau("Learn.ActAvg.MTau", 10.0, "avg_m, the expectation, in cycles")
    avg_m_share: float = _go("Learn.ActAvg.LrnM", 0.1, "avg_m's share in the outcome.", 0, 1)
    avg_l_start: float = _go("Learn.AvgL.Init", 0.4, "The floating threshold at first.", 0, 10)
    avg_l_gain: float = _go(
        "Learn.AvgL.Gain", 2.5, "The floating threshold tends to this times avg_m.", 0, 100
    )
    avg_l_min: float = _go("Learn.AvgL.Min", 0.2, "The floating threshold's floor.", 0, 10)
    avg_l_tau: float = _tau("Learn.AvgL.Tau", 10.0, "the floating threshold, in trials")
    auto_hebb_max: float = _go(
        "Learn.AvgL.LrnMax − LrnMin", 0.4999, "hebb on auto, for a unit that is always on.", 0, 10
    )
    auto_hebb_min: float = param(0.0, "Added to hebb on auto, as in C++ emergent.", 0, 10)
    avg_l_active: float = param(
        0.0,
        "If not 0, as in emergent 8.0, avg_l moves towards avg_l_gain while avg_m is above this, "
        "and else towards avg_l_min.",
        0,
        1,
    )
    auto_hebb_by_error: bool = _go(
        "Learn.AvgL.ErrMod", True, "hebb on auto shrinks with the layer's error; a target's is 0."
    )
    bias_scale: float = param(
        0.0,
        "Net input gains this times the bias, over the unit's connections. 0: no biases.",
        0,
        100,
    )
    bias_lrate: float = param(0.04, "The biases' learning rate.", 0, 1)
    bias_threshold: float = param(
        0.1, "They learn where avg_s − avg_m is at least this large.", 0, 1
    )
    avg_act_tau: float = _tau("Act.Dt.AvgTau", 200.0, "avg_act, which is only shown, in trials")


class Prediction(Params):
    """Bursts, which delayed projections send, and layers that predict. All are off by default."""

    bursts: bool = _go(
        "SuperLayer", False, "Only its most active units reach delayed projections and predictors."
    )
    burst_share: float = _go(
        "Burst.ThrRel", 0.1, "A burst's threshold, from the mean activity to the largest.", 0, 1
    )
    burst_least: float = _go("Burst.ThrAbs", 0.1, "That threshold's floor.", 0, 1)
    predicts: str | None = _go(
        "PulvinarLayer, Drivers",
        None,
        "A layer of the same size, whose activity drives this hidden one in the plus phase.",
        refers="layers",
        rebuilds=True,
    )
    drive_gain: float = _go(
        "Pulvinar.DriveScale", 0.3, "The input from that layer's most active unit.", 0, 10
    )
    drive_takeover: float = _go(
        "Pulvinar.MaxInhib",
        0.6,
        "That unit's activity at which all other input is shut out.",
        0.01,
        10,
    )


class XcalLayer(GangliaLayer, Prediction, Averages, Channels, Neuron, Inhibition):
    """What may differ from layer to layer."""


class Connections(Params):
    """A projection's strength, starting weights and learning."""

    lrate: float = _go("Learn.Lrate", 0.04, "The learning rate; 0 freezes the weights.", 0, 1)
    rule: Literal["XCAL", "CHL_BCM", "CHL_CPCA", "DELTA", "DELTA_BACK"] = _go(
        "ForwardPath, EcCa1Path, CHLPath",
        "XCAL",
        "XCAL, or x⁺y⁺ − x⁻y⁻ beside XCAL's Hebbian term or beside classic Leabra's. DELTA is "
        "emergent 8.5's x·(y − y_m), and DELTA_BACK its y·(x − x_m) for feedback.",
    )
    error_gain: float = _go("Learn.XCal.MLrn", 1.0, "The weight of error-driven learning.", 0, 10)
    hebb: float | None = _go(
        "Learn.XCal.LLrn, with SetLLrn; CHL.Hebb",
        None,
        "The weight of Hebbian learning. On auto it grows with the receiver's floating threshold. "
        "In CHL_CPCA it is a share, and 0.001 on auto.",
        0,
        1,
    )
    minus_quarter: int = _go(
        "CHL.MinusQ1; 1 in EcCa1Path", 3, "The quarter whose end gives CHL its x⁻ and y⁻.", 1, 3
    )
    savg_cor: float = _go("CHL.SAvgCor", 0.4, "How far CPCA makes up for a sparse sender.", 0, 1)
    reversal: float = _go(
        "Learn.XCal.DRev", 0.1, "Where XCAL turns back to 0, as a share of its threshold.", 0.001, 1
    )
    least_product: float = _go("Learn.XCal.DThr", 0.0001, "XCAL is 0 below this.", 0, 1)
    least_sender: float = _go(
        "Learn.XCal.LrnThr", 0.01, "XCAL skips senders whose averages are below this.", 0, 1
    )
    normalize: bool = _go("Learn.Norm.On", True, "Divide changes by the sender's largest of late.")
    normalize_tau: float = _tau("Learn.Norm.DecayTau", 1000.0, "that largest change, in trials")
    normalize_each: bool = param(
        False, "Normalise by each connection's own largest change, as emergent 8.2 to 8.5 did."
    )
    momentum: bool = _go("Learn.Momentum.On", True, "Smooth the changes over trials.")
    momentum_tau: float = _tau("Learn.Momentum.MTau", 10.0, "momentum, in trials")
    balance: bool = _go(
        "Learn.WtBal.On", False, "Favour decreases in a hidden unit whose weights are high."
    )
    balance_high_gain: float = _go("Learn.WtBal.HiGain", 4.0, "How strongly, if high.", 0, 100)
    balance_low_gain: float = _go("Learn.WtBal.LoGain", 6.0, "The opposite, if low.", 0, 100)
    balance_targets: bool = param(False, "Balance the weights of target layers too.")
    balance_early: bool = param(
        False, "The factor is 1 − gain·excess, as in emergent 8.0, and not 1/(1 + gain·excess)."
    )
    balance_from: float = _go("Learn.WtBal.AvgThr", 0.25, "Weaker weights do not count.", 0, 1)
    balance_high: float = _go("Learn.WtBal.HiThr", 0.4, "A mean above this is high.", 0, 1)
    balance_low: float = _go("Learn.WtBal.LoThr", 0.4, "A mean below this is low.", 0, 1)
    inhibitory: bool = _go("InhibPath", False, "It inhibits its receivers.")
    delayed: bool = _go(
        "CTCtxtPath",
        False,
        "It sends once, as a trial ends, and its receivers have that input throughout the next.",
        rebuilds=True,
    )
    rel: float = _go("WtScale.Rel", 1.0, "Its strength beside the layer's other inputs.", 0, 100)
    abs: float = _go("WtScale.Abs", 1.0, "A factor on its strength, whatever the others'.", 0, 100)
    test_rel: float | None = param(None, "rel in tests. Auto: as in training.", 0, 100)
    test_abs: float | None = param(None, "abs in tests. Auto: as in training.", 0, 100)
    rel_by_quarter: Quarters = param([1.0] * 4, "A factor on rel in each of the four quarters.")
    abs_by_quarter: Quarters = param([1.0] * 4, "A factor on abs in each of the four quarters.")
    wt_gain: float = _go("Learn.WtSig.Gain", 6.0, "Contrast enhancement; 1 is none.", 0.1, 12)
    wt_offset: float = _go("Learn.WtSig.Off", 1.0, "Above 1, fewer weights are strong.", 0.1, 5)
    wt_mean: float = _go("WtInit.Mean", 0.5, "The starting weights' mean.", 0, 1, rebuilds=True)
    wt_spread: float = _go(
        "WtInit.Var", 0.25, "Their reach either side, or their sd if Gaussian.", 0, 1, rebuilds=True
    )
    wt_shape: Literal["uniform", "gaussian"] = _go(
        "WtInit.Dist", "uniform", "Their distribution.", rebuilds=True
    )
    symmetric: bool = _go(
        "WtInit.Sym", True, "Start as the projection that runs back does.", rebuilds=True
    )


class XcalProjection(GangliaProjection, Connections):
    """What may differ from projection to projection."""


class Xcal(XcalLayer, XcalProjection, AnyLeabra, WithExceptions[XcalLayer, XcalProjection]):
    """Modern Leabra: point neurons under FFFB inhibition, learning by XCAL."""

    per_layer = XcalLayer
    per_projection = XcalProjection
    network_path = "plusphase.algorithms.xcal.network:XcalNetwork"

    minus_cycles: int = param(
        75, "Cycles in the minus phase, whose thirds are the first three quarters.", 1, MOST_CYCLES
    )
    plus_cycles: int = param(25, "Cycles in the plus phase, the fourth quarter.", 1, MOST_CYCLES)
    test_plus_phase: bool = param(False, "Tests run the plus phase too, but do not learn.")
    input_lingers: bool = param(
        True, "As in Go, a hard-clamped input still sends its last pattern in the first cycle."
    )
    layers: dict[str, XcalLayer] = param({}, "Exceptions for layers.", refers="layers")
    projections: dict[str, XcalProjection] = param(
        {}, "Exceptions for projections.", refers="projections"
    )

    def delayed_projections(self, spec: "Spec") -> tuple[str, ...]:
        return tuple(name for name in spec.projections if self.projection(name).delayed)

    def signals(self, spec: "Spec") -> tuple[tuple[str, str], ...]:
        layers = {name: self.layer(name) for name in spec.layers}
        driven = [(str(own.predicts), n) for n, own in layers.items() if own.predicts in layers]
        pairs = [*main_signals(layers), *driven]
        return tuple(pair for pair in pairs if spec.layers[pair[1]].role == "hidden")
