"""A project's tables for its network's structure: layers and projections."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from plusphase.arrays import Floats, Ints
from plusphase.errors import PlusphaseError, spelled, unknown
from plusphase.project.params import KeyedError, Params, fields_by_key, param
from plusphase.project.plugins import (
    PATTERNS,
)

MOST_UNITS = 1_000_000
MOST_CONNECTIONS = 100_000_000

Side = Annotated[int, Field(ge=1, le=MOST_UNITS)]
Size = Annotated[
    tuple[Side, Side],
    BeforeValidator(lambda size: size if isinstance(size, list | tuple) else (size, 1)),
]
Role = Literal["input", "hidden", "target", "context", "display"]
Clamp = Literal["none", "hard", "soft"]


@cache
def _pool_units(size: tuple[int, int], pools: tuple[int, int]) -> Ints:
    sheet = np.arange(size[0] * size[1]).reshape(pools[1], size[1] // pools[1], pools[0], -1)
    return sheet.transpose(0, 2, 1, 3).reshape(pools[0] * pools[1], -1)


@cache
def _pool_order(size: tuple[int, int], pools: tuple[int, int]) -> Ints:
    return _pool_units(size, pools).ravel().argsort()


class Layer(Params):
    """A sheet of units. Unit 0 is at the bottom left, and x runs first.

    Units are numbered so with or without pools. Only the arrays that kernels work on keep a pool's
    units together, and `places_of` and `units_at` translate.
    """

    size: Size = param(..., "Units across and up, or a count for one row.", rebuilds=True)
    role: Role = param(
        "hidden",
        "Inputs are clamped to the event, targets are taught by it, a context copies another "
        "layer's last trial, and a display only shows a pattern.",
        rebuilds=True,
    )
    units: list[str] = param([], "A name for each unit, from the bottom left.")
    pools: Size = param(
        (1, 1), "Pools across and up, for wiring patterns and algorithms to use.", rebuilds=True
    )
    groups: Size = param(
        (1, 1), "Blocks across and up that only divide the drawing and order weights files."
    )
    clamp: Clamp | None = param(
        None, "How its pattern holds it: hard sets activity, soft adds input. Auto: by its role."
    )
    clamp_phases: list[str] = param(
        [], "The phases in which `clamp` holds, leaving it free in the others; by default, all."
    )
    position: tuple[float, float] | None = param(
        None, "Where the bottom left corner is drawn, across and up in unit widths."
    )
    copies: str | None = param(
        None, "The layer that a context copies.", rebuilds=True, refers="layers"
    )
    fm_hid: float = param(1.0, "A context's share of the copied layer's last activity.", 0, 1)
    fm_prv: float = param(0.0, "A context's share of its own last activity.", 0, 1)
    bias: list[float] = param([], "Starting biases, one per unit.", rebuilds=True)
    saved_as: str | None = param(
        None, "Its name in weights files and emergent's tables, if another program has its own."
    )

    @property
    def count(self) -> int:
        return self.size[0] * self.size[1]

    @property
    def pooled(self) -> bool:
        return self.pools != (1, 1)

    @property
    def blocks(self) -> tuple[int, int]:
        """Its pools or groups, across and up."""
        return self.pools if self.pooled else self.groups

    @property
    def pool_units(self) -> Ints:
        """[pool, unit in the pool]: the units' numbers. Both count as on a sheet. Do not change."""
        return _pool_units(self.size, self.pools)

    @property
    def file_numbers(self) -> Ints:
        """Each unit's number in a weights file, where units go block by block."""
        return _pool_order(self.size, self.blocks)

    def unit_number(self, unit: int | str) -> int:
        """Of a unit given by its name or its number."""
        if isinstance(unit, str) and (named := spelled(unit, self.units)) is not None:
            return self.units.index(named)
        if str(unit).isdecimal() and int(unit) < self.count:
            return int(unit)
        numbers = f"Its layer has units 0 to {self.count - 1}."
        raise PlusphaseError(f"{unknown('unit', unit, self.units)} {numbers}")

    def places_of(self, units: Ints) -> Ints:
        """Where these units stand in the layer's part of a kernel's array."""
        return _pool_order(self.size, self.pools)[units] if self.pooled else units

    def units_at(self, places: Ints) -> Ints:
        """The units that stand at these places: the inverse of `places_of`."""
        return self.pool_units.ravel()[places] if self.pooled else places

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.count > MOST_UNITS:
            raise KeyedError("size", f"{self.count:,} units are over the limit of {MOST_UNITS:,}.")
        if self.pooled and self.groups != (1, 1):
            raise KeyedError("groups", "a layer has pools or groups, not both.")
        if self.size[0] % self.blocks[0] or self.size[1] % self.blocks[1]:
            key = "pools" if self.pooled else "groups"
            raise KeyedError(key, f"the {key} should divide the layer's size evenly.")
        for key, values in (("units", self.units), ("bias", self.bias)):
            if values and len(values) != self.count:
                raise KeyedError(key, f"{len(values)} values are given for {self.count} units.")
        if self.saved_as and (set(self.saved_as) & set("<>\r\n") or len(self.saved_as) > 100):
            raise KeyedError("saved_as", "it should be a short line without < or >.")
        if (self.role == "context") != (self.copies is not None):
            raise KeyedError("copies", "a context layer, and no other, names the layer it copies.")
        return self


class UnitPairs(NamedTuple):
    """What a wiring pattern gives: arrays that broadcast to one shape, a cell per connection."""

    senders: Ints
    receivers: Ints
    scales: Floats | None = None
    """A fixed factor for each connection's weight, above 0 and at most 1."""


class Projection(Params):
    """The connections from one layer to another.

    This class joins every sender to every receiver. Each other wiring pattern is a subclass in
    `PATTERNS`, which may declare keys of its own.
    """

    scattered: ClassVar[bool] = False
    """Whether neighbouring receivers seldom share senders, so that tiles are not worth trying."""

    sender: str = param(..., "The sending layer.", rebuilds=True, refers="layers", key="from")
    receiver: str = param(..., "The receiving layer.", rebuilds=True, refers="layers", key="to")
    pattern: str = param(
        "full",
        "Which units connect. Within one layer, only one_to_one joins a unit to itself.",
        rebuilds=True,
    )
    share: float = param(
        0.25,
        "The share of senders that each unit of a random projection hears.",
        0,
        1,
        rebuilds=True,
    )
    wiring_seed: int = param(
        0,
        "Picks a random projection's connections, which are the same in every run.",
        0,
        2**31,
        rebuilds=True,
    )
    feedback: bool = param(
        False, "Runs back towards the input; feed-forward algorithms leave it out.", rebuilds=True
    )
    weights: list[list[float]] = param(
        [], "Starting weights: a row for each receiving unit.", rebuilds=True
    )

    @model_validator(mode="wrap")
    @classmethod
    def _as_its_pattern(cls, table: Any, validate: Callable[[Any], Self]) -> Any:
        if cls is not Projection or not isinstance(table, dict):
            return validate(table)
        key = spelled("pattern", table) or "pattern"
        try:
            name = PATTERNS.spelling(str(table.get(key, "full")))
        except PlusphaseError as error:
            raise KeyedError("pattern", str(error)) from None
        pattern = PATTERNS[name]
        table = table | {key: name} if key in table else table
        # A choice may switch the pattern, and the other patterns' keys then lie idle.
        if strange := [each for each in table if not spelled(each, fields_by_key(pattern))]:
            others = [each for other in PATTERNS.names() for each in fields_by_key(PATTERNS[other])]
            table = {k: v for k, v in table.items() if k not in strange or not spelled(k, others)}
        return validate(table) if pattern is Projection else pattern.model_validate(table)

    @property
    def within_layer(self) -> bool:
        return self.sender == self.receiver

    @property
    def wiring_key(self) -> str:
        """Between the same layers, projections with equal keys have the same connections."""
        return self.model_dump_json(exclude={"sender", "receiver", "feedback", "weights"})

    def check(self, sender: Layer, receiver: Layer) -> None:
        """Raise a `KeyedError` if the pattern does not suit these layers."""

    def most_connections(self, sender: Layer, receiver: Layer) -> int:
        """An upper bound, by which a network that is too large is refused before it is built."""
        return (sender.count - self.within_layer) * receiver.count

    def connections(self, sender: Layer, receiver: Layer) -> UnitPairs | None:
        """The connections, the same at every call. None joins all, but no unit to itself."""
        return None
