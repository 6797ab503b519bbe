"""Converting the Leabra of emergent 6 and 7, whose XCAL works on means over part of a trial."""

from plusphase.formats.emergent import known
from plusphase.formats.emergent.classic_leabra import (
    LAYER_TYPES,
    check_phases,
    kwta_layer,
    kwta_projection,
)
from plusphase.formats.emergent.conversion import Conversion, ImportedLayer, ImportedProjection
from plusphase.formats.emergent.parameters import algorithm_table, audit_spec
from plusphase.formats.emergent.specs import InheritedSpec
from plusphase.project.nested import Tables

TRIAL = {
    "minus_cycles": ("ct_time.minus", 50),
    "plus_cycles": ("ct_time.plus", 20),
    "idle_epochs": ("ct_time.n_avg_only_epcs", 0),
    "avg_m_from": ("ct_sravg.start", 30),
    "avg_s_from": ("ct_sravg.plus_s_st", 19),
    "wave_from": ("ct_sin_i.start", 30),
    "wave_cycles": ("ct_sin_i.duration", 20),
    "wave_low": ("ct_sin_i.burst_i", 0),
    "wave_high": ("ct_sin_i.trough_i", 0),
}
FFFB = {
    "layer_inhibition": ("inhib.gi", 1.5),
    "ff_gain": ("inhib.ff", 1),
    "ff_offset": ("inhib.ff0", 0.1),
    "fb_gain": ("inhib.fb", 0.5),
    "fb_rate": ("inhib.dt", 0.7),
}
AVERAGES = {"avg_l_rise": ("act_avg.l_up_dt", 0.6), "avg_l_fall": ("act_avg.l_dn_dt", 0.05)}
XCAL = {
    "hebb": ("xcal.thr_l_mix", 0.01),
    "avg_m_share": ("xcal.m_mix", 0.1),
    "reversal": ("xcal.d_rev", 0.1),
    "least_product": ("xcal.d_thr", 0.0001),
}


def ct_tables(conversion: Conversion) -> Tables:
    network = conversion.settings(conversion.network)
    check_phases(conversion)
    network.covered("learn_rule")  # by which this algorithm was chosen
    own: Tables = network.numbers(TRIAL)
    own["consolidate_every"] = conversion.schedule.consolidate_every
    layers = {each.name: _layer(conversion, each) for each in conversion.layers}
    projections = {
        each.name: _projection(conversion, each, layers) for each in conversion.projections
    }
    if (own["wave_low"] or own["wave_high"]) and any("pool_k" in each for each in layers.values()):
        conversion.report("The wave of inhibition, ct_sin_i, does not reach unit groups.")
    shares = {each.pop("stable_share") for each in projections.values()}
    if len(shares) > 1:
        conversion.report("The projections' stable_pct differed; all use the smallest.")
    own["stable_share"] = min(shares, default=0)
    return algorithm_table(conversion, "ctleabra", own, layers, projections)


def _layer(conversion: Conversion, layer: ImportedLayer) -> Tables:
    spec, units = conversion.spec(layer.node, "spec"), conversion.spec(layer.node, "unit_spec")
    values = kwta_layer(conversion, layer, spec, units, "FF_FB_INHIB")
    if spec.peek("inhib.type") == "FF_FB_INHIB":
        values |= {"kwta": "none", "pt": 0.0} | spec.numbers(FFFB)
        if "pool_k" in values and layer.role != "input":
            conversion.lack("the FFFB inhibition of emergent 7 within unit groups")
    if not units.peek("act_avg.l_up_dt"):
        conversion.lack("the first forms of XCAL, in emergent 4 and 5")
    values |= units.numbers(AVERAGES) | {"cos_rate": spec.number("cos_diff_lrate.avg_dt", 0.01)}
    values["avg_l_adds"] = units.flag("act_avg.l_up_add")
    values["avg_l_falls_by_k"] = units.flag("act_avg.l_dn_pct")
    audit_spec(conversion, spec, layer.name, known.CT_LAYERS, *LAYER_TYPES)
    audit_spec(conversion, units, layer.name, known.CT_UNITS, "LeabraUnitSpec")
    return values


def _projection(conversion: Conversion, projection: ImportedProjection, layers: Tables) -> Tables:
    spec = conversion.spec(projection.node, "con_spec")
    values = kwta_projection(conversion, projection, spec, layers) | spec.numbers(XCAL)
    of_sender = conversion.spec(projection.sender.node, "unit_spec")
    values["least_sender"] = max(of_sender.number("opt_thresh.xcal_lrn", 0.01), 0)
    values["zero_sum"] = spec.flag("wt_sig.dwt_norm")
    values["stable_share"] = spec.number("stable_mix.stable_pct")
    if spec.expect("xcal.l_mix", "L_MIX", "X_COS_DIFF") and spec.peek("xcal.l_mix") == "X_COS_DIFF":
        values |= _by_error(conversion, conversion.spec(projection.receiver.node, "spec"))
        if projection.receiver.node.text("layer_type") != "HIDDEN":
            values["hebb"] = 0.0
    audit_spec(conversion, spec, projection.name, known.CT_CONNECTIONS, "LeabraConSpec")
    return values


def _by_error(conversion: Conversion, receiver: InheritedSpec) -> Tables:
    """The original's mean cosine stays at 0 unless both the network and the layer work it out."""
    network = conversion.settings(conversion.network)
    measured = network.flag("cos_diff_on") or network.flag("cos_diff_auto")
    return {"hebb_by_error": measured and receiver.flag("cos_diff_lrate.on")}
