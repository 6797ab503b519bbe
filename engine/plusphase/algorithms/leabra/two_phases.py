"""What the networks of classic and modern Leabra share: two phases, and enhanced weights."""

from collections.abc import Container, Mapping
from typing import Any, Literal, Self

import numpy as np

from plusphase.algorithms.leabra.learning import derive_linear
from plusphase.arrays import Floats, Ints
from plusphase.network.base import KERNEL_FEATURES, Network, Rule
from plusphase.network.variables import ACT, Variable
from plusphase.network.weights import Weights
from plusphase.project.spec import Spec


class TwoPhaseNetwork(Network[Rule]):
    """It learns on linear weights, and its units send through their contrast-enhanced form."""

    supports = (*KERNEL_FEATURES, "scales", "timing")
    variables: Mapping[str, Variable] = {
        "act": ACT,
        "act_m": Variable("Activity at the end of the minus phase: the expectation."),
        "act_p": Variable("Activity at the end of the plus phase: the outcome."),
        "act_dif": Variable("act_p − act_m: the error signal.", -1, 1),
        "net": Variable("Excitatory net input."),
    }
    side_by_side = ("act_m", "act_p", "act_dif")
    phases = ("minus", "plus")
    plus_phases = ("plus",)
    measures: tuple[str, ...] = ("cycles",)
    weight_limits = (0.0, 1.0)
    _arrays: Any

    def __init__(self, spec: Spec, weights: Weights, links: Mapping[str, Any]) -> None:
        """`links` has each projection's parameters."""
        super().__init__(spec, weights)
        self.links = links
        self.linear = weights.plane("linear", weights.values)

    def grouped_links(
        self, way: Literal["incoming", "outgoing"], without: Container[str] = ()
    ) -> tuple[Ints, dict[str, dict[str, int]]]:
        """The links' numbers, layer by layer, and where each layer's start and stop."""
        numbers = {name: number for number, name in enumerate(self.layout.projections)}
        grouped: list[int] = []
        spans = {}
        for name in self.layout.layers:
            first = len(grouped)
            grouped += [numbers[n] for n in getattr(self.layout, way)(name) if n not in without]
            spans[name] = {f"first_{way}": first, f"stop_{way}": len(grouped)}
        return np.array(grouped, np.int64), spans

    def bias_share(self, layer: str, scale: float) -> float:
        """A bias counts as much as one of its unit's connections."""
        incoming = sum(self.weights.wiring.counts[each] for each in self.layout.incoming(layer))
        return scale * (self.layout.layers[layer].count / incoming if incoming else 1.0)

    def learning_rates(self) -> list[Floats]:
        return [self._arrays.links["lrate"], self._arrays.layers["bias_lrate"]]

    def draw_weights(self, name: str, rng: np.random.Generator) -> None:
        self.weights.randomize(name, self.links[name].wt_mean, self.links[name].wt_spread, rng)

    def randomize(self, rng: np.random.Generator) -> None:
        drawn = set()
        for name, own in self.links.items():
            self.draw_weights(name, rng)
            drawn.add(name)
            projection = self.layout.projections[name]
            back = self.layout.between(projection.receiver, projection.sender)
            if back in drawn and own.symmetric and self.links[back].symmetric:
                self.weights.mirror(name, back)
        np.clip(self.weights.values, 0, 1, out=self.weights.values)
        if (scales := self.weights.wiring.scales) is not None:
            self.weights.values *= scales

    def weights_changed(self) -> None:
        for name in self.links:
            self._derive_linear(name)

    def _derive_linear(self, name: str) -> None:
        own, wiring = self.links[name], self.weights.wiring
        span = wiring.span(name)
        enhanced = self.weights.values[span]
        if wiring.scales is not None:
            enhanced = np.minimum(enhanced / wiring.scales[span], 1)
        derive_linear(enhanced, self.linear[span], own.wt_gain, own.wt_offset)

    def carry_on_from(self, earlier: Self) -> None:
        super().carry_on_from(earlier)
        for name, own in self.links.items():
            before = earlier.links[name]
            if (own.wt_gain, own.wt_offset) != (before.wt_gain, before.wt_offset):
                self._derive_linear(name)
