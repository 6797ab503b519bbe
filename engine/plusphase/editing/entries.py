"""Adding, changing, renaming, moving and removing the entries of a project's sections.

The sections are environments, statistics, stages, lesions, experiments and views.
"""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any, cast

from plusphase.editing import renaming
from plusphase.editing.checks import checked_project
from plusphase.editing.draft import Draft, Path, matches
from plusphase.environments.table import TableEnvironment
from plusphase.errors import PlusphaseError, choose, spelled
from plusphase.files.names import fresh_name
from plusphase.project.nested import Tables, put
from plusphase.project.params import Section
from plusphase.project.project import Project

USUAL_VIEWS = {"Network": {"kind": "network"}, "Graph": {"kind": "graph"}}
"""What a project shows as long as it declares no view."""
FACTOR_KEYS = ("vary", "across", "panels", "where")


def names_in(project: Project, section: str) -> list[str]:
    return list(getattr(project.spec, section))


def table_of(project: Project, section: str, name: str) -> Tables:
    """The keys that an entry has been given, with the values in force."""
    entry = getattr(project.spec, section)[name]
    return cast(Tables, entry.model_dump(mode="json", by_alias=True, exclude_unset=True))


def add(
    project: Project, section: str, name: str, table: Tables, files: Mapping[str, bytes] = {}
) -> Project:
    """A new last entry. `files` are those that it names and the project does not hold yet."""
    draft = Draft(project)
    if section == "views" and not project.spec.views:
        draft.put("views", {title: each for title, each in USUAL_VIEWS.items() if title != name})
    name = renaming.checked_name(name, names_in(project, section), section[:-1])
    draft.put(f"{section}.{name}", table)
    draft.files |= files
    return checked_project(draft)


def change(
    project: Project, section: str, name: str, table: Tables, files: Mapping[str, bytes] = {}
) -> Project:
    """Give an entry these keys and no others. Only those that differ are written."""
    name = choose(section[:-1], name, names_in(project, section))
    draft, old = Draft(project), table_of(project, section, name)
    draft.files |= files
    if "." in name:  # only a view's title can have one, and no dotted path reaches it
        draft.rewrite_values(lambda path, value: table if path == (section, name) else value)
    else:
        _write(draft, f"{section}.{name}", old, table)
    if section == "experiments":
        before, after = old.get("stages", {}), table.get("stages", {})
        for was, now in zip(before, after, strict=True) if len(before) == len(after) else ():
            if was not in after and now not in before:
                _follow_stage(draft, name, was, now)
    return checked_project(draft)


def _write(draft: Draft, path: str, old: Tables, new: Tables) -> None:
    for key in old | new:
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            if list(before) == list(after) and "." not in "".join(after) and key != "set":
                _write(draft, f"{path}.{key}", before, after)
            elif list(before.items()) != list(after.items()):
                draft.put(f"{path}.{key}", after)
        elif before != after:
            draft.put(f"{path}.{key}", after)


def duplicate(project: Project, section: str, name: str, new: str | None = None) -> Project:
    """A copy, as the last entry. One of a table has its own file, so that edits stay apart."""
    name = choose(section[:-1], name, names_in(project, section))
    new = new or fresh_name(f"{name} copy", names_in(project, section), "copy")
    table, files = table_of(project, section, name), {}
    if isinstance(entry := getattr(project.spec, section)[name], TableEnvironment) and entry.file:
        table["file"] = free_file_name(project, new + "".join(PurePosixPath(entry.file).suffixes))
        files[table["file"]] = project.files[entry.file]
    return add(project, section, new, table, files)


def free_file_name(project: Project, wanted: str) -> str:
    stem, dot, ending = wanted.partition(".")
    taken = [PurePosixPath(each).name.partition(".")[0] for each in project.files]
    return fresh_name(stem, taken, "table") + dot + ending


def add_test_set(project: Project) -> Project:
    """A copy of the training events to alter, and a statistic that tests them in every epoch."""
    name = fresh_name("Test", project.spec.environments, "Test")
    project = duplicate(project, "environments", project.spec.training_environment, name)
    if not any(layer.role == "target" for layer in project.spec.layers.values()):
        return project
    statistic = fresh_name("test_err", project.spec.statistics, "test_err")
    return add(project, "statistics", statistic, {"kind": "errors", "environment": name})


def rename(project: Project, section: str, old: str, new: str) -> Project:
    """All that names the entry takes the new name."""
    old = choose(section[:-1], old, names := names_in(project, section))
    new = renaming.checked_name(new, (each for each in names if each != old), section[:-1])
    draft = Draft(project)
    if section == "views":
        draft.rewrite(
            lambda path, value: (
                (section, new) if path == (section, old) else path,
                new if value == old and matches(path, "cover.view") else value,
            )
        )
        ending = re.compile(rf"((?: in|^\s*show) ){re.escape(old)}(?=\s*$)", re.IGNORECASE)
        renaming.rewrite_links(draft, lambda text: ending.sub(rf"\g<1>{new}", text))
    else:
        renaming.rename(draft, cast(Section, section), old, new)
    if section == "stages":
        _keep_own_stages(draft)
        for name, each in project.spec.experiments.items():
            if not each.stages:
                _follow_stage(draft, name, old, new)
    return checked_project(draft)


def _keep_own_stages(draft: Draft) -> None:
    """In an experiment that has stages, `stages.NAME` does not mean the project's."""
    for name, each in draft.original.spec.experiments.items():
        table = table_of(draft.original, "experiments", name)
        for key in FACTOR_KEYS if each.stages else ():
            if "stages" in str(table.get(key)):
                draft.put(f"experiments.{name}.{key}", table[key])


def _follow_stage(draft: Draft, experiment: str, old: str, new: str) -> None:
    """Rename a stage where an experiment varies it or picks its rows."""

    def path_of(text: str) -> str:
        return re.sub(rf"^stages\.{re.escape(old)}(?=\.)", f"stages.{new}", text)

    def follow(path: Path, value: Any) -> Any:
        if path[:2] != ("experiments", experiment) or len(path) != 3 or path[2] not in FACTOR_KEYS:
            return value
        if not isinstance(value, dict):
            return path_of(value) if isinstance(value, str) else value
        value = {path_of(key): each for key, each in value.items()}
        if path[2] == "where" and "stage" in value:
            value["stage"] = renaming.replaced(value["stage"], old, new)
        return value

    draft.rewrite_values(follow)


def move(project: Project, section: str, name: str, places: int) -> Project:
    """Put an entry so many places later, or earlier if below 0."""
    name = choose(section[:-1], name, order := names_in(project, section))
    order.insert(max(order.index(name) + places, 0), order.pop(order.index(name)))
    draft = Draft(project)
    tables = draft.data.get(spelled(section, draft.data) or section, {})
    if name not in tables:
        raise PlusphaseError(f"{name} comes from a choice, which decides its place.")
    draft.data = put(draft.data, section, {n: tables[n] for n in order if n in tables} | tables)
    trained = project.spec.training_environment
    if draft.project().spec.training_environment != trained and not project.spec.plan:
        draft.put("training.environment", trained)  # by default it is the first
    return checked_project(draft)


def remove(project: Project, section: str, name: str) -> Project:
    """Statistics that need it go too, and so do its settings. Other needs keep it."""
    name, draft = choose(section[:-1], name, names := names_in(project, section)), Draft(project)
    if section == "environments" and len(names) == 1:
        raise PlusphaseError(f"{name} is the only environment. Add another one first.")
    if section == "views":
        draft.drop(lambda p, v: p == (section, name) or (v == name and matches(p, "cover.view")))
    else:
        renaming.remove(draft, cast(Section, section), name)
    if section == "stages":
        _keep_own_stages(draft)
    return checked_project(draft)
