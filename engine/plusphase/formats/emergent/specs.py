"""A spec with its inheritance, which remembers what has been read of it.

That memory is what rules out a silent change: `unaccounted` gives every setting that was neither
converted nor is `Known` to be harmless, including those of releases that we have never seen.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cached_property

from plusphase.files.ta_dump import Node

OFF = ("0", "false")
BOOKKEEPING = (
    "name desc unique* children* is_used used_status not_used_ok *user_data_* saved.* is_new_child "
    "*.el_typ *.el_def *.name *.last_ctr *.cur_val bias_con_type bias_spec.* *_range.range "
    "*_range.scale rnd.par noise.par"
)


class Known:
    """What needs no notice, as words. `a.*` has no effect, and `b=1|2` has none at these values."""

    def __init__(self, words: str) -> None:
        pairs = [each.partition("=") for each in f"{BOOKKEEPING} {words}".split()]
        self.usual = {path: values.split("|") for path, equals, values in pairs if equals}
        self._idle = [path for path, equals, _ in pairs if not equals]

    @cached_property
    def idle(self) -> re.Pattern[str]:
        return re.compile("|".join(map(translate, self._idle)))


def plain(written: str) -> str:
    """A value without the differences in how releases wrote it."""
    try:
        return f"{float({'true': '1', 'false': '0'}.get(written, written)):.6g}"
    except ValueError:
        return written


@dataclass(frozen=True)
class InheritedSpec:
    """A spec and its ancestors. It inherits every member that it does not list as `unique`.
    Any other object is a spec without ancestors.

    Where a method takes `paths`, they are the names that different releases gave one setting.
    """

    lineage: tuple[Node, ...]
    _read: set[str] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.lineage[0])

    @property
    def type(self) -> str:
        return self.lineage[0].type

    def owner(self, path: str) -> Node:
        member, node = path.partition(".")[0], self.lineage[0]
        for parent in self.lineage[1:]:
            inherits = member in parent.values or member in parent.children
            if member in node["unique"].cells() or not inherits:
                break
            node = parent
        return node

    def peek(self, path: str) -> str:
        """A value, for a decision that does not convert it."""
        return self.owner(path).text(path)

    def covered(self, paths: str) -> None:
        """Note that these settings, or groups of them, are converted or have no effect here."""
        self._read.update(paths.split())

    def text(self, paths: str, default: str = "") -> str:
        self.covered(paths)
        return next(filter(None, map(self.peek, paths.split())), default)

    def number(self, paths: str, default: float = 0.0) -> float:
        self.covered(paths)
        path = next(filter(self.peek, paths.split()), "")
        # Singles were saved with the digits of doubles.
        return rounded(self.owner(path).number(path)) if path else default

    def flag(self, paths: str, default: bool = False) -> bool:
        return bool(self.number(paths, default))

    def numbers(self, table: Mapping[str, tuple[str, float]]) -> dict[str, float]:
        """Each of our keys with the value at its paths, or else the original's default."""
        return {key: self.number(*where) for key, where in table.items()}

    def expect(self, path: str, *usual: str) -> bool:
        """Cover a setting only at these values, so that `unaccounted` gives any other."""
        if found := plain(self.peek(path)) in ("", *usual):
            self.covered(path)
        return found

    def items(self, member: str) -> list[Node]:
        self.covered(member)
        return self.owner(member)[member].items()

    def unaccounted(self, known: Known) -> Iterator[tuple[str, str, str]]:
        """Each setting's path and value, and the value that it runs as, if we know that."""
        for path, written in self._settings():
            group, _, key = path.rpartition(".")
            if not self._read.isdisjoint((path, group, path.partition(".")[0])):
                continue
            # A group with a switch has no effect while that is off, and one notice if we lack it.
            switch = self.peek(f"{group}.on") if group and key != "on" else ""
            if switch in OFF or (switch and f"{group}.on" not in self._read):
                continue
            usual = known.usual.get(path, ["0"] if key == "on" else [])
            if plain(written) not in usual and not known.idle.match(path):
                yield path, plain(written), next(iter(usual), "")

    def _settings(self) -> Iterator[tuple[str, str]]:
        members = (key for node in self.lineage[:1] for key in (*node.values, *node.children))
        for member in dict.fromkeys(map(str, members)):
            if member in (owner := self.owner(member)).values:
                yield member, owner.text(member)
            elif member != "children":
                yield from _flattened(owner[member], member)


def _flattened(node: Node, path: str) -> Iterator[tuple[str, str]]:
    if count := len(node.items()):
        yield path, f"a list of {count}"
        return
    for key in node.values:
        yield f"{path}.{key}", node.text(key)
    for name, child in node.children.items():
        yield from _flattened(child, f"{path}.{name}")


def rounded(value: float) -> float:
    return float(f"{value:.7g}")
