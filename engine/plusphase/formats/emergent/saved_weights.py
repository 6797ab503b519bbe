"""The weights that were saved inside a project, with its units."""

import re

import numpy as np

from plusphase.errors import PlusphaseError
from plusphase.files.ta_dump import Node
from plusphase.files.weights.parsing import Blocks, finite_weights
from plusphase.files.weights.weight_set import Connections, LayerWeights, WeightSet
from plusphase.formats.emergent.conversion import Conversion, ImportedLayer
from plusphase.formats.emergent.structure import ImportedProjection

UNIT = re.compile(r"(?:\.?gp\[(\d{1,7})\])?\[?(\d{1,7})\]?")
"""A sender: its number in the layer, or its group and its number in that."""


def saved_weights(
    conversion: Conversion,
    network: Node,
    layers: list[ImportedLayer],
    projections: list[ImportedProjection],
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
        biases = [_bias(conversion, layer.name, unit["bias"]) for unit in units]
        whole = finite_weights(biases, layer.name) if len(units) == layer.count else None
        found.append(LayerWeights(layer.name, whole, incoming))
    if network["weights"].items():
        conversion.report.add("Its named sets of weights did not come in.")
    if not any(layer.incoming for layer in found):
        return None
    if missing or not all(each.exact for each in projections):
        conversion.report.add("The saved weights did not come in, as the connections differ here.")
        return None
    return WeightSet(found, network.name, max(0, int(network.number("epoch"))))


def _bias(conversion: Conversion, layer: str, bias: Node) -> float:
    """PDP++ saves a bias as a connection, and emergent as a group of one."""
    if written := bias["wt"].cells()[:1] or bias.text("wt").split():
        return _numbers(written)[0]
    if bias:
        conversion.report.add("its saved biases did not come in, and are 0.", layer)
    return 0.0


def _numbers(cells: list[str]) -> list[float]:
    try:
        return [float(cell) for cell in cells]
    except ValueError:
        raise PlusphaseError("a saved weight is not a number.") from None


def _connections(
    conversion: Conversion, projection: ImportedProjection, units: list[Node]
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
