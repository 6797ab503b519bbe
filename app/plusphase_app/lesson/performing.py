"""What each of a link's commands does. Nothing here reaches outside the open project."""

from __future__ import annotations

from typing import TYPE_CHECKING

from plusphase.errors import PlusphaseError, choose, spelled
from plusphase_app.lesson.commands import Command

if TYPE_CHECKING:
    from plusphase_app.window.main_window import MainWindow


def perform(window: MainWindow, command: Command) -> bool:
    """Begin a command. True if it is one of the window's actions, which take over from a run."""
    session, name, value = window.workspace.session, command.name, command.value
    match command.verb:
        case "set":
            session.apply(lambda project: project.set({name: value}), f"Set {name}")
        case "reset" if name:
            session.apply(lambda project: project.reset(name), f"Reset {name}")
        case "reset":
            window.press("reset")
        case "seed":
            session.init(seed=int(value))
        case "level":
            session.set_step_level(value)
        case "pace":
            session.set_pace(value)
        case "load":
            shipped = session.project.spec.weights
            titles = {each.file: title for title, each in shipped.items()} | {t: t for t in shipped}
            session.load_weights(titles[choose("shipped weights file", name, titles)])
        case "show":
            window.show_view(command.view)
        case "press":
            own = None if command.view else spelled(name.replace(" ", "_"), window.commands)
            if own in window.not_for_lessons:
                raise PlusphaseError(f"A lesson cannot press {own}.")
            window.press(name, value or None, command.view or None)
            return own is not None
    return False
