"""Receptive fields: starting weights that are a shape on the sending sheet.

With u along the preferred direction, v across it, r² = u² + v² and σ the field's size:

    on_centre   exp(−r²/2σ²) − ¼·exp(−r²/8σ²), a difference of Gaussians
    off_centre  the same with the sign turned
    oriented    (1 − v²/σ²)·exp(−v²/2σ² − u²/12σ²), a stripe between two inhibitory flanks

A unit's excitatory weights are then scaled to sum to 1, and its inhibitory ones to −inhibition.
"""

from typing import Literal

import numpy as np

from plusphase.arrays import Doubles, Floats
from plusphase.elementary import exp
from plusphase.environments.stimuli import offsets
from plusphase.project.params import Params, param


class Field(Params):
    field: Literal["random", "on_centre", "off_centre", "oriented"] = param(
        "random",
        "The shape of the starting weights. Centre-surround units tile the sending sheet; "
        "oriented ones lie at its middle, and share out the angles from 0° to 180°.",
        rebuilds=True,
    )
    field_size: float = param(1.5, "A field's σ, in sending units.", 0.5, 100, rebuilds=True)
    inhibition: float = param(
        1.0, "A field's inhibition over its excitation; at 1 they cancel.", 0, 2, rebuilds=True
    )


def field_weights(field: Field, senders: tuple[int, int], receivers: tuple[int, int]) -> Floats:
    """[receiver, sender], for sheets of these sizes."""
    count = receivers[0] * receivers[1]
    centres = zip(*offsets(receivers), strict=True)
    weights = np.empty((count, senders[0] * senders[1]), np.float32)
    for unit, (x, y) in enumerate(centres):
        if field.field == "oriented":
            u, v = np.divide(offsets(senders, angle=180 * unit / count), field.field_size)
            shape = (1 - v**2) * exp(-(v**2) / 2 - u**2 / 12)
        else:
            centre = x * senders[0] / receivers[0], y * senders[1] / receivers[1]
            u, v = np.divide(offsets(senders, centre), field.field_size)
            squared = u**2 + v**2
            shape = exp(-squared / 2) - exp(-squared / 8) / 4
            shape *= 1 if field.field == "on_centre" else -1
        weights[unit] = _positive_share(shape) - field.inhibition * _positive_share(-shape)
    return weights


def _positive_share(shape: Doubles) -> Doubles:
    part: Doubles = shape.clip(0)
    return part / max(float(part.sum()), 1e-30)
