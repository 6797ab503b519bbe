"""Reading a spec's parameters in the ways that the conversions of all algorithms share."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from plusphase.formats.emergent.conversion import Conversion, ImportedLayer
from plusphase.formats.emergent.specs import InheritedSpec, Known, rounded
from plusphase.project.listing import describe
from plusphase.project.nested import Tables
from plusphase.project.plugins import ALGORITHMS

OWN_TO_A_LAYER = ("kwta", "k", "pct", "k_from_pattern", "pt", "pool_k")
MOST_STEPS = 2000
"""Of a schedule that changes in every epoch."""


def require_type(conversion: Conversion, spec: InheritedSpec, *known: str) -> bool:
    """Another type has equations of its own, which we lack."""
    if spec.type not in known:
        conversion.lack(spec.type or "a spec that is missing")
    return spec.type in known


def audit_spec(
    conversion: Conversion, spec: InheritedSpec, place: str, known: Known, *types: str
) -> None:
    """Once a spec has been read: report the settings left over, or that its type is not ours."""
    if require_type(conversion, spec, *types):
        conversion.audit(spec, place, known)


def expect_update(conversion: Conversion, *known: str) -> None:
    if (update := conversion.schedule.update) not in (*known, "TEST"):
        conversion.report(f"{update:.40} did not come in; weights change every trial.")


def bias_spec(conversion: Conversion, units: InheritedSpec) -> InheritedSpec:
    return conversion.spec(units.owner("bias_spec"), "bias_spec")


def soften_clamp(layer: ImportedLayer) -> None:
    if layer.role in ("input", "target"):
        layer.keys["clamp"] = "soft"
    if layer.role == "target":
        layer.keys["clamp_phases"] = ["plus"]


def drawn(spec: InheritedSpec, member: str, mean: float, var: float) -> tuple[float, float, str]:
    """The mean, spread and distribution of one of the original's `Random` members."""
    kind = spec.text(f"{member}.type", "UNIFORM").casefold()
    mean, var = spec.number(f"{member}.mean", mean), spec.number(f"{member}.var", var)
    return (mean, 0.0, "uniform") if kind == "none" or not var else (mean, var, kind)


def starting_weights(
    conversion: Conversion, spec: InheritedSpec, place: str, mean: float, var: float
) -> Tables:
    mean, spread, kind = drawn(spec, "rnd", mean, var)
    if kind != "uniform":
        conversion.report(f"rnd.type = {kind.upper():.40} did not come in; it is UNIFORM.", place)
    return {"wt_mean": mean, "wt_spread": spread}


def weight_limits(spec: InheritedSpec, usual_kind: str, usual_min: float) -> Tables:
    kind = spec.text("wt_limits.type", usual_kind)
    ends = spec.numbers({"min": ("wt_limits.min", usual_min), "max": ("wt_limits.max", 1)})
    return {f"wt_{end}": limit for end, limit in ends.items() if end.upper() in kind}


def points(spec: InheritedSpec, member: str, interpolates: bool) -> tuple[list[list[float]], bool]:
    """A schedule's [counter, value] points, and whether lines join them."""
    joined = spec.flag(f"{member}.interpolate", interpolates)
    found = {
        max(int(each.number("start_ctr")), 0): rounded(each.number("start_val"))
        for each in spec.items(member)
    }
    return [[counter, found[counter]] for counter in sorted(found)], joined


def read_lrate_schedule(conversion: Conversion, spec: InheritedSpec, place: str) -> None:
    """One schedule serves the whole network here: that of the first spec that learns."""
    factors, joined = points(spec, "lrate_sched", False)
    if conversion.lrate_override is not None:
        factors, joined = conversion.lrate_override, False
    if not spec.flag("use_lrate_sched", True) or spec.peek("lrs_value") == "NO_LRS":
        factors = []
    if not spec.number("lrate", 1) or not spec.flag("learn", True):
        return
    factors = list(_each_epoch(factors)) if joined else factors
    factors = factors if any(factor != 1 for _, factor in factors) else []
    if conversion.schedule.lrate_factors is None:
        conversion.schedule.lrate_factors = factors
    elif conversion.schedule.lrate_factors != factors:
        conversion.report("its own lrate_sched did not come in; all follow the first.", place)


def _each_epoch(factors: list[list[float]]) -> Iterator[list[float]]:
    stride = int(factors[-1][0]) // MOST_STEPS + 1 if factors else 1
    for (start, first), (stop, last) in pairwise(factors):
        for epoch in range(int(start), int(stop), stride):
            yield [epoch, rounded(first + (last - first) * (epoch - start) / (stop - start))]
    yield from factors[-1:]


def algorithm_table(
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
        return int(nearest) if limits.type is int else nearest

    table = {key: allowed(key, value, "") for key, value in own.items() if key in fields}
    for section, entries in (("layers", layers), ("projections", projections)):
        entries = {n: {k: allowed(k, v, n) for k, v in each.items()} for n, each in entries.items()}
        for key in dict.fromkeys(key for each in entries.values() for key in each):
            values = [each.get(key) for each in entries.values()]
            if key not in OWN_TO_A_LAYER and all(isinstance(v, float | int | str) for v in values):
                table[key] = Counter(values).most_common(1)[0][0]
        differing = {
            name: {key: value for key, value in each.items() if table.get(key) != value}
            for name, each in entries.items()
        }
        if exceptions := {name: each for name, each in differing.items() if each}:
            table[section] = exceptions
    return {"algorithm": algorithm, algorithm: table}
