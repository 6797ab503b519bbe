"""How the editor's pages read typed numbers, change the project, and report the outcome."""

import math
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from plusphase.editing.carrying import carry_on
from plusphase.editing.checks import losses
from plusphase.errors import PlusphaseError
from plusphase.project.params import typed_number
from plusphase.project.project import Project
from plusphase.simulation.simulation import Simulation
from plusphase_app.session.session import Session

LARGEST = 1e30


class Edits(QObject):
    """Each edit is one undo step, and runs on the worker against the project as it then is."""

    reported = Signal(str, bool)
    """What the user should know of the last edit, which may be nothing, and whether it failed."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session

    def restructure(
        self,
        text: str,
        edit: Callable[[Project], Project],
        done: Callable[[Project, Project], object] | None = None,
    ) -> None:
        """An edit that may need a new network. `done` gets the project before and after."""
        both: list[Project] = []

        def work(sim: Simulation) -> None:
            both.extend((sim.project, edit(sim.project)))
            carry_on(sim, both[1])

        def report() -> None:
            self._tell_losses(losses(*both))
            if done is not None:
                done(*both)

        self.session.change(text, work, done=report, failed=self.refuse)

    def adjust(
        self, text: str, edit: Callable[[Project], Project], ended: Callable[[bool], object] = bool
    ) -> None:
        """An edit that leaves the network as it is. `ended` hears whether it was accepted."""

        def end(refusal: str = "") -> None:
            self.tell(refusal, failure=bool(refusal))
            ended(not refusal)

        self.session.apply(edit, text, done=end, failed=end)

    def attempt(
        self,
        text: str,
        edit: Callable[[Project], Project],
        ended: Callable[[Project | None, str], object],
    ) -> None:
        """As `adjust`, but `ended` gets the new project, or else the refusal to show."""
        both: list[Project] = []

        def work(project: Project) -> Project:
            both.extend((project, edit(project)))
            return both[1]

        def done() -> None:
            # What the step itself names did not go by the way.
            named = text.partition(" ")[2]
            self._tell_losses([each for each in losses(*both) if not each.endswith(f" {named}")])
            ended(both[1], "")

        self.session.apply(work, text, done=done, failed=lambda message: ended(None, message))

    def _tell_losses(self, lost: list[str]) -> None:
        self.tell(f"This also removed {', '.join(lost)}. Undo restores all." if lost else "")

    def change(self, text: str, edit: Callable[[Simulation], object], outcome: str = "") -> None:
        self.session.change(text, edit, done=lambda: self.tell(outcome), failed=self.refuse)

    def tell(self, text: str, failure: bool = False) -> None:
        if isValid(self):  # the view may have closed while the worker was busy
            self.reported.emit(text, failure)

    def refuse(self, message: str) -> None:
        self.tell(message, failure=True)


def on_paste(page: QWidget, paste: Callable[[], object]) -> None:
    """Ctrl+V anywhere on a page, but for its lines of text."""
    shortcut = QShortcut(QKeySequence.StandardKey.Paste, page)
    shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    shortcut.activated.connect(paste)


def read_typed(text: str) -> float:
    written = typed_number(text)
    try:
        value = float(written)
    except ValueError:
        value = math.nan
    if not abs(value) < LARGEST:
        raise PlusphaseError(f"'{text:.40}' is not a number that a network can hold.")
    return value
