"""Where the panes stand: the usual arrangement, the user's own, or one pane filling the window."""

from urllib.parse import quote

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QMainWindow

from plusphase_app.preferences import Preferences
from plusphase_app.theme import current_theme
from plusphase_app.window.panes.pane import Pane

ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
PANES = ("controls", "lesson", "left", "right", "below")
ROOMY_LINES = 42
ROOMY_LETTERS = 58
"""A narrower window has room beside the lesson for only one pane of views."""


class Docks(QMainWindow):
    """Until the user drags something, the panes keep their proportions at any window size."""

    def __init__(self, project: str, preferences: Preferences) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setContentsMargins(6, 6, 6, 6)
        self.setDockOptions(QMainWindow.DockOption.AllowNestedDocks)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.preferences = preferences
        self.key = f"layouts/{quote(project, safe='')}"
        self.docks = {name: Pane(name, name != "controls") for name in PANES}
        self.filled: Pane | None = None
        self.active: Pane | None = None
        """The pane of views last clicked or brought forward."""
        self.controls_height = 0
        self._lesson_wanted = {False: True, True: False}
        """At the desk, and on the projector."""
        self._arranging = self._on_separator = False
        for pane in self.docks.values():
            pane.setParent(self)
            pane.folded_changed.connect(self.share_out)
            pane.dockLocationChanged.connect(self._remember)

    @property
    def _state_key(self) -> str:
        return f"{self.key}/{'projector' if current_theme().projector else 'desk'}"

    def _is_wanted(self, name: str) -> bool:
        projector = current_theme().projector
        if self.filled is not None:
            return self.docks[name] is self.filled
        wanted = {"controls": not projector, "lesson": self._lesson_wanted[projector]}
        is_narrow = self.isVisible() and self.width() < ROOMY_LETTERS * current_theme().font_px
        if name not in wanted and is_narrow and self._is_wanted("lesson"):
            panes = self.active, *(self.docks[each] for each in PANES if each not in wanted)
            return self.docks[name] is next((p for p in panes if p is not None and p.pages), None)
        return bool(self.docks[name].pages) and wanted.get(name, True)

    def arrange(self) -> None:
        self._arranging = True
        controls, lesson, left, right, below = self.docks.values()
        for pane in self.docks.values():
            pane.fold(False)
            self.removeDockWidget(pane)
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, controls)
        for beside, pane, direction in (
            (controls, left, ACROSS),
            (left, right, ACROSS),
            (controls, lesson, DOWN),
            (right, below, DOWN),
        ):
            beside.show()
            self.splitDockWidget(beside, pane, direction)
        if not (state := self.preferences.state(self._state_key)).isEmpty():
            self.restoreState(state)
        for name, pane in self.docks.items():
            pane.setVisible(self._is_wanted(name))
            pane.fill.set_icon("arrow-collapse" if pane is self.filled else "arrow-expand")
        self._arranging = False
        self.share_out()

    def show_wanted(self) -> None:
        """Rearrange, if a pane has gained its first view or lost its last."""
        if any(pane.isHidden() == self._is_wanted(name) for name, pane in self.docks.items()):
            self.arrange()

    def share_out(self) -> None:
        if self.filled is not None or self.preferences.contains(self._state_key):
            return
        controls, lesson, left, right, below = self.docks.values()
        width, height, letter = self.width(), self.height(), current_theme().font_px
        side = min(max(round(width * 0.24), 22 * letter), 34 * letter, round(width * 0.4))
        rest = width - side * (not (controls.isHidden() and lesson.isHidden()))
        half = rest if left.isHidden() or (right.isHidden() and below.isHidden()) else rest // 2
        top = min(self.controls_height, height * 3 // 5)
        for direction, sizes in (
            (ACROSS, {controls: side, lesson: side, left: half, right: half, below: half}),
            (DOWN, {controls: top, lesson: height - top, right: height // 2, below: height // 2}),
        ):
            shown = {pane: size for pane, size in sizes.items() if not pane.isHidden()}
            self.resizeDocks(list(shown), list(shown.values()), direction)

    def make_room(self, pane: Pane | None) -> None:
        """Where the window is low, fold away the pane that shares this one's column."""
        column = [self.docks["right"], self.docks["below"]]
        is_low = self.height() < ROOMY_LINES * current_theme().font_px
        is_shared = not any(each.isHidden() for each in column)
        if (
            is_low
            and is_shared
            and pane in column
            and not self.preferences.contains(self._state_key)
        ):
            column[pane is column[0]].fold(True)

    def unfold(self) -> None:
        for pane in self.docks.values():
            pane.fold(False)

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Show) and not self._arranging:
            self.show_wanted()
            self.share_out()
        elif event.type() == QEvent.Type.MouseButtonRelease and handled and self._on_separator:
            self._remember()
        elif event.type() == QEvent.Type.MouseButtonPress:
            self._on_separator = self.cursor().shape() != Qt.CursorShape.ArrowCursor
        return handled

    def _remember(self) -> None:
        if not self._arranging and self.filled is None:
            self.preferences.setValue(self._state_key, self.saveState())

    def fill(self, pane: Pane | None) -> None:
        self.filled = pane
        self.arrange()

    def show_lesson(self, wanted: bool) -> None:
        self._lesson_wanted[current_theme().projector] = wanted

    def toggle_lesson(self) -> None:
        self.show_lesson(self.docks["lesson"].isHidden())
        self.fill(None)

    def forget(self) -> None:
        self.preferences.remove(self.key)
        self._lesson_wanted = {False: True, True: False}
        self.filled = None
