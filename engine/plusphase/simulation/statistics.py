"""The statistics that a project can declare."""

from typing import Any, Literal

import numpy as np

from plusphase.arrays import LANES, Floats, Ints, padded
from plusphase.compiled.jit import kernel
from plusphase.compiled.simd import bits, largest, load, lowest_bit, maximum, total, vector, where
from plusphase.elementary import log
from plusphase.errors import PlusphaseError, choose
from plusphase.network.base import Network
from plusphase.network.kernel_steps import lanes_within
from plusphase.network.layout import PATTERNED
from plusphase.project.params import param
from plusphase.project.plugins import Scorer, Statistic
from plusphase.simulation.outcome import Outcome


@kernel
def _compare(
    answers: Floats,
    patterns: Floats,
    order: Ints,
    firsts: Ints,
    tolerance: float,
    count: bool,
    scores: Floats,
) -> None:
    for trial in range(len(order)):
        squares, missed = vector(0), 0
        for unit in firsts:
            target = load(patterns, order[trial] * patterns.shape[1] + unit)
            miss = abs(target - load(answers, trial * answers.shape[1] + unit))
            # Written so that an answer that is not a number counts as a miss.
            counted = ~((miss < tolerance) | (miss == 0))
            squares += where(counted, miss * miss, 0)
            missed |= bits(counted)
        scores[trial] = np.float32(missed != 0) if count else total(squares)


class OnTargets(Statistic):
    """A statistic that compares answers with targets."""

    layer: str | None = param(
        None, "The layer to score; by default, every target.", refers="layers"
    )

    def reads(self, network: Network[Any]) -> list[str]:
        if self.layer is not None:
            return [choose("layer with patterns", self.layer, network.layout.named(*PATTERNED))]
        if targets := network.layout.named("target"):
            return targets
        raise PlusphaseError('this compares answers with targets, but no layer has role "target".')

    def needs(self, network: Network[Any]) -> list[str]:
        return self.reads(network)


class SquaredError(OnTargets):
    """The sum of (target − answer)² over the units that miss."""

    tolerance: float = param(0.5, "A unit misses if it is at least this far from its target.", 0)

    def quantity(self) -> str:
        return "squared error"

    def scorer(self, network: Network[Any], count: bool = False) -> Scorer:
        spans = [network.layout.spans[layer] for layer in self.reads(network)]
        firsts = np.concatenate([np.arange(s.start, padded(s.stop), LANES) for s in spans])
        tolerance = self.tolerance

        def score(outcome: Outcome) -> Floats:
            trials, scores = outcome.trials, np.empty(len(outcome.order), np.float32)
            _compare(
                trials.answers, trials.patterns, trials.order, firsts, tolerance, count, scores
            )
            return scores

        return score


class Errors(SquaredError):
    """1 for a trial on which any unit misses."""

    def quantity(self) -> str:
        return "events wrong"

    def scorer(self, network: Network[Any], count: bool = True) -> Scorer:
        return super().scorer(network, count)


class CrossEntropy(OnTargets):
    """The surprise at the target in nats, with activity read as probabilities."""

    form: Literal["units", "distribution"] = param(
        "units",
        "Each unit is a yes or no: −Σ t·ln a + (1 − t)·ln(1 − a). Or a layer is one choice: "
        "−Σ t·ln(a/Σa).",
    )
    least: float = param(1e-6, "Probabilities are kept this far from 0 and 1.", 1e-15, 0.5)

    def scorer(self, network: Network[Any]) -> Scorer:
        layers = self.reads(network)

        def score(outcome: Outcome) -> Floats:
            surprise = np.zeros(len(outcome.order))
            for layer in layers:
                act, target = outcome.act(layer).astype(np.float64), outcome.pattern(layer)
                failed = np.isnan(act).any(axis=1)
                act = np.clip(np.nan_to_num(act), self.least, 1 - self.least)
                if self.form == "units":
                    surprise -= (target * log(act) + (1 - target) * log(1 - act)).sum(axis=1)
                else:
                    surprise -= (target * log(act / act.sum(axis=1, keepdims=True))).sum(axis=1)
                surprise[failed] = np.nan
            return surprise.astype(np.float32)

        return score


@kernel
def _mark_wrong_winners(
    answers: Floats,
    start: int,
    units: Ints,
    patterns: Floats,
    keys: Ints,
    order: Ints,
    least: np.float32,
    wrong: Floats,
) -> None:
    """The first of equals wins. An answer that holds a NaN is wrong.

    `units` are the units that stand at the layer's places, from `start` on.
    """
    count = len(units)
    for trial in range(len(order)):
        first, peaks, broken = trial * answers.shape[1] + start, vector(-np.inf), 0
        for place in range(0, count, LANES):
            act = where(lanes_within(place, 0, count), load(answers, first + place), -np.inf)
            peaks, broken = maximum(peaks, act), broken | bits(~(act == act))
        best, winner = largest(peaks), count - 1
        for place in range(0, count, LANES):
            equals = bits((load(answers, first + place) == best) & lanes_within(place, 0, count))
            while equals:
                winner = min(winner, units[np.uint64(place + lowest_bit(equals))])
                equals &= equals - 1
        target = patterns[np.uint64(order[trial]), np.uint64(keys[np.uint64(winner)])]
        wrong[trial] = max(wrong[trial], not ((broken == 0) & (best >= least) & (target >= 0.5)))


class WrongWinner(OnTargets):
    """1 for a trial whose most active unit is not among those that are on in the target."""

    against: str | None = param(
        None, "The layer whose pattern shows the right answers, if not its own.", refers="layers"
    )
    least: float = param(0.0, "A winner less active than this counts as wrong.")

    def quantity(self) -> str:
        return "wrong winners"

    def reads(self, network: Network[Any]) -> list[str]:
        if self.against and self.layer:  # which then needs no patterns of its own
            return [choose("layer", self.layer, network.layout.layers)]
        return super().reads(network)

    def needs(self, network: Network[Any]) -> list[str]:
        return [self.against] if self.against else self.reads(network)

    def scorer(self, network: Network[Any]) -> Scorer:
        if self.against:
            choose("layer with patterns", self.against, network.layout.named(*PATTERNED))
        pairs = [(layer, self.against or layer) for layer in self.reads(network)]
        for layer, against in pairs:
            if network.layout.layers[layer].count != network.layout.layers[against].count:
                raise PlusphaseError(f"{layer} and {against} should have as many units.")

        layout = network.layout
        places = [
            (layout.span(layer).start, np.argsort(layout.places(layer)), layout.places(against))
            for layer, against in pairs
        ]
        least = np.float32(self.least)

        def score(outcome: Outcome) -> Floats:
            trials, wrong = outcome.trials, np.zeros(len(outcome.order), np.float32)
            for start, units, keys in places:
                _mark_wrong_winners(
                    trials.answers, start, units, trials.patterns, keys, trials.order, least, wrong
                )
            return wrong

        return score


class OnLayer(Statistic):
    """A statistic of one layer's activity."""

    layer: str = param(..., "The layer to look at.", refers="layers")

    def reads(self, network: Network[Any]) -> list[str]:
        return [choose("layer", self.layer, network.layout.layers)]


@kernel
def _unique(answers: Floats, start: int, stop: int, tolerance: float, scores: Floats) -> None:
    width = answers.shape[1]
    for trial in range(len(answers)):
        scores[trial] = 1
        for other in range(len(answers)):
            differs = other == trial
            for unit in range(start, stop, LANES):
                apart = load(answers, trial * width + unit) - load(answers, other * width + unit)
                differs |= bits(abs(apart) >= tolerance) != 0
            if not differs:
                scores[trial] = 0
                break


class UniquePatterns(OnLayer):
    """1 for a trial whose pattern on the layer differs from every other trial's."""

    tolerance: float = param(0.5, "Patterns differ if some unit does by at least this.", 1e-6)

    def quantity(self) -> str:
        return f"unique patterns on {self.layer}"

    def scorer(self, network: Network[Any]) -> Scorer:
        span = network.layout.spans[self.layer]

        def score(outcome: Outcome) -> Floats:
            scores = np.empty(len(outcome.order), np.float32)
            _unique(outcome.trials.answers, span.start, span.stop, self.tolerance, scores)
            return scores

        return score


class Overlap(OnLayer):
    """The mean cosine between a trial's pattern on the layer and those of the other trials."""

    def quantity(self) -> str:
        return f"overlap on {self.layer}"

    def scorer(self, network: Network[Any]) -> Scorer:
        def score(outcome: Outcome) -> Floats:
            acts = outcome.act(self.layer).astype(float)
            unit = acts / np.maximum(np.sqrt((acts * acts).sum(axis=1, keepdims=True)), 1e-30)
            others = (unit.sum(axis=0) - unit) / max(len(unit) - 1, 1)
            return np.asarray((unit * others).sum(axis=1), np.float32)

        return score


class Activity(OnLayer):
    """The mean activity of a layer or a pool, or one unit's. Another variable may stand for it."""

    unit: str | None = param(None, "The one unit to take, by name or number; by default, all.")
    pool: int | None = param(None, "The number of the one pool to take, if no unit is given.", 0)
    variable: str | None = param(None, "A variable to take at the trial's end instead.")
    largest: bool = param(False, "Take the largest of the units, in place of their mean.")

    def quantity(self) -> str:
        part = self.unit or ("" if self.pool is None else f"pool {self.pool}")
        what = "largest " * self.largest + (self.variable or "activity")
        return f"{what} of {self.layer} {part}".strip()

    def variables(self) -> list[str]:
        return [self.variable] if self.variable else []

    def scorer(self, network: Network[Any]) -> Scorer:
        (layer,), layout = self.reads(network), network.layout
        units: slice | Ints = slice(None)
        if self.unit is not None:
            units = np.array([layout.layers[layer].unit_number(self.unit)])
        elif self.pool is not None:
            units = layout.units_of_pool(layer, self.pool)

        def score(outcome: Outcome) -> Floats:
            values = outcome.values(layer, self.variable) if self.variable else outcome.act(layer)
            totals: Floats = (np.max if self.largest else np.mean)(values[:, units], axis=1)
            return totals

        return score


class Count(Statistic):
    """1 for a trial whose event has some labels, as an environment that responds gives them."""

    of: dict[str, str] = param(..., "The labels, and the value that each must have.")

    def needed_labels(self) -> list[str]:
        return list(self.of)

    def scorer(self, network: Network[Any]) -> Scorer:
        return lambda outcome: outcome.events.labelled(self.of)[outcome.order].astype(np.float32)


class Measure(Statistic):
    """A number that the algorithm gives for each trial, such as the cycles taken to settle."""

    measure: str = param(..., "Which of the algorithm's measures to take.")

    def quantity(self) -> str:
        return self.measure.replace("_", " ")

    def scorer(self, network: Network[Any]) -> Scorer:
        column = network.measures.index(choose("measure", self.measure, network.measures))
        return lambda outcome: outcome.trials.measures[:, column].copy()
