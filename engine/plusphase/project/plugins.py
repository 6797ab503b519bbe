"""The base classes and registries of plug-ins: algorithms, environments, statistics and wiring.

A project holds a plug-in's parameters. Its methods are called by the packages that build and run a
project, with objects that this package knows nothing of. So they are `Any` here, and each subclass
states the class that the alias names.
"""

from __future__ import annotations

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, Literal, Self, TypeVar, cast

from pydantic import Field

from plusphase.arrays import Floats
from plusphase.errors import PlusphaseError
from plusphase.project.params import Params, param
from plusphase.registry import Registry

if TYPE_CHECKING:
    from numpy.random import Generator

    from plusphase.project.spec import Spec
    from plusphase.project.structure import Layer, Projection

MOST_CYCLES = 100_000
MOST_DRAWS = 2_000_000
Table = TypeVar("Table", bound=Params)
LayerTable = TypeVar("LayerTable", bound=Params, covariant=True)
ProjectionTable = TypeVar("ProjectionTable", bound=Params, covariant=True)
AnyNetwork = Any
"""A `plusphase.network.base.Network`."""
AnyScene = Any
"""A `plusphase.environments.events.Scene`."""
Scorer = Callable[[Any], Floats]
"""Gives a value for each trial of a `plusphase.simulation.outcome.Outcome`."""


class Algorithm(Params):
    """An algorithm's parameters: the project's table of the same name.

    One that has parameters per layer or projection inherits from their table, which makes its
    own values the defaults, and declares `layers` or `projections` for the exceptions.
    """

    per_layer: ClassVar[type[Params] | None] = None
    per_projection: ClassVar[type[Params] | None] = None
    network_path: ClassVar[str]
    """Its network as "module:Class", imported only when one is built, since Numba loads slowly."""
    recurrent: ClassVar[bool] = False
    """Whether it builds the projections that are marked as feedback."""

    @property
    def learns(self) -> bool:
        """Whether training can change the weights at all."""
        return True

    def has_context(self, spec: Spec) -> bool:
        """Whether the network is built to remember the event before, so that order matters."""
        return bool(self.delayed_projections(spec)) or any(
            layer.role == "context" for layer in spec.layers.values()
        )

    def delayed_projections(self, spec: Spec) -> tuple[str, ...]:
        """Those whose input arrives in the next trial."""
        return ()

    def network_type(self) -> type[AnyNetwork]:
        return cast(type, resolve_name(self.network_path))

    def wiring(self, spec: Spec) -> tuple[dict[str, Layer], dict[str, Projection]]:
        """The layers and projections that this algorithm builds."""
        built = {
            name: p for name, p in spec.projections.items() if self.recurrent or not p.feedback
        }
        return spec.layers, built

    def signals(self, spec: Spec) -> tuple[tuple[str, str], ...]:
        """Pairs of layers of which the first acts on the second without weights, to be drawn."""
        return ()

    def inherited(self, table: type[Table], own: Params | None) -> Table:
        """One layer's or projection's parameters: its own where set, else the algorithm's."""
        values = {name: getattr(self, name) for name in table.model_fields}
        if own is not None:
            values |= {name: getattr(own, name) for name in own.model_fields_set}
        return table.model_construct(**values)


class WithExceptions(Generic[LayerTable, ProjectionTable]):
    """For an `Algorithm` that has `layers` and `projections`: the parameters that hold for one."""

    def layer(self: Any, name: str) -> LayerTable:
        return cast(LayerTable, self.inherited(self.per_layer, self.layers.get(name)))

    def projection(self: Any, name: str) -> ProjectionTable:
        own = self.projections.get(name)
        return cast(ProjectionTable, self.inherited(self.per_projection, own))


class EventRule(Params):
    """How some events are presented. A key that is left out changes nothing."""

    learn: bool | None = param(None, "Whether training learns from these events.")
    clamp: list[str] | None = param(
        None,
        "The layers held to their patterns all trial. Other inputs are left free.",
        refers="layers",
    )
    cycles: int | None = param(None, "The length of the first phase.", 1, MOST_CYCLES)
    onsets: dict[str, Annotated[int, Field(ge=0, le=MOST_CYCLES)]] | None = param(
        None, "By layer: the cycles that pass before its pattern shows.", refers="layers"
    )
    lagged: str | None = param(None, "The layer that `lag` delays.", refers="layers")
    keep_activity: bool | None = param(
        None, "Start from the activity that the event before left, except at a sequence's start."
    )


class Environment(EventRule):
    """A source of events: one of the project's `[environments.NAME]` tables."""

    kind: str = param(..., "Which kind of environment this is.")
    order: Literal["shuffled", "sequential", "auto"] = param(
        "shuffled",
        "The order of events, or of whole sequences, in a training epoch. auto shuffles them, "
        "unless the network has a context and the events form no sequences.",
    )
    placeholder: bool = param(
        False, "Nothing trains or is tested on it while all its patterns are blank."
    )
    frequency: str | None = param(
        None, "The label that says how often each event comes in a training epoch."
    )
    draws: int = param(
        0, "Draw this many events, or sequences, for a training epoch; 0 takes all.", 0, MOST_DRAWS
    )
    in_rounds: bool = param(
        False, "`draws` go round and round the events, from epoch to epoch, and not by chance."
    )
    lag: int = param(
        0,
        "Cycles by which the `lagged` layer follows the other inputs. Below 0 it leads: they "
        "start late, but for those with `onsets` of their own.",
        -MOST_CYCLES,
        MOST_CYCLES,
    )
    when: dict[str, dict[str, EventRule]] = param(
        {}, "Rules for the events with one value of a label, as `when.LABEL.VALUE`."
    )

    def source(self, scene: AnyScene) -> Callable[[int, Generator], Any]:
        """Check this environment against the network, and return what makes its epochs."""
        raise NotImplementedError

    def in_full(self, spec: Spec) -> Self:
        """With the keys that it takes from another, if its kind has the key `like`."""
        table, chain = self, list[str]()
        while like := getattr(table, "like", None):
            if like in chain or not isinstance(other := spec.environments[like], type(self)):
                raise PlusphaseError(f"like: {like} should be another {self.kind} environment.")
            own = {key: getattr(table, key) for key in table.model_fields_set - {"like"}}
            table, chain = other.model_copy(update=own), [*chain, like]
        return table

    def leaks(self, name: str, before: Any, after: Any) -> bool:
        """Whether, in the project `after`, it holds out events that `before` trained on."""
        return False


class Statistic(Params):
    """A number for each trial, totalled over the epoch: a `[statistics.NAME]` table."""

    kind: str = param(..., "Which kind of statistic this is.")
    title: str = param("", "Its name in words, above a graph; by default, that of its kind.")
    help: str = param("", "What this statistic means, for tooltips.")
    color: str = param("", "Its colour in graphs, by name, such as red.")
    environment: str | None = param(
        None, "Test on this environment; by default, score the training.", refers="environments"
    )
    every: int = param(1, "Epochs between tests on that environment.", 1, 1_000_000)
    set: dict[str, Any] = param({}, "Settings that hold during those tests only.")
    where: dict[str, str] = param({}, "Total only the events that have these labels.")
    by: list[str] = param([], "Labels, for each of whose values a test also gives a total.")
    total: Literal["sum", "mean", "percent", "max", "min"] = param(
        "sum", "How the trials' values make the epoch's."
    )

    def quantity(self) -> str:
        """What a trial's number is, in a few words."""
        return self.kind.replace("_", " ")

    def heading(self) -> str:
        """The `title`, or else one made from the kind, the total and the events."""
        words = {"mean": "Mean ", "max": "Highest ", "min": "Lowest "}.get(self.total, "")
        words += self.quantity() + (f" in {self.environment}" if self.environment else "")
        words += "".join(f", {label} {value}" for label, value in self.where.items())
        return self.title or words[:1].upper() + words[1:] + " (%)" * (self.total == "percent")

    def reads(self, network: AnyNetwork) -> list[str]:
        """The layers whose activity it needs recorded."""
        return []

    def variables(self) -> list[str]:
        """The unit variables, such as `net`, that its scorer reads with `Outcome.values`."""
        return []

    def needs(self, network: AnyNetwork) -> list[str]:
        """The layers for which the events must have patterns."""
        return []

    def group_labels(self) -> list[str]:
        """The labels by which it is totalled, as the keys of `Outcome.groups` hold them."""
        return list(self.by)

    def needed_labels(self) -> list[str]:
        """The labels that the events must have."""
        return []

    def watches(self, network: AnyNetwork) -> list[Any]:
        """Each `Watch` whose time its scorer reads with `Outcome.reaction_times`."""
        return []

    def of_frame(self, frame: Any) -> float | None:
        """Its value in one cycle's `Frame`, if it has one."""
        return None

    def scorer(self, network: AnyNetwork) -> Scorer:
        """What gives each trial's value. Names are looked up here, once, and not per epoch."""
        raise NotImplementedError


ALGORITHMS: Registry[Algorithm] = Registry(
    "algorithm",
    {
        "leabra": "plusphase.algorithms.leabra.params:Leabra",
        "xcal": "plusphase.algorithms.xcal.params:Xcal",
        "ctleabra": "plusphase.algorithms.ctleabra.params:CtLeabra",
        "backprop": "plusphase.algorithms.backprop.params:Backprop",
        "markov": "plusphase.algorithms.markov:Markov",
        "td": "plusphase.algorithms.td:TemporalDifferences",
        "single_layer": "plusphase.algorithms.single_layer:SingleLayer",
        "competitive": "plusphase.algorithms.competitive.params:Competitive",
        "kohonen": "plusphase.algorithms.competitive.params:Kohonen",
        "autoassociator": "plusphase.algorithms.autoassociator.params:Autoassociator",
        "constraint": "plusphase.algorithms.constraint.params:Constraint",
        "none": "plusphase.algorithms.unchosen:Unchosen",
    },
)
PATTERNS: Registry[Projection] = Registry(
    "pattern",
    {
        "full": "plusphase.project.structure:Projection",
        "one_to_one": "plusphase.network.patterns:OneToOne",
        "random": "plusphase.network.patterns:Random",
        "window": "plusphase.network.windows:Window",
        "pool_one_to_one": "plusphase.network.windows:PoolOneToOne",
        "pairs": "plusphase.network.pairs:Pairs",
    },
)
ENVIRONMENTS: Registry[Environment] = Registry(
    "environment",
    {
        "table": "plusphase.environments.table:TableEnvironment",
        "patterns": "plusphase.environments.patterns:Patterns",
        "grammar": "plusphase.environments.grammar:Grammar",
        "conditioning": "plusphase.environments.conditioning:Conditioning",
        "grid_world": "plusphase.environments.grid_world:GridWorld",
        "noisy": "plusphase.environments.noisy:Noisy",
        "stimuli": "plusphase.environments.stimuli:Stimuli",
        "pictures": "plusphase.environments.pictures:Pictures",
        "parity": "plusphase.environments.parity:Parity",
        "cloud": "plusphase.environments.cloud:Cloud",
        "random_patterns": "plusphase.environments.random_patterns:RandomPatterns",
        "store_recall": "plusphase.environments.store_recall:StoreRecall",
        "script": "plusphase.environments.composed:Script",
        "mixture": "plusphase.environments.composed:Mixture",
    },
)
STATISTICS: Registry[Statistic] = Registry(
    "statistic",
    {
        "sse": "plusphase.simulation.statistics:SquaredError",
        "errors": "plusphase.simulation.statistics:Errors",
        "wrong_winner": "plusphase.simulation.statistics:WrongWinner",
        "unique_patterns": "plusphase.simulation.statistics:UniquePatterns",
        "overlap": "plusphase.simulation.statistics:Overlap",
        "activity": "plusphase.simulation.statistics:Activity",
        "count": "plusphase.simulation.statistics:Count",
        "measure": "plusphase.simulation.statistics:Measure",
        "cross_entropy": "plusphase.simulation.statistics:CrossEntropy",
        "closest": "plusphase.simulation.closest:Closest",
        "classes": "plusphase.simulation.closest:Classes",
        "quiz": "plusphase.simulation.quiz:Quiz",
        "reaction_time": "plusphase.simulation.settling_statistics:ReactionTime",
        "harmony": "plusphase.simulation.settling_statistics:Harmony",
        "recall": "plusphase.simulation.settling_statistics:Recall",
    },
)
