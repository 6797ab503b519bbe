"""A network's weights and biases, its learned variables and its lesions."""

import copy

import numpy as np

from plusphase.arrays import Flags, Floats, Ints, aligned_copy, aligned_zeros, pack, unpack
from plusphase.errors import PlusphaseError
from plusphase.network.wiring import Wiring


class Weights:
    """Reading gives NaN where there is no connection, and 0 where it is lesioned."""

    def __init__(self, wiring: Wiring) -> None:
        self.wiring = wiring
        self.layout = wiring.layout
        self.values = aligned_zeros(wiring.size)
        self.bias = aligned_zeros(self.layout.width)
        self.planes: dict[str, Floats] = {}
        """What else the algorithm keeps for each connection or unit, such as momentum."""
        self.unit_planes: frozenset[str] = frozenset()
        """The planes that go with the biases. The others go with the weights."""
        self.learned: dict[str, float] = {}
        """The unit planes that are learned variables, with the value at which each starts."""
        self.live_units = pack(self._real_units())
        self.live_connections = wiring.exists.copy()
        self._cut: tuple[tuple[Ints, Floats], ...] = ()

    def __repr__(self) -> str:
        return f"<Weights of {', '.join(self.layout.projections)}: see matrix(projection)>"

    def plane(self, name: str, like: Floats) -> Floats:
        if name not in self.planes:
            self.planes[name] = aligned_zeros(*like.shape)
            self.unit_planes |= {name} if like is self.bias else set()
        return self.planes[name]

    def learned_plane(self, name: str, start: float) -> Floats:
        """A learned variable's array, made on first use."""
        if name not in self.planes:
            self.plane(name, self.bias)[self._real_units()] = start
        self.learned = self.learned | {name: start}
        return self.planes[name]

    def clear_planes(self) -> None:
        """Forget momentum and the like, but keep the learned variables."""
        for name in self.planes.keys() - self.learned.keys():
            self.planes[name][:] = 0

    def blank(self) -> "Weights":
        """Zero weights with the same wiring, and the learned variables at their start."""
        blank = Weights(self.wiring)
        for name, start in self.learned.items():
            blank.learned_plane(name, start)
        return blank

    def copy(self, planes: bool = True) -> "Weights":
        """An independent copy. Without `planes` it keeps only the learned ones, for reading."""
        twin = copy.copy(self)
        twin.values, twin.bias = aligned_copy(self.values), aligned_copy(self.bias)
        twin.planes = {
            n: aligned_copy(self.planes[n]) for n in (self.planes if planes else self.learned)
        }
        twin.live_units = self.live_units.copy()
        twin.live_connections = self.live_connections.copy()
        return twin

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in (self.values, self.bias, *self.planes.values()))

    def matrix(self, projection: str) -> Floats:
        """[receiver, sender]."""
        name = self.wiring.named(projection)
        matrix = np.full(self.wiring.shapes[name][::-1], np.nan, np.float32)
        for senders, receivers, places in self.wiring.chunks(name):
            matrix[receivers, senders] = self.values[places]
        return matrix

    def receiving(self, projection: str, unit: int) -> Floats:
        """r.wt: the weight from each sender to one receiver."""
        name = self.wiring.named(projection)
        senders = np.arange(self.wiring.shapes[name][0])
        places = self.wiring.find(name, senders, np.full_like(senders, unit))
        return np.where(places >= 0, self.values[places], np.float32("nan"))

    def sending(self, projection: str, unit: int) -> Floats:
        """s.wt: the weight from one sender to each receiver."""
        name = self.wiring.named(projection)
        weights = np.full(self.wiring.shapes[name][1], np.nan, np.float32)
        receivers, places = self.wiring.sent_by(name, unit)
        weights[receivers] = self.values[places]
        return weights

    def biases(self, layer: str) -> Floats:
        return self.bias[self.layout.units(layer)].copy()

    def assign(self, projection: str, matrix: Floats) -> None:
        """Set the connections that exist and are not lesioned from a [receiver, sender] matrix."""
        for senders, receivers, places in self.wiring.chunks(projection):
            self.values[places] = np.where(self.is_live(places), matrix[receivers, senders], 0)

    def take(self, other: "Weights") -> None:
        """Take all that a network with the same wiring has learned, and its lesions."""
        for name in self.learned.keys() & other.learned.keys():
            self.planes[name][:] = other.planes[name]
        self.values[:], self.bias[:], self._cut = other.values, other.bias, other._cut
        self.live_units[:], self.live_connections[:] = other.live_units, other.live_connections

    def place(self, projection: str, sender: int, receiver: int) -> int:
        """Where one connection stands in `values`."""
        name = self.wiring.named(projection)
        senders, receivers = self.wiring.shapes[name]
        if 0 <= sender < senders and 0 <= receiver < receivers:
            place = int(self.wiring.find(name, np.array([sender]), np.array([receiver]))[0])
            if place >= 0:
                return place
        raise PlusphaseError(f"{name} has no connection from unit {sender} to unit {receiver}.")

    def randomize(
        self, projection: str, mean: float, spread: float, rng: np.random.Generator
    ) -> None:
        """Draw one projection's weights evenly from mean ± spread."""
        span = self.wiring.span(projection)
        block = self.values[span]
        rng.random(dtype=np.float32, out=block)
        block *= 2 * spread
        block += mean - spread
        block *= unpack(self.wiring.exists[span.start >> 4 : span.stop >> 4])

    def mirror(self, projection: str, source: str) -> None:
        """Give each connection the weight of the one that runs the other way in `source`."""
        for senders, receivers, places in self.wiring.chunks(projection):
            opposite = self.wiring.find(source, receivers, senders)
            paired = (opposite >= 0) & (opposite < places if source == projection else True)
            self.values[places[paired]] = self.values[opposite[paired]]

    @property
    def lesioned(self) -> bool:
        return bool(self._cut) or bool(self.lesioned_units().any())

    def healed(self) -> "Weights":
        """As they would be without their lesions, for reading."""
        if not self.lesioned:
            return self
        twin = self.copy(planes=False)
        twin.restore()
        return twin

    def is_live(self, places: Ints) -> Flags:
        flags: Flags = (self.live_connections[places >> 4] >> (places & 15)) & 1 == 1
        return flags

    def lesioned_units(self) -> Flags:
        """A flag for each unit, with each layer's span in the order of its sheet."""
        return self.layout.as_sheets(self._real_units() & ~unpack(self.live_units))

    def cut_off(self, layer: str) -> Flags:
        """A flag for each of a layer's units that had inputs, and has had them all cut."""
        had, has = np.zeros((2, self.layout.layers[layer].count), bool)
        for name in self.layout.incoming(layer) if self._cut else ():
            for _, receivers, places in self.wiring.chunks(name):
                had[receivers] = True
                has[receivers[self.is_live(places)]] = True
        flags: Flags = had & ~has
        return flags

    def lesion_units(self, layer: str, units: Ints) -> None:
        live = unpack(self.live_units)
        live[self.layout.places(layer)[units]] = False
        self.live_units[:] = pack(live)

    def lesion_connections(self, places: Ints) -> None:
        live = unpack(self.live_connections)
        places = places[live[places]]
        if len(places):
            self._cut += ((places, self.values[places]),)
        self.values[places], live[places] = 0, False
        self.live_connections[:] = pack(live)

    def restore(self) -> bool:
        """Undo every lesion, and say whether any connections got their old weights back."""
        changed = bool(self._cut)
        for places, values in self._cut:
            self.values[places] = values
        self._cut = ()
        self.live_units[:] = pack(self._real_units())
        self.live_connections[:] = self.wiring.exists
        return changed

    def _real_units(self) -> Flags:
        """False for the padding."""
        real = np.zeros(self.layout.width, bool)
        for span in self.layout.spans.values():
            real[span] = True
        return real
