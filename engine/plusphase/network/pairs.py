"""The wiring pattern whose connections are written out."""

import numpy as np

from plusphase.arrays import Ints
from plusphase.errors import unknown
from plusphase.project.params import KeyedError, param
from plusphase.project.structure import Layer, Projection, UnitPairs

Pair = tuple[int | str, int | str]


class Pairs(Projection):
    """Only the listed units are joined, such as each row of a table and its features."""

    scattered = True

    pairs: list[Pair] = param(
        [], "Each connection's sender and receiver, by name or by number.", rebuilds=True
    )
    without: list[Pair] = param([], "Those of the pairs that are cut.", rebuilds=True)

    def _keys(self, key: str, sender: Layer, receiver: Layer) -> Ints:
        """sender·(the number of receivers) + receiver, for each pair under a key."""
        keys = np.zeros(len(pairs := getattr(self, key)), np.int64)
        for end, (name, layer) in enumerate(((self.sender, sender), (self.receiver, receiver))):
            numbers = {unit: number for number, unit in enumerate(layer.units)}
            units = [pair[end] for pair in pairs]
            for unit in units:
                if isinstance(unit, str) and unit not in numbers:
                    raise KeyedError(key, unknown(f"unit of {name}", unit, layer.units))
                if isinstance(unit, int) and not 0 <= unit < layer.count:
                    raise KeyedError(key, f"{name} has units 0 to {layer.count - 1}, not {unit}.")
            keys = keys * layer.count + np.array([numbers.get(u, u) for u in units], np.int64)
        return keys

    def check(self, sender: Layer, receiver: Layer) -> None:
        listed, cut = (self._keys(key, sender, receiver) for key in ("pairs", "without"))
        for index in np.flatnonzero(~np.isin(cut, listed)):
            raise KeyedError("without", f"{list(self.without[index])} is not among the pairs.")

    def most_connections(self, sender: Layer, receiver: Layer) -> int:
        return len(self.pairs)

    def connections(self, sender: Layer, receiver: Layer) -> UnitPairs:
        listed, cut = (self._keys(key, sender, receiver) for key in ("pairs", "without"))
        return UnitPairs(*np.divmod(np.setdiff1d(listed, cut), receiver.count))
