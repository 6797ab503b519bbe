"""A table that draws only the rows on screen, and the view that holds one."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QFontMetricsF, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from plusphase.arrays import Flags, Ints
from plusphase_app.painting.strokes import mixed
from plusphase_app.painting.text import draw_paragraph, draw_text
from plusphase_app.session.priority import window_at_work
from plusphase_app.theme import Theme, current_theme
from plusphase_app.views.base import View
from plusphase_app.views.tables.columns import WIDEST_PICTURE, Column
from plusphase_app.widgets.button_bar import Bar, stack

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
MOST_COLUMNS = 200
MOST_PICTURE_ROWS = 120
MOST_SLACK = 1.1
"""How much wider than its texts need a table stays, if that takes columns out of sight."""


class _Model(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.columns: Sequence[Column] = ()
        self.rows: Ints = np.arange(0)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.columns[index.column()].text(self.rows[index.row()])
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Horizontal and section < len(self.columns):
            if role == Qt.ItemDataRole.DisplayRole:
                return self.columns[section].title
            if role == Qt.ItemDataRole.TextAlignmentRole:
                return self.columns[section].align
        return None


class Table(QTableView):
    picked = Signal(int)
    """A row was clicked, or reached with the keys. It is counted as in the columns' arrays."""

    def __init__(self) -> None:
        super().__init__()
        self.content = _Model()
        self.hint = ""
        """Shown while there are no rows."""
        self._marked: Flags | None = None
        self._widths: list[int] = []
        self._least_widths: list[int] = []
        self._shortfalls: list[float] = []
        self._theme = current_theme()
        self._font = self._theme.font()
        self.setModel(self.content)
        self.setShowGrid(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setMinimumSize(60, 40)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionsClickable(False)
        self.clicked.connect(self._pick)

    def _pick(self, index: QModelIndex) -> None:
        if index.isValid():
            self.picked.emit(int(self.content.rows[index.row()]))

    def mark(self, row: int | None) -> None:
        """Choose a row, as `picked` counts, and scroll to it; or none."""
        places = np.flatnonzero(self.content.rows == row)
        if not len(places):
            self.clearSelection()
        elif not self.selectionModel().isRowSelected(place := int(places[0])):
            self.setCurrentIndex(self.content.index(place, max(self.columnAt(0), 0)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex().row()
        super().keyPressEvent(event)
        if self.currentIndex().row() != before:
            self._pick(self.currentIndex())

    def show_columns(
        self, columns: Sequence[Column], marked: Flags | None = None, rows: Ints | None = None
    ) -> None:
        """`marked` rows are tinted; `rows` are those to show. The scrolling stays as it is."""
        model, theme, columns = self.content, current_theme(), columns[:MOST_COLUMNS]
        rows = np.arange(len(columns[0].values) if columns else 0) if rows is None else rows
        alike = [(type(c), c.title) for c in columns] == [(type(c), c.title) for c in model.columns]
        afresh = not alike or theme != self._theme
        self._marked, self._theme, self._font = marked, theme, theme.font()
        if alike and len(rows) > len(model.rows):
            model.beginInsertRows(ROOT, len(model.rows), len(rows) - 1)
            model.columns, model.rows = columns, rows
            model.endInsertRows()
        elif alike and len(rows) < len(model.rows):
            model.beginRemoveRows(ROOT, len(rows), len(model.rows) - 1)
            model.columns, model.rows = columns, rows
            model.endRemoveRows()
        elif alike:
            model.columns, model.rows = columns, rows
        else:
            model.beginResetModel()
            model.columns, model.rows = columns, rows
            model.endResetModel()
        self._fit(afresh)
        self.viewport().update()

    def _widths_of(self, columns: Sequence[Column], tight: bool = False) -> list[int]:
        """Each column's width with its margins. A `tight` one halves them, and cuts long texts."""
        theme = current_theme()
        metrics = QFontMetricsF(theme.font())
        longest = WIDEST_PICTURE * metrics.height() if tight else np.inf
        widths = (
            max(
                column.picture_size(metrics.height())[0]
                + min(column.text_width(metrics), longest)
                - tight * theme.spacing,
                metrics.horizontalAdvance(column.title[:60]),
            )
            for column in columns[:MOST_COLUMNS]
        )
        return [round(width + 2 * theme.spacing + 2) for width in widths]

    @property
    def room(self) -> int:
        """The width for columns, whether or not there is a scroll bar yet."""
        return self.maximumViewportSize().width() - self.verticalScrollBar().sizeHint().width()

    def fits(self, columns: Sequence[Column]) -> bool:
        return sum(self._widths_of(columns, tight=True)) <= self.room

    def _fit(self, afresh: bool) -> None:
        """While the data come in, columns seldom narrow, so that they do not jitter."""
        columns, line = self.content.columns, QFontMetricsF(self._font).height()
        widths = self._widths_of(columns)
        if not afresh:
            kept = list(map(max, widths, self._widths))
            if sum(kept) <= max(self.room, MOST_SLACK * sum(widths)):
                widths = kept
        if afresh or widths != self._widths:
            self._widths, self._least_widths = widths, self._widths_of(columns, tight=True)
            self._shortfalls = [column.shortfall(QFontMetricsF(self._font)) for column in columns]
            self._spread()
        tallest = max([line, *(column.picture_size(line)[1] for column in columns)])
        height = round(tallest + 0.8 * self._theme.spacing)
        if height != self.verticalHeader().defaultSectionSize():
            self.verticalHeader().setDefaultSectionSize(height)

    def _spread(self) -> None:
        """Share out spare width, but not so that columns drift apart; or narrow them to fit."""
        widths = np.array(self._widths, float)
        if (spare := self.room - widths.sum()) >= 0:
            short = np.array(self._shortfalls)
            if given := min(spare, short.sum()):
                widths += short * given / short.sum()
            widths += min((spare - given) / max(len(widths), 1), 5 * self._theme.font_px)
        else:
            slack = widths - self._least_widths
            if slack.sum() >= -spare:
                widths += slack * spare / slack.sum()
        for place, width in enumerate(widths.tolist()):
            self.setColumnWidth(place, int(width))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._spread()
        super().resizeEvent(event)

    def _draw_rows(
        self, painter: QPainter, area: QRectF, places: range, chosen: Collection[int] = ()
    ) -> None:
        """These rows, from the area's top left corner. Columns wholly outside it are skipped."""
        theme, high = self._theme, self.verticalHeader().defaultSectionSize()
        left, shown = 0.0, list[tuple[Column, float, float] | None]()
        for column, wanted in zip(self.content.columns, self._widths, strict=False):
            width = self.columnWidth(len(shown))
            margin = theme.spacing - min(max(wanted - width, 0), theme.spacing) / 2
            seen = left < area.width() and area.left() + left + width > 0
            cell = column, area.left() + left + margin, width - 2 * margin
            shown.append(cell if seen else None)
            left += width
        painter.setFont(self._font)
        for count, place in enumerate(places):
            row, top = int(self.content.rows[place]), area.top() + count * high
            band = QRectF(area.left(), top, left, high)
            if place in chosen:
                painter.fillRect(band, theme.tint)
            elif self._marked is not None and self._marked[row]:
                painter.fillRect(band, mixed(theme.bad, theme.surface, 0.09))
            painter.fillRect(band.adjusted(0, high - 1, 0, 0), theme.grid)
            for column, x, wide in filter(None, shown):
                column.draw(painter, QRectF(x, top, wide, high - 1), row, theme)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Row by row: Qt's own way, with a delegate for each cell, takes twice as long."""
        with window_at_work(), QPainter(self.viewport()) as painter:
            dirty, count = event.rect(), len(self.content.rows)
            if not count:
                painter.setFont(self._font)
                room = QRectF(self.viewport().rect()).adjusted(12, 0, -12, 0)
                draw_paragraph(painter, room, self.hint, self._theme.muted)
            elif (first := self.rowAt(dirty.top())) >= 0:
                last = self.rowAt(dirty.bottom())
                left, top = self.columnViewportPosition(0), self.rowViewportPosition(first)
                area = QRectF(left, top, dirty.right() + 1 - left, dirty.height())
                chosen = {index.row() for index in self.selectedIndexes()}
                self._draw_rows(painter, area, range(count)[first : last + 1 or None], chosen)

    def picture_size(self) -> QSize:
        """Room for every column and, within a limit, for every row."""
        rows, high = len(self.content.rows), self.verticalHeader().defaultSectionSize()
        lines = max(min(rows, MOST_PICTURE_ROWS), 1)
        width = max(self.horizontalHeader().length(), 20 * self._theme.font_px)
        return QSize(width, round(1.7 * self._theme.font_px) + lines * high + 2)

    def paint_picture(self, painter: QPainter, rect: QRectF) -> None:
        """Every column, and as many rows as fit from the first on screen. A cut is stated."""
        theme, columns = self._theme, self.content.columns
        edges = np.cumsum([0, *map(self.columnWidth, range(len(columns)))]).tolist()
        scale = min(1, rect.width() / max(edges[-1], 1))
        head, high = 1.7 * theme.font_px, self.verticalHeader().defaultSectionSize()
        fitting = int((rect.height() / scale - head) / high)
        rows = len(self.content.rows)
        fitting -= fitting < rows
        first = max(min(self.rowAt(0), rows - fitting), 0)
        painter.save()
        painter.translate(rect.topLeft())
        painter.scale(scale, scale)
        painter.fillRect(QRectF(0, 0, edges[-1], head), theme.raised)
        for place, column in enumerate(columns):
            left, width = edges[place], edges[place + 1] - edges[place]
            painter.setFont(self._font)
            title = QRectF(left + theme.spacing, 0, width - 2 * theme.spacing, head)
            draw_text(painter, title, column.title, theme.muted, column.align)
        body = QRectF(0, head, edges[-1], fitting * high)
        self._draw_rows(painter, body, range(rows)[first : first + max(fitting, 0)])
        if fitting < rows:
            painter.setFont(self._font)
            foot = QRectF(theme.spacing, head + fitting * high, rect.width() / scale, high)
            words = f"Rows {first + 1:,} to {first + fitting:,} of {rows:,}"
            draw_text(painter, foot, words, theme.text)
        painter.restore()


class TableView(View):
    """A view with a bar above a table. A subclass's constructor calls `build`."""

    def build(self) -> None:
        self.bar, self.grid = Bar(), Table()
        self.drawn: tuple[object, ...] = ()
        stack(self, self.bar, self.grid)

    def is_new(self, *state: object) -> bool:
        """Whether any of these is another object than at the last call."""
        same = len(state) == len(self.drawn) and all(
            a is b for a, b in zip(state, self.drawn, strict=True)
        )
        self.drawn = state
        return not same

    def redraw(self) -> None:
        self.drawn = ()
        self.refresh_wanted.emit()

    def restyle(self, theme: Theme) -> None:
        self.drawn = ()

    def picture_size(self) -> QSize:
        return self.grid.picture_size()

    def paint_picture(self, painter: QPainter, rect: QRectF) -> None:
        self.grid.paint_picture(painter, rect)
