"""The lines above the network: the event's name, the phase and the counters."""

from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from plusphase.network.frame import Frame
from plusphase_app.painting.text import RIGHT, draw_text, line_height, text_width
from plusphase_app.theme import Theme

LONG_COUNTERS = "epoch 100 · trial 100 · minus · cycle 10"
"""Room is measured on this, so that the picture does not jump as the counters run."""


class Status(NamedTuple):
    bottom: float
    free: QRectF | None
    """Room beside the event's name, for a colour bar."""


def counters(frame: Frame) -> str:
    told = f"epoch {frame.epoch}" if frame.training else "test"
    if frame.trial:
        told += f" · trial {frame.trial} · {frame.phase} · cycle {frame.cycle}"
    return told


def draw_status(
    painter: QPainter, area: QRectF, frame: Frame, hint: str, theme: Theme, leave_room: bool
) -> Status:
    """On one line or two, at the top of the area. A hint takes the event's place."""
    line, told, usual = line_height(painter), counters(frame), text_width(painter, LONG_COUNTERS)
    first, free = QRectF(area.left(), area.top(), area.width(), line), None
    if area.width() < usual:
        told = told.replace(" · ", " ").replace("epoch", "ep.").replace("cycle", "cyc.")
    if area.width() > usual + 9 * line:
        last = QRectF(first)
        draw_text(painter, first, told, theme.muted, RIGHT)
        first.setWidth(area.width() - text_width(painter, told) - line / 2)
    else:
        last = first.translated(0, line)
        draw_text(painter, last, told, theme.muted)
        if leave_room and area.width() > 18 * line:
            free = first.adjusted(0.53 * area.width(), 0, 0, 0)
            first.setWidth(area.width() * (1 if hint else 0.51))
    painter.setFont(theme.font(bold=not hint))
    color = theme.accent if hint else theme.text
    draw_text(painter, first, hint or frame.event or "No event yet", color)
    painter.setFont(theme.font())
    return Status(last.bottom(), free)
