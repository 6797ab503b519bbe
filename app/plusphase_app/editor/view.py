"""The view in which a model is built: its network, its patterns and its weights."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QTabBar

from plusphase.project.params import Params
from plusphase.simulation.log import Log
from plusphase_app.editor.edits import Edits
from plusphase_app.editor.network_page import NetworkPage
from plusphase_app.editor.patterns_page import PatternsPage
from plusphase_app.editor.weights_page import WeightsPage
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.theme import Theme
from plusphase_app.views.base import View
from plusphase_app.widgets.button_bar import stack
from plusphase_app.widgets.labels import label, set_look

Page = NetworkPage | PatternsPage | WeightsPage


class EditorView(View):
    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        edits = Edits(session, self)
        self.network = NetworkPage(edits)
        self.patterns = PatternsPage(edits)
        self.weights = WeightsPage(edits)
        self._pages: dict[str, Page] = {
            "Layers": self.network,
            "Patterns": self.patterns,
            "Weights": self.weights,
        }
        self.tabs, self._stack = QTabBar(expanding=False), QStackedWidget()
        for title, page in self._pages.items():
            self.tabs.addTab(title)
            self._stack.addWidget(page)
        self.tabs.currentChanged.connect(self._turn_to)
        self.message = label(wrap=True)
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        stack(self, self.tabs, self._stack, self.message)
        edits.reported.connect(self._tell)
        session.undo_stack.indexChanged.connect(self._hint)
        self._hint()

    @property
    def page(self) -> Page:
        return list(self._pages.values())[self.tabs.currentIndex()]

    def refresh(self, snapshot: Snapshot) -> None:
        self.page.refresh(snapshot)

    def restyle(self, theme: Theme) -> None:
        self.message.setStyleSheet(f"border-top: 1px solid {theme.grid.name()}; padding: 5px;")

    def paint_picture(self, painter: QPainter, rect: QRectF) -> None:
        if isinstance(page := self.page, WeightsPage):
            super().paint_picture(painter, rect)
        else:
            page.canvas.paint_picture(painter, rect)

    def table(self) -> Log | None:
        return self.weights.table() if self.page is self.weights else None

    def _turn_to(self, index: int) -> None:
        self.refresh(self.session.snapshot)
        self._stack.setCurrentIndex(index)
        self._hint()

    def _hint(self) -> None:
        self._tell("", False)

    def _tell(self, text: str, failure: bool) -> None:
        self.message.setText(text or self.page.hint)
        self.message.setVisible(bool(self.message.text()))
        set_look(self.message, "bad" if failure else "" if text else "muted")
