"""Converting an imported project's Leabra or backprop specs to plusphase's parameters."""

from collections import Counter
from typing import Any

from plusphase.formats.emergent.conversion import (
    Conversion,
    ImportedLayer,
    ImportedProjection,
    InheritedSpec,
)
from plusphase.project.listing import describe
from plusphase.project.nested import Tables
from plusphase.project.plugins import ALGORITHMS

Neutral = dict[str, float | str]

LEABRA_UNITS = {
    "threshold": "act.thr",
    "gain": "act.gain",
    "noise_width": "act.nvar",
    "e_excite": "e_rev.e",
    "e_leak": "e_rev.l",
    "e_inhibit": "e_rev.i",
    "v_rest": "v_m_init.mean",
    "g_leak": "g_bar.l",
    "dt_net": "dt.net",
    "dt_vm": "dt.vm",
    "max_vm_step": "dt.d_vm_max",
    "clamp_max": "clamp_range.max",
    "send_threshold": "opt_thresh.send",
    "send_delta": "opt_thresh.delta",
}
LEABRA_CONNECTIONS = {
    "lrate": "lrate",
    "hebb": "lmix.hebb",
    "savg_cor": "savg_cor.cor",
    "rel": "wt_scale.rel",
    "abs": "wt_scale.abs",
    "wt_gain": "wt_sig.gain",
    "wt_offset": "wt_sig.off",
}
KWTA = {"KWTA_INHIB": "basic", "KWTA_AVG_INHIB": "average"}
OWN_TO_A_LAYER = ("kwta", "k", "pct", "k_from_pattern", "pt")


def _off(paths: str) -> Neutral:
    return dict.fromkeys(paths.split(), 0)


# The settings that we lack, each with the value at which it has no effect.
NEUTRAL_UNITS: Neutral = _off(
    "act.gelin v_m_init.var clamp_range.min dt.midpoint dt.vm_eq_cyc hyst.on acc.on act_reg.on "
    "adapt.on depress.on syn_delay.on da_mod.on opt_thresh.phase_dif opt_thresh.learn"
) | {"act_fun": "NOISY_XX1", "act.i_thr": "STD", "g_bar.e": 1, "g_bar.i": 1, "dt.integ": 1}
NEUTRAL_LAYER: Neutral = _off(
    "inhib.min_i kwta.gp_i kwta.diff_act_pct tie_brk.on net_rescale.on abs_net_adapt.on"
) | {"adapt_i.type": "NONE", "clamp.hard": 1, "decay.event": 1, "decay.phase": 1, "kwta.pat_q": 0.5}
NEUTRAL_CONNECTIONS: Neutral = _off(
    "inhib wt_scale_init.init savg_cor.norm_con_n rel_net_adapt.on wt_limits.min"
) | {"lmix.err_sb": 1, "wt_limits.type": "MIN_MAX", "wt_limits.max": 1, "wt_scale.old": 1}
NEUTRAL_NETWORK: Neutral = {"phase_order": "MINUS_PLUS", "trg_max_act_stopcrit": 1, "netin_mod": 1}
NEUTRAL_BP_UNITS: Neutral = _off("sig.off err_tol act_range.min") | {
    "sig.gain": 1,
    "act_range.max": 1,
}


def algorithm_tables(conversion: Conversion) -> Tables:
    """The project's `algorithm` and that algorithm's table."""
    layers, projections = conversion.layers, conversion.projections
    units = [conversion.spec(layer.node, "unit_spec") for layer in layers]
    rules = {conversion.spec(each.node, "con_spec").text("learn_rule") for each in projections}
    if any("Bp" in each.type for each in units) and not any("RBp" in each.type for each in units):
        return _backprop(conversion)
    classic = any(conversion.spec(layer.node, "spec").text("kwta.k_from") for layer in layers)
    if classic and rules <= {"", "LEABRA_CHL"}:
        conversion.check_neutral(InheritedSpec((conversion.network,)), "", NEUTRAL_NETWORK)
        _expect_update(conversion, "ON_LINE")
        return _tables(
            conversion,
            "leabra",
            conversion.schedule.settling,
            {each.name: _leabra_layer(conversion, each) for each in layers},
            {each.name: _leabra_projection(conversion, each) for each in projections},
        )
    modern = any(each.type.startswith("Leabra") for each in units)
    what = "a later Leabra (FFFB inhibition or XCAL learning)" if modern else units[0].type
    conversion.report(
        f"The algorithm did not come in: the original uses {what or 'an unknown one':.80}. Its "
        "layers, connections and patterns run here under classic Leabra with default parameters, "
        "so this is a different model and gives different results."
    )
    targets = {each.name: {"k_from_pattern": True} for each in layers if each.role == "target"}
    return {"algorithm": "leabra", "leabra": {"layers": targets}}


def _expect_update(conversion: Conversion, *known: str) -> None:
    if (update := conversion.schedule.update) not in known:
        conversion.report(f"{update:.40} did not come in; weights change every trial.")


def _expect_type(conversion: Conversion, spec: InheritedSpec, place: str, *known: str) -> None:
    if spec.type not in known:
        kind = spec.type or "a missing spec"
        conversion.report(f"{kind:.60} did not come in; this runs as a {known[0]}.", place)


def _leabra_layer(conversion: Conversion, layer: ImportedLayer) -> Tables:
    name, spec = layer.name, conversion.spec(layer.node, "spec")
    units = conversion.spec(layer.node, "unit_spec")
    _expect_type(conversion, spec, name, "LeabraLayerSpec", "LeabraContextLayerSpec")
    _expect_type(conversion, units, name, "LeabraUnitSpec")
    conversion.check_neutral(spec, name, NEUTRAL_LAYER)
    conversion.check_neutral(units, name, NEUTRAL_UNITS)
    if layer.dimensions[2:] != (1, 1):
        conversion.check_neutral(spec, name, {"inhib_group": "ENTIRE_LAYER"})
    inhibition = spec.text("inhib.type") or spec.text("compute_i")
    if inhibition not in KWTA:
        conversion.report(f"{inhibition:.40} did not come in; inhibition is by kWTA.", name)
    values: Tables = {"kwta": KWTA.get(inhibition, "average")}
    values |= spec.numbers({"pt": "i_kwta_pt"}) | spec.numbers({"pt": "inhib.kwta_pt"})
    source = spec.text("kwta.k_from")
    if source == "USE_PAT_K" and layer.role in ("input", "target"):
        values["k_from_pattern"] = True
    else:
        share = int(spec.number("kwta.pct") * layer.count + 1e-4)
        k = int(spec.number("kwta.k")) if source == "USE_K" else share
        values["k"] = max(1, min(k, layer.count - 1))
    values |= units.numbers(LEABRA_UNITS)
    values["noise"] = 0.0
    if units.text("noise_type") == "VM_NOISE" and units.text("noise.type") == "GAUSSIAN":
        values["noise"] = units.number("noise.var")
        conversion.check_neutral(units, name, {"noise.mean": 0, "noise_adapt.trial_fixed": 0})
        _expect_no_schedule(conversion, units, "noise_sched", name)
    else:
        conversion.check_neutral(units, name, {"noise_type": "NO_NOISE"})
    bias = conversion.spec(units.owner("bias_spec"), "bias_spec")
    conversion.check_neutral(bias, f"{name}'s biases", _off("rnd.mean rnd.var"))
    _expect_no_schedule(conversion, bias, "lrate_sched", f"{name}'s biases")
    values["bias_lrate"] = bias.number("lrate")
    return values | {"bias_threshold": bias.number("dwt_thresh")}


def _leabra_projection(conversion: Conversion, projection: ImportedProjection) -> Tables:
    spec = conversion.spec(projection.node, "con_spec")
    _expect_type(conversion, spec, projection.name, "LeabraConSpec")
    conversion.check_neutral(spec, projection.name, NEUTRAL_CONNECTIONS)
    values = spec.numbers(LEABRA_CONNECTIONS) | _start(conversion, spec, projection.name)
    return values | {"symmetric": bool(spec.number("wt_limits.sym"))}


def _start(conversion: Conversion, spec: InheritedSpec, name: str) -> Tables:
    _expect_no_schedule(conversion, spec, "lrate_sched", name)
    if spec.text("rnd.type") != "NONE" and spec.number("rnd.var"):
        conversion.check_neutral(spec, name, {"rnd.type": "UNIFORM"})
    return spec.numbers({"wt_mean": "rnd.mean", "wt_spread": "rnd.var"})


def _expect_no_schedule(
    conversion: Conversion, spec: InheritedSpec, member: str, name: str
) -> None:
    if spec.owner(member)[member].items():
        conversion.report(f"the schedule {member} did not come in; the value is steady.", name)


def _backprop(conversion: Conversion) -> Tables:
    projections = conversion.projections
    learning = {}
    for each in projections:
        spec = conversion.spec(each.node, "con_spec")
        learning[each.name] = _bp_learning(conversion, spec, each.name)
        if each.table.get("feedback"):
            conversion.report("it runs backward, so backprop leaves it out.", each.name)
    units, errors = {}, set()
    for layer in conversion.layers:
        first = next((each.name for each in projections if each.receiver is layer), None)
        if first is None:
            continue
        spec = conversion.spec(layer.node, "unit_spec")
        _expect_type(conversion, spec, layer.name, "BpUnitSpec", "LinearBpUnitSpec")
        if linear := spec.type == "LinearBpUnitSpec":
            conversion.report("its linear units are not clipped to act_range.", layer.name)
        else:
            conversion.check_neutral(spec, layer.name, NEUTRAL_BP_UNITS | {"act_fun": "SIGMOID"})
        bias = conversion.spec(spec.owner("bias_spec"), "bias_spec")
        units[layer.name] = {"units": "linear" if linear else "logistic", "biases": bool(bias)}
        if bias and _bp_learning(conversion, bias, f"{layer.name}'s biases") != learning[first]:
            conversion.report("its biases start and learn as its weights do.", layer.name)
        if layer.role == "target":
            errors.add("cross" in spec.text("err_fun").casefold())
    if len(errors) > 1:
        conversion.report("The targets' error functions differed; all use squared error.")
    _expect_update(conversion, "ON_LINE", "BATCH")
    own = {
        "error": "cross_entropy" if errors == {True} else "squared",
        "update": "batch" if conversion.schedule.update == "BATCH" else "online",
    }
    return _tables(conversion, "backprop", own, units, learning)


def _bp_learning(conversion: Conversion, spec: InheritedSpec, name: str) -> Tables:
    _expect_type(conversion, spec, name, "BpConSpec")
    conversion.check_neutral(spec, name, {"wt_limits.type": "NONE", "wt_limits.sym": 0})
    lrate, momentum = spec.number("lrate"), spec.number("momentum")
    # Momentum before or after the learning rate is the same while that rate is steady.
    if spec.text("momentum_type") == "NORMALIZED":
        lrate = float(f"{lrate * (1 - momentum):.7g}")
    decays = spec.text("decay_fun") not in ("", "NULL", "NO_DECAY") and spec.number("decay")
    if decays and "simple" not in spec.text("decay_fun").casefold():
        conversion.report("weight elimination did not come in; decay is proportional.", name)
    values = {"lrate": lrate, "momentum": momentum, "decay": decays or 0.0}
    return values | _start(conversion, spec, name)


def _tables(
    conversion: Conversion, algorithm: str, own: Tables, layers: Tables, projections: Tables
) -> Tables:
    """Each parameter's commonest value once at the top, and the others as exceptions."""
    fields = ALGORITHMS[algorithm].model_fields

    def allowed(key: str, value: Any, place: str) -> Any:
        limits = describe(key, fields[key], value)
        if limits.low is None or limits.high is None or limits.low <= value <= limits.high:
            return int(value) if limits.type is int else value
        nearest = min(max(value, limits.low), limits.high)
        conversion.report(f"{key} = {value:g} is out of our range, and is {nearest:g}.", place)
        return nearest

    table = {key: allowed(key, value, "") for key, value in own.items()}
    for section, entries in (("layers", layers), ("projections", projections)):
        entries = {n: {k: allowed(k, v, n) for k, v in each.items()} for n, each in entries.items()}
        for key in dict.fromkeys(key for each in entries.values() for key in each):
            if key not in OWN_TO_A_LAYER and all(key in each for each in entries.values()):
                table[key] = Counter(each[key] for each in entries.values()).most_common(1)[0][0]
        differing = {
            name: {key: value for key, value in each.items() if table.get(key) != value}
            for name, each in entries.items()
        }
        if exceptions := {name: each for name, each in differing.items() if each}:
            table[section] = exceptions
    return {"algorithm": algorithm, algorithm: table}
