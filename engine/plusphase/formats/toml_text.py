"""Writing TOML: a file's values change, while its comments, order and layout stay.

tomlkit's dictionary interface cannot rename an entry or insert one at a given place, so this edits
the bodies of its tables: lists of (key, item), in which comments and blank lines have no key.
Its writer has no line width, so new text is laid out here: short tables inline, long lists wrapped.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Item, Key, SingleKey, Table, Whitespace

from plusphase.project.nested import Tables
from plusphase.project.params import AUTOMATIC

Entry = tuple[Key | None, Item]
Body = list[Entry]

WIDTH = 100
PLACEHOLDER = re.compile(r"\[0x0_0_0_(\d+)\]")
NUMBER_LIST = re.compile(rf"\[(?=[^\[\],]*+,)[-+\d.e,\s]{{12,}}+\]|{PLACEHOLDER.pattern}")
"""Text that looks like a placeholder gets one too, so that it comes back as it was."""


def revised_text(text: str, tables: Tables) -> str:
    """`text`, changed only where it differs from `tables`."""
    old, new = tomllib.loads(text), plain(tables)
    if _same(old, new):
        return text
    with suppress(TOMLKitError, tomllib.TOMLDecodeError):
        revised = _Revision().apply(text.replace("\r\n", "\n").removesuffix("\n") + "\n", old, new)
        if _same(tomllib.loads(revised), new):
            return revised.replace("\n", "\r\n") if "\r\n" in text else revised
    # A rare layout cannot take a change in place. Its comments then move to the top.
    return _comments(text) + fresh_text(new)


class _Revision:
    """One revision. Lists of numbers, which tomlkit parses slowly, pass through as placeholders."""

    def __init__(self) -> None:
        self._lists: list[str] = []

    def apply(self, text: str, old: Tables, new: Tables) -> str:
        document = self._parse(text)
        _lift_comments(document.body)
        self._revise([document.body], old, new, ())
        return PLACEHOLDER.sub(lambda match: self._lists[int(match[1])], document.as_string())

    def _parse(self, text: str) -> Container:
        def placeholder(match: re.Match[str]) -> str:
            self._lists.append(match[0])
            return f"[0x0_0_0_{len(self._lists) - 1}]"

        return tomlkit.parse(NUMBER_LIST.sub(placeholder, text))

    def _revise(self, bodies: list[Body], old: Tables, new: Tables, path: tuple[str, ...]) -> None:
        """Revise one table. Dotted keys and scattered headings give it several bodies."""
        ordered = bool(path) and _ordered(new)
        if ordered and len(old) == len(new):
            # An entry that stands where another stood is that one renamed.
            names = {a: b for a, b in zip(old, new, strict=True) if a not in new and b not in old}
            _rename(bodies, names)
            old = {names.get(name, name): value for name, value in old.items()}
        kept = set(_in_order(old, new)) if ordered else old.keys() & new.keys()
        for name, places in _places(bodies).items():
            before, after = old.get(name), new.get(name)
            if name in kept and _same(before, after, 1):
                continue
            body, index = places[0]
            key, item = body[index]
            inner = [t.value.body for b, i in places if isinstance(t := b[i][1], Table)]
            has_own_heading = isinstance(item, Table) and not item.is_super_table()
            if name in kept and inner and isinstance(after, dict) and (after or has_own_heading):
                self._revise(inner, old[name], after, (*path, name))
            elif name in kept and not isinstance(item, Table | AoT):
                changed = self._parse(assignment(name, after)).body[0][1]
                vars(changed.trivia).update(vars(item.trivia))
                body[index] = key, changed
            else:
                kept.discard(name)
                for body, index in places:
                    _remove(body, index)
        previous = None
        for name, value in new.items():
            if name not in kept:
                self._add(bodies, (*path, name), value, previous, ordered)
            previous = name

    def _add(
        self,
        bodies: list[Body],
        path: tuple[str, ...],
        value: Any,
        previous: str | None,
        ordered: bool,
    ) -> None:
        """Add an entry in the style of its siblings: after `previous`, where order counts."""
        siblings = _backwards(bodies, previous if ordered else None)
        first, top = ordered and previous is None, (bodies[0], -1)
        body, index = next(reversed([*siblings]) if first else siblings, top)
        beside_heading = index >= 0 and _is_section(body[index])
        if isinstance(value, dict) and (len(path) == 1 or beside_heading):
            key, item = self._parse(fresh_text(value, path)).body[0]
            for _ in path[1:]:
                assert isinstance(item, Table)
                key, item = item.value.body[0]
            entries: Body = [(key, item)]
            entries.insert(first and index >= 0, (None, Whitespace("\n")))
        else:
            entries = self._parse(assignment(path[-1], value) + "\n").body
            if beside_heading:  # a value must come before every heading
                lines = (at for at in _backwards(bodies) if not _is_section(at[0][at[1]]))
                body, index = next(lines, top)
        if first and index >= 0:  # above the comments of the entry that was first
            index -= 1
            while index >= 0 and body[index][0] is None and body[index][1].as_string().strip():
                index -= 1
        body[index + 1 : index + 1] = entries


def _same(old: Any, new: Any, depth: int = 0) -> bool:
    """Equal, with layers, events and the like in the same order, which has a meaning."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return bool(old == new) and isinstance(old, bool) == isinstance(new, bool)
    if old.keys() != new.keys() or (depth and _ordered(new) and list(old) != list(new)):
        return False
    return all(_same(old[key], new[key], depth + 1) for key in new)


def _ordered(table: Tables) -> bool:
    return all(isinstance(value, dict) for value in table.values())


def _in_order(old: Tables, new: Tables) -> Iterator[str]:
    """The entries that can stay where they are, if the others move around them."""
    ranks, reached = {name: rank for rank, name in enumerate(old)}, 0
    for name in new:
        if ranks.get(name, -1) >= reached:
            reached = ranks[name]
            yield name


def _places(bodies: list[Body]) -> dict[str, list[tuple[Body, int]]]:
    places: dict[str, list[tuple[Body, int]]] = {}
    for body in bodies:
        for index, (key, _) in enumerate(body):
            if key is not None:
                places.setdefault(key.key, []).append((body, index))
    return places


def _backwards(bodies: list[Body], name: str | None = None) -> Iterator[tuple[Body, int]]:
    """The places of a table's entries, or of those with this name, from the last to the first."""
    for body in reversed(bodies):
        for index in reversed(range(len(body))):
            if (key := body[index][0]) is not None and name in (None, key.key):
                yield body, index


def _is_section(entry: Entry) -> bool:
    key, item = entry
    return key is not None and not key.is_dotted() and isinstance(item, Table | AoT)


def _rename(bodies: list[Body], names: dict[str, str]) -> None:
    for body, index in _backwards(bodies):
        key, item = body[index]
        if key is not None and key.key in names:
            renamed = SingleKey(names[key.key])
            renamed._dotted = key.is_dotted()
            body[index] = renamed, item
            _forget_headings(item)


def _forget_headings(item: Item) -> None:
    """Make tomlkit write these tables' headings from their keys, and not as it read them."""
    if isinstance(item, Table):
        item.display_name = None
        for _, inner in item.value.body:
            _forget_headings(inner)


def _lift_comments(body: Body) -> None:
    """Move the comments at the end of each table out of it: they are about what follows."""
    entries, body[:] = list(body), []
    for key, item in entries:
        body.append((key, item))
        if isinstance(table := item[-1] if isinstance(item, AoT) else item, Table):
            _lift_comments(inner := table.value.body)
            end = next(_backwards([inner]), (inner, -1))[1] + 1
            body += [(None, Whitespace(each.as_string())) for _, each in inner[end:]]
            del inner[end:]


def _remove(body: Body, index: int) -> None:
    """Comments on lines of their own stay, as they may be about other entries too."""
    entry = body[index]
    body[index] = None, Whitespace(_comment_lines(entry[1]))
    if _is_section(entry) and index and body[index - 1][0] is None:
        body[index - 1] = None, Whitespace(body[index - 1][1].as_string().lstrip("\n"))


def _comment_lines(item: Item) -> str:
    if isinstance(item, AoT):
        return "".join(map(_comment_lines, item.body))
    body = item.value.body if isinstance(item, Table) else []
    return "".join(_comment_lines(i) if key else _comments(i.as_string()) for key, i in body)


def _comments(text: str) -> str:
    """Every comment in TOML text, a line each."""
    strings = r""""{3}(?:[^\\]|\\.)*?"{3,5}|'{3}.*?'{3,5}|"(?:[^"\\]|\\.)*+"|'[^']*+'"""
    found = re.findall(rf"{strings}|(#[^\n]*+)", text, re.DOTALL)
    return "".join(comment.rstrip() + "\n" for comment in found if comment)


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
