"""The marks that only the map draws: a mesh, each unit's region, and units as colours."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from plusphase.arrays import Doubles, Ints
from plusphase_app.painting.grid import Grid, draw_grid
from plusphase_app.painting.strokes import draw_box, mixed, polygon
from plusphase_app.plotting.marks import Line, Mark, Paper, Points
from plusphase_app.theme.theme import Pixels

MOST_THICK_LINES = 300
MOST_MESH_LINES = 34
USUAL_EMS = 24
FAR = 1e7
"""Pixels. Only a diverged weight lies farther off, even at the greatest zoom."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ScaledPoints(Points):
    """Points that grow with a plot that is wider than usual."""

    def draw(self, painter: QPainter, paper: Paper) -> None:
        zoom = max(paper.rect.width() / (USUAL_EMS * paper.theme.font_px), 1)
        Points.draw(replace(self, size=self.size * zoom), painter, paper)


@dataclass(frozen=True, eq=False, kw_only=True)
class MeshLines(Line):
    """A line along each row of `x` and `y`. A large sheet shows only some of its units."""

    def draw(self, painter: QPainter, paper: Paper) -> None:
        x, y = np.asarray(self.x, float), np.asarray(self.y, float)
        along = MOST_MESH_LINES if len(x) > 1 else MOST_MESH_LINES**2
        kept = np.ix_(_even_sample(x.shape[0], MOST_MESH_LINES), _even_sample(x.shape[1], along))
        x, y = paper.x.pixel(x[kept]).clip(-FAR, FAR), paper.y.pixel(y[kept]).clip(-FAR, FAR)
        ends = np.stack((x[:, :-1], y[:, :-1], x[:, 1:], y[:, 1:]), axis=-1).reshape(-1, 4)
        length = np.hypot(np.diff(x), np.diff(y)).sum()
        # A tangle of thick, smoothed lines takes Qt many frames, and reads no better.
        tangled = len(ends) > MOST_THICK_LINES or length > 25 * paper.rect.width()
        width = 1 if tangled else self.width * paper.theme.line_width
        painter.setPen(QPen(self.ink(paper.theme), width, c=Qt.PenCapStyle.FlatCap))
        painter.drawLines([QLineF(*each) for each in ends.tolist()])


@dataclass(frozen=True, eq=False, kw_only=True)
class VoronoiCell(Mark):
    """The part of the plot that is nearer to one of the points than to any other."""

    index: int

    def draw(self, painter: QPainter, paper: Paper) -> None:
        rect, theme, points = paper.rect, paper.theme, np.column_stack(self.pixels(paper))
        left, right, top, bottom = rect.left(), rect.right(), rect.top(), rect.bottom()
        corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        own = points[self.index]
        for other in points:
            corners = _clip_polygon(corners, (corners - (own + other) / 2) @ (other - own))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(mixed(self.ink(theme), theme.surface, 0.13))
        painter.drawConvexPolygon(polygon(*corners.T))
        painter.restore()


@dataclass(frozen=True, eq=False, kw_only=True)
class ColoredUnits(Mark):
    """A layer's units between the two edges in `x` and the two in `y`, with the winner outlined."""

    linear_only = True

    rgba: Pixels
    """[row, column, RGBA]."""
    winner: int | None

    def draw(self, painter: QPainter, paper: Paper) -> None:
        (x, y), (rows, columns, _), theme = self.pixels(paper), self.rgba.shape, paper.theme
        grid = Grid(QRectF(QPointF(x[0], y[1]), QPointF(x[1], y[0])), columns, rows)
        draw_grid(painter, grid, self.rgba, theme.surface)
        if self.winner is not None:
            draw_box(painter, grid.cell(self.winner), None, theme.text, theme.line_width)


def _even_sample(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def _clip_polygon(corners: Doubles, beyond: Doubles) -> Doubles:
    """A convex polygon, less the part on the positive side of a line."""
    if not (beyond > 0).any():
        return corners
    kept = []
    for index, (corner, here) in enumerate(zip(corners, beyond.tolist(), strict=True)):
        before = beyond[index - 1]
        if (before > 0) != (here > 0):
            kept.append(corner + (corners[index - 1] - corner) * here / (here - before))
        if here <= 0:
            kept.append(corner)
    return np.reshape(kept, (-1, 2))
