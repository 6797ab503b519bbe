"""Converting Leabra with kWTA inhibition and CHL learning: PDP++, and emergent up to version 7."""

from math import prod

from plusphase.formats.emergent import known
from plusphase.formats.emergent.conversion import Conversion, ImportedLayer, ImportedProjection
from plusphase.formats.emergent.parameters import (
    algorithm_table,
    audit_spec,
    bias_spec,
    drawn,
    expect_update,
    read_lrate_schedule,
    soften_clamp,
    starting_weights,
)
from plusphase.formats.emergent.projections import fan_in
from plusphase.formats.emergent.specs import InheritedSpec, rounded
from plusphase.project.nested import Tables

UNITS = {
    "threshold": ("act.thr", 0.25),
    "gain": ("act.gain", 600),
    "noise_width": ("act.nvar", 0.005),
    "e_excite": ("e_rev.e", 1),
    "e_leak": ("e_rev.l", 0.15),
    "e_inhibit": ("e_rev.i", 0.15),
    "v_rest": ("v_m_init.mean", 0.15),
    "vm_min": ("vm_range.min", 0),
    "vm_max": ("vm_range.max", 1),
    "g_leak": ("g_bar.l", 0.1),
    "dt_net": ("dt.net", 0.7),
    "max_vm_step": ("dt.d_vm_max", 0.025),
    "clamp_max": ("clamp_range.max", 0.95),
    "send_threshold": ("opt_thresh.send", 0.1),
    "send_delta": ("opt_thresh.delta", 0.005),
}
CONNECTIONS = {
    "lrate": ("lrate", 0.01),
    "rel": ("wt_scale.rel", 1),
    "abs": ("wt_scale.abs", 1),
    "wt_gain": ("wt_sig.gain", 6),
    "wt_offset": ("wt_sig.off", 1.25),
}
CPCA = {"savg_cor": ("savg_cor.cor", 0.4), "least_mean": ("savg_cor.thresh", 0.001)}
KWTA = {"KWTA_INHIB": "basic", "KWTA_AVG_INHIB": "average", "AVG_MAX_PT_INHIB": "peak"}
LAYER_TYPES = ("LeabraLayerSpec", "LeabraContextLayerSpec")
SPARE_SENDERS = 2


def classic_tables(conversion: Conversion) -> Tables:
    if (rule := conversion.trial("learn_rule", "LEABRA_CHL")) != "LEABRA_CHL":
        conversion.lack(f"{rule} learning")
    check_phases(conversion)
    layers = {each.name: _layer(conversion, each) for each in conversion.layers}
    projections = {
        each.name: _projection(conversion, each, layers) for each in conversion.projections
    }
    quiet = conversion.spec(conversion.layers[-1].node, "unit_spec").number(
        "maxda.lay_avg_thr", 0.01
    )
    own = conversion.schedule.settling | {"quiet": quiet}
    return algorithm_table(conversion, "leabra", own, layers, projections)


def _sent(layers: Tables, sender: ImportedLayer) -> int | None:
    """How many of a layer's units should be active, unless its patterns say."""
    own = layers[sender.name]
    by_pool = own.get("pool_k", 0) * prod(sender.dimensions[2:])
    return None if own.get("k_from_pattern") else int(own.get("k", by_pool))


def check_phases(conversion: Conversion) -> None:
    expect_update(conversion, "ON_LINE")
    # Without a target our two phases are alike, and so learn what a plus phase alone does.
    untaught = all(each.role != "target" for each in conversion.layers)
    order = conversion.trial("phase_order", "MINUS_PLUS")
    if order != "MINUS_PLUS" and not (order == "PLUS_ONLY" and untaught):
        conversion.lack(f"phase_order = {order}")


def check_activation(conversion: Conversion, units: InheritedSpec) -> None:
    if units.peek("act_fun") not in ("", "NOISY_XX1"):
        conversion.lack(f"act_fun = {units.text('act_fun')}")


def trial_decay(conversion: Conversion, spec: InheritedSpec) -> float:
    decay = spec.number("decay.trial decay.event", 1)
    decay = {"INIT_STATE": 1.0, "DO_NOTHING": 0.0}.get(conversion.trial("trial_init"), decay)
    conversion.carries_activity |= decay < 1
    return decay


def _k(spec: InheritedSpec, member: str, count: int) -> int:
    share = int(spec.number(f"{member}.pct", 0.25) * count + 1e-4)
    k = int(spec.number(f"{member}.k", 12))
    k = share if spec.text(f"{member}.k_from", "USE_PCT") == "USE_PCT" else k
    basic = (spec.peek("inhib.type") or spec.peek("compute_i")) == "KWTA_INHIB"
    return max(1, min(k, count - basic))


def _inhibition(
    conversion: Conversion, spec: InheritedSpec, layer: ImportedLayer, also: str
) -> Tables:
    # The original's default is basic kWTA in PDP++ and emergent alike.
    kind = spec.text("inhib.type compute_i", "KWTA_INHIB")
    is_free = layer.role not in ("input", "context") or "clamp" in layer.keys
    if is_free and kind not in (*KWTA, also):
        conversion.lack(kind)
    values: Tables = {"kwta": KWTA.get(kind, "average"), "all_may_win": True}
    values["pt"] = spec.number("inhib.kwta_pt i_kwta_pt", 0.25)
    scope = spec.text("inhib_group", "ENTIRE_LAYER")
    scope = scope if layer.grouped else "ENTIRE_LAYER"
    members = {"ENTIRE_LAYER": ["kwta"], "UNIT_GROUPS": ["gp_kwta"]}.get(scope, ["kwta", "gp_kwta"])
    spec.covered(" ".join(each for each in ("kwta", "gp_kwta") if each not in members))
    counted = {spec.peek(f"{each}.k_from") == "USE_PAT_K" for each in members}
    counted = counted if layer.role in ("input", "target") else {False}
    if "kwta" in members:
        values["k"] = _k(spec, "kwta", layer.count)
    if "gp_kwta" in members:
        layer.keys["pools"] = list(layer.dimensions[2:])
        values["pool_k"] = _k(spec, "gp_kwta", prod(layer.dimensions[:2]))
        spread = spec.number("gp_kwta.gp_g", 0.5) * spec.flag("gp_kwta.gp_i")
        values |= {"pool_spread": spread} if spread and "k" not in values else {}
        if is_free and (len(counted) > 1 or kind == "AVG_MAX_PT_INHIB"):
            conversion.lack("inhibition in unit groups by another rule than their layer's")
    least = spec.number("kwta.pat_q", 0.5)
    if True in counted:
        values["k_from_pattern"] = True
        if members == ["kwta"]:
            del values["k"]
        if least != 0.5:
            conversion.pattern_thresholds[layer.name] = least
    return values


def _layer(conversion: Conversion, layer: ImportedLayer) -> Tables:
    spec, units = conversion.spec(layer.node, "spec"), conversion.spec(layer.node, "unit_spec")
    values = kwta_layer(conversion, layer, spec, units)
    values["learn_threshold"] = max(units.number("opt_thresh.learn", 0.01), 0)
    audit_spec(conversion, spec, layer.name, known.CLASSIC_LAYERS, *LAYER_TYPES)
    audit_spec(conversion, units, layer.name, known.CLASSIC_UNITS, "LeabraUnitSpec")
    return values


def kwta_layer(
    conversion: Conversion,
    layer: ImportedLayer,
    spec: InheritedSpec,
    units: InheritedSpec,
    other_inhibition: str = "",
) -> Tables:
    """What every Leabra before emergent 8 has of a layer."""
    if not spec.flag("clamp.hard", True):
        soften_clamp(layer)
    values = _inhibition(conversion, spec, layer, other_inhibition)
    values |= spec.numbers({"clamp_gain": ("clamp.gain", 0.5), "phase_decay": ("decay.phase", 1)})
    values["act_decay"] = trial_decay(conversion, spec)
    if "clamp" not in layer.keys:
        spec.covered("clamp.d_gain")
    values |= units.numbers(UNITS) | _noise(conversion, units, layer.name)
    values["max_vm_step"] = min(values["max_vm_step"], 1)  # which is already no limit
    values["driven_by"] = "net" if units.flag("act.gelin") else "v_m"
    values["dt_vm"] = units.number("dt.vm", 0.2 if conversion.dump.version == 1 else 0.3)
    values["send_delta"] *= conversion.trial("send_delta") != "0"
    units.covered("maxda.lay_avg_thr")
    check_activation(conversion, units)
    return values | biases(conversion, bias_spec(conversion, units), layer.name)


def _noise(conversion: Conversion, units: InheritedSpec, name: str) -> Tables:
    kind = units.text("noise_type", "NO_NOISE")
    mean, spread, shape = drawn(units, "noise", 0, 0.001)
    fixed = units.flag("noise_adapt.trial_fixed")
    scheduled = units.items("noise_sched")
    if kind == "NO_NOISE" or not (mean or spread):
        return {"noise": 0.0}
    if (kind, mean, shape, fixed) != ("VM_NOISE", 0, "gaussian", False):
        conversion.report("its noise did not come in: ours is Gaussian, on v_m, each cycle.", name)
        return {"noise": 0.0}
    if scheduled:
        conversion.report("the schedule noise_sched did not come in; the noise is steady.", name)
    return {"noise": spread}


def biases(conversion: Conversion, spec: InheritedSpec, layer: str) -> Tables:
    if not spec:
        return {"bias_lrate": 0.0}
    place = f"{layer}'s biases"
    read_lrate_schedule(conversion, spec, place)
    values = {
        "bias_lrate": spec.number("lrate", 0.01) * spec.flag("learn", True),
        "bias_threshold": spec.number("dwt_thresh", 0.1 if spec.type == "LeabraBiasSpec" else 0),
        "bias_scale": spec.number("wt_scale.abs", 1),
    }
    audit_spec(conversion, spec, place, known.CLASSIC_BIASES, "LeabraBiasSpec", "LeabraConSpec")
    return values


def _projection(conversion: Conversion, projection: ImportedProjection, layers: Tables) -> Tables:
    spec = conversion.spec(projection.node, "con_spec")
    if (rule := spec.text("learn_rule", "LEABRA_CHL")) != "LEABRA_CHL":
        conversion.lack(f"{rule} learning")
    values = kwta_projection(conversion, projection, spec, layers) | spec.numbers(CPCA)
    values["hebb"] = spec.number("lmix.hebb", 0.01 if conversion.dump.version == 1 else 0.001)
    audit_spec(conversion, spec, projection.name, known.CLASSIC_CONNECTIONS, "LeabraConSpec")
    return values


def kwta_projection(
    conversion: Conversion, projection: ImportedProjection, spec: InheritedSpec, layers: Tables
) -> Tables:
    """What every Leabra before emergent 8 has of a projection."""
    name, k = projection.name, _sent(layers, projection.sender)
    values: Tables = spec.numbers(CONNECTIONS) | starting_weights(conversion, spec, name, 0.5, 0.25)
    values["lrate"] *= spec.flag("learn", True)
    values["symmetric"] = spec.flag("wt_limits.sym", True)
    values["abs"] = rounded(values["abs"] * _for_few_senders(conversion, spec, projection, k))
    read_lrate_schedule(conversion, spec, name)
    return values


def _for_few_senders(
    conversion: Conversion, spec: InheritedSpec, projection: ImportedProjection, k: int | None
) -> float:
    """We divide input by the sender's k. The original may allow for how few of those are heard."""
    by_count, old = spec.flag("savg_cor.norm_con_n"), spec.flag("wt_scale.old", True)
    if spec.peek("wt_scale.sem_extra") and not spec.peek("wt_scale.old"):
        old = False  # version 7 has only the newer way
    heard, count = fan_in(projection), projection.sender.count
    if heard == count or (old and not by_count):
        return 1
    if old:
        return count / heard
    if k is None:
        k = max(int(projection.sender.node.number("kwta.k")), 1)
        conversion.report(f"its strength allows for patterns with {k} units on.", projection.name)
    return k / min(max(int(k / count * heard + 0.5), 1) + SPARE_SENDERS, heard, k)
