"""The built-in wiring patterns, apart from `full`, which is the plain `Projection`."""

import numpy as np

from plusphase.project.params import KeyedError
from plusphase.project.structure import Layer, Projection, UnitPairs


class OneToOne(Projection):
    """Each unit hears the sender of the same number."""

    scattered = True

    def check(self, sender: Layer, receiver: Layer) -> None:
        if sender.count != receiver.count:
            raise KeyedError(
                "pattern",
                "one_to_one needs layers of one size, "
                f"not of {sender.count} and {receiver.count} units.",
            )

    def most_connections(self, sender: Layer, receiver: Layer) -> int:
        return receiver.count

    def connections(self, sender: Layer, receiver: Layer) -> UnitPairs:
        return UnitPairs(np.arange(sender.count), np.arange(receiver.count))


class Random(Projection):
    """Each unit hears a `share` of the senders, picked by `wiring_seed`."""

    scattered = True

    def _fan_in(self, senders: int) -> int:
        return min(max(round(self.share * senders), 1), senders - self.within_layer)

    def most_connections(self, sender: Layer, receiver: Layer) -> int:
        return self._fan_in(sender.count) * receiver.count

    def connections(self, sender: Layer, receiver: Layer) -> UnitPairs:
        fan_in, available = self._fan_in(sender.count), sender.count - self.within_layer
        # Floyd's sampling on raw bits: saved weights rely on this wiring, and NumPy keeps only the
        # raw stream the same between its versions.
        raw = np.random.PCG64([self.wiring_seed, sender.count, receiver.count]).random_raw
        bounds = np.arange(available - fan_in, available)
        chosen = np.empty((receiver.count, fan_in), np.int64)
        for unit in range(receiver.count):
            picked: dict[int, None] = {}
            draws = raw(fan_in) % (bounds + 1).astype(np.uint64)
            for bound, draw in zip(bounds.tolist(), draws.tolist(), strict=True):
                picked[bound if draw in picked else draw] = None
            chosen[unit] = list(picked)
        receivers = np.arange(receiver.count)[:, None]
        if self.within_layer:
            chosen += chosen >= receivers
        return UnitPairs(chosen, receivers)
