"""What the plane view draws: decision regions, boundaries and points."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from plusphase.analysis.regions import Classification, classes_of
from plusphase.arrays import Doubles
from plusphase_app.painting.strokes import DASHED, centered, draw_box
from plusphase_app.plotting.marks import Arrow, Line, Mark, Paper, Points, marker_radius
from plusphase_app.theme import Theme

FAINTEST, STRONGEST = 0.07, 0.3
DARK_GAIN = 1.5
"""A tint shows less on a dark ground."""
MOST_RINGS = 300
POINT_SIZE = 1.9


@dataclass(frozen=True, eq=False, kw_only=True)
class SmoothImage(Mark):
    """An image stretched smoothly between the two edges in `x` and the two in `y`."""

    linear_only = True

    image: QImage

    def draw(self, painter: QPainter, paper: Paper) -> None:
        x, y = self.pixels(paper)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(QRectF(QPointF(x[0], y[1]), QPointF(x[1], y[0])), self.image)
        painter.restore()


@dataclass(frozen=True, eq=False, kw_only=True)
class Rings(Mark):
    size: float
    width: float = 1.0

    def draw(self, painter: QPainter, paper: Paper) -> None:
        for x, y in list(zip(*self.pixels(paper), strict=True))[:MOST_RINGS]:
            self._ring(painter, QPointF(x, y), self.size * marker_radius(paper.theme), paper.theme)

    def draw_sample(self, painter: QPainter, rect: QRectF, theme: Theme) -> None:
        self._ring(painter, rect.center(), 0.33 * rect.height(), theme)

    def _ring(self, painter: QPainter, centre: QPointF, radius: float, theme: Theme) -> None:
        ring = centered(centre, 2 * radius, 2 * radius)
        width = self.width * (0.5 + theme.line_width * 0.6)
        draw_box(painter, ring, None, self.ink(theme), width, radius)


def region_image(answers: Doubles, theme: Theme) -> QImage:
    """The decision regions, each in its class's colour, and deeper where the network is surer."""
    side, _, units = answers.shape
    sure = abs(2 * answers[..., 0] - 1) if units == 1 else answers.max(axis=-1)
    shares = np.linspace(FAINTEST, STRONGEST, 32)[:, None] * (DARK_GAIN if theme.dark else 1)
    colors = np.array([theme.series(kind).color.getRgb() for kind in range(max(units, 2))])
    table = (colors[:, None] * shares + np.array(theme.surface.getRgb()) * (1 - shares)).round()
    pixels = table.astype(np.uint8)[classes_of(answers), (sure.clip(0, 1) * 31).astype(int)]
    upright = np.ascontiguousarray(pixels[::-1])
    image = QImage(upright.data, side, side, 4 * side, QImage.Format.Format_RGBX8888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def line_marks(classification: Classification, theme: Theme) -> list[Mark]:
    """Each boundary, with an arrow along the weights, to the side on which the unit is on."""
    box = classification.box
    marks: list[Mark] = [
        Line(*box.crossing(each.normal, each.offset).T, strength=0.4, dash=DASHED)
        for each in classification.earlier
    ]
    span = np.array([box.right - box.left, box.top - box.bottom])
    for number, each in enumerate(classification.boundaries):
        ends = box.crossing(each.normal, each.offset)
        color: QColor = theme.text if each.is_output else theme.series(2 + number % 4).color
        name, dash = ("", ()) if each.is_output else (each.name, theme.series(number).dash)
        marks.append(Line(*ends.T, color=color, name=name, dash=dash, width=1.25))
        if len(ends) == 2:
            middle, heading = ends.mean(axis=0), each.normal * span
            tip = middle + 0.13 * span * heading / np.hypot(*heading)
            marks.append(Arrow(*np.array([middle, tip]).T, color=color))
    return marks


def point_marks(
    classification: Classification, points: Doubles, current: str, theme: Theme
) -> list[Mark]:
    size = POINT_SIZE if len(points) <= 60 else 1
    marks: list[Mark] = []
    if current in classification.names:
        x, y = points[list(classification.names).index(current), :, None]
        marks.append(Rings(x, y, color=theme.selection, size=3 * size, width=2))
    for kind, name in enumerate(classification.class_names):
        own = np.flatnonzero(classification.classes == kind)
        labels = [f"{classification.names[each]}: class {name}" for each in own.tolist()]
        color, marker = theme.series(kind).color, theme.series(kind).marker
        marks.append(
            Points(*points[own].T, color=color, name=name, marker=marker, size=size, labels=labels)
        )
    return [*marks, Rings(*points[classification.wrong].T, name="wrong", size=2.2 * size)]
