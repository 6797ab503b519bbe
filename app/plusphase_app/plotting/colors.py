"""The colour and marker of a choice's option, which follow from its name."""

import zlib
from collections.abc import Iterable
from dataclasses import replace

from plusphase_app.theme import Series, Theme

COLORS = ("blue", "red", "green", "purple", "orange", "cyan", "black", "grey")
HUES = 6
ALIKE = {0: 5, 5: 0}
"""Blue and cyan are hard to tell apart, so they meet only when the other hues are taken."""
USUAL = {
    "blue": ("PURE_ERR", "CHL", "DELTA", "ERR", "ERROR_DRIVEN"),
    "red": ("PURE_HEBB", "HEBB", "HEBBIAN"),
    "green": ("BACKPROP",),
    "purple": ("HEBB_AND_ERR", "GENEREC"),
    "orange": ("MIDPOINT", "MARKOV", "MODERN"),
    "grey": ("NONE", "OFF"),
}
"""The field's learning rules meet in many combinations, so their colours are not left to chance."""


def option_series(options: Iterable[str], theme: Theme) -> dict[str, Series]:
    """A look for each option of one choice. Where two names want one colour, the first keeps it."""
    usual = {name: COLORS.index(color) for color, names in USUAL.items() for name in names}
    places: dict[str, int] = {}
    for name in sorted(options, key=lambda name: name.upper() not in usual):
        wanted = usual.get(name.upper(), zlib.crc32(name.upper().encode()) % HUES)
        order = [wanted, *((wanted + step) % HUES for step in range(HUES)), *range(len(places) + 1)]
        free = [place for place in order if place not in places.values()]
        distinct = (
            place for place in free if place < HUES and ALIKE.get(place) not in places.values()
        )
        places[name] = free[0] if wanted >= HUES else next(distinct, free[0])
    return {
        name: replace(theme.series(place, COLORS[place % len(COLORS)]), dash=())
        for name, place in places.items()
    }
