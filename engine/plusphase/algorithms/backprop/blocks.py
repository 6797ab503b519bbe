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
    load,
    load_mask,
    multiply_add,
    store,
    total,
    vector,
    where,
)
from plusphase.network.kernel_steps import (
    CYCLES_RUN,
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
def _products(
    numbers: Floats,
    at: tuple[int, int, int],
    vectors: Floats,
    along: tuple[int, int],
    terms: int,
    sums: Four,
) -> Four:
    """Add number·vector to four sums, term by term.

    `at` is the first number's place, the step to the next term's and the step to the next sum's.
    `along` is the first vector's place and the step to the next.
    """
    a, b, c, d = sums
    for term in range(terms):
        shared, place = load(vectors, along[0] + term * along[1]), at[0] + term * at[1]
        a = multiply_add(_number(numbers, place), shared, a)
        b = multiply_add(_number(numbers, place + at[2]), shared, b)
        c = multiply_add(_number(numbers, place + 2 * at[2]), shared, c)
        d = multiply_add(_number(numbers, place + 3 * at[2]), shared, d)
    return a, b, c, d


@step
def _number(numbers: Floats, place: int) -> Vector:
    """Counted on through the rows, as `load` counts."""
    return vector(numbers[0, np.uint64(place)])


@step
def _send(core: Core, block: Block, link: Record, count: int) -> None:
    """As `send` does, this sums each word of senders apart."""
    sender, receiver = core.layers[link.sender], core.layers[link.receiver]
    acts, width, stride = block.acts, block.acts.shape[1], receiver.stop - receiver.start
    zeros = vector(0), vector(0), vector(0), vector(0)
    for first in range(0, sender.count, WORD):
        row, terms = core.rows[link.first_row + first], min(WORD, sender.count - first)
        for offset in range(0, stride, LANES):
            for trial in range(0, count, 4):
                at = trial * width + sender.start + first, 1, width
                place = trial * width + receiver.start + offset
                for part in _products(acts, at, core.weights, (row + offset, stride), terms, zeros):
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
    for unit in range(0, sender.count, 4):
        row, last = core.rows[link.first_row + unit], min(sender.count - unit - 1, 3)
        for offset in range(0, stride, LANES):
            place = row + offset
            end = place + last * stride  # the last four may have rows to spare
            before = (
                load(slope, place),
                load(slope, min(place + stride, end)),
                load(slope, min(place + 2 * stride, end)),
                load(slope, end),
            )
            at, along = (sender.start + unit, width, 1), (receiver.start + offset, width)
            for after in _products(x, at, block.deltas, along, count, before):
                if place <= end:
                    live = load_mask(core.live_connections, place)
                    store(slope, place, where(live, after, load(slope, place)))
                place += stride
