"""What the replay of Go's traces needs for reward, dopamine and gates."""

import numpy as np

from plusphase.network.clamping import coded

PARTS = {
    "RWPredLayer": "prediction",
    "RWDaLayer": "dopamine",
    "TDPredLayer": "value",
    "TDDaLayer": "dopamine",
    "CINLayer": "acetylcholine",
    "GPiThalLayer": "gate",
}
LAYER_KEYS = {
    "prediction_min": "RW.PredRange.Min",
    "prediction_max": "RW.PredRange.Max",
    "discount": "TD.Discount",
    "salience": "CIN.RewThr",
    "burst_gain": "Matrix.BurstGain",
    "dip_gain": "Matrix.DipGain",
    "idle_inhibition": "Matrix.OutAChInhib",
    "gate_gain": "GPiGate.GeGain",
    "nogo_weight": "GPiGate.NoGo",
    "gate_threshold": "GPiGate.Thr",
    "gate_cycle": "GPiGate.Cycle",
    "hold_gain": "PFCMaint.MaintGain",
}
PATH_KEYS = {
    "trace_decay": "Trace.Decay",
    "closed_share": "Trace.NotGatedLR",
    "nogo_burst_share": "Trace.GateNoGoPosLR",
}


def layer_settings(layer):
    go, kind = layer["params"], layer["type"]
    own = {key: go[name] for key, name in LAYER_KEYS.items() if name in go}
    own["acts_as"] = "reward" if layer["name"] == "Rew" else PARTS.get(kind, "neurons")
    if kind == "MatrixLayer":
        own["acts_as"] = "go" if go["PBWM.DaR"] == "D1R" else "nogo"
    if kind == "PFCDeepLayer":
        releases = go["PFCGate.OutGate"]
        own |= {"acts_as": "release" if releases else "memory", "loads": layer["name"][:-1]}
        own["first_gate"] = go["PBWM.MaintX"] * releases
    return own


def path_settings(path):
    return {key: path["params"][name] for key, name in PATH_KEYS.items() if name in path["params"]}


def adapted(trace):
    """Go adds reward and value in a layer of its own, where our dopamine adds them itself.

    Two averages differ that nothing reads: Go's TD layer keeps its first for ever, and that of a
    negative reward goes below 0.
    """
    trace["layers"] = [each for each in trace["layers"] if each["name"] != "Integ"]
    trace["paths"] = [each for each in trace["paths"] if each["recv"] != "Integ"]
    for trial in trace["trials"]:
        for recorded in (trial["layers"], trial.get("cycles", {})):
            recorded.pop("Integ", None)
        if unread := {"h_td": "TD", "h_rescorla_wagner": "Rew"}.get(trace["name"]):
            del trial["layers"][unread]["AvgL"]
    return trace


def give_reward(network, trial):
    """A trace gives its reward all trial, after the minus phase, or not at all."""
    if "Rew" in network.layout.layers:
        minus = "Rew" in trial["inputs"]
        given = {"minus": minus, "plus": minus or "Rew" in trial.get("late_inputs", {})}
        clamps = {phase: "hard" if held else "none" for phase, held in given.items()}
        network.core.layers[network.layout.index("Rew")]["clamps"] = coded(clamps, network.phases)


def gate_factor(trace, name):
    """Go weighs a gate's inputs after their scale, and we within it."""
    path = next(each for each in trace["paths"] if each["name"] == name)
    if path["type"] != "GPiThalPath":
        return 1
    go = next(each for each in trace["layers"] if each["name"] == path["recv"])["params"]
    sign = 1 if path["send"] == "MatrixGo" else -go["GPiGate.NoGo"]
    return (go["GPiGate.GeGain"] + go["GPiGate.NoGo"]) * sign


def compared(network, trace, trial, places):
    """A name, our values and Go's, for what is not simply a variable."""
    state, spans = network.state, network.layout.spans
    for name, recorded in trial["layers"].items():
        part = network.rule.layer(name).acts_as
        if "ACh" in recorded:
            yield "acetylcholine", state["act"][spans["CIN"]], recorded["ACh"]
        if part in ("gate", "memory"):  # Go tells a release of the third quarter's gate, in vain
            yield "gate", state["gate"][spans[name]], recorded["GateAct"]
        if part in ("memory", "release"):
            yield "age", state["age"][spans[name]], np.maximum(np.add(recorded["GateCnt"], 1), 0)
    for path in trace["paths"] if "weights" in trial else ():
        if "Tr" in (recorded := trial["weights"][path["name"]]):
            yield "traces", network.weights.planes["traces"][places(path)], recorded["Tr"]
