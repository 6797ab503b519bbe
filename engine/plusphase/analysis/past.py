"""A run as it stood at an earlier epoch. A seed gives the same bits, so it is trained again."""

import json
from dataclasses import replace
from itertools import pairwise

from plusphase.errors import PlusphaseError
from plusphase.project.project import Project
from plusphase.simulation.provenance import start_of
from plusphase.simulation.simulation import Simulation


def at_epoch(sim: Simulation, epoch: int) -> Simulation:
    """The run at the end of an epoch; 0 is its start. For its latest, that is `sim` itself."""
    if not 0 <= epoch <= sim.epoch:
        raise PlusphaseError(f"there is no epoch {epoch}: the run has had {sim.epoch}.")
    if epoch == sim.epoch and not sim.trainer.in_epoch:
        return sim
    past = Simulation(_project_until(sim, epoch), sim.seed)
    past.warns, past.trials_kept = False, 0
    return train_until(past, epoch)


def replayable_start(sim: Simulation) -> Simulation | None:
    """The run's start, if training on from there gives every moment of it."""
    if any(each["trial"] for each in sim.progress.record):
        return None
    try:
        return at_epoch(sim, 0)
    except PlusphaseError:
        return None


def train_until(sim: Simulation, epoch: int) -> Simulation:
    while sim.epoch < epoch:
        if sim.done:
            raise PlusphaseError(f"there is no epoch {epoch}: the run ends after {sim.epoch}.")
        sim.step("epoch")
    return sim


def _project_until(sim: Simulation, epoch: int) -> Project:
    """The project that made the run so far, if nothing else had a hand in it."""
    record = sim.progress.record
    earlier = [each for each in record if not each["trial"] or each["epoch"] < epoch]
    project = sim.project
    if earlier[-1]["settings"] != record[-1]["settings"]:
        project = replace(project, settings=json.loads(earlier[-1]["settings"]))
    causes = [each["words"] for each in earlier if each["words"]]
    if (weights := earlier[-1]["weights"]) != start_of(project)["weights"]:
        causes.append(f"loaded the weights of {weights}")
    # The record can take back a setting, but not an edit of the project's tables.
    causes += [
        change["words"]
        for before, change in pairwise(record)
        if change["kind"] == "settings" and change["settings"] == before["settings"]
    ]
    if causes:
        raise PlusphaseError(
            f"epoch {epoch} cannot be trained again, as the run was changed from outside "
            f"({causes[0]}). Analyse an epoch of such a run while it is the latest."
        )
    return project
