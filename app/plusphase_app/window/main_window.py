"""The one window: a gallery, or an open project."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from importlib import import_module
from os import PathLike
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

import plusphase
from plusphase.errors import PlusphaseError
from plusphase.files.pictures import is_picture
from plusphase.project.project import Project
from plusphase.project.shipped import shipped_folder
from plusphase_app.documents.project_files import ProjectFiles
from plusphase_app.lesson.answers import Answers
from plusphase_app.lesson.languages import heading_in
from plusphase_app.preferences import Preferences
from plusphase_app.session.kept_runs import KeptRuns
from plusphase_app.session.session import Session
from plusphase_app.views.base import View
from plusphase_app.widgets.button_bar import stack
from plusphase_app.widgets.exception_guard import guard_overrides
from plusphase_app.window.commands import Commands
from plusphase_app.window.display import Display
from plusphase_app.window.gallery import Gallery
from plusphase_app.window.menus import Menus, Toolbar
from plusphase_app.window.notices import MOST_CHARACTERS, Notices
from plusphase_app.window.opening_page import OpeningPage
from plusphase_app.window.workspace import Workspace

if TYPE_CHECKING:
    from plusphase_app.views.pictures import PicturesView

CLOSING_SECONDS = 3.0
WEIGHTS_ENDINGS = (".wts", ".json", ".net")
TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".dat", ".dtbl")
EXPORTS = ("copy_picture", "export_picture", "export_table")


class MainWindow(QMainWindow):
    project_opened = Signal()
    """`session` is a new one, and ready."""

    def __init__(self) -> None:
        guard_overrides()
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowTitle("plusphase")
        self.session: Session | None = None
        self._workspace: Workspace | None = None
        self._opening: Session | None = None
        self._ending: list[Thread] = []
        self._kept_runs = KeptRuns()
        self.preferences = Preferences()
        self.display = Display(self, self.preferences)
        self.gallery, self.opening_page = Gallery(self.open_project), OpeningPage()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.opening_page)
        self._pages.addWidget(self.gallery)
        self.notices = Notices(self._pages)
        self.files = files = ProjectFiles(self, host=self)
        handlers: dict[str, Callable[..., object]] = {
            "new": files.new_project,
            "from_table": files.new_from_table,
            "from_pictures": files.new_from_pictures,
            "open": files.open,
            "save": files.save,
            "save_as": partial(files.save, elsewhere=True),
            "gallery": self.toggle_gallery,
        }
        self.commands = Commands(self, self.display, self.notices, handlers)
        self.menus = Menus(self, self.commands, self.display, self.preferences)
        self.toolbar = Toolbar(self.commands, self.menus)
        self.setCentralWidget(central := QWidget())
        stack(central, self.toolbar, self._pages).setStretchFactor(self._pages, 1)
        QShortcut(QKeySequence("Esc"), self, self._escape)
        self._presenter = QShortcut(QKeySequence("PgDown"), self, self.commands["step"].trigger)
        self.display.changed.connect(self._restyle)
        self.display.language_changed.connect(self._translate)
        self.setMinimumSize(640, 480)
        if not self.restoreGeometry(self.preferences.state("geometry")):
            self.resize(self.screen().availableSize() * 0.95)
        self._show_page(self.gallery)
        self._restyle()

    @property
    def workspace(self) -> Workspace:
        return self.commands.workspace

    @property
    def project_in_sight(self) -> bool:
        """Whether a project is on show, and not the gallery."""
        return self._pages.currentWidget() is self._workspace

    @property
    def busy(self) -> bool:
        """Whether anything that was asked for has yet to be done and drawn."""
        if self._opening is not None:
            return True
        return self.session is not None and (not self.session.idle or self.views_busy())

    def open_project(
        self,
        project: Project | str | PathLike[str],
        prepare: Callable[[Session], object] | None = None,
    ) -> None:
        """Open it in the background. If that fails, the open project stays as it was.

        `prepare` is called with the new session once it is ready.
        """
        if not self._confirm_close():
            return
        self._end(self._opening)
        if isinstance(project, Project):
            name, session = project.name, Session(project, parent=self)
        else:
            name = Path(project).name.partition(".")[0]
            session = Session(lambda: plusphase.open_project(project), parent=self)
        self._opening = session
        session.noticed.connect(self.notify)
        session.outdated.connect(self.notices.withdraw)
        session.refused.connect(self._not_opened)
        session.ready.connect(
            partial(self._opened, session, prepare, not isinstance(project, Project))
        )
        if self._workspace is not None:
            self._workspace.stop()
        self.notices.dismiss()
        self.opening_page.begin(name)
        self._show_page(self.opening_page)

    # What views, lessons and documents may ask: see Host, LessonHost and DocumentHost.

    def press(
        self, name: str, word: str | None = None, view: str | None = None, from_lesson: bool = False
    ) -> bool:
        return self.commands.press(name, word, view, from_lesson)

    def view(self, name: str) -> View:
        return self.workspace.panes.view(name)

    def show_view(self, name: str) -> View:
        return self.workspace.panes.show_view(name)

    def view_titles(self, apart_from: View | None = None) -> list[str]:
        return self.workspace.panes.view_titles(apart_from)

    def views_busy(self, apart_from: View | None = None) -> bool:
        return self.workspace.busy(apart_from) or self.workspace.refresher.busy

    @property
    def answers(self) -> Answers:
        return self.workspace.answers

    @property
    def language(self) -> str:
        return self.display.language

    def light_theme(self) -> AbstractContextManager[None]:
        return self.display.light_theme()

    def notify(self, text: str, failure: bool = False, lasting: bool = False) -> None:
        self.notices.add(text, failure, lasting)

    def toggle_gallery(self) -> None:
        self._end(self._opening)
        self._opening = None
        back = self._workspace is not None and not self.project_in_sight
        self._show_page(self.workspace if back else self.gallery)
        self.toolbar.restyle()

    def _show_page(self, page: QWidget | None = None) -> None:
        """Turn to a page, or bring the present one up to date."""
        if page is not None:
            self._pages.setCurrentWidget(page)
        self.commands.act_on(self._workspace, self.project_in_sight)
        self.toolbar.setVisible(self.project_in_sight)
        self.notices.raise_()
        if self._pages.currentWidget() is self.gallery and self.isVisible():
            self._fill_gallery()

    def showEvent(self, event: object) -> None:
        self._show_page()

    def _fill_gallery(self) -> None:
        actions = [self.commands[name] for name in ("new", "from_table", "open")]
        buttons: dict[str, Callable[[], object]] = {each.text(): each.trigger for each in actions}
        if self.display.theme.projector:
            buttons["Leave projector mode"] = self.commands["projector"].trigger
        if self.session is not None:
            buttons[f"Back to {self.session.project.name[:24]}"] = self.toggle_gallery
        self.gallery.fill(self.preferences.recent, buttons, self.language)

    def _opened(
        self, session: Session, prepare: Callable[[Session], object] | None, is_file: bool
    ) -> None:
        import_module("plusphase_app.plotting.plot_canvas")  # or the first plot would pause for it
        old, self._opening, self.session = self._workspace, None, session
        if old is not None:
            session.set_pace(old.session.pace)
            old.end()
            self._end(old.session)
            self._pages.removeWidget(old)
            if not self.files.discarded:
                self._kept_runs.keep(old.session)
        self._kept_runs.give_back(session, is_file)
        exports = [self.commands[name] for name in EXPORTS]
        self._workspace = work = Workspace(session, self, self.preferences, exports)
        self._pages.addWidget(work)
        for signal in (work.refresher.frame_begins, work.ticker.timeout):
            signal.connect(self.commands.update_states)
        work.panes.views_changed.connect(self.toolbar.show_project)
        session.options_changed.connect(self.toolbar.restyle)
        session.project_changed.connect(self._name_project)
        self.setWindowModified(False)
        self._show_page(work)
        self._name_project()
        self.toolbar.show_project()
        if notices := session.project.spec.notices:
            text = "\n".join(notices)
            lead = "Help > About This Project has all of this.\n" * (len(text) > MOST_CHARACTERS)
            self.notices.add(lead + text, lasting=True)
        self.files.opened(session)
        self.project_opened.emit()
        if prepare is not None:
            prepare(session)

    def _not_opened(self) -> None:
        self._end(self._opening)
        self._opening = None
        self._show_page(self._workspace or self.gallery)

    def _name_project(self) -> None:
        project = self.workspace.session.project
        title = heading_in(project, self.language)[0]
        name = f"{title} ({project.name})" if title else project.name
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – plusphase")
        path = project.path
        # Unlike `resolve`, this takes any path, whatever has become of it since it was opened.
        is_own = path and not Path(os.path.realpath(path)).is_relative_to(shipped_folder())
        if path is not None and is_own and self.preferences.recent[:1] != [path]:
            self.preferences.add_recent(path)

    def _translate(self) -> None:
        if self.session is not None:
            self._name_project()
            if self.session.project.spec.lesson:
                self.view("lesson").refresh(self.session.snapshot)
        self._show_page()

    def _restyle(self) -> None:
        self._presenter.setEnabled(self.display.theme.projector)
        self.commands.restyle()
        self.toolbar.restyle()
        if self._workspace is not None:
            self._workspace.restyle()
        self._show_page()

    def _escape(self) -> None:
        work = self._workspace
        if work is not None and (work.session.running or work.busy()):
            work.stop()
        elif self.notices.isVisible():
            self.notices.dismiss()
        elif work is not None and work.panes.filled:
            work.panes.fill(None)
        elif work is not None:
            work.session.show_present()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        # Once the drop is over: the program that it came from waits until then.
        QTimer.singleShot(0, self, self.commands.guarded(partial(self._take_file, path)))

    def _take_file(self, path: Path) -> None:
        suffix = Path(path.name.casefold().removesuffix(".gz")).suffix
        if suffix in WEIGHTS_ENDINGS:
            self.workspace.session.load_weights(path)
            self._show_page(self.workspace)
        elif suffix in TABLE_ENDINGS or (path.is_dir() and not any(path.glob("*.proj*"))):
            self.files.new_from_table(path)
        elif is_picture(path):
            self._take_picture(path)
        else:
            self.open_project(path)

    def _take_picture(self, path: Path) -> None:
        views = self.session.project.spec.views if self.session else {}
        if not any(each.kind.casefold() == "pictures" for each in views.values()):
            raise PlusphaseError(
                f"{path.name}: first open a project that shows pictures. To make a project from "
                "your own, drop a folder with a subfolder of pictures for each class."
            )
        self._show_page(self.workspace)
        cast("PicturesView", self.show_view("pictures")).open(path)

    def _confirm_close(self) -> bool:
        if self.session is not None and self.session.is_writing:
            self.notify("A file is still being saved. Try again in a moment.")
            return False
        return self.files.confirm_close()

    def _end(self, session: Session | None) -> None:
        if session is not None:
            session.close()
            self._ending = [each for each in (*self._ending, *session.threads) if each.is_alive()]
            session.deleteLater()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._confirm_close():
            event.ignore()
            return
        self.files.close()
        self.preferences.setValue("geometry", self.display.desk_geometry)
        self.preferences.sync()
        if (work := self._workspace) is not None:
            work.end()
            self._pages.removeWidget(work)
        self._end(self._opening)
        self._end(self.session)
        self._opening = self.session = self._workspace = None
        self.commands.act_on(None, False)
        # Not for long: a thread may be compiling, and holds nothing that must be saved.
        deadline = time.monotonic() + CLOSING_SECONDS
        for thread in self._ending:
            thread.join(max(deadline - time.monotonic(), 0))
