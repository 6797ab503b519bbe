"""The tables of a project file, format 1."""

from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from plusphase.errors import PlusphaseError, spelled, unknown
from plusphase.project.experiments import MOST_EPOCHS, Experiment, Lesion, StageTable
from plusphase.project.nested import leaves
from plusphase.project.params import KeyedError, Params, fields_by_key, param
from plusphase.project.plugins import (
    ALGORITHMS,
    ENVIRONMENTS,
    STATISTICS,
    Algorithm,
    Environment,
    Statistic,
)
from plusphase.project.structure import Layer, Projection
from plusphase.registry import Registry

FORMAT = 1
ALL_DIGITS = 9
"""These tell every float32 from its neighbours."""
MOST_ENTRIES = 500
"""Of layers, of projections, and of each other section."""


class Training(Params):
    """What a run trains on, and when it stops."""

    environment: str | None = param(
        None, "The environment to train on; by default, the first.", refers="environments"
    )
    epochs: int = param(
        100, "The most epochs in a run, or in a stage that gives none.", 0, MOST_EPOCHS
    )
    runs: int = param(5, "Runs in a Batch Run.", 1, 100_000)
    criterion: str | None = param(
        None, "The statistic that says whether the task is learned.", refers="statistics"
    )
    at_most: float = param(0.0, "An epoch passes if that statistic is no more than this.")
    at_least: float | None = param(None, "If given, an epoch passes at this or more instead.")
    stop_after: int = param(
        0, "Stop after this many passing epochs in a row; 0 never stops early.", 0, 1_000_000
    )
    weights: str | None = param(
        None, "A weights file that every run starts from.", rebuilds=True, refers="files"
    )
    lrate_schedule: list[tuple[Annotated[int, Field(ge=0)], Annotated[float, Field(ge=0)]]] = param(
        [], "[epochs, factor] pairs: after so many epochs, learning rates are times this factor."
    )
    experiment: str | None = param(
        None,
        "Follow this experiment's stages, from its weights, to watch one of its runs.",
        rebuilds=True,
        refers="experiments",
    )

    @property
    def stops_early(self) -> bool:
        return bool(self.criterion and self.stop_after)

    def lrate_factor(self, epochs_done: int) -> float:
        reached = (each for each in self.lrate_schedule if each[0] <= epochs_done)
        return max(reached, default=(0, 1.0))[1]

    def passes(self, value: float) -> bool:
        """Whether this value of the criterion's statistic is good enough."""
        return value <= self.at_most if self.at_least is None else value >= self.at_least


class Choice(Params):
    """A named set of alternatives, each of which changes some of the project's values."""

    default: str = param(..., "The option in force when the project opens.")
    help: str = param("", "What is being chosen.")
    options: dict[str, dict[str, Any]] = param(..., "What each option changes.")

    @property
    def paths(self) -> set[str]:
        """All that any option changes, in small letters."""
        return {path.casefold() for each in self.options.values() for path, _ in leaves(each)}


class TrainedWeights(Params):
    """A weights file that comes with the project, and the recipe that makes it."""

    file: str = param(..., "The file, in the project's folder.", refers="files")
    help: str = param("", "What this network has learned.")
    set: dict[str, Any] = param({}, "The settings under which it was trained.")
    environment: str | None = param(
        None, "Training goes on until a test on this passes the criterion.", refers="environments"
    )
    digits: int = param(
        ALL_DIGITS,
        "Each weight's significant digits. With 3, a file named .json.gz is a fifth of the size.",
        2,
        ALL_DIGITS,
    )

    @property
    def settings(self) -> dict[str, Any]:
        """`set` by dotted path, as `Project.set` takes it."""
        return dict(leaves(self.set))


class Cover(Params):
    """How the project's picture in the gallery is made."""

    view: str | None = param(None, "The view to draw; by default, the first marked `result`.")
    set: dict[str, Any] = param({}, "The settings under which the network is trained for it.")
    weights: str | None = param(
        None, "Shipped weights to load in place of training.", refers="weights"
    )
    words: bool = param(False, "Whether to keep the text, without which a diagram says nothing.")


class View(BaseModel):
    """A view that the window shows. The view itself checks the keys beside `kind`."""

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)

    kind: str


def _as_its_kind(registry: Registry[Any], table: Any) -> Any:
    """A table as an instance of the class that its `kind` names."""
    if not isinstance(table, dict):
        return table
    kind = table.get(spelled("kind", table) or "kind")
    if kind is None:
        raise KeyedError("kind", f"this key is missing. Allowed: {', '.join(registry.names())}.")
    try:
        part = registry[str(kind)]
    except PlusphaseError as error:
        raise KeyedError("kind", str(error)) from None
    return part.model_validate(table)


def _section(help: str, default: Any, least: int = 0) -> Any:
    return Field(default, description=help, min_length=least, max_length=MOST_ENTRIES)


class Spec(Params):
    """A whole project, with its choices and settings applied."""

    format: int = param(..., "The version of the project format.", 1, FORMAT)
    title: str = param("", "The project's name in the window.")
    summary: str = param("", "One line for the gallery.")
    course: str = param("", "The gallery's heading for it.")
    rank: int = param(0, "Its place within that course.")
    cover: Cover = param(Cover.model_construct(), "How its picture in the gallery is made.")
    opens_with: str | None = param(
        None, "Shipped weights that the window loads on opening it.", refers="weights"
    )
    lesson: str | None = param(None, "A Markdown file to show beside it.", refers="files")
    notices: list[str] = param([], "What a user must know on opening it, such as an import's gaps.")
    algorithm: str = param("leabra", "The learning algorithm.", rebuilds=True)
    layers: dict[str, Layer] = _section("The layers, by name.", ..., least=1)
    projections: dict[str, Projection] = _section("The projections, by name.", {})
    environments: dict[
        str, Annotated[Environment, BeforeValidator(partial(_as_its_kind, ENVIRONMENTS))]
    ] = _section("The environments, by name.", ..., least=1)
    statistics: dict[
        str, Annotated[Statistic, BeforeValidator(partial(_as_its_kind, STATISTICS))]
    ] = _section("The statistics, by name.", {})
    training: Training = param(Training.model_construct(), "The run's length and stop rule.")
    stages: dict[str, StageTable] = _section("The stages of a run, in order.", {})
    lesions: dict[str, Lesion] = _section("The lesions and weight noise, by name.", {})
    experiments: dict[str, Experiment] = _section("The experiments, by name.", {})
    choices: dict[str, Choice] = _section("Named choices, such as learn_rule.", {})
    controls: dict[str, str] = _section("The main controls: a name and its parameter's path.", {})
    weights: dict[str, TrainedWeights] = _section("Trained weights that come with it.", {})
    views: dict[str, View] = _section("The views, by title.", {})
    algorithms: dict[str, Algorithm] = param({}, "The algorithms' own top-level tables.")

    @property
    def rule(self) -> Algorithm:
        """The parameters of the algorithm in force."""
        return self.algorithms[self.algorithm]

    @property
    def training_environment(self) -> str:
        """In a project whose stages only test, it is the first that they test."""
        stages = self._listed_stages.values()
        named = [self.training.environment, *(s.train for s in stages), *(s.test for s in stages)]
        return next(filter(None, [*named, *self.environments]))

    @property
    def _experiment(self) -> Experiment | None:
        return self.experiments[name] if (name := self.training.experiment) else None

    @property
    def _listed_stages(self) -> dict[str, StageTable]:
        return (self._experiment and self._experiment.stages) or self.stages

    @property
    def plan(self) -> dict[str, StageTable]:
        """The stages that a run follows. If there are none, it follows `training` alone."""
        if self._experiment and not self._listed_stages:
            return {"training": StageTable.model_construct(train=self.training_environment)}
        return self._listed_stages

    @property
    def plan_path(self) -> str:
        """Where those stages are written."""
        own = self._experiment and self._experiment.stages
        return f"experiments.{self.training.experiment}.stages" if own else "stages"

    def training_in(self, stage: StageTable) -> Training:
        """A stage's length and stop rule, with what it leaves open taken from `training`."""
        own: dict[str, Any] = {"environment": stage.environment}
        if stage.test or stage.epochs is not None:
            own |= {"epochs": 1 if stage.epochs is None else stage.epochs, "stop_after": 0}
        if stage.test:
            own["criterion"] = None
        if stage.until:
            own |= {key: getattr(stage, key) for key in ("at_most", "at_least", "stop_after")}
            own["criterion"] = stage.until
        return self.training.model_copy(update=own)

    @property
    def trainings(self) -> list[Training]:
        """The length and stop rule of each part of a run."""
        return [self.training_in(each) for each in self.plan.values()] or [self.training]

    @property
    def most_epochs(self) -> int:
        return sum(each.epochs for each in self.trainings)

    @property
    def learns(self) -> bool:
        """False for a network whose weights stay as they are set, as its run only tests it."""
        return self.rule.learns and not (self.plan and all(s.test for s in self.plan.values()))

    @property
    def has_criterion(self) -> bool:
        return any(each.criterion for each in self.trainings)

    @property
    def stops_early(self) -> bool:
        """Whether a criterion ends the run or a stage, so that its epochs are a time to learn."""
        return any(each.stops_early for each in self.trainings)

    @property
    def starting_weights(self) -> str | None:
        """The file that every run starts from."""
        shipped = self._experiment and self._experiment.weights
        return self.weights[shipped].file if shipped else self.training.weights


def top_level_key(written: str) -> str:
    """The section or the algorithm that a file's top-level key stands for."""
    own = [key for key in fields_by_key(Spec) if key != "algorithms"]
    if key := spelled(written, own):
        return key
    if written in ALGORITHMS:
        return written.casefold()
    raise PlusphaseError(f"{written}: {unknown('key', written, own + ALGORITHMS.names())}")
