"""The editor's page for one section of a project: its entries, and the chosen one's form."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)
from shiboken6 import isValid

from plusphase.editing import entries, starters
from plusphase.editing.events import editable
from plusphase.errors import PlusphaseError
from plusphase.files.disk import read_file
from plusphase.files.names import fresh_name
from plusphase.project.nested import Tables
from plusphase.project.project import Project
from plusphase_app.editor import sections
from plusphase_app.editor.edits import Edits
from plusphase_app.editor.fields import Line
from plusphase_app.editor.form import LABEL_WIDTH, Context, TableForm
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.theme import current_theme, icon
from plusphase_app.widgets import file_dialogs
from plusphase_app.widgets.button_bar import Bar, stack
from plusphase_app.widgets.labels import label

USES = {
    "environments": ("brush", "Patterns"),
    "experiments": ("play-outline", "Run"),
    "views": ("eye-outline", "Show"),
}
BESIDE, MOST_ROWS = 46, 4
"""From this width, in the font's pixel sizes, the list is beside the form; else its most rows."""


def _same(one: Tables, other: Tables) -> bool:
    """Equal, and with the tables within them, such as stages, in the same order."""
    inner = (key for key, value in one.items() if isinstance(value, dict))
    return one == other and all(list(one[key]) == list(other[key]) for key in inner)


class EntriesPage(QWidget):
    """Values that are refused stay in the form, as they may only wait for another to change."""

    hint = ""
    used = Signal(str)
    """The user wants to paint, run or see this entry."""

    def __init__(self, edits: Edits, section: str) -> None:
        super().__init__()
        self._edits, self._session, self.section = edits, edits.session, section
        self._what = what = section[:-1]
        self.chosen = ""
        self._table: Tables = {}
        """What the form holds. It differs from the project's while an edit waits or is refused."""
        self._is_new = False
        self._files: dict[str, Path] = {}
        self._under_way = 0
        self._visits = 0
        """Counts selections, so that a form that is on its way out changes no other entry."""
        self._labels: list[str] = []
        self._unfolded: set[str] = set()
        self._shown: tuple[Project, object] | None = None
        self._made_for: object = None
        self.bar = Bar()
        self.add = self.bar.add(QPushButton(f"Add {what}"))
        self.add.setProperty("look", "primary")
        self.add.setObjectName("add")
        self.add.setMenu(menu := QMenu(self))
        for kind, words in sections.kinds_of(section).items():
            menu.addAction(words, partial(self._add, kind)).setData(kind)
        self.copy = self.bar.button("content-copy", f"Copy this {what}", self._copy)
        self.up = self.bar.button("arrow-up", "Move up", partial(self._move, -1))
        self.down = self.bar.button("arrow-down", "Move down", partial(self._move, 1))
        self.delete = self.bar.button("delete-outline", f"Delete this {what}", self._delete)
        self.bar.row.addStretch()
        self.use = self.bar.add(QPushButton(USES.get(section, ("", ""))[1]))
        self.use.clicked.connect(lambda: self.used.emit(self.chosen))
        self.list = QTreeWidget(columnCount=2)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setObjectName("entries")
        self.list.setAccessibleName(section.title())
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentItemChanged.connect(lambda at, _: self.select(at.text(0) if at else ""))
        self.refusal, self._banner = label(wrap=True), QFrame()
        self._banner.setObjectName("notice")
        self._banner.setProperty("look", "bad")
        self.retry, self.discard = QPushButton("Try again"), QPushButton("Discard")
        self.retry.clicked.connect(lambda: self._send(self._table))
        self.discard.clicked.connect(lambda: self.select("" if self._is_new else self.chosen))
        row, buttons = QHBoxLayout(self._banner), QVBoxLayout()
        row.addWidget(self.refusal, 1)
        row.addLayout(buttons)
        buttons.addWidget(self.retry)
        buttons.addWidget(self.discard)
        self._banner.hide()
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        stack(right := QWidget(), self._banner, self._scroll)
        self._halves = QBoxLayout(QBoxLayout.Direction.TopToBottom)
        self._halves.setContentsMargins(6, 4, 0, 0)
        self._halves.setSpacing(4)
        self._halves.addWidget(self.list)
        self._halves.addWidget(right, 1)
        stack(self, self.bar).addLayout(self._halves, 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._divide()

    def _divide(self) -> None:
        letter, rows = current_theme().font_px, self.list.topLevelItemCount()
        ways, beside = QBoxLayout.Direction, self.width() > BESIDE * letter
        self._halves.setDirection(ways.LeftToRight if beside else ways.TopToBottom)
        shown = rows if rows <= MOST_ROWS else MOST_ROWS + 0.5
        high = self.height() if beside else round(shown * self.list.sizeHintForRow(0)) + 6
        self.list.setMaximumHeight(max(high, 0))
        self.list.setMinimumHeight(0 if beside else max(high, 0))
        self.list.setFixedWidth(self.width() * 2 // 5 if beside else max(self.width() - 12, 0))
        self.list.setVisible(rows > 0)

    def refresh(self, snapshot: Snapshot) -> None:
        project, theme = snapshot.project, current_theme()
        if self._shown is None or self._shown[0] is not project or self._shown[1] != theme:
            self._shown = project, theme
            self._session.tasks.start(self, lambda _: sections.labels_of(project), self._labelled)
            self._show()

    def _labelled(self, labels: list[str]) -> None:
        self._labels = labels
        self._show()

    def select(self, name: str) -> None:
        """Show an entry as the project has it."""
        if name != self.chosen:
            self._unfolded.clear()
            self._scroll.verticalScrollBar().setValue(0)
        self.chosen, self._is_new, self._made_for = name, False, None
        self._visits += 1
        self._banner.hide()
        self._show()

    def _show(self) -> None:
        if self._under_way:
            return
        project, section = self._session.project, self.section
        tables = {
            n: entries.table_of(project, section, n) for n in entries.names_in(project, section)
        }
        if self._is_new:
            tables[self.chosen] = self._table
        elif self.chosen not in tables:
            row = min(max(self.list.currentIndex().row(), 0), len(tables) - 1)
            self.chosen, self._made_for = list(tables)[row] if tables else "", None
            self._visits += 1
            self._banner.hide()
        if self._banner.isHidden() and not _same(now := tables.get(self.chosen, {}), self._table):
            self._table, self._made_for = now, None
        self._list(tables)
        place, exists = self.list.currentIndex().row(), bool(self.chosen) and not self._is_new
        self.copy.setEnabled(exists)
        self.delete.setEnabled(bool(self.chosen))
        self.up.setEnabled(exists and place > 0)
        self.down.setEnabled(exists and place < len(tables) - 1)
        usable = editable(project) if section == "environments" else tables
        self.use.setVisible(exists and section in USES and self.chosen in usable)
        self.use.setIcon(icon(USES.get(section, ("play-outline",))[0]))
        suggestions = sections.suggestions(project, self._table, self._labels)
        names = [entries.names_in(project, each) for each in sections.SECTIONS]
        made_for = self.chosen, suggestions, names, current_theme()
        if made_for != self._made_for and (self._made_for is None or not self._is_in_use()):
            self._made_for = made_for
            self._make_form(Context(project, suggestions, self._unfolded, self._choose_file))

    def _is_in_use(self) -> bool:
        """Whether a new form would take away an open list or half-typed text."""
        focused = self.window().focusWidget()
        typing = isinstance(focused, QLineEdit) and focused.isModified()
        return typing or QApplication.activePopupWidget() is not None

    def _list(self, tables: dict[str, Tables]) -> None:
        theme = current_theme()
        with QSignalBlocker(self.list):
            while self.list.topLevelItemCount() > len(tables):
                self.list.takeTopLevelItem(len(tables))
            for row, (name, table) in enumerate(tables.items()):
                item = self.list.topLevelItem(row) or QTreeWidgetItem(self.list)
                waits = self._is_new and name == self.chosen
                item.setText(0, name)
                item.setText(1, "not added yet" if waits else sections.summary(table))
                item.setFont(0, theme.font(bold=True))
                item.setForeground(1, theme.bad if waits else theme.muted)
                if name == self.chosen:
                    self.list.setCurrentItem(item)
        self.list.resizeColumnToContents(0)
        self._divide()

    def _make_form(self, context: Context) -> None:
        focused, bar = self.window().focusWidget(), self._scroll.verticalScrollBar()
        focus = focused.objectName() if focused and self._scroll.isAncestorOf(focused) else None
        if focus is not None:
            self._scroll.setFocus()  # or it would pass to the toolbar
        scrolled, column = bar.value(), QVBoxLayout(body := QWidget())
        column.setContentsMargins(6, 6, 10, 6)
        if self.chosen:
            self._fill(column, context)
        else:
            self._explain(column)
        if (old := self._scroll.takeWidget()) is not None:
            old.deleteLater()  # one of its own signals may have led here
        self._scroll.setWidget(body)
        bar.setValue(scrolled)
        if focus and (again := body.findChild(QWidget, focus)):
            again.setFocus()

    def _explain(self, column: QVBoxLayout) -> None:
        about, theme = sections.SECTIONS[self.section], current_theme()
        (picture := label()).setPixmap(icon(about.icon, theme.accent).pixmap(4 * theme.font_px))
        column.addStretch(2)
        title = label(f"No {self.section} yet", "section")
        for each in (picture, title, label(about.about, "muted", wrap=True)):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
            each.setContentsMargins(2 * theme.font_px, 0, 2 * theme.font_px, 0)
            column.addWidget(each)
        column.addStretch(3)

    def _fill(self, column: QVBoxLayout, context: Context) -> None:
        kind = str(self._table.get("kind", ""))
        try:
            model = sections.model_of(self.section, kind)
        except PlusphaseError as error:  # a view of a plug-in that is not installed
            column.addWidget(label(str(error), "bad", wrap=True))
            return
        own = (model.__doc__ or "").strip().partition("\n")[0].replace("`", "") if kind else ""
        column.addWidget(label(own or sections.SECTIONS[self.section].about, "muted", wrap=True))
        row, title = QHBoxLayout(), label("Name", "heading")
        title.setFixedWidth(round(LABEL_WIDTH * current_theme().font_px))
        self.name = Line(str, self.chosen, self._rename)
        self.name.setAccessibleName("Name")
        row.setContentsMargins(0, 4, 0, 4)
        row.addWidget(title)
        row.addWidget(self.name)
        column.addLayout(row)
        visit = self._visits

        def changed(table: Tables) -> None:
            if self._visits == visit and not _same(table, self._table):
                self._send(table)

        column.addWidget(TableForm(model, self._table, self._what, context, changed))
        column.addStretch()

    def _choose_file(self) -> str | None:
        kinds = file_dialogs.TABLES.replace(";;", f";;{file_dialogs.PICTURES};;")
        if (path := file_dialogs.ask_to_open(self, "Choose a file", kinds)) is None:
            return None
        self._files[name := entries.free_file_name(self._session.project, path.name)] = path
        self._made_for = None
        return name

    def _edit(
        self,
        text: str,
        edit: Callable[[Project], Project],
        done: Callable[[Project], object] = bool,
        refused: Callable[[str], object] | None = None,
    ) -> None:
        def ended(after: Project | None, message: str) -> None:
            if not isValid(self):
                return
            self._under_way -= 1
            if after is not None:
                done(after)
            else:
                path = f"{self.section}.{self.chosen}" if refused else ""
                words = sections.in_own_words(message, self._session.project, path)
                (refused or self._edits.refuse)(words)
            self._show()

        self._under_way += 1
        self._edits.attempt(text, lambda before: sections.checked(before, edit(before)), ended)

    def _send(self, table: Tables) -> None:
        self._table, name, section, is_new = table, self.chosen, self.section, self._is_new
        paths = {key: path for key, path in self._files.items() if key in table.values()}

        def edit(project: Project) -> Project:
            files = {key: read_file(path) for key, path in paths.items()}
            adds = is_new and name not in entries.names_in(project, section)
            return (entries.add if adds else entries.change)(project, section, name, table, files)

        def done(_: Project) -> None:
            self._files = {key: path for key, path in self._files.items() if key not in paths}
            if name == self.chosen:
                self._is_new = False
                self._banner.hide()

        def refused(message: str) -> None:
            if name != self.chosen:
                self._edits.refuse(f"{name} was not changed. {message}")
                return
            self.refusal.setText(f"Not {'added' if is_new else 'applied'} yet. {message}")
            self._banner.show()

        self._edit(f"{'Add' if is_new else 'Change'} {name}", edit, done, refused)

    def _select_last(self, project: Project) -> None:
        self.select(entries.names_in(project, self.section)[-1])

    def _add(self, kind: str) -> None:
        project, section = self._session.project, self.section
        if kind == sections.TEST_SET:
            self._edit("Add a test set", entries.add_test_set, self._select_last)
            return
        if section == "views":
            table = {"kind": kind} | starters.required_keys(
                project, sections.model_of(section, kind)
            )
        else:
            try:
                table = starters.starter(project, section, kind)
            except PlusphaseError as error:
                self._edits.refuse(str(error))
                return
        wanted = kind if section == "statistics" else kind.replace("_", " ").capitalize()
        taken = entries.names_in(project, section) or list(entries.USUAL_VIEWS)
        self.select("")
        if section == "stages":  # not after its task, which may change
            wanted = f"Stage {len(project.spec.stages) + 1}"
        self.chosen = fresh_name(wanted, taken, kind)
        self._is_new, self._made_for = True, None
        self._visits += 1
        self._send(table)

    def _rename(self, new: str | None) -> None:
        old, section = self.chosen, self.section

        def done(_: object) -> None:
            self.chosen = str(new) if self.chosen == old else self.chosen

        def refused(message: str) -> None:
            self._made_for = None  # the name goes back
            self._edits.refuse(message)

        if new and new != old and self._is_new:
            self.chosen = fresh_name(new, entries.names_in(self._session.project, section), old)
        elif new and new != old:
            self._edit(
                f"Rename {old}", lambda p: entries.rename(p, section, old, new), done, refused
            )
        else:
            self._made_for = None
        self._show()

    def _copy(self) -> None:
        edit = partial(entries.duplicate, section=self.section, name=self.chosen)
        self._edit(f"Copy {self.chosen}", edit, self._select_last)

    def _move(self, places: int) -> None:
        edit = partial(entries.move, section=self.section, name=self.chosen, places=places)
        self._edit(f"Move {self.chosen}", edit)

    def _delete(self) -> None:
        if self._is_new:
            self.select("")
        else:
            edit = partial(entries.remove, section=self.section, name=self.chosen)
            self._edit(f"Delete {self.chosen}", edit)
