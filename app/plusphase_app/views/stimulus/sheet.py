"""An input sheet with a light on it, and the knobs that drag the light."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from plusphase.arrays import Doubles
from plusphase.environments.stimuli import Stimulus
from plusphase_app.painting.grid import Grid, draw_grid
from plusphase_app.painting.key import Entry, draw_key, key_rows
from plusphase_app.painting.strokes import centered, draw_box
from plusphase_app.painting.text import line_height, number
from plusphase_app.theme import Theme

DAYLIGHT, NIGHT = Theme(), Theme(dark=True)
"""The colours of lit units and of unlit ones, whatever the window's theme."""
KNOB_PIXELS = 18


def key_to(weights: Doubles) -> list[Entry]:
    """Each sign has a scale of its own, so the key says where each ends."""
    return [
        (
            QColor(*DAYLIGHT.colorize([0.7 * sign], -1, 1)[0].tolist()),
            f"{verb}, to {number(end, 2)}",
        )
        for sign, verb in ((1, "excites"), (-1, "inhibits"))
        if sign * (end := sign * float((sign * weights).max())) > 0
    ]


class LitSheet:
    def __init__(self) -> None:
        self.grid = Grid(QRectF(0, 0, 1, 1), 1, 1)

    def pixel(self, x: float, y: float) -> QPointF:
        return self.grid.rect.center() + QPointF(x, -y) * self.grid.cell_width

    def place(self, point: QPointF) -> tuple[float, float]:
        """In units from the middle, and never off the sheet."""
        grid = self.grid
        offset = (point - grid.rect.center()) / grid.cell_width
        half = np.array([grid.columns, grid.rows]) / 2
        x, y = np.clip((offset.x(), -offset.y()), -half, half)
        return float(x), float(y)

    def knobs(self, stimulus: Stimulus) -> dict[str, QPointF]:
        """The position of the knob that drags each property of this shape."""
        cos, sin = math.cos(math.radians(stimulus.angle)), math.sin(math.radians(stimulus.angle))
        arm, half = 0.36 * min(self.grid.columns, self.grid.rows), stimulus.size / 2
        places = {}
        if stimulus.shape in ("spot", "bar"):
            places["size"] = -half * sin, half * cos
        if stimulus.shape in ("bar", "edge"):
            places["angle"] = arm * cos, arm * sin
        rect, knobs = self.grid.rect, {}
        for name, (x, y) in places.items():
            knob = self.pixel(stimulus.x + x, stimulus.y + y)
            across = min(max(knob.x(), rect.left()), rect.right())
            knobs[name] = QPointF(across, min(max(knob.y(), rect.top()), rect.bottom()))
        return knobs

    def handle_at(self, stimulus: Stimulus, point: QPointF) -> str | None:
        """A knob's property, or "place" anywhere else on the sheet."""
        for name, knob in self.knobs(stimulus).items():
            if QLineF(point, knob).length() <= KNOB_PIXELS:
                return name
        return "place" if self.grid.rect.contains(point) else None

    def dragged(self, stimulus: Stimulus, handle: str, point: QPointF) -> Stimulus:
        x, y = self.place(point)
        angle = math.atan2(y - stimulus.y, x - stimulus.x)
        distance = math.dist((x, y), (stimulus.x, stimulus.y))
        if handle == "angle":
            return stimulus.model_copy(update={"angle": round(math.degrees(angle)) % 360})
        if handle == "size":
            if stimulus.shape == "bar":
                distance *= abs(math.sin(angle - math.radians(stimulus.angle)))
            return stimulus.model_copy(update={"size": round(2 * distance, 1)})
        # The middle is where the fields are, and too small to hit without help.
        x, y = (0, 0) if math.hypot(x, y) < 0.4 else (round(x, 1), round(y, 1))
        return stimulus.model_copy(update={"x": x, "y": y})

    def draw(
        self,
        painter: QPainter,
        rect: QRectF,
        size: tuple[int, int],
        weights: Doubles,
        stimulus: Stimulus,
        theme: Theme,
    ) -> None:
        line = line_height(painter)
        key = key_rows(painter, key_to(weights), rect.width())
        self.grid = grid = Grid.fitted(rect.adjusted(0, 0, 0, -(len(key) + 0.4) * line), *size)
        # Each sign has its own scale, or a surround's many weak weights would not show.
        shown = weights / np.where(weights > 0, weights.max(), -weights.min()).clip(1e-30)
        lit, light = DAYLIGHT.colorize(0.7 * shown, -1, 1), stimulus.image(size)[:, None]
        pixels = light * lit + (1 - light) * NIGHT.colorize(0.4 * shown, -1, 1)
        draw_grid(painter, grid, pixels.round().astype(np.uint8))
        draw_box(painter, grid.rect, None, theme.border)
        self._draw_outline(painter, stimulus, theme)
        for knob in self.knobs(stimulus).values():
            disc = centered(knob, 0.8 * line, 0.8 * line)
            draw_box(painter, disc, DAYLIGHT.surface, DAYLIGHT.text, theme.line_width * 0.75, line)
        draw_key(painter, grid.rect.translated(0, grid.rect.height() + 0.3 * line), key, theme.text)

    def _draw_outline(self, painter: QPainter, stimulus: Stimulus, theme: Theme) -> None:
        """The light's true border, which the units only approximate."""
        rect, clips = self.grid.rect, Qt.ClipOperation
        half, far = stimulus.size / 2 * self.grid.cell_width, 2 * rect.width() + rect.height()
        painter.save()
        painter.setClipRect(
            rect, clips.IntersectClip if painter.hasClipping() else clips.ReplaceClip
        )
        painter.translate(self.pixel(stimulus.x, stimulus.y))
        painter.rotate(-stimulus.angle)
        painter.setPen(QPen(DAYLIGHT.surface, theme.line_width * 0.6))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if stimulus.shape == "spot":
            painter.drawEllipse(QPointF(), half, half)
        for across in {"bar": (-half, half), "edge": (0,)}.get(stimulus.shape, ()):
            painter.drawLine(QLineF(-far, across, far, across))
        painter.restore()
