"""The layout of new TOML: short tables on one line, and long lists wrapped.

tomlkit's writer has no line width, so it only quotes text and keys here.
"""

from collections.abc import Iterator, Mapping
from numbers import Integral, Real
from typing import Any

import tomlkit

from plusphase.project.nested import Tables
from plusphase.project.params import AUTOMATIC

WIDTH = 100


def plain(value: Any) -> Any:
    """The value as it will be read back: in built-in types, with None as "auto"."""
    if type(value) in (str, bool, int, float):
        return value
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(str(value))
    return AUTOMATIC if value is None else value


def fresh_text(tables: Tables, path: tuple[str, ...] = ()) -> str:
    """A whole file, or the table at `path` under its heading."""
    return "\n".join(_lines(plain(tables), path)).strip() + "\n"


def _lines(table: Tables, path: tuple[str, ...]) -> Iterator[str]:
    inner = {key: value for key, value in table.items() if isinstance(value, dict)}
    # Siblings are all inline or all under headings, which keeps their order.
    if path and all(
        len(_key_text(key) + _inline(each)) + 3 <= WIDTH for key, each in inner.items()
    ):
        inner = {}
    if path and (len(inner) < len(table) or not table):
        yield f"\n[{_key_text(*path)}]"
    for key, value in table.items():
        if key not in inner:
            yield assignment(key, value)
    for key, value in inner.items():
        yield from _lines(value, (*path, key))


def assignment(key: str, value: Any) -> str:
    text = f"{_key_text(key)} = {_inline(value)}"
    if len(text) <= WIDTH or not isinstance(value, list):
        return text
    rows = ["   "]
    for item in map(_inline, value):
        if rows[-1].strip() and (item[0] in "[{" or len(rows[-1] + item) + 2 > WIDTH):
            rows.append("   ")
        rows[-1] += f" {item},"
    return "\n".join([f"{_key_text(key)} = [", *rows, "]"])


def _inline(value: Any) -> str:
    if isinstance(value, str):
        return tomlkit.string(value).as_string()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key_text(key)} = {_inline(each)}" for key, each in value.items())
        return f"{{ {pairs} }}" if value else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return str(value)


def _key_text(*path: str) -> str:
    return ".".join(tomlkit.key(key).as_string() for key in path)
