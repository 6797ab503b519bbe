"""Reward, and the signals that follow from it. Each is a layer of one unit.

prediction     net, kept from prediction_min to prediction_max
value          net in the plus phase, and in the minus phase what that was a trial before
dopamine       reward − prediction while a reward is given, and otherwise 0
               or, in the plus phase, reward + discount·value − the value a trial before
acetylcholine  the larger in size of the reward and its prediction, and 1 if above salience
"""

from plusphase.algorithms.xcal.ganglia.state import (
    ACETYLCHOLINE,
    DOPAMINE,
    GO,
    NOGO,
    PREDICTION,
    VALUE,
    Ganglia,
)
from plusphase.algorithms.xcal.state import HALF, ONE, ZERO, State
from plusphase.arrays import LANES
from plusphase.compiled.jit import step
from plusphase.compiled.simd import Scalar, load, store
from plusphase.network.clamping import FREE
from plusphase.network.kernel_steps import Core


@step
def level(core: Core, index: int) -> Scalar:
    """The activity of a layer of one unit, or 0 if the network has no such layer."""
    return core.act[core.layers[index].start] if index >= 0 else ZERO


@step
def judge(core: Core, state: State, ganglia: Ganglia, index: int) -> None:
    """As the plus phase begins, turn the reward on offer into the reward that the answer earns."""
    part, unit = ganglia.parts[index], core.layers[index].start
    answer = core.layers[part.answer]
    winner = answer.start
    for other in range(answer.start, answer.start + answer.count):
        if core.act[other] > core.act[winner]:
            winner = other
    if core.ext[unit] == 0:
        state.now[index].clamp = FREE
    elif core.ext[winner] < HALF:
        core.ext[unit] = part.wrong_reward


@step
def update_signals(core: Core, state: State, ganglia: Ganglia, plus: bool) -> None:
    """Predictions come first, so that the order of the layers makes no difference."""
    for first in (True, False):
        for index in range(len(core.layers)):
            part, unit = ganglia.parts[index], core.layers[index].start
            if part.computed and first != (part.kind == DOPAMINE):
                act = _signal(core, state, ganglia, index, plus) * state.alive[unit]
                core.act[unit] = state.now[index].mean_act = act


@step
def _signal(core: Core, state: State, ganglia: Ganglia, index: int, plus: bool) -> Scalar:
    part, unit = ganglia.parts[index], core.layers[index].start
    if part.kind == PREDICTION:
        return min(max(state.net[unit], part.prediction_min), part.prediction_max)
    if part.kind == VALUE:
        return state.net[unit] if plus else ganglia.before[unit]
    if part.kind == ACETYLCHOLINE:
        return ONE if ganglia.salient[unit] > part.salience else ganglia.salient[unit]
    reward, expected = level(core, part.reward), level(core, part.prediction)
    if part.prediction >= 0 and ganglia.parts[part.prediction].kind == VALUE:
        earlier = ganglia.before[core.layers[part.prediction].start]
        later = ganglia.parts[part.prediction].discount * expected
        return reward + later - earlier if plus else ZERO
    return ZERO if state.now[part.reward].clamp == FREE else reward - expected


@step
def inhibit_when_idle(core: Core, state: State, ganglia: Ganglia | None, index: int) -> None:
    """Go and NoGo are held back unless acetylcholine says that a reward is in the air."""
    if ganglia is not None:
        layer, part = core.layers[index], ganglia.parts[index]
        if GO <= part.kind <= NOGO:
            added = part.idle_inhibition * (ONE - level(core, part.acetylcholine))
            for unit in range(layer.start, layer.stop, LANES):
                store(state.g_i, unit, load(state.g_i, unit) + added)
