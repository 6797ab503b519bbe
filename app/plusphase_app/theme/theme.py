"""Colours and sizes, for light or dark, desk or projector, at any zoom."""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtGui import QColor, QFont, QFontDatabase

Pixels = NDArray[np.uint8]

# Light, then dark. The hues follow Okabe and Ito's set, which colour-blind viewers can tell apart.
SERIES = {
    "blue": ("#0b6bcb", "#62b0ff"),
    "red": ("#d1410c", "#ff8052"),
    "green": ("#008a66", "#35cfa3"),
    "purple": ("#b0488f", "#e696cb"),
    "orange": ("#c98500", "#f5b83d"),
    "cyan": ("#2f9fd0", "#9fe0f5"),
    "black": ("#1a2130", "#eef1f6"),
    "grey": ("#737d8d", "#98a2b3"),
}
ALIASES = {"white": "black", "gray": "grey", "yellow": "orange", "magenta": "purple"}
DASHES: tuple[tuple[float, ...], ...] = ((), (4, 2), (1, 1.5), (5, 1.5, 1, 1.5), (8, 3))
MARKERS = ("o", "s", "t1", "d", "t", "star", "p", "x")

# From zero outwards. Lightness changes steadily, so size reads without hue.
POSITIVE = (
    ("#eef1f5", "#fddf9e", "#fbb042", "#f3761a", "#d6380a"),
    ("#29313f", "#74402a", "#bd621f", "#ee9a2c", "#ffd257"),
)
NEGATIVE = (
    ("#eef1f5", "#b0d4f1", "#66adec", "#2b7cdb", "#164fb5"),
    ("#29313f", "#22466f", "#2565ab", "#3589e0", "#62b0ff"),
)


@dataclass(frozen=True)
class Series:
    """How one curve or class differs from the others."""

    color: QColor
    dash: tuple[float, ...]
    """For `QPen.setDashPattern`; empty for a solid line."""
    marker: str
    """A key of `painting.strokes.MARKERS`."""


class ColorRole:
    """A colour in the light and dark themes and, if they differ, on a projector."""

    def __init__(self, light: str, dark: str, *projected: str) -> None:
        self._colors = [QColor(each).rgb() for each in (light, dark, *(projected or (light, dark)))]

    def __get__(self, theme: "Theme", owner: Any = None) -> QColor:
        return QColor.fromRgba(self._colors[theme.dark + 2 * theme.projector] if theme else 0)


@dataclass(frozen=True)
class Theme:
    """Each colour role gives a new QColor. Sizes are in pixels, with the zoom applied."""

    dark: bool = False
    projector: bool = False
    scale: float = 1.0

    background = ColorRole("#e9edf3", "#10141b", "#dfe4ec", "#000000")
    """The window, between the panes."""
    surface = ColorRole("#ffffff", "#1a202a", "#ffffff", "#11151c")
    """What views are drawn on."""
    raised = ColorRole("#f2f5f9", "#252d3a")
    """Buttons, table headers and cards on the surface."""
    text = ColorRole("#1a2130", "#e8ecf3", "#000000", "#ffffff")
    muted = ColorRole("#5b6678", "#9ba6b8", "#333c4b", "#ccd4e0")
    """Secondary text, axes and arrows."""
    border = ColorRole("#cdd4df", "#394456", "#8d98a9", "#66738a")
    grid = ColorRole("#e7ebf1", "#28303d", "#d5dbe4", "#303a4a")
    accent = ColorRole("#1f5fd6", "#6ea8ff", "#124bb8", "#85b7ff")
    on_accent = ColorRole("#ffffff", "#0b1220")
    tint = ColorRole("#e2ecfd", "#22344f")
    """A faint accent, behind what is chosen."""
    selection = ColorRole("#00996f", "#3fe0b0")
    """The outline of a selected unit, which stands out from both colour maps."""
    good = ColorRole("#007d5c", "#35cfa3")
    bad = ColorRole("#c4320a", "#ff8a66")
    warning = ColorRole("#9a6400", "#f5b83d")

    @property
    def font_px(self) -> int:
        return round((20 if self.projector else 13) * self.scale)

    @property
    def small_px(self) -> int:
        """The smallest text allowed, for ticks and captions. On a projector it is no smaller."""
        return self.font_px if self.projector else round(12 * self.scale)

    @property
    def line_width(self) -> float:
        """The width of curves. Outlines and axes take about half."""
        return (4 if self.projector else 2) * self.scale

    @property
    def spacing(self) -> int:
        return round(8 * self.scale)

    def font(self, size: float = 1.0, bold: bool = False) -> QFont:
        """The application's font at `size` times the usual, and never under `small_px`."""
        return _font(max(round(self.font_px * size), self.small_px), bold).__copy__()

    def color(self, name: str) -> QColor:
        """A project's colour name, made to suit this theme: "black" is light on dark."""
        name = ALIASES.get(name.casefold(), name.casefold())
        color = QColor(SERIES[name][self.dark] if name in SERIES else name)
        return color if color.isValid() else self.text

    def series(self, index: int, color: str = "") -> Series:
        """The look of the index-th series, in the project's own colour if it names one."""
        return Series(
            self.color(color or list(SERIES)[index % len(SERIES)]),
            DASHES[index % len(DASHES)],
            MARKERS[(index + index // len(SERIES)) % len(MARKERS)],
        )

    @cached_property
    def sequential(self) -> Pixels:
        """[256, RGBA], from nothing to most: the positive half of `diverging`."""
        return _ramp(POSITIVE[self.dark])

    @cached_property
    def diverging(self) -> Pixels:
        """[256, RGBA]: blue below zero, neutral in the middle, warm above."""
        return _ramp(NEGATIVE[self.dark][:0:-1] + POSITIVE[self.dark])

    def colorize(self, values: ArrayLike, low: float, high: float) -> Pixels:
        """RGBA for each value, and transparent for NaN.

        If `low` is negative the map is the diverging one, and zero is its neutral middle.
        """
        table = self.sequential
        if low < 0:
            table, high = self.diverging, max(-low, high)
            low = -high
        shares = (np.asarray(values, np.float32) - low) / ((high - low) or 1)
        missing = np.isnan(shares)
        steps = np.where(missing, 0, shares.clip(0, 1) * 255 + 0.5).astype(np.uint8)
        pixels: Pixels = table.take(steps, axis=0)
        pixels[missing] = 0
        return pixels


@cache
def _typeface() -> QFont:
    """Inter, which is shipped so that text takes the same room on every system."""
    for each in (files(__package__) / "fonts").iterdir():
        if each.name.endswith(".otf"):
            QFontDatabase.addApplicationFontFromData(each.read_bytes())
    font = QFont("Inter")
    # Full hinting would round each letter's width, and space words unevenly.
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    font.setFeature(QFont.Tag("calt"), 0)  # or a typed -> becomes an arrow, and 3x9 gets a ×
    return font


@cache
def _font(pixels: int, bold: bool) -> QFont:
    """A font to copy. Copies share what Qt has looked up, which a new font would not."""
    font = QFont(_typeface())
    font.setPixelSize(pixels)
    font.setBold(bold)
    return font


def _ramp(stops: tuple[str, ...]) -> Pixels:
    colors = np.array([QColor(stop).getRgb() for stop in stops])
    places = np.linspace(0, len(stops) - 1, 256)
    channels = [np.interp(places, np.arange(len(stops)), channel) for channel in colors.T]
    return np.stack(channels, axis=1).round().astype(np.uint8)
