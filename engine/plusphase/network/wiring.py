"""Which connections exist, and where each stands in the flat array of weights.

A projection is stored as one row per sender, padded to whole vectors. A dense row has a place
for every receiver. A sparse row has places only for its connections, whose receivers are listed.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from plusphase.arrays import Flags, Ints, pack, record_type, records
from plusphase.compiled.lanes import LANES, padded
from plusphase.errors import PlusphaseError, choose
from plusphase.network.layout import Layout
from plusphase.project.spec import MOST_CONNECTIONS, Projection

SPARSE_BELOW = 0.1
"""Above this share of connections, whole vectors are faster than listed receivers."""
CHUNK = 1 << 17
"""Connections handled at a time, which bounds the memory that their indices take."""

LINK = record_type(ints="sender receiver first_row sparse")
"""A projection as kernels see it. The ends are indices of layers."""


def _per_receiver(projection: Projection, senders: int) -> int:
    if projection.pattern == "one_to_one":
        return 1
    available = senders - (projection.sender == projection.receiver)
    if projection.pattern == "full":
        return available
    return min(max(round(projection.share * senders), 1), available)


def _chosen_senders(projection: Projection, senders: int, receivers: int) -> Ints:
    """[receiver, connection] for a projection that is not full."""
    if projection.pattern == "one_to_one":
        return np.arange(receivers)[:, None]
    each = _per_receiver(projection, senders)
    within = projection.sender == projection.receiver
    available = senders - within
    # Floyd's sampling on raw bits: saved weights rely on this wiring, and NumPy keeps only the
    # raw stream the same between its versions.
    raw = np.random.PCG64([projection.wiring_seed, senders, receivers]).random_raw
    bounds = np.arange(available - each, available)
    chosen = np.empty((receivers, each), np.int64)
    for receiver in range(receivers):
        picked: dict[int, None] = {}
        draws = raw(each) % (bounds + 1).astype(np.uint64)
        for bound, draw in zip(bounds.tolist(), draws.tolist(), strict=True):
            picked[bound if draw in picked else draw] = None
        chosen[receiver] = list(picked)
    if within:
        chosen += chosen >= np.arange(receivers)[:, None]
    return chosen


class Wiring:
    """Never changes once built, so copies of a network share it."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.shapes = {
            name: (layout.layers[each.sender].count, layout.layers[each.receiver].count)
            for name, each in layout.projections.items()
        }
        self.counts = {
            name: _per_receiver(layout.projections[name], senders) * receivers
            for name, (senders, receivers) in self.shapes.items()
        }
        # However few connections a sender has, its row takes a whole vector.
        count = sum(max(self.counts[n], LANES * shape[0]) for n, shape in self.shapes.items())
        if count > MOST_CONNECTIONS:
            raise PlusphaseError(
                f"projections: {count:,} connections, counting at least {LANES} for each sender, "
                f"are over the limit of {MOST_CONNECTIONS:,}."
            )
        self.sparse = {
            name
            for name, (senders, receivers) in self.shapes.items()
            if receivers > LANES and 0 < self.counts[name] < SPARSE_BELOW * senders * receivers
        }
        self.starts: dict[str, Ints] = {}
        """Where each sender's row starts, and at the end where the last one stops."""
        self.size = 0
        exists, listed = [np.zeros(0, np.uint16)], [np.zeros(0, np.int32)]
        # Sparse projections come first, so that their lists line up with the weights.
        for name in sorted(self.shapes, key=lambda name: name not in self.sparse):
            if name in self.sparse:
                listed.append(self._list_receivers(name))
                exists.append(pack(listed[-1] < layout.width - LANES))
            else:
                exists.append(pack(self._dense_flags(name)))
            self.size = int(self.starts[name][-1])
        self.exists = np.concatenate(exists)
        self.receivers = np.concatenate(listed)
        """The unit at each place of a sparse row. Padding names a unit of no layer."""
        self.rows = np.concatenate([np.zeros(0, np.int64), *(self.starts[n] for n in self.shapes)])
        links, first_row = [], 0
        for name, each in layout.projections.items():
            ends = {"sender": layout.index(each.sender), "receiver": layout.index(each.receiver)}
            links.append(ends | {"first_row": first_row, "sparse": name in self.sparse})
            first_row += len(self.starts[name])
        self.links = records(LINK, links)

    def _dense_flags(self, name: str) -> Flags:
        projection, (senders, receivers) = self.layout.projections[name], self.shapes[name]
        self.starts[name] = self.size + padded(receivers) * np.arange(senders + 1)
        flags = np.zeros((senders, padded(receivers)), bool)
        if projection.pattern != "full":
            chosen = _chosen_senders(projection, senders, receivers)
            flags[chosen, np.arange(receivers)[:, None]] = True
        else:
            flags[:, :receivers] = True
            if projection.sender == projection.receiver:
                np.fill_diagonal(flags, False)
        return flags

    def _list_receivers(self, name: str) -> NDArray[np.int32]:
        projection, (senders, receivers) = self.layout.projections[name], self.shapes[name]
        chosen = _chosen_senders(projection, senders, receivers)
        lengths = np.bincount(chosen.ravel(), minlength=senders)
        spaces = -(-lengths // LANES) * LANES
        self.starts[name] = self.size + np.concatenate([[0], np.cumsum(spaces)])
        used = np.repeat(np.tile([True, False], senders), np.c_[lengths, spaces - lengths].ravel())
        # Each lane pads with a unit of its own, or the sums would have to wait for each other.
        spare = np.arange(self.layout.width - LANES, self.layout.width, dtype=np.int32)
        listed = np.tile(spare, len(used) // LANES)
        first = self.layout.spans[projection.receiver].start
        listed[used] = first + np.argsort(chosen.ravel(), kind="stable") // chosen.shape[1]
        return listed

    def named(self, projection: str) -> str:
        return choose("projection", projection, self.shapes)

    def span(self, name: str) -> slice:
        """A projection's part of the flat array, padding included."""
        return slice(int(self.starts[name][0]), int(self.starts[name][-1]))

    def exist(self, places: Ints) -> Flags:
        flags: Flags = (self.exists[places >> 4] >> (places & 15)) & 1 == 1
        return flags

    def chunks(self, name: str) -> Iterator[tuple[Ints, Ints, Ints]]:
        """A projection's connections in parts: their senders, receivers and places."""
        span, senders = self.span(name), self.shapes[name][0]
        stride = max(CHUNK * senders // max(span.stop - span.start, 1), 1)
        for first in range(0, senders, stride):
            yield self.sent_by(name, first, min(first + stride, senders))

    def sent_by(self, name: str, first: int, stop: int) -> tuple[Ints, Ints, Ints]:
        """The senders, receivers and places of the connections from a range of senders."""
        starts = self.starts[name]
        places = np.arange(starts[first], starts[stop])
        senders = np.repeat(np.arange(first, stop), np.diff(starts[first : stop + 1]))
        real = self.exist(places)
        senders, places = senders[real], places[real]
        if name not in self.sparse:
            return senders, places - starts[senders], places
        first_unit = self.layout.spans[self.layout.projections[name].receiver].start
        return senders, self.receivers[places].astype(np.int64) - first_unit, places

    def find(self, name: str, senders: Ints, receivers: Ints) -> Ints:
        """The places of these connections, with -1 for those that do not exist."""
        starts = self.starts[name]
        if name not in self.sparse:
            places = starts[senders] + receivers
            return np.where(self.exist(places), places, -1)
        wanted = receivers + self.layout.spans[self.layout.projections[name].receiver].start
        # A binary search in every row at once; rows are sorted, with the padding last.
        low, high = starts[senders], starts[senders + 1] - 1
        while (searching := low < high).any():
            middle = (low + high) // 2
            below = self.receivers[middle] < wanted
            low = np.where(searching & below, middle + 1, low)
            high = np.where(searching & ~below, middle, high)
        return np.where((low == high) & (self.receivers[high] == wanted), high, -1)
