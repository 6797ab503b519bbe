"""The three looks, and which of them suits a network."""

from typing import Literal

from plusphase.network.wiring import Wiring
from plusphase_app.views.network.geometry import axis_names

Look = Literal["auto", "wires", "sheets", "flat"]
LOOKS = {"auto": "Auto", "wires": "Wires", "sheets": "Sheets", "flat": "Flat"}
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
    small = max(counts) <= FEW_UNITS and (len(counts) <= 5 or sum(counts) <= FEW_UNITS)
    # Those within a layer are arcs, which take more room and more time.
    wires = (
        wiring.counts[name] * (2 if each.sender == each.receiver else 1)
        for name, each in wiring.layout.projections.items()
    )
    if small and sum(wires) <= FEW_CONNECTIONS:
        return "wires"
    # Only flat units have room for their names.
    named_rows = sum(bool(layer.units) and layer.size[1] == 1 for layer in layers)
    return "flat" if named_rows > 3 or any(map(axis_names, layers)) else "sheets"
