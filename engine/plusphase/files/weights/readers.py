"""Readers of the weights files of emergent and PDP++."""

import re
import struct
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from plusphase.errors import PlusphaseError
from plusphase.files.weights.weight_set import (
    Blocks,
    Connections,
    LayerWeights,
    WeightSet,
    check_count,
    decode_name,
    finite_weights,
)

TAG = re.compile(rb"\s*+<(/?\w{1,80}) ?([^<>\n]{0,1000})>(?:\r?\n)?")
BIAS = re.compile(rb"[^<]{0,200}")
GROUP = re.compile(rb"\s*+<Cg (\d{1,9})(?: Fm:([^<>\n]{0,1000}))? ?>\s*+<Cn (\d{1,9})>\r?\n")
GROUP_END = re.compile(rb"\s{0,2}</Cn>\s*+</Cg>")
UNIT = re.compile(rb"\s*+<UgUn (\d{1,9})[^\n]{0,1000}\n\s*+<Un>\r?\n")
UNIT_END = re.compile(rb"\s*+</Un>\s*+</UgUn>")
MOST_OTHER_TAGS = 1000
"""In a row. Later versions note a dozen running averages for each layer."""

SECTION = re.compile(rb"#(\w*+)([^\n]*+)([^#]*+)")
MOST_NOTES = 1000


def read_emergent_weights(content: bytes) -> WeightSet:
    """`<Fmt TEXT>`, which is also our format, or `<Fmt BINARY>`."""
    return _EmergentReader(content).network()


class _EmergentReader:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self.at = 0
        self.binary = False
        self.units = 0
        self.projections = 0

    def network(self) -> WeightSet:
        layers: list[LayerWeights] = []
        notes = self.tags_until(b"Lay")
        self.binary = notes.get(b"Fmt", "").upper() == "BINARY"
        epoch = notes.get(b"Epoch", "")
        name, epochs = notes.get(b"Name", ""), int(epoch) if epoch.isdecimal() else 0
        while True:
            layers.append(self.layer(notes[b"Lay"]))
            check_count(len(layers), "layers")
            if not self.content[self.at : self.at + 1000].strip():
                return WeightSet(layers, name, epochs)
            notes = self.tags_until(b"Lay")

    def layer(self, name: str) -> LayerWeights:
        biases: list[float] = []
        groups: dict[tuple[bytes, bytes | None], Blocks] = {}
        self.tags_until(b"Ug")
        while unit := self.take(UNIT):
            if int(unit[1]) != len(biases):
                raise self.mistake(f"unit {len(biases)} of {name} should come here")
            self.units += 1
            check_count(self.units, "units")
            biases.append(self.bias())
            while group := self.take(GROUP):
                if (key := (group[1], group[2])) not in groups:
                    self.projections += 1
                    check_count(self.projections, "projections")
                    groups[key] = Blocks()
                groups[key].add(len(biases) - 1, int(group[3]), self.block(int(group[3])))
            if not self.take(UNIT_END):
                raise self.mistake("a unit's connections or its end should come here")
        if len(self.tags_until(b"/Lay").keys() & {b"UgUn", b"Un", b"Lay"}):
            raise self.mistake(f"the units of {name} are damaged")
        incoming = [self.connections(name, sender, each) for (_, sender), each in groups.items()]
        return LayerWeights(name, finite_weights(biases, name) if biases else None, incoming)

    def bias(self) -> float:
        try:
            if self.binary:
                self.at += 4
                return float(struct.unpack_from("<f", self.content, self.at - 4)[0])
            written = self.take(BIAS)
            return float(written[0].split()[0] if written else "")
        except (ValueError, IndexError, struct.error):
            raise self.mistake("a unit's bias should come here") from None

    def block(self, count: int) -> bytes:
        """The connections of one unit, each as an index and a weight if they are binary."""
        start = self.at
        if not self.binary:
            self.at = max(self.content.find(b"<", start), start)
            block = self.content[start : self.at].strip()
            if block.count(b"\n") + bool(block) == count and self.take(GROUP_END):
                return block
        else:
            # Version 8 may follow each weight with a scale, and does not say so.
            for words in (2, 3):
                self.at = start + 4 * words * count
                if self.take(GROUP_END):
                    rows = np.frombuffer(self.content, "<i4", words * count, start)
                    return rows.reshape(count, words)[:, :2].tobytes()
        self.at = start
        raise self.mistake(f"{count:,} connections should come here")

    def connections(self, layer: str, written: bytes | None, blocks: Blocks) -> Connections:
        sender = None if written is None else decode_name(written)
        if self.binary:
            pairs = np.frombuffer(b"".join(blocks.blocks), [("sender", "<i4"), ("value", "<f4")])
            return blocks.connections(layer, sender, pairs["sender"], pairs["value"])
        rows = blocks.lines(layer, widths=(2, 3))
        return blocks.connections(layer, sender, rows[:, 0], rows[:, 1])

    def tags_until(self, last: bytes) -> dict[bytes, str]:
        found = {}
        for _ in range(MOST_OTHER_TAGS):
            if not (tag := self.take(TAG)):
                break
            found[tag[1]] = decode_name(tag[2])
            if tag[1] == last:
                return found
        raise self.mistake(f"<{last.decode()}> should come here")

    def take(self, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
        if match := pattern.match(self.content, self.at):
            self.at = match.end()
        return match

    def mistake(self, what: str) -> PlusphaseError:
        line = self.content.count(b"\n", 0, self.at) + 1
        place = f"byte {self.at}" if self.binary else f"line {line}"
        return PlusphaseError(f"{place}: {what}. The file is damaged or cut short.")


@dataclass
class _PdpLayer:
    name: str
    biases: list[float] = field(default_factory=list)
    groups: dict[bytes, Blocks] = field(default_factory=lambda: defaultdict(Blocks))


def read_pdp_weights(content: bytes) -> WeightSet:
    """PDP++ 3 writes `#Layer`, `#Unit` and `#Con_Group` lines, and numbers between."""
    layers: list[_PdpLayer] = []
    notes: list[tuple[bytes, str]] = []
    units = 0
    for section in SECTION.finditer(content):
        kind, title, body = section[1], section[2].strip(), section[3].strip()
        try:
            if kind == b"Layer" and not body:
                layers.append(_PdpLayer(decode_name(title)))
            elif kind == b"Unit":
                layers[-1].biases.append(float(body or 0))
                units += 1
            elif kind == b"Con_Group" and layers[-1].biases:
                lines = body.count(b"\n") + bool(body)
                layers[-1].groups[title].add(len(layers[-1].biases) - 1, lines, body)
            elif body or title == b"BINARY" or len(notes) > MOST_NOTES:
                raise ValueError
            else:
                notes.append((kind, decode_name(title)))
        except (ValueError, IndexError):
            line = content.count(b"\n", 0, section.start()) + 1
            raise PlusphaseError(
                f"line {line}: this is not a layer, a unit with its bias or a group of weights "
                "as PDP++ writes them in text."
            ) from None
        check_count(units, "units")
        check_count(len(layers), "layers")
        check_count(len(layers[-1].groups) if layers else 0, "projections")
    epoch = dict(notes).get(b"Epoch", "")
    read = [
        LayerWeights(
            layer.name,
            finite_weights(layer.biases, layer.name),
            [_pdp_connections(layer.name, blocks) for blocks in layer.groups.values()],
        )
        for layer in layers
    ]
    return WeightSet(read, dict(notes).get(b"Name", ""), int(epoch) if epoch.isdecimal() else 0)


def _pdp_connections(layer: str, blocks: Blocks) -> Connections:
    rows = blocks.lines(layer, widths=(1, 2))
    counts = np.array(blocks.counts, np.int64)
    places = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
    # Where the senders' numbers are written, they give the order.
    if rows.shape[1] == 2:
        rows = rows[np.lexsort((rows[:, 0], np.repeat(np.arange(len(counts)), counts)))]
    return blocks.connections(layer, None, places, rows[:, -1])
