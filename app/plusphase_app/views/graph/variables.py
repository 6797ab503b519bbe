"""The curves of a trace: what each reads from a frame, and how past trials are read again."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from plusphase.arrays import Doubles, Floats
from plusphase.errors import PlusphaseError, choose
from plusphase.network.frame import Frame
from plusphase.network.unit_names import unit_name
from plusphase.project.params import Params, param
from plusphase.simulation.simulation import Simulation
from plusphase_app.session.history import History
from plusphase_app.views.network.guess import OF_THE_PHASES, so_far

MOST_EPOCHS = 250
MOST_TRIALS = 400


class Curve(Params):
    variable: str = param("act", "A variable of the units.")
    layer: str | None = param(None, "The layer; by default, the whole network.", refers="layers")
    unit: int | str | None = param(None, "A unit's number or name; by default, all the layer's.")
    pool: int | None = param(None, "The number of the one pool to take of the layer.", 0)
    total: Literal["mean", "sum", "max", "min"] = param("mean", "How several units make one value.")
    name: str = param("", "The words at the curve's end.")
    color: str = param("", "Its colour, by name, such as red.")
    panel: str = param("", "Curves with other words here get a plot of their own, under them.")
    axis: list[float] = param(
        [], "Values that its plot's axis always takes in, so that it holds still between trials."
    )
    level: str = param("", "A parameter to draw as a dashed line, such as `xcal.threshold`.")

    def unit_in(self, frame: Frame) -> int | None:
        if self.unit is None or self.layer is None:
            return None
        layers = frame.layout.layers
        return layers[choose("layer", self.layer, layers)].unit_number(self.unit)

    def source(self, frame: Frame) -> str:
        """Whose variable it is, such as "Hidden 3"."""
        if self.layer is None or (unit := self.unit_in(frame)) is None:
            pool = "" if self.pool is None else f" pool {self.pool}"
            return self.layer + pool if self.layer else "the network"
        return unit_name(frame.layout, choose("layer", self.layer, frame.layout.layers), unit)

    def reader(self, like: Frame) -> Callable[[Frame], float]:
        """A function for frames like this one. It refuses a name that they lack."""
        name, layout = choose("variable", self.variable, like.units), like.layout
        spans = [layout.span(self.layer)] if self.layer else layout.spans.values()
        places = np.concatenate([np.arange(span.start, span.stop) for span in spans])

        def values(frame: Frame) -> Floats:
            return (so_far(frame) if name in OF_THE_PHASES else frame).units[name]

        if (unit := self.unit_in(like)) is not None:
            return lambda frame: float(values(frame)[places[unit]])
        if self.layer and self.pool is not None:
            places = places[layout.units_of_pool(self.layer, self.pool)]
        total = getattr(np.ndarray, self.total)
        return lambda frame: float(total(values(frame)[places]))

    def fits(self, frame: Frame) -> bool:
        try:
            self.reader(frame)
        except PlusphaseError:
            return False
        return True


class Sample(NamedTuple):
    values: Doubles
    """One for each curve."""
    cycles: int
    """The run's cycles at its end."""


class Replay:
    """Reads past trials by training a copy again, with the changes that were made on the way.

    `act` is read before any target is clamped, and other variables at the trial's end.
    """

    def __init__(self, history: History, curves: Sequence[Curve]) -> None:
        self._checkpoints = history.checkpoints
        self._base = self._checkpoints[0].sim
        self._sim = self._base.fork()
        frame = self._sim.frame()
        self._readers = [(each.reader(frame), each.variable.casefold() == "act") for each in curves]

    def _jump(self, fits: Callable[[Simulation, bool], bool]) -> Simulation:
        found = (sim for sim, is_change in reversed(self._checkpoints) if fits(sim, is_change))
        if (base := next(found, self._base)) is not self._base and base.trials >= self._sim.trials:
            self._base, self._sim = base, base.fork()
        return self._sim

    def trial(self, number: int) -> Sample | None:
        """Numbers count from 1, and must rise from call to call."""
        sim = self._jump(lambda each, is_change: each.trials < number - (not is_change))
        if sim.run_trials(number - 1 - sim.trials).trials >= number or sim.done:
            return None
        guess = None
        while sim.trials < number and not sim.done:
            last = sim.step("phase").frame()
            if guess is None or last.phase not in sim.network.plus_phases:
                guess = last
        values = [read(guess if early and guess else last) for read, early in self._readers]
        return Sample(np.array(values), sim.cycles)

    def epoch(self, number: int) -> Sample | None:
        """The mean over the epoch's trials."""
        sim = self._jump(lambda each, _: each.epoch < number - 1)
        while sim.epoch < number - 1 and not sim.done:
            sim.step("epoch")
        trials: list[Doubles] = []
        while self._sim.epoch < number and (sample := self.trial(self._sim.trials + 1)):
            trials.append(sample.values)
        return Sample(np.mean(trials, axis=0), self._sim.cycles) if trials else None

    def samples(self, by: str, numbers: Sequence[int]) -> Iterator[tuple[int, Sample | None]]:
        return ((each, self.epoch(each) if by == "epoch" else self.trial(each)) for each in numbers)


def sampled(by: str, count: int) -> range:
    """The latest trials, or evenly spaced epochs. Most stay the same as `count` grows."""
    if by == "trial":
        return range(max(count - MOST_TRIALS, 0) + 1, count + 1)
    return range(1, count + 1, 2 ** (max(count - 1, 0) // MOST_EPOCHS).bit_length())
