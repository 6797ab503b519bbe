"""Learning from dopamine δ. x sends and y receives.

into a prediction  Δw = lrate·δ·x, unless that would push the prediction further past a limit
into a value       Δw = lrate·δ·(x a trial before). These two have no bounds
into go and nogo   D = δ·(burst_gain if δ is positive, else dip_gain), and the reverse in nogo
                   d = D·x·y, or with a trace d = D·trace, after which
                   new = 2·y·(1 − y)·x, times −closed_share if y's gate stayed closed
                   trace += new − min(trace_decay·|new|, 1)·trace

Go and NoGo take d after quarters 2 and 4. Then w += lrate·Σd·(1 − w if Σd is positive, else w).
"""

from plusphase.algorithms.leabra.learning import store_weights
from plusphase.algorithms.xcal.ganglia.dopamine import level
from plusphase.algorithms.xcal.ganglia.state import GO, NOGO, PREDICTION, Ganglia
from plusphase.algorithms.xcal.state import ONE, State
from plusphase.arrays import LANES, Floats
from plusphase.compiled.jit import step
from plusphase.compiled.simd import load, load_mask, maximum, minimum, store, where
from plusphase.network.kernel_steps import Core, Record, add_at_receivers, at_receivers, row_of


@step
def learn_from_dopamine(
    core: Core, state: State, ganglia: Ganglia, scales: Floats | None, at_end: bool
) -> None:
    for unit in range(0, len(core.act), LANES):
        store(ganglia.trace, unit, 0)
    for own in ganglia.links:
        if own.lrate == 0:
            continue
        if ganglia.parts[core.links[own.number].receiver].kind >= GO:
            _learn_to_act(core, state, ganglia, scales, own, at_end)
        elif at_end:
            _learn_to_predict(core, state, ganglia, own)


@step
def _learn_to_predict(core: Core, state: State, ganglia: Ganglia, own: Record) -> None:
    link = core.links[own.number]
    sender, part = core.layers[link.sender], ganglia.parts[link.receiver]
    dopamine, receiver = level(core, part.dopamine), core.layers[link.receiver].start
    if part.kind == PREDICTION and (state.net[receiver] - core.act[receiver]) * dopamine > 0:
        return
    for unit in range(sender.start, sender.start + sender.count):
        x = core.act[unit] if part.kind == PREDICTION else ganglia.before[unit]
        change = own.lrate * (dopamine * x) * state.alive[receiver]
        row, stop = row_of(core, link, unit - sender.start)
        for place in range(row, stop, LANES):
            live = load_mask(core.live_connections, place)
            store(core.weights, place, where(live, load(core.weights, place) + change, 0))


@step
def _learn_to_act(
    core: Core, state: State, ganglia: Ganglia, scales: Floats | None, own: Record, at_end: bool
) -> None:
    link = core.links[own.number]
    sender, part = core.layers[link.sender], ganglia.parts[link.receiver]
    dopamine = level(core, part.dopamine)
    reversed_share = own.nogo_burst_share if part.kind == NOGO and dopamine > 0 else ONE
    rate = own.lrate * dopamine * (part.burst_gain if dopamine > 0 else part.dip_gain)
    rate = -rate if part.kind == NOGO else rate
    ungated = ganglia.gate_of[core.layers[link.receiver].start] < 0
    closed = ONE if ungated else -own.closed_share
    for unit in range(sender.start, sender.start + sender.count):
        row, stop = row_of(core, link, unit - sender.start)
        for place in range(row, stop, LANES):
            live = load_mask(core.live_connections, place)
            x, y = core.act[unit], at_receivers(core, link, core.act, row, place)
            change = rate * x * y
            if own.trace:
                trace = load(ganglia.traces, place)
                change = rate * trace * where(trace < 0, reversed_share, 1)
                is_open = at_receivers(core, link, ganglia.gate, row, place) > 0
                new = 2 * y * (1 - y) * x * where(is_open, 1, closed)
                trace += new - minimum(own.trace_decay * abs(new), 1) * trace
                trace = where(live & (abs(trace) > 1e-20), trace, 0)
                store(ganglia.traces, place, trace)
                add_at_receivers(core, link, ganglia.trace, row, place, trace)
            if at_end:
                w, change = load(state.linear, place), change + load(ganglia.pending, place)
                w += where(live, change, 0) * where(change > 0, 1 - w, w)
                w = minimum(maximum(w, 0), 1)
                store_weights(core, state.links[own.number], state.linear, scales, place, w, live)
            store(ganglia.pending, place, 0 * change if at_end else change)
