"""The last step of every edit: drop what refers to removed parts, and check that it runs."""

from typing import Any

from plusphase.editing import renaming
from plusphase.editing.draft import Draft, Path, matches, variants
from plusphase.editing.weights import follow_structure
from plusphase.errors import PlusphaseError
from plusphase.network.base import Network
from plusphase.network.random_streams import WEIGHTS, stream
from plusphase.network.weights import Weights
from plusphase.network.wiring import Wiring
from plusphase.project.project import Project
from plusphase.simulation.evaluation import Score, build_network
from plusphase.simulation.stage import layout_of, stages_of

SECTIONS = {"statistics": "statistic", "controls": "control", "weights": "saved weights"}


def checked_project(draft: Draft) -> Project:
    """The edited project, checked under every option of its choices."""
    project = draft.project()
    if draft.original.rebuilds(project):
        project = _without_dead_references(project, draft.original)
    project.check_alternatives()
    for variant in variants(project):
        try:
            check_runs(variant)
        except PlusphaseError as error:
            differing = [name for name in project.choices if variant[name] != project[name]]
            under = "".join(f"Under {name} = {variant[name]}: " for name in differing)
            raise PlusphaseError(f"{under}{error}") from None
    return project


def losses(before: Project, after: Project) -> list[str]:
    """What an edit took away beside the layers and projections, in words."""
    lost = [
        f"the {what} {name}"
        for section, what in SECTIONS.items()
        for name in getattr(before.spec, section)
        if name not in getattr(after.spec, section)
    ]
    if before.spec.training.weights and not after.spec.training.weights:
        lost.append(f"the starting weights {before.spec.training.weights}")
    return lost


def _network(project: Project) -> Network[Any]:
    with project.blamed():
        return build_network(project, Weights(Wiring(layout_of(project))))


def check_runs(project: Project) -> None:
    """Find what would stop a run or a test."""
    evaluator = stages_of(project, Weights(Wiring(layout_of(project))), seed=0)[0].evaluator
    spec = project.spec
    if any(each.weights for each in spec.projections.values()):
        with project.blamed():
            evaluator.network.initialize(stream(0, WEIGHTS))
    for environment in spec.environments:
        evaluator.events(environment)


def _without_dead_references(project: Project, before: Project) -> Project:
    draft, network = Draft(project), _network(project)
    for name in project.spec.statistics:
        try:
            Score(project, name, network)
        except PlusphaseError:
            renaming.remove(draft, "statistics", name)

    def is_dead(path: Path, value: Any) -> bool:
        if matches(path, "controls.*") and isinstance(value, str):
            return not any(_leads_anywhere(each, value) for each in draft.variants)
        gone = project.spec.algorithm != before.spec.algorithm and matches(path, "views.*.variable")
        return gone and value not in network.variables

    draft.drop(is_dead)
    follow_structure(draft, before)
    return draft.project()


def _leads_anywhere(project: Project, path: str) -> bool:
    """Whether a control's path, which may leave out its table, still leads anywhere."""
    known = {each.casefold() for each in project.parameters}
    tables = ("", f"{project.spec.algorithm}.", "training.")
    return any(f"{table}{path}".casefold() in known for table in tables)
