"""A layer as a line drawing: units are points, and the connections among them are lines.

It needs a layer of up to 100 units, and a place for each.
"""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from plusphase.errors import PlusphaseError, choose
from plusphase.network.frame import Frame
from plusphase.network.unit_names import unit_names
from plusphase.project.params import param
from plusphase.simulation.log import Log
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.strokes import mixed
from plusphase_app.painting.text import CENTER, draw_paragraph, draw_text, line_height, number
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.options import ShownEvents
from plusphase_app.views.recall.cued import CuedView

MOST_UNITS = 100
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]


class SketchOptions(ShownEvents):
    layer: str = param(..., "The layer to draw.", refers="layers")
    places: list[tuple[Coordinate, Coordinate]] = param(..., "Each unit's place, across and up.")
    faces: dict[str, Annotated[list[str], Field(min_length=1)]] = param(
        {}, "Captions, each with the units around a face that is shaded by their activity."
    )


class SketchView(CuedView[Canvas]):
    Options = SketchOptions
    options: SketchOptions

    def __init__(self, session: Session, options: SketchOptions) -> None:
        super().__init__(session, options)
        self.build(Canvas(self._draw, self._note))
        self.names: list[str] = []
        self.act = np.zeros(0)
        self.lines: list[list[int]] = []
        self.faces: dict[str, list[int]] = {}
        self._points: list[QPointF] = []

    def refresh(self, snapshot: Snapshot) -> None:
        options, layout = self.options, snapshot.layout
        layer = choose("layer", options.layer, layout.layers)
        names = list(unit_names(layout.layers[layer]))
        if len(names) != len(options.places) or len(names) > MOST_UNITS:
            raise PlusphaseError(
                f"places: a sketch has one for each unit, and at most {MOST_UNITS}. "
                f"{layer} has {len(names):,} units, and {len(options.places):,} places are given."
            )
        self.names, self.lines = names, []
        self.faces = {
            caption: [names.index(choose(f"unit of {layer}", each, names)) for each in units]
            for caption, units in options.faces.items()
        }
        if within := layout.between(layer, layer):
            joined = snapshot.weights.matrix(within) > 0
            self.lines = np.argwhere(np.triu(joined | joined.T, 1)).tolist()
        frame: Frame | None = snapshot.frame
        # A finished test keeps its last frame, as the network view does: another has other noise.
        is_tested = snapshot.starts_afresh and not snapshot.frame.training
        if not (is_tested or self.session.trial_is_watched):
            frame = next(reversed(self.tested(snapshot)), None)
        self.act = np.nan_to_num(frame.values(layer)) if frame else np.zeros(0)
        self.canvas.update()

    def _draw(self, painter: QPainter, rect: QRectF) -> None:
        theme, line, self._points = self.theme, line_height(painter), []
        if not len(act := self.act.clip(0, 1)):
            draw_paragraph(painter, rect, self.hint, theme.muted)
            return
        places = np.array(self.options.places) * (1, -1)
        places -= (places.min(axis=0) + places.max(axis=0)) / 2
        room = rect.adjusted(line, line, -line, -2 * line)
        scale = min((room.width(), room.height()) / np.maximum(np.ptp(places, axis=0), 1e-6))
        points = self._points = [room.center() + QPointF(*each) for each in places * max(scale, 0)]
        inks = [theme.series(place).color for place in range(len(self.faces))]
        below = max(point.y() for point in points) + 0.6 * line
        painter.setPen(Qt.PenStyle.NoPen)
        for units, ink in zip(self.faces.values(), inks, strict=True):
            painter.setBrush(mixed(ink, theme.surface, 0.08 + 0.6 * float(act[units].mean())))
            painter.drawPolygon(QPolygonF([points[unit] for unit in units]))
        for first, second in self.lines:
            both = float(min(act[first], act[second]))
            ink = mixed(theme.text, theme.surface, 0.25 + 0.75 * both)
            painter.setPen(QPen(ink, theme.line_width * (0.7 + both)))
            painter.drawLine(points[first], points[second])
        painter.setPen(QPen(theme.muted, 1))
        for point, value in zip(points, act.tolist(), strict=True):
            painter.setBrush(mixed(theme.text, theme.surface, value))
            painter.drawEllipse(point, line / 3, line / 3)
        width = rect.width() / max(len(self.faces), 1)
        painter.setFont(theme.font(bold=True))
        for place, caption in enumerate(self.faces):
            space = QRectF(rect.left() + place * width, below, width, line)
            draw_text(painter, space, caption, inks[place], CENTER)

    def _note(self, point: QPointF) -> Sequence[str]:
        for name, at, act in zip(self.names, self._points, self.act.tolist(), strict=False):
            if (at - point).manhattanLength() < self.theme.font_px:
                return name, f"act {number(act)}"
        return ()

    def table(self) -> Log | None:
        return Log({"unit": self.names, "act": self.act}) if len(self.act) else None
