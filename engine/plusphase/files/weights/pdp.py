"""PDP++'s weights files, in its four formats.

Each lists the layers, their units, and for each unit a bias and a group of weights for each
projection. Only TEXT marks the layers and units, so the others need the network to be read.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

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
from plusphase.network.layout import Layout

FORMATS = ("TEXT", "TEXT_IDX", "BINARY", "BINARY_IDX")
TEXT, TEXT_IDX, BINARY, BINARY_IDX = range(4)
HEAD = re.compile(rb"\s*+#Fmt ([123])\r?\n#Name([^\n]*+)\n#Epoch (\d{1,9})\r?\n#ReInit[^\n]*+\n")
SECTION = re.compile(rb"#(\w*+)([^\n]*+)(?:\n#Size (\d{1,9})\b)?([^#]*+)")
MOST_NOTES = 1000
TEXT_BIAS = re.compile(rb"[^\s#]{1,40}\r?(?:\n|$)")
TEXT_GROUP = re.compile(rb"#Size (\d{1,9})\r?\n((?:\d++ [^\n]*+\n?)*+)")
BINARY_SIZE = re.compile(rb"(\d{1,9})\n")


@dataclass
class _Layer:
    name: str
    biases: list[float] = field(default_factory=list)
    groups: dict[int, Blocks] = field(default_factory=lambda: defaultdict(Blocks))

    def weights(self, form: int = TEXT, order: str = "<") -> LayerWeights:
        groups = [self.groups[number] for number in sorted(self.groups)]
        incoming = [_connections(self.name, each, form, order) for each in groups]
        return LayerWeights(self.name, finite_weights(self.biases, self.name), incoming)


def read_pdp_weights(content: bytes) -> WeightSet:
    """TEXT has `#Layer`, `#Unit`, `#Con_Group` and, from version 3, `#Size` lines among numbers."""
    if head := HEAD.match(content):
        unmarked = int(head[1]), content[head.end() :]
        return WeightSet([], decode_name(head[2]), int(head[3]), unmarked=unmarked)
    layers: list[_Layer] = []
    notes: list[tuple[bytes, str]] = []
    units = 0
    for section in SECTION.finditer(content):
        kind, title, body = section[1], section[2].strip(), section[4].strip()
        lines = body.count(b"\n") + bool(body)
        try:
            if int(section[3] or lines) != lines:
                raise ValueError
            if kind == b"Layer" and not body:
                layers.append(_Layer(decode_name(title)))
            elif kind == b"Unit":
                layers[-1].biases.append(float(body or 0))
                units += 1
            elif kind == b"Con_Group" and layers[-1].biases:
                layers[-1].groups[int(title)].add(len(layers[-1].biases) - 1, lines, body)
            elif body or len(notes) > MOST_NOTES:
                raise ValueError
            else:
                notes.append((kind, decode_name(title)))
        except (ValueError, IndexError):
            line = content.count(b"\n", 0, section.start()) + 1
            raise PlusphaseError(
                f"line {line}: this is not a layer, a unit with its bias or a whole group of "
                "weights as PDP++ writes them."
            ) from None
        check_count(units, "units")
        check_count(len(layers), "layers")
        check_count(len(layers[-1].groups) if layers else 0, "projections")
    epoch, name = dict(notes).get(b"Epoch", ""), dict(notes).get(b"Name", "")
    return WeightSet([e.weights() for e in layers], name, int(epoch) if epoch.isdecimal() else 0)


def divided(form: int, data: bytes, layout: Layout) -> list[LayerWeights]:
    """The data of a format without marks, divided among this network's units."""
    # Nothing says whether units have biases, or in which order a machine wrote its bytes.
    for biased in (True, False):
        if layers := _divided(form, data, layout, biased):
            break
    else:
        raise PlusphaseError(
            f"it is in PDP++'s {FORMATS[form]} format, which names no layer, and it is cut short "
            "or was saved from other layers or projections than these."
        )
    if form == TEXT_IDX:
        return [layer.weights(form) for layer, _ in layers]
    blocks = b"".join(b for each, _ in layers for g in each.groups.values() for b in g.blocks)
    order = min("<>", key=lambda order: _oddities(np.frombuffer(blocks, f"{order}f4"), form))
    for layer, biases in layers:
        if biased:
            layer.biases = np.frombuffer(biases, f"{order}f4").tolist()
    return [layer.weights(form, order) for layer, _ in layers]


def _divided(form: int, data: bytes, layout: Layout, biased: bool) -> list[tuple[_Layer, bytes]]:
    """Each layer, with its biases if they are binary. Nothing, unless the data divide exactly."""
    layers, at = [], 0
    for name, own in layout.layers.items():
        layer, biases = _Layer(name, [0.0] * own.count), bytearray()
        for unit in range(own.count):
            if biased and form == TEXT_IDX:
                try:
                    written = match[0] if (match := TEXT_BIAS.match(data, at)) else b""
                    layer.biases[unit], at = float(written), at + len(written)
                except ValueError:
                    return []
            elif biased:
                biases += data[at : (at := at + 4)]
            for number in range(len(layout.incoming(name)) or int(own.role == "context")):
                if not (group := (TEXT_GROUP if form == TEXT_IDX else BINARY_SIZE).match(data, at)):
                    return []
                count, at = int(group[1]), group.end()
                if form == TEXT_IDX:
                    block = group[2].strip()
                    if block.count(b"\n") + bool(block) != count:
                        return []
                else:
                    block = data[at : (at := at + count * (4 if form == BINARY else 8))]
                layer.groups[number].add(unit, count, block)
        layers.append((layer, bytes(biases)))
    return layers if at <= len(data) and not data[at:].strip() else []


def _oddities(words: np.ndarray, form: int) -> int:
    """How many values no weight could be, as when their bytes are reversed."""
    with np.errstate(invalid="ignore"):
        sizes = np.abs(words[1::2] if form == BINARY_IDX else words)
        return int((~((sizes == 0) | ((sizes > 1e-20) & (sizes < 1e5)))).sum())


def _connections(layer: str, blocks: Blocks, form: int, order: str) -> Connections:
    if form < BINARY:
        columns = list(blocks.lines(layer, widths=(1, 2)).T)
    else:
        types = [f"{order}i4", f"{order}f4"][form == BINARY :]
        rows = np.frombuffer(b"".join(blocks.blocks), [(each, each) for each in types])
        columns = [rows[each] for each in types]
    if len(columns) == 2:
        return blocks.connections(layer, None, *columns)
    counts = np.array(blocks.counts, np.int64)
    places = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return replace(blocks.connections(layer, None, places, columns[0]), numbered=False)
