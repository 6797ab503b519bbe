"""Replays the traces that were recorded from Go emergent, and measures how far we stray."""

import json
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from plusphase import Project, Simulation
from plusphase.environments.events import Events
from plusphase.network.kernel_steps import BY_CYCLE, CYCLES_RUN
from plusphase.project.params import param
from plusphase.project.plugins import PATTERNS
from plusphase.project.structure import Projection, UnitPairs
from plusphase.simulation.outcome import Outcome, Recording
from tests.support import go_ganglia

FOLDER = Path(__file__).parents[2].parent / "shared" / "traces"
LAYER_KEYS = {
    "gain": "Act.XX1.Gain",
    "threshold": "Act.XX1.Thr",
    "act_decay": "Act.Init.Decay",
    "net_tau": "Act.Dt.GTau",
    "clamp_gain": "Act.Clamp.Gain",
    "adaptation": "Act.KNa.On",
    "fb_gain": "Inhib.Layer.FB",
    "fb_tau": "Inhib.Layer.FBTau",
    "pool_fb_gain": "Inhib.Pool.FB",
    "ff_max_share": "Inhib.Layer.MaxVsAvg",
    "expected_activity": "Inhib.ActAvg.Init",
    "expected_fixed": "Inhib.ActAvg.Fixed",
    "avg_l_gain": "Learn.AvgL.Gain",
}
PATH_KEYS = {
    "rel": "WtScale.Rel",
    "abs": "WtScale.Abs",
    "error_gain": "Learn.XCal.MLrn",
    "normalize": "Learn.Norm.On",
    "momentum": "Learn.Momentum.On",
    "balance": "Learn.WtBal.On",
}
BY_QUARTER = {
    "ECinToCA1": {"abs_by_quarter": [1, 0, 0, 1]},
    "CA3ToCA1": {"abs_by_quarter": [0, 1, 1, 0]},
    "DGToCA3": {"rel_by_quarter": [0, 1, 1, 1], "test_rel": 1},
}
CYCLE_VARIABLES = {"Act": "act", "Ge": "net", "Gi": "g_i", "Vm": "v_m"}
TRIAL_VARIABLES = {
    "ActM": "act_m",
    "ActP": "act_p",
    "ActQ1": "act_q1",
    "Burst": "burst",
    "CtxtGe": "delayed_net",
    "DA": "dopamine",
    "MaintGe": "held",
    "AvgL": "avg_l",
    "ActMAvg": "mean_act_m",
    "ActPAvg": "mean_act_p",
    "CosDiffAvg": "mean_cos",
}


class Spelled(Projection):
    """Connections that are listed one by one, with units counted pool by pool."""

    senders: list[int] = param([], "Each connection's sender.")
    receivers: list[int] = param([], "Its receiver.")
    scales: list[float] = param([], "Its scale.")

    def connections(self, sender, receiver):
        scales = np.array(self.scales, np.float32)
        return UnitPairs(
            sender.pool_units.ravel()[self.senders],
            receiver.pool_units.ravel()[self.receivers],
            scales if (scales != 1).any() else None,
        )


def read(name):
    if not FOLDER.is_dir():
        pytest.skip("Go emergent's traces are not in ../shared/traces")
    return json.loads((FOLDER / f"{name}.json").read_text())


def _layer(layer):
    go, shape = layer["params"], [1, 1, *layer["shape"]][-4:]
    role = {"InputLayer": "input", "TargetLayer": "target"}.get(layer["type"], "hidden")
    table = {
        "size": [shape[1] * shape[3], shape[0] * shape[2]],
        "pools": shape[1::-1],
        "role": role,
    }
    if role != "hidden" and not go["Act.Clamp.Hard"]:
        table |= {"clamp": "soft", "clamp_phases": ["plus"] * (role == "target")}
    own = {key: go[name] for key, name in LAYER_KEYS.items()}
    for part in ("Layer", "Pool", "Self"):
        own[f"{part.lower()}_inhibition"] = go[f"Inhib.{part}.Gi"] * go[f"Inhib.{part}.On"]
    if go["Act.Clamp.Avg"]:
        own["clamp_share"] = go["Act.Clamp.AvgGain"]
    if layer["type"] == "PulvinarLayer":
        own |= {"predicts": go["Drivers"][0]["Driver"], "drive_gain": go["Pulvinar.DriveScale"]}
    own |= go_ganglia.layer_settings(layer)
    own["bursts"] = layer["type"] == "SuperLayer"
    return table, own | ({"target_from": "ECin"} if layer["name"] == "ECout" else {})


def _path(path):
    go = path["params"]
    table = {"from": path["send"], "to": path["recv"], "pattern": "spelled"}
    table |= {
        "senders": path["send_index"],
        "receivers": path["recv_index"],
        "scales": path["Scale"],
    }
    own = {key: go[name] for key, name in PATH_KEYS.items()} | BY_QUARTER.get(path["name"], {})
    own |= {
        "lrate": go["Learn.Lrate"] * go["Learn.Learn"],
        "inhibitory": path["type"] == "InhibPath",
        "delayed": path["type"] == "CTCtxtPath",
    }
    if own["delayed"] and path["send"] == "Input":
        own["abs"] = 0  # Go's input layers send no context, though the pathway learns
    if go["Learn.XCal.SetLLrn"]:
        own["hebb"] = go["Learn.XCal.LLrn"]
    own |= go_ganglia.path_settings(path)
    if path["type"] == "EcCa1Path":
        own |= {"rule": "CHL_BCM", "minus_quarter": 1}
    if path["type"] == "CHLPath":
        own |= {"rule": "CHL_CPCA", "hebb": go["CHL.Hebb"], "savg_cor": go["CHL.SAvgCor"]}
        own["minus_quarter"] = 1 if go["CHL.MinusQ1"] else 3
    return table, own


def simulation_of(trace, monkeypatch):
    monkeypatch.setitem(PATTERNS._parts, "spelled", Spelled)
    layers = {each["name"]: _layer(each) for each in trace["layers"]}
    paths = {each["name"]: _path(each) for each in trace["paths"]}
    blank = {name: [0] for name in layers.keys() & {"Rew"}}
    tables = {
        "format": 1,
        "algorithm": "xcal",
        "layers": {name: each[0] for name, each in layers.items()},
        "projections": {name: each[0] for name, each in paths.items()},
        "environments": {
            "One": {"kind": "patterns", "events": {"one": blank | trace["trials"][0]["inputs"]}}
        },
        "xcal": {
            "test_plus_phase": True,
            "layers": {name: each[1] for name, each in layers.items()},
            "projections": {name: each[1] for name, each in paths.items()},
        },
    }
    sim = Simulation(Project(trace["name"], tables))
    for path in trace["paths"]:
        sim.weights.values[_places(sim, path)] = path["Wt"]
    sim.network.weights_changed()
    for path in trace["paths"]:
        sim.network.linear[_places(sim, path)] = path["LWt"]
    if "CIN" in layers:  # Go's first largest activity is huge, which brings acetylcholine
        sim.network.core.act[sim.layout.span("RWPred")] = 1
    return sim


def _places(sim, path):
    made = sim.layout.projections[path["name"]].connections(*sim.layout.ends(path["name"]))
    return sim.weights.wiring.find(path["name"], made.senders, made.receivers)


def replay(trace, sim):
    """The largest gap from Go in each variable, over all the trials."""
    network, layout, gaps = sim.network, sim.layout, defaultdict(float)

    def compare(name, ours, theirs):
        gaps[name] = max(
            gaps[name], np.abs(ours - np.array(theirs)).max().item(), key=np.nan_to_num
        )
        assert np.isfinite(ours).all()

    for trial in trace["trials"]:
        training = trial["program"] == "train"
        inputs = trial["inputs"] | trial.get("late_inputs", {})
        patterns = {n: [np.array(p)[layout.layers[n].file_numbers]] for n, p in inputs.items()}
        go_ganglia.give_reward(network, trial)
        events = Events.of(layout, ["event"], patterns)
        free = {} if training else dict.fromkeys(layout.named("target"), "none")
        for name in free:
            network.core.layers[layout.index(name)]["clamps"] = 0b0101
        trials = Outcome(network, events, np.arange(1), Recording(0), training, None).trials
        trials.cursor[CYCLES_RUN] = 1  # Go tests the network that it trains, as that stands
        for cycle in range(100):
            network.advance(trials, 1, BY_CYCLE)
            values = network.unit_values() if "cycles" in trial or cycle == 99 else {}
            for name, recorded in trial.get("cycles", {}).items():
                for go, ours in CYCLE_VARIABLES.items():
                    compare(
                        ours,
                        values[ours][layout.spans[name]][recorded["units"]],
                        recorded[go][cycle],
                    )
        if not training:  # and its tests move this average, which ours leave alone
            for name, now in zip(layout.layers, network.state["now"], strict=True):
                values["mean_cos"][layout.spans[name]] = now["mean_cos"]
            network.unit_array("mean_cos")[:] = values["mean_cos"]
        for name in free:
            network.core.layers[layout.index(name)]["clamps"] = 0b1001
        for name, recorded in trial["layers"].items():
            # A predictor is silent at first, so that rounding decides its first correlation.
            unused = {"CosDiffAvg", "Burst"} if network.rule.layer(name).predicts else set()
            for go in (TRIAL_VARIABLES.keys() & recorded.keys()) - unused:
                compare(
                    TRIAL_VARIABLES[go],
                    values[TRIAL_VARIABLES[go]][layout.spans[name]],
                    recorded[go],
                )
        for each in go_ganglia.compared(network, trace, trial, partial(_places, sim)):
            compare(*each)
        scales = [
            trial["GScale"][n] * (own.abs > 0) * go_ganglia.gate_factor(trace, n)
            for n, own in network.links.items()
        ]
        compare("scale", network.state["scale"], scales)
        for path in trace["paths"] if "weights" in trial else ():
            compare(
                "weights",
                sim.weights.values[_places(sim, path)],
                trial["weights"][path["name"]]["Wt"],
            )
    return dict(gaps)
