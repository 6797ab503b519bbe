"""A statistic's mean at each step of a sequence, such as the error in predicting the next item.

It needs a statistic. Events that form no sequences count as one.
"""

import numpy as np

from plusphase.analysis.steps import Steps, mean_by_step
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase_app.painting.strokes import DASHED
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Line, Mark
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.options import TestedStatistic, one_of


class StepsOptions(TestedStatistic):
    chance: float | None = param(None, "The level that guessing reaches, drawn as a line.")


class StepsView(CanvasView[PlotCanvas]):
    Options = StepsOptions
    options: StepsOptions
    result: Steps | None

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(PlotCanvas())

    def refresh(self, snapshot: Snapshot) -> None:
        options = self.options
        name = one_of("statistic", options.statistic, list(snapshot.project.spec.statistics))
        self.session.ask(
            self,
            lambda sim: mean_by_step(sim, name, options.environment),
            about=snapshot.weights_version,
        )
        if self.result is None:
            self.canvas.set_plots(Plot(Axis("step"), Axis(name), hint=self.hint))
            return
        means, color = self.result.means, self.theme.series(0).color
        marks: list[Mark] = [Line(np.arange(len(means)) + 1, means, color=color, marker="o")]
        if options.chance is not None:
            level = (0.5, len(means) + 0.5), (options.chance, options.chance)
            marks.insert(0, Line(*level, dash=DASHED, width=0.5, strength=0.7, name="guessing"))
        across = Axis("step in the sequence", 0.5, len(means) + 0.5, whole=True)
        counts = sorted(set(self.result.counts.tolist()) - {0})
        span = f"{counts[0]:,} to " * (len(counts) > 1) + f"{counts[-1]:,}" if counts else "no"
        title = snapshot.project.spec.statistics[name].heading()
        up, note = (
            Axis(from_zero=True, quantities=(name,)),
            f"{name} · mean of {span} event{'s' * (span != '1')} at each step",
        )
        self.canvas.set_plots(Plot(across, up, marks, title, note=note))

    def table(self) -> Log | None:
        if (steps := self.result) is None:
            return None
        numbers = np.arange(len(steps.means)) + 1
        return Log(
            {"step": numbers, "events": steps.counts, f"mean {steps.statistic}": steps.means}
        )
