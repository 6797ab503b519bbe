"""What the network view colours its units by: a variable, or one unit's weights."""

from dataclasses import dataclass

import numpy as np

from plusphase.arrays import Floats
from plusphase.network.frame import Frame
from plusphase.network.weights import Weights
from plusphase_app.painting.colors import ColorScale
from plusphase_app.session.snapshot import Selection, Snapshot
from plusphase_app.views.network.guess import OF_THE_PLUS_PHASE

SIDE_BY_SIDE = "side by side"
WEIGHTS = {
    "r.wt": "The weights that the chosen unit receives.",
    "s.wt": "The weights that the chosen unit sends.",
    "r.dwt": "The last trial's change in the weights that the chosen unit receives.",
    "s.dwt": "The last trial's change in the weights that the chosen unit sends.",
}


@dataclass(frozen=True, eq=False)
class UnitValues:
    name: str
    values: Floats
    """A flat array in the layout's order, with NaN where there is nothing to show."""
    scale: ColorScale
    projections: tuple[str, ...] = ()
    hint: str = ""
    """Why there is nothing to show."""


def choices(frame: Frame) -> list[str]:
    return [*frame.variables, SIDE_BY_SIDE, *WEIGHTS]


def answer(snapshot: Snapshot, layer: str) -> Floats:
    """The layer's own output for the event, even after the target has been clamped on it."""
    frame = snapshot.frame
    settling = not frame.trial_is_over and frame.phase == snapshot.cycles[0].phase
    return frame.values(layer, "act" if settling or not frame.training else frame.side_by_side[0])


def active_names(names: list[str], values: Floats, most: int = 3) -> list[str]:
    """The named units that are on, or the most active few of them, in the layer's order."""
    if not names:
        return []
    on = (values >= 0.5).nonzero()[0]
    strongest = on[np.argsort(-values[on], kind="stable")][:most] if len(on) > most else on
    return [names[unit] for unit in sorted(strongest.tolist())] + ["…"] * (len(on) > most)


def unit_values(
    snapshot: Snapshot, frame: Frame, choice: str, selection: Selection | None
) -> list[UnitValues]:
    if choice in WEIGHTS:
        return [_weights(snapshot, choice, selection)]
    names = frame.side_by_side if choice == SIDE_BY_SIDE else (choice,)
    return [_variable(frame, name) for name in names]


def _variable(frame: Frame, name: str) -> UnitValues:
    usual, values = frame.variables[name], frame.units[name]
    scale = ColorScale.around(values, low=usual.low, high=usual.high)
    waiting = name in OF_THE_PLUS_PHASE and np.isnan(values).all()
    return UnitValues(name, values, scale, hint="No plus phase yet." * bool(waiting))


def _weights(snapshot: Snapshot, choice: str, selection: Selection | None) -> UnitValues:
    layout, receiving = snapshot.layout, choice.startswith("r.")
    nothing = np.full(layout.width, np.nan, np.float32)
    if selection is None or selection.unit is None or selection.layer not in layout.layers:
        return UnitValues(choice, nothing, ColorScale(), hint=f"Click a unit to see its {choice}.")
    layer, unit = selection.layer, selection.unit
    projections = tuple(layout.incoming(layer) if receiving else layout.outgoing(layer))
    if not projections:
        hint = f"{layer} {'receives' if receiving else 'sends'} no weights."
        return UnitValues(choice, nothing, ColorScale(), hint=hint)

    def read(weights: Weights) -> Floats:
        flat = nothing.copy()
        for name in projections:
            each = layout.projections[name]
            span = layout.spans[each.sender if receiving else each.receiver]
            own = (weights.receiving if receiving else weights.sending)(name, unit)
            # Two projections between one pair of layers add up.
            flat[span] = np.where(np.isnan(flat[span]), own, flat[span] + np.nan_to_num(own))
        return flat

    values = read(snapshot.weights)
    if not choice.endswith("dwt"):
        return UnitValues(choice, values, ColorScale.around(values), projections)
    if snapshot.weights_before is None:
        return UnitValues(
            choice, nothing, ColorScale(-1, 1), hint="Step a trial to see its change."
        )
    values -= read(snapshot.weights_before)
    return UnitValues(choice, values, ColorScale.around(values, -values), projections)
