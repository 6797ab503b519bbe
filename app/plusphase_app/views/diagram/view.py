"""A diagram of who is related to whom, with the question and the answers highlighted.

It needs two input layers and a target layer, all with named units.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import model_validator
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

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
from plusphase_app.painting.text import CENTER, draw_text, line_height, number, text_width
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.base import Offer
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.diagram.drawing import (
    Children,
    NodeBoxes,
    draw_links,
    families,
    place,
    side_by_side,
)
from plusphase_app.views.network.unit_values import active_names, answer
from plusphase_app.widgets.button_bar import Caption

MOST_NODES = 300
LEGIBLE = 0.85
"""Where the whole diagram's names would be smaller than this, only the subject's part is drawn."""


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
        # Two rows hold still whatever is asked, but a low pane needs the room for its names.
        fits = sum(text_width(painter, text) + 0.7 * line for text, _ in parts) <= area.width()
        in_one = area.width() > 34 * line or (fits and area.height() < 7 * line)
        rows = [parts] if in_one else [parts[:2], parts[2:]]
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
