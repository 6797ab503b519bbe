"""An axis's zoom, which outlasts changes to the data, and the buttons that change it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from plusphase_app.painting.scales import extent
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import CENTER, draw_text
from plusphase_app.plotting.axis import Axis, Ruler
from plusphase_app.plotting.marks import Paper
from plusphase_app.plotting.plot import Plot
from plusphase_app.theme import Theme

Ends = tuple[float, float] | None
"""The range that the user chose; None while the axis follows the data."""
MOST_ZOOM = 10_000


@dataclass
class Zoom:
    log: bool = False
    ends: Ends = None
    home: tuple[float, float] = (0, 1)
    """The ends that a reset returns to."""
    can_log: bool = False
    starts_log: bool = False
    narrowest: float = 0.0
    fixed: bool = False
    bounded: bool = False

    def follow(self, axis: Axis, plots: Sequence[Plot], dimension: int) -> None:
        """Take in the latest data on the plots' x axis (dimension 0) or y axis (1)."""
        marks = [mark for plot in plots for mark in plot.marks]
        arrays = [each for mark in marks for each in mark.spread()[dimension]]
        low, high = self.home = axis.ends(*extent(arrays))
        flat = any(plot.square for plot in plots) or any(mark.linear_only for mark in marks)
        self.can_log = axis.visible and not (flat or axis.names or axis.step) and low >= 0
        if axis.log != self.starts_log:
            self.starts_log = axis.log
            self.reset()
        if self.log and not self.can_log:
            self.log, self.ends = False, None
        if self.log:
            self.home = axis.log_ends(arrays)
        self.narrowest = 2 if axis.whole or axis.names else (high - low) / MOST_ZOOM
        self.fixed = not axis.zooms
        self.bounded = axis.bounded or bool(axis.names) or not axis.visible
        if self.ends:
            self.move_to(*self.ends)

    def move_to(self, low: float, high: float) -> None:
        if self.fixed or high - low <= 1e-12 * abs(high):
            return
        least, most = self.home
        if not self.bounded or self.log:
            self.ends = low, high
        elif high - low < 0.999 * (most - least):
            shift = max(least - low, 0) + min(most - high, 0)
            self.ends = low + shift, high + shift
        else:
            self.ends = None

    def least_factor(self, ruler: Ruler) -> float:
        """The smallest share of the range on show that the user may zoom in to."""
        span = float(ruler.scaled(ruler.high) - ruler.scaled(ruler.low))
        narrowest = 1 / MOST_ZOOM if self.log else self.narrowest
        if self.log and self.narrowest >= 2:  # whole numbers
            narrowest = math.log10(1 + 2 / ruler.low)
        return min(narrowest / span, 1)

    @property
    def changed(self) -> bool:
        return self.ends is not None or self.log != (self.starts_log and self.can_log)

    def switch_scale(self) -> None:
        self.log, self.ends = not self.log, None

    def reset(self) -> None:
        self.log, self.ends = self.starts_log, None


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

    def reset() -> None:
        for zoom in zooms:
            zoom.reset()

    # Reset is always there, so that no button moves under the pointer.
    changed = any(zoom.changed for zoom in zooms)
    effect = "Show the whole plot again" if changed else "The whole plot is on show"
    buttons.insert(0, Button("Reset", (effect,), reset, changed))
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
