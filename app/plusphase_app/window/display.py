"""Light or dark, zoom, projector mode, and the lessons' language."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QByteArray, QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow

from plusphase_app.preferences import Preferences
from plusphase_app.theme import Theme, apply_theme

ZOOM_STEP = 1.1
LEAST_ZOOM, MOST_ZOOM = -3, 8


class Display(QObject):
    changed = Signal()
    language_changed = Signal()

    def __init__(self, window: QMainWindow, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._preferences = window, preferences
        self._desk_geometry = QByteArray()
        self.language = preferences.language
        self._use(projector=False)

    @property
    def desk_geometry(self) -> QByteArray:
        """Where the window is, or was before it went to the projector."""
        return self._desk_geometry if self.theme.projector else self._window.saveGeometry()

    def _use(self, projector: bool) -> None:
        scale = ZOOM_STEP ** self._within(self._preferences.zoom(projector), projector)
        self.theme = Theme(self._preferences.dark, projector, scale)
        apply_theme(self.theme)
        self.changed.emit()

    @staticmethod
    def _within(steps: int, projector: bool) -> int:
        return min(max(steps, 0 if projector else LEAST_ZOOM), MOST_ZOOM)

    def set_dark(self, dark: bool) -> None:
        self._preferences.setValue("dark", dark)
        self._use(self.theme.projector)

    def set_language(self, language: str | None) -> None:
        """None follows the system."""
        if language is None:
            self._preferences.remove("language")
        else:
            self._preferences.setValue("language", language)
        self.language = self._preferences.language
        self.language_changed.emit()

    @contextmanager
    def light_theme(self) -> Iterator[None]:
        """The screen stands still while the views change their colours."""
        if not self.theme.dark:
            yield
            return
        self._window.setUpdatesEnabled(False)
        try:
            self.set_dark(False)
            yield
        finally:
            self.set_dark(True)
            self._window.setUpdatesEnabled(True)

    def zoom(self, direction: int) -> None:
        """One step in or out or, with 0, back to the usual size."""
        projector = self.theme.projector
        steps = self._preferences.zoom(projector) + direction if direction else 0
        self._preferences.set_zoom(projector, self._within(steps, projector))
        self._use(projector)

    def project_on(self, screen: str) -> None:
        self._preferences.setValue("screen", screen)
        self.set_projector(True)

    def set_projector(self, on: bool) -> None:
        window, self._desk_geometry = self._window, self.desk_geometry
        self._use(on)
        window.menuBar().setVisible(not on)
        if not on:
            window.showNormal()
            window.restoreGeometry(self._desk_geometry)
            return
        for screen in QGuiApplication.screens():
            if screen.name() == self._preferences.value("screen") and screen != window.screen():
                window.showNormal()
                window.setScreen(screen)
                window.move(screen.geometry().topLeft())
        window.showFullScreen()
