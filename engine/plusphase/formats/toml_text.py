"""Tables as TOML that a person can read, written afresh or worked into an existing text."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

from plusphase.project.nested import Tables

WIDTH = 100
COMMENT = re.compile(r'''"""(?s:.*?)"""|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|(#.*)''')


def fresh_text(tables: Tables) -> str:
    return "\n".join(_lines(tables, ())).strip() + "\n"


def revised_text(text: str, tables: Tables) -> str:
    """`text`, changed only where it differs from `tables`."""
    fresh = fresh_text(tables)
    old, new = tomllib.loads(text), tomllib.loads(fresh)
    if _same(old, new):
        return text
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    with suppress(TOMLKitError, ValueError, KeyError):
        document = tomlkit.parse(text.replace("\r\n", "\n"))
        preambles = _lift_preambles(document)
        _revise(document, old, new, top=True)
        for table, preamble in preambles:
            table.trivia.indent = preamble
        revised = tomlkit.dumps(document)
        if _same(tomllib.loads(revised), new):
            return revised.replace("\n", "\r\n") if "\r\n" in text else revised
    # Some layouts cannot take a change in place. Their comments then move to the top.
    comments = [comment.rstrip() + "\n" for comment in COMMENT.findall(text) if comment]
    return "".join(comments) + fresh


def _lift_preambles(document: Any) -> list[tuple[Any, str]]:
    """Take out the comments above each heading, which tomlkit counts to the table before it."""
    preambles, above = [], document.body
    for table in _headed(document.body):
        preamble = table.trivia.indent
        while above and above[-1][0] is None:
            preamble = above.pop()[1].as_string() + preamble
        preambles.append((table, preamble))
        above = table.value.body
    return preambles


def _headed(body: list[tuple[Any, Any]]) -> Iterator[Any]:
    from tomlkit.items import Table

    for key, item in body:
        if isinstance(item, Table) and not key.is_dotted():
            if not item.is_super_table():
                yield item
            yield from _headed(item.value.body)


def _same(old: Any, new: Any, depth: int = 0) -> bool:
    """Equal, with layers, events and the like in the same order, which has a meaning."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return bool(old == new) and isinstance(old, bool) == isinstance(new, bool)
    if old.keys() != new.keys() or (depth and _ordered(new) and list(old) != list(new)):
        return False
    return all(_same(old[key], new[key], depth + 1) for key in new)


def _ordered(table: Tables) -> bool:
    return all(isinstance(value, dict) for value in table.values())


def _revise(table: Any, old: Tables, new: Tables, top: bool = False) -> None:
    import tomlkit
    from tomlkit.items import InlineTable, Table

    old = dict(old)
    if not top and _ordered(new) and isinstance(table, Table):
        for before, after in zip(list(old), new, strict=False):
            if before not in new and after not in old and len(old) == len(new):
                # The one way to rename an entry where it stands, among its comments.
                entry: Any = table.value.item(before)
                table.value._replace(before, after, entry)
                if isinstance(entry, Table):
                    entry.invalidate_display_name()
                old = {after if key == before else key: value for key, value in old.items()}
    for key in old.keys() - new.keys():
        del table[key]
    headed = top or any(isinstance(table[key], Table) for key in old if key in new)
    for key, value in new.items():
        if key in old and _same(old[key], value, 1):
            continue
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            inline = isinstance(table[key], InlineTable)
            if value and not inline:
                _revise(table[key], old[key], value)
            else:
                table[key] = tomlkit.value(_inline(_in_order_of(old[key], value)))
        elif isinstance(value, dict) and key not in old and headed:
            table[key] = tomlkit.parse(fresh_text({key: value}))[key]
        else:
            table[key] = tomlkit.value(_value(key, value))
    kept_order = [key for key in old if key in new] + [key for key in new if key not in old]
    if not top and _ordered(new) and kept_order != list(new):
        for key in new:
            item = table[key]
            del table[key]
            table[key] = item


def _in_order_of(old: Tables, new: Tables) -> Tables:
    return new if _ordered(new) else {key: new[key] for key in old if key in new} | new


def _lines(table: Mapping[str, Any], path: tuple[str, ...]) -> Iterator[str]:
    inner = {key: value for key, value in table.items() if isinstance(value, Mapping)}
    # Siblings are all inline or all under headings, which keeps their order.
    if path and all(len(_key(key) + _inline(each)) + 3 <= WIDTH for key, each in inner.items()):
        inner = {}
    if path and (len(inner) < len(table) or not table):
        yield f"\n[{'.'.join(map(_key, path))}]"
    for key, value in table.items():
        if key not in inner:
            yield f"{_key(key)} = {_value(key, value)}"
    for key, value in inner.items():
        yield from _lines(value, (*path, key))


def _value(key: str, value: Any) -> str:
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
        pairs = ", ".join(f"{_key(key)} = {_inline(each)}" for key, each in value.items())
        return f"{{ {pairs} }}" if value else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    return '"auto"' if value is None else str(value)


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _inline(key)
