"""Tables as TOML that a person can read."""

import json
import re
from collections.abc import Iterator, Mapping
from numbers import Integral, Real
from typing import Any

from plusphase.project.nested import Tables

WIDTH = 100


def fresh_text(tables: Tables, path: tuple[str, ...] = ()) -> str:
    """A whole file, or the table at `path` under its heading."""
    return "\n".join(_lines(tables, path)).strip() + "\n"


def _lines(table: Mapping[str, Any], path: tuple[str, ...]) -> Iterator[str]:
    inner = {key: value for key, value in table.items() if isinstance(value, Mapping)}
    # Siblings are all inline or all under headings, which keeps their order.
    if path and all(len(key_text(key) + _inline(each)) + 3 <= WIDTH for key, each in inner.items()):
        inner = {}
    if path and (len(inner) < len(table) or not table):
        yield f"\n[{key_text(*path)}]"
    for key, value in table.items():
        if key not in inner:
            yield f"{key_text(key)} = {value_text(key, value)}"
    for key, value in inner.items():
        yield from _lines(value, (*path, key))


def value_text(key: str, value: Any) -> str:
    text = _inline(value)
    if len(key) + len(text) + 3 <= WIDTH or not isinstance(value, list | tuple):
        return text
    rows = ["   "]
    for item in map(_inline, value):
        if rows[-1].strip() and (item[0] in "[{" or len(rows[-1] + item) + 2 > WIDTH):
            rows.append("   ")
        rows[-1] += f" {item},"
    return "\n".join(["[", *rows, "]"])


def _inline(value: Any) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Real):
        return str(int(value)) if isinstance(value, Integral) else str(value)
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{key_text(key)} = {_inline(each)}" for key, each in value.items())
        return f"{{ {pairs} }}" if value else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    return '"auto"' if value is None else str(value)


def key_text(*path: str) -> str:
    return ".".join(key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _inline(key) for key in path)
