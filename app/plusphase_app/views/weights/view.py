"""A projection's weights: a picture for each unit, or one matrix."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from plusphase.analysis.fields import check_opposed, neighbour_correlation, on_minus_off
from plusphase.arrays import Floats
from plusphase.errors import choose
from plusphase.network.layout import Layout
from plusphase.network.unit_names import unit_name
from plusphase.project.params import Params, param
from plusphase.project.structure import Layer
from plusphase.simulation.log import Log
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import Grid, Mosaic, cell_numbers, folded
from plusphase_app.painting.strokes import draw_box, outline
from plusphase_app.painting.text import (
    CENTER,
    draw_paragraph,
    draw_text,
    line_height,
    number,
    text_width,
    two_decimals,
)
from plusphase_app.plotting.adapter.color_bar import color_bar_width, draw_color_bar
from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Cells, Picture
from plusphase_app.plotting.plot import Plot
from plusphase_app.plotting.plot_canvas import PlotCanvas
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.theme import current_theme
from plusphase_app.views.base import Offer
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.options import one_of
from plusphase_app.widgets.button_bar import Caption

MOST_NUMBERED = 256
MOST_WEIGHTS = 100_000
"""A larger projection is shown a page of receiving units at a time."""


class WeightsOptions(Params):
    projection: str | None = param(
        None, "The projection to show at first; by default, the first.", refers="projections"
    )
    matrix: bool | None = param(
        None, "One matrix, in place of pictures. By default, if the sender is a single row."
    )
    minus: str | None = param(
        None,
        "A projection whose weights are subtracted from those of `projection`, as off from on.",
        refers="projections",
    )
    reach: float | None = param(
        None, "The weight, or difference, that gets the deepest colour; auto is the largest.", 1e-6
    )
    as_map: bool = param(
        False, "Say how alike neighbours' weights are, and outline the units that a test activates."
    )


def draw_unit_pictures(
    painter: QPainter,
    rect: QRectF,
    values: Floats,
    shape: tuple[int, int],
    columns: int | None,
    names: Sequence[str],
    scale: ColorScale,
    label: str,
) -> Mosaic:
    """A picture for each row of values, and their colour bar."""
    theme, line, bar = current_theme(), line_height(painter), color_bar_width(painter, scale)
    area = rect.adjusted(line / 2, line / 3, -line / 2, -line / 3)
    beside, above = (
        Mosaic.fitted(room, len(values), shape, columns, line * bool(names))
        for room in (area.adjusted(0, 0, -bar - line, 0), area.adjusted(0, 0, 0, -1.4 * line))
    )
    # Pictures that stand as their units do are worth more than larger ones.
    if (beside.columns == columns, beside.cell) > (above.columns == columns, above.cell):
        mosaic = beside
        high = min(area.height() - line, max(9 * line, text_width(painter, label)))
        key = QRectF(mosaic.rect.right() + line, area.center().y() - high / 2, bar, high)
    else:
        mosaic = above
        key = QRectF(area.left(), above.rect.bottom() + 0.4 * line, area.width(), line)
    mosaic.draw(painter, scale.pixels(values, theme), names, theme)
    draw_color_bar(painter, key, scale, theme, label)
    return mosaic


class WeightsView(CanvasView[PlotCanvas]):
    Options = WeightsOptions
    options: WeightsOptions
    offers = (Offer("projection", "Show a projection", on_toolbar=False),)

    def __init__(self, session: Session, options: WeightsOptions) -> None:
        super().__init__(session, options)
        self.build(PlotCanvas(self._draw, self._note), self._pressed)
        self.chooser = self.bar.chooser("The projection to show", self.refresh_wanted.emit)
        self.caption = self.bar.add(Caption(optional=True), 1)
        self.matrix_button = self.bar.button("matrix", "Show one matrix", self._switch, True)
        self.page_buttons = (
            self.bar.button("chevron-left", "Earlier units", lambda: self._turn(-1)),
            self.bar.button("chevron-right", "Later units", lambda: self._turn(1)),
        )
        self._page = 0
        self._units = range(0)
        """The receiving units on show."""
        self.weights: Floats = np.zeros((0, 0), np.float32)
        """[receiver, sender]."""
        self.placed: Mosaic | Grid | None = None
        self._as_matrix = options.matrix
        self._layout: Layout | None = None
        self._sender = self._senders = self._receiver = self._correlations = ""
        self._active: list[int] = []
        """The places of the units that a test on show activates."""
        self._scale = ColorScale()
        self._state: tuple[object, ...] = ()

    def projection(self, name: str = "") -> None:
        known = self._offered(self.session.snapshot.layout)
        self.chooser.offer(known)
        self.chooser.select(choose("projection", name or self.chooser.chosen, known))
        self.refresh_wanted.emit()

    def _offered(self, layout: Layout) -> dict[str, list[str]]:
        """Each choice's projection, and any that is subtracted from it."""
        known = {name: [name] for name in layout.projections}
        if not (off := self.options.minus):
            return known
        on = one_of("projection", self.options.projection, [*known])
        check_opposed(layout, on, off)
        return {f"{on} − {off}": [on, off]} | known

    def _switch(self) -> None:
        self._as_matrix = self.matrix_button.isChecked()
        self.refresh_wanted.emit()

    def _turn(self, pages: int) -> None:
        self._page += pages
        self.refresh_wanted.emit()

    def refresh(self, snapshot: Snapshot) -> None:
        layout, chosen = snapshot.layout, self.session.selection
        offered = self._offered(layout)
        name = self.chooser.offer(offered, None if self.options.minus else self.options.projection)
        tested = snapshot.frame if self.options.as_map and snapshot.showing == "test" else None
        state = name, snapshot.weights_version, layout, self._as_matrix, self._page, chosen, tested
        if state == self._state:
            return
        self._state, self._layout, self.placed = state, layout if name else None, None
        self.canvas.update()
        if name:
            self._read(snapshot, offered[name])
            act = tested.values(self._receiver)[self._units] if tested else np.zeros(0)
            self._active = np.flatnonzero(act >= 0.5).tolist()
        for button in self.page_buttons:
            button.setVisible(self._paged)

    def _read(self, snapshot: Snapshot, names: list[str]) -> None:
        projection, layers = snapshot.layout.projections[names[0]], snapshot.layout.layers
        self._senders = " − ".join(snapshot.layout.projections[name].sender for name in names)
        self._sender, self._receiver = projection.sender, projection.receiver
        sender, count = layers[self._sender], layers[self._receiver].count
        as_matrix = sender.size[1] == 1 if self._as_matrix is None else self._as_matrix
        self.matrix_button.setChecked(as_matrix)
        self.caption.setText("" if as_matrix else f"A picture for each unit of {self._receiver}")
        if sender.count * count <= MOST_WEIGHTS:
            self._units, parts = range(count), [snapshot.weights.matrix(name) for name in names]
        else:
            length = min(max(MOST_WEIGHTS // sender.count, 1), 400)
            self._units = range(count)[self._page % math.ceil(count / length) * length :][:length]
            parts = [
                np.array([snapshot.weights.receiving(n, u) for u in self._units]) for n in names
            ]
        self.weights = reduce(np.subtract, parts)
        self._scale, self._correlations = ColorScale.around(self.weights), ""
        bound = max(map(abs, snapshot.frame.weight_limits))
        if not names[1:] and bound / 2 <= self._scale.high < bound:
            # Or the colours would all pale at once as the largest weight nears its bound.
            self._scale = ColorScale(-bound if self._scale.low else 0, bound)
        if (reach := self.options.reach) and (names[1:] or not self.options.minus):
            self._scale = ColorScale(-reach if self._scale.low else 0, reach)
        if self.options.as_map and len(self._units) == count:
            near, any_two = map(
                two_decimals, neighbour_correlation(self.weights, layers[self._receiver].size)
            )
            self._correlations = f"Neighbours correlate {near}, any two {any_two}"

    @property
    def _paged(self) -> bool:
        layout = self._layout
        return layout is not None and len(self._units) < layout.layers[self._receiver].count

    def _draw(self, painter: QPainter, rect: QRectF) -> None:
        if self._layout is None:
            draw_paragraph(painter, rect, "This network has no projections.", self.theme.muted)
            return
        units, chosen = self._units, self.session.selection
        sender, receiver = self._layout.layers[self._sender], self._layout.layers[self._receiver]
        if self._paged or self._correlations:
            told = (
                self._correlations or f"Units {units[0]:,} to {units[-1]:,} of {receiver.count:,}"
            )
            head = QRectF(rect.left(), rect.top(), rect.width(), line_height(painter))
            draw_text(painter, head, told, self.theme.muted, CENTER)
            rect = rect.adjusted(0, head.height(), 0, 0)
        draw = self._draw_matrix if self.matrix_button.isChecked() else self._draw_pictures
        self.placed = placed = draw(painter, rect, sender, receiver)
        if placed and chosen and chosen.layer == self._receiver and chosen.unit in units:
            place = (chosen.unit or 0) - units.start
            if isinstance(placed, Mosaic):
                marked = placed.tile(place).rect
            else:
                marked = Grid(placed.rect, 1, placed.rows).cell(place) & self._plot_rect
            if marked.isValid():
                outline(painter, marked, self.theme.selection, self.theme)

    @property
    def _plot_rect(self) -> QRectF:
        """The part of the matrix that is in view."""
        return self.canvas.paper.rect if self.canvas.paper else QRectF()

    def _draw_pictures(
        self, painter: QPainter, rect: QRectF, sender: Layer, receiver: Layer
    ) -> Mosaic:
        columns = None if self._paged or receiver.size[1] == 1 else receiver.size[0]
        names, shape = receiver.units[self._units.start : self._units.stop], folded(sender.size)
        label = f"weight from {self._senders}"
        mosaic = draw_unit_pictures(
            painter, rect, self.weights, shape, columns, names, self._scale, label
        )
        for place in self._active:
            draw_box(painter, mosaic.tile(place).rect, None, self.theme.text, self.theme.line_width)
        return mosaic

    def _draw_matrix(
        self, painter: QPainter, rect: QRectF, sender: Layer, receiver: Layer
    ) -> Grid | None:
        across, up = (-0.5, sender.count - 0.5), (self._units.start - 0.5, self._units.stop - 0.5)
        picture = Picture(across, up, self.weights, self._scale, label="weight")
        if self.weights.size <= MOST_NUMBERED:
            # Sums that are checked by hand must add up: two of 0.12 do not make 0.25.
            exact = np.allclose(self.weights, self.weights.round(3), atol=1e-6, equal_nan=True)
            texts = [cell_numbers(self.weights, places) for places in ((3, 2) if exact else (2,))]
            picture = Cells(**vars(picture), texts=texts, ruled=True)
        x = Axis(f"from {self._senders}", *across, whole=True, names=sender.units, bounded=True)
        y = Axis(f"to {self._receiver}", *up, whole=True, names=receiver.units, bounded=True)
        papers = self.canvas.draw_plots(painter, rect, [Plot(x, y, [picture])]).papers
        return picture.grid(papers[0]) if papers else None

    def _hit(self, point: QPointF) -> tuple[int, int] | None:
        """The row and the column of `weights` under the pointer."""
        if isinstance(self.placed, Grid):
            index = self.placed.index_at(point) if self._plot_rect.contains(point) else None
            return None if index is None else divmod(index, self.placed.columns)
        return self.placed.cell_at(point) if self.placed else None

    def _note(self, point: QPointF) -> Sequence[str]:
        if self._layout is None or (hit := self._hit(point)) is None:
            return ()
        weight, sender = float(self.weights[hit]), unit_name(self._layout, self._sender, hit[1])
        return (
            "no connection" if np.isnan(weight) else f"weight {number(weight)}",
            f"from {self._senders}{sender.removeprefix(self._sender)}",
            f"to {unit_name(self._layout, self._receiver, self._units[hit[0]])}",
        )

    def _pressed(self, point: QPointF) -> None:
        if hit := self._hit(point):
            self.session.select(self._receiver, self._units[hit[0]])

    def table(self) -> Log | None:
        """A row for each connection of the whole projection."""
        if not (name := self.chooser.chosen):
            return None
        weights = self.session.snapshot.weights
        name, *minus = self._offered(weights.layout)[name]
        senders, receivers, places = map(
            np.concatenate, zip(*weights.wiring.chunks(name), strict=True)
        )
        values = weights.values[places]
        if minus:
            values = on_minus_off(weights, name, *minus)[receivers, senders]
        return Log({"sender": senders, "receiver": receivers, "weight": values})
