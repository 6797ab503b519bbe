"""What is marked on the axis of a run: the changes made on the way, and its stages."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from plusphase.project.project import Project
from plusphase.simulation.log import Log
from plusphase.simulation.provenance import Change
from plusphase_app.plotting.marks import Mark, Milestones
from plusphase_app.session.setting_words import setting_name

MOST = 30


def changes(project: Project, record: Sequence[Change], by: str = "epoch") -> list[Mark]:
    """Marks for the changes made in mid-run. A drag of one slider counts once."""
    made = [change for change in record if change["words"] and change["trial"]]
    if not made:
        return []
    places, texts = [], []
    for _, same in groupby(made, lambda each: (each["subject"] or id(each), each["epoch"])):
        *_, last = same
        words, subject = last["words"], last["subject"]
        if last["kind"] == "settings" and words.startswith(f"{subject} from "):
            words = f"{setting_name(project, subject)} = {words.rpartition(' to ')[2]}"
        places.append(last["epoch"] if by == "epoch" else last["trial"])
        texts.append(words)
    return [Milestones(places[-MOST:], (), texts=texts[-MOST:])]


def _stage_starts(log: Log) -> list[int]:
    if "stage" not in log or not log.rows or (names := log["stage"]).dtype != object:
        return []
    return [0, *(np.flatnonzero(names[1:] != names[:-1]) + 1).tolist()]


def aligned(logs: Sequence[Log]) -> list[Log]:
    """The runs with each stage starting at once, as a mean would otherwise blur the switch.

    A run that ends a stage early waits there with its last values. If none does, they stay as
    they are.
    """
    starts = [_stage_starts(log) for log in logs]
    longest: dict[int, int] = {}
    for own in starts:
        for place, (start, end) in enumerate(pairwise(own)):
            longest[place] = max(longest.get(place, 0), end - start)
    result = []
    for log, own in zip(logs, starts, strict=True):
        times = np.ones(log.rows, int)
        for place, (start, end) in enumerate(pairwise(own)):
            times[end - 1] += longest[place] - (end - start)
        if (rows := int(times.sum())) > log.rows:
            held = {name: column.repeat(times) for name, column in log.items()}
            log = Log(held | {"epoch": np.arange(1, rows + 1)})
        result.append(log)
    return result


def later_stages(log: Log) -> dict[int, str]:
    """The stages after the first, by the epoch after which each begins."""
    return {row: str(log["stage"][row]) for row in _stage_starts(log)[1:MOST]}


def stages(logs: Sequence[Log]) -> list[Mark]:
    """Where each stage begins, in one run or in several that are `aligned`."""
    texts: dict[int, dict[str, None]] = {}
    for log in logs:
        for row in _stage_starts(log)[:MOST]:
            texts.setdefault(row, {})[str(log["stage"][row])] = None
    names = [" / ".join(each) for each in texts.values()]
    return [Milestones(list(texts), (), texts=names)] if texts else []
