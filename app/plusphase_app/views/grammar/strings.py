"""A typed string, run letter by letter, with the network's predictions and its verdict.

It needs a project that trains on a `grammar` environment.
"""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from plusphase.analysis.strings import LEAST_PROBABILITY, StringResult, run_string
from plusphase.arrays import Floats
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.colors import ColorScale
from plusphase_app.painting.grid import Grid, draw_cell_texts, draw_grid
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import (
    CENTER,
    RIGHT,
    draw_paragraph,
    draw_text,
    fitting_font,
    least_share,
    line_height,
    number,
    sized,
    text_width,
)
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.base import Offer
from plusphase_app.views.typed_text import TypedTextView

FEWEST_RIVALS = 4
MOST_PLAYED = 40
"""The other views play a string's first letters, up to this many."""


class StringsOptions(Params):
    examples: list[str] = param([], "Strings to offer; the first is shown at the start.")
    least: float = param(
        LEAST_PROBABILITY, "A letter predicted under this makes a string illegal.", 0, 1
    )


class StringsView(TypedTextView):
    Options = StringsOptions
    options: StringsOptions
    result: StringResult | None
    offers = (Offer("run_string", "Run the string", on_toolbar=False),)
    run_string = TypedTextView.enter

    def __init__(self, session: Session, options: StringsOptions) -> None:
        super().__init__(session, options)
        self.build(Canvas(self._draw, self._note), self._pressed)
        self.step: int | None = None
        """The step that the other views are showing."""
        self.grid: Grid | None = None
        """A column for each letter, and a row for each letter that could have come."""
        self._first = 0
        self.add_entry("Type a string", options.examples)
        self.back_button = self.bar.button(
            "chevron-left", "The letter before", lambda: self._move(-1)
        )
        self.bar.button("chevron-right", "The next letter", lambda: self._move(1))

    def answer(self, sim: Simulation, text: str) -> StringResult:
        return run_string(sim, text, self.options.least)

    def play(self, result: StringResult) -> None:
        self._show(result, range(min(len(result.guesses), MOST_PLAYED)))

    def _show(self, result: StringResult, steps: Sequence[int]) -> None:
        events = result.outcome.events
        self.session.show(lambda sim: [sim.trace(events, step)[-1] for step in steps])

    def _move(self, by: int) -> None:
        if result := self.result:
            step = min(by, 0) if self.step is None else self.step + by
            self._show(result, [step % len(result.guesses)])

    def _hit(self, point: QPointF) -> int | None:
        """The step under the pointer."""
        index = self.grid.index_at(point) if self.grid else None
        if self.grid is None or index is None or (result := self.result) is None:
            return None
        step = self._first + index % self.grid.columns - 1
        return step if 0 <= step < len(result.guesses) else None

    def _pressed(self, point: QPointF) -> None:
        if (hit := self._hit(point)) is not None and self.result:
            self._show(self.result, [hit])

    def _note(self, point: QPointF) -> Sequence[str]:
        if (hit := self._hit(point)) is None or (result := self.result) is None:
            return ()
        outputs = result.outputs[hit]
        lines = [
            f"{result.alphabet[i]}  {number(float(outputs[i]), 2)}"
            for i in np.argsort(-outputs)[:8]
        ]
        return [f"after {''.join(result.letters[: hit + 1])[-12:]}", *lines]

    def refresh(self, snapshot: Snapshot) -> None:
        super().refresh(snapshot)
        frame, result, self.step = snapshot.frame, self.result, None
        if result and snapshot.showing == "test":
            names = result.outcome.events.names[frame.trial - 1 : frame.trial]
            self.step = frame.trial - 1 if frame.event in names else None

    def _draw(self, painter: QPainter, rect: QRectF) -> None:
        theme, line, result = self.theme, line_height(painter), self.result
        area, self.grid = rect.adjusted(line / 2, line / 5, -line / 2, -line / 4), None
        if result is None or not self.text:
            self.draw_hint(painter, area)
            return
        verdict = {True: "Legal. ", False: "Illegal. ", None: ""}[result.legal] + result.reason
        lines = 1 if text_width(painter, verdict) < area.width() else 2
        color = {True: theme.good, False: theme.bad, None: theme.text}[result.legal]
        draw_paragraph(
            painter, area.adjusted(0, area.height() - lines * line, 0, 0), verdict, color
        )
        self._draw_steps(painter, area.adjusted(0, 0, 0, -(lines + 0.2) * line), result)

    def _draw_steps(self, painter: QPainter, area: QRectF, result: StringResult) -> None:
        theme, line, letters = self.theme, line_height(painter), result.letters
        fitting = int((area.height() / line - 2.4) / (0.9 * least_share()))
        titles, outputs = _rows(result, fitting)
        whole = len(titles) > 1
        side = min(
            max(text_width(painter, each) for each in ("string", *titles)) + line / 2,
            area.width() / 2,
        )
        # Letters may be whole words. Columns are as wide as the widest needs, even if fewer fit.
        painter.setFont(theme.font(bold=True))
        words = {*letters, *filter(None, result.guesses)}
        widest = max(words, key=lambda each: text_width(painter, each))
        needed = text_width(painter, widest)
        painter.setFont(theme.font())
        narrowest = max(0.8 * line, least_share() * needed + line / 8 * (len(widest) > 1))
        count = max(min(len(letters), int((area.width() - side) / narrowest)), 1)
        focus = self.step + 1 if self.step is not None else result.fault or 0
        self._first = first = max(min(focus - count // 2, len(letters) - count), 0)
        wide = min((area.width() - side) // count, max(4 * line, needed + line))
        left = round(area.center().x() - (wide * count - side) / 2)
        rows = len(titles)
        high = max(int(min(area.height() / (rows + 2.4), 2.2 * line)), 1)
        head = min(max((area.height() - rows * high) / 2, line), 1.3 * high)
        top = round(area.center().y() - rows * high / 2 + head)
        self.grid = grid = Grid(QRectF(left, top, wide * count, rows * high), count, rows)
        values = np.hstack((np.full((rows, 1), np.nan), outputs[::-1]))[:, first : first + count]
        pixels = ColorScale().pixels(values, theme)
        draw_grid(painter, grid, pixels, theme.surface)
        texts = [
            f"{v:.2f}".removeprefix("0")[:3] if v >= 0.05 or (v == v and not whole) else ""
            for v in values.flat
        ]
        draw_cell_texts(painter, grid, pixels, texts)

        def title(text: str, y: float, height: float) -> None:
            space = QRectF(left - side, y, side - line / 3, height)
            draw_text(painter, space, text, theme.muted, RIGHT)

        title("string", top - 2 * head, head)
        title("guess", top - head, head)
        painter.setFont(fitting_font(theme.font(), "", side, high + 2) or theme.font())
        for row, text in enumerate(titles):
            title(text, top + row * high, high)
        bold, room = theme.font(bold=True), wide - line / 8 * (len(widest) > 1)
        painter.setFont(fitting_font(bold, widest, room, head, 1.7) or sized(theme.font(), 0))
        for place in range(first, first + count):
            cell = QRectF(left + (place - first) * wide, top - 2 * head, wide, head)
            if self.step == place - 1:
                draw_box(painter, cell.adjusted(0, 0, 0, head - 2), theme.tint, radius=4)
            cut = (place == first > 0) or (place == first + count - 1 < len(letters) - 1)
            text = "…" if cut and place != focus else letters[place]
            ink = theme.bad if place == result.fault else theme.text
            draw_text(painter, cell, text, ink, CENTER)
            if place:
                guess = result.guesses[place - 1] or "–"
                color = theme.good if guess == letters[place] else theme.muted
                draw_text(painter, cell.translated(0, head), guess, color, CENTER)
            if place and whole:
                came = cell.translated(0, 2 * head + titles.index(letters[place]) * high)
                came.setHeight(high)
                draw_box(painter, came.adjusted(1, 1, -1, -1), None, ink, theme.line_width * 0.75)

    def tabulate(self, result: StringResult) -> Log:
        columns = zip(result.alphabet, result.outputs.T, strict=True)
        outputs = {f"output_{name}": each for name, each in columns}
        steps = {"letter": result.letters[:-1], "next": result.letters[1:], "guess": result.guesses}
        return Log({**steps, "predicted": result.predicted, **outputs})


def _rows(result: StringResult, most: int) -> tuple[list[str], Floats]:
    """A name and outputs for each letter, or for the likeliest, or only for the one that came.

    The row of the others has the highest output among them.
    """
    alphabet, outputs = list(result.alphabet), result.outputs.T
    if most >= len(alphabet):
        return alphabet, outputs
    came = np.isin(alphabet, result.letters[1:])
    if most < came.sum() + FEWEST_RIVALS:
        return ["output"], result.predicted[None]
    ranked = np.argsort(-outputs.max(axis=1) - came, kind="stable")
    shown, rest = np.sort(ranked[: most - 1]), ranked[most - 1 :]
    names = [*(alphabet[each] for each in shown), "others"]
    return names, np.vstack((outputs[shown], outputs[rest].max(axis=0)))
