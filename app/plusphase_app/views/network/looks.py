"""The three looks, and which of them suits a network."""

from typing import Literal

from plusphase.network.wiring import Wiring
from plusphase_app.views.network.geometry import axis_names

Look = Literal["auto", "wires", "sheets", "flat"]
LOOKS = {"auto": "Auto look", "wires": "Wires", "sheets": "Sheets", "flat": "Flat"}
FEW_CONNECTIONS, FEW_UNITS = 300, 20
"""Wires suit a network with no more connections, and no more units in any layer."""
MOST_WIRES = 2000
MOST_RISING_UNITS, MOST_SHEETS = 4000, 16


def possible_looks(wiring: Wiring) -> list[str]:
    units = sum(layer.count for layer in wiring.layout.layers.values())
    too_many = max(sum(wiring.counts.values()), 4 * units) > MOST_WIRES
    return [name for name in LOOKS if not (name == "wires" and too_many)]


def usual_look(wiring: Wiring) -> str:
    layers = wiring.layout.layers.values()
    counts = [layer.count for layer in layers]
    if len(counts) > MOST_SHEETS or sum(counts) > MOST_RISING_UNITS:
        return "flat"
    if sum(wiring.counts.values()) <= FEW_CONNECTIONS and max(counts) <= FEW_UNITS:
        return "wires"
    return "flat" if any(map(axis_names, layers)) else "sheets"
