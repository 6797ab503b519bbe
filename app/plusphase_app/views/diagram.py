"""A diagram of who is related to whom, with the question and the answers highlighted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from pydantic import model_validator
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from plusphase.environments.events import Events
from plusphase.errors import PlusphaseError, choose, unknown
from plusphase.network.frame import Frame
from plusphase.project.params import KeyedError, Params, param
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import ink_on
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import CENTER, draw_text, line_height, number, sized, text_width
from plusphase_app.plotting.axis import spread
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.theme import Theme
from plusphase_app.views.base import Offer
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.network.unit_values import active_names, answer
from plusphase_app.widgets.button_bar import Caption

Positions = Mapping[str, tuple[float, float]]
LARGEST = 2.4
"""The names' size, as a share of the theme's."""
PAD, BOX, APART, ROW = 0.2, 1.15, 0.45, 1.65
"""In lines of text: a name's margin and height, and the least gap across and pitch down."""
MOST_NODES = 300
LEGIBLE = 0.85
"""Where the whole diagram's names would be smaller than this, only the subject's part is drawn."""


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


class DiagramOptions(Params):
    nodes: dict[str, tuple[float, float]] = param(..., "Each name's place, across and up.")
    pairs: list[tuple[str, str]] = param([], "Names joined by a double line, as in marriage.")
    children: list[Children] = param([], "Tables with the parents in `of`, the children in `are`.")
    subject: str = param(..., "The input layer that names who is asked about.", refers="layers")
    relation: str = param(..., "The input layer that names what is asked.", refers="layers")
    answer: str = param(..., "The target layer that names the answer.", refers="layers")

    @property
    def links(self) -> list[Sequence[str]]:
        return [*self.pairs, *(each.of + each.are for each in self.children)]

    @model_validator(mode="after")
    def _known(self) -> Self:
        if not 0 < len(self.nodes) <= MOST_NODES:
            raise KeyedError("nodes", f"a diagram has 1 to {MOST_NODES} nodes.")
        for place_, link in enumerate(self.links):
            for name in set(link) - set(self.nodes):
                key = "pairs" if place_ < len(self.pairs) else "children"
                raise KeyedError(key, unknown("node", name, self.nodes))
        return self


class DiagramView(CanvasView[Canvas]):
    Options = DiagramOptions
    options: DiagramOptions
    offers = (Offer("ask", "Ask the question", on_toolbar=False),)

    def __init__(self, session: Session, options: DiagramOptions) -> None:
        super().__init__(session, options)
        self.build(Canvas(self._draw, self._note), self._pressed)
        self.person = self.bar.chooser("Who is asked about; or click a name", self.ask)
        self.relation = self.bar.chooser("What is asked", self.ask)
        self.bar.button("comment-question-outline", "Ask the network", self.ask)
        self.bar.add(Caption(optional=True), 1).setText("or click a name")
        self._parts = families(options.nodes, options.links)
        self._fitted: tuple[object, ...] = ()
        self.placed: NodeBoxes | None = None
        self.subjects: list[str] = []
        self.right: list[str] = []
        self.given: dict[str, float] = {}
        """The network's answer: an activity for each name."""
        self.question = ""
        self._followed: tuple[list[str], list[str]] = [], []

    def ask(self, words: str = "") -> None:
        """Ask a question such as "Colin uncle", or else the one in the choosers."""
        options, layers = self.options, self.session.snapshot.layout.layers
        person, relation = self.person.chosen, self.relation.chosen
        if words:
            person, _, relation = words.strip().rpartition(" ")
        units = {}
        for chooser, layer, word in (
            (self.person, options.subject, person),
            (self.relation, options.relation, relation),
        ):
            chooser.offer(names := layers[layer].units)
            chooser.select(name := choose(f"unit of {layer}", word, names))
            units[layer] = names.index(name)
        self.session.show(lambda sim: _trace(sim, units))

    def _name_at(self, point: QPointF) -> str | None:
        boxes = self.placed.boxes if self.placed else {}
        return next((name for name, box in boxes.items() if box.contains(point)), None)

    def _pressed(self, point: QPointF) -> None:
        if (name := self._name_at(point)) in self.person.options:
            self.person.select(str(name))
            self.ask()

    def _note(self, point: QPointF) -> Sequence[str]:
        if (name := self._name_at(point)) not in self.given or name is None:
            return ()
        answered = f"answer {number(self.given[name], 2)}"
        return name, answered, f"Click to ask: {self.relation.chosen}?"

    def refresh(self, snapshot: Snapshot) -> None:
        options, frame, layers = self.options, snapshot.frame, snapshot.layout.layers
        for key, role in (("subject", "input"), ("relation", "input"), ("answer", "target")):
            layer = layers.get(getattr(options, key))
            if layer is None or layer.role != role or not layer.units:
                raise PlusphaseError(
                    f"{key}: this should be a layer with named units and the role {role}."
                )
        self.person.offer(layers[options.subject].units)
        self.relation.offer(layers[options.relation].units)
        names = layers[options.answer].units
        self.subjects = active_names(self.person.options, frame.values(options.subject))
        relations = active_names(self.relation.options, frame.values(options.relation))
        self.right = active_names(names, frame.values(options.answer, "targ"), len(names))
        self.given = dict(zip(names, answer(snapshot, options.answer).tolist(), strict=True))
        if not snapshot.running and (self.subjects, relations) != self._followed:
            self._followed = self.subjects, relations
            for chooser, on in zip((self.person, self.relation), self._followed, strict=True):
                chooser.select(on[0] if on else chooser.chosen)
        asked = self.subjects and relations
        self.question = (
            f"{' and '.join(self.subjects)}’s {' and '.join(relations)}?" if asked else ""
        )
        self.canvas.update()

    def _draw(self, painter: QPainter, rect: QRectF) -> None:
        theme, line = self.theme, line_height(painter)
        area = rect.adjusted(line / 3, line / 5, -line / 3, -line / 3)
        area.setTop(self._draw_heading(painter, area) + line / 3)
        self.placed = placed = self._place(area)
        draw_links(painter, placed.boxes, self.options.pairs, self.options.children, theme)
        painter.setFont(placed.font)
        fills = ColorScale().pixels([self.given.get(name, 0) for name in placed.boxes], theme)
        for (name, box), pixel in zip(placed.boxes.items(), fills.tolist(), strict=True):
            fill, edge, radius = QColor(*pixel), None, box.height() / 4
            if name in self.subjects:
                fill, edge = theme.accent, fill if self.given.get(name, 0) >= 0.5 else None
            if name in self.right:
                ring, thick = box.adjusted(-3, -3, 3, 3), theme.line_width + 1
                draw_box(painter, ring, theme.surface, theme.selection, thick, radius + 3)
            draw_box(painter, box, fill, edge, theme.line_width, radius)
            if box.height() >= 0.9 * placed.font.pixelSize():
                draw_text(painter, box.adjusted(2, 0, -2, 0), name, ink_on(fill), CENTER)

    def _place(self, area: QRectF) -> NodeBoxes:
        own = next((p for p in self._parts if set(self.subjects) & set(p)), self._parts[0])
        if self.placed is not None and self._fitted == (area, self.theme, own):
            return self.placed
        self._fitted, font = (area, self.theme, own), self.theme.font()
        layouts = self.options.nodes, side_by_side(self._parts)
        whole = max((place(each, area, font) for each in layouts), key=lambda p: p.share)
        part = place(own, area, font)
        return part if whole.share < LEGIBLE and part.share > 1.1 * whole.share else whole

    def _draw_heading(self, painter: QPainter, area: QRectF) -> float:
        """The question, the right answer and the network's. Gives their lower edge."""
        theme = self.theme
        painter.setFont(theme.font(1.25 if area.width() > 45 * theme.font_px else 1))
        line = line_height(painter)
        said = [name for name, value in self.given.items() if value >= 0.5]
        verdict, ink = (" ✓", theme.good) if set(said) == set(self.right) else (" ✗", theme.bad)
        parts = [
            (self.question or "Pick a person and a relation.", theme.accent),
            (", ".join(self.right) or "nobody", theme.good),
            (f"network: {', '.join(said) or 'nobody'}{verdict * bool(self.right)}", ink),
        ][: 3 if self.question else 1]
        rows = [parts] if area.width() > 34 * line else [parts[:2], parts[2:]]
        for index, row in enumerate(rows):
            widths = [text_width(painter, text) + 0.7 * line for text, _ in row]
            squeeze = min(1, (area.width() + 0.7 * line) / (sum(widths) or 1))
            left = area.center().x() - sum(widths) * squeeze / 2
            for (text, color), width in zip(row, widths, strict=True):
                space = QRectF(left, area.top() + index * line, width * squeeze, line)
                draw_text(painter, space.adjusted(line / 3, 0, -line / 3, 0), text, color, CENTER)
                left += width * squeeze
        return area.top() + len(rows) * line

    def table(self) -> Log:
        names = list(self.given)
        right = [name in self.right for name in names]
        columns = {"question": [self.question] * len(names), "name": names}
        return Log({**columns, "right": right, "answer": list(self.given.values())})


def _trace(sim: Simulation, units: dict[str, int]) -> list[Frame]:
    """The test of the event that has these units on, or of a new one if no environment has it."""
    for environment in sim.project.spec.environments:
        events = sim.events(environment)
        fits = np.all([events.pattern(layer)[:, unit] >= 0.5 for layer, unit in units.items()], 0)
        if fits.any():
            return sim.trace(events, int(fits.argmax()))
    patterns = {
        name: np.arange(sim.layout.layers[name].count) == unit for name, unit in units.items()
    }
    return sim.trace(Events.of(sim.layout, ["asked"], patterns), 0)
