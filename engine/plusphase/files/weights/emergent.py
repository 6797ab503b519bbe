"""The reader of emergent's weights files, versions 4 to 8."""

import re
import struct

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
    layer_average,
)

TAG = re.compile(rb"\s*+<(/?\w{1,80}) ?([^<>\n]{0,1000})>(?:\r?\n)?")
BIAS = re.compile(rb"[^<]{0,200}")
GROUP = re.compile(rb"\s*+<Cg (\d{1,9})(?: Fm:([^<>\n]{0,1000}))? ?>\s*+<Cn (\d{1,9})>\r?\n")
GROUP_END = re.compile(rb"\s{0,2}</Cn>\s*+</Cg>")
UNIT = re.compile(rb"\s*+<UgUn (\d{1,9})[^\n]{0,1000}\n\s*+<Un>\r?\n")
UNIT_END = re.compile(rb"\s*+</Un>\s*+</UgUn>")
MOST_OTHER_TAGS = 1000
"""In a row. Later versions note a dozen running averages for each layer."""
AVERAGES = {b"acts_m_avg": "mean_act_m", b"acts_p_avg": "mean_act_p"}
"""Those that modern Leabra has too. The second scales what a layer sends."""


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
        if re.match(rb"\s*+(?:<[^<>]{0,200}>\s*+){0,20}?<Ug>", self.content) and (
            b"<Lay " not in self.content[:5000]
        ):
            raise PlusphaseError("it holds one layer or projection. Save the whole network's.")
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
        notes = self.tags_until(b"Ug")
        averages = {
            ours: layer_average(notes[key], name, key.decode())
            for key, ours in AVERAGES.items()
            if key in notes
        }
        while unit := self.take(UNIT):
            if int(unit[1]) != len(biases):
                cause = "emergent 8 leaves out a lesioned unit, so restore it and save again"
                raise self.mistake(f"unit {len(biases)} of {name} should come here", cause)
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
        own = finite_weights(biases, name) if biases else None
        return LayerWeights(name, own, incoming, learned=averages)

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

    def mistake(self, what: str, cause: str = "") -> PlusphaseError:
        line = self.content.count(b"\n", 0, self.at) + 1
        place = f"byte {self.at}" if self.binary else f"line {line}"
        other = f" Or {cause}." if cause else ""
        return PlusphaseError(f"{place}: {what}. The file is damaged or cut short.{other}")
