"""Performance against the share of a layer or a projection that is lesioned.

It needs a statistic.
"""

import numpy as np

from plusphase.analysis.damage import Damage, damage_curve
from plusphase.errors import choose
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Band, Line
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.options import TestedStatistic

DRAWS_WHILE_TRAINING = 2


class DamageOptions(TestedStatistic):
    part: str | None = param(None, "The layer or projection to lesion; by default, a projection.")
    draws: int = param(10, "Random lesions of each size.", 1, 1000)


class DamageView(CanvasView[PlotCanvas]):
    Options = DamageOptions
    options: DamageOptions
    result: Damage | None

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(PlotCanvas())
        self.parts, self.statistics = self.add_choosers("What is lesioned", "What is measured")
        known = _parts(session.snapshot)
        self.parts.offer(known, self.look_up(self.options.part, lambda n: choose("part", n, known)))

    def refresh(self, snapshot: Snapshot) -> None:
        options = self.options
        part = self.parts.offer(_parts(snapshot))
        statistic = self.statistics.offer(snapshot.project.spec.statistics, options.statistic)
        draws = range(
            min(options.draws, DRAWS_WHILE_TRAINING) if snapshot.running else options.draws
        )
        self.session.ask(
            self,
            lambda sim: damage_curve(sim, part, statistic, options.environment, draws),
            about=(snapshot.weights_version, part, statistic, draws),
        )
        self.canvas.set_plots(self._plot(snapshot))

    def _plot(self, snapshot: Snapshot) -> Plot:
        if (damage := self.result) is None:
            return Plot(Axis("% lesioned", 0, 100), Axis(self.statistics.chosen), hint=self.hint)
        percent, values, color = 100 * damage.shares, damage.values, self.theme.series(0).color
        what = "units silenced" if damage.part in snapshot.layout.layers else "connections cut"
        spread, mean = f"range of {len(values)} lesions", f"mean on {damage.environment}"
        marks = (
            Band(percent, values.min(axis=0), values.max(axis=0), color=color, name=spread),
            Line(percent, values.mean(axis=0), color=color, marker="o", name=mean),
        )
        across = Axis(f"% of {what}", 0, 100, bounded=True)
        statistic = snapshot.project.spec.statistics.get(damage.statistic)
        title = statistic.heading() if statistic else ""
        return Plot(across, Axis(damage.statistic, from_zero=True), marks, title)

    def provenance(self) -> dict[str, object]:
        made = super().provenance()
        if self.session.snapshot.weights.lesioned:
            made["outcome"] = "the curve starts from this network without its lesions"
        return made

    def tabulate(self, damage: Damage) -> Log:
        draw, share = np.indices(damage.values.shape).reshape(2, -1)
        return Log(
            {
                "lesioned part": np.full(len(draw), damage.part, object),
                "lesion draw": draw,
                "lesioned share": damage.shares[share],
                damage.statistic: damage.values.ravel(),
            }
        )


def _parts(snapshot: Snapshot) -> list[str]:
    return [*snapshot.layout.projections, *snapshot.layout.layers]
