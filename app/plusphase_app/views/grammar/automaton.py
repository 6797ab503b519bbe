"""The training grammar's automaton, with the present node and the exit taken marked.

It needs a project that trains on a `grammar` environment.
"""

import math
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF

from plusphase.environments.grammar import Grammar
from plusphase.errors import PlusphaseError
from plusphase.project.params import Params
from plusphase.simulation.log import Log
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.key import draw_key
from plusphase_app.painting.strokes import bent, centered, draw_arrow, draw_box
from plusphase_app.painting.text import (
    CENTER,
    draw_text,
    fitting_font,
    line_height,
    sized,
    text_width,
)
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.network.unit_values import answer

MOST_NODES = 300
KEYED = 12
"""The lines of text, each way, from which a pane has room for a key."""
CRAMPED = "Enlarge this view (F11) to see every letter."
Spots = Mapping[str, tuple[float, float]]


def positions_of(grammar: Grammar) -> Spots:
    """The grammar's positions, if every node has one; else columns by distance from the start."""
    if grammar.nodes.keys() <= grammar.positions.keys():
        return {node: grammar.positions[node] for node in grammar.nodes}
    spots: dict[str, tuple[float, float]] = {}
    column, x = [grammar.start if grammar.start in grammar.nodes else next(iter(grammar.nodes))], 0
    while column:
        spots |= {node: (x, (len(column) - 1) / 2 - y) for y, node in enumerate(column)}
        reached = [to for node in column for to in grammar.nodes[node].values()]
        ahead = [
            node for node in dict.fromkeys(reached) if node in grammar.nodes and node not in spots
        ]
        column, x = ahead or [node for node in grammar.nodes if node not in spots][:1], x + 1
    return spots


class AutomatonView(CanvasView[Canvas]):
    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(Canvas(self._draw))
        self.exits: Mapping[str, Mapping[str, str]] = {}
        self._spots: Spots = {}
        self.node = self.taken = self.story = ""

    def refresh(self, snapshot: Snapshot) -> None:
        spec = snapshot.project.spec
        grammar = spec.environments[spec.training_environment]
        if not isinstance(grammar, Grammar):
            raise PlusphaseError(
                "an automaton is drawn only for a project that trains on a grammar."
            )
        if (grammar := grammar.automaton(spec)).nodes is not self.exits:
            if len(grammar.nodes) > MOST_NODES:
                raise PlusphaseError(f"an automaton of over {MOST_NODES} nodes is not drawn.")
            self.exits, self._spots = grammar.nodes, positions_of(grammar)
        labels = snapshot.frame.labels or {}
        self.node, self.taken = labels.get("node", ""), labels.get("exit", labels.get("next", ""))
        self.story = "Press Step to follow a string."
        if self.taken:
            layers = snapshot.layout.layers
            letters = layers[snapshot.layout.named("input")[0]].units
            outputs = answer(snapshot, snapshot.layout.named("target")[0])
            guess = letters[outputs.argmax()] if outputs.max() >= 0.1 else "–"
            self.story = f"saw {labels.get('letter')} · guesses {guess} · next is {labels['next']}"
        self.canvas.update()

    def _draw(self, painter: QPainter, rect: QRectF) -> None:
        if not self._spots:
            return
        theme, line = self.theme, line_height(painter)
        area = rect.adjusted(4, 1.4 * line, -4, -4)
        if min(rect.width(), rect.height()) > KEYED * line:
            area.setBottom(area.bottom() - line)
            if self.taken:
                key = [(theme.color("red"), "exit taken"), (theme.accent, "other exits")]
                draw_key(painter, area.translated(0, area.height()), [key], theme.text)
        centers, radius = self._place_nodes(area, line)
        share = min(radius / line * 1.15, 1.7)
        painter.setFont(sized(theme.font(bold=True), share))
        plates = []
        for node in sorted(self.exits, key=lambda node: node == self.node):
            ways: dict[str, list[str]] = {}
            for letter, to in self.exits[node].items():
                ways.setdefault(to, []).append(letter)
            for to, letters in ways.items():
                if to in centers:
                    way = self._exit_curve(node, to, centers, radius)
                    plates.append(self._draw_exit(painter, way, letters, node == self.node))
        # Where letters would collide, those of the present node win.
        taken: list[QRectF] = []
        for plate, text, color in reversed(plates):
            if not any(map(plate.intersects, taken)):
                taken.append(plate)
                draw_box(painter, plate, theme.surface, radius=line / 3)
                draw_text(painter, plate, text, color, CENTER)
        story = CRAMPED if len(taken) < len(plates) and not self.taken else self.story
        head = QRectF(rect.left() + line / 2, rect.top() + line / 4, rect.width() - line, line)
        painter.setFont(theme.font())
        draw_text(painter, head, story, theme.text if self.taken else theme.muted, CENTER)
        for node, center in centers.items():
            lit = node == self.node
            circle = centered(center, 2 * radius, 2 * radius)
            edge, fill = (theme.accent, theme.accent) if lit else (theme.muted, theme.raised)
            thick = theme.line_width * (0.6 if self.exits[node] else 1.2)
            draw_box(painter, circle, fill, edge, thick, radius)
            inside = circle.adjusted(thick, 0, -thick, 0)
            side = inside.width()
            # A word's corners would touch the circle, but a cramped word is better than none.
            fonts = (fitting_font(theme.font(), node, s * side, side, share) for s in (0.8, 1))
            if font := next(filter(None, fonts), None):
                painter.setFont(font)
                draw_text(painter, inside, node, theme.on_accent if lit else theme.text, CENTER)

    def _place_nodes(self, area: QRectF, line: float) -> tuple[dict[str, QPointF], float]:
        """The nodes' centres, and a radius that leaves room for arrows and loops."""
        xs, ys = zip(*self._spots.values(), strict=True)
        wide, high = max(xs) - min(xs) or 1, max(ys) - min(ys) or 1
        mid_x, mid_y = (max(xs) + min(xs)) / 2, (max(ys) + min(ys)) / 2
        radius = min(1.5 * line, area.height() / 10)
        for _ in range(2):  # the radius sets the margins, and the spacing limits the radius
            across = max(area.width() - 2.4 * radius, 1) / wide
            up = min(max(area.height() - 4.2 * radius - line / 2, 1) / high, 1.5 * across)
            centers = {
                node: area.center() + QPointF((x - mid_x) * across, (mid_y - y) * up)
                for node, (x, y) in self._spots.items()
            }
            points = [(point.x(), point.y()) for point in centers.values()]
            apart = (math.dist(a, b) for i, a in enumerate(points) for b in points[:i])
            radius = max(min(radius, 0.3 * min(apart, default=math.inf)), 2)
        return centers, radius

    def _exit_curve(
        self, node: str, to: str, centers: Mapping[str, QPointF], radius: float
    ) -> list[QPointF]:
        start, stop = centers[node], centers[to]
        if node == to:  # a loop points away from the node's neighbours
            ahead = self.exits[node].values()
            near = [n for n in centers if n in ahead or node in self.exits[n].values()]
            up = -radius if sum(centers[n].y() - start.y() for n in near) >= 0 else radius
            path = QPainterPath(start + QPointF(-0.6 * radius, 0.85 * up))
            tops = [start + QPointF(side * radius, 2.5 * up) for side in (-1.7, 1.7)]
            path.cubicTo(tops[0], tops[1], start + QPointF(0.6 * radius, 0.9 * up))
            return [path.pointAtPercent(step / 20) for step in range(21)]
        step, others = stop - start, [c for name, c in centers.items() if name not in (node, to)]
        for bend in (0.25, 0.5) if node in self.exits[to].values() else (0, 0.3, -0.3, 0.6):
            control = (start + stop) / 2 + QPointF(step.y(), -step.x()) * bend
            ends = [QLineF(center, control) for center in (start, stop)]
            for end in ends:
                end.setLength(radius + 2)
            points = list(bent(ends[0].p2(), control, ends[1].p2()).toList())
            gaps = ((p - other).manhattanLength() for other in others for p in points[2::4])
            if all(gap > 1.4 * radius for gap in gaps):
                break
        return points

    def _draw_exit(
        self, painter: QPainter, way: Sequence[QPointF], letters: list[str], open: bool
    ) -> tuple[QRectF, str, QColor]:
        """Draw the arrow, and say where its letters belong."""
        theme, taken = self.theme, open and self.taken in letters
        color = theme.color("red") if taken else theme.accent if open else theme.muted
        width = theme.line_width * (1.4 if taken else 1 if open else 0.6)
        draw_arrow(painter, QPolygonF(list(way)), color, width)
        text, high = " ".join(letters), line_height(painter)
        plate = centered(way[len(way) // 2], text_width(painter, text) + 0.15 * high, 0.75 * high)
        straight = QLineF(way[0], way[-1]).length()
        bulge = QLineF((way[0] + way[-1]) / 2, plate.center()).length()
        if bulge > 0.8 * straight:  # a loop
            plate.moveLeft(max(point.x() for point in way) + 2)
            plate.translate(0, (way[0].y() - plate.center().y()) / 3)
        elif straight < 3.5 * high and bulge < 2:
            # A short arrow would vanish under its letter.
            normal = QLineF(way[0], way[-1]).normalVector()
            normal.setLength(0.6 * high)
            aside = QPointF(normal.dx(), normal.dy())
            plate.translate(aside if aside.y() <= 0 else -aside)
        return plate, text, color if open else theme.text

    def table(self) -> Log:
        rows = [(node, *way) for node, exits in self.exits.items() for way in exits.items()]
        return Log(dict(zip(("node", "letter", "to"), zip(*rows, strict=True), strict=False)))
