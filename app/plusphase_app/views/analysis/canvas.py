"""The analysis figure under the mouse: reading events, picking out a group, zooming."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QPushButton, QScrollBar, QVBoxLayout

from plusphase.analysis.activity import NAME
from plusphase.analysis.layer_analysis import LayerAnalysis
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.text import draw_paragraph, number
from plusphase_app.views.analysis.figure import Figure, Placed, draw_figure

SCROLL_BAR = 12


class AnalysisCanvas(Canvas):
    zoomed = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.figure = Figure(())
        self.hint = ""
        """Shown while there are no panels."""
        self.placed = Placed()
        self.scroll_bar = QScrollBar(Qt.Orientation.Vertical, self)
        self.scroll_bar.hide()
        self.scroll_bar.valueChanged.connect(self._scrolled)
        self.pressed.connect(self._pick)
        self.run_button = QPushButton("Cluster Run")
        self.run_button.setProperty("look", "primary")
        column = QVBoxLayout(self)
        column.addStretch(1)
        column.addWidget(
            self.run_button, 1, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop
        )

    def change(self, **changes: Any) -> None:
        """Change some of the figure's fields."""
        self.figure = figure = replace(self.figure, **changes)
        scrolls = figure.first is not None and figure.method == "dendrogram"
        self.scroll_bar.setVisible(scrolls and bool(figure.panels))
        self.run_button.setVisible(not figure.panels)
        self.update()

    def zoom(self, to_events: bool) -> None:
        self.change(first=self.scroll_bar.value() if to_events else None)
        self.zoomed.emit(to_events)

    def _scrolled(self, first: int) -> None:
        if self.figure.first is not None:
            self.change(first=first)

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        self.placed = Placed()
        if not self.figure.panels:
            above = rect.adjusted(20, 0, -20, -rect.height() / 2)
            above.setTop(max(above.top(), above.bottom() - 6 * self.theme.font_px))
            draw_paragraph(painter, above, self.hint, self.theme.muted)
            return
        room = rect.adjusted(0, 0, -SCROLL_BAR * self.scroll_bar.isVisibleTo(self), 0)
        self.placed = draw_figure(painter, room, self.figure, self.theme)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.placed.events_at:
            count, rows = (
                len(self.figure.panels[0].study.activity.names),
                self.placed.rows_when_zoomed,
            )
            self.scroll_bar.setRange(0, max(count - rows, 0))
            self.scroll_bar.setPageStep(rows)

    def _under(self, point: QPointF) -> tuple[LayerAnalysis, Sequence[int]] | None:
        for panel, events_at in self.placed.events_at.items():
            if events := events_at(point):
                return panel.study, events
        return None

    def note_at(self, point: QPointF) -> Sequence[str]:
        if (under := self._under(point)) is None:
            return ()
        study, events = under
        labels = study.activity.labels
        lines = [" and ".join(labels[NAME][event] for event in events)]
        if len(events) == 2:
            row, column = study.similarity.order.argsort()[list(events)]
            return [*lines, f"similarity {number(float(study.similarity.matrix[row, column]))}"]
        return lines + [
            f"{name}: {each[events[0]]}" for name, each in labels.items() if name != NAME
        ]

    def _pick(self, point: QPointF) -> None:
        under = self._under(point)
        group = None if under is None else int(under[0].groups.codes[under[1][0]])
        self.change(highlighted=None if group == self.figure.highlighted else group)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.figure.method == "dendrogram" and (under := self._under(event.position())):
            place = int(under[0].dendrogram.places[under[1][0]])
            self.scroll_bar.setValue(place - self.placed.rows_when_zoomed // 2)
            self.change(highlighted=None)
            self.zoom(self.figure.first is None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.scroll_bar.isVisible():
            QApplication.sendEvent(self.scroll_bar, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.scroll_bar.setGeometry(self.width() - SCROLL_BAR, 0, SCROLL_BAR, self.height())
