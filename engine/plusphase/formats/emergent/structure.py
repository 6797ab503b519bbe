"""Converting an imported project's layers, and the weights saved with its units."""

from collections.abc import Callable, Iterator
from math import prod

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
from plusphase.formats.emergent.projections import saved_groups
from plusphase.formats.emergent.specs import InheritedSpec
from plusphase.project.nested import Tables

OWN_COLUMNS = ("name", "sequence", "taught")
GAP = 2
"""Unit widths between the levels of a network that was drawn in three dimensions."""


def read_layers(conversion: Conversion, role_of: Callable[[Node], str]) -> list[ImportedLayer]:
    layers: list[ImportedLayer] = []
    units = 0
    for node in conversion.network["layers"].leaves():
        settings = conversion.settings(node)
        flags = settings.text("flags").split("|")
        if "LESIONED" in flags or settings.flag("lesion"):
            conversion.report("lesioned in the original, and left out.", node.name)
            continue
        specs = conversion.spec(node, "spec").type, conversion.spec(node, "unit_spec").type
        copies = {"LeabraContextLayerSpec", "BpContextSpec"} & set(specs)
        role = "context" if copies and node["projections"].items() else role_of(node)
        name = fresh_name(node.name, [*OWN_COLUMNS, *(each.name for each in layers)], "Layer")
        if not prod(dimensions := _dimensions(settings)):
            conversion.report("it has no units, and is left out.", name)
            continue
        own = conversion.dump.follow(node, "unit_spec.spec")
        used = {conversion.dump.follow(e, "spec.spec") or own for e in node["units"].leaves()}
        if used - {own}:
            conversion.lack("units with specs of their own")
        if settings.flag("units_lesioned"):
            conversion.report("its lesioned units are whole again.", name)
        if "NO_ADD_SSE" in flags and role == "target":
            conversion.report("its error counts, which in the original it did not.", name)
        settings.covered("unit_names")
        layers.append(ImportedLayer(name, node, role, dimensions))
        units += layers[-1].count
        check_count(len(layers), "layers")
        check_count(units, "units")
    if not layers:
        cause = "its network has no layers" if conversion.network else "it holds no network"
        raise PlusphaseError(f"{cause}.")
    return layers


def _dimensions(layer: InheritedSpec) -> tuple[int, int, int, int]:
    layer.covered("gp_geom")  # which only a layer with groups uses
    if layer.peek("un_geom.x"):
        across, up, count = (int(layer.number(f"un_geom.{key}")) for key in "xyn")
        layer.covered("un_geom.z")
        count = count if layer.number("un_geom.n_not_xy") else across * up
        groups = int(layer.number("gp_geom.n")) if layer.number("unit_groups") else 1
    else:
        across, up, groups = (int(layer.number(f"geom.{key}")) for key in "xyz")
        count = int(layer.number("n_units")) or across * up
        if across * up < count:
            across, up = count, 1
    if count == 0 and min(across, up) >= 0:
        return 0, 0, 1, 1
    if min(across, up, count) < 1:
        raise PlusphaseError(f"layer {layer.peek('name'):.80} has a size of {across} by {up}.")
    # A last row that is not full has no counterpart, so such units form one row.
    sheet = (across, up) if across * up == count else (count, 1)
    grid = int(layer.number("gp_geom.x")), int(layer.number("gp_geom.y"))
    fits = groups > 1 and min(grid) > 0 and prod(grid) == groups
    return (*sheet, *(grid if fits else (max(groups, 1), 1)))


def layer_tables(conversion: Conversion) -> Tables:
    positions = _positions(conversion.network, conversion.layers)
    tables = {}
    for layer in conversion.layers:
        table: Tables = {"size": list(sheet_size(layer.dimensions)), "role": layer.role}
        if layer.grouped and "pools" not in layer.keys:
            table["groups"] = list(layer.dimensions[2:])
        table |= layer.keys
        if layer.node.name not in ("", layer.name) and not layer.output:
            table["saved_as"] = layer.node.name
        table["position"] = positions[layer.name]
        if units := _unit_names(layer):
            table["units"] = units
        if layer.role == "context":
            table |= _context(conversion, layer)
        tables[layer.name] = table
    for table in tables.values():
        # A context has the pools of the layer that it copies.
        if copied := tables.get(table.get("copies", "")):
            blocks = {key: copied[key] for key in ("size", "pools") if "pools" in copied}
            for key in ("pools", "groups") if blocks or "pools" in table else ():
                table.pop(key, None)
            table |= blocks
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
    spec, units = conversion.spec(layer.node, "spec"), conversion.spec(layer.node, "unit_spec")
    if units.number("initial_act.mean") or conversion.trial("sequence_init") != "INIT_STATE":
        conversion.report("this context starts each sequence at 0.", layer.name)
    if units.peek("variable") not in ("", "act"):
        conversion.report(f"it copies act, and not {units.peek('variable'):.40}.", layer.name)
    kept = units.number("hysteresis", 0.3 if units.type == "BpContextSpec" else 0)
    shares = spec.numbers(
        {"fm_hid": ("updt.fm_hid", round(1 - kept, 7)), "fm_prv": ("updt.fm_prv", kept)}
    )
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
            if connections := _connections(conversion, projection):
                incoming.append(connections)
            else:
                missing.append(projection.name)
        biases = [_bias(conversion, layer.name, unit["bias"]) for unit in units]
        whole = finite_weights(biases, layer.name) if len(units) == layer.count else None
        found.append(LayerWeights(layer.name, whole, incoming))
    if conversion.settings(network).items("weights"):
        conversion.report("Its named sets of weights did not come in.")
    if not any(layer.incoming for layer in found):
        return None
    if missing:
        conversion.report("The saved weights did not come in, as some are missing.")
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


def _connections(conversion: Conversion, projection: ImportedProjection) -> Connections | None:
    blocks, layer = Blocks(), projection.receiver.name
    senders: list[int] = []
    values: list[float] = []
    for receiver, sources, group in saved_groups(conversion, projection):
        senders += sources
        values += _numbers(group["wt"].cells())
        blocks.add(receiver, len(sources), b"")
    if not values:
        return None
    if len(senders) != len(values):
        raise PlusphaseError(f"layer {layer}: its saved connections are damaged.")
    return blocks.connections(layer, projection.sender.name, senders, values)
