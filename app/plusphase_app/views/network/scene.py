"""What the three looks share: what they are given to draw, and what they answer."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from plusphase.arrays import Flags, Floats
from plusphase.network.frame import Frame
from plusphase.network.layout import Layout
from plusphase.network.weights import Weights
from plusphase.project.structure import Clamp
from plusphase_app.session.snapshot import Selection
from plusphase_app.theme import Theme
from plusphase_app.views.network.geometry import Placement
from plusphase_app.views.network.routes import Route
from plusphase_app.views.network.unit_values import WEIGHTS, UnitValues, active_names

MOST_SEARCHED = 100_000
"""Weights. In more, looking for units without inputs would slow each frame."""
QUIET = 0.005
"""An activity that shows as 0."""


class Wire(NamedTuple):
    """One connection or, without a projection, the bias of a unit of `layer`."""

    projection: str | None
    sender: int
    layer: str
    receiver: int


def weight_of(weights: Weights, wire: Wire) -> float:
    if wire.projection is None:
        return float(weights.biases(wire.layer)[wire.receiver])
    return float(weights.values[weights.place(wire.projection, wire.sender, wire.receiver)])


@dataclass(frozen=True, eq=False)
class Picture:
    frame: Frame
    shown: UnitValues
    weights: Weights
    clamps: Mapping[str, Clamp] = field(default_factory=dict)
    selection: Selection | None = None
    earlier: Weights | None = None
    """The weights before their latest change."""
    flash: float = 0.0
    """How much of that change's flash is left, from 1 to 0."""
    inhibitory: Collection[str] = ()
    """The projections that inhibit their receivers, though their weights are positive."""
    silent: Collection[str] = ()
    """The projections that are scaled to 0, and so carry nothing."""

    def values(self, layer: str) -> Floats:
        return self.shown.values[self.frame.layout.spans[layer]]

    def lesioned(self, layer: str) -> Flags:
        """The units that are silenced, or that are quiet with all their inputs cut."""
        silenced = self.frame.lesioned[self.frame.layout.spans[layer]]
        if self.clamps.get(layer) or self.weights.values.size > MOST_SEARCHED:
            return silenced
        return silenced | (self.weights.cut_off(layer) & (abs(self.frame.values(layer)) < QUIET))

    def active(self, layer: str) -> str:
        """The names of the layer's units that are on."""
        names = [] if self.shown.name in WEIGHTS else self.frame.layout.layers[layer].units
        return ", ".join(active_names(names, self.values(layer)))


class Scene(Placement):
    """A network fitted into an area, in one look."""

    routes: list[Route]

    def __init__(self, layout: Layout, area: QRectF, theme: Theme) -> None:
        super().__init__(layout, area, theme.font())
        self.theme, self.routes = theme, []

    def has_loops(self) -> bool:
        return any(each.sender == each.receiver for each in self.layout.projections.values())

    def draw(self, painter: QPainter, picture: Picture) -> None:
        raise NotImplementedError

    def center(self, layer: str, unit: int) -> QPointF:
        """The middle of a unit, as it was last drawn."""
        return self.places[layer].grid.cell(unit).center()

    def mark(self, painter: QPainter, layer: str, unit: int, color: QColor) -> None:
        """Outline one unit."""
        raise NotImplementedError

    def wire_at(self, point: QPointF) -> Wire | None:
        return None

    def mark_wire(self, painter: QPainter, wire: Wire) -> None:
        """Make one connection stand out."""
