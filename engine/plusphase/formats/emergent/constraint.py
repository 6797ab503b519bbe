"""Converting Cs, the constraint-satisfaction networks."""

from itertools import pairwise

from plusphase.formats.emergent import known
from plusphase.formats.emergent.conversion import Conversion, ImportedLayer
from plusphase.formats.emergent.parameters import (
    algorithm_table,
    audit_spec,
    bias_spec,
    drawn,
    points,
    soften_clamp,
    starting_weights,
    weight_limits,
)
from plusphase.formats.emergent.specs import InheritedSpec, rounded
from plusphase.project.nested import Tables

UNITS = {
    "CsUnitSpec": "inverse_logistic",
    "SigmoidUnitSpec": "sigmoid",
    "SigmoidCsUnitSpec": "sigmoid",
    "BoltzUnitSpec": "boltzmann",
    "BoltzCsUnitSpec": "boltzmann",
    "IACUnitSpec": "iac",
    "IACCsUnitSpec": "iac",
    "LinearCsUnitSpec": "linear",
    "ThreshLinCsUnitSpec": "threshold_linear",
}
RANGES = {
    "act_min": ("act_range.min", -1),
    "act_max": ("act_range.max", 1),
    "clip_min": ("real_range.min", -0.98),
    "clip_max": ("real_range.max", 0.98),
    "clamp_gain": ("clamp_gain", 5),
}
STEPS = {"sigmoid": 0.2, "iac": 0.1}
SENDS_ALL = -1e9
PHASES = 2
"""The original averages its changes over both phases, which halves them."""


def constraint_tables(conversion: Conversion) -> Tables:
    schedule, trial = conversion.schedule, conversion.trial
    own: Tables = {"max_cycles": 100, "settled": 0.0} | schedule.settling
    if trial("deterministic") == "0":
        own["sample_from"] = conversion.trial_number("start_stats", 50)
    if trial("update_mode") == "ASYNCHRONOUS":
        own |= {"update": "asynchronous", "updates": conversion.trial_number("n_updates", 10)}
    own["batch_size"] = {"BATCH": 0, "SMALL_BATCH": schedule.batch_size}.get(schedule.update, 1)
    if schedule.update == "TEST" or not any(each.role == "target" for each in conversion.layers):
        own["learning"] = "none"
    projections = {
        each.name: _learning(conversion, conversion.spec(each.node, "con_spec"), each.name)
        for each in conversion.projections
    }
    layers = {each.name: _units(conversion, each, projections) for each in conversion.layers}
    for layer in conversion.layers if "learning" in own else ():
        if layer.keys.pop("clamp_phases", None):
            del layer.keys["clamp"]
    return algorithm_table(conversion, "constraint", own, layers, projections)


def _units(conversion: Conversion, layer: ImportedLayer, projections: Tables) -> Tables:
    name, spec = layer.name, conversion.spec(layer.node, "unit_spec")
    units = UNITS.get(spec.type, "sigmoid")
    values: Tables = {"units": units, "step": spec.number("step", STEPS.get(units, 0.05))}
    values |= spec.numbers(RANGES) | _kind_of_unit(spec, units)
    values |= _randomness(conversion, spec, name)
    if spec.flag("use_send_thresh"):
        conversion.report(
            "send_thresh is not applied, as a slip in the original kept it from acting there too. "
            "To apply it, set constraint.send_threshold.",
            name,
        )
    clamp = spec.text("clamp_type", "HARD_FAST_CLAMP")
    values |= {"noisy_clamp": clamp == "HARD_CLAMP", "soft_then_hard": "THEN" in clamp}
    if clamp == "SOFT_CLAMP" or (values["soft_then_hard"] and layer.role == "input"):
        soften_clamp(layer)
    kept = rounded(1 - spec.number("modify_decay state_decay", 0.5))
    for key, setting in (("trial_carry", "trial_init"), ("phase_carry", "between_phases")):
        way = conversion.trial(setting, "INIT_STATE")
        values[key] = {"INIT_STATE": 0.0, "DO_NOTHING": 1.0}.get(way, kept)
    conversion.carries_activity |= values["trial_carry"] > 0
    for key, kind, switch in (("annealing", "noise", "annealing"), ("sharpening", "gain", "sharp")):
        schedule = _schedule(spec, f"{kind}_sched")
        if spec.flag(f"use_{switch}") and schedule:
            values[key] = schedule
    audit_spec(conversion, spec, name, known.CS_UNITS, *UNITS)
    if not (biases := bias_spec(conversion, spec)):
        return values | {"bias_lrate": 0.0}
    own = _learning(conversion, biases, f"{name}'s biases")
    if own["lrate"] and (own["momentum"] or own["decay"] or "wt_min" in own or "wt_max" in own):
        incoming = (projections[e.name] for e in conversion.projections if e.receiver is layer)
        if own != next(incoming, own):
            conversion.report("its biases' own momentum, decay and limits did not come in.", name)
    keys = {"bias_lrate": "lrate", "bias_mean": "wt_mean", "bias_spread": "wt_spread"}
    return values | {key: own[theirs] for key, theirs in keys.items()}


def _kind_of_unit(spec: InheritedSpec, units: str) -> Tables:
    if units in ("iac", "boltzmann"):
        spec.covered("gain")  # worked out from decay or temp, and possibly infinite
    if units == "iac":
        spec.covered("send_thresh")
        values = spec.numbers({"rest": ("rest", 0), "act_decay": ("decay", 0.2)})
        return values | {"send_threshold": SENDS_ALL}
    if units == "boltzmann":
        return {"temperature": spec.number("temp", 1)}
    averaging = "act" if spec.text("time_avg") == "ACTIVATION" else "net"
    return {"averaging": averaging} | spec.numbers(
        {"gain": ("gain", 1), "threshold": ("threshold", 0)}
    )


def _randomness(conversion: Conversion, spec: InheritedSpec, name: str) -> Tables:
    values: Tables = {}
    for member, spread_key, kind_key in (
        ("noise", "noise", "noise_kind"),
        ("initial_act", "start_spread", "start_kind"),
    ):
        mean, spread, kind = drawn(spec, member, 0, 0)
        if kind not in ("uniform", "gaussian") or (member == "noise" and mean):
            conversion.report(f"{member} is of a kind that did not come in.", name)
            spread, kind = 0.0, "uniform"
        values |= {spread_key: spread, kind_key: kind, "start": mean}
    return values


def _schedule(spec: InheritedSpec, member: str) -> list[list[float]]:
    """Ours always joins its points by lines, so a step takes two."""
    found, joined = points(spec, member, True)
    ends = [[b[0] - 1, a[1]] for a, b in pairwise(found) if b[0] - a[0] > 1]
    return found if joined else sorted(found + ends)


def _learning(conversion: Conversion, spec: InheritedSpec, name: str) -> Tables:
    kind, decay = spec.text("decay_type decay_fun", "NULL"), spec.number("decay")
    decay = 0.0 if kind in ("NULL", "NO_DECAY") else decay
    values: Tables = {
        "lrate": spec.number("lrate", 0.01) / PHASES,
        "momentum": spec.number("momentum"),
        "decay": decay * PHASES,
        "symmetric": spec.flag("wt_limits.sym", True),
    }
    if decay and "simple" not in kind.casefold():
        values["decay_kind"] = "elimination"
        conversion.report("weight elimination follows 2w/(1 + w²)², its true gradient.", name)
    values |= weight_limits(spec, "NONE", -1)
    values |= starting_weights(conversion, spec, name, 0, 0.5)
    audit_spec(conversion, spec, name, known.CS_CONNECTIONS, "CsConSpec")
    return values
