"""A view with one interactive picture, and a table and a plot beside or below it."""

from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from plusphase_app.painting.text import line_height
from plusphase_app.theme import Theme

COMFORTABLE_EMS = 44
"""In a pane whose mean side is longer than this, the text and the lines grow with the pane."""
MOST_ZOOM = 1.7
TABLE_LINES = 15
"""The width that a table needs, in lines of text."""
ROW_LINES = 1.5
"""The height that a row likes, in lines of text."""


class SplitLayout(NamedTuple):
    theme: Theme
    """The theme to draw with. The painter has been given its font."""
    line: float
    main: QRectF
    rest: QRectF

    @classmethod
    def laid_out(cls, painter: QPainter, rect: QRectF, theme: Theme) -> "SplitLayout":
        ems = abs(rect.width() * rect.height()) ** 0.5 / theme.font_px
        theme = replace(theme, scale=theme.scale * min(max(ems / COMFORTABLE_EMS, 1), MOST_ZOOM))
        painter.setFont(theme.font())
        line = line_height(painter)
        area = rect.adjusted(line / 2, line / 3, -line / 2, -line / 3)
        main, rest = QRectF(area), QRectF(area)
        if area.width() > 0.9 * area.height():
            beside = min(max(12 * line, 0.42 * area.width()), 0.55 * area.width())
            main.setWidth(min(area.height(), area.width() - beside))
            rest.setLeft(main.right() + 0.7 * line)
        else:
            main.setHeight(min(area.width(), 0.5 * area.height()))
            rest.setTop(main.bottom() + line / 2)
        return cls(theme, line, main, rest)

    def with_table(self, height: float) -> tuple[QRectF, QRectF, QRectF]:
        """Room for the interactive picture, a table that would like this height, and a plot."""
        main, table, plot = QRectF(self.main), QRectF(self.rest), QRectF(self.rest)
        if self.rest.width() > max(22 * self.line, 1.3 * self.rest.height()):
            table.setWidth(self.rest.width() / 2)
            table.setHeight(min(height, self.rest.height()))
            table.moveTop(self.rest.center().y() - table.height() / 2)
            plot.setLeft(table.right() + self.line / 2)
        elif table.left() > main.right() and table.width() < TABLE_LINES * self.line:
            table.setLeft(main.left())  # above both
            table.setHeight(min(height, 0.32 * self.rest.height()))
            main.setTop(table.bottom() + self.line / 4)
            plot.setTopLeft(main.topRight())
        else:
            table.setHeight(min(height, 0.45 * self.rest.height()))
            plot.setTop(table.bottom() + self.line / 4)
        return main, table, plot
