"""The commands in a lesson's `do:` link."""

import re
from dataclasses import dataclass

from plusphase.errors import PlusphaseError, choose

SCHEME = "do:"
MOST_COMMANDS = 40
MOST_CHARACTERS = 2_000

FORMS = {
    "set": ("set NAME=VALUE", r"(?P<name>[^=]+?) ?= ?(?P<value>.+)"),
    "reset": ("reset NAME", r"(?P<name>.*)"),
    "seed": ("seed NUMBER", r"(?P<value>[0-9]{1,10})"),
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
