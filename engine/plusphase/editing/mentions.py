"""Following a new name into longer texts: views' options, and the links of a lesson."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from plusphase.editing.draft import Draft, Path
from plusphase.files.disk import decoded
from plusphase.project.params import Section

COMMAND = re.compile(r"[^;]+")
LINK = re.compile(r"(?<=do:)[^>\n]{1,2000}")
ACTIONS = {"layers": "unit|cluster[_ ]run", "projections": "projection"}
"""Those that a lesson presses `with` such a name. After others it may be a label's."""
WEIGHT = re.compile(r"(\s*press \S+ with )?(.{1,200}?) ?(?:→|->) ?(.{1,200}?)( in .*)?")


def rename(draft: Draft, section: Section, old: str, new: str) -> None:
    """In dotted paths, and in the word of an action."""
    in_path = rf"(\b{section}\.){re.escape(old)}(?=\.)"
    as_word = rf"(\b(?:{ACTIONS[section]}) with ){re.escape(old)}(?=( \d+)?( in .*)?\s*$)"
    either = re.compile(f"{in_path}|{as_word}", re.IGNORECASE)
    _rewrite(draft, lambda text: either.sub(lambda match: (match[1] or match[2]) + new, text))


def rename_units(draft: Draft, names: Mapping[str, str]) -> None:
    """At the two ends of a weight, as in "x1 → Hidden[0]"."""

    def renamed(text: str) -> str:
        match = WEIGHT.fullmatch(text)
        if match is None or not names.keys() & {match[2], match[3]}:
            return text
        press, sender, receiver, view = match.groups("")
        return f"{press}{names.get(sender, sender)} → {names.get(receiver, receiver)}{view}"

    _rewrite(draft, renamed)


def _rewrite(draft: Draft, change: Callable[[str], str]) -> None:
    def in_option(path: Path, value: Any) -> tuple[Path, Any]:
        is_option = path[0].casefold() == "views" and isinstance(value, str)
        return path, change(value) if is_option else value

    def in_link(link: re.Match[str]) -> str:
        return COMMAND.sub(lambda command: change(command[0]), link[0])

    draft.rewrite(in_option)
    for lesson in {each.spec.lesson for each in draft.variants if each.spec.lesson}:
        text = decoded(draft.files[lesson], lesson)
        if (changed := LINK.sub(in_link, text)) != text:
            draft.files[lesson] = changed.encode()
