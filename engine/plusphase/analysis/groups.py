"""Events grouped by the values of a label."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from plusphase.arrays import Ints


@dataclass(frozen=True)
class Stretch:
    """Consecutive events of one group, from `start` up to but not including `stop`."""

    group: int
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class Groups:
    names: list[str]
    """The label's values, sorted as a person would: 2 before 10."""
    codes: Ints
    """Each event's place among those."""

    @classmethod
    def of(cls, labels: Sequence[object]) -> "Groups":
        texts = [str(label) for label in labels]
        names = sorted(dict.fromkeys(texts), key=_natural)
        places = {name: place for place, name in enumerate(names)}
        return cls(names, np.array([places[text] for text in texts], np.int64))

    def stretches(self, order: Ints) -> list[Stretch]:
        """Where events of one group follow each other, when they stand in this order."""
        codes = self.codes[order]
        edges = [0, *(np.flatnonzero(np.diff(codes)) + 1).tolist(), len(codes)]
        return [Stretch(int(codes[start]), start, stop) for start, stop in pairwise(edges)]


def _natural(text: str) -> list[str | float]:
    parts = re.split(r"((?:^-)?\d+(?:\.\d+)?)", text.casefold())
    return [float(part) if place % 2 else part for place, part in enumerate(parts)]
