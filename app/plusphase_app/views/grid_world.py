"""A grid world: each cell's value as its colour, the policy as arrows, and where the agent is.

It needs a project that trains in a `grid_world` environment, and a layer that predicts reward.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from plusphase.analysis.policy import GridPolicy, grid_policy
from plusphase.environments.grid_world import MOVES, START, WALL
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import Grid, ink_on
from plusphase_app.painting.strokes import draw_box, mixed
from plusphase_app.painting.text import (
    CENTER,
    LEFT,
    RIGHT,
    draw_paragraph,
    draw_text,
    fitting_font,
    line_height,
    number,
    two_decimals,
)
from plusphase_app.plotting.adapter.color_bar import draw_color_bar
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.canvas_view import CanvasView

LEAST_DRAWN = 0.03
"""A less likely action has no arrow."""


class GridWorldOptions(Params):
    value: str | None = param(
        None, "The layer that gives a cell's value; by default, td's `prediction`.", refers="layers"
    )


class GridWorldView(CanvasView[Canvas]):
    Options = GridWorldOptions
    options: GridWorldOptions
    result: GridPolicy | None

    def __init__(self, session: Session, options: GridWorldOptions) -> None:
        super().__init__(session, options)
        self.build(Canvas(self._draw, self._note))
        self.grid: Grid | None = None
        self.agent = ""
        """The name of the cell that the agent is in."""

    def refresh(self, snapshot: Snapshot) -> None:
        compute = partial(grid_policy, value_layer=self.options.value)
        self.session.ask(self, compute, about=snapshot.weights_version)
        self.agent = (snapshot.frame.labels or {}).get("cell", "")
        self.canvas.update()

    def _draw(self, painter: QPainter, rect: QRectF) -> None:
        theme, line, policy, self.grid = self.theme, line_height(painter), self.result, None
        area = rect.adjusted(line / 2, line / 2, -line / 2, -line / 4)
        if policy is None:
            draw_paragraph(painter, area, self.hint, theme.muted)
            return
        maze, rewards = policy.maze, policy.world.rewards
        room = area.adjusted(0, 1.4 * line, 0, -1.5 * line)
        if room.height() < 2 * maze.height or room.width() < 2 * maze.width:
            return
        self.grid = grid = Grid.fitted(room, maze.width, maze.height)
        reach = max(map(abs, rewards.values())) or 1
        scale = ColorScale.around(policy.values, low=-reach, high=reach)
        worth = [rewards.get(s, value) for s, value in zip(maze.signs, policy.values, strict=True)]
        gap = grid.cell_width / 40
        for cell, color in enumerate(scale.pixels(worth, theme).tolist()):
            box, sign = grid.cell(cell).adjusted(gap, gap, -gap, -gap), maze.signs[cell]
            fill = mixed(theme.muted, theme.surface, 0.55) if sign == WALL else QColor(*color)
            draw_box(painter, box, fill, radius=3 * gap)
            if sign in rewards:
                text = f"{sign} {'+' * (rewards[sign] > 0)}{number(rewards[sign])}"
                self._write(painter, box, [text, sign], ink_on(fill), CENTER, 0.3)
            elif sign != WALL:
                self._draw_floor(painter, box, policy, cell, ink_on(fill))
        if self.agent in maze.cells:
            box = grid.cell(maze.cells[self.agent]).adjusted(gap, gap, -gap, -gap)
            draw_box(painter, box, None, theme.selection, max(2 * gap, 3), 3 * gap)
        above = QRectF(area.left(), grid.rect.top() - 1.4 * line, area.width(), line)
        painter.setFont(theme.font(bold=True))
        draw_text(painter, above, route_in_words(policy), theme.text, CENTER)
        painter.setFont(theme.font())
        below = QRectF(grid.rect.left(), grid.rect.bottom() + line / 2, grid.rect.width(), line)
        draw_color_bar(painter, below, scale, theme, "value")

    def _draw_floor(
        self, painter: QPainter, box: QRectF, policy: GridPolicy, cell: int, ink: QColor
    ) -> None:
        side = box.width()
        foot = box.adjusted(side / 14, 0.72 * side, -side / 14, 0)
        self._write(painter, foot, [two_decimals(policy.values[cell])], ink, RIGHT, 0.6)
        if policy.maze.signs[cell] == START:
            self._write(painter, foot.translated(0, -0.7 * side), [START], ink, LEFT, 0.7)
        centre = box.center() - QPointF(0, side / 14)
        for (across, up), chance in zip(MOVES.values(), policy.chances[cell].tolist(), strict=True):
            if chance >= LEAST_DRAWN:
                # An arrow's area grows with its action's chance.
                along, aside = (
                    side / 3 * chance**0.5 * QPointF(*way) for way in ((across, -up), (up, across))
                )
                painter.setPen(QPen(ink, side / 16 * chance**0.5, c=Qt.PenCapStyle.RoundCap))
                painter.drawLine(centre, neck := centre + 0.55 * along)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(ink)
                painter.drawPolygon(
                    QPolygonF([centre + along, neck + 0.3 * aside, neck - 0.3 * aside])
                )

    def _write(
        self,
        painter: QPainter,
        box: QRectF,
        texts: Sequence[str],
        ink: QColor,
        align: Qt.AlignmentFlag,
        share: float,
    ) -> None:
        """The first of the texts that fits, about as high as this share of the box."""
        largest = max(share * box.height() / self.theme.font_px, 1)
        for text in texts:
            font = self.theme.font(bold=align != RIGHT)
            if fitted := fitting_font(font, text, box.width(), box.height(), largest):
                painter.setFont(fitted)
                draw_text(painter, box, text, ink, align)
                return

    def _note(self, point: QPointF) -> Sequence[str]:
        cell = self.grid.index_at(point) if self.grid else None
        if (policy := self.result) is None or cell not in policy.maze.floor:
            return ()
        chances = (f"{way} {p:.0%}" for way, p in zip(MOVES, policy.chances[cell], strict=True))
        return f"Cell {policy.maze.name(cell)}", f"value {number(policy.values[cell])}", *chances

    def tabulate(self, result: GridPolicy) -> Log:
        floor = result.maze.floor
        y, x = np.divmod(floor, result.maze.width)
        chances = dict(zip(MOVES, result.chances[floor].T, strict=True))
        return Log({"x": x, "y": y, "value": result.values[floor], **chances})


def route_in_words(policy: GridPolicy) -> str:
    maze = policy.maze
    route = policy.route(maze.starts[0])
    if np.ptp(policy.chances[route[0]]) == 0:
        return "This network has no preferred route"
    if (sign := maze.signs[route[-1]]) not in policy.world.rewards:
        return "The likeliest route finds no reward"
    spare = len(route) - 1 - maze.away[route[0]]
    fewest = f", {spare:g} too many" if spare and maze.away[route[-1]] == 0 else ""
    return f"Likeliest route: {len(route) - 1} moves to {sign}{fewest}"
