"""Retrieval from a cue: every unit by name, with its activity as a bar. A click cues a unit.

It needs an input layer.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLineEdit

from plusphase.environments.events import Events
from plusphase.errors import choose, spelled
from plusphase.network.frame import Frame
from plusphase.network.layout import Layout
from plusphase.network.unit_names import unit_names
from plusphase.project.params import Params
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.strokes import draw_box, mixed
from plusphase_app.painting.text import (
    RIGHT,
    draw_paragraph,
    draw_text,
    least_share,
    line_height,
    number,
    sized,
    text_width,
)
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.base import Offer
from plusphase_app.views.recall.cued import NEXT_CUE, RECALL, Cue, CuedView

Unit = tuple[str, int]
BY_HAND = "made by hand"
"""The label of a cue that this view made."""
LARGEST_TEXT = 1.5


def cue_titles(layout: Layout) -> dict[str, Unit]:
    """The input units by name, with their layer's in front where another has the same."""
    names = {layer: unit_names(layout.layers[layer]) for layer in layout.named("input")}
    uses = Counter(name.casefold() for own in names.values() for name in own)
    return {
        name if uses[name.casefold()] == 1 else f"{layer} {name}": (layer, unit)
        for layer, own in names.items()
        for unit, name in enumerate(own)
    }


@dataclass(frozen=True, eq=False)
class NamedUnits(Cue):
    """Some input units, by their titles."""

    titles: tuple[str, ...] = ()

    def trace(self, sim: Simulation) -> list[Frame]:
        layout, known = sim.layout, cue_titles(sim.layout)
        patterns = {name: np.zeros(layout.layers[name].count) for name in layout.named("input")}
        for layer, unit in (known[title] for title in self.titles if title in known):
            patterns[layer][unit] = 1
        name = ", ".join(self.titles) or "no cue"
        return sim.trace(Events.of(layout, [name], patterns, {BY_HAND: ["yes"]}), 0)


def cued_units(frame: Frame) -> set[Unit]:
    variable = "ext" if "ext" in frame.variables else "act"
    return {
        (layer, unit)
        for layer in frame.layout.named("input")
        for unit in np.flatnonzero(frame.values(layer, variable) > 0).tolist()
    }


def in_columns(counts: Sequence[int], rows: int) -> list[list[tuple[int, int]]]:
    """The (column, row) of each layer's heading, then of its units. Short layers share columns."""
    places, column, row = [], 0, 0
    for count in counts:
        if row and row + count + 1 > rows:
            column, row = column + 1, 0
        each = -(-count // -(-count // (rows - 1)))
        places.append(
            [(column, row)] + [(column + n // each, row + 1 + n % each) for n in range(count)]
        )
        column, row = (places[-1][-1][0] + 1, 0) if count > each else (column, row + count + 1)
    return places


class CueCanvas(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.frame: Frame | None = None
        self.hint = ""
        self.cells: dict[Unit, QRectF] = {}

    def _arrange(
        self, rect: QRectF, counts: list[int], wide: float, high: float
    ) -> tuple[float, int, int]:
        """The share of the font's size that fits best, and the rows and columns that it takes."""
        options = []
        for rows in range(2, max(int(rect.height() / high / least_share()), 2) + 1):
            columns = in_columns(counts, rows)[-1][-1][0] + 1
            share = min(rect.height() / rows / high, rect.width() / columns / wide, LARGEST_TEXT)
            options.append((share, -columns, -rows))
        share, columns, rows = max(options)
        return share, -rows, -columns

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        theme, frame, self.cells = self.theme, self.frame, {}
        if frame is None:
            draw_paragraph(painter, rect, self.hint, theme.muted)
            return
        line, layers, cued = line_height(painter), frame.layout.layers, cued_units(frame)
        rect = rect.adjusted(line / 4, 0, -line / 4, -line / 4)
        names = {layer: unit_names(own) for layer, own in layers.items()}
        longest = max((name for own in names.values() for name in own), key=len)
        wide = (
            min(text_width(painter, longest), 6 * line) + text_width(painter, "0.00") + 1.1 * line
        )
        # In too little room, the long layers show only their most active units.
        most = min(max(own.count for own in layers.values()), 200)
        while True:
            counts = [min(own.count, most) for own in layers.values()]
            share, rows, columns = self._arrange(rect, counts, wide, 1.08 * line)
            if share >= least_share() or most == 1:
                break
            most -= max(most // 6, 1)
        width, height = rect.width() / columns, min(rect.height() / rows, 3.4 * line)
        plain, bold = (sized(theme.font(bold=b), share) for b in (False, True))
        gap, pad = 0.3 * line, 0.2 * line * share
        for layer, places in zip(layers, in_columns(counts, rows), strict=True):
            heading, *cells = (
                QRectF(
                    rect.left() + x * width + gap / 2, rect.top() + y * height, width - gap, height
                )
                for x, y in places
            )
            act, whole = np.nan_to_num(frame.values(layer)), len(cells) == layers[layer].count
            painter.setFont(bold)
            heading.setRight(cells[-1].right())
            title = layer if whole else f"{layer}: top {len(cells)}"
            draw_text(painter, heading.adjusted(pad, 0, 0, 0), title, theme.muted)
            units = np.sort(np.argsort(-act, kind="stable")[: len(cells)]).tolist()
            for unit, cell in zip(units, cells, strict=True):
                self.cells[layer, unit] = cell
                painter.setFont(bold if (layer, unit) in cued else plain)
                share_on = float(act[unit] / frame.variables["act"].high)
                bar = cell.adjusted(0, 1, 0, -1)
                self._draw_bar(painter, bar, share_on, (layer, unit) in cued)
                figure = f"{act[unit]:.2f}" if act[unit] >= 0.005 else ""
                inside = bar.adjusted(pad, 0, -pad, 0)
                draw_text(painter, inside, figure, theme.text, RIGHT)
                inside.setRight(inside.right() - text_width(painter, figure))
                draw_text(
                    painter, inside, names[layer][unit], theme.text if figure else theme.muted
                )

    def _draw_bar(self, painter: QPainter, bar: QRectF, share: float, cued: bool) -> None:
        theme, filled = self.theme, QRectF(bar)
        draw_box(painter, bar, mixed(theme.grid, theme.surface, 0.55), radius=4)
        filled.setWidth(bar.width() * min(share, 1))
        if filled.width() >= 1:
            draw_box(painter, filled, mixed(theme.accent, theme.surface, 0.5), radius=4)
        if cued:
            draw_box(painter, bar, None, theme.text, theme.line_width * 0.75, 4)

    def unit_at(self, point: QPointF) -> Unit | None:
        return next((unit for unit, cell in self.cells.items() if cell.contains(point)), None)

    def note_at(self, point: QPointF) -> Sequence[str]:
        if self.frame is None or (found := self.unit_at(point)) is None:
            return ()
        (layer, unit), frame = found, self.frame
        own = frame.layout.layers[layer]
        lines = [f"{layer} {unit_names(own)[unit]}"]
        for variable in ("act", "net") if "net" in frame.variables else ("act",):
            lines.append(f"{variable} {number(float(frame.values(layer, variable)[unit]))}")
        action = "take it out of" if found in cued_units(frame) else "add it to"
        return lines + [f"Click to {action} the cue"] * (own.role == "input")


class CuesView(CuedView[CueCanvas]):
    offers = (
        Offer("cue", "Cue", help="Cue the units of these names.", on_toolbar=False),
        RECALL,
        NEXT_CUE,
    )

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(CueCanvas(), self._click)
        self.field = self.bar.add(QLineEdit(), 3)
        self.field.setPlaceholderText("Click units, or type their names")
        self.field.setToolTip("The cue: names of input units, with commas between them")
        self.field.returnPressed.connect(lambda: self.cue(self.field.text()))
        self.clear = self.bar.button("eraser", "Clear the cue", self.cue)
        self.add_cue_buttons()
        self._titles: tuple[str, ...] = ()

    def cue(self, words: str = "") -> None:
        known = cue_titles(self.session.snapshot.layout)
        parts = [words] if spelled(words, known) else filter(str.strip, re.split("[,;]", words))
        self._set([choose("input unit", part.strip(), known) for part in parts], animate=True)

    def recall(self) -> None:
        self._set(self._titles, animate=True)

    def _set(self, titles: Sequence[str], animate: bool) -> None:
        self._titles = tuple(dict.fromkeys(titles))
        self.field.setText(", ".join(self._titles))
        self.chosen = NamedUnits(self.chosen.environment, self.chosen.number, self._titles)
        self.session.show(self.chosen.trace, animate)

    def _click(self, point: QPointF) -> None:
        if (unit := self.canvas.unit_at(point)) is None:
            return
        self.session.select(*unit)
        for title, each in cue_titles(self.session.snapshot.layout).items():
            if each == unit:
                others = [other for other in self._titles if other != title]
                self._set(others if title in self._titles else [*others, title], animate=False)

    def refresh(self, snapshot: Snapshot) -> None:
        frame: Frame | None = snapshot.frame
        if not snapshot.frame.cycle:
            frame = next(reversed(self.tested(snapshot)), None)
        if (
            frame is not None
            and frame is not self.canvas.frame
            and BY_HAND not in (frame.labels or {})
        ):
            cued = cued_units(frame)
            self._titles = tuple(t for t, unit in cue_titles(frame.layout).items() if unit in cued)
            if not self.field.isModified():
                self.field.setText(", ".join(self._titles))
        self.caption.setText(f"cycle {frame.cycle}" if frame else "")
        self.canvas.frame, self.canvas.hint = frame, self.hint
        self.canvas.update()

    def table(self) -> Log | None:
        if (frame := self.canvas.frame) is None:
            return None
        layers = frame.layout.layers
        rows = [(name, unit) for name, own in layers.items() for unit in unit_names(own)]
        names = np.array(rows, object)
        act = np.concatenate([frame.values(name) for name in layers])
        return Log({"layer": names[:, 0], "unit": names[:, 1], "act": act})
