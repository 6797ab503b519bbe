"""A saved log, ours or emergent's, laid over the graph."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from plusphase.arrays import Doubles
from plusphase.errors import PlusphaseError
from plusphase.files.disk import read_file
from plusphase_app.painting.scales import extent
from plusphase_app.plotting.marks import Line
from plusphase_app.plotting.plot import Plot
from plusphase_app.theme import Theme
from plusphase_app.views.graph.figure import most_faint_runs

COUNTERS = ("epoch", "run", "batch", "seed", "trial")


def _plain(name: str) -> str:
    """cnt_err, CntErr and #cnt err are one name."""
    return re.sub(r"[\W_]", "", name).casefold()


@dataclass(frozen=True, eq=False)
class OldLog:
    name: str
    epochs: Doubles
    columns: dict[str, Doubles]

    @classmethod
    def read(cls, path: Path) -> "OldLog":
        from plusphase.files.tables.reading import read_log

        table = read_log(read_file(path), path.name)
        columns = {name: each for name, each in table.items() if _plain(name) not in COUNTERS}
        if not columns:
            raise PlusphaseError(f"{path.name}: it has counters, but no statistic to draw.")
        rows = np.arange(1.0, len(next(iter(columns.values()))) + 1)
        epochs = next((each for name, each in table.items() if _plain(name) == "epoch"), rows)
        return cls(path.name, epochs, columns)

    def matching(self, statistics: Sequence[str]) -> list[str]:
        wanted = set(map(_plain, statistics))
        return [name for name in self.columns if _plain(name) in wanted]

    def laid_over(self, plots: Sequence[Plot], columns: Sequence[str], theme: Theme) -> list[Plot]:
        """Each column goes on the plot of the statistic of that name, or else on the first."""
        result = list(plots)
        starts = np.flatnonzero(np.diff(self.epochs) < 0) + 1
        for count, column in enumerate(columns):
            shown = [map(_plain, plot.y.quantities) for plot in plots]
            place = next((i for i, names in enumerate(shown) if _plain(column) in names), 0)
            color = theme.color(("purple", "orange", "cyan", "grey")[count % 4])
            runs = zip(
                np.split(self.epochs, starts), np.split(self.columns[column], starts), strict=True
            )
            lines = [
                Line(x, y, color=color, name=f"{column} (old)", dash=(8, 3), width=0.75)
                for x, y in list(runs)[: most_faint_runs(len(columns))]
            ]
            result[place] = replace(result[place], marks=[*result[place].marks, *lines])
        x = result[0].x
        if (last := extent([self.epochs])[1]) > (x.high or 0):
            result[0] = replace(result[0], x=replace(x, high=last))
        return result
