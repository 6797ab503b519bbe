"""Classical conditioning: stimuli and a reward, tick by tick. An episode is an epoch."""

from functools import lru_cache
from typing import Literal

import numpy as np

from plusphase.elementary import exp
from plusphase.environments.events import Events, Scene, Source
from plusphase.errors import PlusphaseError, choose
from plusphase.network.layout import Layout
from plusphase.project.params import Params, param
from plusphase.project.plugins import Environment

Timing = tuple[int, int, bool]
"""In one episode: the first and last tick, and whether it really comes."""


class Stimulus(Params):
    onset: int = param(..., "Its first tick, counted from 0.", 0, 999)
    offset: int | None = param(None, "Its last tick; on auto, it lasts one tick.", 0, 999)
    probability: float = param(1.0, "The chance that it comes in an episode.", 0, 1)
    jitter: int = param(0, "It comes up to this many ticks early or late.", 0, 999)
    size: float = param(1.0, "Its strength.", -10, 10)

    def timing(self, allowed: bool, chance: float, shift: float) -> Timing:
        """Its timing, given two uniform draws."""
        moved = int(shift * (2 * self.jitter + 1)) - self.jitter
        last = max(self.offset or 0, self.onset)
        return self.onset + moved, last + moved, allowed and chance < self.probability


class Stage(Params):
    epochs: int = param(..., "Its length in episodes. The last stage goes on.", 0, 100_000_000)
    without: list[str] = param([], "The stimuli, or the reward, that it leaves out.")


class Conditioning(Environment):
    """The input is a complete serial compound: a row for each stimulus, a column for each tick."""

    order: Literal["sequential"] = param("sequential", "Ticks come in order.")
    stimuli: dict[str, Stimulus] = param(
        ..., "The stimuli, from the bottom row up, and the reward."
    )
    reward: str = param("US", "Which of them is the reward, which goes to the target layer.")
    blur: float = param(0.0, "The sd, in ticks, over which neighbouring ticks share units.", 0, 10)
    stages: dict[str, Stage] = param({}, "The stages of the experiment, in order.")

    def stage_at(self, epoch: int) -> str:
        name = ""
        for name, stage in self.stages.items():  # noqa: B007
            if (epoch := epoch - stage.epochs) <= 0:
                break
        return name

    def source(self, scene: Scene) -> Source:
        layout, reward = scene.layout, choose("stimulus", self.reward, self.stimuli)
        inputs, targets = layout.named("input"), layout.named("target")
        if len(inputs) != 1 or len(targets) != 1:
            raise PlusphaseError("conditioning needs one input layer and one target layer.")
        ticks, rows = layout.layers[inputs[0]].size
        if rows != len(self.stimuli) - 1 or ticks > 1000:
            raise PlusphaseError(
                f"{inputs[0]} should have a row for each of the {len(self.stimuli) - 1} stimuli, "
                "and a column for each of up to 1,000 ticks."
            )
        for name, stimulus in self.stimuli.items():
            if stimulus.onset >= ticks:
                raise PlusphaseError(f"stimuli.{name}.onset: the last tick is {ticks - 1}.")
        absent = {
            name: {choose("stimulus", each, self.stimuli) for each in stage.without}
            for name, stage in self.stages.items()
        }

        @lru_cache(maxsize=16)
        def episode(stage: str, timings: tuple[Timing, ...]) -> Events:
            return self._episode(
                layout, reward, stage, dict(zip(self.stimuli, timings, strict=True))
            )

        def events(epoch: int, rng: np.random.Generator) -> Events:
            stage, draws = self.stage_at(epoch), rng.random((len(self.stimuli), 2)).tolist()
            timings = (
                stimulus.timing(name not in absent.get(stage, ()), *pair)
                for (name, stimulus), pair in zip(self.stimuli.items(), draws, strict=True)
            )
            return episode(stage, tuple(timings))

        return events

    def _episode(
        self, layout: Layout, reward: str, stage: str, timings: dict[str, Timing]
    ) -> Events:
        (source,), (target,) = layout.named("input"), layout.named("target")
        tick = np.arange(layout.layers[source].size[0])
        code = exp(-0.5 * ((tick[:, None] - tick) / max(self.blur, 0.01)) ** 2).round(6)
        # Of length 1, so that a learning rate means the same at any blur.
        code /= np.linalg.norm(code, axis=1, keepdims=True)
        strength, labels = {}, {"tick": [str(t) for t in tick], "stage": [stage] * len(tick)}
        for name, (first, last, comes) in timings.items():
            on = (tick >= first) & (tick <= last) & comes
            strength[name] = on * self.stimuli[name].size
            # The reward's onset is marked even if nothing comes: its omission is an event too.
            due = (tick == first) & (comes or name == reward)
            labels[name] = np.where(due, "onset", np.where(on, "on", "off")).tolist()
        names = [" ".join([f"t={t}", *(n for n in strength if strength[n][t])]) for t in tick]
        rows = [strength[name][:, None] * code for name in strength if name != reward]
        patterns = {source: np.hstack(rows), target: strength[reward]}
        return Events.of(layout, names, patterns, labels, tick == 0)
