"""What a network is, in one line, worded from its run's record."""

import json
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from plusphase.project.project import Project
from plusphase.simulation.lesions import in_force
from plusphase.simulation.provenance import Change
from plusphase_app.session.setting_words import setting_name

OF_BATCHES = "training.runs"
"""The one setting that no single run depends on."""
LENGTH = "training.epochs"
MOST_SPELLS = 3
MOST_SETTINGS = 4
LONGEST_VALUE = 24


def _settings(change: Change) -> dict[str, Any]:
    return {k: v for k, v in json.loads(change["settings"]).items() if k != OF_BATCHES}


def _since_training(record: Sequence[Change], trials: int) -> Sequence[Change]:
    """The entry under which the last trial ran, and all that follow it."""
    return record[max(sum(each["trial"] < trials for each in record) - 1, 0) :]


def has_changed(record: Sequence[Change], trials: int) -> bool:
    """Whether anything was changed since the last trial. A setting that was put back was not."""
    since = _since_training(record, trials)
    return _settings(since[0]) != _settings(since[-1]) or any(
        change["words"] and change["settings"] == before["settings"]
        for before, change in pairwise(since)
    )


def describe(
    project: Project, seed: int, record: Sequence[Change], epoch: int, trials: int, stage: str = ""
) -> str:
    """Such as "Trained for 72 epochs with learn_rule=CHL, then 5 epochs with lrate=0.1"."""
    record = [each for each in record if each["trial"] <= trials]
    loaded = record[-1]["weights"]
    past = [each for each in record if each["weights"] == loaded]
    # A spell is a stretch of training under one set of settings.
    spells: list[tuple[dict[str, Any], int, int]] = []
    ends = [(each["epoch"], each["trial"]) for each in past[1:]] + [(epoch, trials)]
    for change, (last_epoch, last_trial) in zip(past, ends, strict=True):
        settings = _settings(change)
        epochs, count = last_epoch - change["epoch"], last_trial - change["trial"]
        if spells and spells[-1][0] == settings:
            spells[-1] = settings, spells[-1][1] + epochs, spells[-1][2] + count
        elif count:
            spells.append((settings, epochs, count))
    told, before = [], dict[str, Any]()
    for settings, epochs, count in spells:
        number, unit = (epochs, "epoch") if epochs else (count, "trial")
        how = _listed(settings, before, project)
        told.append(f"{number:,} {unit}{'s' * (number != 1)}{f' with {how}' if how else ''}")
        before = settings
    if len(told) > MOST_SPELLS:
        told = [f"{epoch:,} epochs under changing settings, last {_listed(before, {}, project)}"]
    spec = project.spec
    verb = "trained" if spec.learns and not any(s.test for s in spec.plan.values()) else "run"
    training = told and f"{verb} for {', then '.join(told)}"
    start = f"loaded from {loaded}" if loaded else "" if told else "untrained"
    if not (loaded or spec.learns):
        start = "fixed weights"
    if record[0]["words"] and record[0] is past[0]:
        start = "kept from an earlier run"
    words = (", " if start == "fixed weights" else ", then ").join(
        filter(None, (start, training or ""))
    )
    parts = [words[0].upper() + words[1:]]
    if stage and len(spec.plan) > 1:
        parts.append(f"stage: {stage}")
    if told and (waiting := _listed(_settings(record[-1]), before, project)):
        parts.append(f"not yet {verb} with {waiting}")
    kinds = [each["kind"] for each in past]
    if "edit" in kinds:
        parts.append("weights set by hand")
    if next(
        (kind for kind in reversed(kinds) if kind in ("lesion", "restore")), ""
    ) == "lesion" or _is_lesioned(project, stage):
        parts.append("lesioned")
    return " · ".join(parts + [f"seed {seed}"] * bool(told or not loaded))


def _is_lesioned(project: Project, stage: str) -> bool:
    """Whether the settings, with the stage's own, lesion the network."""
    table = project.spec.plan.get(stage)
    return bool(in_force(project.under(table.set if table else {}).spec.lesions))


def _listed(now: Mapping[str, Any], before: Mapping[str, Any], project: Project) -> str:
    """The settings that differ from those before, under the names of their controls."""
    told = []
    usual = {(name, choice.default) for name, choice in project.choices.items()}
    # What the user changed comes first, as a narrow pane cuts the line short.
    for path in sorted({**now, **before}, key=lambda path: (path, str(now.get(path))) in usual):
        value, name = now.get(path), setting_name(project, path)
        if path == LENGTH or (path in now and path in before and value == before[path]):
            continue
        if path not in now:
            told.append(f"the default {name}")
        else:
            text = f"{value:.6g}" if isinstance(value, float) else str(value)
            told.append(f"{name}={text}" if len(text) <= LONGEST_VALUE else f"{name} edited")
    if len(told) > MOST_SETTINGS + 1:
        told[MOST_SETTINGS:] = [f"{len(told) - MOST_SETTINGS} more"]
    return ", ".join(told)
