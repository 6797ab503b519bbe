"""Copying a network's `Weights` to a file's `WeightSet`, and back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plusphase.arrays import Floats, Ints
from plusphase.errors import PlusphaseError, unknown
from plusphase.files.weights.pdp import divided
from plusphase.files.weights.weight_set import Connections, LayerWeights, WeightSet
from plusphase.network.layout import Layout
from plusphase.network.weights import Weights
from plusphase.network.wiring import CHUNK

RISING = ("full", "one_to_one", "pool_one_to_one")
"""The wiring patterns that PDP++ makes in the order of their senders."""
Limits = Callable[[str], tuple[float, float]]
"""Gives the least and the most weight of a projection."""


def to_weight_set(weights: Weights, network: str, epoch: int) -> WeightSet:
    """The present weights, with their lesions and the values that lesioned connections had."""
    layout, layers, names = weights.layout, [], weights.layout.file_names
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
            incoming.append(_joined(names[sender], parts))
            if lost:
                cut.append(_joined(names[sender], lost))
        in_file = layout.places(layer)[numbers[layer].argsort()]
        learned = {name: weights.planes[name][in_file] for name in weights.learned}
        units = numbers[layer][silent[layout.spans[layer]]]
        lesioned = units if len(units) else None
        biases = weights.bias[in_file]
        layers.append(LayerWeights(names[layer], biases, incoming, lesioned, cut, learned))
    return WeightSet(layers, network, epoch)


def _joined(sender: str, parts: Sequence[tuple[NDArray[Any], ...]]) -> Connections:
    senders, receivers, values = map(np.concatenate, zip(*parts, strict=True))
    return Connections(sender, senders, receivers, values)


def from_weight_set(saved: WeightSet, blank: Weights, limits: Limits) -> Weights:
    """Fill `blank` from a file that has each of its connections exactly once."""
    layout, filled = blank.layout, set[str]()
    layers = divided(*saved.unmarked, layout) if saved.unmarked else saved.layers
    pairs = _matched(layers, layout)
    _check_sizes(pairs, layout)
    for name, layer in pairs:
        if layer.biases is not None:
            if not np.isfinite(layer.biases).all():
                raise PlusphaseError(f"layer {name} has a bias that is not a finite number.")
            blank.bias[layout.units(name)] = layer.biases[layout.layers[name].file_numbers]
        _fill_learned(blank, name, layer)
        for order, connections in enumerate(layer.incoming):
            if _is_idle(layout, name, order, connections):
                continue
            projection = _projection(blank, name, order, connections, filled)
            if projection in filled:
                raise PlusphaseError(f"projection {projection} is in the file twice.")
            _fill(blank, projection, connections, limits)
            filled.add(projection)
        _lesion(blank, name, layer, limits)
    for projection, count in blank.wiring.counts.items():
        if count and projection not in filled:
            raise PlusphaseError(f"the file has no weights for projection {projection}.")
    return blank


def _matched(layers: list[LayerWeights], layout: Layout) -> list[tuple[str, LayerWeights]]:
    """Each of a file's layers that holds anything, after the name of the one that it is for."""
    own = list(layout.layers)
    names = [layout.from_file(each.name) for each in layers]
    # PDP++ reads layers by their order, whatever their names.
    unnamed = {each.sender is None for layer in layers for each in layer.incoming} == {True}
    if unnamed and len(names) == len(own) and all(map(lambda a, b: a in (None, b), names, own)):
        return list(zip(own, layers, strict=True))
    pairs = []
    for place, (name, layer) in enumerate(zip(names, layers, strict=True)):
        if name or (not layer.name and place < len(own)):
            pairs.append((name or own[place], layer))
        elif layer.biases is not None or layer.learned or layer.incoming:
            cause = f"in this network {unknown('layer', layer.name, own)}"
            if spare := [each for each in own if each not in names]:
                cause += f' If it is {" or ".join(spare[:9])}, give that layer saved_as = "'
                cause += f'{layer.name}".'
            raise PlusphaseError(cause)
    return pairs


def _check_sizes(pairs: list[tuple[str, LayerWeights]], layout: Layout) -> None:
    for name, layer in pairs:
        count = layout.layers[name].count
        if layer.biases is not None:
            units = len(layer.biases)
        else:  # Go does not give the size, but a unit that it leaves out would have no senders
            units = max(
                (int(each.receivers.max(initial=-1)) + 1 for each in layer.incoming), default=0
            )
            if units < count and all(
                layout.projections[each].pattern != "full" for each in layout.incoming(name)
            ):
                continue
        if units and units != count:
            raise PlusphaseError(
                f"layer {name} has {units} units in the file, but {count} in this network."
            )


def _is_idle(layout: Layout, receiver: str, order: int, saved: Connections) -> bool:
    """Whether this network does without a file's projection: an empty one, or a context's.

    PDP++ and emergent tell a context what to copy by a projection, whose weights do nothing.
    """
    copied = layout.layers[receiver].copies
    if saved.sender is None:
        return bool(copied) and order >= len(layout.incoming(receiver))
    sender = layout.from_file(saved.sender) or ""
    return not layout.between(sender, receiver) and (sender == copied or not len(saved.values))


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


def _lesion(weights: Weights, name: str, saved: LayerWeights, limits: Limits) -> None:
    layer = weights.layout.layers[name]
    if saved.lesioned is not None:
        if saved.lesioned.max(initial=0) >= layer.count:
            raise PlusphaseError(f"layer {name} has no unit {saved.lesioned.max()} to lesion.")
        weights.lesion_units(name, layer.file_numbers.argsort()[saved.lesioned])
    done: set[str] = set()
    for cut in saved.cut:
        done.add(projection := _projection(weights, name, 0, cut, done, is_cut=True))
        for places, values in _placed(weights, projection, cut, limits):
            weights.values[places] = np.where(weights.is_live(places), values, 0)
            weights.lesion_connections(places)


def _projection(
    weights: Weights,
    receiver: str,
    order: int,
    saved: Connections,
    done: set[str],
    is_cut: bool = False,
) -> str:
    """A file names only the sender. Of several from one, it means the one that fits best."""
    layout, sender = weights.layout, saved.sender

    def misfit(name: str) -> tuple[bool, int, bool, int]:
        places = _places(weights, name, saved.senders, saved.receivers)
        strays = (places < 0).any() or (is_cut and weights.values[places].any())
        count = weights.wiring.counts[name]
        return name in done, 0 if is_cut else abs(count - len(saved.values)), bool(strays), count

    if sender is None:
        names = layout.incoming(receiver)[order : order + 1]
    else:
        names = layout.joining(layout.from_file(sender) or sender, receiver)
    if not names:
        source = sender or f"sender {order + 1}"
        raise PlusphaseError(
            f"the file has a projection from {source} to {receiver}, which this network lacks."
        )
    return min(names, key=misfit) if names[1:] else names[0]


def _with_senders(weights: Weights, name: str, saved: Connections) -> Connections:
    """PDP++ may list each receiver's weights in its senders' order, without their numbers."""
    layout, projection = weights.layout, weights.layout.projections[name]
    sending, receiving = layout.ends(name)
    ends = [
        np.stack([receiving.file_numbers[receivers], sending.file_numbers[senders]])
        for senders, receivers, _ in weights.wiring.chunks(name)
    ]
    receivers, senders = np.hstack([np.zeros((2, 0), np.int32), *ends])
    own, theirs = np.lexsort((senders, receivers)), np.lexsort((saved.senders, saved.receivers))
    # Other patterns make their connections in an order that the file does not tell.
    rising = projection.pattern in RISING or (
        projection.pattern == "window" and sending.blocks == (1, 1) and not vars(projection)["wrap"]
    )
    if not rising and (projection.scattered or saved.senders.any()):
        raise PlusphaseError(
            f"the file does not say which senders the weights of projection {name} are for. "
            "Save them from PDP++ as TEXT_IDX."
        )
    if (receivers[own] != saved.receivers[theirs]).any():
        raise PlusphaseError(f"projection {name} joins other units in the file than here.")
    numbers = np.empty_like(saved.senders)
    numbers[theirs] = senders[own]
    return replace(saved, senders=numbers)


def _without_spare_zeros(weights: Weights, name: str, saved: Connections) -> Connections:
    """A hand-wired model may join every pair, and give 0 to those that this network leaves out."""
    kept = (saved.values != 0) | (_places(weights, name, saved.senders, saved.receivers) >= 0)
    return Connections(saved.sender, saved.senders[kept], saved.receivers[kept], saved.values[kept])


def _fill(weights: Weights, name: str, saved: Connections, limits: Limits) -> None:
    wiring, count = weights.wiring, len(saved.values)
    if count > wiring.counts[name] and saved.numbered:
        saved = _without_spare_zeros(weights, name, saved)
    if len(saved.values) != wiring.counts[name]:
        pattern = weights.layout.projections[name].pattern
        raise PlusphaseError(
            f"projection {name} has {count:,} connections in the file, "
            f"but {wiring.counts[name]:,} in this network"
            + ("." if pattern == "full" else f", where its pattern is {pattern}.")
        )
    if not saved.numbered:
        saved = _with_senders(weights, name, saved)
    seen = np.zeros(wiring.size, bool)
    for places, values in _placed(weights, name, saved, limits):
        weights.values[places], seen[places] = values, True
    if seen.sum() != len(saved.values):
        raise PlusphaseError(f"projection {name} has a connection twice in the file.")


def _placed(
    weights: Weights, name: str, saved: Connections, limits: Limits
) -> Iterator[tuple[Ints, Floats]]:
    """A file's connections in parts: their places in this network, and their weights."""
    low, high = limits(name)
    fits = np.isfinite(saved.values) & (saved.values >= low) & (saved.values <= high)
    if not fits.all():
        raise PlusphaseError(
            f"projection {name} has a weight of {saved.values[~fits][0]:g}, but this algorithm's "
            f"lie between {low:g} and {high:g}."
        )
    for start in range(0, len(saved.values), CHUNK):
        part = slice(start, start + CHUNK)
        senders, receivers = saved.senders[part], saved.receivers[part]
        places = _places(weights, name, senders, receivers)
        if places[stray := places.argmin()] < 0:
            raise PlusphaseError(
                f"projection {name} joins unit {senders[stray]} to unit {receivers[stray]} in the "
                "file, but not in this network."
            )
        yield places, saved.values[part]


def _places(
    weights: Weights, name: str, senders: NDArray[np.int32], receivers: NDArray[np.int32]
) -> Ints:
    """Where these connections are in this network, given a file's numbers, or -1."""
    sending, receiving = weights.layout.ends(name)
    inside = (senders >= 0) & (senders < sending.count)
    inside &= (receivers >= 0) & (receivers < receiving.count)
    found = weights.wiring.find(
        name,
        sending.file_numbers.argsort()[senders * inside],
        receiving.file_numbers.argsort()[receivers * inside],
    )
    return np.where(inside, found, -1)
