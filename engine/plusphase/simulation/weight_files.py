"""A project's weights files: finding and reading one, and the settings that go with it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from os import PathLike
from pathlib import Path

from plusphase.errors import PlusphaseError, spelled, unknown
from plusphase.files.disk import read_file, user_path
from plusphase.files.outputs import write_output
from plusphase.files.weights.transfer import to_weight_set
from plusphase.files.weights.weight_set import WeightSet
from plusphase.network.weights import Weights
from plusphase.project.project import Project
from plusphase.project.saved_settings import (
    SETTINGS,
    recipe_note,
    settings_note,
    under_saved_settings,
)

FileName = str | PathLike[str]


def find(project: Project, name: FileName) -> tuple[bytes, str]:
    """The content and name of a weights file: one on disk, or one that the project ships."""
    path = user_path(name)
    shipped = {each.file: each.file for each in project.spec.weights.values()}
    shipped |= {title: each.file for title, each in project.spec.weights.items()}
    if not path.exists() and path.name == str(name) and shipped:
        if (match := spelled(str(name), shipped)) is None:
            raise PlusphaseError(unknown("weights file", name, dict.fromkeys(shipped.values())))
        return project.files[shipped[match]], shipped[match]
    return read_file(path), str(name)


def read(content: bytes, name: str) -> WeightSet:
    from plusphase.files.weights.weights_file import read_weights

    return replace(read_weights(content, name), file=Path(name).name)


read_start = lru_cache(maxsize=1)(read)
"""For starting weights, which every run of a batch asks for."""


def with_settings(weights: Weights, project: Project, epoch: int) -> WeightSet:
    """What a file holds: the weights, and a note of the settings that they were trained under."""
    saved = to_weight_set(weights, project.name, epoch)
    return replace(saved, notes={SETTINGS: settings_note(project)})


def write(name: FileName, saved: WeightSet, replace: bool) -> None:
    from plusphase.files.weights.weights_file import write_weights

    write_output(name, write_weights(saved, Path(name).name), replace)


def under_its_settings(
    project: Project, saved: WeightSet, content: bytes, name: str, kept: Mapping[str, object]
) -> Project:
    """The project under the settings that a file's answers depend on, but for those in `kept`."""
    note = saved.notes.get(SETTINGS) or recipe_note(project, content)
    try:
        return under_saved_settings(project, note, saved.network, kept) if note else project
    except PlusphaseError as error:
        raise PlusphaseError(f"{name}: {error}") from None


def training_hint(project: Project, content: bytes) -> str:
    """A sentence on the settings under which a shipped file was trained, if it has any."""
    for recipe in project.spec.weights.values():
        if project.files[recipe.file] == content and recipe.set:
            settings = ", ".join(f"{key}={value}" for key, value in recipe.settings.items())
            return f" It was trained with {settings}."
    return ""
