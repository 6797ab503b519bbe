"""Events written out in the project file."""

import re

import numpy as np

from plusphase.arrays import Floats
from plusphase.environments.events import Events, Scene, Source
from plusphase.errors import PlusphaseError, choose
from plusphase.network.layout import PATTERNED
from plusphase.project.params import param
from plusphase.project.plugins import Environment
from plusphase.project.structure import Layer

Written = list[float] | str


def read_pattern(written: Written, layer: Layer) -> Floats:
    """A pattern from a value per unit, a digit 0 or 1 per unit, or the names of the units on."""
    if isinstance(written, str) and written not in layer.units:
        if re.fullmatch(r"[01\s]+", written):
            written = [float(digit) for digit in written if not digit.isspace()]
        else:
            on = {choose("unit", name, layer.units) for name in written.split()}
            written = [float(unit in on) for unit in layer.units] or [0.0] * layer.count
    elif isinstance(written, str):
        written = [float(unit == written) for unit in layer.units]
    if len(written) != layer.count:
        raise PlusphaseError(f"{len(written)} values are given for {layer.count} units.")
    return np.array(written, np.float32)


class Patterns(Environment):
    """A few named events, each with a pattern for the same layers."""

    events: dict[str, dict[str, Written]] = param(
        ...,
        'Each event\'s patterns by layer: [0, 0.5, 1], "0110" or the names of the units on. '
        "Text under a key that is no layer's name is a label.",
    )

    def source(self, scene: Scene) -> Source:
        layers = {name: scene.layout.layers[name] for name in scene.layout.named(*PATTERNED)}
        keys = dict.fromkeys(key for event in self.events.values() for key in event)
        patterns: dict[str, list[Floats]] = {key: [] for key in keys if key in layers}
        labels: dict[str, list[str]] = {key: [] for key in keys if key not in layers}
        for name, event in self.events.items():
            for key in keys:
                with scene.project.blamed(f"events.{name}.{key}"):
                    if key not in event:
                        raise PlusphaseError("other events have this key, but this one has not.")
                    if key in labels and isinstance(label := event[key], str):
                        labels[key].append(label)
                    else:
                        layer = choose("input, target or display layer", key, layers)
                        patterns.setdefault(layer, []).append(
                            read_pattern(event[key], layers[layer])
                        )
        events = Events.of(scene.layout, list(self.events), patterns, labels)
        return lambda epoch, rng: events
