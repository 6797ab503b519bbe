"""Working changes into TOML text, line by line, so that its comments and order stay.

tomlkit cannot rename an entry in place, and fails on removing one that has a dotted key.
"""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from plusphase.formats.toml_text import fresh_text, key_text, value_text
from plusphase.project.nested import Tables

Place = tuple[str, ...]

_STRING = r"""(?:"{3}(?:[^\\]|\\.)*?"{3,5}|'{3}.*?'{3,5}|"(?:[^"\\]|\\.)*+"|'[^']*+')"""
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*+|[\[\]{{}}=\n]", re.DOTALL)


@dataclass
class _Line:
    """A heading, or a key with its value, which may span lines."""

    above: str
    """Comments and blank lines."""
    text: str
    beside: str
    """Its comment and line end."""
    table: Place
    key: Place = ()
    """Empty for a heading."""
    listed: bool = False
    """Part of a [[list of tables]] at `table`, which is kept or replaced whole."""

    @property
    def place(self) -> Place:
        return self.table if self.listed else self.table + self.key


def revised_text(text: str, tables: Tables) -> str:
    """`text`, changed only where it differs from `tables`."""
    fresh = fresh_text(tables)
    old, new = tomllib.loads(text), tomllib.loads(fresh)
    if _same(old, new):
        return text
    lines, end = _split(text.replace("\r\n", "\n").removesuffix("\n") + "\n")
    old = _follow_renames(lines, old, new, ())
    lines, left = _updated(lines, old, new)
    _add_missing(lines, new)
    revised = "".join(line.above + line.text + line.beside for line in lines) + left + end
    with suppress(tomllib.TOMLDecodeError):
        if _same(tomllib.loads(revised), new):
            return revised.replace("\n", "\r\n") if "\r\n" in text else revised
    # A rare layout cannot take a change in place. Its comments then move to the top.
    comments = [token.rstrip() + "\n" for token in _TOKEN.findall(text) if token.startswith("#")]
    return "".join(comments) + fresh


def _same(old: Any, new: Any, depth: int = 0) -> bool:
    """Equal, with layers, events and the like in the same order, which has a meaning."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return bool(old == new) and isinstance(old, bool) == isinstance(new, bool)
    if old.keys() != new.keys() or (depth and _ordered(new) and list(old) != list(new)):
        return False
    return all(_same(old[key], new[key], depth + 1) for key in new)


def _ordered(table: Tables) -> bool:
    return all(isinstance(value, dict) for value in table.values())


def _split(text: str) -> tuple[list[_Line], str]:
    """The lines of valid TOML, and the comments after the last."""
    lines: list[_Line] = []
    above, start, depth, equals, stop = "", 0, 0, 0, None
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if token[0] == "=" and not depth:
            equals = token.start()
        elif token[0].startswith("#") and not depth:
            stop = token.start()
        elif token[0] == "\n" and not depth:
            body = text[start : token.start() if stop is None else stop].rstrip()
            beside = text[start + len(body) : token.end()]
            if not body:
                above += beside
            elif equals > start:
                key = _keys(text[start:equals])
                table, listed = (lines[-1].table, lines[-1].listed) if lines else ((), False)
                lines.append(_Line(above, body, beside, table, key, listed))
            else:
                table = _keys(body.strip().strip("[]"))
                lines.append(_Line(above, body, beside, table, (), body.strip().startswith("[[")))
            above, start, stop = "" if body else above, token.end(), None
    return lines, above


def _keys(written: str) -> Place:
    keys, table = [], tomllib.loads(f"{written}=0")
    while isinstance(table, dict):
        ((key, table),) = table.items()
        keys.append(key)
    return tuple(keys)


def _follow_renames(lines: list[_Line], old: Any, new: Any, place: Place) -> Any:
    """An entry that stands where another stood is that one renamed. Returns `old` with them."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return old
    names = {}
    if place and _ordered(new) and len(old) == len(new):
        names = {a: b for a, b in zip(old, new, strict=True) if a not in new and b not in old}
    if names and any(line.key and line.place == place[: len(line.place)] for line in lines):
        return old  # Within one line, which is written anew.
    depth = len(place)
    for line in lines if names else ():
        whole = line.table + line.key
        if whole[:depth] == place and len(whole) > depth and whole[depth] in names:
            whole = (*place, names[whole[depth]], *whole[depth + 1 :])
            line.table, key = whole[: len(line.table)], whole[len(line.table) :]
            if not key:
                line.text = ("[[{}]]" if line.listed else "[{}]").format(key_text(*line.table))
            elif key != line.key:
                equals = next(each for each in _TOKEN.finditer(line.text) if each[0] == "=")
                line.text, line.key = f"{key_text(*key)} {line.text[equals.start() :]}", key
    renamed = {names.get(key) or key: value for key, value in old.items()}
    return {k: _follow_renames(lines, v, new.get(k), (*place, k)) for k, v in renamed.items()}


def _at(tables: Any, place: Place) -> Any:
    for key in place:
        tables = tables.get(key) if isinstance(tables, dict) else None
    return tables


def _displaced(old: Any, new: Any, place: Place = ()) -> Iterator[Place]:
    """The entries that must move for the others to be in their new order."""
    if isinstance(old, dict) and isinstance(new, dict):
        ranks, reached = {key: rank for rank, key in enumerate(old)}, 0
        for key in (key for key in new if key in old):
            if place and ranks[key] < reached and _ordered(new):
                yield (*place, key)
            reached = max(reached, ranks[key])
            yield from _displaced(old[key], new[key], (*place, key))


def _updated(lines: list[_Line], old: Tables, new: Tables) -> tuple[list[_Line], str]:
    """The lines that stay, with their new values, and any comments that no line follows."""
    moved, kept, left = set(_displaced(old, new)), [], ""
    for line in lines:
        before, after = _at(old, line.place), _at(new, line.place)
        if line.listed:
            stays = before is not None and _same(before, after)
        else:
            stays = after is not None if line.key else isinstance(after, dict)
        if not stays or any(line.place[:n] in moved for n in range(len(line.place) + 1)):
            # A comment above a line may be about those below it too.
            left += line.above if line.above.strip() else ""
            continue
        if line.key and not line.listed and not _same(before, after, 1):
            line.text = _assignment(line.key, after)
        line.above, left = left + line.above, ""
        kept.append(line)
    return kept, left


def _assignment(key: Place, value: Any) -> str:
    return f"{key_text(*key)} = {value_text(key_text(*key), value)}"


def _add_missing(lines: list[_Line], new: Tables) -> None:
    present = {line.place[:n] for line in lines for n in range(len(line.place) + 1)}
    valued = {line.place for line in lines if line.key}
    waiting: list[tuple[Place, Tables]] = [((), new)]
    while waiting:
        at, table = waiting.pop()
        previous = None
        for key, value in table.items():
            if (place := (*at, key)) not in present:
                _add(lines, place, value, previous, bool(at) and _ordered(table))
            elif isinstance(value, dict) and place not in valued:
                waiting.append((place, value))
            previous = place


def _add(
    lines: list[_Line], place: Place, value: Any, previous: Place | None, ordered: bool
) -> None:
    """Add an entry in the style of its siblings: after the one before it, where order counts."""
    parent = place[:-1]
    family = [i for i, line in enumerate(lines) if line.place[: len(parent)] == parent]
    near = [i for i in family if ordered and lines[i].place[: len(place)] == previous]
    siblings = [i for i in family if len(lines[i].place) > len(parent)]
    leads = ordered and previous is None and bool(siblings)
    anchor = siblings[0] if leads else (near or family or [-1])[-1]
    own = [i for i in family if len(lines[i].table) <= len(parent)]
    if isinstance(value, dict) and (not parent or anchor not in own):
        while not leads and anchor + 1 < len(lines) and lines[anchor + 1].key:
            anchor += 1
        section = _Line("\n", fresh_text(value, place), "", place)
        lines.insert(anchor + (not leads), section)
    elif own or not parent:
        anchor = anchor if anchor in own else (own or [-1])[-1]
        table = lines[anchor].table if own else ()
        key = place[len(table) :]
        lines.insert(anchor + (not leads), _Line("", _assignment(key, value), "\n", table, key))
    else:
        heading = _Line("\n", f"[{key_text(*parent)}]", "\n", parent)
        line = _Line("", _assignment(place[-1:], value), "\n", parent, place[-1:])
        lines[family[0] : family[0]] = [heading, line]
