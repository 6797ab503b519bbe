"""What the pointer can do to a network: lesion it, paint its inputs, and set a weight."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu

from plusphase.arrays import Floats
from plusphase.environments.events import Events
from plusphase.network.frame import Frame
from plusphase.network.unit_names import unit_name
from plusphase.simulation.simulation import Simulation
from plusphase_app.session.session import Session
from plusphase_app.views.network.guess import pattern_of
from plusphase_app.views.network.scene import Wire, weight_of
from plusphase_app.widgets.labels import menu_text

PERCENTS = (10, 25, 50, 75, 100)
DRAG_PIXELS = 100
"""A drag this long changes a weight by 1, or by its own size, or by half its range."""


def lesion_share(session: Session, part: str, percent: float) -> None:
    session.change(f"Lesion {percent:g}% of {part}", lambda sim: sim.lesion(part, percent / 100))


def fill_lesion_menu(menu: QMenu, session: Session, unit: tuple[str, int] | None) -> None:
    snapshot = session.snapshot
    if unit is not None:
        layer, number = unit
        text = f"Lesion {unit_name(snapshot.layout, layer, number)}"
        lesion = partial(session.change, text, lambda sim: sim.lesion_units(layer, [number]))
        menu.addAction(menu_text(text), lesion)
    for title, parts in (
        ("Lesion a layer's units", snapshot.layout.layers),
        ("Cut a projection's connections", snapshot.layout.projections),
    ):
        kinds = menu.addMenu(title)
        kinds.setEnabled(bool(parts))
        for part in parts:
            shares = kinds.addMenu(menu_text(part))
            for percent in PERCENTS:
                shares.addAction(f"{percent}%", partial(lesion_share, session, part, percent))
    restore = menu.addAction(
        "Restore all", lambda: session.change("Restore", lambda sim: sim.restore())
    )
    restore.setEnabled(snapshot.weights.lesioned)


class Brush:
    """A stroke starts from the inputs on show, and sets units to the opposite of its first."""

    def __init__(self, session: Session, shown: Callable[[], Frame]) -> None:
        self._session, self._shown = session, shown
        self._patterns: dict[str, Floats] = {}
        self._value = 1.0

    def begin(self, layer: str, unit: int) -> None:
        self._read()
        pattern = self._patterns[layer]
        # Patterns of −1 and 1 stay so.
        self._value = min(float(pattern.min()), 0) if pattern[unit] >= 0.5 else 1
        self.paint(layer, unit)

    def paint(self, layer: str, unit: int) -> None:
        pattern = self._patterns.get(layer)
        if pattern is not None and unit < len(pattern) and pattern[unit] != self._value:
            pattern[unit] = self._value
            self._show()

    def clear(self) -> None:
        self._read()
        for pattern in self._patterns.values():
            pattern[:] = 0
        self._show()

    def _read(self) -> None:
        frame = self._shown()
        seen = {name: frame.values(name).copy() for name in frame.layout.named("input")}
        fits = {n: len(p) for n, p in seen.items()} == {
            n: len(p) for n, p in self._patterns.items()
        }
        # The frame lags behind quick clicks.
        if not (fits and self._session.playback.testing):
            self._patterns = seen

    def _show(self) -> None:
        patterns = {name: pattern.copy() for name, pattern in self._patterns.items()}
        self._session.show(
            lambda sim: sim.trace(Events.of(sim.layout, ["painted"], patterns), 0), animate=False
        )


class WireDrag:
    """Up raises the weight. The whole drag is one step for Undo."""

    def __init__(self, session: Session, wire: Wire, frame: Frame) -> None:
        self._session, self._wire = session, wire
        self._start = weight_of(session.snapshot.weights, wire)
        low, high = frame.weight_limits if wire.projection else (-np.inf, np.inf)
        self._span = (high - low) / 2 if np.isfinite(high - low) else max(abs(self._start), 1)
        self._stale = frame if session.snapshot.frame.event else None

    def move(self, pixels: float) -> None:
        session, wire = self._session, self._wire
        wanted = round(self._start + self._span * pixels / DRAG_PIXELS, 2)

        def edit(sim: Simulation) -> None:
            if wire.projection is None:
                sim.set_bias(wire.layer, wire.receiver, wanted)
            else:
                low, high = sim.network.limits_of(wire.projection)
                value = min(max(wanted, low), high)
                sim.set_weight(wire.projection, wire.sender, wire.receiver, value)

        session.change("Set a weight" if wire.projection else "Set a bias", edit, merge=wire)
        frame, self._stale = self._stale, None
        if frame and session.snapshot.showing != "test" and not session.running:
            self._test_again(frame)

    def _test_again(self, frame: Frame) -> None:
        """Show the event as a test, which the session repeats after each change."""
        patterns = {name: pattern_of(frame, name) for name in frame.given}
        self._session.show(
            lambda sim: sim.trace(Events.of(sim.layout, [frame.event], patterns), 0), animate=False
        )
