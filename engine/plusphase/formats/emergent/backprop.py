"""Converting Bp, and PDP++'s recurrent RBp."""

from dataclasses import replace

from plusphase.elementary import log
from plusphase.formats.emergent import known
from plusphase.formats.emergent.conversion import Conversion, ImportedLayer
from plusphase.formats.emergent.parameters import (
    algorithm_table,
    audit_spec,
    bias_spec,
    drawn,
    expect_update,
    read_lrate_schedule,
    starting_weights,
    weight_limits,
)
from plusphase.formats.emergent.specs import InheritedSpec, rounded
from plusphase.project.nested import Tables

UNITS = {
    "BpUnitSpec": "logistic",
    "RBpUnitSpec": "logistic",
    "LinearBpUnitSpec": "linear",
    "ExpBpUnitSpec": "softmax",
}
FUNCTIONS = {"LINEAR": "linear", "SOFTMAX": "softmax", "TANH": "tanh", "RELU": "rectified"}
"""Version 8 has one type of unit, with these beside SIGMOID."""
CONNECTIONS = ("BpConSpec", "RBpConSpec", "DeltaBarDeltaBpConSpec")
NO_CLIPPING = 1e6
LEAST_ACT = 1e-6
"""The original's logistic function stays this far from 0 and 1."""
OF_CS = "clamp_gain clamp_type gain gain_sched modify_decay noise_sched real_range sqrt_step step"
"""Members of Cs's units, which some files still hold and RBp passes over."""


def merge_softmax(conversion: Conversion) -> None:
    """Before version 8, softmax took three layers: exponentials, their sum and the quotients."""
    layers, follow = conversion.layers, conversion.dump.follow
    for layer in [
        e for e in layers if conversion.spec(e.node, "unit_spec").type == "SoftMaxBpUnitSpec"
    ]:
        sources = [follow(each, "from") for each in layer.node["projections"].leaves()]
        parts = [each for source in sources for each in layers if each.node is source]
        kinds = [(conversion.spec(e.node, "unit_spec").type, e.count) for e in parts]
        heard = [follow(p, "from") for e in layers for p in e.node["projections"].leaves()]
        if kinds == [("ExpBpUnitSpec", layer.count), ("LinearBpUnitSpec", 1)] and (
            layer.node not in heard
        ):
            conversion.report(
                "its three layers are one, which follows the exact gradient.", layer.name
            )
            layers[layers.index(layer)] = replace(layer, node=parts[0].node, output=layer.node)
            layers[:] = [each for each in layers if each not in parts]


def backprop_tables(conversion: Conversion) -> Tables:
    kinds = [conversion.spec(each.node, "unit_spec").type for each in conversion.layers]
    own = _through_time(conversion) if "RBpUnitSpec" in kinds else {}
    learning = {}
    for each in conversion.projections:
        spec = conversion.spec(each.node, "con_spec")
        learning[each.name] = _learning(conversion, spec, each.name)
        if each.table.get("feedback") and not own:
            conversion.report("it runs backward, so backprop leaves it out.", each.name)
    units, errors = {}, set()
    for layer in conversion.layers:
        if first := next((e.name for e in conversion.projections if e.receiver is layer), None):
            units[layer.name] = _units(conversion, layer, learning[first])
        if layer.role == "target":
            spec = conversion.spec(layer.output or layer.node, "unit_spec")
            default = "cross" if conversion.dump.version > 2 else ""
            crossed = "cross" in spec.text("error_fun err_fun", default).casefold()
            errors.add(
                crossed and units.get(layer.name, {}).get("units") in ("logistic", "softmax")
            )
    if len(errors) > 1:
        conversion.report("The targets' error functions differed; all use squared error.")
    expect_update(conversion, "ON_LINE", "BATCH", "SMALL_BATCH")
    update = conversion.schedule.update
    own["error"] = "cross_entropy" if errors == {True} else "squared"
    own["update"] = "batch" if update.endswith("BATCH") else "online"
    if update == "SMALL_BATCH":
        own["batch_size"] = conversion.schedule.batch_size
    return algorithm_table(conversion, "backprop", own, units, learning)


def _through_time(conversion: Conversion) -> Tables:
    schedule = conversion.schedule
    own: Tables = {"through_time": True, "synchronous": True}
    pairs = {(each.sender, each.receiver) for each in conversion.projections}
    both_ways = [each for each in conversion.projections if (each.receiver, each.sender) in pairs]
    alike = {conversion.spec(each.node, "con_spec").flag("wt_limits.sym") for each in both_ways}
    if len(alike) > 1:
        conversion.report("No weights start symmetric, where in the original some did.")
    own["symmetric"] = alike == {True}
    if conversion.dump.version == 1 and (cycles := schedule.settling.get("max_cycles")):
        conversion.report(
            f"Almeida-Pineda backprop runs as backprop through {cycles:g} cycles of settling, "
            "which gives the same gradient once the network has settled."
        )
        return own | {"cycles": cycles, "window": cycles}
    conversion.carries_activity = True
    if conversion.trial("real_time") == "1":
        conversion.report("Each target counts once, and not in every backward pass that covers it.")
        own["gap"] = max(schedule.settling.get("gap", 1), 1)
    return own | {"cycles": 1, "window": max(schedule.settling.get("window", 1), 1)}


def _units(conversion: Conversion, layer: ImportedLayer, first: Tables) -> Tables:
    name, spec = layer.name, conversion.spec(layer.node, "unit_spec")
    function = spec.text("act_fun", "SIGMOID")
    if function not in ("SIGMOID", *FUNCTIONS):
        conversion.lack(f"act_fun = {function}")
    if spec.type == "ExpBpUnitSpec" and not layer.output:
        conversion.lack(spec.type)
    units = FUNCTIONS.get(function) or UNITS.get(spec.type, "logistic")
    values: Tables = {"units": units}
    taught = conversion.spec(layer.output, "unit_spec") if layer.output else spec
    values["tolerance"] = taught.number("err_tol", 0.05 if conversion.dump.version > 2 else 0)
    spec.covered("err_tol err_fun error_fun")
    if spec.type == "LinearBpUnitSpec":
        if min(-spec.number("act_range.min", 0), spec.number("act_range.max", 1)) < NO_CLIPPING:
            conversion.report("its linear units are not clipped to act_range.", name)
    elif layer.output:
        spec.covered("act_range")
    if spec.type == "RBpUnitSpec":
        values |= _recurrent_units(conversion, spec, name)
    audit_spec(conversion, spec, name, known.BP_UNITS, *UNITS)
    biases = bias_spec(conversion, spec)
    values["biases"] = bool(biases)
    if biases:
        own = _learning(conversion, biases, f"{name}'s biases")
        for theirs, key in (("lrate", "lrate"), ("wt_mean", "mean"), ("wt_spread", "spread")):
            if (value := own.pop(theirs)) != first[theirs]:
                values[f"bias_{key}"] = value
        if values.get("bias_lrate") != 0 and not own.items() <= first.items():
            conversion.report("its biases take the momentum, decay and limit of its weights.", name)
    return values


def _recurrent_units(conversion: Conversion, spec: InheritedSpec, name: str) -> Tables:
    spec.covered(f"{OF_CS} use_annealing use_sharp")
    start, spread, _ = drawn(spec, "initial_act", 0.5, 0)
    if spread:
        conversion.report("its activity starts at initial_act's mean, and not at random.", name)
    start = min(max(start, LEAST_ACT), 1 - LEAST_ACT)
    return {
        "step": spec.number("dt", 0.2),
        "averaging": "act" if spec.text("time_avg", "NET_INPUT") == "ACTIVATION" else "net",
        "start_net": rounded(float(log(start / (1 - start)))),
    }


def _learning(conversion: Conversion, spec: InheritedSpec, name: str) -> Tables:
    early = conversion.dump.version < 3
    lrate = spec.number("lrate", 0.25 if early else 0.2)
    momentum = spec.number("momentum", 0.9 if early else 0)
    # Momentum before or after the learning rate is the same while that rate is steady.
    if spec.text("momentum_type") == "NORMALIZED":
        lrate = rounded(lrate * (1 - momentum))
    kind, decay = spec.text("decay_type decay_fun", "NULL"), spec.number("decay")
    decay = 0.0 if kind in ("NULL", "NO_DECAY") else decay
    if decay and "simple" not in kind.casefold():
        conversion.report("weight elimination did not come in; decay is proportional.", name)
    values: Tables = {"lrate": lrate, "momentum": momentum, "decay": decay}
    values |= starting_weights(conversion, spec, name, 0, 0.5)
    if spec.type == "DeltaBarDeltaBpConSpec":
        steps = {"lrate_rise": ("lrate_incr", 0.1), "lrate_fall": ("lrate_decr", 0.9)}
        values |= {"delta_bar_delta": True} | spec.numbers(steps)
    spec.covered("wt_limits.sym")  # it takes a projection back, which only RBp has
    limits = weight_limits(InheritedSpec(spec.lineage), "NONE", -1)
    reach = abs(values["wt_mean"]) + values["wt_spread"]
    if len(limits) == 2 and -limits["wt_min"] == limits["wt_max"] > reach:
        values["wt_limit"] = limits["wt_max"]
    if "wt_limit" in values or not (lrate or values["wt_spread"]):
        spec.covered("wt_limits")
    read_lrate_schedule(conversion, spec, name)
    audit_spec(conversion, spec, name, known.BP_CONNECTIONS, *CONNECTIONS)
    return values
