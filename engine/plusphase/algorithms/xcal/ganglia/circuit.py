"""Finds which layers play which part, checks that they fit, and builds their arrays."""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn, get_args

import numpy as np

from plusphase.algorithms.xcal.ganglia.params import ACTING, HOLDING, PREDICTING, Part, candidates
from plusphase.algorithms.xcal.ganglia.state import PART, TAUGHT, Ganglia
from plusphase.algorithms.xcal.params import XcalLayer, XcalProjection
from plusphase.arrays import Floats, Ints, records
from plusphase.errors import PlusphaseError, choose
from plusphase.network.layout import Layout
from plusphase.network.variables import Variable
from plusphase.network.weights import Weights

SIGNALS = ("reward", "dopamine", "acetylcholine", *PREDICTING)
ROLES = {"reward": ("input",), "dopamine": ("input", "hidden")}
"""The other parts are for hidden layers."""
UNCLIPPED = 1e30
USUAL_HOLD = {"memory": 50, "release": 1}
UNIT_ARRAYS = ("gate", "age", "before", "salient", "trace")
VARIABLES = {
    "dopamine": Variable("Dopamine as it reaches the unit.", -1, 1, of_outcome=True),
    "gate": Variable("How far the unit's gate opened in this trial."),
    "held": Variable("The input from the pattern that a gate has loaded."),
    "trace": Variable("The traces on which dopamine will act, summed.", -1, 1, of_outcome=True),
}


class Circuit:
    """The layers with an `acts_as`. It is false if there are none."""

    def __init__(self, layout: Layout, layers: Mapping[str, XcalLayer]) -> None:
        self._layout, self._layers = layout, layers
        self._kinds = {name: own.acts_as for name, own in layers.items()}
        self._heard = {name: self._sources(name) for name in layers}

    def __bool__(self) -> bool:
        return set(self._kinds.values()) != {"neurons"}

    def _named(self, *kinds: str) -> list[str]:
        return [name for name, kind in self._kinds.items() if kind in kinds]

    def _refuse(self, name: str, key: str, cause: str) -> NoReturn:
        raise PlusphaseError(f"xcal.layers.{name}.{key}: {cause}")

    def _is_computed(self, name: str) -> bool:
        return self._kinds[name] in SIGNALS and self._layout.layers[name].role == "hidden"

    def _sources(self, name: str) -> dict[str, str | None]:
        """The layers that one listens to, by their keys in its record."""
        kind, own, layers = self._kinds[name], self._layers[name], self._layout.layers
        if kind == "neurons":
            return {}
        if layers[name].role not in (roles := ROLES.get(kind, ("hidden",))):
            self._refuse(name, "acts_as", f'for {kind}, give {name} the role "{roles[0]}".')
        if kind in SIGNALS and layers[name].count != 1:
            self._refuse(name, "acts_as", f"{kind} is one unit, not {layers[name].count}.")
        heard: dict[str, str | None] = {}
        if kind == "reward" and own.answer_from:
            heard["answer"] = answer = choose("layer", own.answer_from, layers)
            if layers[answer].role != "target":
                self._refuse(name, "answer_from", f"{answer} is no target, so no answer is right.")
        if kind in ("dopamine", "acetylcholine") and self._is_computed(name):
            heard["reward"] = self._find(name, "reward", needed=True)
            heard["prediction"] = self._find(name, "prediction", "value")
        if kind in PREDICTING + ACTING:
            heard["dopamine"] = self._find(name, "dopamine", needed=True)
        if kind in PREDICTING and own.prediction_min > own.prediction_max:
            self._refuse(name, "prediction_min", "it should not be above prediction_max.")
        if kind in ACTING:
            heard["acetylcholine"] = self._find(name, "acetylcholine")
        if kind in ACTING + HOLDING:
            heard["gate"] = self._find(name, "gate", needed=kind in HOLDING)
        if kind in HOLDING:
            heard["loads"] = source = choose("layer", own.loads or name, layers)
            shapes = {(layers[each].size, layers[each].pools) for each in (name, source)}
            if source == name or len(shapes) > 1:
                self._refuse(name, "loads", f"name another layer with {name}'s size and pools.")
        if kind == "gate":
            senders = (self._layout.projections[p].sender for p in self._layout.incoming(name))
            if "go" not in map(self._kinds.get, senders):
                self._refuse(name, "acts_as", "a gate needs a projection from a go layer.")
            heard["gate"] = name
        return heard

    def _find(self, name: str, *kinds: str, needed: bool = False) -> str | None:
        """The layer that a `_from` key names, or else the only one of these kinds."""
        key, what = f"{kinds[0]}_from", " or ".join(kinds)
        found = [choose("layer", n, self._kinds) for n in candidates(self._layers, name, *kinds)]
        if found and self._kinds[found[0]] not in kinds:
            self._refuse(name, key, f"{found[0]} does not act as {what}.")
        if len(found) > 1:
            self._refuse(name, key, f"choose one of {', '.join(found)}.")
        if needed and not found:
            self._refuse(name, "acts_as", f"first make a layer that acts as {what}.")
        return found[0] if found else None

    def _into(self, projection: str) -> Part:
        return self._kinds[self._layout.projections[projection].receiver]

    def is_unbounded(self, projection: str) -> bool:
        return self._into(projection) in PREDICTING

    def is_taught(self, projection: str) -> bool:
        return self._into(projection) in PREDICTING + ACTING

    def settings(self, projection: str, own: XcalProjection) -> XcalProjection:
        """Dopamine's rules do without contrast enhancement and momentum."""
        plain = {"wt_gain": 1, "wt_offset": 1, "momentum": False}
        return own.model_copy(update=plain) if self.is_taught(projection) else own

    def layer_constants(self, name: str) -> dict[str, Any]:
        """What a part changes in its layer's usual record."""
        kind = self._kinds[name]
        if kind in HOLDING:
            return {"soft_gain": self._layers[name].hold_gain, "soft_rest": 1}
        if kind in SIGNALS:
            return {"clamp_min": -UNCLIPPED, "clamp_max": UNCLIPPED}
        return {"by_unit": True} if kind in ACTING else {}

    def strength(self, projection: str, own: XcalProjection) -> float:
        """The factor on a projection. At a gate, whatever is not Go counts against it."""
        ends = self._layout.projections[projection]
        if self._into(projection) != "gate" or own.inhibitory:
            return 1
        gate = self._layers[ends.receiver]
        sign = 1 if self._kinds[ends.sender] == "go" else -gate.nogo_weight
        return (gate.gate_gain + gate.nogo_weight) * sign

    def _index(self, name: str | None) -> int:
        return -1 if name is None else self._layout.index(name)

    def arrays(
        self,
        weights: Weights,
        links: Mapping[str, XcalProjection],
        unit_array: Callable[[str], Floats],
    ) -> Ganglia:
        taught = [
            vars(own) | {"number": number}
            for number, (name, own) in enumerate(links.items())
            if self.is_taught(name)
        ]
        return Ganglia(
            records(PART, [self._part(name) for name in self._layers]),
            records(TAUGHT, taught),
            self._gates(),
            traces=weights.plane("traces", weights.values),
            pending=weights.plane("pending", weights.values),
            dopamine_layer=self._index(next(iter(self._named("dopamine")), None)),
            reward_layer=self._index(next(iter(self._named("reward")), None)),
            **{name: unit_array(name) for name in UNIT_ARRAYS},
        )

    def _part(self, name: str) -> dict[str, Any]:
        own, kind = self._layers[name], self._kinds[name]
        keys = ("answer", "reward", "prediction", "dopamine", "acetylcholine", "loads")
        trials = own.hold_trials or USUAL_HOLD.get(kind, 0)
        return vars(own) | {
            "kind": get_args(Part).index(kind),
            "computed": self._is_computed(name),
            "most_age": trials * (2 if kind == "memory" else 1),
            **{key: self._index(self._heard[name].get(key)) for key in keys},
        }

    def _gates(self) -> Ints:
        layout, gate_of = self._layout, np.full(self._layout.width, -1)
        for name, heard in self._heard.items():
            if gate := heard.get("gate"):
                places, first = layout.places(gate), self._layers[name].first_gate
                pools, size = layout.layers[name].pool_units.shape
                if gate == name:
                    gate_of[places] = places
                elif first + pools <= len(places):
                    gate_of[layout.spans[name]] = places[first : first + pools].repeat(size)
                else:
                    cause = f"its pools need {first + pools} gates, but {gate} has {len(places)}."
                    self._refuse(name, "first_gate", cause)
        return gate_of

    def add_values(self, values: dict[str, Floats]) -> None:
        """Fill in the variables that the kernel does not keep."""
        spans = self._layout.spans
        for name in self._named("dopamine", *PREDICTING, *ACTING):
            own, source = self._layers[name], self._heard[name].get("dopamine") or name
            level = values["act"][spans[source].start]
            gain = own.burst_gain if level > 0 else own.dip_gain
            values["dopamine"][spans[name]] = level * (gain if own.acts_as in ACTING else 1)
        for name in self._named(*HOLDING):
            values["held"][spans[name]] = self._layers[name].hold_gain * values["ext"][spans[name]]
            values["ext"][spans[name]] = 0
