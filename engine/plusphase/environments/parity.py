"""A stream of bits in which a few random ones are always followed by their parity."""

import numpy as np

from plusphase.environments.events import Events, Scene, Source
from plusphase.errors import PlusphaseError
from plusphase.project.params import param
from plusphase.project.plugins import Environment


class Parity(Environment):
    """One bit is the input and the next is the target. With two random bits it is temporal XOR.

    An event's `latest` label holds the last `bits` inputs, and `next` says whether the bit to be
    predicted is `random` or the `parity`.
    """

    bits: int = param(2, "Random bits in a block, before their parity.", 1, 8)
    blocks: int = param(4, "Blocks in a sequence.", 1, 10_000)
    sequences: int = param(25, "Sequences in an epoch, drawn anew each time.", 1, 100_000)

    def source(self, scene: Scene) -> Source:
        layers = dict(scene.only_layer(role) for role in ("input", "target"))
        for layer, units in layers.items():
            if units != 1:
                raise PlusphaseError(f"a bit takes one unit, but {layer} has {units}.")
        block = self.bits + 1
        length = self.blocks * block
        scene.check_size(self.sequences * length)
        place = np.tile(np.arange(length), self.sequences)
        labels = {"next": np.where(place % block == self.bits - 1, "parity", "random").tolist()}
        # Bits are looked up by their value after a leading 1, which keeps their zeros.
        spelling = np.array([f"{code:b}"[1:] for code in range(2 << self.bits)], object)
        naming = np.array([[f"{latest}→{bit}" for bit in (0, 1)] for latest in spelling], object)
        leading = 1 << np.minimum(np.arange(length) + 1, self.bits)

        def draw(epoch: int, rng: np.random.Generator) -> Events:
            blocks = rng.integers(2, size=(self.sequences, self.blocks + 1, block))
            blocks[..., -1] = blocks[..., :-1].sum(axis=-1) % 2
            stream = blocks.reshape(self.sequences, -1)
            now, following = stream[:, :length], stream[:, 1 : length + 1].ravel()
            codes = leading + now
            for back in range(1, self.bits):
                codes[:, back:] += now[:, :-back] << back
            return Events.of(
                scene.layout,
                naming[codes.ravel(), following].tolist(),
                dict(zip(layers, (now, following), strict=True)),
                labels | {"latest": spelling[codes.ravel()].tolist()},
                place == 0,
            )

        return draw
