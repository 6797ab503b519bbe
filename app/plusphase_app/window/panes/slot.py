"""The holder of one view. It builds the view when first needed, and shows its errors."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QVBoxLayout, QWidget

from plusphase.errors import PlusphaseError, choose, unknown
from plusphase.project.listing import walk
from plusphase.project.params import Params
from plusphase.project.validation import validated
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.session.worker import explain
from plusphase_app.theme import current_theme
from plusphase_app.views.base import Host, Offer, View
from plusphase_app.views.registry import VIEWS
from plusphase_app.widgets.labels import label

PLACES = ("left", "right", "below")


class Slot(QWidget):
    wants_refresh = Signal()

    def __init__(
        self,
        session: Session,
        host: Host,
        title: str,
        kind: str,
        table: Mapping[str, Any],
        declared: bool,
    ) -> None:
        super().__init__()
        self.session, self.title, self.kind = session, title, kind
        self._host = host
        self.table, self.declared = dict(table), declared
        self.view: View | None = None
        self.error = ""
        self.cost = 0.0
        """The seconds that it has lately taken to refresh and paint."""
        self.due = 0.0
        """When it may next be refreshed, if it is slow."""
        self._shown: Snapshot | None = None
        self._message = label(look="muted", wrap=True)
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._message.setMargin(16)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self._column.addWidget(self._message)

    def minimumSizeHint(self) -> QSize:
        """Whatever a view would like, the window must fit the screen."""
        return QSize(120, 60)

    def hasHeightForWidth(self) -> bool:
        return False

    @property
    def offers(self) -> tuple[Offer, ...]:
        try:
            return VIEWS[self.kind].offers
        except (PlusphaseError, ImportError):
            return ()  # the slot itself says so, once it is shown

    @property
    def is_stale(self) -> bool:
        if self.error:
            return False
        view = self.view
        return not view or view.theme != current_theme() or self._shown is not self.session.snapshot

    def showEvent(self, event: QShowEvent) -> None:
        self.wants_refresh.emit()

    def bring_up_to_date(self) -> View | None:
        """Build, restyle and refresh the view, as far as each is needed."""
        if not self.is_stale:
            return self.view
        try:
            view, theme = self.view, current_theme()
            if view is None or view.theme != theme:
                view = view or self._build()
                view.theme = theme
                view.restyle(theme)
            self._shown = self.session.snapshot
            view.refresh(self._shown)
        except Exception as error:
            self._discard()
            self.error = f"{self.title} cannot be shown: {explain(error)}"
            self._message.setText(self.error)
        return self.view

    def required(self) -> View:
        if (view := self.bring_up_to_date()) is None:
            raise PlusphaseError(self.error)
        return view

    def project_changed(self) -> None:
        self.error = ""
        if self.view is not None:
            try:
                self._check(self.view.options)
            except PlusphaseError:
                self._discard()

    def _build(self) -> View:
        key, kind = f"views.{self.title}", VIEWS[self.kind]
        table = dict(self.table)
        choose("place", str(table.pop("place", PLACES[0])), PLACES)
        options = validated(kind.Options, table, key)
        self._check(options)
        self.view = view = kind(self.session, options)
        view.host = self._host
        view.refresh_wanted.connect(self._mark_stale)
        self._message.hide()
        self._column.addWidget(view)
        view.show()
        self._column.activate()
        return view

    def _check(self, options: Params) -> None:
        project = self.session.project
        for parameter in walk(options, f"views.{self.title}."):
            if (section := parameter.refers) is not None:
                known = project.files if section == "files" else getattr(project.spec, section)
                for name in parameter.names:
                    if name not in known:
                        message = unknown(section.removesuffix("s"), name, known)
                        raise PlusphaseError(f"{parameter.path}: {message}")

    def _mark_stale(self) -> None:
        self._shown = None
        self.wants_refresh.emit()

    def _discard(self) -> None:
        # Hidden but not deleted, since answers to its questions may still be on their way.
        if self.view is not None:
            self.view.stop()
            self.view.hide()
            self._column.removeWidget(self.view)
        self.view = None
        self._message.show()
