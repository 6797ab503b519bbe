"""Between a value of any declared type and the line of text that a person types for it."""

import re
import tomllib
from contextlib import suppress
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from plusphase.formats.toml_text import assignment
from plusphase.project.params import AUTOMATIC, typed_number

NUMBER = re.compile(r"[+\-−]?(\d+[.,]?\d*|[.,]\d+)([eE][+\-]?\d+)?")


def bare(kind: Any, value: Any = None) -> Any:
    """A type without its annotations. Of a union, the part that `value` has, or else the last."""
    if get_origin(kind) is Annotated:
        return bare(get_args(kind)[0], value)
    if get_origin(kind) in (Union, UnionType):
        parts = [bare(each) for each in get_args(kind) if each is not type(None)]
        if {int, str} <= set(parts):
            return Any
        return next((each for each in parts if get_origin(each) is type(value)), parts[-1])
    return kind


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, list | tuple) and not any(isinstance(each, dict) for each in value):
        nested = any(isinstance(each, list | tuple) for each in value)
        return ("; " if nested else ", ").join(map(as_text, value))
    return " ".join(assignment("v", value).removeprefix("v = ").split())


def from_text(text: str, kind: Any) -> Any:
    """None for no text. What cannot be read stays text, for the project's checks to name."""
    kind, text = bare(kind), text.strip()
    if not text or kind is str:
        return text or None
    if text[0] in "[{" or text in ("true", "false"):
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            return tomllib.loads(f"value = {text}")["value"]
    if get_origin(kind) in (list, tuple):
        item = bare(get_args(kind)[0])
        return [from_text(each, item) for each in _items(text, item) if each.strip()]
    if NUMBER.fullmatch(text):
        with suppress(ValueError):
            return (
                int(written)
                if (written := typed_number(text)).lstrip("+-").isdecimal()
                else (float(written))
            )
    return None if kind is not Any and text.casefold() == AUTOMATIC else text


def _items(text: str, kind: Any) -> list[str]:
    """Between two digits, a comma is a decimal one unless the text has points or only counts."""
    if ";" in text or get_origin(kind) in (list, tuple):
        return text.split(";")
    if kind is str or not re.fullmatch(r"[\d\s.,+\-−eEx×]+", text):
        return text.split(",")
    decimal = kind is not int and "." not in text and not re.search(r",\d+,\d", text)
    return re.split(r",?[\sx×]+" if decimal else r"[,\sx×]+", text)
