"""One plot's pyqtgraph items: its view box, its axes, and the items that show its marks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPaintEngine, QPainter, QTransform
from PySide6.QtWidgets import QGraphicsScene

from plusphase_app.plotting.adapter.axes import ThemedAxis
from plusphase_app.plotting.adapter.color_bar import ColorBar
from plusphase_app.plotting.axis import Ruler
from plusphase_app.plotting.marks import Line, Mark, Paper, Picture

LONG_CURVE = 10_000
"""Points from which pyqtgraph's downsampling saves more time than its item costs."""


class Panel:
    """Items are kept from frame to frame, and hidden while they are not needed."""

    paper: Paper
    clip: QRectF
    pixels: QTransform
    """The painter's transform outside the scene."""

    def __init__(self, scene: QGraphicsScene) -> None:
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False)
        self.x, self.y, self.bar = ThemedAxis("bottom"), ThemedAxis("left"), ColorBar()
        self.box.disableAutoRange()
        self.box.setFlag(self.box.GraphicsItemFlag.ItemClipsChildrenToShape, False)
        self.box.setZValue(1)
        self.parts = self.y, self.x, self.bar, self.box
        for item in self.parts:
            scene.addItem(item)
        self.y.linkToView(self.box)  # for the length of its grid lines
        self._rulers: tuple[Ruler, ...] = ()
        self._items: dict[tuple[int, Callable[..., Any]], Any] = {}

    def move(self, factors: Sequence[float], centre: QPointF, to: QPointF) -> list[list[float]]:
        """The view box's ranges once it is scaled about one pixel, and that is moved to another."""
        self._follow_paper()
        self._rulers = ()
        start, stop = self.box.mapSceneToView(centre), self.box.mapSceneToView(to)
        self.box.scaleBy(factors, start)
        self.box.translateBy(start - stop)
        return list(self.box.viewRange())

    def _follow_paper(self) -> None:
        """Only pyqtgraph's own items and its zooming need the ranges, which are slow to set."""
        if (rulers := (self.paper.x, self.paper.y)) != self._rulers:
            self._rulers = x, y = rulers
            self.box.invertX(x.start > x.stop)
            self.box.invertY(y.start < y.stop)
            across, up = ([float(r.scaled(r.low)), float(r.scaled(r.high))] for r in rulers)
            self.box.setRange(xRange=across, yRange=up, padding=0)
            self.box.prepareForPaint()

    def show(self, marks: Sequence[Mark], paper: Paper, spare: float, pixels: QTransform) -> None:
        """Marks may reach `spare` pixels outside the paper."""
        self.paper, self.pixels = paper, pixels
        self.clip = paper.rect.adjusted(-spare, -spare, spare, spare)
        self.box.show()
        self.box.setGeometry(paper.rect)
        used: set[object] = set()
        for kind, group in groupby(marks, self._kind):
            together = list(group)
            if kind is not MarksItem:
                self._follow_paper()
            for each in [together] if kind is MarksItem else together:
                key = len(used), kind
                if key not in self._items:
                    self._items[key] = kind(self)
                self._items[key].setZValue(len(used))
                self._items[key].take(each)
                used.add(key)
        for key, item in self._items.items():
            item.setVisible(key in used)

    def _kind(self, mark: Mark) -> Callable[..., Any]:
        if type(mark) is Picture and np.size(mark.values):
            return PictureItem
        if type(mark) is Line and np.size(mark.x) >= LONG_CURVE and not self.paper.x.log:
            # pyqtgraph's downsampling and clipping assume rising, evenly spaced points.
            steps = np.diff(mark.finite()[0])
            if len(steps) and 0 < steps.max() <= 2 * steps.min():
                return CurveItem
        return MarksItem

    @contextmanager
    def in_pixels(self, painter: QPainter) -> Iterator[None]:
        """Thick lines are many times slower to draw through the view box's transform."""
        painter.save()
        try:
            painter.setWorldTransform(self.pixels)
            painter.setClipRect(self.clip.toRect(), Qt.ClipOperation.IntersectClip)
            painter.setFont(self.paper.theme.font())
            yield
        finally:
            painter.restore()


class MarksItem(pg.GraphicsObject):
    """Marks that paint themselves."""

    def __init__(self, panel: Panel) -> None:
        super().__init__(panel.box.childGroup)
        self.panel = panel

    def take(self, marks: Sequence[Mark]) -> None:
        self.prepareGeometryChange()
        self.marks = marks

    def boundingRect(self) -> QRectF:
        return QRectF(self.panel.box.viewRect()) if hasattr(self, "panel") else QRectF()

    def paint(self, painter: QPainter, *_: object) -> None:
        with self.panel.in_pixels(painter):
            for mark in self.marks:
                mark.draw(painter, self.panel.paper)


class CurveItem(MarksItem):
    """A long line, which pyqtgraph clips to the view and reduces to its peaks."""

    def __init__(self, panel: Panel) -> None:
        super().__init__(panel)
        self.points = pg.PlotDataItem(
            pen=None, skipFiniteCheck=True, autoDownsampleFactor=0.5, dynamicRangeLimit=None
        )
        self.points.setParentItem(self)
        self.points.setDownsampling(auto=True, method="peak")
        self.points.setClipToView(True)
        self.line: Line | None = None

    def take(self, line: Any) -> None:
        self.prepareGeometryChange()
        if line is not self.line:
            self.line = line
            self.points.setData(*line.finite())

    def paint(self, painter: QPainter, *_: object) -> None:
        assert self.line is not None
        with self.panel.in_pixels(painter):
            self.line.draw_through(painter, self.panel.paper, *self.points.getData())


class PictureItem(pg.ImageItem):
    def __init__(self, panel: Panel) -> None:
        super().__init__()
        self.panel = panel
        self.setParentItem(panel.box.childGroup)

    def take(self, picture: Picture) -> None:
        self.picture, (x, y) = picture, picture.finite()
        pixels = picture.scale.pixels(picture.values, self.panel.paper.theme)
        self.setImage(pixels, autoLevels=False, levels=None)
        self.setRect(QRectF(QPointF(x[0], y[0]), QPointF(x[1], y[1])))

    def paint(self, painter: QPainter, *options: object) -> None:
        own = painter.worldTransform()
        with self.panel.in_pixels(painter):
            if painter.paintEngine().type() != QPaintEngine.Type.Raster:
                self.picture.draw(painter, self.panel.paper)  # as vectors
                return
            painter.setWorldTransform(own)
            painter.setOpacity(self.picture.strength)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            super().paint(painter, *options)
