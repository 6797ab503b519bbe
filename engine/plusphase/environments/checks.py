"""Checks that a network suits an environment that generates its events."""

from plusphase.environments.events import Scene
from plusphase.errors import PlusphaseError
from plusphase.project.spec import Role

MOST_VALUES = 50_000_000
"""An epoch's events times the units that they give patterns for."""


def only_layer(scene: Scene, role: Role) -> tuple[str, int]:
    """The name and the number of units of the one layer that has a role."""
    names = scene.layout.named(role)
    if len(names) != 1:
        raise PlusphaseError(f'this needs one layer with role "{role}", not {len(names)}.')
    return names[0], scene.layout.layers[names[0]].count


def check_size(scene: Scene, events: int) -> None:
    if (values := events * scene.layout.pattern_width) > MOST_VALUES:
        raise PlusphaseError(
            f"{events:,} events take {values:,} values, over the limit of {MOST_VALUES:,}."
        )
