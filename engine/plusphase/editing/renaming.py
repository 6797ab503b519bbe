"""Renaming or removing an entry of a project, together with all that names it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from plusphase.editing.draft import Draft, Path, matches
from plusphase.errors import PlusphaseError, spelled
from plusphase.files.disk import decoded
from plusphase.project.listing import Parameter, walk
from plusphase.project.params import Section
from plusphase.project.validation import NAME

VIEW_KEYS: dict[str, tuple[str, ...]] = {
    "layers": ("layer", "layers", "part", "subject", "relation", "answer", "inside"),
    "projections": ("projection", "projections", "part"),
    "statistics": ("statistic", "statistics", "measure", "above"),
    "environments": ("environment", "environments"),
    "experiments": ("experiment",),
    "files": ("file",),
}
"""Views check their own keys, so only these names say what a key refers to."""
COMMAND = re.compile(r"[^;]+")
LINK = re.compile(r"(?<=do:)[^>\n]{1,2000}")
ACTIONS = {
    "layers": "unit|cluster[_ ]run",
    "projections": "projection",
    "experiments": "experiment",
}
"""The actions that take such a name, as in `press unit with Hidden 3`."""
WEIGHT = re.compile(r"(\s*press \S+ with )?(.{1,200}?) ?(?:→|->) ?(.{1,200}?)( in .*)?")


def checked_name(name: str, taken: Iterable[str], what: str) -> str:
    name = name.strip()
    if not NAME.fullmatch(name):
        raise PlusphaseError(f"The {what}'s name must be 1 to 80 letters, digits, spaces, - and _.")
    if other := spelled(name, taken):
        raise PlusphaseError(f"The name {other} is taken.")
    return name


def _referring(draft: Draft, section: Section, name: str) -> Iterator[tuple[bool, Parameter]]:
    """The parameters that name an entry under any choice, and whether under the present one."""
    for variant in draft.variants:
        for parameter in walk(variant.spec):
            if parameter.refers == section and name in parameter.names:
                yield variant is draft.original, parameter


def rename(draft: Draft, section: Section, old: str, new: str) -> None:
    referring = list(_referring(draft, section, old))
    written = _replace_name(draft, section, old, new, [each for _, each in referring])
    for present, each in referring:
        # A default, such as an environment's `input = "Input"`, is not in the file.
        if present and each.value == each.default and each.path.casefold() not in written:
            draft.put(each.path, replaced(each.value, old, new))
    if section != "files":  # a dotted path or a lesson's action may name it too
        in_path = rf"(\b{section}\.){re.escape(old)}(?=\.)"
        action = ACTIONS.get(section, "(?!)")
        as_word = rf"(\b(?:{action}) with ){re.escape(old)}(?=( \d+)?( in .*)?\s*$)"
        either = re.compile(f"{in_path}|{as_word}", re.IGNORECASE)
        _rewrite_texts(draft, lambda text: either.sub(lambda m: (m[1] or m[2]) + new, text))


def remove(draft: Draft, section: Section, name: str) -> None:
    """Projections and statistics that need the entry go too. If anything else does, it stays."""
    referring = [each for _, each in _referring(draft, section, name)]
    dependants: dict[tuple[Section, str], None] = {}
    for each in referring:
        owner, _, rest = each.path.partition(".")
        if isinstance(each.value, str) and owner in ("projections", "statistics"):
            kind: Section = "projections" if owner == "projections" else "statistics"
            dependants[kind, rest.partition(".")[0]] = None
        elif owner in ("stages", "experiments", "lesions"):
            # Without the name, these would silently mean something else.
            if isinstance(each.value, str) or (owner == "lesions" and each.names == [name]):
                raise PlusphaseError(f"{name} cannot be removed: {each.path} needs it.")
        elif isinstance(each.value, str) and (not each.optional or each.default == name):
            raise PlusphaseError(f"{name} cannot be removed: {each.path} needs it.")
    for kind, dependant in dependants:
        remove(draft, kind, dependant)
    _replace_name(draft, section, name, None, referring)


def _replace_name(
    draft: Draft, section: Section, old: str, new: str | None, referring: list[Parameter]
) -> set[str]:
    """Change the name wherever it is written, and give the paths that held it as a value."""
    keyed = {f"{each.path}.{old}" for each in referring if isinstance(each.value, dict)}
    if section != "files":
        # Settings and controls may name exceptions that the algorithm's table does not list.
        tables = {name for variant in draft.variants for name in variant.spec.algorithms}
        keyed |= {f"{section}.{old}", *(f"{table}.{section}.{old}" for table in tables)}
    valued = {each.path for each in referring if not isinstance(each.value, dict)}
    valued |= {f"views.*.{key}" for key in VIEW_KEYS.get(section, ())}
    valued |= {"experiments.*.measures"} if section == "statistics" else set()
    # A stage, a choice or an experiment may set a key to this name, whatever it holds now.
    named = (each for each in walk(draft.original.spec) if each.refers == section)
    valued |= {each.path for each in named if each.type is str and section != "files"}
    written = set()

    def change(path: Path, value: Any) -> tuple[Path, Any] | None:
        is_pattern = section == "layers" and path[-1] == old and draft.is_event(path[:-1])
        if is_pattern or matches(path, *keyed):
            return None if new is None else ((*path[:-1], new), value)
        if section == "layers" and matches(path, "views.*.curves") and isinstance(value, list):
            named = [isinstance(each, dict) and each.get("layer") == old for each in value]
            curves = zip(value, named, strict=True)
            return path, [c | {"layer": new} if n else c for c, n in curves if new or not n]
        if value is None or not matches(path, *valued):
            return path, value
        written.add(".".join(path).casefold())
        swapped = replaced(value, old, new)
        return None if swapped is None or (value and swapped == []) else (path, swapped)

    draft.rewrite(change)
    return written


def replaced(value: Any, old: str, new: str | None) -> Any:
    if isinstance(value, list):
        return [each for each in (replaced(item, old, new) for item in value) if each is not None]
    return new if value == old else value


def rename_units(draft: Draft, names: Mapping[str, str]) -> None:
    """Rename units where they name a weight, as in "x1 → Hidden[0]"."""

    def renamed(text: str) -> str:
        match = WEIGHT.fullmatch(text)
        if match is None or not names.keys() & {match[2], match[3]}:
            return text
        press, sender, receiver, view = match.groups("")
        return f"{press}{names.get(sender, sender)} → {names.get(receiver, receiver)}{view}"

    _rewrite_texts(draft, renamed)


def _rewrite_texts(draft: Draft, change: Callable[[str], str]) -> None:
    """Put the views' options and the commands in the lesson's links through `change`."""

    def in_option(path: Path, value: Any) -> Any:
        return change(value) if path[0].casefold() == "views" and isinstance(value, str) else value

    draft.rewrite_values(in_option)
    rewrite_links(draft, change)


def rewrite_links(draft: Draft, change: Callable[[str], str]) -> None:
    def in_link(link: re.Match[str]) -> str:
        return COMMAND.sub(lambda command: change(command[0]), link[0])

    for lesson in {name for each in draft.variants for name in each.lessons}:
        text = decoded(draft.files[lesson], lesson)
        if (changed := LINK.sub(in_link, text)) != text:
            draft.files[lesson] = changed.encode()
