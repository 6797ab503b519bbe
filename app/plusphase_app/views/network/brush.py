"""Painting a pattern on the input layers, and showing the network's answer to it."""

from plusphase.arrays import Floats
from plusphase.environments.events import Events
from plusphase_app.session.session import Session

PAINTED = "painted"


class Brush:
    """A stroke starts from the inputs on show, and sets units to the opposite of its first."""

    def __init__(self, session: Session) -> None:
        self._session = session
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
        frame = self._session.snapshot.frame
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
            lambda sim: sim.trace(Events.of(sim.layout, [PAINTED], patterns), 0), animate=False
        )
