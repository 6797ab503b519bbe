"""Lesions of a network: those made by hand, and those that a project's settings ask for."""

from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from plusphase.arrays import Bits, Floats, Ints, unpack
from plusphase.errors import PlusphaseError, choose
from plusphase.network.base import Network
from plusphase.network.layout import Layout
from plusphase.network.random_streams import LESIONS, standard_normal, stream
from plusphase.network.weights import Weights
from plusphase.project.experiments import Lesion


def checked_units(layout: Layout, layer: str, units: Sequence[int]) -> Ints:
    count = layout.layers[choose("layer", layer, layout.layers)].count
    if any(not 0 <= unit < count for unit in units):
        raise PlusphaseError(f"{layer} has units 0 to {count - 1}.")
    return np.array(units, np.int64)


def part_named(layout: Layout, part: str) -> str:
    return choose("layer or projection", part, [*layout.layers, *layout.projections])


def lesion_units(weights: Weights, layer: str, units: Sequence[int]) -> str:
    weights.lesion_units(layer, checked_units(weights.layout, layer, units))
    listed = shorten(", ".join(map(str, units)), 200, placeholder=f" … ({len(units):,} in all)")
    return f"lesioned {layer} unit{'s' * (len(units) != 1)} {listed}"


def lesion_share(weights: Weights, part: str, share: float, seed: int, draw: int) -> str:
    """Lesion a random share of a layer's units or of a projection's connections."""
    if not 0 <= share <= 1:
        raise PlusphaseError(f"a lesion's share lies between 0 and 1, not at {share}.")
    drawn = _drawn(weights, part, part in weights.layout.layers, share, stream(seed, LESIONS, draw))
    if part in weights.layout.layers:
        weights.lesion_units(part, drawn)
    else:
        weights.lesion_connections(drawn)
    return f"lesioned {100 * share:g}% of {part}" + (f" (draw {draw})" if draw else "")


def _drawn(
    weights: Weights,
    part: str,
    is_layer: bool,
    share: float,
    rng: np.random.Generator,
    among: Sequence[int] = (),
) -> Ints:
    """A random share of units or of connections' places. A larger share includes a smaller."""
    if is_layer:
        every = np.unique(among) if among else np.arange(weights.layout.layers[part].count)
    else:
        every = np.concatenate([chunk[2] for chunk in weights.wiring.chunks(part)])
    rng.shuffle(every)
    return every[: round(share * len(every))]


def _inputs(weights: Weights, layer: str, units: Ints) -> list[Ints]:
    """The places of the connections that these units receive."""
    return [
        places[np.isin(receivers, units)]
        for name in weights.layout.incoming(layer)
        for _, receivers, places in weights.wiring.chunks(name)
    ]


class Damage(NamedTuple):
    """What it takes to undo the lesions of the settings, and leave those made by hand."""

    live_units: Bits
    live_connections: Bits
    """These two are as they were before."""
    noisy: Ints
    """The places of the weights that noise changed, from `before` to `after`."""
    before: Floats
    after: Floats

    @classmethod
    def done(cls, lesions: Mapping[str, Lesion], network: Network[Any], seed: int) -> "Damage":
        """Lesion a network. What its algorithm does not build, such as feedback, is passed over."""
        weights, layout = network.weights, network.layout
        live = weights.live_units.copy(), weights.live_connections.copy()
        has_noise = any(each.noise for each in lesions.values())
        before, cut = weights.values.copy() if has_noise else weights.values[:0], []
        for name, each in lesions.items():
            projections = each.projections or (layout.projections if each.noise else ())
            for place, part in enumerate([*each.layers, *projections]):
                is_layer = place < len(each.layers)
                if part not in (layout.layers if is_layer else layout.projections):
                    continue
                key = seed, LESIONS, crc32(name.encode()), place
                drawn = _drawn(weights, part, is_layer, each.share, stream(*key), each.units)
                if is_layer and each.cut_inputs:
                    cut += _inputs(weights, part, drawn)
                elif is_layer:
                    weights.lesion_units(part, drawn)
                elif each.noise:
                    noise = standard_normal(stream(*key, 1), drawn.shape) * np.float32(each.noise)
                    moved = _limited(network, drawn, weights.values[drawn] + noise)
                    weights.values[drawn] = np.where(weights.is_live(drawn), moved, 0)
                else:
                    cut.append(drawn)
        noisy = np.flatnonzero(before != weights.values[: len(before)])
        damage = cls(*live, noisy, before[noisy], weights.values[noisy])
        for places in cut:
            weights.lesion_connections(places)
        if cut or len(noisy):
            network.weights_changed()
        return damage

    def undo(self, network: Network[Any], weights: Weights) -> bool:
        """Mend the network's weights or a copy of them, and say whether any value changed."""
        same = np.array_equal(weights.live_connections, self.live_connections)
        weights.restore()
        # What was learned under the noise stays.
        learned = weights.values[self.noisy] - self.after
        weights.values[self.noisy] = _limited(network, self.noisy, self.before + learned)
        weights.live_units[:] = self.live_units
        by_hand = weights.wiring.exists & ~self.live_connections
        weights.lesion_connections(np.flatnonzero(unpack(by_hand)))
        return len(self.noisy) > 0 or not same


def _limited(network: Network[Any], places: Ints, values: Floats) -> Floats:
    wiring, (low, high) = network.weights.wiring, np.empty((2, len(places)), np.float32)
    for name in network.layout.projections:
        span = wiring.span(name)
        own = (span.start <= places) & (places < span.stop)
        low[own], high[own] = network.limits_of(name)
    return np.clip(values, low, high if wiring.scales is None else high * wiring.scales[places])


def in_force(lesions: Mapping[str, Lesion]) -> dict[str, Lesion]:
    """The lesions that hit something, and are not switched off."""
    return {
        name: each
        for name, each in lesions.items()
        if each.share and each.noise != 0 and (each.layers or each.projections or each.noise)
    }
