"""A quiz's questions, each with its options and how alike the network finds them.

It needs a `quiz` statistic.
"""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QResizeEvent

from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase.simulation.outcome import Outcome
from plusphase.simulation.quiz import RIGHT, Item, Quiz
from plusphase.simulation.simulation import Simulation
from plusphase_app.painting.text import two_decimals
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.options import one_of
from plusphase_app.views.tables.columns import Column, VerdictColumn
from plusphase_app.views.tables.table_view import TableView
from plusphase_app.widgets.button_bar import Caption


class QuizOptions(Params):
    statistic: str | None = param(
        None, "The `quiz` statistic to show; by default, the first.", refers="statistics"
    )


@dataclass(frozen=True, eq=False)
class Answers:
    outcome: Outcome
    items: list[Item]
    parts: list[str]
    """Of each event: the question, the right option or another."""


def answers(sim: Simulation, name: str | None) -> Answers:
    quizzes = {n: each for n, each in sim.project.spec.statistics.items() if isinstance(each, Quiz)}
    name = one_of("statistic of the kind `quiz`", name, list(quizzes))
    outcome, quiz = sim.test(statistic=name), quizzes[name]
    return Answers(outcome, quiz.items(outcome), list(outcome.events.label(quiz.part)))


class QuizView(TableView):
    Options = QuizOptions
    options: QuizOptions
    result: Answers | None

    def __init__(self, session: Session, options: QuizOptions) -> None:
        super().__init__(session, options)
        self.build()
        self.caption = self.bar.add(Caption(), 1)
        self._item_of: list[int] = []
        """Each row's question."""
        self.grid.picked.connect(self._show_question)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def _show_question(self, row: int) -> None:
        if result := self.result:
            self.session.show(
                lambda sim: sim.trace(
                    result.outcome.events, result.items[self._item_of[row]].question
                )
            )

    def refresh(self, snapshot: Snapshot) -> None:
        name, about = self.options.statistic, snapshot.weights_version
        self.session.ask(self, lambda sim: answers(sim, name), about=about, rest=0.3)
        if not self.is_new(result := self.result, self.failure):
            return
        self.grid.hint = self.hint
        if result is None:
            self.caption.setText("")
            self.grid.show_columns([])
            return
        items, names = result.items, result.outcome.events.names
        wrong = np.array([not each.is_right for each in items])
        self.caption.setText(
            f"{(~wrong).sum()} of {len(items)} right. Each option shows its correlation."
        )
        first = [VerdictColumn("", wrong), _column("question", [names[e.question] for e in items])]
        # The right option first, and the others in their order.
        options = [
            sorted(e.options, key=lambda t: result.parts[t].casefold() != RIGHT) for e in items
        ]
        worded, bare = [], []
        for place in range(max(map(len, options))):
            trials = [each[place] if place < len(each) else None for each in options]
            parts = {result.parts[trial] for trial in trials if trial is not None}
            title = parts.pop() if len(parts) == 1 else f"option {place + 1}"
            cells = [
                ("", "") if t is None else (two_decimals(item.options[t]), names[t])
                for item, t in zip(items, trials, strict=True)
            ]
            worded.append(_column(title, ["  ".join(cell) for cell in cells]))
            bare.append(_column(title, [figure for figure, _ in cells]))
        tall, item_of = _option_rows(result, options)
        if self.grid.fits([*first, *worded]) or not self.grid.fits(tall):
            wide = worded if self.grid.fits([*first, *worded]) else bare
            self._item_of = list(range(len(items)))
            self.grid.show_columns([*first, *wide], wrong)
        else:
            self._item_of = item_of
            self.grid.show_columns(tall, wrong[item_of])

    def tabulate(self, result: Answers) -> Log:
        names = result.outcome.events.names
        rows = [
            (names[each.question], names[trial], result.parts[trial], value, trial == each.chosen)
            for each in result.items
            for trial, value in each.options.items()
        ]
        titles = "question", "option", "part", "correlation", "chosen"
        return Log(dict(zip(titles, zip(*rows, strict=True), strict=True)))


def _option_rows(result: Answers, options: list[list[int]]) -> tuple[list[Column], list[int]]:
    """For a narrow pane, a row for each option. Gives the columns, and each row's item."""
    names, rows, item_of = result.outcome.events.names, [], []
    for place, (item, trials) in enumerate(zip(result.items, options, strict=True)):
        question = f"{'✓' if item.is_right else '✗'} {names[item.question]}"
        for trial in trials:
            rows.append(
                (question * (trial == trials[0]), names[trial], two_decimals(item.options[trial]))
            )
            item_of.append(place)
    titles = "question", "options, the right one first", "r"
    return [
        _column(t, list(c)) for t, c in zip(titles, zip(*rows, strict=True), strict=True)
    ], item_of


def _column(title: str, cells: list[str]) -> Column:
    return Column(title, np.array(cells, object))
