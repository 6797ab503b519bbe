"""The pane that shows a project's lesson and takes a student's answers."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from platformdirs import user_cache_path
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton, QScrollArea, QVBoxLayout, QWidget

from plusphase.errors import PlusphaseError
from plusphase.files.disk import write_file
from plusphase.project.params import Params
from plusphase_app.lesson.answers import Answers
from plusphase_app.lesson.commands import LessonHost, Runner, parse_link
from plusphase_app.lesson.languages import heading_in, lesson_in
from plusphase_app.lesson.question import QuestionCard
from plusphase_app.lesson.report import report
from plusphase_app.lesson.rich_text import Lesson, Part, Passage
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.theme import Theme, icon
from plusphase_app.views.base import View
from plusphase_app.views.exporting import caption_of, drawing_of
from plusphase_app.widgets.button_bar import stack
from plusphase_app.widgets.dialogs import in_background, wait_until
from plusphase_app.widgets.file_dialogs import ask_to_save
from plusphase_app.widgets.labels import label, set_look

NO_LESSON = 'This project has no lesson. To give it one, put lesson = "lesson.md" in its file.'
LINE_LENGTH = 46
"""The widest that the text runs, in ems."""
FAULTS_SHOWN = 5
SETTLING_MS = 100
"""For a change of size to reach all the widgets."""


class LessonView(View):
    host: LessonHost

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.lesson = Lesson()
        self._commands, self._attaching = Runner(self), Runner(self)
        self.passages: list[Passage] = []
        self.cards: dict[str, QuestionCard] = {}
        self._answers: Answers
        self._source: tuple[str | None, bytes] | None = None
        self._waiting: list[Part] = []
        self._direction = 0
        """Of a key that was pressed before the lesson had been read."""
        self._place: tuple[int, str | None] | None = None
        """The scroll position, and the question being answered, while the lesson is rebuilt."""
        # One part at a time, so that a long lesson never holds up the window.
        self._builder = QTimer(self, interval=0)
        self._builder.timeout.connect(self._add_part)
        self._scroll_timer = QTimer(self, interval=SETTLING_MS, singleShot=True)
        self._scroll_timer.timeout.connect(self._restore_scroll)

        self.message = label(wrap=True)
        self.student = QLineEdit(placeholderText="Your name", maxLength=200)
        self.export = QPushButton("Export as PDF…")
        self.export.clicked.connect(self._ask_to_export)
        self.export.setProperty("look", "primary")
        self._footer = QWidget(visible=False)
        footer = QVBoxLayout(self._footer)
        footer.setContentsMargins(0, 0, 0, 0)
        footer.addWidget(label("Your answers are kept as you type.", "muted", wrap=True))
        footer.addWidget(self.student)
        footer.addWidget(self.export)

        self.message.setMinimumWidth(1)
        self.export.setMinimumWidth(1)
        self._page, self._parts = QWidget(), QVBoxLayout()
        column = QVBoxLayout(self._page)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.message)
        column.addLayout(self._parts)
        column.addWidget(self._footer)
        column.addStretch()
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.scroller.setWidget(self._page)
        self.sections, self._top = SectionChooser(self.scroller), QVBoxLayout()
        self._top.addWidget(self.sections)
        stack(self, self.scroller).insertLayout(0, self._top)

    @property
    def busy(self) -> bool:
        is_building = self._builder.isActive() or self._scroll_timer.isActive()
        return is_building or self._commands.busy or self._attaching.busy

    def stop(self) -> None:
        self._direction = 0
        self._commands.stop()

    def follow(self, address: str) -> None:
        self._commands.run(parse_link(address))

    def _follow_link(self, link: int) -> None:
        self.session.next_link = link + 1
        self.follow(self.lesson.links[link])

    def follow_next(self, direction: int = 1) -> None:
        """Follow the link after the last one followed, or with -1 the one before it.

        So a class can do without the text.
        """
        if self in self.session.tasks.keys:  # a hidden lesson is read only when first needed
            self._direction = direction
            return
        if (link := max(self.session.next_link - 1 + direction, 0)) >= len(self.lesson.links):
            self.session.notify("The lesson has no more links.")
            return
        for passage in self.passages:
            if place := passage.select_link(link):
                point = passage.mapTo(self._page, place.center())
                self.scroller.ensureVisible(point.x(), point.y(), 0, self.scroller.height() // 3)
        self._follow_link(link)

    def refresh(self, snapshot: Snapshot) -> None:
        if self._source is None:  # the constructor had no host yet
            self._answers = self.host.answers
            self._answers.replaced.connect(self._show_answers)
            self.student.textEdited.connect(self._answers.set_student)
            self._show_answers()
        name = lesson_in(snapshot.project, self.host.language)
        content = snapshot.project.files[name] if name else b""
        if (name, content) == self._source:
            return
        self._source = name, content
        if name is None:
            self.session.tasks.drop(self)
            self._show(Lesson(), NO_LESSON)
            return

        def read(_: object) -> Lesson:
            from plusphase_app.lesson.reading import read_lesson

            cache = user_cache_path("plusphase", appauthor=False) / "formulas"
            return read_lesson(content, name, cache)

        self.session.tasks.start(self, read, self._show, failed=self._refuse)

    def restyle(self, theme: Theme) -> None:
        bar = self.scroller.verticalScrollBar()
        if place := bar.value() / max(self._page.height(), 1):
            QTimer.singleShot(
                SETTLING_MS, self, lambda: bar.setValue(round(place * self._page.height()))
            )
        edge = round(1.5 * theme.spacing)
        self._page.setContentsMargins(edge, edge // 3, edge, edge)
        self._page.setMaximumWidth(LINE_LENGTH * theme.font_px)
        self._parts.setSpacing(edge)
        self._top.setContentsMargins(edge, edge // 2, edge, edge // 3)
        self.export.setIcon(icon("file-export-outline", theme.on_accent))
        for passage in self.passages:
            passage.restyle(theme)
        for card in self.cards.values():
            card.restyle(theme)

    def attach(self, question: str, title: str) -> None:
        """Add a picture of a view, as it is now, to an answer."""

        def take() -> None:
            with self.host.light_theme():  # figures are for paper
                if not self._attaching.is_finished():
                    wait_until(self, "Drawing…", self._attaching.is_finished)
                view = self.host.view(title)
                png = drawing_of(view, captioned=False).png()
                self._answers.attach(question, png, f"{title}. {caption_of(view)}")
            self._show_answers()
            if card := self.cards.get(question):
                card.box.setFocus()

        # A view that was out of sight may first have to work out what it shows.
        self._attaching.start([partial(self._pause_and_show, title), take])

    def _pause_and_show(self, title: str) -> bool:
        """Pause any training, which views follow with a lag, so that the caption is true."""
        self.host.show_view(title)
        if is_training := self.session.present.snapshot.running:
            self.session.stop()
        return is_training

    def export_to(self, path: Path) -> None:
        snapshot = self.session.snapshot
        title = heading_in(snapshot.project, self.host.language)[0] or snapshot.project.name
        pdf = partial(report, title, self.lesson, self._answers, snapshot)
        try:
            in_background(self, "Writing the PDF…", lambda: write_file(path, pdf()))
        except PlusphaseError as error:
            self.session.fail(error)
        else:
            self.session.notify(f"Saved {path.name}.")

    def _ask_to_export(self) -> None:
        name = f"{self.session.project.name}_answers.pdf"
        if path := ask_to_save(self, "Export answers", name, {"PDF (*.pdf)": ".pdf"}):
            self.export_to(path)

    def _show_message(self, message: str) -> None:
        """Above the lesson. If an edit has made it unreadable, the last good one stays."""
        self.message.setText(message)
        set_look(self.message, "muted" if message == NO_LESSON else "bad")
        self.message.setVisible(bool(message))

    def _refuse(self, why: str) -> None:
        self._direction = 0
        self._show_message(why)
        if self.lesson.parts:  # the top of the page may be out of sight
            self.session.notify(why)

    def _show(self, lesson: Lesson, message: str = "") -> None:
        if self._place is None and self.passages:
            focused = self.focusWidget()
            typing = next((name for name, c in self.cards.items() if c.box is focused), None)
            self._place = self.scroller.verticalScrollBar().value(), typing
            self.scroller.setUpdatesEnabled(False)
        while (item := self._parts.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()
        self.lesson, self._waiting = lesson, list(lesson.parts)
        self.passages, self.cards = [], {}
        self.sections.reset()
        self._show_message(message or "\n".join(lesson.faults[:FAULTS_SHOWN]))
        self._footer.hide()
        self._scroll_timer.stop()
        self._builder.start()
        direction, self._direction = self._direction, 0
        if direction:
            self.follow_next(direction)

    def _restore_scroll(self) -> None:
        (scrolled, typing), self._place = self._place or (0, None), None
        if typing in self.cards:
            self.cards[typing].box.setFocus()
        self.scroller.verticalScrollBar().setValue(scrolled)
        self.scroller.setUpdatesEnabled(True)

    def _add_part(self) -> None:
        if not self._waiting:
            self._builder.stop()
            self.refresh_wanted.emit()
            self._footer.setVisible(bool(self.cards))
            if self.cards:
                self.setTabOrder([*self.cards.values()][-1].attach, self.student)
                self.setTabOrder(self.student, self.export)
            if self._place is not None:
                self._scroll_timer.start()
            return
        part = self._waiting.pop(0)
        passage = Passage(part.html, self.lesson, self.theme)
        passage.followed.connect(self._follow_link)
        self.passages.append(passage)
        if part.heading:
            self.sections.add(part.heading, passage)
        if part.question is None:
            self._parts.addWidget(passage)
            return
        others = partial(self.host.view_titles, apart_from=self)
        card = self.cards[part.question] = QuestionCard(
            part.question, len(self.cards) + 1, passage, self._answers, others
        )
        card.figure_wanted.connect(self.attach)
        card.box.cursorPositionChanged.connect(partial(self._keep_in_sight, card.box))
        self._parts.addWidget(card)
        card.restyle(self.theme)

    def _keep_in_sight(self, box: QWidget) -> None:
        """Follow the cursor down a box that grows, once it has grown."""
        if box.hasFocus():
            QTimer.singleShot(SETTLING_MS, box, lambda: self.scroller.ensureWidgetVisible(box))

    def _show_answers(self) -> None:
        if self.student.text() != self._answers.student:
            self.student.setText(self._answers.student)
        for card in self.cards.values():
            card.show_answer()


class SectionChooser(QComboBox):
    """Names the section in sight, and jumps to another."""

    def __init__(self, scroller: QScrollArea) -> None:
        super().__init__()
        self.setToolTip("Go to a section")
        self.setAccessibleName("Section")
        self.hide()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._bar = scroller.verticalScrollBar()
        self._starts: list[QWidget] = []
        self.activated.connect(self._jump)
        self._bar.valueChanged.connect(self._follow)

    def add(self, heading: str, start: QWidget) -> None:
        self._starts.append(start)
        self.addItem(heading[:100] if self.count() else "Contents")
        self.setVisible(self.count() > 1)

    def reset(self) -> None:
        self._starts.clear()
        self.clear()
        self.hide()

    def _jump(self, index: int) -> None:
        self._bar.setValue(self._starts[index].y() if index else 0)
        self.setCurrentIndex(index)  # the last sections may not reach the top

    def _follow(self, top: int) -> None:
        passed = sum(start.y() <= top + self._bar.pageStep() // 4 for start in self._starts)
        self.setCurrentIndex(max(passed - 1, 0))
