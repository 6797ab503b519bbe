"""What the parts of an import share: the dump, the report, and what has been read so far."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import prod

from plusphase.arrays import Floats
from plusphase.files.ta_dump import Dump, Node
from plusphase.project.nested import Tables

MOST_PLACES_NAMED = 8
STATISTICS: dict[str, Tables] = {
    "cnt_err": {"kind": "errors"},
    "sum_sse": {"kind": "sse"},
    "avg_sse": {"kind": "sse", "total": "mean"},
    "pct_err": {"kind": "errors", "total": "mean"},
}
"""The plusphase statistic for each of emergent's."""


@dataclass(frozen=True)
class InheritedSpec:
    """A spec and its ancestors. It inherits every member that it does not list as `unique`."""

    lineage: tuple[Node, ...]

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

    def text(self, path: str) -> str:
        return self.owner(path).text(path)

    def number(self, path: str, default: float = 0.0) -> float:
        # Singles were saved with the digits of doubles.
        return float(f"{self.owner(path).number(path, default):.7g}")

    def numbers(self, paths: Mapping[str, str]) -> dict[str, float]:
        """The value at each path that this version of the format has, under its key in `paths`."""
        return {key: self.number(path) for key, path in paths.items() if self.text(path)}


@dataclass(frozen=True)
class ImportedLayer:
    """A layer of the imported project, with the name that it gets in plusphase."""

    name: str
    node: Node
    role: str
    dimensions: tuple[int, int, int, int]
    """Units across and up in a group, and groups across and up."""

    @property
    def count(self) -> int:
        return prod(self.dimensions)


@dataclass(frozen=True)
class ImportedProjection:
    name: str
    node: Node
    sender: ImportedLayer
    receiver: ImportedLayer
    table: Tables
    exact: bool
    """Whether it joins the very units that the original did."""


@dataclass(frozen=True)
class ImportedTable:
    name: str
    events: list[str]
    patterns: dict[str, Floats]
    """[event, unit] by layer."""
    sequences: list[str] | None = None


@dataclass(frozen=True)
class ImportedTest:
    """A statistic that was measured on a table every so many epochs."""

    name: str
    statistic: str
    table: str
    every: int


@dataclass
class Schedule:
    """How the original trained."""

    epochs: int | None = None
    runs: int | None = None
    order: str = "PERMUTED"
    update: str = "ON_LINE"
    tolerance: float | None = None
    stop: tuple[str, float, int] | None = None
    """A statistic, its threshold, and for how many epochs in a row."""
    settling: dict[str, float] = field(default_factory=dict)
    tests: list[ImportedTest] = field(default_factory=list)


class Conversion:
    """An import under way. Each step fills in its part, for the later steps to read."""

    def __init__(self, dump: Dump) -> None:
        self.dump = dump
        self.network = Node()
        self.layers: list[ImportedLayer] = []
        self.projections: list[ImportedProjection] = []
        self.schedule = Schedule()
        self.files: dict[str, bytes] = {}
        self._messages: dict[str, dict[str, None]] = {}

    def report(self, message: str, place: str = "") -> None:
        """Note what could not be imported. A message that recurs is given once, with its places."""
        self._messages.setdefault(message[:400], {})[place[:80]] = None

    def notices(self) -> list[str]:
        notices = []
        for message, places in self._messages.items():
            named = [place for place in places if place]
            more = len(named) - MOST_PLACES_NAMED
            where = ", ".join(named[:MOST_PLACES_NAMED]) + (f" and {more} more" if more > 0 else "")
            notices.append(f"{where}: {message}" if where else message)
        return notices

    def spec(self, owner: Node, member: str) -> InheritedSpec:
        """The spec that a layer, projection or other spec points to."""
        line = [self.dump.follow(owner, f"{member}.spec")]
        while parent := self._parents.get(line[-1]):
            line.append(parent)
        return InheritedSpec(tuple(line))

    def check_neutral(
        self, spec: InheritedSpec, place: str, usual: Mapping[str, float | str]
    ) -> None:
        """Report each setting that we have no counterpart of, unless it is at its neutral value."""
        for path, neutral in usual.items():
            if written := spec.text(path):
                value = written if isinstance(neutral, str) else spec.number(path)
                if value != neutral:
                    self.report(
                        f"{path} = {written:.40} did not come in; this runs as with {neutral}.",
                        place,
                    )

    @cached_property
    def _parents(self) -> dict[Node, Node]:
        owners = [self.dump.top, *self.dump.top["networks"].leaves()]
        waiting = [spec for owner in owners for spec in owner["specs"].leaves()]
        parents = {}
        while waiting:
            parent = waiting.pop()
            for child in parent["children"].leaves():
                parents[child] = parent
                waiting.append(child)
        return parents
