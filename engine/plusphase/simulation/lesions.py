"""Lesions of a network's units and connections. Each returns its words for the run's record."""

from collections.abc import Sequence
from textwrap import shorten

import numpy as np

from plusphase.arrays import Ints
from plusphase.errors import PlusphaseError, choose
from plusphase.network.layout import Layout
from plusphase.network.random_streams import LESIONS, stream
from plusphase.network.weights import Weights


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
    rng = stream(seed, LESIONS, draw)
    if part in weights.layout.layers:
        units = rng.permutation(weights.layout.layers[part].count)
        weights.lesion_units(part, units[: round(share * len(units))])
    else:
        places = np.concatenate([chunk[2] for chunk in weights.wiring.chunks(part)])
        rng.shuffle(places)
        weights.lesion_connections(places[: round(share * len(places))])
    return f"lesioned {100 * share:g}% of {part}" + (f" (draw {draw})" if draw else "")
