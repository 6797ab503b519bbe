"""Modern Leabra's trial: three quarters of expectation, one of outcome, and then learning.

Nothing is reset between the phases. Between trials, activity decays by act_decay, and at the start
of a sequence it is cleared, with adaptation.
"""

from plusphase.algorithms.xcal.averages import compare_phases, scale_inputs, update_averages
from plusphase.algorithms.xcal.context import (
    Context,
    carry_burst,
    drive,
    follow_drive,
    send_context,
    starting_input,
)
from plusphase.algorithms.xcal.ganglia.state import Ganglia
from plusphase.algorithms.xcal.ganglia.trial import after_cycle, before_cycle
from plusphase.algorithms.xcal.learning import learn
from plusphase.algorithms.xcal.settling import cycle, send_changes
from plusphase.algorithms.xcal.state import MINUS, NEVER, ONE, ZERO, Special, State
from plusphase.arrays import LANES, Floats
from plusphase.compiled.jit import kernel, step
from plusphase.compiled.simd import Scalar, load, load_mask, store, total, vector, where
from plusphase.network.clamping import HARD
from plusphase.network.kernel_steps import (
    CYCLE,
    PHASE,
    POSITION,
    Core,
    Trials,
    clamp_of,
    cycles_of,
    end_cycle,
    keeps_activity,
    last_onset,
    learns,
    onset_of,
    pool_of,
    reacted,
    record,
    show_event,
)


@kernel
def advance(
    core: Core,
    state: State,
    special: Special | None,
    scales: Floats | None,
    context: Context | None,
    ganglia: Ganglia | None,
    trials: Trials,
    stop: int,
    stride: int,
) -> None:
    for index in range(len(core.layers)):
        _count_living(core, state, special, index)
    timed = False
    for own in state.layers:
        timed |= own.onset > 0 or own.offset != NEVER
    while trials.cursor[POSITION] < stop:
        phase, number = trials.cursor[PHASE], trials.cursor[CYCLE]
        length = cycles_of(trials, last_onset(trials) + state.minus_cycles)
        third = length // 3
        if number == 0:
            if phase == MINUS:
                _begin_trial(core, state, special, context, trials)
            _begin_phase(core, state, trials)
        if state.by_quarter and (number == 0 or (phase == MINUS and number in (third, 2 * third))):
            _begin_quarter(core, state, context, trials, _quarter(phase, number, third))
        if timed or last_onset(trials):
            _show_or_hide(core, state, trials)
        before_cycle(core, state, ganglia, trials)
        send_changes(core, state)
        drive(core, state, context, trials)
        cycle(core, state, special, ganglia)
        follow_drive(core, state, context, trials)
        after_cycle(core, state, ganglia, scales, trials, _quarter(phase, number, third), third)
        state.trial[0].cycle += 1
        over = number + 1 >= (length if phase == MINUS else state.plus_cycles)
        if phase == MINUS:
            over |= reacted(core, trials, length)
            if over or number + 1 in (third, 2 * third):
                _keep(core, state, _quarter(phase, number, third))
            if over:
                record(trials, core.act)
                trials.measures[trials.cursor[POSITION], 0] = number + 1
                for now in state.now:
                    now.mean_act_m = now.mean_act
        elif over:
            _keep(core, state, 3)
            for index in range(len(core.layers)):
                state.now[index].mean_act_p = state.now[index].mean_act
                compare_phases(core, state, index, learns(trials))
        if over and phase == trials.phases - 1:
            send_context(core, state, context)
            if learns(trials):
                learn(core, state, special, scales, context)
        if end_cycle(trials, over, stride):
            return


@step
def _quarter(phase: int, number: int, third: int) -> int:
    return int(number >= third) + int(number >= 2 * third) if phase == MINUS else 3


@step
def _count_living(core: Core, state: State, special: Special | None, index: int) -> None:
    """Lesions and settings may have changed since the last call."""
    layer, now, living = core.layers[index], state.now[index], vector(0)
    for unit in range(layer.start, layer.stop, LANES):
        store(state.alive, unit, where(load_mask(core.live_units, unit), 1, 0))
        living += load(state.alive, unit)
    now.per_unit, now.held_for = ONE / max(total(living), ONE), 0
    if special is not None:
        for pool in range(layer.pools):
            start, stop = pool_of(layer, pool)
            count = ZERO
            for unit in range(start, stop):
                count += state.alive[unit]
            special.pool_per_unit[start] = ONE / max(count, ONE)


@step
def _begin_trial(
    core: Core, state: State, special: Special | None, context: Context | None, trials: Trials
) -> None:
    afresh = trials.starts[trials.order[trials.cursor[POSITION]]]
    show_event(core, trials)  # before the decay, since a context copies activity
    # In one pass, as in Go, so that a projection from a later layer is scaled a trial behind.
    for index in range(len(core.layers)):
        if learns(trials):
            update_averages(core, state, index)
        scale_inputs(core, state, index, int(not trials.learn), 0)
    for index in range(len(core.layers)):
        own, now = state.layers[index], state.now[index]
        lingers = now.clamp == HARD == clamp_of(core, trials, index) and state.input_lingers
        kept = ZERO if afresh else ONE if keeps_activity(trials) else ONE - own.act_decay
        _decay(core, state, special, index, kept, afresh, lingers and not afresh)
        carry_burst(core, context, index, kept, afresh)
        now.shown = True
    _send_anew(core, state, context)
    state.trial[0].cycle = 0


@step
def _decay(
    core: Core,
    state: State,
    special: Special | None,
    index: int,
    kept: Scalar,
    afresh: bool,
    lingers: bool,
) -> None:
    layer, own, now = core.layers[index], state.layers[index], state.now[index]
    now.mean_act *= kept
    now.feedback *= kept
    for unit in range(layer.start, layer.stop, LANES):
        if not lingers:
            _shrink(core.act, unit, kept)
        _shrink(state.net, unit, kept)
        store(state.v_m, unit, own.v_rest + kept * (load(state.v_m, unit) - own.v_rest))
        if afresh:
            store(state.act_learn, unit, 0)
        if special is not None:
            for values in (special.g_synaptic, special.g_self, special.g_k, special.pool_feedback):
                _shrink(values, unit, kept)
            if afresh:
                for values in (special.g_fast, special.g_medium, special.g_slow):
                    store(values, unit, 0)
            if afresh or kept == 0:
                store(special.since_spike, unit, 0)
                store(special.interval, unit, 0)


@step
def _shrink(values: Floats, unit: int, kept: Scalar) -> None:
    store(values, unit, kept * load(values, unit))


@step
def _send_anew(core: Core, state: State, context: Context | None) -> None:
    """Forget what has been sent, since the scales have changed."""
    for unit in range(0, len(core.act), LANES):
        store(state.raw, unit, starting_input(context, unit))
        store(state.sent, unit, 0)
        store(state.raw[1], unit, 0)
    for now in state.now:
        now.held_for = 0


@step
def _begin_phase(core: Core, state: State, trials: Trials) -> None:
    for index in range(len(core.layers)):
        layer, source = core.layers[index], state.layers[index].target_from
        state.now[index].clamp, state.now[index].held_for = clamp_of(core, trials, index), 0
        if source >= 0 and trials.cursor[PHASE] != MINUS:
            apart = core.layers[source].start - layer.start
            for unit in range(layer.start, layer.stop, LANES):
                store(core.ext, unit, load(core.act, unit + apart))


@step
def _begin_quarter(
    core: Core, state: State, context: Context | None, trials: Trials, quarter: int
) -> None:
    test, changed = int(not trials.learn), quarter == 0
    for number in range(len(core.links)):
        changed |= (
            state.strengths[test, quarter, number]
            != state.strengths[test, max(quarter - 1, 0), number]
        )
    if changed:
        for index in range(len(core.layers)):
            scale_inputs(core, state, index, test, quarter)
        _send_anew(core, state, context)


@step
def _show_or_hide(core: Core, state: State, trials: Trials) -> None:
    for index in range(len(state.layers)):
        own, now = state.layers[index], state.now[index]
        late = onset_of(core, trials, index) if trials.cursor[PHASE] == MINUS else 0
        shown = max(own.onset, late) <= state.trial[0].cycle < own.offset
        if shown != now.shown:
            now.shown, now.held_for = shown, 0


@step
def _keep(core: Core, state: State, quarter: int) -> None:
    """Note the activity after a quarter, and for the later ones until they have run."""
    for later in range(quarter, 4):
        for unit in range(0, len(core.act), LANES):
            store(state.quarters[later], unit, load(core.act, unit))
