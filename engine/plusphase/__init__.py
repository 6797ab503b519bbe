"""A neural-network simulator for teaching.

sim = plusphase.load("my_model.proj", seed=1)
sim.set(hebb=0.05).run()
sim.epoch_log["cnt_err"]
sim.save_weights("trained.wts")
"""

from os import PathLike
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from plusphase.errors import PlusphaseError

if TYPE_CHECKING:
    __version__: str
    from plusphase.formats.from_table import new_project
    from plusphase.formats.project_file import open_project
    from plusphase.formats.project_save import save_project
    from plusphase.project.project import Project
    from plusphase.runs.batch import batch
    from plusphase.runs.experiments.running import experiment
    from plusphase.runs.sweeps.running import sweep
    from plusphase.simulation.simulation import Simulation

__all__ = [
    "PlusphaseError",
    "Project",
    "Simulation",
    "batch",
    "experiment",
    "load",
    "new_project",
    "open_project",
    "save_project",
    "sweep",
]

# Numba and pydantic take most of a second to import, which not every command needs.
_HOMES = {
    "new_project": "formats.from_table",
    "save_project": "formats.project_save",
    "open_project": "formats.project_file",
    "Project": "project.project",
    "batch": "runs.batch",
    "experiment": "runs.experiments.running",
    "Simulation": "simulation.simulation",
    "sweep": "runs.sweeps.running",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return globals().setdefault(name, version("plusphase"))
    if name not in _HOMES:
        raise AttributeError(f"module 'plusphase' has no attribute '{name}'")
    return resolve_name(f"plusphase.{_HOMES[name]}:{name}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def load(project: "Project | str | PathLike[str]", seed: int = 0, **settings: Any) -> "Simulation":
    """A simulation of a project, a shipped name or a project file, ready to run."""
    from plusphase import Simulation, open_project

    return Simulation(open_project(project).set(settings), seed)
