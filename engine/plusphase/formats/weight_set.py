"""Weights apart from any network or file format."""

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


@dataclass(frozen=True)
class WeightSet:
    layers: list[LayerWeights]
    network: str = ""
    epoch: int = 0
    file: str = ""
    """The name of the file that they came from, for a run's provenance."""
