"""Go emergent's weights files, which are JSON, in and out.

Go keeps a layer's two running averages in its `MetaData`. What else we keep goes where Go reads
past it: biases and learned variables in a layer's `Units`, lesions in its `Lesioned` and `Cut`, and
notes in the network's `MetaData`.
"""

import json
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plusphase.errors import PlusphaseError
from plusphase.files.weights.weight_set import (
    Blocks,
    Connections,
    LayerWeights,
    WeightSet,
    check_count,
    finite_weights,
    layer_average,
    unit_numbers,
)
from plusphase.project.spec import ALL_DIGITS

MOST_VALUES = 24_000_000
MOST_CONTAINERS = 3_000_000
"""JSON is read whole, at some 30 bytes a value and 100 a list, so these bound its memory."""
AVERAGES = {"ActMAvg": "mean_act_m", "ActPAvg": "mean_act_p"}
"""Go's names for learned variables of a whole layer. A value of 0 has not been measured."""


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
        notes = {key: str(text) for key, text in (network.get("MetaData") or {}).items()}
        epoch = notes.pop("Epoch", "")
        notes.pop("Program", "")
        name = str(network.get("Network") or "")
        return WeightSet(layers, name, int(epoch) if epoch.isdecimal() else 0, notes)
    except PlusphaseError:
        raise
    except KeyError as error:
        raise PlusphaseError(f"the key {error} of Go emergent's weights is missing.") from None
    except (TypeError, ValueError, AttributeError, OverflowError):
        raise PlusphaseError("this JSON is not laid out as Go emergent's weights are.") from None


def _layer(layer: dict[str, Any]) -> LayerWeights:
    name = str(layer["Layer"])[:200]
    # Version 1 called them projections.
    paths, cuts = layer.get("Paths") or layer.get("Prjns") or [], layer.get("Cut") or []
    check_count(max(len(paths), len(cuts)), "projections")
    units = layer.get("Units") or {}
    learned = {key: finite_weights(values, name).ravel() for key, values in units.items()}
    for key, text in (layer.get("MetaData") or {}).items():
        if key in AVERAGES:
            learned[AVERAGES[key]] = layer_average(text, name, key)
    return LayerWeights(
        name,
        learned.pop("bias", None),
        [_connections(name, path) for path in paths],
        unit_numbers(layer["Lesioned"], name).ravel() if layer.get("Lesioned") else None,
        [_connections(name, path) for path in cuts],
        learned,
    )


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


def go_weights_text(weights: WeightSet, digits: int) -> bytes:
    notes = {"Program": "plusphase", "Epoch": str(weights.epoch)} | weights.notes
    parts = {"MetaData": json.dumps(notes), "Network": json.dumps(weights.network)}
    layers = _lines(_layer_text(layer, digits) for layer in weights.layers)
    return _object(parts | {"Layers": layers}).encode() + b"\n"


def _layer_text(layer: LayerWeights, digits: int) -> str:
    units = layer.learned | ({} if layer.biases is None else {"bias": layer.biases})
    means = {key: units.pop(ours).flat[0] for key, ours in AVERAGES.items() if ours in units}
    parts = {
        "Layer": json.dumps(layer.name),
        "MetaData": json.dumps({key: f"{mean:.9g}" for key, mean in means.items() if mean}),
        "Units": _object({name: _numbers(values) for name, values in units.items()}),
        "Paths": _lines(_path_text(path, digits) for path in layer.incoming),
    }
    if layer.lesioned is not None:
        parts["Lesioned"] = _numbers(np.sort(layer.lesioned))
    return _object(parts | ({"Cut": _lines(map(_path_text, layer.cut))} if layer.cut else {}))


def _path_text(path: Connections, digits: int = ALL_DIGITS) -> str:
    order = np.lexsort((path.senders, path.receivers))
    receivers, starts = np.unique(path.receivers[order], return_index=True)
    rows = (
        f'{{"Ri": {unit}, "N": {len(own)}, "Si": {_numbers(path.senders[own])}, '
        f'"Wt": {_numbers(path.values[own], digits)}}}'
        for unit, own in zip(receivers, np.split(order, starts)[1:], strict=True)
    )
    return _object({"From": json.dumps(path.sender), "Rs": _lines(rows)})


def _numbers(values: NDArray[Any], digits: int = ALL_DIGITS) -> str:
    """A JSON list with so many significant digits, which `json` cannot be asked for."""
    return "[" + (f"%.{digits}g, " * len(values) % tuple(values.tolist()))[:-2] + "]"


def _lines(items: Iterable[str]) -> str:
    return "[\n" + ",\n".join(items) + "]"


def _object(parts: dict[str, str]) -> str:
    return "{" + ", ".join(f"{json.dumps(key)}: {text}" for key, text in parts.items()) + "}"
