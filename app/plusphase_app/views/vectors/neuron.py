"""What the parts of the vectors view draw."""

from dataclasses import dataclass
from typing import Literal

from PySide6.QtGui import QColor

from plusphase.arrays import Doubles
from plusphase_app.painting.text import number
from plusphase_app.theme import Theme

Which = Literal["x", "w"]
BOTH: tuple[Which, Which] = ("x", "w")
TITLES = {"x": "input x", "w": "weights w"}


@dataclass(frozen=True, eq=False)
class Neuron:
    names: list[str]
    """The sending units'."""
    x: Doubles
    w: Doubles

    def __getitem__(self, which: Which) -> Doubles:
        return self.x if which == "x" else self.w

    @property
    def net(self) -> float:
        return float(self.x @ self.w)


def color_of(which: Which, theme: Theme) -> QColor:
    return theme.color("blue" if which == "x" else "red")


def rounded(value: float) -> str:
    """To two decimals, so that what is zero but for rounding reads 0."""
    return number(round(value, 2), 4)
