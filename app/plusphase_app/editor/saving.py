"""Save and Save As for one open project."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from plusphase.errors import PlusphaseError
from plusphase_app.editor.unsaved import Unsaved
from plusphase_app.widgets import file_dialogs
from plusphase_app.widgets.dialogs import in_background, question, wait_until

if TYPE_CHECKING:
    from plusphase.project.project import Project
    from plusphase.simulation.simulation import Simulation

KINDS = {"Projects (*.proj)": ".proj"}
KEEP, START, LEAVE = "Keep them", "Start from them", "Leave them out"


class Saver:
    def __init__(self, window: QWidget, unsaved: Unsaved) -> None:
        self._window, self._unsaved, self._session = window, unsaved, unsaved.session
        self._weights = ""
        """What the user wanted done with the weights. Save remembers it, and Save As asks again."""

    def save(self, elsewhere: bool) -> bool:
        """False if the user thought better of it. A failure raises, and changes nothing."""
        session, path = self._session, self._unsaved.home.path
        if elsewhere or path is None or self._unsaved.is_shipped:
            name = f"{self._unsaved.home.name}.proj"
            if (path := file_dialogs.ask_to_save(self._window, "Save As", name, KINDS)) is None:
                return False
            self._weights = ""
        self.settle()
        sim = self._simulation()
        weights = LEAVE
        if in_background(self._window, "Saving…", lambda: _has_own_weights(sim)):
            weights = self._weights or self._ask_about_weights()
            if weights == "Cancel":
                return False
            # Weights that come later may matter, although these do not.
            self._weights = "" if weights == LEAVE else weights
        at_home, target = self._unsaved.at_home, path
        saved = in_background(self._window, "Saving…", lambda: _save(sim, weights, at_home, target))
        self._unsaved.saved(saved)
        self._adopt(saved)
        session.notify(f"Saved {saved.path}.")
        return True

    def settle(self) -> None:
        """Let the edits that are under way arrive, and a value that is still being typed."""
        if (focused := self._window.focusWidget()) is not None and focused.hasFocus():
            focused.clearFocus()
        if self._session.working:
            wait_until(self._window, "Finishing an edit…", lambda: not self._session.working)

    def _simulation(self) -> Simulation:
        """A copy of the present one, wherever the scrubber stands."""
        answers: list[Simulation | str] = []
        self._session.show_present()
        self._session.ask(self, lambda sim: sim, answers.append, failed=answers.append)
        wait_until(self._window, "Saving…", lambda: bool(answers))
        if isinstance(answers[0], str):
            raise PlusphaseError(answers[0])
        return answers[0]

    def _adopt(self, saved: Project) -> None:
        from plusphase.editing.carrying import carry_on

        if self._session.project.rebuilds(saved):
            self._session.change("Save", lambda sim: carry_on(sim, saved))
        else:
            self._session.apply(saved, None)
        self.settle()

    def _ask_about_weights(self) -> str:
        return question(
            self._window,
            "Save the network's weights too?",
            f"{KEEP}: the Weights menu brings them back.\n"
            f"{START}: the project and every run begin with them.",
            *((START, KEEP) if self._unsaved.set_by_hand else (KEEP, START)),
            LEAVE,
            "Cancel",
        )


def _has_own_weights(sim: Simulation) -> bool:
    from plusphase.editing.carrying import has_own_weights

    return has_own_weights(sim)


def _save(
    sim: Simulation, weights: str, at_home: Callable[[Project], Project], path: Path
) -> Project:
    from plusphase.editing.stored_weights import with_kept_weights, with_starting_weights
    from plusphase.formats.project_save import save_project

    including = {KEEP: with_kept_weights, START: with_starting_weights}.get(weights)
    return save_project(at_home(including(sim) if including else sim.project), path)
