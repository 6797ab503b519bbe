"""Every parameter of a project as a flat list, for control panels, settings and checks."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from plusphase.project.params import Params, Section, fields_by_key, mark, plain_type
from plusphase.project.plugins import PATTERNS, Algorithm
from plusphase.project.spec import Spec
from plusphase.project.structure import Projection


@dataclass(frozen=True)
class Parameter:
    """One value in a project, with all that its declaration says."""

    path: str
    value: Any
    type: Any
    """int, float, bool or str for a single value; otherwise the annotation."""
    help: str
    default: Any = None
    optional: bool = False
    """Whether it may be None, which is written "auto"."""
    low: float | None = None
    high: float | None = None
    options: tuple[str, ...] = ()
    rebuilds: bool = False
    refers: Section | None = None

    @property
    def names(self) -> list[str]:
        """The names of the layers, files or other entries that it refers to."""
        if self.refers is None or self.value is None:
            return []
        return [self.value] if isinstance(self.value, str) else list(self.value)


def describe(path: str, field: FieldInfo, value: Any) -> Parameter:
    """A declared field and its value as a `Parameter`."""
    return Parameter(path, value, **_declared(field))


@cache
def _declared(field: FieldInfo) -> dict[str, Any]:
    kind, optional = plain_type(field)
    listed = get_origin(kind) is Literal
    return {
        "type": str if listed else kind,
        "help": field.description or "",
        "default": None if field.is_required() else field.default,
        "optional": optional,
        "low": next((limit.ge for limit in field.metadata if hasattr(limit, "ge")), None),
        "high": next((limit.le for limit in field.metadata if hasattr(limit, "le")), None),
        "options": get_args(kind) if listed else (),
        "rebuilds": bool(mark(field, "rebuilds")),
        "refers": mark(field, "refers"),
    }


def walk(table: Params, prefix: str = "", skipped: Container[int] = ()) -> Iterator[Parameter]:
    """The parameters of a table and of the tables within it, but for those with these ids."""
    for key, (name, field) in fields_by_key(type(table)).items():
        value = getattr(table, name)
        if isinstance(value, Params):
            yield from walk(value, f"{prefix}{key}.")
            continue
        parameter = describe(prefix + key, field, value)
        is_pattern = key == "pattern" and isinstance(table, Projection)
        yield replace(parameter, options=PATTERNS.known()) if is_pattern else parameter
        if isinstance(value, dict):
            # Algorithms' tables stand at the top of the file.
            inner = "" if key == "algorithms" else f"{prefix}{key}."
            for entry, member in value.items():
                if isinstance(member, Params) and id(member) not in skipped:
                    yield from walk(member, f"{inner}{entry}.")
                elif isinstance(member, dict):  # tables two keys deep, such as when.LABEL.VALUE
                    for second, deeper in member.items():
                        if isinstance(deeper, Params):
                            yield from walk(deeper, f"{inner}{entry}.{second}.")


def _inherited(name: str, rule: Algorithm, spec: Spec) -> Iterator[Parameter]:
    for section, table in (("layers", rule.per_layer), ("projections", rule.per_projection)):
        if table is not None:
            for entry in getattr(spec, section):
                own = getattr(rule, section).get(entry)
                yield from walk(rule.inherited(table, own), f"{name}.{section}.{entry}.")


def parameters(spec: Spec) -> dict[str, Parameter]:
    """All parameters by dotted path, with what each layer and projection inherits filled in."""
    found = {each.path: each for each in walk(spec, skipped=set(map(id, spec.choices.values())))}
    del found["algorithms"]
    for name, rule in spec.algorithms.items():
        found |= {each.path: each for each in _inherited(name, rule, spec)}
    return found
