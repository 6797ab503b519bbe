"""The weights that were saved inside a project, with its units."""

import re

import numpy as np

from plusphase.errors import PlusphaseError
from plusphase.formats.emergent.conversion import Conversion, OldLayer
from plusphase.formats.emergent.dump import Node
from plusphase.formats.emergent.gathering import Blocks, finite
from plusphase.formats.emergent.structure import OldProjection
from plusphase.formats.weight_set import Connections, LayerWeights, WeightSet

UNIT = re.compile(r"(?:\.?gp\[(\d{1,7})\])?\[?(\d{1,7})\]?")
"""A sender: its number in the layer, or its group and its number in that."""


def saved_weights(
    conversion: Conversion, network: Node, layers: list[OldLayer], projections: list[OldProjection]
) -> WeightSet | None:
    """The weights in emergent's order of units, if all of them are there and fit."""
    found = []
    missing = []
    for layer in layers:
        units = list(layer.node["units"].leaves())
        incoming = []
        for projection in (each for each in projections if each.receiver is layer):
            if connections := _connections(conversion, projection, units):
                incoming.append(connections)
            else:
                missing.append(projection.name)
        biases = [unit.number("bias.wt") or _first_weight(unit["bias"]) for unit in units]
        whole = finite(biases, layer.name) if len(units) == layer.count else None
        found.append(LayerWeights(layer.name, whole, incoming))
    if any(each["wt_file"] or each.text("wt_file") for each in network["weights"].items()):
        conversion.report.add("Its named sets of weights did not come in.")
    if not any(layer.incoming for layer in found):
        return None
    if missing or not all(each.exact for each in projections):
        conversion.report.add("The saved weights did not come in, as the connections differ here.")
        return None
    return WeightSet(found, network.name, max(0, int(network.number("epoch"))))


def _first_weight(group: Node) -> float:
    return (
        next((each.number("wt") for each in group["cons"].items()), 0.0)
        or _numbers(group["wt"].cells()[:1] or ["0"])[0]
    )


def _numbers(cells: list[str]) -> list[float]:
    try:
        return [float(cell) for cell in cells]
    except ValueError:
        raise PlusphaseError("a saved weight is not a number.") from None


def _connections(
    conversion: Conversion, projection: OldProjection, units: list[Node]
) -> Connections | None:
    blocks, layer = Blocks(), projection.receiver.name
    senders: list[int] = []
    values: list[float] = []
    per_group = projection.sender.dimensions[0] * projection.sender.dimensions[1]
    for receiver, unit in enumerate(units):
        for group in (*unit["recv"].items(), *unit["recv.gp"].items()):
            if conversion.dump.follow(group, "prjn") is projection.node:
                sources = [UNIT.fullmatch(cell) for cell in group["units"].cells()]
                senders += [int(m[1] or 0) * per_group + int(m[2]) for m in sources if m]
                values += _numbers(group["wt"].cells())
                blocks.add(receiver, len(sources), b"")
    if not values:
        return None
    if not len(senders) == len(values) == np.sum(blocks.counts):
        raise PlusphaseError(f"layer {layer}: its saved connections are damaged.")
    return blocks.connections(layer, projection.sender.name, senders, values)
