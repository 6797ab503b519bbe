"""The menu bar, and the toolbar with the menus that drop from its buttons."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMainWindow, QMenu, QSizePolicy, QToolButton

from plusphase_app.lesson.languages import languages
from plusphase_app.preferences import Preferences
from plusphase_app.session.playback import PACES, STEP_LEVELS
from plusphase_app.theme import current_theme, icon
from plusphase_app.widgets.button_bar import MenuButton
from plusphase_app.widgets.labels import menu_text, tip
from plusphase_app.window.actions import RUN_LABELS
from plusphase_app.window.commands import Commands
from plusphase_app.window.display import Display

BATCH_SIZES = (3, 5, 10, 20, 50, 100)
BOTH = Qt.ToolButtonStyle.ToolButtonTextBesideIcon
TEXT = Qt.ToolButtonStyle.ToolButtonTextOnly
ICON = Qt.ToolButtonStyle.ToolButtonIconOnly

# How each rank of button looks at each stage of crowding. None hides it.
STAGES = {
    "main": (BOTH, BOTH, TEXT, TEXT, TEXT, TEXT, TEXT, ICON),
    "batch": (BOTH, BOTH, TEXT, TEXT, TEXT, TEXT, ICON, ICON),
    "compare": (BOTH, BOTH, TEXT, TEXT, TEXT, ICON, ICON, ICON),
    "what_if": (BOTH, BOTH, TEXT, TEXT, ICON, ICON, ICON, ICON),
    "menu": (BOTH, *[ICON] * 7),
    "icon": (ICON,) * 8,
    "spare": (ICON, ICON, ICON, *[None] * 5),
}


class Menus:
    """Menus that depend on the project are filled each time that they open."""

    def __init__(
        self, window: QMainWindow, commands: Commands, display: Display, preferences: Preferences
    ) -> None:
        self._window, self._commands = window, commands
        self._display, self._preferences = display, preferences
        bar = window.menuBar()
        file = self._add(bar.addMenu("&File"), "new from_table from_pictures gallery open")
        file.addMenu(self._refilled("Open Recent", self._recent))
        self._add(file, "| save save_as |")
        self._add(file, "load_weights save_weights | export_picture export_table | quit")
        self._add(bar.addMenu("&Edit"), "undo redo | reset restore | copy_picture")
        self.init = self._add(QMenu(window), "init init_same_seed init_seed")
        self.levels = self._refilled("Step Size", self._levels)
        self.tests = self._refilled("Test On", self._tests)
        self.choices = self._refilled("Compare", self._choices)
        self.weights = self._refilled("Weights", self._weights)
        self.views = self._refilled("Views", self._views)
        run = self._add(bar.addMenu("&Run"), "init init_same_seed init_seed | step run stop")
        run.addMenu(self.levels)
        run.addMenu(self._refilled("Pace", self._paces))
        self._add(run, "| test test_trial predict | batch_run compare what_if")
        run.addMenu(self._refilled("Runs in a Batch", self._batch_sizes))
        self.experiments = self._refilled("Experiments", self._experiments)
        run.addMenu(self.experiments)
        self._add(run, "| present")
        run.addMenu(self.weights)
        view = bar.addMenu("&View")
        view.addMenu(self.views)
        self._add(view, "lesson next_link previous_link")
        self.languages = self._refilled("Language of Lessons", self._languages)
        view.addMenu(self.languages)
        self._add(view, "| parameters fill reset_layout | projector")
        view.addMenu(self._refilled("Project On", self._screens))
        self._add(view, "dark | zoom_in zoom_out zoom_reset")
        self._add(bar.addMenu("&Help"), "help notes about")
        self.whole = QMenu("Menu", window)
        """The menu bar's menus, for projector mode, which hides it."""
        self.whole.addActions(bar.actions())

    def _add(self, menu: QMenu, names: str) -> QMenu:
        for name in names.split():
            if name == "|":
                menu.addSeparator()
            else:
                menu.addAction(self._commands[name])
        return menu

    def _refilled(self, title: str, fill: Callable[[QMenu], None]) -> QMenu:
        menu = QMenu(title, self._window, toolTipsVisible=True)

        def refill() -> None:
            menu.clear()
            always = self._recent, self._screens, self._languages
            if self._commands.project_in_sight or fill in always:
                fill(menu)
            if menu.isEmpty():
                menu.addAction("Nothing here yet").setEnabled(False)

        menu.aboutToShow.connect(refill)
        return menu

    def _item(
        self, menu: QMenu, text: str, do: Callable[[], object], checked: bool | None = None
    ) -> QAction:
        action = menu.addAction(menu_text(text))
        action.setCheckable(checked is not None)
        action.setChecked(bool(checked))
        action.triggered.connect(self._commands.guarded(do))
        return action

    def _recent(self, menu: QMenu) -> None:
        for path in self._preferences.recent:
            self._item(menu, str(path), partial(self._commands.do, "open", str(path)))

    def _levels(self, menu: QMenu) -> None:
        session = self._commands.workspace.session
        for level in STEP_LEVELS:
            choose = partial(session.set_step_level, level)
            self._item(menu, level.capitalize(), choose, level == session.step_level)

    def _paces(self, menu: QMenu) -> None:
        session = self._commands.workspace.session
        for pace, text in PACES.items():
            self._item(menu, text, partial(session.set_pace, pace), pace == session.pace)

    def _batch_sizes(self, menu: QMenu) -> None:
        session = self._commands.workspace.session
        now = session.project.spec.training.runs
        for runs in sorted({now, *BATCH_SIZES}):
            self._item(menu, str(runs), partial(session.set, "training.runs", runs), runs == now)

    def _tests(self, menu: QMenu) -> None:
        session = self._commands.workspace.session
        for name in session.project.spec.environments:
            test = partial(self._commands.press, "test", name)
            self._item(menu, f"Test on {name}", test, name == session.tester.environment)
        self._add(menu, "| test_trial")

    def _choices(self, menu: QMenu) -> None:
        for name, control in self._commands.workspace.session.project.controls.items():
            if control.options:
                self._item(menu, f"Compare {name}", partial(self._commands.press, "compare", name))

    def _experiments(self, menu: QMenu) -> None:
        for name, each in self._commands.workspace.session.project.spec.experiments.items():
            item = self._item(menu, name, partial(self._commands.press, "experiment", name))
            item.setToolTip(tip(each.help))

    def _weights(self, menu: QMenu) -> None:
        session = self._commands.workspace.session
        for name, shipped in session.project.spec.weights.items():
            item = self._item(menu, name, partial(session.load_weights, name))
            item.setToolTip(tip(shipped.help))
        self._add(menu, "| load_weights save_weights")

    def _views(self, menu: QMenu) -> None:
        panes = self._commands.workspace.panes
        for title in panes.slots:
            if panes.slots[title].kind != "lesson":
                self._item(menu, title, partial(panes.show_view, title))
        self._add(menu, "| lesson parameters reset_layout")

    def _languages(self, menu: QMenu) -> None:
        commands, chosen = self._commands, self._preferences.value("language")
        found = languages(commands.workspace.session.project if commands.project_in_sight else None)
        for code, text in ((None, "As the System"), ("", "Original"), *found.items()):
            self._item(menu, text, partial(self._display.set_language, code), code == chosen)

    def _screens(self, menu: QMenu) -> None:
        for screen in QGuiApplication.screens():
            text = f"{screen.name()} ({screen.size().width()} × {screen.size().height()})"
            self._item(menu, text, partial(self._display.project_on, screen.name()))


class Toolbar(QFrame):
    """The row of main buttons, which drops icons and minor labels until it fits."""

    def __init__(self, commands: Commands, menus: Menus) -> None:
        super().__init__()
        self.setObjectName("toolbar")
        self._commands = commands
        # Or the first button would get the focus after a dialog, and Space would press it.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.buttons: dict[str, QToolButton] = {}
        self._ranks: dict[str, str] = {}
        self._icons: dict[str, str] = {}
        self._absent = {"predict"}
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._row = row = QHBoxLayout(self)
        row.setContentsMargins(6, 4, 6, 4)
        row.setSpacing(2)

        def add(name: str, rank: str, menu: QMenu | None = None) -> None:
            row.addWidget(self._button(name, commands[name], rank, menu))

        add("gallery", "icon")
        add("init", "main", menus.init)
        add("step", "main", menus.levels)
        add("run", "main")
        add("stop", "main")
        row.addSpacing(8)
        add("test", "main", menus.tests)
        add("predict", "batch")
        add("batch_run", "batch")
        add("compare", "compare", menus.choices)
        add("what_if", "what_if")
        self._offers = QHBoxLayout()
        row.addLayout(self._offers)
        row.addStretch()
        add("undo", "spare")
        add("redo", "spare")
        for name, menu, picture in (
            ("weights", menus.weights, "weight"),
            ("views", menus.views, "view-dashboard-outline"),
            ("menu", menus.whole, "menu"),
        ):
            self._icons[name] = picture
            row.addWidget(self._button(name, menu.menuAction(), "menu"))
            self.buttons[name].setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        add("projector", "menu")
        self.buttons["run"].setProperty("look", "primary")

    def _button(
        self, name: str, action: QAction, rank: str, menu: QMenu | None = None
    ) -> QToolButton:
        self.buttons[name] = button = MenuButton(self)
        self._ranks[name] = rank
        button.setDefaultAction(action)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        if menu is not None:
            button.setMenu(menu)
            button.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        return button

    def show_project(self) -> None:
        """Offer what the project's own views do, and name the step's size."""
        commands = self._commands
        for name in [name for name in self.buttons if name.startswith("offer ")]:
            del self._ranks[name], self._icons[name]
            button = self.buttons.pop(name)
            button.hide()
            button.deleteLater()
        environments = commands.workspace.session.project.spec.environments.values()
        has_columns = any(getattr(each, "columns", None) for each in environments)
        self._absent = set() if has_columns else {"predict"}
        for title, offer in commands.workspace.panes.toolbar_offers():
            name, action = f"offer {offer.name}", QAction(menu_text(offer.text))
            action.setToolTip(tip(offer.help or offer.text))
            press = partial(commands.press, offer.name, view=title)
            action.triggered.connect(commands.guarded(press))
            self._icons[name] = offer.icon
            self._offers.addWidget(self._button(name, action, "batch"))
            action.setParent(self.buttons[name])
        self.restyle()

    def restyle(self) -> None:
        theme = current_theme()
        if self._commands.project_in_sight:
            level = self._commands.workspace.session.step_level
            self._commands["step"].setIconText(f"Step {level.capitalize()}")
        size = QSize(1, 1) * round(theme.font_px * (1.2 if theme.projector else 1.4))
        for name, button in self.buttons.items():
            button.setIconSize(size)
            if name in self._icons:
                button.defaultAction().setIcon(icon(self._icons[name]))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        # Fitting can change the height, which must not start it again, or it would never end.
        if event.size().width() != event.oldSize().width():
            self._fit()

    def _fit(self) -> None:
        for stage in range(len(STAGES["main"])):
            needed = 20
            for name, button in self.buttons.items():
                style = STAGES[self._ranks[name]][stage]
                if (name == "menu" and not current_theme().projector) or name in self._absent:
                    style = None
                button.setVisible(style is not None)
                if style is not None:
                    button.setToolButtonStyle(style)
                    width = button.sizeHint().width()
                    if name == "run":  # as wide as its longest label, so that Stop stays put
                        advance = button.fontMetrics().horizontalAdvance
                        spare = max(map(advance, RUN_LABELS)) - advance(button.text())
                        button.setFixedWidth(width := width + spare * (style != ICON) + 2)
                    needed += width + self._row.spacing()
            if needed <= self.width():
                return
