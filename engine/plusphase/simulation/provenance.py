"""How a run was made: its settings, the weights it was given and what was changed on the way."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from itertools import groupby
from typing import Any, TypedDict

from plusphase.project.project import Project

MOST_CHANGES_LISTED = 20
"""Of one kind, in a cell of a log or in a caption."""
LONGEST_VALUE = 40
PRESENTATION = (
    "title",
    "summary",
    "course",
    "rank",
    "cover",
    "opens_with",
    "lesson",
    "notices",
    "views",
    "weights",
)
"""The parts of a project on which no result depends."""

_version = cache(version)


class Change(TypedDict):
    """One entry in a run's record, as plain data. The first entry is the run's start."""

    epoch: int
    """Epochs completed when it was made."""
    trial: int
    """Training trials completed when it was made."""
    kind: str
    """One of "start", "settings", "weights", "edit", "lesion" and "restore"."""
    subject: str
    """What was changed: a setting's path, or one weight."""
    words: str
    settings: str
    """The settings in force from then on, as JSON."""
    weights: str
    """The name of the last weights file to be loaded, if any was."""


def settings_text(project: Project) -> str:
    settings = {name: project[name] for name in project.choices} | dict(project.settings)
    return json.dumps(settings, ensure_ascii=False, default=str)


def provenance(
    project: Project, seed: int | None = None, record: Sequence[Change] = ()
) -> dict[str, object]:
    """What it takes to make a run again. Without a record, it is a run from the project's start."""
    return described(project.name, seed, record or [start_of(project)])


def start_of(project: Project) -> Change:
    settings, weights = settings_text(project), project.spec.starting_weights or ""
    return Change(
        epoch=0, trial=0, kind="start", subject="", words="", settings=settings, weights=weights
    )


def described(
    project: str, seed: int | None, record: Sequence[Change], **more: object
) -> dict[str, object]:
    """The provenance at the end of a record."""
    return {
        "project": project,
        **({} if seed is None else {"seed": seed}),
        "settings": record[-1]["settings"],
        "weights": record[-1]["weights"],
        "changes": _changes_text(record),
        "version": _version("plusphase"),
        **more,
    }


def _changes_text(record: Sequence[Change]) -> str:
    """The changes in words. Many moves of a slider must not crowd out one lesion."""
    told: list[str] = []
    counts: dict[str, int] = {}
    worded = (change for change in reversed(record) if change["words"])
    for _, same in groupby(worded, lambda change: change["subject"] or id(change)):
        steps = list(same)
        kind = steps[0]["kind"]
        counts[kind] = counts.get(kind, 0) + 1
        if counts[kind] <= MOST_CHANGES_LISTED:
            told.append(_in_words(steps[-1], steps[0]))
    if untold := sum(counts.values()) - len(told):
        told.append(_counted(untold, "earlier change"))
    return "; ".join(reversed(told))


def _in_words(first: Change, last: Change) -> str:
    """Changes in a row to one subject, as one."""
    words = last["words"]
    if first["kind"] == "settings" and " to " in words:
        words = f"{first['words'].rpartition(' to ')[0]} to {words.rpartition(' to ')[2]}"
    until = f", in steps until trial {last['trial']:,}" * (first["trial"] != last["trial"])
    when = f"after {_counted(first['epoch'], 'epoch')} ({_counted(first['trial'], 'trial')})"
    return f"{when if first['trial'] else 'at the start'}: {words}{until}"


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def differences(before: Project, after: Project) -> dict[str, str]:
    """Words for each thing that differs between two projects and can affect a result."""
    old, new = ({p.path: p.value for p in each.parameters.values()} for each in (before, after))
    paths = [path for path in old | new if old.get(path) != new.get(path)]
    if any(path in after.choices for path in paths):  # a choice speaks for what it governs
        paths = [path for path in paths if path in after.choices or path in after.settings]
    # A projection's or a layer's value follows the algorithm's own, unless it was set apart.
    paths = [path for path in paths if not _follows(path, old, new)]
    tables = {path.partition(".")[0] for path in paths if "." in path}  # their keys say more
    paths = [path for path in paths if path not in tables or path in after.choices]
    words = {
        path: _value_change(path, old.get(path), new.get(path))
        for path in paths
        if path.split(".")[0] not in PRESENTATION and not path.endswith(".position")
    }
    for name in before.files.keys() & after.training_files.keys():
        if before.files[name] != after.files[name]:
            words[name] = f"edited {name}"
    return words


def _follows(path: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    general = re.sub(r"\.(projections|layers)\.[^.]+", "", path)
    return general != path and all(each.get(general) == each.get(path) for each in (old, new))


def _value_change(path: str, old: Any, new: Any) -> str:
    texts = ["auto" if value is None else str(value) for value in (old, new)]
    if max(map(len, texts)) > LONGEST_VALUE:
        return f"edited {path}"
    return f"{path} from {texts[0]} to {texts[1]}"


def differing(made: Mapping[str, Any], other: Mapping[str, Any]) -> str:
    """A run in a few words: its seed, and what else sets it apart from another."""
    own, others = (json.loads(each["settings"]) for each in (made, other))
    parts = [
        f"seed {made['seed']}",
        made["weights"] and f"from {made['weights']}",
        *(
            f"{path} = {own.get(path, 'its default')}"
            for path in own | others
            if own.get(path) != others.get(path)
        ),
        made["changes"] and f"changed {made['changes']}",
    ]
    return ", ".join(filter(None, parts))


def caption(made: Mapping[str, Any], names: Mapping[str, str] = {}) -> str:
    """A provenance in words, with its `epoch`, `runs`, `varied` and `outcome` if it has them.

    `names` gives the settings, by path, the names of their controls.
    """
    seed, runs = made["seed"], made.get("runs", 1)
    parts = [f"seeds {seed} to {seed + runs - 1}" if runs > 1 else f"seed {seed}"]
    if made.get("weights"):
        parts.insert(0, f"weights loaded from {made['weights']}")
    if made.get("epoch") or ("epoch" in made and not made.get("weights")):
        parts.append(f"epoch {made['epoch']}")
    settings = json.loads(made["settings"])
    parts += [f"{names.get(path, path)} = {value}" for path, value in settings.items()]
    sentences = [
        ", ".join(parts),
        made.get("varied") and f"varied: {made['varied']}",
        made.get("changes") and f"changes {made['changes']}",
        made.get("outcome"),
        f"project {made['project']}, plusphase {made['version']}",
    ]
    return " ".join(f"{each[0].upper()}{each[1:].rstrip('.')}." for each in sentences if each)
