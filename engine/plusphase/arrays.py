"""Names for the array types that the engine passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Bits = NDArray[np.uint16]
"""One flag per unit or connection, sixteen to an element."""
Records = NDArray[Any]
"""A structured array, whose fields compiled code reads as attributes."""
