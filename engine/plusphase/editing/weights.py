"""Setting a block of a projection's weights by hand."""

import numpy as np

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
        last = None
        for sending, receiving, places in weights.wiring.chunks(name):
            chosen = (sending >= senders.start) & (sending < senders.stop) & weights.is_live(places)
            chosen &= (receiving >= receivers.start) & (receiving < receivers.stop)
            weights.values[places[chosen]] = value
            if chosen.any():
                last = int(sending[chosen][-1]), int(receiving[chosen][-1])
        if last is not None:
            # This tells the run that it was changed, so that the next starts from these weights.
            sim.set_weight(name, *last, value)
        elif BIAS not in senders:
            raise PlusphaseError(f"{name}: these connections are lesioned, or do not exist.")
    for unit in receivers if BIAS in senders else ():
        sim.set_bias(sim.layout.projections[name].receiver, unit, value)
