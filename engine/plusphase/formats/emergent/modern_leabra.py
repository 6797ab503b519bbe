"""Converting Leabra with FFFB inhibition and XCAL learning: emergent 8."""

from plusphase.formats.emergent import known
from plusphase.formats.emergent.classic_leabra import (
    LAYER_TYPES,
    biases,
    check_activation,
    check_phases,
    trial_decay,
)
from plusphase.formats.emergent.conversion import Conversion, ImportedLayer, ImportedProjection
from plusphase.formats.emergent.parameters import (
    algorithm_table,
    audit_spec,
    bias_spec,
    drawn,
    read_lrate_schedule,
    soften_clamp,
)
from plusphase.formats.emergent.specs import InheritedSpec, rounded
from plusphase.project.nested import Tables

UNITS = {
    "threshold": ("act.thr", 0.5),
    "gain": ("act.gain", 100),
    "noise_width": ("act.nvar", 0.005),
    "g_excite": ("g_bar.e", 1),
    "g_inhibit": ("g_bar.i", 1),
    "e_excite": ("e_rev.e", 1),
    "e_leak": ("e_rev.l", 0.3),
    "e_inhibit": ("e_rev.i", 0.25),
    "v_rest": ("init.v_m v_m_init.mean", 0.4),
    "vm_tau": ("dt.vm_tau", 3.3),
    "net_tau": ("dt.net_tau", 1.4),
    "send_threshold": ("opt_thresh.send", 0.1),
    "send_delta": ("opt_thresh.delta", 0.005),
    "clamp_min": ("clamp_range.min", 0),
    "clamp_max": ("clamp_range.max", 0.95),
    "avg_ss_tau": ("act_avg.ss_tau", 2),
    "avg_s_tau": ("act_avg.s_tau", 2),
    "avg_m_tau": ("act_avg.m_tau", 10),
    "avg_m_share": ("act_avg.m_in_s act_avg.ru_lrn_m", 0.1),
    "avg_l_start": ("avg_l.init", 0.4),
    "avg_l_gain": ("avg_l.gain avg_l.max", 2.5),
    "avg_l_min": ("avg_l.min", 0.2),
    "avg_l_tau": ("avg_l.tau", 10),
    "avg_act_tau": ("act_misc.avg_tau", 200),
}
CHANNELS = {"fast": (0.05, 0.1, 50), "medium": (0.02, 0.1, 200), "slow": (0.001, 1, 1000)}
"""Each adaptation channel's default rise, max and tau."""
LAYERS = {
    "layer_inhibition": ("lay_inhib.gi", 1.8),
    "ff_gain": ("lay_inhib.ff", 1),
    "fb_gain": ("lay_inhib.fb", 1),
    "fb_tau": ("lay_inhib.fb_tau", 1.4),
    "ff_offset": ("lay_inhib.ff0", 0.1),
    "ff_max_share": ("lay_inhib.max_vs_avg", 0),
    "self_inhibition": ("inhib_misc.self_fb inhib.self_fb", 0),
    "self_tau": ("inhib_misc.self_tau", 1.4),
    "expected_activity": ("avg_act.targ_init avg_act.init", 0.15),
    "expected_tau": ("avg_act.tau", 100),
    "clamp_gain": ("clamp.gain", 0.2),
}
POOLS = {
    "pool_inhibition": ("unit_gp_inhib.gi", 1.8),
    "pool_ff_gain": ("unit_gp_inhib.ff", 1),
    "pool_fb_gain": ("unit_gp_inhib.fb", 1),
    "pool_fb_tau": ("unit_gp_inhib.fb_tau", 1.4),
}
CONNECTIONS = {
    "lrate": ("lrate", 0.04),
    "error_gain": ("xcal.m_lrn", 1),
    "reversal": ("xcal.d_rev", 0.1),
    "least_product": ("xcal.d_thr", 0.0001),
    "rel": ("wt_scale.rel", 1),
    "abs": ("wt_scale.abs", 1),
    "wt_gain": ("wt_sig.gain", 6),
    "wt_offset": ("wt_sig.off", 1),
}
NOISE = {"NETIN_NOISE": "net", "VM_NOISE": "v_m", "ACT_NOISE": "act"}
NORM_FACTOR, MOMENTUM_FACTOR = 0.15, 0.1
"""By which our normalising and our momentum scale the learning rate."""


def modern_tables(conversion: Conversion) -> Tables:
    network = conversion.settings(conversion.network)
    check_phases(conversion)
    quarter = network.number("times.quarter", 25)
    own = {
        "minus_cycles": 3 * quarter,
        "plus_cycles": quarter,
        "input_lingers": False,
    }
    projections = {each.name: _projection(conversion, each) for each in conversion.projections}
    layers = {e.name: _layer(conversion, e) | _units(conversion, e) for e in conversion.layers}
    return algorithm_table(conversion, "xcal", own, layers, projections)


def _layer(conversion: Conversion, layer: ImportedLayer) -> Tables:
    name, spec = layer.name, conversion.spec(layer.node, "spec")
    values: Tables = spec.numbers(LAYERS)
    values["layer_inhibition"] *= spec.flag("lay_inhib.on", True)
    values["act_decay"] = trial_decay(conversion, spec)
    values["expected_fixed"] = spec.flag("avg_act.fixed")
    values["expected_jumps"] = spec.flag("avg_act.use_first", True)
    share = spec.number("clamp.avg_gain", 0.2)
    if spec.flag("clamp.avg"):
        values["clamp_share"] = share
    if not spec.flag("clamp.hard", True):
        soften_clamp(layer)
    if layer.grouped:
        layer.keys["pools"] = list(layer.dimensions[2:])
    if not layer.grouped:
        spec.covered("unit_gp_inhib")
    elif spec.flag("unit_gp_inhib.on"):
        values |= spec.numbers(POOLS)
        for key, path in (("ff_offset", "ff0"), ("ff_max_share", "max_vs_avg")):
            own = spec.number(f"unit_gp_inhib.{path}", LAYERS[key][1])
            if own != values[key] and values["layer_inhibition"]:
                conversion.report(f"its unit groups take the layer's {path}.", name)
            else:
                values[key] = own
    audit_spec(conversion, spec, name, known.MODERN_LAYERS, *LAYER_TYPES)
    return values


def _units(conversion: Conversion, layer: ImportedLayer) -> Tables:
    name, spec = layer.name, conversion.spec(layer.node, "unit_spec")
    values: Tables = spec.numbers(UNITS) | _noise(conversion, spec, name) | _adaptation(spec)
    # The default leak doubled in the release that brought adaptation channels.
    values["g_leak"] = spec.number("g_bar.l", 0.2 if spec.peek("kna_adapt.on") else 0.1)
    least = spec.number("avg_l.lrn_min", 0.0001)
    values["auto_hebb_min"] = least
    values["auto_hebb_max"] = rounded(spec.number("avg_l.lrn_max", 0.5) - least)
    by_error = spec.text("avg_l_mod.mod", "LAY_ERR_MOD")
    values["auto_hebb_by_error"] = by_error != "NO_MOD"
    if not spec.flag("avg_l.err_mod avg_l_2.err_mod", True) and layer.role == "hidden":
        conversion.report(
            "err_mod was saved as off, and is on: emergent 8.6 too turns it on in every file of an "
            "earlier release. Set xcal.auto_hebb_by_error = false to run as that release did.",
            name,
        )
    if by_error not in ("LAY_ERR_MOD", "NO_MOD"):
        conversion.report(f"avg_l_mod.mod = {by_error:.40} runs as LAY_ERR_MOD.", name)
    if spec.number("act_avg.su_lrn_m", values["avg_m_share"]) != values["avg_m_share"]:
        conversion.report("act_avg.su_lrn_m did not come in; it is as ru_lrn_m.", name)
    if spec.peek("avg_l.max"):
        values["avg_l_active"] = spec.number("avg_l.act_thr avg_l_2.act_thr", 0.2)
    spec.covered("opt_thresh.xcal_lrn")  # the projections that it sends take it
    check_activation(conversion, spec)
    if spec.flag("deep.on"):
        conversion.lack("deep layers")
        spec.covered("deep")
    learning = biases(conversion, bias_spec(conversion, spec), name)
    if learning["bias_lrate"] and layer.role != "input":
        values |= learning
    audit_spec(conversion, spec, name, known.MODERN_UNITS, "LeabraUnitSpec")
    return values


def _noise(conversion: Conversion, spec: InheritedSpec, name: str) -> Tables:
    kind = spec.text("noise_type.type noise_type", "NO_NOISE")
    mean, spread, shape = drawn(spec, "noise", 0, 0.001)
    fixed = spec.flag("noise_type.trial_fixed noise_adapt.trial_fixed", True)
    scheduled = spec.items("noise_sched")
    if kind == "NO_NOISE" or not (mean or spread):
        return {}
    if kind not in NOISE or mean or shape not in ("gaussian", "uniform"):
        conversion.report("its noise is of a kind that did not come in.", name)
        return {}
    if scheduled:
        conversion.report("the schedule noise_sched did not come in; the noise is steady.", name)
    every = "trial" if fixed else "cycle"
    return {"noise": spread, "noise_in": NOISE[kind], "noise_shape": shape, "noise_every": every}


def _adaptation(spec: InheritedSpec) -> Tables:
    if not spec.flag("kna_adapt.on"):
        spec.covered("kna_misc g_bar.k e_rev.k")
        return {}
    values: Tables = {"adaptation": True, "adapt_rate": spec.number("kna_adapt.rate_rise", 0.8)}
    values |= spec.numbers({"g_adapt": ("g_bar.k", 1), "e_adapt": ("e_rev.k", 0.1)})
    for channel, defaults in CHANNELS.items():
        for key, default in zip(("rise", "max", "tau"), defaults, strict=True):
            values[f"{channel}_{key}"] = spec.number(f"kna_adapt.{channel[0]}_{key}", default)
        values[f"{channel}_max"] *= spec.flag(f"kna_adapt.{channel[0]}_on", True)
    return values


def _projection(conversion: Conversion, projection: ImportedProjection) -> Tables:
    name, spec = projection.name, conversion.spec(projection.node, "con_spec")
    values: Tables = spec.numbers(CONNECTIONS)
    values["lrate"] *= spec.flag("learn", True)
    of_sender = conversion.spec(projection.sender.node, "unit_spec")
    least = of_sender.number("opt_thresh.xcal_lrn", 0.01)
    values["least_sender"] = max(spec.number("xcal.lrn_thr", least), 0)
    mean, spread, shape = drawn(spec, "rnd", 0.5, 0.25)
    if shape not in ("uniform", "gaussian"):
        conversion.report(f"rnd.type = {shape.upper():.40} did not come in; it is UNIFORM.", name)
        shape = "uniform"
    values |= {"wt_mean": mean, "wt_spread": spread, "wt_shape": shape}
    values |= {"symmetric": spec.flag("wt_limits.sym", True), "inhibitory": spec.flag("inhib")}
    back = spec.flag("feedback")
    if (rule := spec.text("rule.rule", "XCAL_CHL")) == "DELTA_FF_FB":
        values["rule"] = "DELTA_BACK" if back else "DELTA"
    elif rule != "XCAL_CHL":
        conversion.lack(f"rule.rule = {rule}")
    hebb = spec.number("xcal.l_lrn", 1)
    if spec.flag("xcal.set_l_lrn"):
        values["hebb"] = hebb
    elif projection.receiver.node.text("layer_type") in ("INPUT", "OUTPUT", "TARGET"):
        values["hebb"] = 0.0
    values |= _smoothing(spec, values["lrate"])
    read_lrate_schedule(conversion, spec, name)
    audit_spec(conversion, spec, name, known.MODERN_CONNECTIONS, "LeabraConSpec")
    return values


def _smoothing(spec: InheritedSpec, lrate: float) -> Tables:
    """Normalising, momentum and weight balance. A release that lacks one does not save it."""
    normalize, momentum = spec.flag("dwt_norm.on"), spec.flag("momentum.on")
    values: Tables = {"normalize": normalize, "momentum": momentum}
    if momentum and spec.peek("momentum.dwavg_tau"):
        lrate *= spec.number("momentum.lrate_comp", 0.01) / (MOMENTUM_FACTOR * NORM_FACTOR)
        values |= {"normalize": True, "normalize_each": True}
        values["normalize_tau"] = spec.number("momentum.dwavg_tau")
    elif momentum:
        lrate *= spec.number("momentum.lr_comp", MOMENTUM_FACTOR) / MOMENTUM_FACTOR
    if momentum:
        values["momentum_tau"] = spec.number("momentum.m_tau", 10)
    if normalize:
        lrate *= spec.number("dwt_norm.lr_comp", NORM_FACTOR) / NORM_FACTOR
        values["normalize_tau"] = spec.number("dwt_norm.decay_tau", 1000)
        spec.expect("dwt_norm.level", "SEND_CONS", "SYN")
        values["normalize_each"] = spec.peek("dwt_norm.level") == "SYN"
    values["balance"] = spec.flag("wt_bal.on")
    if values["balance"]:
        # Until 8.5 every weight counted, and at first the bounds were a middle and a width.
        middle, width = spec.number("wt_bal.trg", 0.4), spec.number("wt_bal.thr")
        values["balance_early"] = bool(spec.peek("wt_bal.gain"))
        values["balance_targets"] = not spec.flag("wt_bal.no_targ")
        values |= spec.numbers(
            {
                "balance_from": ("wt_bal.avg_thr", 0),
                "balance_high": ("wt_bal.hi_thr", rounded(middle + width)),
                "balance_low": ("wt_bal.lo_thr", rounded(middle - width)),
                "balance_high_gain": ("wt_bal.hi_gain wt_bal.gain", 4),
                "balance_low_gain": ("wt_bal.lo_gain wt_bal.gain", 6),
            }
        )
    return values | {"lrate": rounded(lrate)}
