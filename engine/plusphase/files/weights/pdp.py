"""PDP++ 3's weights files: `#Layer`, `#Unit` and `#Con_Group` lines, and numbers between."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from plusphase.errors import PlusphaseError
from plusphase.files.weights.parsing import Blocks, check_count, decode_name, finite_weights
from plusphase.files.weights.weight_set import Connections, LayerWeights, WeightSet

SECTION = re.compile(rb"#(\w*+)([^\n]*+)([^#]*+)")
MOST_NOTES = 1000


@dataclass
class _Layer:
    name: str
    biases: list[float] = field(default_factory=list)
    groups: dict[bytes, Blocks] = field(default_factory=lambda: defaultdict(Blocks))


def read_pdp_weights(content: bytes) -> WeightSet:
    layers: list[_Layer] = []
    notes: list[tuple[bytes, str]] = []
    units = 0
    for section in SECTION.finditer(content):
        kind, title, body = section[1], section[2].strip(), section[3].strip()
        try:
            if kind == b"Layer" and not body:
                layers.append(_Layer(decode_name(title)))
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
            [_connections(layer.name, blocks) for blocks in layer.groups.values()],
        )
        for layer in layers
    ]
    return WeightSet(read, dict(notes).get(b"Name", ""), int(epoch) if epoch.isdecimal() else 0)


def _connections(layer: str, blocks: Blocks) -> Connections:
    rows = blocks.lines(layer, widths=(1, 2))
    counts = np.array(blocks.counts, np.int64)
    places = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
    # Where the senders' numbers are written, they give the order.
    if rows.shape[1] == 2:
        rows = rows[np.lexsort((rows[:, 0], np.repeat(np.arange(len(counts)), counts)))]
    return blocks.connections(layer, None, places, rows[:, -1])
