"""Numbers as people type them."""

import math

from plusphase.errors import PlusphaseError
from plusphase.project.params import typed_number

LARGEST = 1e30


def read_typed(text: str) -> float:
    written = typed_number(text)
    try:
        value = float(written)
    except ValueError:
        value = math.nan
    if not abs(value) < LARGEST:
        raise PlusphaseError(f"'{text:.40}' is not a number that a network can hold.")
    return value
