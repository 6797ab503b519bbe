"""A typed word, and the text that the network answers with.

It needs a `table` environment with `text` for an input layer and for a target layer.
"""

from itertools import groupby

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from plusphase.analysis.words import Said, say
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.strokes import draw_box
from plusphase_app.painting.text import (
    CENTER,
    draw_paragraph,
    draw_text,
    fitting_font,
    line_height,
    sized,
    text_width,
)
from plusphase_app.session.session import Session
from plusphase_app.views.base import Offer
from plusphase_app.views.typed_text import TypedTextView


class SayOptions(Params):
    examples: list[str] = param([], "Words to offer; the first is shown at the start.")
    filler: str = param(
        "",
        "The symbol of an empty slot. With one, the whole answer is also shown without it, and "
        "without symbols that repeat to fill slots.",
    )


class SayView(TypedTextView):
    Options = SayOptions
    options: SayOptions
    result: Said | None
    offers = (Offer("say", "Say the word", on_toolbar=False),)
    say = TypedTextView.enter

    def __init__(self, session: Session, options: SayOptions) -> None:
        super().__init__(session, options)
        self.build(Canvas(self._draw), self._pressed)
        self.add_entry("Type a word", options.examples)
        self.rows: list[QRectF] = []
        """Where each of the word's places is drawn."""
        self.played = 0
        """The place that was last shown in the network."""

    def answer(self, sim: Simulation, text: str) -> Said:
        return say(sim, text)

    def play(self, said: Said) -> None:
        self._play(said, said.usual)

    def _play(self, said: Said, place: int) -> None:
        events, self.played = said.outcome.events, place
        self.session.show(lambda sim: sim.trace(events, place))
        self.canvas.update()

    def _pressed(self, point: QPointF) -> None:
        for place, row in enumerate(self.rows):
            if self.result and row.contains(point):
                self._play(self.result, place)

    def sounds(self, symbols: list[str]) -> list[str]:
        if filler := self.options.filler:
            symbols = [symbol for symbol, _ in groupby(symbols) if symbol != filler]
        return list(filter(None, symbols))

    def verdict(self, said: Said) -> tuple[str, QColor]:
        answer, theme = said.answers[said.usual], self.theme
        count, places = said.answers.count(answer), len(said.answers)
        agreed = f" Said so in {count} of {places} places." * (places > 1)
        if said.taught is None:
            return f"A new word.{agreed}", theme.text
        if said.taught == list(filter(None, answer)):
            return f"A training word, said correctly.{agreed}", theme.good
        return f"A training word, which should be {' '.join(self.sounds(said.taught))}.", theme.bad

    def _draw(self, painter: QPainter, rect: QRectF) -> None:
        theme, said = self.theme, self.result
        # Everything is measured in lines, so a roomy pane only needs a larger font.
        room = min(rect.width() / 36, rect.height() / 30) / line_height(painter)
        painter.setFont(font := theme.font(min(max(room, 1), 1.5)))
        line = line_height(painter)
        area, self.rows = rect.adjusted(line / 2, line / 4, -line / 2, -line / 4), []
        if said is None or not self.text:
            self.draw_hint(painter, area)
            return
        verdict, color = self.verdict(said)
        words = (1.4 if text_width(painter, verdict) < area.width() else 2.4) * line
        rows = len(said.answers) + 1
        # In a low pane the answer matters more than its parts.
        table = rows * min((area.height() - words) / (rows + 3.5), 3 * line)
        table = table if table >= rows * line else 0
        head = min(area.height() - words - table, 13 * line)
        top = area.center().y() - (head + words + table) / 2
        self._draw_answer(painter, QRectF(area.left(), top, area.width(), head), said)
        painter.setFont(font)
        draw_paragraph(
            painter, QRectF(area.left(), top + head, area.width(), words), verdict, color
        )
        if table:
            below = QRectF(area.left(), top + head + words, area.width(), table)
            self._draw_places(painter, below, said)

    def _draw_answer(self, painter: QPainter, area: QRectF, said: Said) -> None:
        """A card for each sound, with its note."""
        theme, line, sounds = (
            self.theme,
            line_height(painter),
            self.sounds(said.answers[said.usual]),
        )
        if not sounds:
            draw_text(painter, area, "(silence)", theme.muted, CENTER)
            return
        wide = min(area.width() / len(sounds), 10 * line)
        notes = [said.spoken.notes.get(each, "") for each in sounds]
        under = 0.0
        if any(notes) and area.height() > 3 * line:
            under = line * (1.3 if max(text_width(painter, n) for n in notes) < wide - 10 else 2.3)
        usual = painter.font()
        bold, room = theme.font(bold=True), area.height() - under - line / 2
        widest = max(sounds, key=lambda each: text_width(painter, each))
        large = fitting_font(bold, widest, wide - line, room, 7) or sized(bold, 0)
        for place, (sound, note) in enumerate(zip(sounds, notes, strict=True)):
            left = area.center().x() + (place - len(sounds) / 2) * wide
            card = QRectF(left, area.top(), wide, area.height()).adjusted(3, 3, -3, -3)
            draw_box(painter, card, theme.tint, radius=8)
            painter.setFont(large)
            draw_text(painter, card.adjusted(0, 0, 0, -under), sound, theme.accent, CENTER)
            if under:
                painter.setFont(usual)
                below = card.adjusted(0, card.height() - under - line / 4, 0, 0)
                draw_paragraph(painter, below, note, theme.text)

    def _draw_places(self, painter: QPainter, area: QRectF, said: Said) -> None:
        """A row for each place: what each slot was shown, and what each answered."""
        theme, slots = self.theme, 1 if said.heard.text.bag else len(said.heard.slots)
        high, count = area.height() / (len(said.answers) + 1), max(map(len, said.answers))
        share = 0.7 if all(len(each) == 1 for each in said.letters) else 1
        wide = min(area.width() / (share * slots + count + 0.5), 2 * high)
        left = area.center().x() - wide * (share * slots + count + 0.5) / 2
        right = left + (share * slots + 0.5) * wide
        unclear = "" if said.clear.all() else " (red: unclear)"
        for x, width, title in (
            (left, share * slots * wide, said.heard.name),
            (right, count * wide, said.spoken.name + unclear),
        ):
            draw_text(painter, QRectF(x, area.top(), width, high), title, theme.muted, CENTER)
        texts = [*said.letters, *(each for answer in said.answers for each in answer)]
        widest = max(texts, key=lambda each: text_width(painter, each))
        font = fitting_font(painter.font(), widest, wide - 6, high, 1.4)
        painter.setFont(font or sized(theme.font(), 0))

        now = self.session.snapshot
        on_show = now.showing == "test" and now.frame.event == said.outcome.events.names[0]

        def draw_cell(cell: QRectF, text: str, color: QColor) -> None:
            fill = theme.tint if on_show and place == self.played else theme.raised
            draw_box(painter, cell.adjusted(1, 1, -1, -1), fill, radius=3)
            draw_text(painter, cell, text, color, CENTER)

        for place, answer in enumerate(said.answers):
            y = area.top() + (place + 1) * high
            self.rows.append(QRectF(left, y, right + count * wide - left, high))
            letters = [" ".join(said.letters)] if slots == 1 else [""] * place + said.letters
            for slot, letter in enumerate(letters + [""] * (slots - len(letters))):
                draw_cell(
                    QRectF(left + slot * share * wide, y, share * wide, high), letter, theme.text
                )
            for slot, sound in enumerate(answer):
                color = theme.text if said.clear[place, slot] else theme.bad
                draw_cell(QRectF(right + slot * wide, y, wide, high), sound, color)

    def tabulate(self, said: Said) -> Log:
        columns = {
            "shift": range(len(said.answers)),
            said.heard.text.column: [said.heard.joined(said.letters)] * len(said.answers),
            f"answered_{said.spoken.text.column}": [*map(said.spoken.joined, said.answers)],
            "clear": said.clear.all(axis=1),
        }
        return Log(columns)
