"""A project's tables for stages, lesions and experiments."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from plusphase.project.nested import leaves
from plusphase.project.params import KeyedError, Params, param

MOST_EPOCHS = 100_000_000
MOST_STAGES = 500


class StageTable(Params):
    """One part of a run, which trains or tests one environment. Stages run in the file's order."""

    train: str | None = param(None, "The environment to train on.", refers="environments")
    test: str | None = param(None, "The environment to test on.", refers="environments")
    epochs: int | None = param(
        None,
        "The most epochs; 0 skips the stage. Auto: 1 for a test, and else `training.epochs`.",
        0,
        MOST_EPOCHS,
    )
    until: str | None = param(
        None,
        "The statistic that ends the training early. A stage without this or `epochs` has the "
        "stop rule of `[training]`.",
        refers="statistics",
    )
    at_most: float = param(0.0, "An epoch passes if that statistic is no more than this.")
    at_least: float | None = param(None, "If given, an epoch passes at this or more instead.")
    stop_after: int = param(1, "The passing epochs in a row that end the stage.", 1, 1_000_000)
    set: dict[str, Any] = param({}, "Settings that hold during this stage only.")
    plus_phase: bool = param(False, "A test runs every phase of a trial, without learning.")
    statistics: list[str] | None = param(
        None,
        "The statistics to take; by default, all that apply. A test scores these on its own "
        "events, whichever environment they name.",
        refers="statistics",
    )

    @property
    def environment(self) -> str:
        return self.train or self.test or ""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if bool(self.train) == bool(self.test):
            raise KeyedError("train", "a stage names one environment, as `train` or as `test`.")
        if self.test and self.until:
            raise KeyedError("until", "a test learns nothing, so it cannot wait for a criterion.")
        if self.train and self.plus_phase:
            raise KeyedError("plus_phase", "this is for tests; training runs every phase anyway.")
        if self.at_least is not None and self.at_most:
            raise KeyedError("at_least", "give this or `at_most`, not both.")
        if not self.until and (self.at_most or self.at_least is not None or self.stop_after > 1):
            raise KeyedError("until", "a criterion needs the name of its statistic here.")
        return self


class Lesion(Params):
    """Damage that lasts while this setting does. Each seed draws its own."""

    layers: list[str] = param([], "The layers whose units are silenced.", refers="layers")
    projections: list[str] = param(
        [], "The projections whose connections are cut, or given noise.", refers="projections"
    )
    units: list[Annotated[int, Field(ge=0)]] = param(
        [], "Only these units of each layer, counted from 0 at the bottom left."
    )
    cut_inputs: bool = param(
        False,
        "Cut the connections into those units instead. They then still count in their layer's "
        "inhibition, which lets the others be more active.",
    )
    share: float = param(1.0, "The share of each that is hit; 0 switches the lesion off.", 0, 1)
    noise: float | None = param(
        None,
        "Cut nothing, but add normal noise of this standard deviation to the weights: by "
        "default, those of every projection.",
        0,
        1000,
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.noise is not None and self.layers:
            raise KeyedError(
                "noise", "noise goes into projections. Lesion layers in another table."
            )
        if self.units and not self.layers:
            raise KeyedError("units", "these need `layers`, to say whose units they are.")
        return self


class Experiment(Params):
    """A named sweep over stages, and its figure."""

    help: str = param("", "What it shows: the figure's title.")
    stages: dict[str, StageTable] = Field(
        {}, description="Its stages; by default, the project's.", max_length=MOST_STAGES
    )
    vary: dict[str, Any] = param({}, "Settings, each with a list of values. All are combined.")
    set: dict[str, Any] = param({}, "Settings for all its runs, unless the user has set them.")
    runs: int | None = param(None, "Runs for each combination; by default, a batch's.", 1, 100_000)
    weights: str | None = param(
        None, "The shipped weights that every run starts from.", refers="weights"
    )
    statistics: list[str] = param(
        [], "The statistics in its table; by default, all.", refers="statistics"
    )
    measures: list[str] = param(
        [], "What the figure shows: statistics, or `epochs`. By default, one statistic."
    )
    across: str | None = param(
        None,
        "What runs along the figure: a varied setting, a label, `stage`, or `epoch`, which gives "
        "the table a row for every epoch. All else that varies gets a bar or a line of its own.",
    )
    panels: str | None = param(None, "A varied setting, a label or `stage`: a plot for each value.")
    where: dict[str, Any] = param({}, "Draw only the rows with this value, or one of this list.")
    style: Literal["bars", "lines"] | None = param(None, "Auto: lines for numbers, else bars.")

    @property
    def varied(self) -> dict[str, Any]:
        """`vary` by dotted path."""
        return dict(leaves(self.vary))
