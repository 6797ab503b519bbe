"""A plot as plain data. `PlotCanvas` shows it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from plusphase_app.plotting.axis import Axis
from plusphase_app.plotting.marks import Mark, Paper


class Heading(NamedTuple):
    title: str
    note: str = ""
    color: QColor | None = None


@dataclass(frozen=True, eq=False)
class Plot:
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    marks: Sequence[Mark] = ()
    """Drawn in order."""
    title: str = ""
    square: bool = False
    """A unit is as long across as it is up."""
    stacked: bool = False
    """It stays above the plots after it, however wide the room, to be read against them."""
    hint: str = ""
    """Written in the middle, as for a plot that has no data yet."""
    editable: bool = False
    """A drag on it changes what it shows, so panning takes Shift or the middle button."""
    grid: bool = True
    note: str = ""
    """Beside the title, in plainer letters: the slide's name, and how the curves were made."""
    optional: bool = False
    """As the last of several, it is left out where they would be too low to read."""
    headings: Sequence[Heading] = ()
    """Written in place of the title, where it would have to name several quantities."""


@dataclass(frozen=True, eq=False)
class Drawn:
    """The plots as last drawn, without their hidden marks, and where each part lies."""

    plots: Sequence[Plot] = ()
    papers: Sequence[Paper] = ()
    legend: dict[str, QRectF] = field(default_factory=dict)
