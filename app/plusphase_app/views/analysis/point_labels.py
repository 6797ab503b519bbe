"""Names written beside points of a plot, where they do not overlap."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from plusphase_app.painting.grid import ink_on
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import CENTER, draw_text, text_width
from plusphase_app.plotting.marks import Mark, Paper, marker_radius
from plusphase_app.views.analysis.group_labels import name_spacing


@dataclass(frozen=True, eq=False, kw_only=True)
class PointLabels(Mark):
    """Each text goes above its point, or else below. One that has no room is left out."""

    linear_only = True  # principal components have both signs

    texts: Sequence[str]
    colors: Sequence[QColor]
    filled: bool = False
    """The colour fills a box behind the text, which then stands out from a dense cloud."""

    def draw(self, painter: QPainter, paper: Paper) -> None:
        theme, rect, taken = paper.theme, paper.rect, list[QRectF]()
        painter.save()
        painter.setFont(theme.font(bold=self.filled))
        height, veil = 1.15 * name_spacing(painter), theme.surface
        gap = height / 2 + 1.3 * marker_radius(theme)
        veil.setAlphaF(0.8)
        for x, y, text, color in zip(*self.pixels(paper), self.texts, self.colors, strict=False):
            box = QRectF(0, 0, min(text_width(painter, text) + height / 2, rect.width()), height)
            for shift in (-gap, gap) if rect.contains(QPointF(x, y)) else ():
                box.moveCenter(QPointF(x, y + shift))
                box.moveLeft(min(max(box.left(), rect.left()), rect.right() - box.width()))
                inside = abs(box.center().y() - rect.center().y()) < rect.height() / 2 - height / 4
                if inside and not any(map(box.intersects, taken)):
                    taken.append(box)
                    draw_box(painter, box, color if self.filled else veil, radius=3)
                    draw_text(painter, box, text, ink_on(color) if self.filled else color, CENTER)
                    break
        painter.restore()
