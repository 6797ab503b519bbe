"""Renaming or removing an entry of a project, together with all that names it."""

from collections.abc import Iterable, Iterator
from typing import Any

from plusphase.editing import mentions
from plusphase.editing.draft import Draft, Path, matches
from plusphase.errors import PlusphaseError, spelled
from plusphase.project.listing import Parameter, walk
from plusphase.project.params import Section
from plusphase.project.validation import NAME

VIEW_KEYS: dict[str, tuple[str, ...]] = {
    "layers": ("layer", "layers", "part", "subject", "relation", "answer"),
    "projections": ("projection", "projections", "part"),
    "statistics": ("statistic", "statistics", "measure"),
    "environments": ("environment", "environments"),
    "files": ("file",),
}
"""Views check their own keys, so only these names say what a key refers to."""


def checked_name(name: str, taken: Iterable[str], what: str) -> str:
    name = name.strip()
    if not NAME.fullmatch(name):
        raise PlusphaseError(f"A {what}'s name is 1 to 80 letters, digits, spaces, - and _.")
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
    written = _follow(draft, section, old, new, [each for _, each in referring])
    for present, each in referring:
        # A default, such as an environment's `input = "Input"`, is not in the file.
        if present and each.value == each.default and each.path.casefold() not in written:
            draft.put(each.path, _swapped(each.value, old, new))
    if section in mentions.ACTIONS:
        mentions.rename(draft, section, old, new)


def remove(draft: Draft, section: Section, name: str) -> None:
    """Projections and statistics that need the entry go too. If anything else does, it stays."""
    referring = [each for _, each in _referring(draft, section, name)]
    dependants: dict[tuple[Section, str], None] = {}
    for each in referring:
        owner, _, rest = each.path.partition(".")
        if isinstance(each.value, str) and owner in ("projections", "statistics"):
            kind: Section = "projections" if owner == "projections" else "statistics"
            dependants[kind, rest.partition(".")[0]] = None
        elif isinstance(each.value, str) and (not each.optional or each.default == name):
            raise PlusphaseError(f"{name} cannot be removed: {each.path} needs it.")
    for kind, dependant in dependants:
        remove(draft, kind, dependant)
    _follow(draft, section, name, None, referring)


def _follow(
    draft: Draft, section: Section, old: str, new: str | None, referring: list[Parameter]
) -> set[str]:
    """Change the name wherever it is written, and give the paths that held it as a value."""
    keyed = {f"{each.path}.{old}" for each in referring if isinstance(each.value, dict)}
    if section != "files":
        # Settings and controls may name exceptions that the algorithm's table does not list.
        tables = {name for variant in draft.variants for name in variant.spec.algorithms}
        keyed |= {f"{section}.{old}", *(f"{table}.{section}.{old}" for table in tables)}
    valued = {each.path for each in referring if not isinstance(each.value, dict)}
    valued |= {f"views.*.{key}" for key in VIEW_KEYS[section]}
    written = set()

    def change(path: Path, value: Any) -> tuple[Path, Any] | None:
        is_pattern = section == "layers" and path[-1] == old and draft.is_event(path[:-1])
        if is_pattern or any(matches(path, each) for each in keyed):
            return None if new is None else ((*path[:-1], new), value)
        if value is None or not any(matches(path, each) for each in valued):
            return path, value
        written.add(".".join(path).casefold())
        swapped = _swapped(value, old, new)
        return None if swapped is None or (value and swapped == []) else (path, swapped)

    draft.rewrite(change)
    return written


def _swapped(value: Any, old: str, new: str | None) -> Any:
    if isinstance(value, list):
        return [each for each in (_swapped(item, old, new) for item in value) if each is not None]
    return new if value == old else value
