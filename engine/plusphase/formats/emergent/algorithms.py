"""Telling which algorithm an imported project uses."""

import re

from plusphase.formats.emergent.backprop import backprop_tables
from plusphase.formats.emergent.classic_leabra import classic_tables
from plusphase.formats.emergent.constraint import UNITS, constraint_tables
from plusphase.formats.emergent.conversion import Conversion
from plusphase.formats.emergent.ct_leabra import ct_tables
from plusphase.formats.emergent.modern_leabra import modern_tables
from plusphase.formats.emergent.self_organizing import self_organizing_tables
from plusphase.project.nested import Tables


def algorithm_tables(conversion: Conversion) -> Tables:
    """The `algorithm` that is nearest to the original's, and its table."""
    layers = conversion.layers
    units = [conversion.spec(each.node, "unit_spec") for each in layers]
    kinds = [each.type for each in units]
    if any(each.peek("act.thr") for each in units) or any("Leabra" in each for each in kinds):
        specs = [conversion.spec(each.node, "spec") for each in layers]
        modern = any(each.peek("lay_inhib.gi") or each.peek("avg_act.fixed") for each in specs)
        if modern:
            return modern_tables(conversion)
        between = conversion.network.text("learn_rule") == "CTLEABRA_XCAL"
        return ct_tables(conversion) if between else classic_tables(conversion)
    if any("Bp" in each for each in kinds):
        return backprop_tables(conversion)
    if any(each in UNITS for each in kinds):
        return constraint_tables(conversion)
    if any(re.search("So[mU]|SoftCl", each) for each in kinds):
        return self_organizing_tables(conversion)
    conversion.lack(kinds[0] or "an unknown kind of unit")
    return {"algorithm": "none"}
