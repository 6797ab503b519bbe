"""One of the window's views, built out of sight around a simulation or a batch."""

import time
from collections.abc import Callable, Mapping
from typing import Any, NoReturn, cast

from PySide6.QtCore import QCoreApplication, QEvent, Qt

from plusphase.errors import PlusphaseError, choose, spelled
from plusphase.formats.upgrades import view_kind
from plusphase.project.project import Project
from plusphase.runs.batch import Batch
from plusphase.simulation.simulation import Simulation
from plusphase_app.offscreen.figures import start_drawing
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import BatchResults
from plusphase_app.theme import apply_theme, current_theme
from plusphase_app.views.base import Host
from plusphase_app.views.exporting import drawing_of
from plusphase_app.views.registry import VIEWS
from plusphase_app.window.pane import Slot

CALM_TURNS = 4
"""A view may ask its next question only when it has heard the answer to the last."""
FIRST_PRESSES = {"cluster": ["cluster_run"]}
"""For views that are empty until a button is pressed."""
NOT_OF_A_SIMULATION = {
    "runs": 'use batch(...).picture("runs")',
    "sweep": "use sweep(...).picture()",
    "experiment": "use experiment(...).picture()",
    "predictions": "sim.predict gives its table",
    "lesson": "a lesson is text",
}


class _NoWindow:
    def __getattr__(self, name: str) -> NoReturn:
        raise PlusphaseError("this view needs the window.")


def view_content(
    subject: Simulation | Batch,
    name: str,
    size: tuple[int, int],
    options: Mapping[str, Any],
    suffix: str,
) -> bytes:
    """The view with this title or kind, as the content of a file with this ending."""
    title, kind, table = _declared(subject.project, name)
    if kind in NOT_OF_A_SIMULATION and not (kind == "runs" and isinstance(subject, Batch)):
        raise PlusphaseError(f"{title} has no picture here: {NOT_OF_A_SIMULATION[kind]}.")
    start_drawing()
    apply_theme(current_theme())
    seed = subject.seed if isinstance(subject, Simulation) else subject.runs[0].seed
    session, failures = Session(subject.project, seed), list[str]()
    session.noticed.connect(lambda text, failure: failures.extend([text] * failure))
    table |= options
    asked = table.pop("press", [])
    presses = [*FIRST_PRESSES.get(kind, ()), *([asked] if isinstance(asked, str) else asked)]
    slot = Slot(session, cast(Host, _NoWindow()), title, kind, table, True)

    def is_drawn() -> bool:
        view = slot.required()
        return session.idle and not view.busy and not slot.is_stale

    try:
        _wait(lambda: session.is_ready, failures)
        if isinstance(subject, Batch):
            runs = BatchResults("batch", "", {"Batch Run": subject}, len(subject.runs), True)
            session.batches.show(runs)
        else:
            session.adopt(subject)
        _wait(lambda: session.idle, failures)
        slot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        slot.resize(*size)
        slot.show()
        _wait(is_drawn, failures)
        for each in presses:
            action, _, word = str(each).partition(" with ")
            action = choose("action", action, [offer.name for offer in slot.offers])
            getattr(slot.required(), action)(*filter(None, [word]))
            _wait(is_drawn, failures)
        if (view := slot.required()).failure:
            raise PlusphaseError(f"{title} cannot be shown: {view.failure}")
        return drawing_of(view).content(suffix)
    finally:
        if slot.view is not None:
            slot.view.stop()
        session.close()
        slot.deleteLater()
        session.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _declared(project: Project, name: str) -> tuple[str, str, dict[str, Any]]:
    """A view's title, kind and options: the project's own, if it has such a view."""
    views = project.spec.views
    if (title := spelled(name, views)) is None:
        kind, options = view_kind(name)
        kind = choose("view", kind if options else name, dict.fromkeys([*views, *VIEWS.names()]))
        for title, each in views.items():
            table = dict(each.model_extra or {})
            if each.kind.casefold() == kind and options.items() <= table.items():
                return title, kind, table
        return kind, kind, dict(options)
    return title, views[title].kind.casefold(), dict(views[title].model_extra or {})


def _wait(is_over: Callable[[], bool], failures: list[str]) -> None:
    calm = 0
    while calm < CALM_TURNS:
        QCoreApplication.processEvents()
        if failures:
            raise PlusphaseError(failures[0])
        calm = calm + 1 if is_over() else 0
        time.sleep(0.002)
