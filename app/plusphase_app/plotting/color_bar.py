"""A colour bar on its own, as the key to a grid of units."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.text import line_height, text_width
from plusphase_app.theme import Theme


def color_bar_width(painter: QPainter, scale: ColorScale) -> float:
    """The width that `draw_color_bar` needs to stand upright, with its label."""
    return 2 * line_height(painter) + max(text_width(painter, text) for text in scale.labels)


def draw_color_bar(
    painter: QPainter, rect: QRectF, scale: ColorScale, theme: Theme, label: str
) -> None:
    """Upright in a tall rectangle; flat, on one line of text, in a wide one."""
    from plusphase_app.plotting.adapter.color_bar import shared_bar

    bar = shared_bar(upright=rect.height() > 1.5 * line_height(painter))
    bar.restyle(theme)
    bar.explain(scale, label)
    bar.fit_into(rect)
    painter.save()
    painter.translate(bar.pos())
    bar.paint(painter)
    painter.restore()
