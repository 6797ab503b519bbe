"""A statistic by trial and epoch, as a picture in which a peak can be seen to move."""

import numpy as np

from plusphase.simulation.log import Log
from plusphase_app.painting.colors import ColorScale
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Picture
from plusphase_app.plotting.plot import Plot
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.graph.episodes import EpisodeView, Trials
from plusphase_app.views.graph.figure import epoch_axis

FIRST_FEW = 10


class HeatMapView(EpisodeView):
    def plot(self, trials: Trials, snapshot: Snapshot, x: Axis) -> Plot:
        first, last = trials.epoch[[0, -1]].tolist() if len(trials.epoch) else (1, 1)
        length = int(trials.tick.max(initial=0)) + 1
        values = np.full((last - first + 1, length), np.nan, np.float32)
        values[trials.epoch - first, trials.tick] = trials.values
        picture = Picture(
            (-0.5, length - 0.5),
            (first - 0.5, last + 0.5),
            values,
            ColorScale.around(trials.values, high=1),
            label=trials.statistic,
        )
        top = max(epoch_axis([snapshot.project], [snapshot.epoch_log]).high or 0, last)
        if last < FIRST_FEW and not snapshot.running:  # or stepped epochs would be hairlines
            top = min(top, FIRST_FEW)
        y = Axis(self.options.epoch_label, first - 0.5, top + 0.5, whole=True)
        return Plot(x, y, [picture], hint="" if len(trials.epoch) else "Press Run.")

    def table(self) -> Log:
        return self.logged(last_only=False)
