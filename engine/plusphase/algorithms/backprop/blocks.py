"""A batch's trials, a block at a time, so that a weight is fetched once for several trials.

The weights stand still during a batch, which lets the loops be turned round. Each sum keeps the
order that it has trial by trial, so the result is the same to the last bit.
"""

from typing import NamedTuple

import numpy as np

from plusphase.algorithms.backprop.gradient import UNTAUGHT, apply_derivative
from plusphase.algorithms.feed_forward.steps import State, activate, set_pace
from plusphase.arrays import LANES, Floats, aligned_zeros
from plusphase.compiled.jit import kernel, step
from plusphase.compiled.simd import (
    Vector,
    bits,
    load,
    load_mask,
    lowest_bit,
    multiply_add,
    store,
    total,
    vector,
    where,
)
from plusphase.network.kernel_steps import (
    CYCLES_RUN,
    INPUT,
    POSITION,
    TARGET,
    WORD,
    Core,
    Record,
    Trials,
    lanes_within,
)

BLOCK, GROUP = 96, 8
"""A block has up to 96 trials, in whole groups of 8."""
Four = tuple[Vector, Vector, Vector, Vector]


class Block(NamedTuple):
    """Room to work in, with a row for each trial."""

    acts: Floats
    deltas: Floats
    paced: Floats
    """A link's senders' activities, times its pace."""
    paces: Floats
    columns: Floats
    """Sixteen senders' weights, by receiver."""


def block_for(units: int, layers: int) -> Block:
    # Rows that lie a power of two apart would compete for one place in the processor's cache.
    acts, deltas, paced = (aligned_zeros(BLOCK, units | LANES) for _ in range(3))
    return Block(acts, deltas, paced, aligned_zeros(BLOCK, layers), aligned_zeros(LANES, LANES))


@kernel
def gather_slopes(
    core: Core, state: State, block: Block, error: int, trials: Trials, stop: int
) -> None:
    """Run whole groups of trials before `stop`, over dense links. None of them is shown."""
    start = trials.cursor[POSITION]
    stop -= (stop - start) % GROUP
    for first in range(start, stop, BLOCK):
        count = min(BLOCK, stop - first)
        _forward(core, state, block, trials, first, count)
        for place in range(len(state.sequence) - 1, -1, -1):
            index = state.sequence[place]
            for link in core.links:
                if link.sender == index and state.layers[link.receiver].free:
                    if core.layers[link.receiver].count <= LANES:
                        _send_back_from_few(core, block, link, count)
                    else:
                        _send_back(core, block, link, count)
            own = error if core.layers[index].role == TARGET else UNTAUGHT
            for trial in range(count):
                row, event = np.uint64(trial), np.uint64(trials.order[np.uint64(first + trial)])
                act, target = block.acts[row], trials.patterns[event]
                apply_derivative(core, state, index, own, act, target, block.deltas[row])
        for index in state.sequence:
            _add_bias_slopes(core, state, block, trials, index, count)
        kept = trials.answers.shape[1]
        for trial in range(count):
            for unit in range(0, kept, LANES):
                act = load(block.acts, trial * block.acts.shape[1] + unit)
                store(trials.answers, (first + trial) * kept + unit, act)
        trials.cursor[POSITION] += count
        trials.cursor[CYCLES_RUN] += count * trials.phases
        for number in range(len(core.links)):
            if state.layers[core.links[number].receiver].free:
                _add_slopes(core, state, block, number, count)


@step
def _forward(
    core: Core, state: State, block: Block, trials: Trials, first: int, count: int
) -> None:
    width, given = block.acts.shape[1], trials.patterns.shape[1]
    for index in range(len(core.layers)):
        for unit in range(core.layers[index].start, core.layers[index].stop, LANES):
            if state.layers[index].free:
                bias = load(core.bias, unit)
                for trial in range(count):
                    store(block.acts, trial * width + unit, bias)
                    store(block.deltas, trial * width + unit, 0)
            else:
                live = load_mask(core.live_units, unit)
                for trial in range(count):
                    event = trials.order[np.uint64(first + trial)]
                    pattern = load(trials.patterns, event * given + unit)
                    store(block.acts, trial * width + unit, where(live, pattern, 0))
    for index in state.sequence:
        for link in core.links:
            if link.receiver == index:
                _send(core, block, link, count)
        for trial in range(count):
            activate(core, state, index, block.acts[trial], block.acts[trial])


@step
def _add_products(
    numbers: Floats, first: int, apart: tuple[int, int, int, int], shared: Vector, sums: Four
) -> Four:
    """Add number·shared to four sums, whose numbers stand this far `apart` from the first."""
    return (
        multiply_add(_number(numbers, first + apart[0]), shared, sums[0]),
        multiply_add(_number(numbers, first + apart[1]), shared, sums[1]),
        multiply_add(_number(numbers, first + apart[2]), shared, sums[2]),
        multiply_add(_number(numbers, first + apart[3]), shared, sums[3]),
    )


@step
def _heard(block: Block, sender: Record, first: int, count: int) -> int:
    """A bit for each of a word of senders, unless it is an input that is silent in this block."""
    size, heard = min(WORD, sender.count - first), -1
    if sender.role == INPUT:
        heard = 0
        for unit in range(0, size, LANES):
            sizes, place = vector(0), sender.start + first + unit
            for trial in range(count):
                sizes += abs(load(block.acts, trial * block.acts.shape[1] + place))
            heard |= bits(~(sizes == 0)) << unit
    return heard & (1 << size) - 1 if size < WORD else heard


@step
def _number(numbers: Floats, place: int) -> Vector:
    """Counted on through the rows, as `load` counts."""
    return vector(numbers[0, np.uint64(place)])


@step
def _send(core: Core, block: Block, link: Record, count: int) -> None:
    """As `send` does, this sums each word of senders apart."""
    sender, receiver = core.layers[link.sender], core.layers[link.receiver]
    acts, width, stride = block.acts, block.acts.shape[1], receiver.stop - receiver.start
    zeros, apart = (vector(0), vector(0), vector(0), vector(0)), (0, width, 2 * width, 3 * width)
    for first in range(0, sender.count, WORD):
        row, heard = core.rows[link.first_row + first], _heard(block, sender, first, count)
        terms = min(WORD, sender.count - first)
        for offset in range(0, stride, LANES):
            for trial in range(0, count, 4):
                at, sums, left = trial * width + sender.start + first, zeros, heard
                if sender.role == INPUT:
                    while left:
                        term = lowest_bit(left)
                        left &= left - 1
                        shared = load(core.weights, row + offset + term * stride)
                        sums = _add_products(acts, at + term, apart, shared, sums)
                else:
                    for term in range(terms):
                        shared = load(core.weights, row + offset + term * stride)
                        sums = _add_products(acts, at + term, apart, shared, sums)
                place = trial * width + receiver.start + offset
                for part in sums:
                    store(acts, place, part + load(acts, place))
                    place += width


@step
def _send_back(core: Core, block: Block, link: Record, count: int) -> None:
    """Two senders by two trials at a time. An odd sender's twin is itself, and is not kept."""
    sender, receiver = core.layers[link.sender], core.layers[link.receiver]
    deltas, width, stride = block.deltas, block.deltas.shape[1], receiver.stop - receiver.start
    for group in range(0, count, GROUP):
        for unit in range(0, sender.count, 2):
            row, paired = core.rows[link.first_row + unit], unit + 1 < sender.count
            twin, own = row + stride * paired, np.uint64(sender.start + unit)
            for trial in range(group, group + GROUP, 2):
                a = b = c = d = vector(0)
                theirs = trial * width + receiver.start
                for offset in range(0, stride, LANES):
                    one, other = load(core.weights, row + offset), load(core.weights, twin + offset)
                    delta = load(deltas, theirs + offset)
                    a, b = multiply_add(one, delta, a), multiply_add(other, delta, b)
                    delta = load(deltas, theirs + width + offset)
                    c, d = multiply_add(one, delta, c), multiply_add(other, delta, d)
                now, following = deltas[np.uint64(trial)], deltas[np.uint64(trial + 1)]
                now[own] += total(a)
                following[own] += total(c)
                if paired:
                    now[own + np.uint64(1)] += total(b)
                    following[own + np.uint64(1)] += total(d)


@step
def _send_back_from_few(core: Core, block: Block, link: Record, count: int) -> None:
    """With one vector of receivers, sixteen senders go at a time, summed in `total`'s order."""
    sender, first = core.layers[link.sender], core.layers[link.receiver].start
    columns, short = block.columns, core.layers[link.receiver].count <= 12
    for unit in range(0, sender.count, LANES):
        for lane in range(LANES):
            row = core.rows[link.first_row + min(unit + lane, sender.count - 1)]
            for receiver in range(LANES):
                columns[receiver, lane] = core.weights[np.uint64(row + receiver)]
        for trial in range(count):
            theirs = trial * block.deltas.shape[1] + first
            error = _error(block, theirs, True) if short else _error(block, theirs, False)
            own = block.deltas[trial]
            error = where(lanes_within(unit, 0, sender.count), error, 0)
            store(own, sender.start + unit, load(own, sender.start + unit) + error)


@step
def _error(block: Block, theirs: int, short: bool) -> Vector:
    """A `short` layer's last four lanes are padding, which would add only zeros."""
    even = _quarter(block, theirs, 0, short) + _quarter(block, theirs, 2, short)
    return even + (_quarter(block, theirs, 1, short) + _quarter(block, theirs, 3, short))


@step
def _quarter(block: Block, theirs: int, lane: int, short: bool) -> Vector:
    near = _term(block, theirs, lane) + _term(block, theirs, lane + 8)
    far = _term(block, theirs, lane + 4)
    return near + (far if short else far + _term(block, theirs, lane + 12))


@step
def _term(block: Block, theirs: int, lane: int) -> Vector:
    return load(block.columns, lane * LANES) * _number(block.deltas, theirs + lane)


@step
def _add_bias_slopes(
    core: Core, state: State, block: Block, trials: Trials, index: int, count: int
) -> None:
    """This also sets each trial's pace, which the layer's links then use."""
    own, width = state.layers[index], block.deltas.shape[1]
    for trial in range(count):
        set_pace(core, state, trials, index, (block.acts[trial], block.acts[trial]))
        block.paces[trial, index] = own.pace
    for unit in range(core.layers[index].start, core.layers[index].stop, LANES):
        slope = load(state.biases.slope, unit)
        for trial in range(count):
            pace = block.paces[trial, index] if own.auto else np.float32(1)
            slope = multiply_add(pace, load(block.deltas, trial * width + unit), slope)
        store(state.biases.slope, unit, slope)


@step
def _add_slopes(core: Core, state: State, block: Block, number: int, count: int) -> None:
    link, slope, x = core.links[number], state.weights.slope, block.acts
    sender, receiver = core.layers[link.sender], core.layers[link.receiver]
    width, stride = block.acts.shape[1], receiver.stop - receiver.start
    if state.links[number].auto:
        x = block.paced
        for trial in range(count):
            pace = block.paces[trial, link.receiver]
            for unit in range(trial * width + sender.start, trial * width + sender.stop, LANES):
                store(x, unit, pace * load(block.acts, unit))
    for first in range(0, sender.count, WORD):
        left = _heard(block, sender, first, count)
        while left:
            # Four senders at a time. If fewer are left, the last is worked out again.
            a, left = _next_bit(left, 0)
            b, left = _next_bit(left, a)
            c, left = _next_bit(left, b)
            d, left = _next_bit(left, c)
            for offset in range(0, stride, LANES):
                row = core.rows[link.first_row + first] + offset
                places = row + a * stride, row + b * stride, row + c * stride, row + d * stride
                sums = (
                    load(slope, places[0]),
                    load(slope, places[1]),
                    load(slope, places[2]),
                    load(slope, places[3]),
                )
                for trial in range(count):
                    shared = load(block.deltas, trial * width + receiver.start + offset)
                    at = trial * width + sender.start + first
                    sums = _add_products(x, at, (a, b, c, d), shared, sums)
                for each in range(4):
                    place = places[each]
                    live = load_mask(core.live_connections, place)
                    store(slope, place, where(live, sums[each], load(slope, place)))


@step
def _next_bit(left: int, otherwise: int) -> tuple[int, int]:
    """The lowest bit's position, and the bits that are then left."""
    return lowest_bit(left) if left else otherwise, left & left - 1
