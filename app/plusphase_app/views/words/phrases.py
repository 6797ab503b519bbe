"""Two typed phrases, their patterns in a hidden layer, and how alike those are.

It needs a `table` environment with `text` for an input layer.
"""

from collections.abc import Sequence
from contextlib import suppress

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from plusphase.analysis.words import Likeness, likeness, unit_words
from plusphase.errors import PlusphaseError
from plusphase.project.params import Params, param
from plusphase.project.project import Project
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import Grid
from plusphase_app.painting.strokes import outline
from plusphase_app.painting.text import CENTER, draw_paragraph, draw_text, line_height, two_decimals
from plusphase_app.painting.titled import ROW, draw_list, draw_sheet
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.base import Offer
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.widgets.entry import Entry

MOST_PAIRS = 8


class PhrasesOptions(Params):
    layer: str | None = param(
        None, "The layer whose patterns are compared; by default, the last hidden.", refers="layers"
    )
    examples: list[tuple[str, str]] = param([], "Pairs of phrases to list at the start.")


def compared(
    sim: Simulation, pairs: Sequence[tuple[str, str]], layer: str | None
) -> list[Likeness]:
    """Only a mistake in the first pair is reported. An earlier one was, in its time."""
    found = [likeness(sim, *pairs[0], layer)]
    for pair in pairs[1:]:
        with suppress(PlusphaseError):
            found.append(likeness(sim, *pair, layer))
    return found


class PhrasesView(CanvasView[Canvas]):
    Options = PhrasesOptions
    options: PhrasesOptions
    result: list[Likeness] | None
    offers = (
        Offer("compare_phrases", "Compare the phrases", on_toolbar=False),
        Offer("clear_phrases", "Clear the list", on_toolbar=False),
    )

    def __init__(self, session: Session, options: PhrasesOptions) -> None:
        super().__init__(session, options)
        self.build(Canvas(self._draw, self._note), self._pressed)
        self.entries = [
            self.bar.add(Entry(hint, (e[side] for e in options.examples), self.compare_phrases), 1)
            for side, hint in enumerate(("Type a phrase", "Type another"))
        ]
        self.bar.button("play", "Compare the phrases", self.compare_phrases)
        self.bar.button("broom", "Clear the list", self.clear_phrases)
        self.pairs = options.examples[:MOST_PAIRS]
        """The latest first."""
        self._project: Project | None = None
        self.grids: list[Grid] = []
        self.rows: list[QRectF] = []

    def compare_phrases(self, both: str = "") -> None:
        """A lesson puts a comma between the two."""
        first, _, second = both.partition(",")
        self._add((self.entries[0].typed(first), self.entries[1].typed(second)))

    def _add(self, pair: tuple[str, str]) -> None:
        if not all(pair):
            self.entries[pair.index("")].setFocus()
            return
        self.pairs = [*dict.fromkeys([pair, *self.pairs])][:MOST_PAIRS]
        self.refresh_wanted.emit()

    def clear_phrases(self) -> None:
        self.pairs = []
        self.keep(None)

    def _unit_at(self, point: QPointF) -> int | None:
        return next((u for grid in self.grids if (u := grid.index_at(point)) is not None), None)

    def _pressed(self, point: QPointF) -> None:
        if self.result and (unit := self._unit_at(point)) is not None:
            self.session.select(self.result[0].layer, unit)
        for row, each in zip(self.rows, self.result or (), strict=False):
            if row.contains(point):
                first, second = map(Entry.typed, self.entries, each.events.names)
                self._add((first, second))

    def _note(self, point: QPointF) -> Sequence[str]:
        if not self.result or (unit := self._unit_at(point)) is None:
            return ()
        latest = self.result[0]
        values = zip(latest.events.names, latest.activity[:, unit].tolist(), strict=True)
        return [f"{latest.layer} {unit}", *(f"{name:.30}  {two_decimals(v)}" for name, v in values)]

    def refresh(self, snapshot: Snapshot) -> None:
        pairs, layer = tuple(self.pairs), self.options.layer
        if snapshot.project is not self._project:
            self._project, layout = snapshot.project, snapshot.layout
            words = [w for n in layout.named("input") for w in unit_words(self._project, layout, n)]
            for entry in self.entries:
                entry.know(words)
        self.session.ask(
            self,
            lambda sim: compared(sim, pairs, layer) if pairs else None,
            about=(pairs, snapshot.weights_version),
            rest=0.2,
        )
        self.canvas.update()

    def _draw(self, painter: QPainter, rect: QRectF) -> None:
        theme, line, self.grids, self.rows = self.theme, line_height(painter), [], []
        area = rect.adjusted(line / 2, line / 4, -line / 2, -line / 4)
        if not self.result:
            hint = self.hint if self.pairs else "Type two phrases and press Enter."
            draw_paragraph(painter, area, hint, theme.bad if self.failure else theme.muted)
            return
        latest = self.result[0]
        if latest.left_out:
            note = f"Unknown, and left out: {', '.join(latest.left_out)}"
            draw_text(
                painter, area.adjusted(0, 0, 0, line - area.height()), note, theme.bad, CENTER
            )
            area.adjust(0, line, 0, 0)
        listed = (len(self.result) + 1) * ROW * line
        sheets = min(area.height() - min(listed, area.height() / 2), area.width() / 2 + line)
        if sheets < 4 * line:
            sheets = 0
        else:
            self._draw_sheets(
                painter, QRectF(area.left(), area.top(), area.width(), sheets), latest
            )
        bars = {"  ·  ".join(each.events.names): each.correlation for each in self.result}
        if (share := (area.height() - sheets) / listed) > 1:
            painter.setFont(theme.font(min(share, 1.4, max(area.width() / (22 * line), 1))))
        title = f"Correlation in {latest.layer}"
        self.rows = draw_list(
            painter, area.adjusted(0, sheets, 0, 0), title, bars, next(iter(bars))
        )

    def _draw_sheets(self, painter: QPainter, area: QRectF, latest: Likeness) -> None:
        layer, scale = (
            latest.events.layout.layers[latest.layer],
            ColorScale.around(latest.activity, high=1),
        )
        gap, chosen = line_height(painter) / 3, self.session.selection
        half = area.adjusted(gap, 0, -area.width() / 2 - gap, -gap)
        painter.save()
        painter.setFont(self.theme.font(bold=True))
        for side, (name, values) in enumerate(
            zip(latest.events.names, latest.activity, strict=True)
        ):
            room = half.translated(side * area.width() / 2, 0)
            self.grids.append(grid := draw_sheet(painter, room, name, layer, values, scale))
            if chosen and chosen.layer == latest.layer and chosen.unit is not None:
                outline(painter, grid.cell(chosen.unit), self.theme.selection, self.theme)
        painter.restore()

    def tabulate(self, result: list[Likeness]) -> Log:
        first, second = zip(*(each.events.names for each in result), strict=True)
        values = [each.correlation for each in result]
        return Log({"first": first, "second": second, "correlation": values})
