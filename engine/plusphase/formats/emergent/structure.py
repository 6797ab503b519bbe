"""Converting an imported project's layers and projections."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import prod

from plusphase.errors import PlusphaseError
from plusphase.files.names import fresh_name
from plusphase.files.ta_dump import Node
from plusphase.files.tables.emergent_headers import sheet_order, sheet_size
from plusphase.files.weights.parsing import check_count
from plusphase.formats.emergent.conversion import Conversion, ImportedLayer
from plusphase.project.nested import Tables

OWN_COLUMNS = ("name", "sequence")
GAP = 2
"""Unit widths between the levels of a network that was drawn in three dimensions."""


@dataclass(frozen=True)
class ImportedProjection:
    name: str
    node: Node
    sender: ImportedLayer
    receiver: ImportedLayer
    table: Tables
    exact: bool
    """Whether it joins the very units that the original did."""


def read_layers(
    conversion: Conversion, network: Node, role_of: Callable[[Node], str]
) -> list[ImportedLayer]:
    layers: list[ImportedLayer] = []
    units = 0
    for node in network["layers"].leaves():
        if "LESIONED" in node.flags("flags") or node.number("lesion"):
            conversion.report.add("lesioned in the original, and left out.", node.name)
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


def read_projections(
    conversion: Conversion, layers: list[ImportedLayer]
) -> list[ImportedProjection]:
    by_node = {layer.node: layer for layer in layers}
    found: list[ImportedProjection] = []
    for receiver in layers:
        senders = set()
        for node in receiver.node["projections"].leaves() if receiver.role != "context" else ():
            source = conversion.dump.follow(node, "from")
            if not source:
                conversion.report.add(
                    "a projection from no known layer is left out.", receiver.name
                )
            sender = by_node.get(source)
            if sender is None or node.number("off") or node.number("lesioned"):
                continue
            wanted = f"{sender.name}_to_{receiver.name}"
            if sender.name in senders:
                conversion.report.add("a second projection between them did not come in.", wanted)
                continue
            senders.add(sender.name)
            name = fresh_name(wanted, (each.name for each in found), "projection")
            table: Tables = {"from": sender.name, "to": receiver.name}
            exact = _pattern(conversion, node, name, (sender, receiver), table)
            backward = layers.index(sender) >= layers.index(receiver)
            if backward and sender.role not in ("input", "context"):
                table["feedback"] = True
            found.append(ImportedProjection(name, node, sender, receiver, table, exact))
            check_count(len(found), "projections")
    return found


def _pattern(
    conversion: Conversion,
    node: Node,
    name: str,
    ends: tuple[ImportedLayer, ImportedLayer],
    table: Tables,
) -> bool:
    spec = conversion.spec(node, "spec")
    conversion.check_neutral(spec, name, {"init_wts": 0, "set_scale": 0})
    if spec.type == "FullPrjnSpec":
        if ends[0] is ends[1] and spec.number("self_con"):
            conversion.report.add("units' connections to themselves did not come in.", name)
            return False
        return True
    whole = spec.number("n_conns", -1) < 0 and not spec.number("recv_start")
    alike = ends[0].count == ends[1].count and (
        (sheet_order(ends[0].dimensions) == sheet_order(ends[1].dimensions)).all()
    )
    if spec.type == "OneToOnePrjnSpec" and whole and alike and not spec.number("send_start"):
        table["pattern"] = "one_to_one"
        return True
    if spec.type == "UniformRndPrjnSpec":
        table |= {"pattern": "random", "share": min(max(spec.number("p_con"), 0), 1)}
        conversion.report.add("its random connections are drawn anew.", name)
    else:
        kind = spec.type or "its pattern"
        conversion.report.add(f"{kind:.60} did not come in; the layers are fully connected.", name)
    return False


def layer_tables(conversion: Conversion, network: Node, layers: list[ImportedLayer]) -> Tables:
    positions = _positions(network, layers)
    tables = {}
    for layer in layers:
        table: Tables = {"size": list(sheet_size(layer.dimensions)), "role": layer.role}
        if layer.dimensions[2:] != (1, 1):
            table["groups"] = list(layer.dimensions[2:])
        table["position"] = positions[layer.name]
        if units := _unit_names(layer):
            table["units"] = units
        if layer.role == "context":
            table |= _context(conversion, layer, layers)
        tables[layer.name] = table
    return tables


def _unit_names(layer: ImportedLayer) -> list[str]:
    names = layer.node["unit_names"].cells() or [u.name for u in layer.node["units"].leaves()]
    if len(names) != layer.count or not any(names):
        return []
    order = layer.node["unit_names"].dimensions() or layer.dimensions
    return [names[unit] for unit in sheet_order(order)] if prod(order) == len(names) else []


def _context(conversion: Conversion, layer: ImportedLayer, layers: list[ImportedLayer]) -> Tables:
    source = conversion.dump.follow(layer.node["projections"].items()[0], "from")
    copied = next((e for e in layers if e.node is source and e.count == layer.count), None)
    if copied is None:
        conversion.report.add("this context matches no layer, and stays silent.", layer.name)
        return {"role": "hidden"}
    conversion.report.add("this context starts each sequence at 0.", layer.name)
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
    positions, floor = {}, 0
    for level in sorted({places[layer.node][2] for layer in layers}):
        here = [layer for layer in layers if places[layer.node][2] == level]
        front = min(places[layer.node][1] for layer in here)
        for layer in here:
            positions[layer.name] = [places[layer.node][0], floor + places[layer.node][1] - front]
        floor = GAP + max(positions[e.name][1] + sheet_size(e.dimensions)[1] for e in here)
    return {name: list(position) for name, position in positions.items()}


def _places(group: Node, origin: tuple[int, ...]) -> Iterator[tuple[Node, tuple[int, ...]]]:
    def moved(node: Node) -> tuple[int, ...]:
        if node["pos_abs"]:
            return tuple(int(node.number(f"pos_abs.{axis}")) for axis in "xyz")
        return tuple(o + int(node.number(f"pos.{a}")) for o, a in zip(origin, "xyz", strict=True))

    for layer in group.items():
        yield layer, moved(layer)
    for inner in group["gp"].items():
        yield from _places(inner, moved(inner))
