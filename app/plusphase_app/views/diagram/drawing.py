"""Where a diagram's names stand, and the lines between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPen

from plusphase.project.params import Params, param
from plusphase_app.painting.text import sized
from plusphase_app.plotting.axis import spread
from plusphase_app.theme import Theme

Positions = Mapping[str, tuple[float, float]]
LARGEST = 2.4
"""The names' size, as a share of the theme's."""
PAD, BOX, APART, ROW = 0.2, 1.15, 0.45, 1.65
"""In lines of text: a name's margin and height, and the least gap across and pitch down."""


class Children(Params):
    of: list[str] = param(..., "The parents.")
    are: list[str] = param(..., "Their children.")


@dataclass(frozen=True)
class NodeBoxes:
    boxes: dict[str, QRectF]
    font: QFont
    share: float


def families(nodes: Positions, links: Sequence[Sequence[str]]) -> list[Positions]:
    """The parts of the diagram that no link joins, in the order of the nodes."""
    parts = {name: {name} for name in nodes}
    for link in links:
        joined = set().union(*(parts[name] for name in link))
        parts |= dict.fromkeys(joined, joined)
    distinct = {id(part): part for part in parts.values()}.values()
    return [
        {name: position for name, position in nodes.items() if name in part} for part in distinct
    ]


def side_by_side(parts: Sequence[Positions]) -> Positions:
    """The parts side by side, with their tops level."""
    positions: dict[str, tuple[float, float]] = {}
    for part in parts:
        start = max((x + 1 for x, _ in positions.values()), default=0)
        left, top = min(x for x, _ in part.values()), max(y for _, y in part.values())
        positions |= {name: (x - left + start, y - top) for name, (x, y) in part.items()}
    return positions


def place(positions: Positions, area: QRectF, font: QFont) -> NodeBoxes:
    """The largest names that fit. Within a row, long names push their neighbours aside."""
    metrics = QFontMetricsF(font)
    line = metrics.height()
    widths = {name: metrics.horizontalAdvance(name[:30]) + 2 * PAD * line for name in positions}
    levels = sorted({y for _, y in positions.values()})
    rows = [
        sorted((n for n in positions if positions[n][1] == y), key=positions.__getitem__)
        for y in levels
    ]
    widest = max(sum(widths[name] + APART * line for name in row) for row in rows) - APART * line
    pitch = ROW * line / min((b - a for a, b in pairwise(levels)), default=1)
    span = levels[-1] - levels[0]
    fits = area.width() / widest, area.height() / (span * pitch + BOX * line)
    share = min(*fits, LARGEST)
    scaled = sized(font, min(share, (1 + share) / 2))  # the links get half of any spare room
    # Where the font may shrink no further, the boxes still do.
    wide, high = (max(min(fit, scaled.pixelSize() / font.pixelSize()), 0.01) for fit in fits)

    xs = [x for x, _ in positions.values()]
    usual = wide * (max(widths.values()) + APART * line)
    across = min((area.width() - 0.7 * usual) / (max(xs) - min(xs) or 1), 1.5 * usual)
    up = min((area.height() - BOX * line * high) / (span or 1), 1.9 * pitch * high)
    boxes = {}
    for row, level in zip(rows, levels, strict=True):
        sizes = np.array([widths[name] * wide for name in row])
        wanted = np.array([positions[name][0] - (max(xs) + min(xs)) / 2 for name in row]) * across
        gap, half = APART * line * wide, area.width() / 2
        lefts = spread(wanted, sizes + gap, -half - gap / 2, half + gap / 2) - sizes / 2
        top = (levels[0] + span / 2 - level) * up - BOX * line * high / 2
        for name, left, size in zip(row, lefts.tolist(), sizes.tolist(), strict=True):
            boxes[name] = QRectF(left, top, size, BOX * line * high).translated(area.center())
    return NodeBoxes(boxes, scaled, share)


def draw_links(
    painter: QPainter,
    boxes: Mapping[str, QRectF],
    pairs: Sequence[tuple[str, str]],
    children: Sequence[Children],
    theme: Theme,
) -> None:
    """A double line for a pair, and a bracket from parents down to their children."""
    lines = []
    for first, second in (pair for pair in pairs if pair[0] in boxes):
        link = QLineF(boxes[first].center(), boxes[second].center())
        lines += [link.translated(0, side * boxes[first].height() / 10) for side in (-1, 1)]
    for family in (each for each in children if each.of and each.are and each.of[0] in boxes):
        parents = sorted((boxes[name] for name in family.of), key=QRectF.left)
        below = [boxes[name] for name in family.are]
        x = (parents[0].right() + parents[-1].left()) / 2
        y = (max(box.bottom() for box in parents) + min(box.top() for box in below)) / 2
        ends = [x, *(box.center().x() for box in below)]
        top = parents[0].center().y() + parents[0].height() / 10
        lines += [QLineF(x, top, x, y), QLineF(min(ends), y, max(ends), y)]
        lines += [QLineF(box.center().x(), y, box.center().x(), box.top()) for box in below]
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(
        QPen(theme.muted, max(round(theme.line_width / 2), 1), c=Qt.PenCapStyle.SquareCap)
    )
    painter.drawLines(lines)
    painter.restore()
