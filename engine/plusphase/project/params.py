"""How a parameter is declared: default, help and range in one field."""

import re
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.fields import FieldInfo

from plusphase.errors import PlusphaseError, spelled, unknown

AUTOMATIC = "auto"
"""How TOML and the command line, which have no null, say None."""

Section = Literal[
    "layers", "projections", "environments", "statistics", "files", "weights", "experiments"
]


def param(
    default: Any,
    help: str,
    low: float | None = None,
    high: float | None = None,
    *,
    rebuilds: bool = False,
    refers: Section | None = None,
    key: str | None = None,
) -> Any:
    """Declare a parameter. A default of `...` makes it required.

    `rebuilds`: a change takes a new network. `refers`: the value, its items or its keys name
    things in that section of the project. `key`: the name in files, where Python forbids it.
    """
    marks: dict[str, Any] = {"rebuilds": rebuilds, "refers": refers}
    return Field(default, description=help, ge=low, le=high, alias=key, json_schema_extra=marks)


def mark(field: FieldInfo, name: Literal["rebuilds", "refers"]) -> Any:
    return field.json_schema_extra.get(name) if isinstance(field.json_schema_extra, dict) else None


def plain_type(field: FieldInfo) -> tuple[Any, bool]:
    """A field's type without its `| None`, and whether it had one."""
    parts = get_args(field.annotation)
    if get_origin(field.annotation) in (Union, UnionType) and NoneType in parts:
        return next(part for part in parts if part is not NoneType), True
    return field.annotation, False


def typed_number(text: str) -> str:
    """A number as a person types it, in the form that Python reads."""
    text = text.strip().replace("−", "-")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        raise PlusphaseError(
            f"'{text}' is ambiguous: write {text.replace(',', '')} or {text.replace(',', '.')}."
        )
    return text.replace(",", ".")


def _normalize_value(value: Any, field: FieldInfo) -> Any:
    kind, optional = plain_type(field)
    if isinstance(value, bool) and kind in (int, float):
        return str(value)  # pydantic would take true for 1
    if not isinstance(value, str):
        return value
    if optional and value.casefold() == AUTOMATIC:
        return None
    if get_origin(kind) is Literal:
        if (match := spelled(value, get_args(kind))) is None:
            raise PlusphaseError(unknown("value", value, get_args(kind)))
        return match
    return typed_number(value) if kind in (int, float) else value


class KeyedError(PlusphaseError):
    """A mistake that a validator found under one of its table's keys."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


@cache
def fields_by_key(model: type[BaseModel]) -> dict[str, tuple[str, FieldInfo]]:
    """A model's attribute names and fields, by the key that a file uses."""
    return {field.alias or name: (name, field) for name, field in model.model_fields.items()}


class Params(BaseModel):
    """A frozen table of parameters, which forgives letter case and decimal commas."""

    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, defer_build=True, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _normalize_table(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        fields = fields_by_key(cls)
        tidied = {}
        for written, value in table.items():
            if (key := spelled(written, fields)) is None:
                raise KeyedError(written, unknown("key", written, fields))
            try:
                tidied[key] = _normalize_value(value, fields[key][1])
            except PlusphaseError as error:
                raise KeyedError(key, str(error)) from None
        return tidied
