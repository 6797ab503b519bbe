"""The view in which a model is built: its network, events, measures and experiments."""

from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedWidget, QToolButton

from plusphase.project.params import Params
from plusphase.simulation.log import Log
from plusphase_app.editor.edits import Edits
from plusphase_app.editor.entries_page import EntriesPage
from plusphase_app.editor.network_page import NetworkPage
from plusphase_app.editor.patterns_page import PatternsPage
from plusphase_app.editor.sections import SECTIONS
from plusphase_app.editor.weights_page import WeightsPage
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.theme import Theme, icon
from plusphase_app.views.base import View
from plusphase_app.widgets.button_bar import stack
from plusphase_app.widgets.flow_layout import Flow
from plusphase_app.widgets.labels import label, set_look

Page = NetworkPage | PatternsPage | WeightsPage | EntriesPage
ICONS = {
    "layers": "layers-outline",
    "weights": "grid",
    "environments": "",
    "patterns": "brush",
} | {name: each.icon for name, each in SECTIONS.items()}
"""The pages, in the order in which a model is usually built."""
ICONS_FROM = 37
"""A width, in the font's pixel sizes."""


class EditorView(View):
    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        edits = Edits(session, self)
        self.network = NetworkPage(edits)
        self.patterns = PatternsPage(edits)
        self.weights = WeightsPage(edits)
        self.sections = {name: EntriesPage(edits, name) for name in SECTIONS}
        self._pages: dict[str, Page] = {
            "layers": self.network,
            "patterns": self.patterns,
            "weights": self.weights,
            **self.sections,
        }
        self.page: Page = self.network
        self.tabs: dict[str, QToolButton] = {}
        self._stack, flow = QStackedWidget(), Flow(header := QFrame(), 0, 2)
        header.setObjectName("pages")
        flow.setContentsMargins(6, 4, 2, 5)
        for name in ICONS:
            self.tabs[name] = tab = QToolButton()
            tab.setText(name.title())
            tab.setCheckable(True)
            tab.setAutoExclusive(True)
            tab.clicked.connect(partial(self._turn_to, name))
            flow.addWidget(tab)
            self._stack.addWidget(self._pages[name])
        self.tabs["layers"].setChecked(True)
        self.sections["environments"].used.connect(self._paint)
        self.sections["experiments"].used.connect(lambda name: self.host.press("experiment", name))
        self.sections["views"].used.connect(lambda name: self.host.show_view(name))
        self.message = label(wrap=True)
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        stack(self, header, self._stack, self.message).setStretch(1, 1)
        edits.reported.connect(self._tell)
        session.undo_stack.indexChanged.connect(self._hint)
        self._hint()

    def refresh(self, snapshot: Snapshot) -> None:
        self.page.refresh(snapshot)

    def restyle(self, theme: Theme) -> None:
        self.message.setStyleSheet(f"border-top: 1px solid {theme.grid.name()}; padding: 5px;")
        for name, tab in self.tabs.items():
            tab.setIcon(icon(ICONS[name], theme.accent))
        self._fit_tabs()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_tabs()

    def _fit_tabs(self) -> None:
        """Icons are left out where they would take a third row."""
        styles, roomy = Qt.ToolButtonStyle, self.width() > ICONS_FROM * self.theme.font_px
        for tab in self.tabs.values():
            tab.setToolButtonStyle(
                styles.ToolButtonTextBesideIcon if roomy else styles.ToolButtonTextOnly
            )

    def paint_picture(self, painter: QPainter, rect: QRectF) -> None:
        if isinstance(page := self.page, NetworkPage | PatternsPage):
            page.canvas.paint_picture(painter, rect)
        else:
            super().paint_picture(painter, rect)

    def table(self) -> Log | None:
        return self.weights.table() if self.page is self.weights else None

    def _turn_to(self, name: str, *_: object) -> None:
        self.page = self._pages[name]
        self.refresh(self.session.snapshot)
        self._stack.setCurrentWidget(self.page)
        self.page.setFocus()  # so that Ctrl+V reaches it
        self._hint()

    def _paint(self, environment: str) -> None:
        self.tabs["patterns"].click()
        self.patterns.choose(environment)

    def _hint(self) -> None:
        self._tell("", False)

    def _tell(self, text: str, failure: bool) -> None:
        self.message.setText(text or self.page.hint)
        self.message.setVisible(bool(self.message.text()))
        set_look(self.message, "bad" if failure else "" if text else "muted")
