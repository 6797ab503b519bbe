"""The contents of a weights file in memory, and the checks that each format's reader makes."""

import io
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plusphase.arrays import Doubles, Floats
from plusphase.errors import PlusphaseError
from plusphase.project.spec import MOST_ENTRIES
from plusphase.project.structure import MOST_UNITS


@dataclass(frozen=True)
class Connections:
    """One projection's connections, as three arrays of one length, in any order."""

    sender: str | None
    """The sending layer. None where a file does not name it: they then go by their order."""
    senders: NDArray[np.int32]
    receivers: NDArray[np.int32]
    values: Floats
    numbered: bool = True
    """False where `senders` only count each receiver's connections, as PDP++ may leave them."""


@dataclass(frozen=True)
class LayerWeights:
    name: str
    biases: Floats | None = None
    """None where the format has none."""
    incoming: list[Connections] = field(default_factory=list)
    lesioned: NDArray[np.int32] | None = None
    """The units that a lesion has silenced."""
    cut: list[Connections] = field(default_factory=list)
    """Lesioned connections, which are 0 in `incoming`, with the weights that healing gives back."""
    learned: dict[str, Floats] = field(default_factory=dict)
    """Each learned variable, such as a running average: a value for each unit, or one for all."""


@dataclass(frozen=True)
class WeightSet:
    layers: list[LayerWeights]
    network: str = ""
    epoch: int = 0
    notes: dict[str, str] = field(default_factory=dict)
    """What else is known of them: a line of text under each one-word key."""
    file: str = ""
    """The name of the file that they came from, for a run's provenance."""
    unmarked: tuple[int, bytes] | None = None
    """In place of `layers`, one of PDP++'s formats that only a network can divide, and its data."""


@dataclass
class Blocks:
    """One projection's connections before parsing: a block of bytes for each receiving unit."""

    receivers: list[int] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    blocks: list[bytes] = field(default_factory=list)

    def add(self, receiver: int, count: int, block: bytes) -> None:
        if count:
            self.receivers.append(receiver)
            self.counts.append(count)
            self.blocks.append(block)

    def lines(self, layer: str, widths: tuple[int, ...]) -> Doubles:
        """The blocks as text: a row of numbers for each connection."""
        if not self.blocks:
            return np.zeros((0, widths[0]))
        try:
            rows = np.loadtxt(io.BytesIO(b"\n".join(self.blocks)), ndmin=2, comments=None)
        except ValueError:
            rows = np.zeros((0, 0))
        if len(rows) != sum(self.counts) or rows.shape[1] not in widths:
            raise PlusphaseError(
                f"layer {layer}: a connection's line is missing or is not numbers."
            )
        return rows

    def connections(
        self, layer: str, sender: str | None, senders: ArrayLike, values: ArrayLike
    ) -> Connections:
        receivers = np.repeat(unit_numbers(self.receivers, layer), self.counts)
        return Connections(
            sender, unit_numbers(senders, layer), receivers, finite_weights(values, layer)
        )


def unit_numbers(indices: ArrayLike, layer: str) -> NDArray[np.int32]:
    values = np.asarray(indices, np.float64)
    if (wrong := ~((values >= 0) & (values < MOST_UNITS) & (values == np.floor(values)))).any():
        raise PlusphaseError(
            f"layer {layer}: {values[wrong][0]:.12g} is no unit's number; "
            f"they run from 0 to at most {MOST_UNITS - 1:,}."
        )
    return values.astype(np.int32)


def finite_weights(values: ArrayLike, layer: str) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        weights = np.array(values, np.float32)
    if not np.isfinite(weights).all():
        raise PlusphaseError(f"layer {layer}: a weight or bias is not a finite number.")
    return weights


def layer_average(written: str, layer: str, key: str) -> Floats:
    with suppress(ValueError):
        if 0 <= float(written) <= 1:
            return np.array(float(written), np.float32)
    raise PlusphaseError(f"layer {layer}: its {key} should lie between 0 and 1.")


def check_count(count: int, what: str) -> None:
    most = MOST_UNITS if what == "units" else MOST_ENTRIES
    if count > most:
        raise PlusphaseError(f"it is over the limit of {most:,} {what}.")


def decode_name(written: bytes) -> str:
    return written[:200].decode(errors="replace").strip()
