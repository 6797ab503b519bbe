"""What each of a link's commands does. Nothing here reaches outside the open project."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from plusphase.errors import PlusphaseError, choose, spelled
from plusphase_app.lesson.commands import Command
from plusphase_app.lesson.runner import Errand

if TYPE_CHECKING:
    from plusphase_app.window.main_window import MainWindow

UNDOABLE_VERBS = ("set", "reset", "seed", "load")
UNDOABLE_ACTIONS = ("init", "init_same_seed", "reset", "restore")


def errands_of(window: MainWindow, commands: Sequence[Command]) -> list[Errand]:
    """A link's commands, such that one Undo takes back all that they change."""
    session = window.workspace.session
    changes = [each for each in commands if _is_undoable(each)]

    def do(command: Command) -> bool:
        if len(changes) < 2 or command not in changes:
            return perform(window, command)
        if command is changes[0]:
            session.change("Lesson step", lambda _: None)
        with session.undo_stack.unrecorded():
            return perform(window, command)

    return [partial(do, each) for each in commands]


def _is_undoable(command: Command) -> bool:
    pressed = command.verb == "press" and _action(command) in UNDOABLE_ACTIONS
    return pressed or command.verb in UNDOABLE_VERBS


def _action(command: Command) -> str:
    return command.name.replace(" ", "_").casefold()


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
            own = None if command.view else spelled(_action(command), window.commands)
            if own in window.not_for_lessons:
                raise PlusphaseError(f"A lesson cannot press {own}.")
            window.press(name, value or None, command.view or None)
            return own is not None
    return False
