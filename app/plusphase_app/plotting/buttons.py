"""The buttons that appear in a plot's corner under the pointer."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import CENTER, draw_text
from plusphase_app.plotting.marks import Paper
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.zoom import Zoom
from plusphase_app.theme import Theme


class Button(NamedTuple):
    text: str
    help: tuple[str, ...]
    press: Callable[[], object]
    lit: bool = False
    """A lit button shows without the pointer, so that a zoomed plot says so."""

    def draw(self, painter: QPainter, rect: QRectF, theme: Theme, pointed: bool) -> None:
        edge = theme.accent if self.lit or pointed else theme.border
        draw_box(painter, rect, theme.tint if self.lit else theme.raised, edge, 1, 4)
        painter.setFont(theme.font(0.9))
        draw_text(painter, rect, self.text, theme.accent if self.lit else theme.text, CENTER)


def plot_buttons(
    plot: Plot, paper: Paper, zooms: tuple[Zoom, Zoom], zoom_in: Callable[[], object], theme: Theme
) -> list[tuple[QRectF, Button]]:
    """As many as fit, from the right."""
    pan = "Shift+drag pans" if plot.editable else "A drag pans"
    how = "Zoom in", "The wheel zooms; over an axis, only that one", pan
    buttons = [Button("+", how, zoom_in)]
    for name, zoom in (("y", zooms[1]), ("x", zooms[0])):
        if zoom.can_log:
            told = f"Logarithmic {name} axis", "Zero lies off the scale"
            buttons.append(Button(f"log {name}", told, zoom.switch_scale, zoom.log))
    if any(zoom.changed for zoom in zooms):

        def reset() -> None:
            for zoom in zooms:
                zoom.reset()

        buttons.insert(0, Button("Reset", ("Show the whole plot again",), reset, True))
    else:  # it keeps its place, so that no button moves under the pointer
        buttons.insert(0, Button("Reset", ("The whole plot is on show",), lambda: None))
    metrics = QFontMetricsF(theme.font(0.9))
    high, right = round(metrics.height() + 4), paper.rect.right() - 2
    placed: list[tuple[QRectF, Button]] = []
    # On a plot that is there to be clicked on, they stand beside the x axis's label.
    below = paper.rect.bottom() + 1.15 * QFontMetricsF(paper.theme.font()).height()
    top = round(below if plot.editable and plot.x.label else paper.rect.top() + 2)
    for button in buttons:
        wide = round(max(metrics.horizontalAdvance(button.text) + high / 2, high))
        if right - wide >= paper.rect.left() or not placed:
            placed.append((QRectF(right - wide, top, wide, high), button))
            right -= wide + 3
    return placed
