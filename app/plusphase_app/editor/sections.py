"""What Build says about each section of a project, and what it suggests and checks there."""

import re
from contextlib import suppress
from functools import cache
from typing import Any, Literal, NamedTuple

from pydantic import create_model

from plusphase.editing.checks import check_runs
from plusphase.editing.starters import sample_of
from plusphase.environments.patterns import Patterns
from plusphase.errors import PlusphaseError
from plusphase.project.experiments import Experiment, Lesion, StageTable
from plusphase.project.nested import Tables, leaves
from plusphase.project.params import Params, fields_by_key, param
from plusphase.project.plugins import ENVIRONMENTS, STATISTICS, Environment, Statistic
from plusphase.project.project import Project
from plusphase.project.validation import validated
from plusphase.registry import Registry
from plusphase.runs.experiments.design import Design
from plusphase_app.editor.typed import as_text
from plusphase_app.views.registry import VIEWS, about

TEST_SET = "test set"
REGISTRIES: dict[str, Registry[Any]] = {
    "environments": ENVIRONMENTS,
    "statistics": STATISTICS,
    "views": VIEWS,
}
PLACE: Any = Literal["left", "right", "below"] | None


class Section(NamedTuple):
    icon: str
    about: str
    kinds: dict[str, str] = {}  # noqa: RUF012
    """The Add menu's words by kind. Registered kinds that are not here follow by their names."""


SECTIONS = {
    "environments": Section(
        "cards-outline",
        "An environment is a set of events to train or test on.",
        {
            TEST_SET: "Test set: a copy of the training events, tested every epoch",
            "patterns": "Patterns that you paint or paste",
            "table": "Table from a file",
            "noisy": "Noisy copies of another environment",
            "mixture": "Mixture of other environments",
            "script": "Script: events in a fixed order",
            "random_patterns": "Random patterns",
            "store_recall": "Store, ignore and recall items",
            "cloud": "Cloud of points",
            "stimuli": "Stimuli: spots, bars and edges",
            "pictures": "Pictures: files or strokes, moved at random and filtered",
        },
    ),
    "statistics": Section(
        "sigma",
        "A statistic is a number measured in every epoch, for graphs and stop rules.",
        {
            "errors": "Errors: events answered wrongly",
            "sse": "Squared error",
            "reaction_time": "Reaction time",
            "closest": "Closest pattern",
            "classes": "Classes of error",
            "count": "Count of labelled events",
            "measure": "Measure of the algorithm's, such as cycles",
        },
    ),
    "stages": Section(
        "format-list-numbered",
        "Stages run from the top down, each under its own settings: train on one thing, then on "
        "another, then test. Without stages, a run just trains.",
        {"train": "Training stage", "test": "Test stage"},
    ),
    "lesions": Section(
        "content-cut",
        "A lesion is damage that can be undone. It starts switched off: raise its share or noise "
        "here, in a stage's settings, or in what an experiment varies.",
        {"units": "Silence units", "connections": "Cut connections", "noise": "Noise in weights"},
    ),
    "experiments": Section(
        "flask-outline",
        "An experiment runs the stages many times, under each setting that you vary, and draws "
        "the means with their intervals.",
        {"curves": "Curves over the epochs", "comparison": "Comparison of conditions"},
    ),
    "views": Section(
        "view-dashboard-outline",
        "The views listed here open with the project. Until you add one, those are the network "
        "and the graph.",
    ),
}
WORDS = {
    "set": "settings",
    "by": "split by",
    "where": "only where",
    "help": "description",
    "color": "colour",
    "when": "rules by label",
    "sd": "noise (sd)",
}
"""For keys that say too little by themselves."""
SETTING_KEYS = ("set", "vary")
OF_TRAINING, OF_TESTS = ("until", "at_most", "at_least", "stop_after"), ("plus_phase",)
LATER: dict[type[Params], tuple[str, ...]] = {
    Environment: tuple(set(Environment.model_fields) - {"order", "frequency"}),
    Statistic: ("title", "help", "color", "every", "set", "where"),
    StageTable: ("at_most", "at_least", "stop_after", "statistics"),
    Experiment: ("set", "weights", "panels", "where", "style"),
}
SOONER = ("help", "measures", "across", "vary", "runs")


def kinds_of(section: str) -> dict[str, str]:
    registry = REGISTRIES.get(section)
    names = [n for n in registry.names() if n not in ("editor", "lesson")] if registry else []
    own = SECTIONS[section].kinds
    return own | {name: name.replace("_", " ").capitalize() for name in names if name not in own}


@cache
def model_of(section: str, kind: str) -> type[Params]:
    if section == "views":
        return create_model(
            "ViewTable",
            __base__=VIEWS[kind].Options,
            __doc__=about(kind),
            place=(PLACE, param(None, "The pane it opens in.")),
            result=(bool, param(False, "It shows the main result, so its pane gets more room.")),
        )
    if section in ("environments", "statistics"):
        return (ENVIRONMENTS if section == "environments" else STATISTICS)[kind]
    tables: dict[str, type[Params]] = {"stages": StageTable, "lesions": Lesion}
    return tables.get(section, Experiment)


def first_keys(model: type[Params], table: Tables) -> tuple[list[str], list[str]]:
    """The keys that a form always shows, the kind's own first, and the less usual ones."""
    hidden = {"kind", *["events"] * issubclass(model, Patterns)}
    if model is StageTable:
        hidden |= {"train", "test", *(OF_TRAINING if table.get("test") else OF_TESTS)}
    keys = [key for key in fields_by_key(model) if key not in hidden]
    base = next((each for each in LATER if issubclass(model, each)), Params)
    keys.sort(key=lambda key: key in base.model_fields)
    if model is Experiment:
        keys = list(dict.fromkeys([*SOONER, *keys]))
    later = LATER.get(base, ())
    return [key for key in keys if key not in later], [key for key in keys if key in later]


def summary(table: Tables) -> str:
    """An entry in a few words."""
    words = [str(table.get("kind", "")).replace("_", " ")]
    for key, value in table.items():
        if key in ("train", "test", "environment"):
            words.append(f"{key} on {value}" if key != "environment" else f"on {value}")
        elif key == "epochs":
            words.append(f"{value} epochs")
        elif key in ("events", "stages", "blocks") and isinstance(value, dict | list):
            words.append(f"{len(value)} {key[: -1 if len(value) == 1 else None]}")
        elif key in SETTING_KEYS and isinstance(value, dict):
            words += [f"{path} = {as_text(each)}" for path, each in leaves(value)]
        elif key not in ("kind", "help", "title", "color") and not isinstance(value, dict):
            words.append(f"{key.replace('_', ' ')} {as_text(value):.40}")
    return ", ".join(filter(None, words))


def labels_of(project: Project) -> list[str]:
    """The labels of all environments' events. It may read tables, so it is no job for a window."""
    found: dict[str, None] = {}
    for name in project.spec.environments:
        with suppress(PlusphaseError):
            found |= dict.fromkeys(sample_of(project, name).labels)
    return [each for each in found if each not in project.spec.layers]


def suggestions(project: Project, table: Tables, labels: list[str]) -> dict[str, list[str]]:
    spec, own = project.spec, f"{project.spec.algorithm}."
    single = [
        path.removeprefix(own) if path.count(".") == 1 else path
        for path, each in project.parameters.items()
        if each.type in (int, float, bool, str)
        and path.startswith((own, "lesions.", "environments.", "layers.", "projections."))
        and not path.endswith(".kind")
    ]
    single.sort(key=lambda path: ("." in path, not path.startswith("lesions.")))
    lengths = [f"stages.{name}.epochs" for name in table.get("stages") or spec.stages]
    grouped = dict.fromkeys(n for each in spec.statistics.values() for n in each.group_labels())
    factors = ["stage", *dict(leaves(table.get("vary", {}))), *grouped]
    named = [*labels, "name"]
    figure = {"measures": [*spec.statistics, "epochs"], "across": ["epoch", *factors]}
    return {
        **({} if "kind" in table else figure | {"panels": factors}),
        **dict.fromkeys(("by", "label", "average", "same", "when", "has"), named),
        "frequency": labels,
        "of": named if table.get("kind") == "count" else [],
        "where": named if "kind" in table else factors,
        "set": [*project.choices, *single],
        "vary": [*project.choices, *single, *lengths],
    }


def checked(before: Project, after: Project) -> Project:
    """Refuse an edit that leaves an experiment or a view unusable, unless it was so already."""
    for section in ("experiments", "views"):
        for name in getattr(after.spec, section):
            old, new = (getattr(each.spec, section).get(name) for each in (before, after))
            if (fault := _fault(after, section, name)) and (
                old != new or not _fault(before, section, name)
            ):
                raise PlusphaseError(fault)
    return after


def _fault(project: Project, section: str, name: str) -> str:
    try:
        if section == "experiments":
            check_runs(Design.of(project, name, runs=1).grid.project)
        else:
            view = project.spec.views[name]
            validated(model_of(section, view.kind), view.model_extra, f"views.{name}")
    except PlusphaseError as error:
        return str(error)
    return ""


def in_own_words(message: str, project: Project, path: str) -> str:
    """A message without the file and the entry, which the form already shows."""
    message = message.removeprefix(f"{project.path.name if project.path else project.name}: ")
    message = re.sub(rf"^{re.escape(path)}(\.|: )", "", message).replace("`", "")
    message = message.replace("this key is missing", "this must be filled in")
    return message[:1].upper() + message[1:] if " " in message.partition(":")[0] else message
