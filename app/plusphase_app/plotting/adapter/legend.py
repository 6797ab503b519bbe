"""pyqtgraph's legend, in as few rows as fit above a plot."""

import html
from collections.abc import Collection, Iterable

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QGraphicsScene

from plusphase_app.painting.text import MOST_CHARACTERS
from plusphase_app.plotting.marks import Mark
from plusphase_app.theme import Theme

SAMPLE, GAP = 1.5, 0.6
"""The widths of a sample and of the gap after a name, in line heights."""


class Sample(pg.ItemSample):
    """A mark's sample in the legend. Its item is the mark and a theme, or None."""

    def boundingRect(self) -> QRectF:
        return QRectF(self.rect())

    def paint(self, painter: QPainter, *_: object) -> None:
        if self.item is not None:
            mark, theme = self.item
            mark.draw_sample(painter, self.rect(), theme)


class Legend:
    def __init__(self, scene: QGraphicsScene) -> None:
        self._scene = scene
        self._item: pg.LegendItem | None = None
        self._built: object = None
        self._top = 0

    def show(
        self, area: QRectF, marks: Iterable[Mark], theme: Theme, hidden: Collection[str]
    ) -> dict[str, QRectF]:
        """Put an entry for each name at the top of the area, and say where each one is."""
        samples: dict[str, Mark] = {}
        for mark in marks:
            if mark.name and mark.strength > getattr(samples.get(mark.name), "strength", 0):
                samples[mark.name] = mark
        if (wanted := (list(samples), QRectF(area), theme)) != self._built:
            self._built = wanted
            self._build(*wanted)
        assert self._item is not None
        self._top, entries = round(area.top()), {}
        self._item.setY(self._top)
        for name, (sample, label) in zip(self._names, self._item.items, strict=True):
            sample.item = (samples[name], theme) if name else None
            for part in (sample, label):
                part.setOpacity(0.35 if name in hidden else 1)
            entries[name] = sample.sceneBoundingRect() | label.sceneBoundingRect()
        return entries

    def lower(self, pixels: int) -> None:
        """Until it is next shown."""
        assert self._item is not None
        self._item.setY(self._top + pixels)

    def _build(self, names: list[str], area: QRectF, theme: Theme) -> None:
        metrics = QFontMetricsF(theme.font())
        line, right = metrics.height(), Qt.TextElideMode.ElideRight
        extra = (SAMPLE + GAP) * line + 5
        plain = (" ".join(name[:MOST_CHARACTERS].splitlines()) for name in names)
        texts = [metrics.elidedText(text, right, area.width() - extra) for text in plain]
        widths = [metrics.horizontalAdvance(text) + extra for text in texts]

        def width(columns: int) -> float:
            return sum(max(widths[column::columns]) for column in range(columns)) - GAP * line

        most = min(len(names), int(area.width() / extra))
        columns = next((n for n in range(most, 1, -1) if width(n) <= area.width()), 1)
        if len(names) > (room := columns * max(int(area.height() / line), 2)):
            texts[room - 1 :] = [f"and {len(names) - room + 1} more"]
            names = [*names[: room - 1], ""]
        if self._item is not None:
            self._item.hide()
            self._item.deleteLater()
        size = f"{theme.font().pixelSize()}px"
        self._names, self._item = names, pg.LegendItem(frame=False, labelTextSize=size)
        item = self._item
        item.sampleType, item.columnCount = Sample, columns
        item.setFlag(item.GraphicsItemFlag.ItemIgnoresTransformations, False)
        item.layout.setContentsMargins(0, 0, 0, 0)
        self._scene.addItem(item)
        for name, text in zip(names, texts, strict=True):
            item.addItem(None, "")
            sample, label = item.items[-1]
            sample.setFixedWidth(SAMPLE * line)
            sample.setFixedHeight(line)
            label.item.setFont(theme.font())
            label.item.document().setDocumentMargin(0)
            markup = f"<span style='white-space: pre'>{html.escape(text)}</span>"
            label.setText(markup, color=theme.text if name else theme.muted)
        for column in range(1, 2 * columns, 2):
            item.layout.setColumnSpacing(column, GAP * line)
        item.layout.invalidate()
        item.resize(item.layout.effectiveSizeHint(Qt.SizeHint.PreferredSize))
        item.layout.activate()
        item.setPos(round(area.center().x() - item.width() / 2), round(area.top()))
