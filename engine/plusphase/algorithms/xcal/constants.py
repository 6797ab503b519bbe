"""The parameters of layers and projections, as the records that the kernel reads."""

from collections.abc import Mapping
from typing import Any, get_args

import numpy as np

from plusphase.algorithms.leabra.learning import whole_gain
from plusphase.algorithms.xcal.activation import rate_constants
from plusphase.algorithms.xcal.params import XcalLayer, XcalProjection
from plusphase.algorithms.xcal.state import NEVER
from plusphase.arrays import Floats
from plusphase.errors import PlusphaseError, choose
from plusphase.network.layout import Layout
from plusphase.network.wiring import Wiring
from plusphase.project.params import Params

Links = Mapping[str, XcalProjection]
USUAL_CPCA_HEBB = 0.001


def _code(own: Params, key: str) -> int:
    """The place of a parameter's value among its options."""
    return get_args(type(own).model_fields[key].annotation).index(getattr(own, key))


def layer_constants(layout: Layout, name: str, own: XcalLayer, links: Links) -> dict[str, Any]:
    rates = {key[:-3] + "dt": 1 / tau for key, tau in vars(own).items() if key.endswith("_tau")}
    inhibited = any(links[each].inhibitory for each in layout.incoming(name))
    by_unit = inhibited or own.pool_inhibition > 0 or own.self_inhibition > 0
    drive, span = own.threshold - own.e_excite, own.avg_l_gain - own.avg_l_min
    return (
        vars(own)
        | rates
        | rate_constants(own.gain, own.noise_width)
        | {
            "inhibited": inhibited,
            "by_unit": by_unit,
            "special": own.noise > 0 or own.adaptation or own.spiking,
            "offset": NEVER if own.offset is None else own.offset,
            "target_from": _twin(layout, name, "target_from", own.target_from, "target"),
            "noise_in": _code(own, "noise_in"),
            "uniform_noise": own.noise_shape == "uniform",
            "fixed_noise": own.noise_every == "trial",
            "threshold_per_g_i": own.g_inhibit * (own.e_inhibit - own.threshold) / drive,
            "threshold_per_g_k": own.g_adapt * (own.e_adapt - own.threshold) / drive,
            "threshold_of_leak": own.g_leak * (own.e_leak - own.threshold) / drive,
            "soft_gain": own.clamp_gain * (1 if own.clamp_share is None else own.clamp_share),
            "soft_rest": 1 - (own.clamp_share or 0),
            "least_interval": 1000 / own.max_rate,
            "hebb_per_avg_l": own.auto_hebb_max / span if span > 0 else 0,
        }
    )


def _twin(layout: Layout, name: str, key: str, source: str | None, role: str) -> int:
    """The index of the layer that gives this one its plus phase, or −1."""
    if source is None:
        return -1
    source = choose("layer", source, layout.layers)
    own, other = layout.layers[name], layout.layers[source]
    if own.role != role or (own.size, own.pools) != (other.size, other.pools):
        raise PlusphaseError(
            f"xcal.layers.{name}.{key}: {name} should be a {role} layer with the size and "
            f"pools of {source}."
        )
    return layout.index(source)


def context_constants(layout: Layout, name: str, own: XcalLayer) -> dict[str, Any]:
    if own.predicts == name:
        raise PlusphaseError(f"xcal.layers.{name}.predicts: a layer cannot predict itself.")
    return vars(own) | {"predicts": _twin(layout, name, "predicts", own.predicts, "hidden")}


def link_constants(
    wiring: Wiring, name: str, own: XcalProjection, layers: Mapping[str, XcalLayer]
) -> dict[str, Any]:
    layout, receiver = wiring.layout, wiring.layout.projections[name].receiver
    if own.delayed and (own.inhibitory or own.rule != "XCAL"):
        raise PlusphaseError(
            f'xcal.projections.{name}.delayed: it must be excitatory, with the rule "XCAL".'
        )
    taught = layout.layers[receiver].role == "target" or layers[receiver].predicts
    return vars(own) | {
        "rule": _code(own, "rule"),
        "auto_hebb": own.hebb is None,
        "hebb": USUAL_CPCA_HEBB if own.hebb is None else own.hebb,
        "balance": own.balance and (own.balance_targets or not taught),
        "rank": layout.incoming(receiver).index(name),
        "whole_gain": whole_gain(own.wt_gain),
        "slope_back": (own.reversal - 1) / own.reversal,
        "normalize_keep": 1 - 1 / own.normalize_tau,
        "momentum_keep": 1 - 1 / own.momentum_tau,
        "fan_in": max(wiring.counts[name] / layout.layers[receiver].count, 1),
    }


def strengths(layout: Layout, links: Links) -> Floats:
    """[training or test, quarter, link]. Excitation and inhibition each share out their own rel."""
    rels = {n: _by_quarter(own.rel, own.test_rel, own.rel_by_quarter) for n, own in links.items()}
    table = np.zeros((2, 4, len(links)), np.float32)
    for number, (name, own) in enumerate(links.items()):
        rivals = layout.incoming(layout.projections[name].receiver)
        whole = sum(rels[each] for each in rivals if links[each].inhibitory == own.inhibitory)
        share = rels[name] / np.where(whole, whole, 1)
        table[..., number] = _by_quarter(own.abs, own.test_abs, own.abs_by_quarter) * share
    return table


def _by_quarter(usual: float, in_tests: float | None, factors: list[float]) -> Any:
    return np.outer([usual, usual if in_tests is None else in_tests], factors)
