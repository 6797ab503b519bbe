"""What the parts of an import share: the dump, the report, and what has been read so far."""

from dataclasses import dataclass, field
from functools import cached_property
from math import prod

from plusphase.arrays import Floats
from plusphase.files.ta_dump import Dump, Node
from plusphase.formats.emergent.specs import InheritedSpec, Known, plain
from plusphase.project.nested import Tables

MOST_PLACES_NAMED = 8
MOST_INTERVAL = 1_000_000
"""Of epochs between tests."""
STATISTICS: dict[str, Tables] = {
    "cnt_err": {"kind": "errors"},
    "sum_sse": {"kind": "sse"},
    "avg_sse": {"kind": "sse", "total": "mean"},
    "pct_err": {"kind": "errors", "total": "mean"},
}
"""The plusphase statistic for each of emergent's."""


@dataclass(frozen=True, eq=False)
class ImportedLayer:
    """A layer of the imported project, with the name that it gets in plusphase."""

    name: str
    node: Node
    role: str
    dimensions: tuple[int, int, int, int]
    """Units across and up in a group, and groups across and up."""
    output: Node = field(default_factory=Node)
    """The layer of quotients, where `node` holds the exponentials of a softmax."""
    keys: Tables = field(default_factory=dict)
    """What the algorithm adds to its table, such as a soft clamp."""

    @property
    def count(self) -> int:
        return prod(self.dimensions)

    @property
    def grouped(self) -> bool:
        return self.dimensions[2:] != (1, 1)


@dataclass(frozen=True)
class ImportedProjection:
    name: str
    node: Node
    sender: ImportedLayer
    receiver: ImportedLayer
    table: Tables


@dataclass(frozen=True)
class ImportedTable:
    name: str
    events: list[str]
    patterns: dict[str, Floats]
    """[event, unit] by layer."""
    sequences: list[str] | None = None
    taught: list[bool] | None = None
    """Whether each event has its targets, if some have none."""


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
    batch_size: int = 10
    """The trials in a SMALL_BATCH."""
    draws: int = 0
    """The trials in an epoch, if it is not one pass through the table."""
    lrate_factors: list[list[float]] | None = None
    """[epochs, factor] pairs, once a spec that learns has been read."""
    consolidate_every: int = 0
    """Epochs between the updates of emergent 7's stable weights; 0 is never."""
    tolerance: float | None = None
    stop: tuple[str, float, int] | None = None
    """A statistic, its threshold, and for how many epochs in a row."""
    settling: dict[str, float] = field(default_factory=dict)
    """Limits on a phase, under our keys."""
    runners: list[Node] = field(default_factory=list)
    """What holds the settings of a trial: a network, or its processes."""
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
        self.lacking: dict[str, None] = {}
        self.lrate_override: list[list[float]] | None = None
        """The schedule that a program gives the connections, in place of the saved one."""
        self.pattern_thresholds: dict[str, float] = {}
        """By layer, the value from which a pattern's units counted towards k, if not 0.5."""
        self.carries_activity = False
        """Whether a trial starts from what the one before left."""
        self._settings: dict[Node, InheritedSpec] = {}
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

    def settings(self, owner: Node) -> InheritedSpec:
        """Any other object, such as a layer or a process, with one memory of what was read."""
        return self._settings.setdefault(owner, InheritedSpec((owner,)))

    def trial(self, key: str, default: str = "") -> str:
        """One of the settings of a trial."""
        written = [self.settings(each).text(key) for each in self.schedule.runners]
        return plain(next(filter(None, reversed(written)), default))

    def trial_number(self, key: str, default: float) -> float:
        for runner in self.schedule.runners:
            default = self.settings(runner).number(key, default)
        return default

    def lack(self, what: str) -> None:
        """Note a part without which this would be another model, so that it must not just run."""
        self.lacking[what[:80]] = None

    def audit(self, spec: InheritedSpec, place: str, known: Known) -> None:
        """Report each setting of a spec that has not been read, unless it is known to be idle."""
        for path, written, usual in spec.unaccounted(known):
            instead = f"; this runs as with {usual}" if usual else ""
            self.report(f"{path:.80} = {written:.40} did not come in{instead}.", place)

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
