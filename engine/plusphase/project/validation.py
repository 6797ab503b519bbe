"""From a file's tables to a checked Spec, with mistakes put in the user's terms."""

import re
from collections.abc import Collection, Iterable
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from plusphase.errors import PlusphaseError, unknown
from plusphase.project.listing import Parameter, walk
from plusphase.project.nested import Tables
from plusphase.project.params import KeyedError
from plusphase.project.plugins import ALGORITHMS
from plusphase.project.spec import FORMAT, Spec, top_level_key

Model = TypeVar("Model", bound=BaseModel)
NAME = re.compile(r"\w(?:[\w\- ]{0,78}\w)?")
"""Names appear in dotted paths, in weights files' tags and in logs' headers."""
NAMED = ("layers", "projections", "environments", "statistics", "stages", "lesions", "experiments")
SECTIONS = (*NAMED, "choices", "weights", "views")
LOG_COLUMNS = ("run", "seed", "epoch", "trial", "name")


def _explain(error: ErrorDetails, prefix: str) -> str:
    place = [str(part) for part in (prefix, *error["loc"]) if part != ""]
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, KeyedError):
        place.append(cause.key)
    if cause is not None:
        message = str(cause)
    elif error["type"] == "missing":
        message = "this key is missing."
    elif error["type"] in ("model_type", "dict_type"):
        message = f"should be a table of keys, not {error['input']!r:.60}."
    else:
        message = f"{error['msg'].removeprefix('Input ')}, not {error['input']!r:.60}."
    return f"{'.'.join(place)}: {message}" if place else message


def validated(model: type[Model], table: Any, prefix: str = "") -> Model:
    """`table` as a `model`, or an error that names the key at fault."""
    try:
        return model.model_validate(table)
    except ValidationError as error:
        raise PlusphaseError(_explain(error.errors()[0], prefix)) from None


def build_spec(
    data: Tables, files: Collection[str], known: tuple[Tables, Spec] | None = None
) -> Spec:
    """The tables that `data` shares with `known`, a spec and its data, are not checked again."""
    tables = {top_level_key(key): value for key, value in data.items()}
    checked = _reuse(tables, *known) if known else set()
    if isinstance(version := tables.get("format"), int) and version > FORMAT:
        raise PlusphaseError(
            f"format: version {version} comes from a newer plusphase; this one reads {FORMAT}."
        )
    chosen = tables["algorithm"] = str(tables.get("algorithm", "leabra")).strip().casefold()
    if chosen not in ALGORITHMS:
        raise PlusphaseError(f"algorithm: {unknown('algorithm', chosen, ALGORITHMS.names())}")
    tables.setdefault(chosen, {})
    algorithms = {
        name: validated(ALGORITHMS[name], tables.pop(name), name)
        for name in list(tables)
        if name not in Spec.model_fields
    }
    spec = validated(Spec, tables | {"algorithms": algorithms})
    _check_names(spec)
    if known and any(getattr(known[1], s).keys() - getattr(spec, s).keys() for s in SECTIONS):
        checked = set()  # they may refer to what is gone
    check_references(walk(spec, skipped=checked), spec, files)
    _check_wiring(spec)
    _check_lesions(spec)
    return spec


def _reuse(tables: Tables, data: Tables, spec: Spec) -> set[int]:
    """Put the spec's own models in place of the tables that they came from, and give their ids."""
    earlier = {top_level_key(key): value for key, value in data.items()}
    models: list[object] = []
    for key, table in tables.items():
        if key in spec.algorithms and table is earlier.get(key):
            tables[key] = spec.algorithms[key]
            models.append(tables[key])
        elif key in SECTIONS and isinstance(table, dict):
            made, sources = getattr(spec, key), earlier.get(key, {})
            same = {n: made[n] for n, each in table.items() if n in made and each is sources.get(n)}
            tables[key] = table | same
            models += same.values()
    return set(map(id, models))


def _check_names(spec: Spec) -> None:
    sections = {section: getattr(spec, section) for section in (*NAMED, "choices", "controls")}
    sections |= {f"experiments.{name}.stages": e.stages for name, e in spec.experiments.items()}
    for section, names in sections.items():
        for name in names:
            if not NAME.fullmatch(name):
                raise PlusphaseError(
                    f"{section}.{name:.80}: a name is up to 80 letters, digits, spaces, - and _."
                )
    columns = {*LOG_COLUMNS, *["stage"] * bool(spec.stages or spec.experiments)}
    if taken := columns & set(spec.statistics):
        raise PlusphaseError(f"statistics.{min(taken)}: the logs have a column of this name.")


def check_references(parameters: Iterable[Parameter], spec: Spec, files: Collection[str]) -> None:
    """Refuse a name that is not in the section to which its parameter `refers`."""
    for parameter in parameters:
        if parameter.refers is not None:
            known = files if parameter.refers == "files" else getattr(spec, parameter.refers)
            for name in parameter.names:
                if name not in known:
                    message = unknown(parameter.refers.removesuffix("s"), name, known)
                    raise PlusphaseError(f"{parameter.path}: {message}")


def _check_lesions(spec: Spec) -> None:
    for name, lesion in spec.lesions.items():
        for layer in lesion.layers:
            if max(lesion.units, default=0) >= (count := spec.layers[layer].count):
                raise PlusphaseError(f"lesions.{name}.units: {layer} has units 0 to {count - 1}.")


def _check_wiring(spec: Spec) -> None:
    for name, layer in spec.layers.items():
        copied = spec.layers[layer.copies or name]
        if copied.count != layer.count:
            raise PlusphaseError(
                f"layers.{name}.size: a context needs as many units as {layer.copies}, "
                f"which has {copied.count}."
            )
        if copied.pools != layer.pools or (layer.pooled and copied.size != layer.size):
            raise PlusphaseError(
                f"layers.{name}.pools: a context needs the size and pools of {layer.copies}."
            )
    joined: dict[tuple[str, ...], str] = {}
    # Where projections can inhibit, two may join the same layers, as in a Mexican hat.
    paired = "inhibitory" in getattr(spec.rule.per_projection, "model_fields", ())
    for name, projection in spec.projections.items():
        ends = projection.sender, projection.receiver
        senders, receivers = (spec.layers[end].count for end in ends)
        if (other := joined.setdefault((*ends, projection.pattern * paired), name)) != name:
            how = " by the same pattern" * paired
            raise PlusphaseError(f"projections.{name}: {other} already joins these layers{how}.")
        try:
            projection.check(*(spec.layers[end] for end in ends))
        except KeyedError as error:
            raise PlusphaseError(f"projections.{name}.{error.key}: {error}") from None
        if projection.weights and [len(row) for row in projection.weights] != [senders] * receivers:
            raise PlusphaseError(
                f"projections.{name}.weights: there should be {receivers} rows of {senders} values."
            )
