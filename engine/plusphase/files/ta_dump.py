"""ta_Dump, versions 1.0 to 3.0: how PDP++ and emergent save any object, read as a tree.

A dump lists its objects twice, first their types and then their values:

    Layer @[0] {                      an object: type and path, here relative to its parent
    Layer @["Input"] {                the same, as emergent 5.2 to 8.0 wrote it
      name="Input";                   a value
      geom {x=2: y=1: };              a member, written inline
      from=.networks[0].layers[1]$4$; a pointer, known as $4$ from here on
      ar { [2 1] 0;1; };              an array
    };
"""

import math
import re
from collections.abc import Iterator

from plusphase.errors import PlusphaseError

SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,100}// ta_Dump File v(\d{1,3})\.\d+")
NEWEST = 3
MOST_DEPTH = 100
MOST_OBJECTS = 500_000
MOST_VALUES = 3_000_000

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_STATEMENT = re.compile(
    rf'(?P<array>(?:(?:[^"{{}}=;]++|{_STRING})*+;)++)|(?P<text>(?:[^"{{}};]++|{_STRING})*+)([{{}};])',
    re.DOTALL,
)
_INLINE = re.compile(rf'(?:[^":]++|{_STRING})++', re.DOTALL)
_ITEM = re.compile(rf'\s*+({_STRING}|[^";]*+)\s*+;', re.DOTALL)
_DIMENSIONS = re.compile(r"\s*+\[([\d ]{1,80})\](?!;)")
_STEP = re.compile(rf"\.(\w+)|\[(\d{{1,9}})\]|\[({_STRING})\]")
_HEAD = re.compile(rf'([^\s=]*+)\s*+((?:[^\s"=]++|{_STRING})*+)', re.DOTALL)
_ALIAS = re.compile(r"([^$]*)\$(\d+)\$")


class Node:
    """An object or member. What is absent reads as empty, as versions differ in what they save."""

    __slots__ = ("array", "children", "places", "type", "values")

    def __init__(self) -> None:
        self.type = ""
        self.values: dict[str, str] = {}
        self.children: dict[str | int, Node] = {}
        self.array: list[str] = []
        self.places: dict[str, int] = {}
        """The index of each item that was listed by name, under that name in quotes."""

    def __bool__(self) -> bool:
        return bool(self.type or self.values or self.children or self.array)

    def __getitem__(self, path: str) -> "Node":
        node = self
        for name in path.split("."):
            node = node.children.get(name) or Node()
        return node

    @property
    def name(self) -> str:
        return self.text("name")

    def text(self, path: str, default: str = "") -> str:
        owner, _, key = path.rpartition(".")
        written = (self[owner] if owner else self).values.get(key)
        return default if written is None else _unquoted(written)

    def number(self, path: str, default: float = 0.0) -> float:
        written = self.text(path)
        try:
            value = float({"true": "1", "false": "0"}.get(written, written) or default)
        except ValueError:
            value = math.nan
        if not abs(value) < 1e39:
            raise PlusphaseError(
                f"{self.name:.80}: {path} is '{written:.40}', not a finite number."
            )
        return value

    def flags(self, path: str) -> list[str]:
        return self.text(path).split("|")

    def items(self) -> list["Node"]:
        """A list's own items."""
        return [node for key, node in self.children.items() if isinstance(key, int)]

    def leaves(self) -> Iterator["Node"]:
        """A group's items, then those of its subgroups."""
        yield from self.items()
        for group in self["gp"].items():
            yield from group.leaves()

    def descendants(self) -> Iterator["Node"]:
        for child in self.children.values():
            yield child
            yield from child.descendants()

    def dimensions(self) -> list[int]:
        """A matrix's lengths, fastest first."""
        stated = _DIMENSIONS.match(self.array[0]) if self.array else None
        return [int(length) for length in stated[1].split()] if stated else []

    def cells(self) -> list[str]:
        written = "".join(self.array)
        if stated := _DIMENSIONS.match(written):
            written = written[stated.end() :]
        if '"' not in written:
            return "".join(written.split()).split(";")[:-1]
        cells, at = [], 0
        while item := _ITEM.match(written, at):
            cells.append(_unquoted(item[1].strip()))
            at = item.end()
        return cells


def _unquoted(written: str) -> str:
    if not written.startswith('"'):
        return written
    return re.sub(r'\\(["\\])', r"\1", written[1:-1]) if "\\" in written else written[1:-1]


def is_dump(content: bytes) -> bool:
    return SIGNATURE.match(content) is not None


class Dump:
    """A parsed file. `top` is the object that was saved: a project or a table."""

    def __init__(self, content: bytes) -> None:
        signature = SIGNATURE.match(content)
        if signature is None or int(signature[1]) > NEWEST:
            raise PlusphaseError(f"only ta_Dump files up to version {NEWEST}.0 can be read.")
        if content.count(b"{") > MOST_OBJECTS or content.count(b"=") > MOST_VALUES:
            raise PlusphaseError(
                f"it is over the limit of {MOST_OBJECTS:,} objects or {MOST_VALUES:,} values."
            )
        self.version = int(signature[1])
        self.root = Node()
        self.top = Node()
        self._aliases: dict[str, str] = {}
        self._objects = 0
        # The programs saved text in whatever encoding their computer used.
        self._parse(content.decode(errors="replace").replace("\r\n", "\n").replace("\0", ""))

    def follow(self, node: Node, path: str) -> Node:
        """The object that a pointer names; an empty one for NULL."""
        written = node.text(path)
        if alias := _ALIAS.fullmatch(written):
            written = alias[1] or self._aliases.get(alias[2], "")
        steps = _steps(written)
        # From version 7 on, paths start at the project.
        target = self.root if steps[:1] == ["projects"] else self.top
        for step in steps:
            target = target.children.get(target.places.get(str(step), step)) or Node()
        return target if steps else Node()

    def _parse(self, text: str) -> None:
        stack, closed = [self.root], self.root
        at = text.find("\n", text.find("//")) + 1
        while statement := _STATEMENT.match(text, at):
            at = statement.end()
            array, written, end = statement.groups()
            if array:
                stack[-1].array.append(array)
                continue
            if end == ";":
                self._assign(stack[-1], written)
                continue
            parts = _INLINE.findall(written) if ":" in written else [written]
            head = parts.pop().strip() if end == "{" and parts else ""
            for part in parts:
                self._assign(stack[-1], part)
            if end == "{":
                # A block without a head adds to the object before it, as connections do.
                stack.append(self._open(stack[-1], head) if head else closed)
                if len(stack) > MOST_DEPTH:
                    raise PlusphaseError(f"its objects nest over {MOST_DEPTH} deep.")
            elif len(stack) > 1:
                closed = stack.pop()
                at += text.startswith(";", at)
            else:
                break
        if len(stack) > 1 or text[at:].strip() or not self.top:
            line = text.count("\n", 0, at) + 1
            raise PlusphaseError(f"line {line}: the file is damaged or cut short.")

    def _assign(self, node: Node, written: str) -> None:
        key, equals, value = written.partition("=")
        if equals:
            node.values[key.strip()] = value = value.strip()
            if value.endswith("$") and (alias := _ALIAS.fullmatch(value)) and alias[1]:
                self._aliases[alias[2]] = alias[1]

    def _open(self, parent: Node, head: str) -> Node:
        kind, path = parts.groups() if (parts := _HEAD.match(head)) else ("", "")
        if not path.startswith(("@", ".")):
            return self._child(parent, kind)
        node = parent if path.startswith("@") else self.root
        for step in _steps(path):
            node = self._child(node, step)
        node.type = kind
        # The plug-ins that a project needs are listed before it.
        if not self.top and not path.startswith((".plugin_deps", "@")):
            self.top = node
        return node

    def _child(self, parent: Node, key: str | int) -> Node:
        if isinstance(key, str) and key.startswith('"'):
            if key not in parent.places:
                # Items come in their order, so the newest one has the highest index.
                before = (each for each in reversed(parent.children) if isinstance(each, int))
                parent.places[key] = next(before, -1) + 1
            key = parent.places[key]
        if key not in parent.children:
            self._objects += 1
            if self._objects > MOST_OBJECTS:
                raise PlusphaseError(f"it is over the limit of {MOST_OBJECTS:,} objects.")
            parent.children[key] = Node()
        return parent.children[key]


def _steps(path: str) -> list[str | int]:
    return [member or name or int(index) for member, index, name in _STEP.findall(path[:2000])]
