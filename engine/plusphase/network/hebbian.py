"""The Hebbian step that several algorithms share: adding up sender times receiver."""

from plusphase.arrays import LANES, Floats
from plusphase.compiled.jit import step
from plusphase.compiled.simd import Scalar, load, load_mask, store, where
from plusphase.network.kernel_steps import Core, Record, at_receivers, row_of


@step
def add_products(
    core: Core, link: Record, scale: Scalar, sending: Floats, receiving: Floats, sums: Floats
) -> None:
    """Add scale·sending_i·receiving_j at the place of each of a link's live connections."""
    sender = core.layers[link.sender]
    for unit in range(sender.count):
        sent = scale * sending[sender.start + unit]
        if sent == 0:
            continue
        row, stop = row_of(core, link, unit)
        for place in range(row, stop, LANES):
            product = sent * at_receivers(core, link, receiving, row, place)
            product = where(load_mask(core.live_connections, place), product, 0)
            store(sums, place, load(sums, place) + product)
