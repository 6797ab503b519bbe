"""Copying a network's `Weights` to a file's `WeightSet`, and back."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from plusphase.arrays import Floats, Ints
from plusphase.errors import PlusphaseError, spelled, unknown
from plusphase.files.weights.weight_set import Connections, LayerWeights, WeightSet
from plusphase.network.weights import Weights
from plusphase.network.wiring import CHUNK


def to_weight_set(weights: Weights, network: str, epoch: int) -> WeightSet:
    """The present weights, with their lesions and the values that lesioned connections had."""
    layout, layers = weights.layout, []
    healed, silent = weights.healed(), weights.lesioned_units()
    numbers = {name: each.file_numbers.astype(np.int32) for name, each in layout.layers.items()}
    for layer in layout.layers:
        incoming, cut = [], []
        for name in layout.incoming(layer):
            sender, parts, lost = layout.projections[name].sender, [], []
            for senders, receivers, places in weights.wiring.chunks(name):
                ends = numbers[sender][senders], numbers[layer][receivers]
                parts.append((*ends, weights.values[places]))
                if healed is not weights and (dead := ~weights.is_live(places)).any():
                    lost.append((ends[0][dead], ends[1][dead], healed.values[places[dead]]))
            incoming.append(Connections(sender, *map(np.concatenate, zip(*parts, strict=True))))
            if lost:
                cut.append(Connections(sender, *map(np.concatenate, zip(*lost, strict=True))))
        in_file = layout.places(layer)[numbers[layer].argsort()]
        learned = {name: weights.planes[name][in_file] for name in weights.learned}
        units = numbers[layer][silent[layout.spans[layer]]]
        lesioned = units if len(units) else None
        layers.append(LayerWeights(layer, weights.bias[in_file], incoming, lesioned, cut, learned))
    return WeightSet(layers, network, epoch)


def from_weight_set(saved: WeightSet, blank: Weights, limits: tuple[float, float]) -> Weights:
    """Fill `blank` from a file that has each of its connections exactly once."""
    layout, filled = blank.layout, set()
    for index, layer in enumerate(saved.layers):
        in_order = list(layout.layers)[index : index + 1]
        name = spelled(layer.name or "".join(in_order), layout.layers)
        if name is None:
            raise PlusphaseError(f"in this network {unknown('layer', layer.name, layout.layers)}")
        if layer.biases is not None:
            if len(layer.biases) != (count := layout.layers[name].count):
                raise PlusphaseError(
                    f"layer {name} has {len(layer.biases)} units in the file, "
                    f"but {count} in this network."
                )
            if not np.isfinite(layer.biases).all():
                raise PlusphaseError(f"layer {name} has a bias that is not a finite number.")
            blank.bias[layout.units(name)] = layer.biases[layout.layers[name].file_numbers]
        _fill_learned(blank, name, layer)
        for order, connections in enumerate(layer.incoming):
            projection = _projection(blank, name, order, connections.sender)
            if projection in filled:
                raise PlusphaseError(f"projection {projection} is in the file twice.")
            _fill(blank, projection, connections, limits)
            filled.add(projection)
        _lesion(blank, name, layer, limits)
    for projection, count in blank.wiring.counts.items():
        if count and projection not in filled:
            raise PlusphaseError(f"the file has no weights for projection {projection}.")
    return blank


def _fill_learned(weights: Weights, name: str, saved: LayerWeights) -> None:
    """Another algorithm's learned variables are left out, as they would have no effect."""
    layer = weights.layout.layers[name]
    for variable in saved.learned.keys() & weights.learned.keys():
        if (values := saved.learned[variable]).ndim == 0:
            values = np.full(layer.count, values)
        if len(values) != layer.count:
            raise PlusphaseError(
                f"layer {name} has {len(values)} values of {variable} for its {layer.count} units."
            )
        weights.planes[variable][weights.layout.units(name)] = values[layer.file_numbers]


def _lesion(weights: Weights, name: str, saved: LayerWeights, limits: tuple[float, float]) -> None:
    layer = weights.layout.layers[name]
    if saved.lesioned is not None:
        if saved.lesioned.max(initial=0) >= layer.count:
            raise PlusphaseError(f"layer {name} has no unit {saved.lesioned.max()} to lesion.")
        weights.lesion_units(name, layer.file_numbers.argsort()[saved.lesioned])
    for cut in saved.cut:
        for places, values in _placed(
            weights, _projection(weights, name, 0, cut.sender), cut, limits
        ):
            weights.values[places] = np.where(weights.is_live(places), values, 0)
            weights.lesion_connections(places)


def _projection(weights: Weights, receiver: str, order: int, sender: str | None) -> str:
    layout = weights.layout
    if sender is None:
        name = next(iter(layout.incoming(receiver)[order:]), None)
    else:
        name = layout.between(spelled(sender, layout.layers) or sender, receiver)
    if name is None:
        source = sender or f"sender {order + 1}"
        raise PlusphaseError(
            f"the file has a projection from {source} to {receiver}, which this network lacks."
        )
    return name


def _with_senders(weights: Weights, name: str, saved: Connections) -> Connections:
    """PDP++ 3 lists each receiver's weights in its senders' order, without their numbers."""
    receiver = weights.layout.projections[name].receiver
    layer = next(each for each in to_weight_set(weights, "", 0).layers if each.name == receiver)
    own = layer.incoming[weights.layout.incoming(receiver).index(name)]
    senders = np.empty_like(own.senders)
    senders[np.lexsort((saved.senders, saved.receivers))] = own.senders[
        np.lexsort((own.senders, own.receivers))
    ]
    return replace(saved, senders=senders)


def _fill(weights: Weights, name: str, saved: Connections, limits: tuple[float, float]) -> None:
    wiring = weights.wiring
    if len(saved.values) != wiring.counts[name]:
        raise PlusphaseError(
            f"projection {name} has {len(saved.values):,} connections in the file, "
            f"but {wiring.counts[name]:,} in this network."
        )
    if saved.sender is None:
        saved = _with_senders(weights, name, saved)
    seen = np.zeros(wiring.size, bool)
    for places, values in _placed(weights, name, saved, limits):
        weights.values[places], seen[places] = values, True
    if seen.sum() != len(saved.values):
        raise PlusphaseError(f"projection {name} has a connection twice in the file.")


def _placed(
    weights: Weights, name: str, saved: Connections, limits: tuple[float, float]
) -> Iterator[tuple[Ints, Floats]]:
    """A file's connections in parts: their places in this network, and their weights."""
    wiring = weights.wiring
    fits = np.isfinite(saved.values) & (saved.values >= limits[0]) & (saved.values <= limits[1])
    if not fits.all():
        raise PlusphaseError(
            f"projection {name} has a weight of {saved.values[~fits][0]:g}, but this algorithm's "
            f"lie between {limits[0]:g} and {limits[1]:g}."
        )
    most_senders, most_receivers = wiring.shapes[name]
    projection, layers = weights.layout.projections[name], weights.layout.layers
    sender_units = layers[projection.sender].file_numbers.argsort()
    receiver_units = layers[projection.receiver].file_numbers.argsort()
    for start in range(0, len(saved.values), CHUNK):
        part = slice(start, start + CHUNK)
        senders, receivers = (e[part].astype(np.int64) for e in (saved.senders, saved.receivers))
        inside = (senders >= 0) & (senders < most_senders)
        inside &= (receivers >= 0) & (receivers < most_receivers)
        found = wiring.find(
            name, sender_units[senders * inside], receiver_units[receivers * inside]
        )
        places = np.where(inside, found, -1)
        if places[stray := places.argmin()] < 0:
            raise PlusphaseError(
                f"projection {name} joins unit {senders[stray]} to unit {receivers[stray]} in the "
                "file, but not in this network."
            )
        yield places, saved.values[part]
