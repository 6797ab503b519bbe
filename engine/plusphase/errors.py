"""The one kind of error that a user's mistake raises, and help with misspelt names."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_NAMES_LISTED = 24


class PlusphaseError(ValueError):
    """A mistake in a file, a setting or a request. Its message is ready to show."""


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """A message for a wrong name, with the one probably meant and those allowed."""
    names = list(known)
    folded = {each.casefold(): each for each in names}
    shown = str(name)[:80]
    message = f"there is no {what} '{shown}'."
    if close := get_close_matches(shown.casefold(), folded, n=1):
        message += f" Did you mean '{folded[close[0]]}'?"
    if names:
        more = ", ..." if len(names) > MOST_NAMES_LISTED else "."
        message += f" Allowed: {', '.join(names[:MOST_NAMES_LISTED])}{more}"
    return message


def spelled(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` stands for, whatever its letter case."""
    names = list(known)
    if name in names:
        return name
    matches = [each for each in names if each.casefold() == name.strip().casefold()]
    return matches[0] if len(matches) == 1 else None


def loosely_spelled(name: str, known: Iterable[str]) -> str | None:
    """As `spelled`, or else by letters and digits alone: `V4 IT` stands for `V4/IT`."""

    def bare(text: str) -> str:
        return "".join(filter(str.isalnum, text.casefold()))

    names = list(known)
    matches = [each for each in names if bare(each) == bare(name) != ""]
    return spelled(name, names) or (matches[0] if len(matches) == 1 else None)


def choose(what: str, name: str, known: Iterable[str]) -> str:
    """As `spelled`, but a name that is not known is an error."""
    names = list(known)
    if (match := spelled(name, names)) is None:
        raise PlusphaseError(unknown(what, name, names))
    return match
