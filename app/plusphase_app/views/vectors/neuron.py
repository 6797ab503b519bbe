"""One unit's input vector and weight vector, and their colours and titles."""

from dataclasses import dataclass
from typing import Literal

from PySide6.QtGui import QColor

from plusphase.arrays import Doubles
from plusphase_app.painting.text import number
from plusphase_app.theme import Theme

VectorName = Literal["x", "w"]
VECTORS: tuple[VectorName, VectorName] = ("x", "w")
TITLES = {"x": "input x", "w": "weights w"}


@dataclass(frozen=True, eq=False)
class Neuron:
    names: list[str]
    """The names of the sending units."""
    x: Doubles
    w: Doubles

    def __getitem__(self, which: VectorName) -> Doubles:
        return self.x if which == "x" else self.w

    @property
    def net(self) -> float:
        return float(self.x @ self.w)


def color_of(which: VectorName, theme: Theme) -> QColor:
    return theme.color("blue" if which == "x" else "red")


def rounded(value: float) -> str:
    """To two decimals, so that what is zero but for rounding reads 0."""
    return number(round(value, 2), 4)
