"""Save and Save As for one open project."""

from __future__ import annotations

from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtWidgets import QWidget

from plusphase.editing.carrying import carry_on, has_own_weights
from plusphase.editing.weights import KEPT, KEPT_FILE, with_saved_weights, with_starting_weights
from plusphase.errors import PlusphaseError
from plusphase.formats.project_file import numbered_names
from plusphase.formats.project_save import save_and_tell
from plusphase.project.project import Project
from plusphase.simulation.simulation import Simulation
from plusphase_app.documents.unsaved import UnsavedWork
from plusphase_app.documents.watching import Announce, Watcher
from plusphase_app.widgets import file_dialogs
from plusphase_app.widgets.dialogs import in_background, question, wait_until

KINDS = {"Projects (*.proj)": ".proj"}
KEEP, START, LEAVE = "Keep them", "Start from them", "Leave them out"


class Saver:
    def __init__(
        self, window: QWidget, unsaved: UnsavedWork, watcher: Watcher, announce: Announce
    ) -> None:
        self._window, self._unsaved, self._session = window, unsaved, unsaved.session
        self._watcher, self._announce = watcher, announce
        self._kept: bytes | None = None
        """The weights that this window last kept. It replaces no others."""
        self._weights = ""
        """What the user wanted done with the weights. Save remembers it, and Save As asks again."""

    def save(self, elsewhere: bool) -> bool:
        """False if the user cancelled. A failure raises, and changes nothing."""
        session, path = self._session, self._unsaved.on_disk.path
        if elsewhere or path is None or self._unsaved.is_shipped:
            name = f"{self._unsaved.on_disk.name}.proj"
            if (path := file_dialogs.ask_to_save(self._window, "Save As", name, KINDS)) is None:
                return False
            self._weights = ""
        self.finish_edits()
        on_disk = self._unsaved.on_disk
        if on_disk.path is not None and path.resolve() == on_disk.path.resolve():
            if not self._watcher.merge_before_save():
                return False
            self.finish_edits()
        sim = self._simulation()
        weights = LEAVE
        if sim.diverged:
            session.notify("The weights grew without bound, so they are left out.", failure=True)
        elif in_background(self._window, "Saving…", lambda: has_own_weights(sim)):
            weights = self._weights or self._ask_about_weights()
            if weights == "Cancel":
                return False
            # Weights that come later may matter, although these do not.
            self._weights = "" if weights == LEAVE else weights
        save = partial(self._save, sim, weights, path)
        own, saved, copy = in_background(self._window, "Saving…", save)
        self._unsaved.saved(own, saved)
        self._adopt(saved)
        session.notify(f"Saved {saved.path}.{_new_names(own, saved)}")
        if copy is not None:
            self._announce(f"The other version is kept as {copy.name}.")
        return True

    def _save(
        self, sim: Simulation, weights: str, path: Path
    ) -> tuple[Project, Project, Path | None]:
        """The project as it was here, as it is on disk, and the copy that a conflict left."""
        whole = own = sim.project
        if weights == KEEP:
            whole = _with_earlier_weights(with_saved_weights(sim), own, self._kept)
        elif weights == START:
            whole = with_starting_weights(sim)
        saved, copy = save_and_tell(self._unsaved.rebased(whole), path)
        if weights == KEEP:
            self._kept = whole.files[KEPT_FILE]
        return self._unsaved.rebased(own), saved, copy

    def finish_edits(self) -> None:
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
        if self._session.project.rebuilds(saved):
            self._session.change("Save", lambda sim: carry_on(sim, saved))
        else:
            self._session.apply(saved, None)
        self.finish_edits()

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


def _with_earlier_weights(project: Project, before: Project, replaceable: bytes | None) -> Project:
    """Weights that were kept on another day or in another window go on under a numbered name."""
    if (earlier := before.spec.weights.get(KEPT)) is None:
        return project
    if (content := before.files[earlier.file]) in (replaceable, project.files[KEPT_FILE]):
        return project
    name = next(f"{KEPT}_{n}" for n in count(2) if f"{KEPT}_{n}" not in project.spec.weights)
    names = numbered_names(earlier.file)
    file = next(each for each in names if project.files.get(each, content) == content)
    entry = earlier.model_dump(exclude_defaults=True) | {"file": file}
    return project.edit({f"weights.{name}": entry}, {file: content})


def _new_names(own: Project, saved: Project) -> str:
    """Whoever edits these files elsewhere must know which ones the project now reads."""
    names = {content: name for name, content in saved.files.items()}
    moved = {n: names[c] for n, c in own.files.items() if n not in saved.files and c in names}
    return "".join(f" It now reads {new} in place of {old}." for old, new in moved.items())
