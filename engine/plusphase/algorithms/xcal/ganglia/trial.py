"""What reward, dopamine and gates add to a trial, before and after each cycle."""

from plusphase.algorithms.xcal.ganglia.dopamine import judge, level, update_signals
from plusphase.algorithms.xcal.ganglia.gates import load_pools, open_gates
from plusphase.algorithms.xcal.ganglia.learning import learn_from_dopamine
from plusphase.algorithms.xcal.ganglia.state import MEMORY, REWARD, Ganglia
from plusphase.algorithms.xcal.state import MINUS, State
from plusphase.arrays import Floats
from plusphase.compiled.jit import step
from plusphase.network.clamping import HARD, SOFT
from plusphase.network.kernel_steps import CYCLE, PHASE, POSITION, Core, Trials, learns

MEASURES = ("dopamine", "surprise", "reward")
"""They follow `cycles`, and are taken at the trial's end. Surprise is the size of dopamine."""


@step
def before_cycle(core: Core, state: State, ganglia: Ganglia | None, trials: Trials) -> None:
    if ganglia is None:
        return
    begins, plus = trials.cursor[CYCLE] == 0, trials.cursor[PHASE] != MINUS
    if begins and not plus:
        _begin_trial(core, state, ganglia, trials.starts[trials.order[trials.cursor[POSITION]]])
    for index in range(len(core.layers)):
        part, now = ganglia.parts[index], state.now[index]
        if part.computed:
            # As under a clamp that has just taken hold, it sends, and the cycle leaves it alone.
            now.clamp, now.held_for = HARD, 1
            reward, expected = level(core, part.reward), level(core, part.prediction)
            ganglia.salient[core.layers[index].start] = max(abs(reward), abs(expected))
        elif part.kind >= MEMORY:
            now.clamp = SOFT
        elif part.answer >= 0 and begins and plus:
            judge(core, state, ganglia, index)


@step
def _begin_trial(core: Core, state: State, ganglia: Ganglia, afresh: bool) -> None:
    for index in range(len(core.layers)):
        layer, own, kind = core.layers[index], state.layers[index], ganglia.parts[index].kind
        for unit in range(layer.start, layer.start + layer.count):
            ganglia.before[unit] = 0 if afresh else state.quarters[3, unit]
            ganglia.gate[unit] = 0
            if afresh and kind >= MEMORY:
                ganglia.age[unit] = core.ext[unit] = 0
            if kind == REWARD and state.input_lingers:  # even into a trial that has no reward
                core.act[unit] = state.act_learn[unit] = ganglia.before[unit]
                state.v_m[unit] = own.threshold + core.act[unit] / own.gain


@step
def after_cycle(
    core: Core,
    state: State,
    ganglia: Ganglia | None,
    scales: Floats | None,
    trials: Trials,
    quarter: int,
    third: int,
) -> None:
    """`quarter` counts from 0, and `third` is the length of each of the first two."""
    if ganglia is None:
        return
    plus = quarter == 3
    cycle = trials.cursor[CYCLE] - (0 if plus else quarter * third)
    update_signals(core, state, ganglia, plus)
    if quarter % 2 == 0:
        open_gates(core, ganglia, quarter, cycle, max(third - 1, 0))
    if cycle + 1 == (state.plus_cycles if plus else third):
        load_pools(core, ganglia, quarter)
        if quarter % 2 == 1 and learns(trials):
            learn_from_dopamine(core, state, ganglia, scales, plus)
        if plus:
            trial, dopamine = trials.cursor[POSITION], level(core, ganglia.dopamine_layer)
            trials.measures[trial, 1] = dopamine
            trials.measures[trial, 2] = abs(dopamine)
            trials.measures[trial, 3] = level(core, ganglia.reward_layer)
