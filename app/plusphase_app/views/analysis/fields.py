"""Receptive fields measured from activity: what is on show when each unit responds.

It needs a hidden or target layer.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from plusphase.analysis.fields import Responses
from plusphase.arrays import Floats, Ints
from plusphase.errors import choose
from plusphase.network.layout import PATTERNED
from plusphase.network.unit_names import unit_name, unit_names
from plusphase.project.params import Params, param
from plusphase.project.structure import Layer
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import Mosaic, folded
from plusphase_app.painting.meters import draw_meters
from plusphase_app.painting.strokes import outline
from plusphase_app.painting.text import draw_paragraph, draw_text, line_height, number
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.base import Offer
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.options import ShownEvents, one_of
from plusphase_app.views.weights.view import draw_unit_pictures

PAGE = 200
SCALE = ColorScale(-1, 1)
TUNING_LINES = 7
"""The width of the chosen unit's bars, in lines of text."""


class FieldsOptions(ShownEvents):
    layer: str | None = param(
        None, "Whose fields to show; by default, the first hidden layer's.", refers="layers"
    )
    source: str | None = param(
        None, "The layer that they are measured in; by default, the first.", refers="layers"
    )


@dataclass(frozen=True, eq=False)
class Measured:
    responses: Responses
    weights_version: int
    layer: str
    source: str
    units: Ints
    fields: Floats
    """[unit on show, source unit]"""
    target: str
    tuning: Floats
    """[unit on show, target unit], if there is a target."""


def pages_of(layer: Layer) -> list[Ints]:
    """A pool at a time, or as much of one as can be seen."""
    return [pool[at : at + PAGE] for pool in layer.pool_units for at in range(0, len(pool), PAGE)]


class FieldsView(CanvasView[Canvas]):
    Options = FieldsOptions
    options: FieldsOptions
    result: Measured | None
    offers = (
        Offer("fields_of", "Show a layer's fields", on_toolbar=False),
        Offer("fields_in", "Measure them in a layer", on_toolbar=False),
    )

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(Canvas(self._draw, self._note), self._pressed)
        self.layers, self.sources, self.pages = self.add_choosers(
            "Whose fields to show", "The layer that they are measured in", "Which of its units"
        )
        self.mosaic: Mosaic | None = None
        self._paged_layer = ""

    def fields_of(self, name: str = "") -> None:
        self.layers.select(choose("layer", name or self.layers.chosen, self.layers.options))
        self.refresh_wanted.emit()

    def fields_in(self, name: str = "") -> None:
        self.sources.select(choose("layer", name or self.sources.chosen, self.sources.options))
        self.refresh_wanted.emit()

    def refresh(self, snapshot: Snapshot) -> None:
        layout, last, version = snapshot.layout, self.result, snapshot.weights_version
        free, given = layout.named("hidden", "target"), layout.named(*PATTERNED)
        layer = self.layers.offer(free, one_of("hidden or target layer", self.options.layer, free))
        first = one_of("layer with patterns", self.options.source, given)
        source = self.sources.offer(given, first, {name: f"in {name}" for name in given})
        pages, pools = pages_of(layout.layers[layer]), len(layout.layers[layer].pool_units)
        word = "pool" if len(pages) == pools else "page"
        names = [f"{word} {place}" for place in range(len(pages))]
        if layer != self._paged_layer:  # another layer's pool of the same name is no choice here
            self._paged_layer = layer
            self.pages.offer(())
        page = names.index(self.pages.offer(names, names[len(names) // 2]))
        self.pages.setVisible(len(names) > 1)
        environment, units = self.options.environment, pages[page]

        def measure(sim: Simulation) -> Measured:
            same = last is not None and last.weights_version == version
            found = last.responses if last and same else Responses.of(sim, environment)
            fields = found.fields(layer, source, centred=True, units=units)
            target = next((n for n in layout.named("target") if n in found.patterns), "")
            tuning = found.tuning(layer, target)[units] if target else fields[:, :0]
            return Measured(found, version, layer, source, units, fields, target, tuning)

        self.session.ask(self, measure, about=(version, layer, source, page), share=0.3)
        self.canvas.update()

    def _chosen(self, shown: Measured) -> int:
        """The place of the selected unit, or else of the one that responds most to some target."""
        chosen = self.session.selection
        if chosen and chosen.layer == shown.layer and chosen.unit in shown.units.tolist():
            return int(np.argmax(shown.units == chosen.unit))
        return int(shown.tuning.max(axis=1, initial=0).argmax())

    def _draw(self, painter: QPainter, rect: QRectF) -> None:
        theme, line, self.mosaic = self.theme, line_height(painter), None
        if (shown := self.result) is None:
            draw_paragraph(painter, rect, self.hint, theme.muted)
            return
        layout, place = shown.responses.layout, self._chosen(shown)
        layer, room = layout.layers[shown.layer], QRectF(rect)
        if shown.target and rect.width() > 2.2 * TUNING_LINES * line:
            side = rect.adjusted(0, line / 3, -line / 2, -line / 3)
            side.setLeft(side.right() - max(TUNING_LINES * line, rect.width() / 5))
            room.setRight(side.left())
            self._draw_tuning(painter, side, shown, place)
        shares = shown.fields / abs(shown.fields).max(axis=1, keepdims=True).clip(1e-6)
        columns = layer.size[0] // layer.pools[0] if layer.size[1] > 1 else None
        size = folded(layout.layers[shown.source].size)
        label = f"{shown.source}, against its mean (tile’s peak = 1)"
        self.mosaic = draw_unit_pictures(painter, room, shares, size, columns, (), SCALE, label)
        if shown.target:
            outline(painter, self.mosaic.tile(place).rect, theme.selection, theme)

    def _draw_tuning(self, painter: QPainter, rect: QRectF, shown: Measured, place: int) -> None:
        layout, line = shown.responses.layout, line_height(painter)
        heading = QRectF(rect.left(), rect.top(), rect.width(), line)
        name = unit_name(layout, shown.layer, int(shown.units[place]))
        draw_text(painter, heading, name, self.theme.text)
        draw_text(painter, heading.translated(0, line), "mean activity for", self.theme.muted)
        names, values = unit_names(layout.layers[shown.target]), shown.tuning[place]
        bars = {names[unit]: float(values[unit]) for unit in np.argsort(-values, kind="stable")}
        below = rect.adjusted(0, 2.1 * line, 0, 0)
        below.setHeight(min(below.height(), 1.5 * line * len(bars)))
        draw_meters(painter, below, bars, next(iter(bars)), self.theme)

    def _note(self, point: QPointF) -> Sequence[str]:
        if not (self.result and self.mosaic and (hit := self.mosaic.cell_at(point))):
            return ()
        shown, layout = self.result, self.result.responses.layout
        heading, value = unit_name(layout, shown.layer, int(shown.units[hit[0]])), shown.fields[hit]
        if np.isnan(value):
            return heading, f"never active in {shown.responses.environment}"
        side = "above" if value > 0 else "below"
        source = unit_name(layout, shown.source, hit[1])
        return heading, f"{source}: {number(abs(float(value)), 2)} {side} its mean"

    def _pressed(self, point: QPointF) -> None:
        if self.result and self.mosaic and (hit := self.mosaic.cell_at(point)):
            self.session.select(self.result.layer, int(self.result.units[hit[0]]))

    def tabulate(self, shown: Measured) -> Log:
        columns = {f"{shown.source}[{i}]": each for i, each in enumerate(shown.fields.T)}
        return Log({"unit": shown.units, **columns})
