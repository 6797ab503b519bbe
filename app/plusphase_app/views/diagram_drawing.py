"""Drawing a diagram of named nodes, joined as pairs and as parents with their children."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPen

from plusphase.project.params import Params, param
from plusphase_app.theme import Theme
from plusphase_app.views.drawing.text import sized

Spots = Mapping[str, tuple[float, float]]
LARGEST, SMALLEST = 1.7, 0.3
"""The names' size, as a share of the theme's."""
PAD, APART, ROW = 0.22, 0.45, 1.65
"""In lines of text: a name's margin, the least gap between neighbours, the least row pitch."""


class Children(Params):
    of: list[str] = param(..., "The parents.")
    are: list[str] = param(..., "Their children.")


@dataclass(frozen=True)
class Placed:
    boxes: dict[str, QRectF]
    font: QFont
    share: float


def families(nodes: Spots, ties: Sequence[Sequence[str]]) -> list[Spots]:
    """The parts of the diagram that no tie joins, in the order of the nodes."""
    parts = {name: {name} for name in nodes}
    for tie in ties:
        joined = set().union(*(parts[name] for name in tie))
        parts |= dict.fromkeys(joined, joined)
    distinct = {id(part): part for part in parts.values()}.values()
    return [{name: spot for name, spot in nodes.items() if name in part} for part in distinct]


def abreast(parts: Sequence[Spots]) -> Spots:
    """The parts side by side, with their tops level."""
    spots: dict[str, tuple[float, float]] = {}
    for part in parts:
        start = max((x + 1 for x, _ in spots.values()), default=0)
        left, top = min(x for x, _ in part.values()), max(y for _, y in part.values())
        spots |= {name: (x - left + start, y - top) for name, (x, y) in part.items()}
    return spots


def place(spots: Spots, area: QRectF, font: QFont) -> Placed:
    """The largest names that leave room between neighbours."""
    metrics = QFontMetricsF(font)
    line = metrics.height()
    widths = {name: metrics.horizontalAdvance(name[:30]) + 2 * PAD * line for name in spots}
    across = max(
        (
            ((widths[a] + widths[b]) / 2 + APART * line) / abs(spots[a][0] - spots[b][0])
            for a, b in combinations(spots, 2)
            if spots[a][1] == spots[b][1] and spots[a][0] != spots[b][0]
        ),
        default=max(widths.values()),
    )
    levels = sorted({y for _, y in spots.values()})
    up = ROW * line / min((b - a for a, b in pairwise(levels)), default=1)
    left = min(x * across - widths[name] / 2 for name, (x, _) in spots.items())
    right = max(x * across + widths[name] / 2 for name, (x, _) in spots.items())
    span = levels[-1] - levels[0]
    share = min(area.width() / (right - left), area.height() / (span * up + 1.15 * line), LARGEST)
    share = max(int(share * font.pixelSize()) / font.pixelSize(), SMALLEST)
    # What room is left goes between the nodes.
    stretch = min(area.width() / (right - left), 1.5 * share)
    up = min((area.height() - 1.15 * line * share) / (span or 1), 1.9 * up * share)
    boxes = {}
    for name, (x, y) in spots.items():
        boxes[name] = box = QRectF(0, 0, widths[name] * share, 1.15 * line * share)
        offset = (x * across - (left + right) / 2) * stretch, (levels[0] + span / 2 - y) * up
        box.moveCenter(area.center() + QPointF(*offset))
    return Placed(boxes, sized(font, share), share)


def draw_ties(
    painter: QPainter,
    boxes: Mapping[str, QRectF],
    pairs: Sequence[tuple[str, str]],
    children: Sequence[Children],
    theme: Theme,
) -> None:
    """A double line for a pair, and a bracket from parents down to their children."""
    lines = []
    for first, second in (pair for pair in pairs if pair[0] in boxes):
        tie = QLineF(boxes[first].center(), boxes[second].center())
        lines += [tie.translated(0, side * boxes[first].height() / 10) for side in (-1, 1)]
    for family in (each for each in children if each.of and each.are and each.of[0] in boxes):
        parents = sorted((boxes[name] for name in family.of), key=QRectF.left)
        young = [boxes[name] for name in family.are]
        x = (parents[0].right() + parents[-1].left()) / 2
        y = (max(box.bottom() for box in parents) + min(box.top() for box in young)) / 2
        ends = [x, *(box.center().x() for box in young)]
        top = parents[0].center().y() + parents[0].height() / 10
        lines += [QLineF(x, top, x, y), QLineF(min(ends), y, max(ends), y)]
        lines += [QLineF(box.center().x(), y, box.center().x(), box.top()) for box in young]
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(
        QPen(theme.muted, max(round(theme.line_width / 2), 1), c=Qt.PenCapStyle.SquareCap)
    )
    painter.drawLines(lines)
    painter.restore()
