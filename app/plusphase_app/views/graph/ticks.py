"""A statistic over the trials of the current epoch, such as td over an episode's ticks."""

import math
from dataclasses import replace

import numpy as np

from plusphase.arrays import Flags
from plusphase.simulation.log import Log
from plusphase_app.painting.colors import ColorScale
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Band, Line, Mark, Rule
from plusphase_app.plotting.plot import Plot
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.graph.episodes import EpisodeView, Trials

MOST_STRIPS = 4
STRIP = 0.08
"""A strip's height, as a share of the statistic's range."""


class TicksView(EpisodeView):
    def plot(self, trials: Trials, snapshot: Snapshot, x: Axis) -> Plot:
        name = trials.statistic
        if not len(trials.values):
            return Plot(x, Axis(name, 0, 1), hint="Press Step or Run.")
        epoch, noun = int(trials.epoch[-1]), self.options.epoch_label
        now, before = trials.epoch == epoch, trials.epoch == epoch - 1
        # A dip of a rounding error gets no room.
        high = ColorScale.around(max(trials.values.max(), 0), high=1).high
        dip = trials.values.min()
        low = ColorScale.around(dip).low if dip < -0.02 * high else 0
        height = STRIP * (high - low)
        strips = self._strips(trials, now, low, height, snapshot)
        marks = [
            Line(trials.tick[before], trials.values[before], strength=0.25),
            Line(trials.tick[now], trials.values[now], marker="o"),
            *strips,
        ]
        if low < 0:
            marks.insert(0, Rule(math.nan, 0))
        floor = low - height * (len({mark.name for mark in strips}) + 1)
        x = replace(x, label=f"{x.label} of {noun} {epoch}")
        return Plot(x, Axis(name, floor, high), marks)

    def _strips(
        self, trials: Trials, now: Flags, top: float, height: float, snapshot: Snapshot
    ) -> list[Mark]:
        """A strip for each word after the first in the events' names, as CS in "t=3 CS"."""
        words = [name.split()[1:] for name in trials.names[now].tolist()]
        # Those of the whole run, so that the legend and the axis hold still.
        known = sorted({word for name in set(trials.names.tolist()) for word in name.split()[1:]})
        # A stimulus has the colour of the statistic that is taken at it.
        colors = {
            word: s.color for s in snapshot.project.spec.statistics.values() for word in s.where
        }
        strips: list[Mark] = []
        for place, word in enumerate(known if len(known) <= MOST_STRIPS else ()):
            edges = np.flatnonzero(np.diff([0, *(word in each for each in words), 0])) - 0.5
            y = np.full(2, top - height * (place + 0.7))
            color = self.theme.series(place, colors.get(word, "")).color
            strips += [Band([], [], [], color=color, name=word, strength=1)] + [
                Band(span, y - 0.8 * height, y, color=color, name=word, strength=1)
                for span in edges.reshape(-1, 2)
            ]
        return strips

    def table(self) -> Log:
        return self.logged(last_only=True)
