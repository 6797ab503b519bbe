"""What every algorithm's kernel sees, and the compiled steps that they share.

A kernel's loop has this outline, whatever the stride, so stepping gives what running gives:

    while trials.cursor[POSITION] < stop:
        begin_cycle(core, trials)
        ...one cycle of phase trials.cursor[PHASE]; record(...) once the answer is there...
        if end_cycle(trials, phase_is_over, stride):
            return

A network without tiles has None for them, and so has a pass without treatments. Numba then leaves
the code for them out, which is why the steps that test for None take them as arguments.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plusphase.arrays import LANES, Bits, Doubles, Flags, Floats, Ints, Records, record_type
from plusphase.compiled.jit import step
from plusphase.compiled.noise import Stream
from plusphase.compiled.simd import (
    Scalar,
    Vector,
    bits,
    gather,
    load,
    load_mask,
    lowest_bit,
    mask_of,
    multiply_add,
    scatter_add,
    store,
    total,
    vector,
    where,
)
from plusphase.network.clamping import HARD
from plusphase.network.wiring import LISTED, TILED, Tiles

Record = Any
"""One row of a structured array."""

INPUT, HIDDEN, TARGET, CONTEXT, DISPLAY = range(5)
LAYER = record_type(
    ints="start stop count role source clamps pools pool_size", floats="fm_hid fm_prv"
)
"""`stop` includes the padding. `source` is the first unit of the layer that a context copies.
`clamps` is coded as `clamping.py` says."""

POSITION, PHASE, CYCLE = 0, 1, 2
"""In a cursor: what runs next."""
LAST_POSITION, LAST_PHASE, LAST_CYCLE, CYCLES_RUN = 3, 4, 5, 6
CURSOR_SIZE = 7

BY_CYCLE, BY_PHASE, BY_TRIAL = range(3)
"""Strides: whether a kernel returns after each cycle, after each phase, or only at `stop`."""

LAST_ONSET, CYCLES, KEEPS_ACTIVITY, LEARNS = range(-4, 0)
"""The last columns of an event's treatment."""

WORD = 64
"""Senders are taken this many at a time, as the bits of one integer."""


class Core(NamedTuple):
    """The arrays that every algorithm's kernel takes."""

    layers: Records
    links: Records
    rows: Ints
    receivers: NDArray[np.int32]
    weights: Floats
    bias: Floats
    live_units: Bits
    live_connections: Bits
    act: Floats
    ext: Floats
    """The event's patterns, and the contexts' values."""
    noise: Stream
    tiles: Tiles | None


class Watch(NamedTuple):
    """Some units whose reaction is timed: `reacted` notes when one passes the threshold."""

    start: int
    stop: int
    threshold: float
    ends_phase: bool


class Trials(NamedTuple):
    """One pass through some events. The results are in the order of presentation."""

    patterns: Floats
    starts: Flags
    order: Ints
    cursor: Ints
    answers: Floats
    """[trial, unit], for as many of the layout's first units as it has room for."""
    measures: Floats
    """[trial, measure]. The watches' times come last: see `reacted`."""
    phases: int
    learn: bool
    treatments: Ints | None = None
    """[event, column]: each layer's clamps, each layer's onset, then from LAST_ONSET to LEARNS."""
    watches: Doubles = np.zeros((0, len(Watch._fields)))
    """A row for each `Watch`."""


@step
def starts_sequence(trials: Trials) -> bool:
    position = trials.cursor[POSITION]
    return bool(position == 0 or trials.starts[trials.order[position]])


@step
def is_live(core: Core, unit: int) -> bool:
    return bool(core.live_units[unit >> 4] >> (unit & 15) & 1)


@step
def _treatment(treatments: Ints | None, trials: Trials, column: int, otherwise: int) -> int:
    if treatments is None:
        return otherwise
    return int(treatments[trials.order[trials.cursor[POSITION]], column])


@step
def learns(trials: Trials) -> bool:
    """Whether the trial under way may change weights and learned variables."""
    return trials.learn and _treatment(trials.treatments, trials, LEARNS, 1) != 0


@step
def onset_of(core: Core, trials: Trials, index: int) -> int:
    """The cycle of the first phase, counted from 0, in which a layer's pattern first shows."""
    return _treatment(trials.treatments, trials, len(core.layers) + index, 0)


@step
def last_onset(trials: Trials) -> int:
    return _treatment(trials.treatments, trials, LAST_ONSET, 0)


@step
def cycles_of(trials: Trials, usual: int) -> int:
    """The length of the first phase in the trial under way."""
    own = _treatment(trials.treatments, trials, CYCLES, 0)
    return own if own else usual


@step
def keeps_activity(trials: Trials) -> bool:
    """Whether the trial under way starts from all the activity that the one before left."""
    kept = _treatment(trials.treatments, trials, KEEPS_ACTIVITY, 0) != 0
    return kept and not starts_sequence(trials)


@step
def reacted(core: Core, trials: Trials, longest: int) -> bool:
    """Time the watches after a cycle of the first phase, and say whether one ends the phase.

    A time counts from the last onset. Until a unit reacts, it is minus the longest possible.
    """
    over = False
    for number in range(len(trials.watches)):
        trial, column = trials.cursor[POSITION], number - len(trials.watches)
        if trials.cursor[CYCLE] == 0:
            trials.measures[trial, column] = min(last_onset(trials) - longest, 0)
        elapsed = trials.cursor[CYCLE] + 1 - last_onset(trials)
        if elapsed > 0 and trials.measures[trial, column] <= 0:
            for unit in range(int(trials.watches[number, 0]), int(trials.watches[number, 1])):
                if core.act[unit] > trials.watches[number, 2]:
                    trials.measures[trial, column] = elapsed
                    over |= trials.watches[number, 3] != 0 and not trials.learn
    return over


@step
def clamp_of(core: Core, trials: Trials, index: int) -> int:
    """A layer's clamp in the phase under way: FREE, HARD or SOFT."""
    shift = 2 * trials.cursor[PHASE]
    by_event = _treatment(trials.treatments, trials, index, 0) >> shift & 3
    return int(by_event if by_event else core.layers[index].clamps >> shift & 3)


@step
def pool_of(layer: Record, pool: int) -> tuple[int, int]:
    """Where one of `layer.pools` starts and stops. Only the layer is padded, not each pool."""
    return layer.start + pool * layer.pool_size, layer.start + (pool + 1) * layer.pool_size


@step
def lanes_within(unit: int, start: int, stop: int) -> Vector:
    """The mask of those of the sixteen units from `unit` on that lie from `start` to `stop`."""
    return mask_of(
        (1 << min(max(stop - unit, 0), LANES)) - 1 & -1 << min(max(start - unit, 0), LANES)
    )


@step
def show_event(core: Core, trials: Trials) -> None:
    """Put the event's patterns in `ext`, and move the contexts on."""
    width = trials.patterns.shape[1]
    first = trials.order[trials.cursor[POSITION]] * width
    for unit in range(0, width, LANES):
        store(core.ext, unit, load(trials.patterns, first + unit))
    for layer in core.layers:
        if layer.role == CONTEXT:
            for unit in range(layer.start, layer.stop, LANES):
                copied = load(core.act, layer.source + unit - layer.start)
                value = layer.fm_hid * copied + layer.fm_prv * load(core.ext, unit)
                store(core.ext, unit, vector(0) if starts_sequence(trials) else value)


@step
def begin_cycle(core: Core, trials: Trials) -> None:
    """At a trial's start: show the event, move the contexts on, and silence the rest."""
    if trials.cursor[PHASE] != 0 or trials.cursor[CYCLE] != 0:
        return
    show_event(core, trials)
    for index in range(len(core.layers)):
        layer, held = core.layers[index], clamp_of(core, trials, index) == HARD
        for unit in range(layer.start, layer.stop, LANES):
            shown = where(load_mask(core.live_units, unit), load(core.ext, unit), 0)
            store(core.act, unit, shown if held else vector(0))


@step
def record(trials: Trials, values: Floats) -> None:
    """Keep a unit variable as this trial's answer, which statistics and analyses read."""
    width = trials.answers.shape[1]
    for unit in range(0, width, LANES):
        store(trials.answers, trials.cursor[POSITION] * width + unit, load(values, unit))


@step
def end_cycle(trials: Trials, phase_is_over: bool, stride: int) -> bool:
    """Move the cursor on, and say whether the stride ends here."""
    cursor = trials.cursor
    cursor[CYCLE] += 1
    cursor[CYCLES_RUN] += 1
    cursor[LAST_POSITION] = cursor[POSITION]
    cursor[LAST_PHASE] = cursor[PHASE]
    cursor[LAST_CYCLE] = cursor[CYCLE]
    if not phase_is_over:
        return stride == BY_CYCLE
    cursor[CYCLE] = 0
    cursor[PHASE] += 1
    if cursor[PHASE] == trials.phases:
        cursor[PHASE] = 0
        cursor[POSITION] += 1
    return stride != BY_TRIAL


@step
def squared_length(core: Core, index: int, values: Floats) -> Scalar:
    """The sum of a variable's squares over one layer."""
    squares = vector(0)
    for unit in range(core.layers[index].start, core.layers[index].stop, LANES):
        squares += load(values, unit) * load(values, unit)
    return total(squares)


@step
def row_of(core: Core, link: Record, sender: int) -> tuple[int, int]:
    """Where the weights from one of a link's senders, counted within its layer, start and stop."""
    return core.rows[link.first_row + sender], core.rows[link.first_row + sender + 1]


@step
def at_receivers(core: Core, link: Record, values: Floats, row: int, place: int) -> Vector:
    """A unit variable at the receivers of the sixteen connections from `place` on."""
    if link.form == LISTED:
        return gather(values, core.receivers, place)
    dense = core.layers[link.receiver].start + place - row
    return load(values, _first_receiver(core.tiles, link, place, dense))


@step
def add_at_receivers(
    core: Core, link: Record, sums: Floats, row: int, place: int, added: Vector
) -> None:
    """Add to a unit variable at the receivers of the sixteen connections from `place` on."""
    if link.form == LISTED:
        scatter_add(sums, core.receivers, place, added)
    else:
        dense = core.layers[link.receiver].start + place - row
        unit = _first_receiver(core.tiles, link, place, dense)
        store(sums, unit, load(sums, unit) + added)


@step
def _first_receiver(tiles: Tiles | None, link: Record, place: int, dense: int) -> int:
    if tiles is None:
        return dense
    return int(tiles.receivers[np.uint64(place >> 4)]) if link.form == TILED else dense


@step
def send_word(
    core: Core, link: Record, first: int, senders: int, signal: Floats, scale: Scalar, net: Floats
) -> None:
    """Add scale·signal·weight to `net`, for each sender from `first` on whose bit is set."""
    if link.form != LISTED:
        _send_vectors(core.tiles, core, link, first, senders, signal, scale, net)
        return
    while senders:
        unit = first + lowest_bit(senders)
        senders &= senders - 1
        row, stop = row_of(core, link, unit - core.layers[link.sender].start)
        for place in range(row, stop, LANES):
            sent = scale * signal[np.uint64(unit)] * load(core.weights, place)
            scatter_add(net, core.receivers, place, sent)


@step
def _send_vectors(
    tiles: Tiles | None,
    core: Core,
    link: Record,
    first: int,
    senders: int,
    signal: Floats,
    scale: Scalar,
    net: Floats,
) -> None:
    """Senders that reach the same receivers, as all of a dense link's do, send together."""
    sender, receiver = core.layers[link.sender], core.layers[link.receiver]
    while senders:
        together, stride = senders, receiver.stop - receiver.start
        row = base = core.rows[link.first_row] + (first - sender.start) * stride
        if tiles is not None:  # noqa: SIM102
            if link.form == TILED:
                bit = lowest_bit(senders)
                row, stop = row_of(core, link, first + bit - sender.start)
                end = bit + tiles.alike[link.first_row + first + bit - sender.start]
                together = senders & (1 << end) - 1 if end < WORD else senders
                stride = stop - row
                base = row - bit * stride
        senders ^= together
        offset = 0
        # Sums stay in registers, four vectors at a time while the row lasts.
        while offset + 4 * LANES <= stride:
            a = b = c = d = vector(0)
            left = together
            while left:
                bit = lowest_bit(left)
                left &= left - 1
                value, place = signal[np.uint64(first + bit)], base + bit * stride + offset
                a = multiply_add(value, load(core.weights, place), a)
                b = multiply_add(value, load(core.weights, place + LANES), b)
                c = multiply_add(value, load(core.weights, place + 2 * LANES), c)
                d = multiply_add(value, load(core.weights, place + 3 * LANES), d)
            for part in (a, b, c, d):
                unit = _first_receiver(tiles, link, row + offset, receiver.start + offset)
                store(net, unit, multiply_add(scale, part, load(net, unit)))
                offset += LANES
        # The rest two at a time. An odd one out is summed twice, which costs less than a loop.
        while offset < stride:
            a = b = vector(0)
            left, second = together, LANES if offset + LANES < stride else 0
            while left:
                bit = lowest_bit(left)
                left &= left - 1
                value, place = signal[np.uint64(first + bit)], base + bit * stride + offset
                a = multiply_add(value, load(core.weights, place), a)
                b = multiply_add(value, load(core.weights, place + second), b)
            unit = _first_receiver(tiles, link, row + offset, receiver.start + offset)
            other = _first_receiver(tiles, link, row + offset + second, unit + second)
            a = multiply_add(scale, a, load(net, unit))
            store(net, other, multiply_add(scale, b, load(net, other)))
            store(net, unit, a)
            offset += 2 * LANES


@step
def send(core: Core, link: Record, signal: Floats, net: Floats) -> None:
    """Add signal·weight to `net` over a whole link. Silent senders cost nothing."""
    sender = core.layers[link.sender]
    for first in range(sender.start, sender.stop, WORD):
        active = 0
        for unit in range(first, min(first + WORD, sender.stop), LANES):
            active |= bits(load(signal, unit) != 0) << (unit - first)
        send_word(core, link, first, active, signal, np.float32(1), net)
