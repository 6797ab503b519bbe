"""The selected unit's strongest senders by name, beside a map of where one of them sends.

It needs a projection.
"""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from plusphase.analysis.words import strongest, unit_words
from plusphase.arrays import Floats
from plusphase.errors import PlusphaseError, choose
from plusphase.project.params import Params, param
from plusphase.project.project import Project
from plusphase.simulation.log import Log
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import Grid
from plusphase_app.painting.strokes import outline
from plusphase_app.painting.text import line_height, two_decimals
from plusphase_app.painting.titled import draw_list, draw_sheet
from plusphase_app.plotting.adapter.color_bar import draw_color_bar
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.base import Offer
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.options import one_of
from plusphase_app.widgets.entry import Entry

MOST_LISTED = 30


class SendersOptions(Params):
    projection: str | None = param(
        None, "The projection to look at; by default, the first.", refers="projections"
    )
    examples: list[str] = param([], "Senders to offer, by name.")


class SendersView(CanvasView[Canvas]):
    Options = SendersOptions
    options: SendersOptions
    offers = (Offer("find_unit", "Find the unit that hears it best", on_toolbar=False),)

    def __init__(self, session: Session, options: SendersOptions) -> None:
        super().__init__(session, options)
        self.build(Canvas(self._draw, self._note), self._pressed)
        self.entry = self.bar.add(Entry("Type a sender's name", options.examples, self._entered), 1)
        self.entry.setEditText("")
        self.bar.button("magnify", "Find the unit that hears it best", self._entered)
        self.unit = 0
        self.listed: list[tuple[int, float]] = []
        """The unit's strongest senders and their weights."""
        self.grid: Grid | None = None
        self.rows: list[QRectF] = []
        self._project: Project | None = None
        self._names: list[str] = []
        self._picked: tuple[int, int] | None = None
        """A sender that the user chose for the map, and the unit for which that holds."""
        self._sent: Floats = np.zeros(0, np.float32)

    def _follow(self, snapshot: Snapshot) -> None:
        if snapshot.project is not self._project:
            layout = snapshot.layout
            self._link = one_of("projection", self.options.projection, list(layout.projections))
            self._project, self._picked = snapshot.project, None
            link = layout.projections[self._link]
            self._receiver, self._layer = link.receiver, layout.layers[link.receiver]
            self._names = unit_words(snapshot.project, layout, link.sender) or [
                f"{link.sender} {unit}" for unit in range(layout.layers[link.sender].count)
            ]
            self.entry.know(self._names)

    def _entered(self) -> None:
        try:
            self.find_unit()
        except PlusphaseError as error:
            self.session.notify(str(error))

    def find_unit(self, name: str = "") -> None:
        self._follow(snapshot := self.session.snapshot)
        if name := self.entry.typed(name):
            sender = self._names.index(choose("sender", name, filter(None, self._names)))
            sent = snapshot.weights.sending(self._link, sender)
            self._picked = sender, int(np.nan_to_num(sent, nan=-np.inf).argmax())
            self.session.select(self._receiver, self._picked[1])
            self.refresh_wanted.emit()

    def _pressed(self, point: QPointF) -> None:
        if self.grid and (unit := self.grid.index_at(point)) is not None:
            self.session.select(self._receiver, unit)
        for row, (sender, _) in zip(self.rows, self.listed, strict=False):
            if row.contains(point):
                self._picked = sender, self.unit
                self.refresh_wanted.emit()

    def _note(self, point: QPointF) -> Sequence[str]:
        if not self.grid or (unit := self.grid.index_at(point)) is None:
            return ()
        weights = self.session.snapshot.weights.receiving(self._link, unit)
        best = ", ".join(self._names[each] for each in strongest(weights, self._names, 4))
        sent = f"from {self._names[self._sender]}: {two_decimals(float(self._sent[unit]))}"
        return [f"{self._receiver} {unit}", sent, f"strongest: {best}"]

    def refresh(self, snapshot: Snapshot) -> None:
        self._follow(snapshot)
        chosen = self.session.selection
        if chosen and chosen.layer == self._receiver and chosen.unit is not None:
            self.unit = chosen.unit
        self.unit = min(self.unit, self._layer.count - 1)
        weights = snapshot.weights.receiving(self._link, self.unit)
        best = strongest(weights, self._names, MOST_LISTED)
        self.listed = [(sender, float(weights[sender])) for sender in best]
        picked = self._picked
        self._sender = picked[0] if picked and picked[1] == self.unit else next(iter(best), 0)
        self._sent = snapshot.weights.sending(self._link, self._sender)
        self.canvas.update()

    def _draw(self, painter: QPainter, rect: QRectF) -> None:
        if not len(self._sent):
            return
        spare = min(rect.width() / 22, rect.height() / 34) / line_height(painter)
        painter.setFont(self.theme.font(min(max(spare, 1), 1.3)))
        line = line_height(painter)
        area = rect.adjusted(line / 2, line / 4, -line / 2, -line / 4)
        if area.height() > area.width():
            high = min(0.42 * area.height(), area.width())
            sheet, room = area.adjusted(0, 0, 0, high - area.height()), area.adjusted(0, high, 0, 0)
        else:
            half = area.width() / 2
            sheet, room = area.adjusted(0, 0, -half - line / 4, 0), area.adjusted(half, 0, 0, 0)
        title, scale = (
            f"Weights from “{self._names[self._sender]}”",
            ColorScale.around(self._sent, high=1),
        )
        sheet.adjust(0, 0, 0, -1.5 * line)
        self.grid = draw_sheet(painter, sheet, title, self._layer, self._sent, scale)
        key = QRectF(sheet.left(), self.grid.rect.bottom() + line / 4, sheet.width(), line)
        draw_color_bar(painter, key, scale, self.theme, "weight")
        outline(painter, self.grid.cell(self.unit), self.theme.selection, self.theme)
        bars = {self._names[sender]: weight for sender, weight in self.listed}
        title = f"Weights to {self._receiver} {self.unit}"
        self.rows = draw_list(painter, room, title, bars, self._names[self._sender])

    def table(self) -> Log:
        names = [self._names[sender] for sender, _ in self.listed]
        weights = [weight for _, weight in self.listed]
        return Log({"unit": [self.unit] * len(names), "sender": names, "weight": weights})
