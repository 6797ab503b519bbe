"""Starting a blank project, choosing its algorithm, and setting one of its values."""

from typing import Any

from plusphase.editing.checks import checked_project
from plusphase.editing.draft import Draft
from plusphase.editing.layer_patterns import keep_order
from plusphase.errors import choose
from plusphase.project.nested import leaves
from plusphase.project.plugins import ALGORITHMS
from plusphase.project.project import Project
from plusphase.project.spec import FORMAT

ERROR_STATISTICS: dict[str, dict[str, Any]] = {
    "cnt_err": {"kind": "errors", "help": "Patterns answered wrongly."},
    "sse": {"kind": "sse", "tolerance": 0, "help": "The summed squared error."},
}


def blank_project(name: str = "Untitled") -> Project:
    """The smallest project that learns: two layers, one projection and two patterns."""
    events = {
        "left side": {"Input": "10 10", "Output": "10"},
        "right side": {"Input": "01 01", "Output": "01"},
    }
    tables = {
        "format": FORMAT,
        "algorithm": "backprop",
        "layers": {
            "Input": {"size": [2, 2], "role": "input"},
            "Output": {"size": [2, 1], "role": "target"},
        },
        "projections": {"Input_to_Output": {"from": "Input", "to": "Output"}},
        "environments": {"Train": {"kind": "patterns", "events": events}},
        "statistics": ERROR_STATISTICS,
        # Enough for XOR, which is what most people build first.
        "training": {"epochs": 500, "criterion": "cnt_err"},
        "backprop": {"momentum": 0.9},
        "controls": {"lrate": "lrate", "epochs": "training.epochs"},
    }
    return Project(name, tables)


def choose_algorithm(project: Project, algorithm: str) -> Project:
    """The old algorithm's parameters stay in the project, for the way back."""
    algorithm = choose("algorithm", algorithm, ALGORITHMS.names())
    if algorithm == project.spec.algorithm:
        return project
    draft = Draft(project)
    draft.settings.pop("algorithm", None)
    if project.spec.algorithm not in map(str.casefold, project.data):
        draft.put(project.spec.algorithm, {})
    for name, choice in project.choices.items():
        options = {option: dict(leaves(table)) for option, table in choice.options.items()}
        if not any("algorithm" in values for values in options.values()):
            continue
        # A choice between algorithms knows what else each of them needs.
        chosen = (project.reset("algorithm").set({name: option}) for option in options)
        if fitting := next((each for each in chosen if each.spec.algorithm == algorithm), None):
            draft.settings = dict(fitting.settings)
        else:
            option = options[project[name]] | {"algorithm": algorithm}
            draft.put(f"choices.{name}.options.{algorithm.upper()}", option)
            draft.settings[name] = algorithm.upper()
        return checked_project(draft)
    draft.put("algorithm", algorithm)
    return checked_project(draft)


def set_value(project: Project, path: str, value: Any) -> Project:
    """As `Project.set`, but written into the project's tables, and checked to run."""
    path = project.parameter(path).path
    draft = Draft(project)
    changed = project.set({path: value})
    draft.put(path, changed.settings[path])
    if changed.spec.rule.has_context(changed.spec) > project.spec.rule.has_context(project.spec):
        keep_order(draft)
    return checked_project(draft)
