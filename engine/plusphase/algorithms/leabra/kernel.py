"""Leabra's trial: an expectation in the minus phase, the outcome in the plus phase, learning."""

from plusphase.algorithms.leabra.learning import learn
from plusphase.algorithms.leabra.settling import begin_phase, cycle
from plusphase.algorithms.leabra.state import MINUS, State
from plusphase.compiled.jit import kernel
from plusphase.compiled.lanes import LANES
from plusphase.compiled.simd import load, store
from plusphase.network.kernel_steps import (
    BY_CYCLE,
    CYCLE,
    PHASE,
    POSITION,
    Core,
    Trials,
    begin_cycle,
    end_cycle,
    learns,
    record,
)


@kernel
def advance(core: Core, state: State, trials: Trials, stop: int, stride: int) -> None:
    while trials.cursor[POSITION] < stop:
        phase, number = trials.cursor[PHASE], trials.cursor[CYCLE]
        if number == 0:
            begin_cycle(core, trials)
            begin_phase(core, state, trials)
        over = cycle(core, state, number)
        if over or stride == BY_CYCLE:  # only then can anyone look
            for unit in range(0, len(core.act), LANES):
                # Until the plus phase has run, the two phases do not differ.
                store(state.act_p, unit, load(core.act, unit))
                if phase == MINUS:
                    store(state.act_m, unit, load(core.act, unit))
        if over:
            if phase == MINUS:
                record(trials, core.act)
                trials.measures[trials.cursor[POSITION], 0] = number + 1
            elif learns(trials):
                learn(core, state)
        if end_cycle(trials, over, stride):
            return
