"""Converting an imported project's layers and projections, and the weights saved with its units."""

import re
from collections.abc import Callable, Iterator
from math import prod

import numpy as np

from plusphase.errors import PlusphaseError
from plusphase.files.names import fresh_name
from plusphase.files.ta_dump import Node
from plusphase.files.tables.emergent import sheet_order, sheet_size
from plusphase.files.weights.weight_set import (
    Blocks,
    Connections,
    LayerWeights,
    WeightSet,
    check_count,
    finite_weights,
)
from plusphase.formats.emergent.conversion import Conversion, ImportedLayer, ImportedProjection
from plusphase.project.nested import Tables

OWN_COLUMNS = ("name", "sequence")
GAP = 2
"""Unit widths between the levels of a network that was drawn in three dimensions."""

UNIT = re.compile(r"(?:\.?gp\[(\d{1,7})\])?\[?(\d{1,7})\]?")
"""A sender: its number in the layer, or its group and its number in that."""


def read_layers(conversion: Conversion, role_of: Callable[[Node], str]) -> list[ImportedLayer]:
    layers: list[ImportedLayer] = []
    units = 0
    for node in conversion.network["layers"].leaves():
        if "LESIONED" in node.flags("flags") or node.number("lesion"):
            conversion.report("lesioned in the original, and left out.", node.name)
            continue
        specs = conversion.spec(node, "spec").type, conversion.spec(node, "unit_spec").type
        copies = {"LeabraContextLayerSpec", "BpContextSpec"} & set(specs)
        role = "context" if copies and node["projections"].items() else role_of(node)
        name = fresh_name(node.name, [*OWN_COLUMNS, *(each.name for each in layers)], "Layer")
        layers.append(ImportedLayer(name, node, role, _dimensions(node)))
        units += layers[-1].count
        check_count(len(layers), "layers")
        check_count(units, "units")
    if not layers:
        raise PlusphaseError("its network has no layers.")
    return layers


def _dimensions(layer: Node) -> tuple[int, int, int, int]:
    if layer["un_geom"]:
        across, up, count = (int(layer.number(f"un_geom.{key}")) for key in "xyn")
        count = count if layer.number("un_geom.n_not_xy") else across * up
        groups = int(layer.number("gp_geom.n")) if layer.number("unit_groups") else 1
    else:
        across, up, groups = (int(layer.number(f"geom.{key}")) for key in "xyz")
        count = int(layer.number("n_units")) or across * up
    if min(across, up, count) < 1:
        raise PlusphaseError(f"layer {layer.name:.80} has a size of {across} by {up}.")
    # A last row that is not full has no counterpart, so such units form one row.
    sheet = (across, up) if across * up == count else (count, 1)
    grid = int(layer.number("gp_geom.x")), int(layer.number("gp_geom.y"))
    fits = groups > 1 and min(grid) > 0 and prod(grid) == groups
    return (*sheet, *(grid if fits else (max(groups, 1), 1)))


def read_projections(conversion: Conversion) -> list[ImportedProjection]:
    layers = conversion.layers
    by_node = {layer.node: layer for layer in layers}
    found: list[ImportedProjection] = []
    for receiver in layers:
        senders = set()
        for node in receiver.node["projections"].leaves() if receiver.role != "context" else ():
            source = conversion.dump.follow(node, "from")
            if not source:
                conversion.report("a projection from no known layer is left out.", receiver.name)
            sender = by_node.get(source)
            if sender is None or node.number("off") or node.number("lesioned"):
                continue
            wanted = f"{sender.name}_to_{receiver.name}"
            if sender.name in senders:
                conversion.report("a second projection between them did not come in.", wanted)
                continue
            senders.add(sender.name)
            name = fresh_name(wanted, (each.name for each in found), "projection")
            pattern, exact = _pattern(conversion, node, name, sender, receiver)
            table: Tables = {"from": sender.name, "to": receiver.name} | pattern
            backward = layers.index(sender) >= layers.index(receiver)
            if backward and sender.role not in ("input", "context"):
                table["feedback"] = True
            found.append(ImportedProjection(name, node, sender, receiver, table, exact))
            check_count(len(found), "projections")
    return found


def _pattern(
    conversion: Conversion, node: Node, name: str, sender: ImportedLayer, receiver: ImportedLayer
) -> tuple[Tables, bool]:
    """A projection's keys for its pattern, and whether that is exactly the original's."""
    spec = conversion.spec(node, "spec")
    conversion.check_neutral(spec, name, {"init_wts": 0, "set_scale": 0})
    if spec.type == "FullPrjnSpec":
        if sender is receiver and spec.number("self_con"):
            conversion.report("units' connections to themselves did not come in.", name)
            return {}, False
        return {}, True
    whole = spec.number("n_conns", -1) < 0 and not spec.number("recv_start")
    alike = sender.count == receiver.count and (
        (sheet_order(sender.dimensions) == sheet_order(receiver.dimensions)).all()
    )
    if spec.type == "OneToOnePrjnSpec" and whole and alike and not spec.number("send_start"):
        return {"pattern": "one_to_one"}, True
    if spec.type == "UniformRndPrjnSpec":
        conversion.report("its random connections are drawn anew.", name)
        return {"pattern": "random", "share": min(max(spec.number("p_con"), 0), 1)}, False
    kind = spec.type or "its pattern"
    conversion.report(f"{kind:.60} did not come in; the layers are fully connected.", name)
    return {}, False


def layer_tables(conversion: Conversion) -> Tables:
    positions = _positions(conversion.network, conversion.layers)
    tables = {}
    for layer in conversion.layers:
        table: Tables = {"size": list(sheet_size(layer.dimensions)), "role": layer.role}
        if layer.dimensions[2:] != (1, 1):
            table["groups"] = list(layer.dimensions[2:])
        table["position"] = positions[layer.name]
        if units := _unit_names(layer):
            table["units"] = units
        if layer.role == "context":
            table |= _context(conversion, layer)
        tables[layer.name] = table
    return tables


def _unit_names(layer: ImportedLayer) -> list[str]:
    names = layer.node["unit_names"].cells() or [u.name for u in layer.node["units"].leaves()]
    if len(names) != layer.count or not any(names):
        return []
    order = layer.node["unit_names"].dimensions() or layer.dimensions
    return [names[unit] for unit in sheet_order(order)] if prod(order) == len(names) else []


def _context(conversion: Conversion, layer: ImportedLayer) -> Tables:
    source = conversion.dump.follow(layer.node["projections"].items()[0], "from")
    copied = next(
        (e for e in conversion.layers if e.node is source and e.count == layer.count), None
    )
    if copied is None:
        conversion.report("this context matches no layer, and stays silent.", layer.name)
        return {"role": "hidden"}
    conversion.report("this context starts each sequence at 0.", layer.name)
    spec, units = conversion.spec(layer.node, "spec"), conversion.spec(layer.node, "unit_spec")
    conversion.check_neutral(spec, layer.name, {"updt.to_out": 1, "update_criteria": "UC_TRIAL"})
    conversion.check_neutral(units, layer.name, {"variable": "act"})
    kept = units.number("hysteresis")
    shares = {"fm_hid": round(1 - kept, 7), "fm_prv": kept}
    shares |= spec.numbers({"fm_hid": "updt.fm_hid", "fm_prv": "updt.fm_prv"})
    return {"copies": copied.name} | shares


def _positions(network: Node, layers: list[ImportedLayer]) -> dict[str, list[float]]:
    """The levels, which stood one above another, laid out from the bottom of a flat page."""
    places = dict(_places(network["layers"], (0, 0, 0)))
    positions: dict[str, list[float]] = {}
    floor: float = 0
    for level in sorted({places[layer.node][2] for layer in layers}):
        here = [layer for layer in layers if places[layer.node][2] == level]
        front = min(places[layer.node][1] for layer in here)
        for layer in here:
            positions[layer.name] = [places[layer.node][0], floor + places[layer.node][1] - front]
        floor = GAP + max(positions[e.name][1] + sheet_size(e.dimensions)[1] for e in here)
    return positions


def _places(group: Node, origin: tuple[int, ...]) -> Iterator[tuple[Node, tuple[int, ...]]]:
    def moved(node: Node) -> tuple[int, ...]:
        if node["pos_abs"]:
            return tuple(int(node.number(f"pos_abs.{axis}")) for axis in "xyz")
        return tuple(o + int(node.number(f"pos.{a}")) for o, a in zip(origin, "xyz", strict=True))

    for layer in group.items():
        yield layer, moved(layer)
    for inner in group["gp"].items():
        yield from _places(inner, moved(inner))


def saved_weights(conversion: Conversion) -> WeightSet | None:
    """The weights in emergent's order of units, if all of them are there and fit."""
    network, projections = conversion.network, conversion.projections
    found, missing = [], []
    for layer in conversion.layers:
        units = list(layer.node["units"].leaves())
        incoming = []
        for projection in (each for each in projections if each.receiver is layer):
            if connections := _connections(conversion, projection, units):
                incoming.append(connections)
            else:
                missing.append(projection.name)
        biases = [_bias(conversion, layer.name, unit["bias"]) for unit in units]
        whole = finite_weights(biases, layer.name) if len(units) == layer.count else None
        found.append(LayerWeights(layer.name, whole, incoming))
    if network["weights"].items():
        conversion.report("Its named sets of weights did not come in.")
    if not any(layer.incoming for layer in found):
        return None
    if missing or not all(each.exact for each in projections):
        conversion.report("The saved weights did not come in, as the connections differ here.")
        return None
    return WeightSet(found, network.name, max(0, int(network.number("epoch"))))


def _bias(conversion: Conversion, layer: str, bias: Node) -> float:
    """PDP++ saves a bias as a connection, and emergent as a group of one."""
    if written := bias["wt"].cells()[:1] or bias.text("wt").split():
        return _numbers(written)[0]
    if bias:
        conversion.report("its saved biases did not come in, and are 0.", layer)
    return 0.0


def _numbers(cells: list[str]) -> list[float]:
    try:
        return [float(cell) for cell in cells]
    except ValueError:
        raise PlusphaseError("a saved weight is not a number.") from None


def _connections(
    conversion: Conversion, projection: ImportedProjection, units: list[Node]
) -> Connections | None:
    blocks, layer = Blocks(), projection.receiver.name
    senders: list[int] = []
    values: list[float] = []
    per_group = projection.sender.dimensions[0] * projection.sender.dimensions[1]
    for receiver, unit in enumerate(units):
        for group in (*unit["recv"].items(), *unit["recv.gp"].items()):
            if conversion.dump.follow(group, "prjn") is projection.node:
                sources = [UNIT.fullmatch(cell) for cell in group["units"].cells()]
                senders += [int(m[1] or 0) * per_group + int(m[2]) for m in sources if m]
                values += _numbers(group["wt"].cells())
                blocks.add(receiver, len(sources), b"")
    if not values:
        return None
    if not len(senders) == len(values) == np.sum(blocks.counts):
        raise PlusphaseError(f"layer {layer}: its saved connections are damaged.")
    return blocks.connections(layer, projection.sender.name, senders, values)
