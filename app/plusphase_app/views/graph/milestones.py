"""What is marked on the axis of a run: the changes made on the way, and its stages."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from plusphase.project.project import Project
from plusphase.simulation.log import Log
from plusphase.simulation.provenance import Change
from plusphase_app.plotting.marks import Mark, Milestones

MOST = 30


def control_names(project: Project) -> dict[str, str]:
    """The names that the control panel has for settings, by path."""
    return {each.path: name for name, each in project.controls.items()}


def changes(project: Project, record: Sequence[Change], by: str = "epoch") -> list[Mark]:
    """Those made in mid-run. A drag of one slider counts once."""
    made = [change for change in record if change["words"] and change["trial"]]
    if not made:
        return []
    places, texts, names = [], [], control_names(project)
    for _, same in groupby(made, lambda each: (each["subject"] or id(each), each["epoch"])):
        *_, last = same
        words, subject = last["words"], last["subject"]
        if last["kind"] == "settings" and words.startswith(f"{subject} from "):
            words = f"{names.get(subject, subject)} = {words.rpartition(' to ')[2]}"
        places.append(last["epoch"] if by == "epoch" else last["trial"])
        texts.append(words)
    return [Milestones(places[-MOST:], (), texts=texts[-MOST:])]


def stages(logs: Sequence[Log]) -> list[Mark]:
    """Where each stage begins: among several runs, in the median run that reached it."""
    starts: dict[tuple[int, str], list[int]] = {}
    for log in logs:
        if "stage" in log and log.rows and (names := log["stage"]).dtype == object:
            for place, row in enumerate([0, *np.flatnonzero(names[1:] != names[:-1]) + 1][:MOST]):
                starts.setdefault((place, str(names[row])), []).append(int(row))
    texts = [name + " (median)" * (len(set(rows)) > 1) for (_, name), rows in starts.items()]
    places = [float(np.median(rows)) for rows in starts.values()]
    return [Milestones(places, (), texts=texts)] if starts else []
