"""What the window remembers between starts."""

from pathlib import Path

from platformdirs import user_config_path
from PySide6.QtCore import QByteArray, QLocale, QSettings, Qt
from PySide6.QtGui import QGuiApplication

MOST_RECENT = 8


def system_language() -> str:
    """The language of the system's menus, such as `pl_PL`. Its dates may have another."""
    return QLocale(QLocale.system().uiLanguages()[0]).name()


class Preferences(QSettings):
    def __init__(self) -> None:
        file = user_config_path("plusphase", appauthor=False) / "window.ini"
        super().__init__(str(file), QSettings.Format.IniFormat)

    def state(self, key: str) -> QByteArray:
        saved = self.value(key)
        return saved if isinstance(saved, QByteArray) else QByteArray()

    def names(self, key: str) -> list[str]:
        saved = self.value(key) or []
        return [str(each) for each in (saved if isinstance(saved, list) else [saved])]

    @property
    def dark(self) -> bool:
        system = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        return bool(self.value("dark", system, bool))

    @property
    def language(self) -> str:
        """The lessons' language: the one chosen, or else the system's. "" is the original."""
        return str(self.value("language", system_language()))

    def zoom(self, projector: bool) -> int:
        """In steps from the usual size. The desk and the projector each have their own."""
        steps = self.value(f"zoom/{projector}", 0, int)
        return steps if isinstance(steps, int) else 0

    def set_zoom(self, projector: bool, steps: int) -> None:
        self.setValue(f"zoom/{projector}", steps)

    @property
    def recent(self) -> list[Path]:
        return [Path(each) for each in self.names("recent")]

    def add_recent(self, path: Path) -> None:
        paths = dict.fromkeys([path, *self.recent])
        self.setValue("recent", [str(each) for each in paths][:MOST_RECENT])
