"""Where each layer's units stand in a network's flat arrays.

The arrays that kernels work on keep each pool's units together. Everything that is shown, typed or
painted numbers units across the whole sheet. `Layout.units` leads from the one to the other.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plusphase.arrays import LANES, Ints, padded
from plusphase.errors import PlusphaseError, choose, loosely_spelled
from plusphase.project.structure import MOST_UNITS, Layer, Projection, Role

PATTERNED: tuple[Role, ...] = ("input", "target", "display")


@dataclass(frozen=True)
class Layout:
    """A network's layers and projections. Layers that events give patterns for come first."""

    layers: dict[str, Layer]
    projections: dict[str, Projection]
    signals: tuple[tuple[str, str], ...] = ()
    """Pairs of layers of which the first acts on the second without weights, to be drawn."""
    delayed: tuple[str, ...] = ()
    """The projections that act a trial late. They too are only listed here to be drawn."""

    def __post_init__(self) -> None:
        if (count := sum(layer.count for layer in self.layers.values())) > MOST_UNITS:
            raise PlusphaseError(f"layers: {count:,} units are over the limit of {MOST_UNITS:,}.")

    @cached_property
    def spans(self) -> dict[str, slice]:
        spans, start = {}, 0
        for name in sorted(self.layers, key=lambda name: self.layers[name].role not in PATTERNED):
            spans[name] = slice(start, start + self.layers[name].count)
            start += padded(self.layers[name].count)
        return spans

    @cached_property
    def width(self) -> int:
        """The length of a flat array of units. The last lanes belong to no layer."""
        return self.width_of(list(self.layers)) + LANES

    @cached_property
    def pattern_width(self) -> int:
        return self.width_of(self.named(*PATTERNED))

    def in_order(self, layers: Iterable[str], projections: Iterable[str]) -> "Layout":
        """The same network with its parts in this order, which decides their places."""
        return Layout(
            {name: self.layers[name] for name in layers},
            {name: self.projections[name] for name in projections},
            self.signals,
            self.delayed,
        )

    @cached_property
    def file_names(self) -> dict[str, str]:
        """Each layer's name in weights files: its `saved_as`, unless another layer has that."""
        claims = Counter(
            each.casefold()
            for name, layer in self.layers.items()
            for each in {name.casefold(), (layer.saved_as or name).casefold()}
        )
        return {
            name: each.saved_as if each.saved_as and claims[each.saved_as.casefold()] == 1 else name
            for name, each in self.layers.items()
        }

    def from_file(self, written: str) -> str | None:
        """The layer that a weights file or a table means by this name."""
        known = {name: name for name in self.layers} | {v: k for k, v in self.file_names.items()}
        return known.get(loosely_spelled(written, known) or "")

    def width_of(self, names: list[str]) -> int:
        """How much of a flat array holds these layers."""
        return padded(max((self.spans[name].stop for name in names), default=0))

    def named(self, *roles: Role) -> list[str]:
        return [name for name, layer in self.layers.items() if layer.role in roles]

    def index(self, layer: str) -> int:
        """A layer's place among the records that kernels see."""
        return list(self.layers).index(layer)

    def span(self, layer: str) -> slice:
        return self.spans[choose("layer", layer, self.layers)]

    def units(self, layer: str) -> slice | Ints:
        """The index that takes a layer from a kernel's array in the order of its sheet."""
        name = choose("layer", layer, self.layers)
        return self.places(name) if self.layers[name].pooled else self.spans[name]

    def places(self, layer: str) -> Ints:
        """Where each of a layer's units stands in a kernel's array."""
        own = self.layers[choose("layer", layer, self.layers)]
        return own.places_of(np.arange(own.count)) + np.int64(self.span(layer).start)

    def units_of_pool(self, layer: str, pool: int) -> Ints:
        """The numbers of one pool's units within its layer."""
        pools = self.layers[choose("layer", layer, self.layers)].pool_units
        if pool >= len(pools):
            raise PlusphaseError(f"{layer} has pools 0 to {len(pools) - 1}, and no {pool}.")
        return np.array(pools[pool])

    def pool_spans(self, layer: str) -> list[slice]:
        """Each pool's part of a kernel's array. A layer without pools is one pool."""
        span = self.span(layer)
        size = self.layers[choose("layer", layer, self.layers)].pool_units.shape[1]
        return [slice(start, start + size) for start in range(span.start, span.stop, size)]

    @cached_property
    def pooled(self) -> list[str]:
        return [name for name, layer in self.layers.items() if layer.pooled]

    def as_sheets(self, array: NDArray[Any]) -> NDArray[Any]:
        """Reorder a copy of a kernel's array, in place, so that each span runs as its sheet."""
        for name in self.pooled:
            array[self.spans[name]] = array[self.places(name)]
        return array

    def ends(self, projection: str) -> tuple[Layer, Layer]:
        """A projection's sending and receiving layers."""
        joined = self.projections[projection]
        return self.layers[joined.sender], self.layers[joined.receiver]

    def incoming(self, layer: str) -> list[str]:
        return [name for name, each in self.projections.items() if each.receiver == layer]

    def outgoing(self, layer: str) -> list[str]:
        return [name for name, each in self.projections.items() if each.sender == layer]

    def joining(self, sender: str, receiver: str) -> list[str]:
        """The projections from one layer to another. No two have the same pattern."""
        return [n for n in self.incoming(receiver) if self.projections[n].sender == sender]

    def between(self, sender: str, receiver: str, pattern: str = "") -> str | None:
        """The one of those that has this pattern, or else the first, if there is any."""
        names = self.joining(sender, receiver)
        return min(names, key=lambda n: self.projections[n].pattern != pattern, default=None)

    def feed_forward_order(self) -> list[str]:
        """The hidden and target layers, each after all those that send to it."""
        free = self.named("hidden", "target")
        senders = {n: [self.projections[each].sender for each in self.incoming(n)] for n in free}
        try:
            return [name for name in TopologicalSorter(senders).static_order() if name in free]
        except CycleError as error:
            raise PlusphaseError(
                f"projections: {' → '.join(error.args[1])} is a loop, which this algorithm cannot "
                "run. Mark the projection that runs back with feedback = true."
            ) from None
