"""The reference implementation, set up as a copy of a Leabra simulation."""

import numpy as np

from tests.support import leabra_reference as reference


class Oracle:
    def __init__(self, sim):
        rule, layout = sim.project.spec.rule, sim.layout
        self.sim, self.layers, self.projections = sim, {}, {}
        for name, layer in layout.layers.items():
            own = rule.layer(name)
            average = own.kwta == "average"
            point = own.pt or (0.6 if average else 0.25)
            self.layers[name] = reference.Layer(
                layer.count, own.k or layer.count // 4, average, point
            )
            self.layers[name].bias += sim.weights.biases(name)
        for name, each in layout.projections.items():
            weight = sim.weights.matrix(name).T.astype(float)
            self.projections[name] = reference.Projection(
                self.layers[each.sender],
                self.layers[each.receiver],
                weight,
                rule.projection(name).rel,
            )
        self.network = reference.Network(
            list(self.layers.values()),
            list(self.projections.values()),
            lrate=rule.lrate,
            bias_lrate=rule.bias_lrate,
            hebb=rule.hebb,
            savg_cor=rule.savg_cor,
            max_cycles=rule.max_cycles,
        )

    def train(self, events, index):
        """One trial; gives each layer's minus and plus phase by name."""
        given = {}
        for role in ("input", "target"):
            names = self.sim.layout.named(role)
            given[role] = {self.layers[n]: events.pattern(n)[index].astype(float) for n in names}
        for layer, pattern in given["input"].items():
            layer.k = int(np.clip((pattern >= 0.5).sum(), 1, layer.size - 1))
        minus = self.network.settle(given["input"])
        plus = self.network.settle(given["input"] | given["target"])
        self.network.learn(minus, plus)
        return {name: (minus[layer], plus[layer]) for name, layer in self.layers.items()}
