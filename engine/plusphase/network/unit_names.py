"""What units are called: by the names that their layer gives them, or else by number."""

from plusphase.network.layout import Layout
from plusphase.project.structure import Layer


def unit_names(layer: Layer) -> list[str]:
    return layer.units or [str(unit) for unit in range(layer.count)]


def unit_name(layout: Layout, layer: str, unit: int) -> str:
    """A unit's name with its layer's in front, as in "Hidden 3"."""
    names = layout.layers[layer].units
    return f"{layer} {names[unit] if names else unit}"
