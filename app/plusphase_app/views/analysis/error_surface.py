"""The error over two chosen weights as a contour map, with the path that learning took.

It needs two weights and a statistic.
"""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from plusphase.analysis.error_surface import (
    Surface,
    WeightAddress,
    error_surface,
    weight_addresses,
    weight_named,
)
from plusphase.arrays import Doubles
from plusphase.errors import PlusphaseError
from plusphase.network.wiring import Wiring
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import draw_pixels
from plusphase_app.painting.text import number
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Line, Mark, Paper, Picture, Points
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.session.history import WeightPath
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.theme.theme import Pixels, Theme
from plusphase_app.views.base import Offer
from plusphase_app.views.canvas_view import CanvasView

SIDE, BANDS = 360, 20
MOST_DRAWN = 300


class SurfaceOptions(Params):
    statistic: str | None = param(
        None, "The height; by default, the criterion or the first.", refers="statistics"
    )
    across: str | None = param(None, 'A weight, such as "x1 -> h1" or "bias -> Hidden[0]".')
    up: str | None = param(None, "Another weight.")
    reach: float = param(
        8.0, "The axes reach this far from zero, or as far as the path.", 0.01, 1e6
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Contours(Picture):
    colors: Pixels

    def draw(self, painter: QPainter, paper: Paper) -> None:
        draw_pixels(painter, self.grid(paper).rect, self.colors)


@dataclass(frozen=True, eq=False)
class SurfaceAndPath:
    names: tuple[str, str]
    surface: Surface
    contours: Contours
    path: Doubles
    """[point, 2], ending at the weights on show."""
    whole: bool


def smoothed(heights: Doubles) -> Doubles:
    """SIDE by SIDE values through these, by Catmull and Rom's cubic."""
    count = len(heights)
    gap = abs(np.subtract.outer(np.linspace(0, count - 1, SIDE), np.arange(count)))
    near, far = (1.5 * gap - 2.5) * gap**2 + 1, ((2.5 - 0.5 * gap) * gap - 4) * gap + 2
    shares = np.where(gap < 1, near, np.where(gap < 2, far, 0))
    shares /= shares.sum(axis=1, keepdims=True)
    # einsum, because a matrix product would wake BLAS's threads, which then spin.
    rows = np.einsum("ij,jk->ik", shares, heights)
    smooth: Doubles = np.einsum("ik,kl->il", rows, shares.T.copy())
    return smooth.clip(heights.min(), heights.max())


def contours(surface: Surface, statistic: str, theme: Theme) -> Contours:
    finite = np.isfinite(surface.heights)
    heights = smoothed(np.where(finite, surface.heights, surface.heights[finite].max(initial=0)))
    scale = ColorScale.around(surface.heights)
    bands = ((heights - scale.low) * (BANDS / (scale.high - scale.low))).astype(np.uint8)
    levels = scale.low + (np.arange(BANDS + 1) + 0.5) * (scale.high - scale.low) / BANDS
    table = scale.pixels(levels, theme)
    edge = np.zeros(bands.shape, np.uint8)
    edge[1:, 1:] = (bands[1:, 1:] != bands[:-1, 1:]) | (bands[1:, 1:] != bands[1:, :-1])
    table = np.vstack((table, (table * (0.88, 0.88, 0.88, 1)).astype(np.uint8)))
    colors = table.take(bands + (BANDS + 1) * edge, axis=0)
    ends = surface.across[[0, -1]], surface.up[[0, -1]]
    return Contours(*ends, heights, scale, label=statistic, colors=colors)


class ErrorSurfaceView(CanvasView[PlotCanvas]):
    Options = SurfaceOptions
    options: SurfaceOptions
    result: SurfaceAndPath | None
    offers = (
        Offer("across", "Across", help="Choose the weight that runs across.", on_toolbar=False),
        Offer("up", "Up", help="Choose the weight that runs up.", on_toolbar=False),
    )

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(PlotCanvas(), self._press, self._move)
        self.boxes = self.add_choosers("The weight that runs across", "The weight that runs up")
        self._wiring: Wiring | None = None
        self._sites: dict[str, WeightAddress] = {}
        self._tracked: tuple[tuple[WeightAddress, WeightAddress], WeightPath] | None = None
        self._moving = False
        self.canvas.released.connect(lambda _: self.session.end_merge())

    def across(self, name: str = "") -> None:
        self._choose(0, name)

    def up(self, name: str = "") -> None:
        self._choose(1, name)

    def _choose(self, axis: int, name: str) -> None:
        self._list_weights(self.session.snapshot)
        box = self.boxes[axis]
        box.select(weight_named(name or box.chosen, self._sites))
        self.refresh_wanted.emit()

    def _list_weights(self, snapshot: Snapshot) -> None:
        if snapshot.weights.wiring is self._wiring:
            return
        self._sites = known = weight_addresses(snapshot.weights)
        if len(known) < 2 or not snapshot.project.spec.statistics:
            raise PlusphaseError("An error surface needs two weights and a statistic.")
        wanted = self.options.across, self.options.up
        for box, name, default in zip(self.boxes, wanted, known, strict=False):
            named = None if box.options else self.look_up(name, lambda n: weight_named(n, known))
            box.offer(known, named or default)
        self._wiring, self._tracked = snapshot.weights.wiring, None

    def _chosen(self) -> tuple[WeightAddress, WeightAddress]:
        return self._sites[self.boxes[0].chosen], self._sites[self.boxes[1].chosen]

    def refresh(self, snapshot: Snapshot) -> None:
        self._list_weights(snapshot)
        spec, theme, last = snapshot.project.spec, self.theme, self.result
        statistic = self.options.statistic or spec.training.criterion or next(iter(spec.statistics))
        names, pair = (self.boxes[0].chosen, self.boxes[1].chosen), self._chosen()
        if self._tracked is None or self._tracked[0] != pair:
            cells = [(site.projection is None, site.cell(snapshot.weights)[1]) for site in pair]
            fresh = WeightPath(
                lambda w: [(w.bias if bias else w.values).item(i) for bias, i in cells]
            )
            self._tracked = pair, fresh
        tracked, history, least = self._tracked[1], self.session.present.history, self.options.reach

        def look(sim: Simulation) -> SurfaceAndPath:
            points, whole = tracked.up_to(history, snapshot.epoch)
            path = np.array([*points, [site.read(sim.weights) for site in pair]])
            farthest = abs(path[np.isfinite(path)]).max(initial=0)
            reach = least * max(math.ceil(2.1 * farthest / least) / 2, 1)
            surface = error_surface(sim, *pair, statistic, reach)
            return SurfaceAndPath(names, surface, contours(surface, statistic, theme), path, whole)

        # A path that is not whole yet is asked for again.
        unfinished = last if last and not last.whole else None
        about = snapshot.weights_version, pair, theme, unfinished
        self.session.ask(self, look, about=about, share=0.5)
        self._show(last, names, [site.read(snapshot.weights) for site in pair])

    def _show(
        self, result: SurfaceAndPath | None, names: tuple[str, str], now: list[float]
    ) -> None:
        if result is None:
            self.canvas.set_plots(Plot(hint=self.hint))
            return
        theme, surface, path = self.theme, result.surface, result.path
        if result.names == names:
            path = np.vstack((path, now))  # the weights move faster than their surface is found
        drawn = np.vstack((path[:: len(path) // MOST_DRAWN + 1], path[-1:]))
        marks: list[Mark] = [
            result.contours,
            Line(*drawn.T, color=theme.surface, width=2.2),
            Line(*drawn.T, color=theme.text),
            Points(*path[:1].T, color=theme.text, name="start", marker="s"),
            Points(*path[-1:].T, color=theme.color("blue"), name="now", size=1.6),
        ]
        across = Axis(result.names[0], surface.across[0], surface.across[-1], bounded=True)
        up = Axis(result.names[1], surface.up[0], surface.up[-1], bounded=True)
        title = f"{result.contours.label} = {number(surface.here)}"
        self.canvas.set_plots(Plot(across, up, marks, title, square=True, editable=True))

    def _press(self, point: QPointF) -> None:
        paper = self.canvas.paper
        self._moving = bool(paper and paper.rect.contains(point) and self.result)
        self._move(point)

    def _move(self, point: QPointF) -> None:
        """Put the two weights where the pointer is, to try another start."""
        if not self._moving or (paper := self.canvas.paper) is None or self.result is None:
            return
        (x, y), pair = paper.to_data(point), self._chosen()
        # Short of the edge, where the axes would grow and the pointer come to mean more.
        ends = 0.94 * self.result.surface.across[[0, -1]]
        values = np.clip((x, y), *ends)

        def move(sim: Simulation) -> None:
            for site, value in zip(pair, values.tolist(), strict=True):
                site.write(sim, value)

        self.session.change("Move weights", move, merge="surface")

    def tabulate(self, result: SurfaceAndPath) -> Log:
        surface = result.surface
        across, up = np.meshgrid(surface.across, surface.up)
        columns = across.ravel(), up.ravel(), surface.heights.ravel()
        return Log(dict(zip((*result.names, result.contours.label), columns, strict=True)))
