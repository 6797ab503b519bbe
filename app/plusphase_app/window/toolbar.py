"""The row of main buttons, which drops icons and minor labels until it fits."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMenu, QSizePolicy, QToolButton

from plusphase_app.theme import current_theme, icon
from plusphase_app.widgets.labels import menu_text, tip
from plusphase_app.window.commands import Commands
from plusphase_app.window.menus import Menus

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


class Toolbar(QFrame):
    def __init__(self, commands: Commands, menus: Menus) -> None:
        super().__init__()
        self.setObjectName("toolbar")
        self._commands = commands
        # Or the first button would get the focus after a dialog, and Space would press it.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.buttons: dict[str, QToolButton] = {}
        self._ranks: dict[str, str] = {}
        self._icons: dict[str, str] = {}
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._row = row = QHBoxLayout(self)
        row.setContentsMargins(6, 4, 6, 4)
        row.setSpacing(2)

        def add(name: str, rank: str, menu: QMenu | None = None) -> None:
            row.addWidget(self._button(name, commands[name], rank, menu))

        add("gallery", "spare")
        add("init", "main", menus.init)
        add("step", "main", menus.levels)
        add("run", "main")
        add("stop", "main")
        row.addSpacing(8)
        add("test", "main", menus.tests)
        add("batch_run", "batch")
        add("compare", "compare", menus.choices)
        add("what_if", "what_if")
        self._offers = QHBoxLayout()
        row.addLayout(self._offers)
        row.addStretch()
        add("undo", "icon")
        add("redo", "spare")
        for name, menu, picture in (
            ("weights", menus.weights, "weight"),
            ("views", menus.views, "view-dashboard-outline"),
        ):
            self._icons[name] = picture
            row.addWidget(self._button(name, menu.menuAction(), "menu"))
            self.buttons[name].setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        add("projector", "menu")
        self.buttons["run"].setProperty("look", "primary")

    def _button(
        self, name: str, action: QAction, rank: str, menu: QMenu | None = None
    ) -> QToolButton:
        self.buttons[name] = button = QToolButton(self)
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
        run = icon("play", theme.on_accent)
        # The menu shows the action's icon too, on another background.
        self._commands["run"].setIconVisibleInMenu(False)
        self._commands["run"].setIcon(run)
        for name, button in self.buttons.items():
            button.setIconSize(
                QSize(1, 1) * round(theme.font_px * (1.2 if theme.projector else 1.4))
            )
            if name in self._icons:
                button.defaultAction().setIcon(icon(self._icons[name]))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        for stage in range(len(STAGES["main"])):
            needed = 20
            for name, button in self.buttons.items():
                style = STAGES[self._ranks[name]][stage]
                button.setVisible(style is not None)
                if style is not None:
                    button.setToolButtonStyle(style)
                    needed += button.sizeHint().width() + self._row.spacing()
            if needed <= self.width():
                return
