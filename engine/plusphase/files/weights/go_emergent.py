"""Go emergent's weights files, which are JSON and hold no biases."""

import json
from itertools import chain
from typing import Any

import numpy as np

from plusphase.errors import PlusphaseError
from plusphase.files.weights.parsing import Blocks, check_count
from plusphase.files.weights.weight_set import Connections, LayerWeights, WeightSet

MOST_VALUES = 24_000_000
MOST_CONTAINERS = 3_000_000
"""JSON is read whole, at some 30 bytes a value and 100 a list, so these bound its memory."""


def read_go_weights(content: bytes) -> WeightSet:
    containers = content.count(b"[") + content.count(b"{")
    if content.count(b",") > MOST_VALUES or containers > MOST_CONTAINERS:
        raise PlusphaseError(
            f"it is over the limit of {MOST_VALUES:,} values or {MOST_CONTAINERS:,} lists in JSON."
        )
    try:
        network = json.loads(content)
    except RecursionError:
        raise PlusphaseError("its JSON nests too deeply to be weights.") from None
    except ValueError as error:
        raise PlusphaseError(f"the JSON is damaged or cut short: {error}.") from None
    try:
        check_count(len(network["Layers"]), "layers")
        layers = [_layer(each) for each in network["Layers"]]
        return WeightSet(layers, str(network.get("Network") or ""))
    except PlusphaseError:
        raise
    except KeyError as error:
        raise PlusphaseError(f"the key {error} of Go emergent's weights is missing.") from None
    except (TypeError, ValueError, AttributeError, OverflowError):
        raise PlusphaseError("this JSON is not laid out as Go emergent's weights are.") from None


def _layer(layer: dict[str, Any]) -> LayerWeights:
    name = str(layer["Layer"])[:200]
    # Version 1 called them projections.
    paths = layer.get("Paths") or layer.get("Prjns") or []
    check_count(len(paths), "projections")
    return LayerWeights(name, None, [_connections(name, path) for path in paths])


def _connections(layer: str, path: dict[str, Any]) -> Connections:
    units = path["Rs"] or []
    counts = [len(unit["Si"]) for unit in units]
    if counts != [len(unit["Wt"]) for unit in units]:
        raise PlusphaseError(f"layer {layer}: a unit has not as many weights as senders.")
    senders, values = (
        np.fromiter(chain.from_iterable(unit[key] for unit in units), np.float64)
        for key in ("Si", "Wt")
    )
    blocks = Blocks([int(unit["Ri"]) for unit in units], counts)
    return blocks.connections(layer, str(path["From"])[:200], senders, values)
