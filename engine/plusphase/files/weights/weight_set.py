"""The contents of a weights file in memory, whatever its format."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from plusphase.arrays import Floats


@dataclass(frozen=True)
class Connections:
    """One projection's connections, as three arrays of one length, in any order."""

    sender: str | None
    """The sending layer. None where a file does not name it: they then go by their order."""
    senders: NDArray[np.int32]
    receivers: NDArray[np.int32]
    values: Floats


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
    """Each learned variable, such as a running average: a value for each unit."""


@dataclass(frozen=True)
class WeightSet:
    layers: list[LayerWeights]
    network: str = ""
    epoch: int = 0
    notes: dict[str, str] = field(default_factory=dict)
    """What else is known of them: a line of text under each one-word key."""
    file: str = ""
    """The name of the file that they came from, for a run's provenance."""
