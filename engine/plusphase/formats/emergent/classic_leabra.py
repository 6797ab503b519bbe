"""Converting Leabra with kWTA inhibition and CHL learning: PDP++, and emergent up to version 7."""

from plusphase.formats.emergent import known
from plusphase.formats.emergent.conversion import Conversion, ImportedLayer, ImportedProjection
from plusphase.formats.emergent.parameters import (
    algorithm_table,
    bias_spec,
    drawn,
    expect_update,
    read_lrate_schedule,
    require_type,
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
    "savg_cor": ("savg_cor.cor", 0.4),
    "least_mean": ("savg_cor.thresh", 0.001),
    "rel": ("wt_scale.rel", 1),
    "abs": ("wt_scale.abs", 1),
    "wt_gain": ("wt_sig.gain", 6),
    "wt_offset": ("wt_sig.off", 1.25),
}
KWTA = {"KWTA_INHIB": "basic", "KWTA_AVG_INHIB": "average"}
LAYER_TYPES = ("LeabraLayerSpec", "LeabraContextLayerSpec")
SPARE_SENDERS = 2


def classic_tables(conversion: Conversion) -> Tables:
    usual = {"trg_max_act_stopcrit": 1, "netin_mod": 1, "mid_minus_cycle": -1, "ti_mode": 0}
    conversion.expect(conversion.network, "", usual)
    check_phases(conversion)
    layers = {each.name: _layer(conversion, each) for each in conversion.layers}
    projections = {
        each.name: _projection(conversion, each, layers[each.sender.name].get("k"))
        for each in conversion.projections
    }
    for layer in conversion.layers:
        units = conversion.spec(layer.node, "unit_spec")
        layers[layer.name] |= _biases(conversion, bias_spec(conversion, units), layer.name)
    quiet = conversion.spec(conversion.layers[-1].node, "unit_spec").number(
        "maxda.lay_avg_thr", 0.01
    )
    own = conversion.schedule.settling | {"quiet": quiet}
    return algorithm_table(conversion, "leabra", own, layers, projections)


def check_phases(conversion: Conversion) -> None:
    expect_update(conversion, "ON_LINE")
    trial = conversion.schedule.trial
    # Without a target our two phases are alike, and so learn what a plus phase alone does.
    untaught = all(each.role != "target" for each in conversion.layers)
    order = trial.get("phase_order", "MINUS_PLUS")
    if order != "MINUS_PLUS" and not (order == "PLUS_ONLY" and untaught):
        conversion.lack(f"phase_order = {order}")


def winners(spec: InheritedSpec, layer: ImportedLayer) -> int:
    """The layer's k, where no pattern gives it."""
    by_group = layer.grouped and spec.peek("inhib_group") == "UNIT_GROUPS"
    member, groups = (
        ("gp_kwta", layer.dimensions[2] * layer.dimensions[3]) if by_group else ("kwta", 1)
    )
    count = layer.count // groups
    share = int(spec.number(f"{member}.pct", 0.25) * count + 1e-4)
    k = int(spec.number(f"{member}.k", 12))
    k = share if spec.text(f"{member}.k_from", "USE_PCT") == "USE_PCT" else k
    basic = (spec.peek("inhib.type") or spec.peek("compute_i")) == "KWTA_INHIB"
    return groups * max(1, min(k, count - basic))


def _layer(conversion: Conversion, layer: ImportedLayer) -> Tables:
    name, spec = layer.name, conversion.spec(layer.node, "spec")
    units = conversion.spec(layer.node, "unit_spec")
    # The original's default is basic kWTA in PDP++ and emergent alike.
    inhibition = spec.text("inhib.type compute_i", "KWTA_INHIB")
    hard = spec.flag("clamp.hard", True)
    if layer.role in ("input", "target") and not hard:
        conversion.lack("soft clamps under kWTA inhibition")
    if layer.role not in ("input", "context"):
        if inhibition not in KWTA:
            conversion.lack(inhibition)
        if layer.grouped and spec.peek("inhib_group") not in ("", "ENTIRE_LAYER"):
            conversion.lack("kWTA inhibition within unit groups")
    spec.covered("inhib_group gp_kwta updt update_criteria n_trials")
    values: Tables = {"kwta": KWTA.get(inhibition, "average"), "all_may_win": True}
    values["pt"] = spec.number("inhib.kwta_pt i_kwta_pt", 0.25)
    k = winners(spec, layer)
    if spec.peek("kwta.k_from") == "USE_PAT_K" and layer.role in ("input", "target"):
        values["k_from_pattern"] = True
        if (least := spec.number("kwta.pat_q", 0.5)) != 0.5:
            conversion.pattern_thresholds[name] = least
    else:
        values["k"] = k
    spec.covered("kwta.pat_q")
    values |= units.numbers(UNITS) | _noise(conversion, units, name)
    values["dt_vm"] = units.number("dt.vm", 0.2 if conversion.dump.version == 1 else 0.3)
    values["learn_threshold"] = max(units.number("opt_thresh.learn", 0.01), 0)
    values["send_delta"] *= conversion.schedule.trial.get("send_delta") != "0"
    units.covered("maxda.lay_avg_thr")
    if units.peek("act_fun") not in ("", "NOISY_XX1"):
        conversion.lack(f"act_fun = {units.text('act_fun')}")
    if require_type(conversion, spec, *LAYER_TYPES):
        conversion.audit(spec, name, known.CLASSIC_LAYERS)
    if require_type(conversion, units, "LeabraUnitSpec"):
        conversion.expect(units.owner("depress"), name, {"depress.on": 0})
        conversion.audit(units, name, known.CLASSIC_UNITS)
    return values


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


def _biases(conversion: Conversion, spec: InheritedSpec, layer: str) -> Tables:
    if not spec:
        return {"bias_lrate": 0.0}
    place = f"{layer}'s biases"
    read_lrate_schedule(conversion, spec, place)
    values = {
        "bias_lrate": spec.number("lrate", 0.01) * spec.flag("learn", True),
        "bias_threshold": spec.number("dwt_thresh", 0.1 if spec.type == "LeabraBiasSpec" else 0),
        "bias_scale": spec.number("wt_scale.abs", 1),
    }
    if require_type(conversion, spec, "LeabraBiasSpec", "LeabraConSpec"):
        conversion.audit(spec, place, known.CLASSIC_BIASES)
    return values


def _projection(conversion: Conversion, projection: ImportedProjection, k: int | None) -> Tables:
    name, spec = projection.name, conversion.spec(projection.node, "con_spec")
    if (rule := spec.text("learn_rule", "LEABRA_CHL")) != "LEABRA_CHL":
        conversion.lack(f"{rule} learning in units without act.gelin")
    values: Tables = spec.numbers(CONNECTIONS) | starting_weights(conversion, spec, name, 0.5, 0.25)
    values["hebb"] = spec.number("lmix.hebb", 0.01 if conversion.dump.version == 1 else 0.001)
    values["lrate"] *= spec.flag("learn", True)
    values["symmetric"] = spec.flag("wt_limits.sym", True)
    values["abs"] = rounded(values["abs"] * _for_few_senders(conversion, spec, projection, k))
    read_lrate_schedule(conversion, spec, name)
    if require_type(conversion, spec, "LeabraConSpec"):
        conversion.audit(spec, name, known.CLASSIC_CONNECTIONS)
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
