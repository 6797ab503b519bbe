"""Converting So: competitive learning, hard or soft, and Kohonen's map."""

from plusphase.formats.emergent import known
from plusphase.formats.emergent.conversion import Conversion
from plusphase.formats.emergent.parameters import (
    algorithm_table,
    audit_spec,
    expect_update,
    require_type,
    starting_weights,
    weight_limits,
)
from plusphase.formats.emergent.specs import InheritedSpec, rounded
from plusphase.project.nested import Tables

WINNERS = {
    ("SomUnitSpec", "MIN_NETIN_WINS"): "nearest",
    ("SoftClUnitSpec", "MIN_NETIN_WINS"): "nearest",
    ("SoUnitSpec", "MAX_NETIN_WINS"): "strongest",
}


def self_organizing_tables(conversion: Conversion) -> Tables:
    layers, projections = conversion.layers, conversion.projections
    shape = [(e.sender.role, e.receiver.role, "pattern" in e.table) for e in projections]
    free = [each for each in layers if each.role != "input"]
    if len(free) != 1 or shape not in ([("input", role, False)] for role in ("hidden", "target")):
        conversion.lack("self-organising networks beyond one fully connected layer")
        return {"algorithm": "none"}
    (projection,), (layer,) = projections, free
    spec, units = conversion.spec(layer.node, "spec"), conversion.spec(layer.node, "unit_spec")
    connections = conversion.spec(projection.node, "con_spec")
    expect_update(conversion, "ON_LINE")
    own: Tables = {"lrate": connections.number("lrate", 0.1), "lrate_end": 1.0}
    own |= starting_weights(conversion, connections, projection.name, 0.5, 0.5)
    own["shares_input"] = connections.type == "ClConSpec"
    own |= _competition(conversion, spec, units)
    own |= weight_limits(connections, "MIN_MAX", 0)
    types = "SoftClConSpec", "ClConSpec"
    audit_spec(conversion, connections, projection.name, known.SO_CONNECTIONS, *types)
    if require_type(conversion, spec, "SomLayerSpec", "ClLayerSpec", "SoftClLayerSpec"):
        conversion.audit(spec, layer.name, known.NOTHING)
        conversion.audit(units, layer.name, known.SO_UNITS)
    algorithm = "kohonen" if spec.type == "SomLayerSpec" else "competitive"
    return algorithm_table(conversion, algorithm, own, {}, {})


def _competition(conversion: Conversion, spec: InheritedSpec, units: InheritedSpec) -> Tables:
    usual = "MIN_NETIN_WINS" if spec.type == "SomLayerSpec" else "MAX_NETIN_WINS"
    wins = spec.text("netin_type", usual)
    if spec.type == "SoftClLayerSpec":
        require_type(conversion, units, "SoftClUnitSpec")
        return {"softness": units.number("var", 1)}
    if (units.type, wins) not in WINNERS:
        conversion.lack(f"{units.type} under {wins}")
    values: Tables = {"winner": WINNERS.get((units.type, wins), "nearest")}
    units.covered("var")
    if spec.type == "SomLayerSpec":
        neighbours = [
            [int(e.number("off.x")), int(e.number("off.y")), rounded(e.number("act_val", 1))]
            for e in spec.items("neighborhood")
        ]
        if not neighbours:
            conversion.report("Its neighbourhood is empty, so the winner learns alone.")
        values |= {"neighbours": neighbours, "wrap": spec.flag("wrap"), "radius": 0.0}
    return values
