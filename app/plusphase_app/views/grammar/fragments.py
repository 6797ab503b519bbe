"""A Markov model's fragments, such as BTS, each with the probability of its last letter.

It needs the `markov` algorithm.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from plusphase.algorithms.markov import Fragment, MarkovNetwork
from plusphase.errors import PlusphaseError
from plusphase.project.params import Params
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.strokes import draw_box, mixed
from plusphase_app.painting.text import (
    CENTER,
    RIGHT,
    draw_paragraph,
    draw_text,
    line_height,
    number,
    text_width,
)
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.canvas_view import CanvasView

SIZES = 2.0, 1.7, 1.4, 1.2, 1.0
"""Of the font. The largest at which all fragments fit is taken."""


def counted(sim: Simulation) -> list[Fragment]:
    if not isinstance(sim.network, MarkovNetwork):
        raise PlusphaseError("Only a Markov model counts fragments. Choose one, and press Run.")
    return sim.network.fragments()


def spelled_out(letters: Sequence[str]) -> str:
    return (" " if any(len(each) > 1 for each in letters) else "").join(letters)


class FragmentsView(CanvasView[Canvas]):
    result: list[Fragment] | None

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(Canvas(self._draw, self._note))
        self.rows: dict[Fragment, QRectF] = {}

    def refresh(self, snapshot: Snapshot) -> None:
        self.session.ask(self, counted, about=snapshot.weights_version, rest=0.1)
        self.canvas.update()

    def _draw(self, painter: QPainter, rect: QRectF) -> None:
        theme, line, self.rows = self.theme, line_height(painter), {}
        area = rect.adjusted(line / 2, line / 4, -line / 2, -line / 4)
        if not (fragments := self.result):
            hint = self.hint if fragments is None else "Nothing is counted yet. Press Step or Run."
            draw_paragraph(painter, area, hint, theme.muted)
            return
        cards = {key: list(each) for key, each in groupby(fragments, lambda each: each.history)}
        totals = Counter({key: sum(f.times for f in each) for key, each in cards.items()})
        longest = spelled_out([*max(cards, key=len), "W"])
        footer = QRectF(area.left(), area.bottom() - line, area.width(), line)
        area.setBottom(footer.top())
        for size in SIZES:
            painter.setFont(theme.font(size, bold=True))
            row, text = line_height(painter), text_width(painter, longest)
            high = (max(map(len, cards.values())) + 0.6) * row
            columns = max(int(area.width() / (text + text_width(painter, "0.00") + 1.6 * row)), 1)
            if (room := columns * int(area.height() / high)) >= len(cards):
                break
        common = dict(totals.most_common(room))
        shown = [each for key, each in cards.items() if key in common]
        columns = min(columns, math.ceil(len(shown) / max(int(area.height() / high), 1))) or 1
        wide = min(area.width() / columns, text + 9 * row)
        left = area.center().x() - wide * columns / 2
        top = area.center().y() - high * math.ceil(len(shown) / columns) / 2
        for place, card in enumerate(shown):
            down, across = divmod(place, columns)
            box = QRectF(left + across * wide, top + down * high, wide, high)
            self._draw_card(
                painter, box.adjusted(*(row * n for n in (0.15, 0.15, -0.15, -0.15))), card, size
            )
        caption = "Probability of the last letter after the others"
        if len(shown) < len(cards):
            caption = f"The commonest {len(self.rows):,} of {len(fragments):,} fragments"
        painter.setFont(theme.font())
        draw_text(painter, footer, caption, theme.muted, CENTER)

    def _draw_card(self, painter: QPainter, box: QRectF, card: list[Fragment], size: float) -> None:
        theme, row = self.theme, line_height(painter)
        draw_box(painter, box, theme.raised, radius=5)
        for place, each in enumerate(card):
            top = box.top() + (0.15 + place) * row
            self.rows[each] = space = QRectF(box.left() + row / 6, top, box.width() - row / 3, row)
            bar = space.adjusted(0, 1, (each.probability - 1) * space.width(), -1)
            draw_box(painter, bar, mixed(theme.accent, theme.raised, 0.25), radius=3)
            space = space.adjusted(row / 5, 0, -row / 5, 0)
            before = spelled_out([*each.history, each.letter]).removesuffix(each.letter)
            painter.setFont(theme.font(size))
            draw_text(painter, space, before, theme.text)
            draw_text(painter, space, f"{each.probability:.2f}", theme.text, RIGHT)
            space.setLeft(space.left() + text_width(painter, before))
            painter.setFont(theme.font(size, bold=True))
            draw_text(painter, space, each.letter, theme.accent)

    def _note(self, point: QPointF) -> Sequence[str]:
        for each, space in self.rows.items():
            if space.contains(point):
                times, total = (number(n, 6) for n in (each.times, each.times / each.probability))
                return (
                    f"{each.letter} after {spelled_out(each.history)}",
                    f"{times} of {total} times",
                )
        return ()

    def tabulate(self, result: list[Fragment]) -> Log:
        return Log(
            {
                "fragment": [spelled_out([*each.history, each.letter]) for each in result],
                "times": [each.times for each in result],
                "probability": [each.probability for each in result],
            }
        )
