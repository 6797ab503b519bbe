"""A wiring pattern between pools and a small network, for the tests of plug-ins."""

import numpy as np

from plusphase import Project
from plusphase.project.params import param
from plusphase.project.structure import Projection, UnitPairs


class Neighbours(Projection):
    """Each pool hears the sending pools whose numbers are within `reach` of its own."""

    reach: int = param(1, "Pools to either side.", 0, rebuilds=True)
    falloff: float = param(1.0, "The scale for each pool of distance.", 0, 1, rebuilds=True)

    def connections(self, sender, receiver):
        sending, receiving = sender.pool_units, receiver.pool_units
        apart = abs(np.arange(len(sending))[:, None] - np.arange(len(receiving)))
        i, j = np.nonzero(apart <= self.reach)
        scales = (self.falloff ** apart[i, j])[:, None, None] if self.falloff < 1 else None
        return UnitPairs(sending[i][:, :, None], receiving[j][:, None, :], scales)


def small_project(algorithm="leabra", pools=(1, 1), wiring=None, **tables):
    """In, Mid and Out, of 120, 240 and 24 units, with four random events."""
    rng = np.random.default_rng(0)
    events = {
        f"e{n}": {"In": (rng.random(120) < 0.2) * 1.0, "Out": (rng.random(24) < 0.3) * 1.0}
        for n in range(4)
    }
    events = {n: {layer: p.tolist() for layer, p in each.items()} for n, each in events.items()}
    data = {
        "format": 1,
        "algorithm": algorithm,
        "layers": {
            "In": {"size": [20, 6], "role": "input", "pools": list(pools)},
            "Mid": {"size": [20, 12], "pools": list(pools)},
            "Out": {"size": [4, 6], "role": "target", "pools": list(pools)},
        },
        "projections": {
            "Up": {"from": "In", "to": "Mid", **(wiring or {})},
            "On": {"from": "Mid", "to": "Out"},
            "Skip": {"from": "In", "to": "Out", "pattern": "random", "share": 0.05},
        },
        "environments": {"Four": {"kind": "patterns", "events": events}},
        "statistics": {"sse": {"kind": "sse", "tolerance": 0}},
    }
    return Project("small", data | tables)
