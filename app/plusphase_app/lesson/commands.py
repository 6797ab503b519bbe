"""Reading and running the commands in a `do:` link. None reaches outside the open project."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from PySide6.QtCore import QObject, QTimer

from plusphase.errors import PlusphaseError, choose
from plusphase_app.lesson.answers import Answers
from plusphase_app.views.base import Host, View

SCHEME = "do:"
MOST_COMMANDS = 40
MOST_CHARACTERS = 2_000

FORMS = {
    "set": ("set NAME=VALUE", r"(?P<name>[^=]+?) ?= ?(?P<value>.+)"),
    "reset": ("reset NAME", r"(?P<name>.*)"),
    "seed": ("seed NUMBER by STATISTIC", r"(?P<value>[0-9]{1,10})(?: by (?P<name>.+))?"),
    "press": (
        "press ACTION with WORD in VIEW",
        r"(?P<name>.+?)(?: with (?P<value>.+?))?(?: in (?P<view>.+))?",
    ),
    "level": ("level LEVEL", r"(?P<value>.+)"),
    "pace": ("pace PACE", r"(?P<value>.+)"),
    "load": ("load WEIGHTS", r"(?P<name>.+)"),
    "show": ("show VIEW", r"(?P<view>.+)"),
}
"""Each verb's form, as a message gives it and as a pattern for what follows the verb."""
POLL_MS = 8
UNDOABLE_VERBS = ("set", "reset", "seed", "load")
UNDOABLE_ACTIONS = ("init", "init_same_seed", "reset", "restore")

Call = Callable[[], object]
"""It returns True if it interrupts any training that is going on."""


class LessonHost(Host, Protocol):
    """What a lesson may ask of its window, beyond what any view may."""

    @property
    def answers(self) -> Answers:
        """The window keeps them, since Save As must carry them over even if no lesson is shown."""

    @property
    def language(self) -> str:
        """The language in which to show a lesson, if it has been translated."""

    def light_theme(self) -> AbstractContextManager[None]:
        """Give the views the light theme for a while, during which the screen stands still."""


@dataclass(frozen=True)
class Command:
    verb: str
    name: str = ""
    value: str = ""
    view: str = ""


def command_texts(address: str) -> list[str]:
    """A link's commands as they are written."""
    written = (" ".join(each.split()) for each in address[len(SCHEME) :].split(";"))
    return [each for each in written if each]


def parse_link(address: str) -> list[Command]:
    written = command_texts(address)
    if len(address) > MOST_CHARACTERS or not 0 < len(written) <= MOST_COMMANDS:
        raise PlusphaseError(
            f"a link holds 1 to {MOST_COMMANDS} commands, in {MOST_CHARACTERS:,} characters."
        )
    return [_parse(each) for each in written]


def _parse(written: str) -> Command:
    verb, _, rest = written.partition(" ")
    verb = choose("command", verb, FORMS)
    form, pattern = FORMS[verb]
    if (match := re.fullmatch(pattern, rest, re.IGNORECASE)) is None:
        raise PlusphaseError(f"'{written}' should have the form '{form}'.")
    return Command(verb, **match.groupdict(""))


class Runner(QObject):
    """Makes each call once the window has finished the one before. A failure drops the rest."""

    def __init__(self, owner: View) -> None:
        super().__init__(owner)
        self._owner, self._session = owner, owner.session
        self._waiting: deque[Call] = deque()
        self._training_goes_on = False
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)
        self._session.noticed.connect(self._noticed)

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    def start(self, calls: Iterable[Call]) -> None:
        """Run these calls, in place of any that are waiting."""
        self._waiting = deque(calls)
        self._next()

    def run(self, commands: Sequence[Command]) -> None:
        """Start a link's commands, such that one Undo takes back all that they change."""
        changes = [each for each in commands if _is_undoable(each)]

        def do(command: Command) -> bool:
            if len(changes) < 2 or command not in changes:
                return self._perform(command)
            if command is changes[0]:
                self._session.change("Lesson step", lambda _: None)
            with self._session.undo_stack.unrecorded():
                return self._perform(command)

        self.start(partial(do, each) for each in commands)

    def stop(self) -> None:
        self._waiting = deque()

    def is_finished(self) -> bool:
        """Whether the window has done all that the last call began."""
        if self._training_goes_on and self._session.running:
            return not self._session.working
        return self._session.idle and not self._owner.host.views_busy(apart_from=self._owner)

    def _noticed(self, text: str, failure: bool) -> None:
        if failure:
            self.stop()

    def _next(self) -> None:
        waiting, was_running = self._waiting, self._session.running
        try:
            interrupts = waiting.popleft()()
        except Exception as error:
            self._session.fail(error)
        else:
            self._waiting = waiting  # even if it pressed Stop
            self._training_goes_on = was_running and not interrupts
            self._timer.start()

    def _poll(self) -> None:
        if not self._waiting:
            self._timer.stop()
        elif self.is_finished():
            self._next()

    def _perform(self, command: Command) -> bool:
        """Begin a command. True if it is one of the window's actions, which interrupt training."""
        session, host, name, value = self._session, self._owner.host, command.name, command.value
        match command.verb:
            case "set":
                session.apply(lambda project: project.set({name: value}), f"Set {name}")
            case "reset" if name:
                session.apply(lambda project: project.reset(name), f"Reset {name}")
            case "reset":
                host.press("reset")
            case "seed":
                session.init(seed=int(value))
            case "level":
                session.set_step_level(value)
            case "pace":
                session.set_pace(value)
            case "load":
                shipped = session.project.spec.weights
                titles = {each.file: title for title, each in shipped.items()}
                titles |= {title: title for title in shipped}
                session.load_weights(titles[choose("shipped weights file", name, titles)])
            case "show":
                host.show_view(command.view)
            case "press":
                return host.press(name, value or None, command.view or None, from_lesson=True)
        return False


def _is_undoable(command: Command) -> bool:
    if command.verb == "press":
        return command.name.replace(" ", "_").casefold() in UNDOABLE_ACTIONS
    return command.verb in UNDOABLE_VERBS
