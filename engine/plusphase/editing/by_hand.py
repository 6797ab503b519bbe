"""Setting a block of a projection's weights by hand."""

import numpy as np

from plusphase.arrays import unpack
from plusphase.errors import PlusphaseError
from plusphase.simulation.simulation import Simulation

BIAS = -1
"""Among senders, this stands for the receivers' biases."""


def set_weights(
    sim: Simulation, projection: str, senders: range, receivers: range, value: float
) -> None:
    """Give one value to each connection that there is between these units, lesioned ones aside."""
    weights = sim.weights
    name = weights.wiring.named(projection)
    if senders.stop > BIAS + 1:
        sim.network.check_weights(np.array([value], np.float32), name)
        live = unpack(weights.live_connections)
        count = 0
        for sending, receiving, places in weights.wiring.chunks(name):
            chosen = (sending >= senders.start) & (sending < senders.stop) & live[places]
            chosen &= (receiving >= receivers.start) & (receiving < receivers.stop)
            weights.values[places[chosen]] = value
            count += int(chosen.sum())
        if not count and BIAS not in senders:
            raise PlusphaseError(f"{name}: these connections are lesioned, or do not exist.")
        sim.network.weights_changed()
    for unit in receivers if BIAS in senders else ():
        sim.set_bias(sim.layout.projections[name].receiver, unit, value)
