"""The network's guess: which moment of a trial to show, and whether the guess is right."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from plusphase.arrays import Floats
from plusphase.environments.events import NAME
from plusphase.network.frame import Frame
from plusphase.project.spec import Spec
from plusphase.simulation.closest import Naming
from plusphase.simulation.settling_statistics import Recall
from plusphase.simulation.statistics import Errors, OnTargets, SquaredError, WrongWinner
from plusphase_app.painting.text import number
from plusphase_app.views.network.lenient import Judges

OF_THE_PLUS_PHASE = ("act_p", "act_dif")
OF_THE_PHASES = ("act_m", *OF_THE_PLUS_PHASE)
HALFWAY = 0.5


class Verdict(NamedTuple):
    right: bool | None
    """None if the targets are quantities, for which no guess is simply right."""
    words: str


def in_plus_phase(frame: Frame) -> bool:
    return frame.phase in frame.plus_phases


def so_far(frame: Frame) -> Frame:
    """The frame with nothing left over from another trial in the variables of its phases."""
    if not (frame.plus_phases and {"act_m", "act_p"} <= frame.units.keys()):
        return frame
    act = frame.units["act"]
    if not in_plus_phase(frame):
        own = {"act_m": act} | dict.fromkeys(OF_THE_PLUS_PHASE, np.full_like(act, np.nan))
    elif not frame.phase_is_over:
        own = {"act_p": act, "act_dif": act - frame.units["act_m"]}
    else:
        return frame
    return replace(frame, units={name: own.get(name, each) for name, each in frame.units.items()})


def hides_guess(frame: Frame, spec: Spec) -> bool:
    """Whether the answer has been clamped over the guess. A plus phase that tests run and no
    statistic judges is no such thing: it is part of the response, as a reward is."""
    if not (in_plus_phase(frame) and "act_m" in frame.units):
        return False
    return frame.phases.index(frame.phase) >= frame.test_phases or is_judged(spec)


def minus_phase(frame: Frame) -> str:
    """The last phase before the targets are clamped."""
    first = min(map(frame.phases.index, frame.plus_phases), default=1)
    return frame.phases[max(first - 1, 0)]


def at_guess(frame: Frame, cycles: Sequence[Frame], variable: str) -> Frame:
    """The trial as it stood when the network had guessed, if the variable is known for then."""
    phase = minus_phase(frame)
    then = next((each for each in reversed(cycles) if each.phase == phase), None)
    if then is None and variable != "act":
        return frame
    units = dict(frame.units) | {"act": frame.units["act_m"]}
    if then is not None:
        lasting = [name for name, each in frame.variables.items() if each.learned]
        kept = {"bias", *OF_THE_PHASES, *lasting}
        units |= {name: each for name, each in then.units.items() if name not in kept}
    cycle = then.cycle if then else 0
    return replace(frame, units=units, phase=phase, cycle=cycle, phase_is_over=True)


def is_judged(spec: Spec) -> bool:
    """Whether the project compares answers with targets at all."""
    judges = (isinstance(each, OnTargets | Naming) for each in spec.statistics.values())
    return any(judges) and any(layer.role == "target" for layer in spec.layers.values())


def verdict(frame: Frame, spec: Spec, lenient: Judges | None = None) -> Verdict | None:
    """By the rule of the project's own count of errors. None while there is nothing to judge."""
    targets = [name for name in frame.layout.named("target") if name in frame.given]
    if frame.phase not in frame.phases or not targets:
        return None
    if {frame.clamps(minus_phase(frame)).get(name) for name in targets} == {"hard"}:
        return None  # the event dictates the answers
    plus = min(map(frame.phases.index, frame.plus_phases), default=len(frame.phases))
    if frame.phases.index(frame.phase) + frame.phase_is_over < min(frame.test_phases, plus):
        return None
    labels = frame.labels or {}
    judges = [
        (not isinstance(each, Errors | WrongWinner), name != spec.training.criterion, each)
        for name, each in spec.statistics.items()
        if isinstance(each, SquaredError | WrongWinner)
        and all(labels.get(key) == value for key, value in each.where.items())
        and {each.layer, getattr(each, "against", None)} <= {None, *frame.given}
    ]
    judge = min(judges, key=lambda each: each[:2])[2] if judges else None
    layers = [judge.layer] if judge and judge.layer else targets
    variable = "act_m" if in_plus_phase(frame) and "act_m" in frame.units else "act"
    guesses = [frame.values(name, variable) for name in layers]
    counts = isinstance(judge, Errors | WrongWinner)
    forgiving = [
        is_right
        for name, (needs, is_right) in (lenient or {}).items()
        if needs <= frame.given and spec.statistics[name].where.items() <= labels.items()
        if not counts or name == spec.training.criterion
    ]
    if forgiving:
        trial = partial(frame.values, variable=variable), partial(pattern_of, frame)
        right = forgiving[0](*trial, {NAME: frame.event, **labels})
    elif isinstance(judge, WrongWinner):
        right = all(
            pattern_of(frame, judge.against or name)[guess.argmax()] >= HALFWAY
            and guess.max() >= judge.least
            for name, guess in zip(layers, guesses, strict=True)
        )
    else:
        wanted = np.concatenate([pattern_of(frame, name) for name in layers])
        misses = abs(np.concatenate(guesses) - wanted)
        tolerance = judge.tolerance if judge and (counts or judge.tolerance) else None
        if tolerance is None and not np.isin(wanted, (-1, 0, 1)).all():
            return Verdict(None, f"off by {number(float(misses.max()), 2)}")
        off = int((~(misses < (HALFWAY if tolerance is None else tolerance)) & (misses != 0)).sum())
        # Such a statistic may forgive a few units, though none calls this trial right or wrong.
        if (
            off
            and not counts
            and any(isinstance(s, Naming | Recall) for s in spec.statistics.values())
        ):
            return Verdict(None, f"{off} unit{'s' * (off > 1)} off")
        right = not off
    return Verdict(bool(right), "right" if right else "wrong")


def pattern_of(frame: Frame, layer: str) -> Floats:
    """What the event gives a layer."""
    taught = frame.layout.layers[layer].role == "target" and "targ" in frame.units
    return frame.values(layer, "targ" if taught else "act")
