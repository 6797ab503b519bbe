"""Which connections exist, and where each stands in the flat array of weights.

A projection is stored as one row per sender, padded to whole vectors, in one of three forms:

    dense    a place for every receiver
    tiled    the vectors of the dense row that hold a connection, each with its first receiver
    listed   a place for each connection, each with its receiver

The methods number units as on their sheets. The arrays hold them in the layout's order.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plusphase.arrays import (
    LANES,
    Flags,
    Floats,
    Ints,
    aligned_zeros,
    pack,
    padded,
    record_type,
    records,
)
from plusphase.errors import PlusphaseError, choose
from plusphase.network.layout import Layout
from plusphase.project.structure import MOST_CONNECTIONS, UnitPairs

DENSE, LISTED, TILED = range(3)
SPARSE_BELOW = 0.1
"""Above this share of connections among their places, whole vectors are faster than a list."""
TILED_BELOW = 0.75
"""Tiles are used if they take less than this share of the dense rows' vectors."""
CHUNK = 1 << 17
"""Connections handled at a time, which bounds the memory that their indices take."""

LINK = record_type(ints="sender receiver first_row form")
"""A projection as kernels see it. The ends are indices of layers."""


class Tiles(NamedTuple):
    """What kernels need for tiled rows."""

    receivers: NDArray[np.int32]
    """The first of the sixteen receivers of each vector of weights."""
    alike: Ints
    """For each row: how many rows, from this one on, reach the same vectors of receivers."""


class Wiring:
    """Never changes once built, so copies of a network share it."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.shapes: dict[str, tuple[int, int]] = {}
        self.counts: dict[str, int] = {}
        for name, each in layout.projections.items():
            sender, receiver = layout.ends(name)
            self.shapes[name] = sender.count, receiver.count
            self.counts[name] = each.most_connections(sender, receiver)
        # However few connections a sender has, its row takes a whole vector.
        count = sum(max(self.counts[n], LANES * shape[0]) for n, shape in self.shapes.items())
        if count > MOST_CONNECTIONS:
            raise PlusphaseError(
                f"projections: {count:,} connections, counting at least {LANES} for each sender, "
                f"are over the limit of {MOST_CONNECTIONS:,}."
            )
        given = {name: self._connections(name) for name in self.shapes}
        rows = {name: self._rows(name, each) for name, each in given.items()}
        self.forms = {name: each.form for name, each in rows.items()}
        # Listed rows come first and tiled ones next, so that their receivers line up with weights.
        stored = sorted(rows, key=lambda name: (LISTED, TILED, DENSE).index(self.forms[name]))
        self.starts: dict[str, Ints] = {}
        """Where each sender's row starts, and at the end where the last one stops."""
        self.size = 0
        for name in stored:
            self.starts[name] = self.size + np.concatenate([[0], np.cumsum(rows[name].lengths)])
            self.size = int(self.starts[name][-1])
        self.exists = np.concatenate([np.zeros(0, np.uint16), *(rows[n].exists for n in stored)])
        listed, tiled = (
            [rows[name].receivers for name in stored if self.forms[name] == form]
            for form in (LISTED, TILED)
        )
        self.receivers = np.concatenate([np.zeros(0, np.int32), *listed])
        """The unit at each place of a listed row. Padding names a unit of no layer."""
        self.rows = np.concatenate([np.zeros(0, np.int64), *(self.starts[n] for n in self.shapes)])
        self.tiles = None
        if tiled:
            firsts = np.concatenate([self.receivers[::LANES], *tiled])
            self.tiles = Tiles(firsts, np.concatenate([_alike(each) for each in rows.values()]))
        links, first_row = [], 0
        for name, each in layout.projections.items():
            ends = {"sender": layout.index(each.sender), "receiver": layout.index(each.receiver)}
            links.append(ends | {"first_row": first_row, "form": self.forms[name]})
            first_row += len(self.starts[name])
        self.links = records(LINK, links)
        self.scales: Floats | None = None
        """A factor for each place of the weights, if any pattern gives them; 1 where none does."""
        for name, made in given.items():
            if made and made.scales is not None:
                if not np.all((made.scales > 0) & (made.scales <= 1)):
                    raise PlusphaseError(f"projections.{name}: scales lie above 0, and up to 1.")
                if self.scales is None:
                    self.scales = aligned_zeros(self.size)
                    self.scales[:] = 1
                self.scales[self.find(name, made.senders, made.receivers)] = made.scales

    def _connections(self, name: str) -> UnitPairs | None:
        """What the pattern gives, checked, with both ends in one shape."""
        made = self.layout.projections[name].connections(*self.layout.ends(name))
        if made is None:
            return None
        for units, count in zip(made[:2], self.shapes[name], strict=True):
            if np.size(units) and not 0 <= np.min(units) <= np.max(units) < count:
                raise PlusphaseError(f"projections.{name}: its pattern names a missing unit.")
        senders, receivers = np.broadcast_arrays(made.senders, made.receivers)
        self.counts[name] = senders.size
        return UnitPairs(senders, receivers, made.scales)

    def _rows(self, name: str, made: UnitPairs | None) -> "_Rows":
        projection, (senders, receivers) = self.layout.projections[name], self.shapes[name]
        width, count = padded(receivers), self.counts[name]
        if made is None:
            flags = np.zeros((senders, width), bool)
            flags[:, :receivers] = True
            if projection.within_layer:
                np.fill_diagonal(flags, False)
            return _Rows(DENSE, np.full(senders, width), pack(flags))
        # A connection's key is the place that it would have in dense rows.
        sender, receiver = self.layout.ends(name)
        keys = sender.places_of(made.senders) * np.int64(width) + receiver.places_of(made.receivers)
        keys = np.sort(keys.ravel())
        if (keys[1:] == keys[:-1]).any():
            raise PlusphaseError(f"projections.{name}: its pattern gives a connection twice.")
        first = self.layout.spans[projection.receiver].start
        if count and not projection.scattered:
            vectors, within = np.unique(keys // LANES, return_inverse=True)
            if SPARSE_BELOW * LANES * len(vectors) <= count and (
                LANES * len(vectors) < TILED_BELOW * senders * width
            ):
                row, column = np.divmod(vectors * LANES, width)
                exists = _flags(LANES * len(vectors), within * LANES + keys % LANES)
                lengths = LANES * np.bincount(row, minlength=senders)
                return _Rows(TILED, lengths, pack(exists), (first + column).astype(np.int32))
        if receivers <= LANES or not 0 < count < SPARSE_BELOW * senders * receivers:
            return _Rows(DENSE, np.full(senders, width), pack(_flags(senders * width, keys)))
        lengths = np.bincount(keys // width, minlength=senders)
        spaces = -(-lengths // LANES) * LANES
        used = np.repeat(np.tile([True, False], senders), np.c_[lengths, spaces - lengths].ravel())
        # Each lane pads with a unit of its own, or the sums would have to wait for each other.
        spare = np.arange(self.layout.width - LANES, self.layout.width, dtype=np.int32)
        listed = np.tile(spare, len(used) // LANES)
        listed[used] = first + keys % width
        return _Rows(LISTED, spaces, pack(used), listed)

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
            yield self._in_rows(name, first, min(first + stride, senders))

    def sent_by(self, name: str, unit: int) -> tuple[Ints, Ints]:
        """The receivers and places of one sender's connections."""
        row = int(self.layout.ends(name)[0].places_of(np.array(unit)))
        return self._in_rows(name, row, row + 1)[1:]

    def _in_rows(self, name: str, first: int, stop: int) -> tuple[Ints, Ints, Ints]:
        starts, (sender, receiver) = self.starts[name], self.layout.ends(name)
        places = np.arange(starts[first], starts[stop])
        rows = np.repeat(np.arange(first, stop), np.diff(starts[first : stop + 1]))
        real = self.exist(places)
        rows, places = rows[real], places[real]
        dense = self.forms[name] == DENSE
        columns = places - starts[rows] if dense else self._columns(name, places)
        return sender.units_at(rows), receiver.units_at(columns), places

    def _columns(self, name: str, places: Ints) -> Ints:
        """The receivers at these places of listed or tiled rows, counted within their layer."""
        first = np.int64(self.layout.spans[self.layout.projections[name].receiver].start)
        if self.tiles and self.forms[name] == TILED:
            return self.tiles.receivers[places // LANES] + places % LANES - first
        return self.receivers[places].astype(np.int64) - first

    def find(self, name: str, senders: Ints, receivers: Ints) -> Ints:
        """The places of these connections, with -1 for those that do not exist."""
        starts, (sender, receiver) = self.starts[name], self.layout.ends(name)
        rows, wanted = sender.places_of(senders), receiver.places_of(receivers)
        if self.forms[name] == DENSE:
            places = starts[rows] + wanted
            return np.where(self.exist(places), places, -1)
        # A binary search in every row at once; rows are sorted, with the padding last.
        low, high = starts[rows], starts[rows + 1] - 1
        while (searching := low < high).any():
            middle = (low + high) // 2
            below = self._columns(name, middle) < wanted
            low = np.where(searching & below, middle + 1, low)
            high = np.where(searching & ~below, middle, high)
        found = (low == high) & (self._columns(name, high) == wanted) & self.exist(high)
        return np.where(found, high, -1)


class _Rows(NamedTuple):
    """One projection's rows, before they have a place among the others'."""

    form: int
    lengths: Ints
    exists: NDArray[np.uint16]
    receivers: NDArray[np.int32] = np.zeros(0, np.int32)


def _flags(size: int, places: Ints) -> Flags:
    flags = np.zeros(size, bool)
    flags[places] = True
    return flags


def _alike(rows: _Rows) -> Ints:
    """One projection's part of `Tiles.alike`."""
    alike = np.ones(len(rows.lengths) + 1, np.int64)
    if rows.form == TILED:
        reached = np.split(rows.receivers, np.cumsum(rows.lengths // LANES)[:-1])
        for row in reversed(range(len(reached) - 1)):
            if reached[row].tobytes() == reached[row + 1].tobytes():
                alike[row] += alike[row + 1]
    return alike
