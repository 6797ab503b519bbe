"""The runs that stay faintly in the graph, named by what sets each apart."""

import json
import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from PySide6.QtGui import QColor

from plusphase.errors import PlusphaseError
from plusphase.project.project import Project
from plusphase.simulation.log import Log
from plusphase_app.plotting.colors import option_series
from plusphase_app.session.description import LENGTH, OF_BATCHES
from plusphase_app.session.setting_words import setting_words
from plusphase_app.session.snapshot import EarlierRun, Snapshot
from plusphase_app.theme import Theme
from plusphase_app.views.graph.figure import FaintRun

MOST_DEFAULTS = 2
MOST_SETTINGS = 4
"""Runs under older settings than so many would bury the present one."""


def labelled_runs(
    snapshot: Snapshot, forgotten: Collection[EarlierRun], theme: Theme
) -> list[FaintRun]:
    """The earlier runs and, last, the present one. One that diverged would flatten the others."""
    kept = [each for each in snapshot.earlier if not (each in forgotten or each.run.diverged)]
    kept = _latest([each for each in kept if not _is_repeated(each.run.epoch_log, snapshot)])
    labelled = [FaintRun(each.run.epoch_log, learned=each.run.met_criterion) for each in kept]
    labelled.append(FaintRun(snapshot.epoch_log))
    origins = [_trained_by(run.log) for run in labelled]
    projects = [*(each.project for each in kept), snapshot.project]
    names = set_apart(projects, list(map(_settings, origins)), theme)
    for run, made, (words, color) in zip(labelled, origins, names, strict=True):
        seed = f"seed {run.log.provenance['seed']}" * bool(kept)
        run.label, run.color = ", ".join(words + _history(made, origins)) or seed, color
    present = labelled[-1]
    for run in labelled[:-1]:
        if run.label == present.label:
            own = run.log.provenance["seed"]
            run.label += ", earlier" if own == snapshot.seed else f", seed {own}"
    return labelled


def set_apart(
    projects: Sequence[Project], settings: Sequence[Mapping[str, Any]], theme: Theme
) -> list[tuple[list[str], QColor | None]]:
    """The words that tell each from the others, and its option's colour if a choice varies."""
    paths = dict.fromkeys(path for each in settings for path in each if path != OF_BATCHES)
    varied = [p for p in paths if any(each.get(p) != settings[0].get(p) for each in settings)]
    varied = [path for path in varied if path != LENGTH] or varied  # the axis shows it
    choice = next((path for path in varied if path in projects[-1].choices), "")
    looks = option_series(projects[-1].parameter(choice).options, theme) if choice else {}
    names = []
    for project, own in zip(projects, settings, strict=True):
        told = _telling(project, own, varied)
        for path, value in told.items():
            # A layer's shape is given as its count of units, if another run has it so.
            if isinstance(value, tuple) and any(type(each.get(path)) is int for each in settings):
                told[path] = math.prod(value)
        words = [setting_words(project, *each) for each in told.items()]
        color = looks[own[choice]].color if own.get(choice) in looks else None
        names.append((words or ["defaults"] * bool(varied), color))
    return names


def _latest(runs: Sequence[EarlierRun]) -> list[EarlierRun]:
    settings = [_trained_by(each.run.epoch_log)["settings"] for each in runs]
    latest = list(dict.fromkeys(reversed(settings)))[:MOST_SETTINGS]
    return [run for run, own in zip(runs, settings, strict=True) if own in latest]


def _is_repeated(log: Log, snapshot: Snapshot) -> bool:
    """Whether the present run has drawn the same curves over again."""
    present = snapshot.epoch_log
    made = [
        (each["seed"], each["changes"], _settings(each) | {LENGTH: 0})
        for each in map(_trained_by, (log, present))
    ]
    names = [name for name in snapshot.project.spec.statistics if name in present and name in log]
    same = (np.array_equal(log[n], present[n][: log.rows], equal_nan=True) for n in names)
    return made[0] == made[1] and 0 < log.rows <= present.rows and all(same)


def _settings(made: Mapping[str, object]) -> dict[str, Any]:
    return dict(json.loads(str(made["settings"])))


def _telling(project: Project, own: Mapping[str, Any], varied: Sequence[str]) -> dict[str, Any]:
    """The settings that name a run: those that it changed, or else a few of its defaults."""
    chosen = {name: own[name] for name in project.choices if name in own}
    lesser = [path for path in varied if path in chosen][MOST_DEFAULTS:]
    left_out = [name for name in lesser if chosen[name] == project.choices[name].default]
    told = {path: own[path] for path in varied if path in own and path not in left_out}
    if not told and 0 < len(varied) <= MOST_DEFAULTS:
        with suppress(PlusphaseError):  # the project has been edited since
            # It may by now have the settings of the next run.
            plain = project.reset(*project.settings).set(chosen)
            return {path: plain[path] for path in varied}
    return told


def _trained_by(log: Log) -> Mapping[str, object]:
    """The provenance of its last epoch. What was changed after that did not make the curve."""
    origins = (log.origins[place] for place in reversed(range(len(log.origins))))
    return next((made for row, made in origins if row < log.rows), log.provenance)


def _history(made: Mapping[str, object], among: Sequence[Mapping[str, object]]) -> list[str]:
    """That it began from a file, or was changed on the way, unless all were alike in that."""
    changed = "lesioned" if "lesion" in str(made["changes"]) else "changed"
    return [
        text
        for key, text in {"weights": f"from {made['weights']}", "changes": changed}.items()
        if made[key] and any(other[key] != made[key] for other in among)
    ]
