"""Converting an imported project's projections and their wiring patterns."""

import re
from collections.abc import Iterator

import numpy as np

from plusphase.errors import PlusphaseError
from plusphase.files.names import fresh_name
from plusphase.files.ta_dump import Node
from plusphase.files.weights.weight_set import check_count
from plusphase.formats.emergent import known
from plusphase.formats.emergent.conversion import Conversion, ImportedProjection
from plusphase.formats.emergent.wirings import MOST_PAIRS, WIRINGS, listed, on_sheet
from plusphase.project.nested import Tables

MOST_STAND_INS = 1_000_000
"""Of the full connections that take the place of a pattern that we lack."""
UNIT = re.compile(r"(?:\.?gp\[(\d{1,7})\])?\[?(\d{1,7})\]?")
"""A sender: its number in the layer, or its group and its number in that."""


def read_projections(conversion: Conversion) -> list[ImportedProjection]:
    layers = conversion.layers
    by_node = {layer.node: layer for layer in layers}
    found: list[ImportedProjection] = []
    room = MOST_PAIRS
    for receiver in layers:
        senders = set()
        for node in receiver.node["projections"].leaves() if receiver.role != "context" else ():
            settings, source = conversion.settings(node), conversion.dump.follow(node, "from")
            settings.covered("from")
            if not source:
                conversion.report("a projection from no known layer is left out.", receiver.name)
            sender = by_node.get(source)
            if sender is None or settings.flag("off") or settings.flag("lesioned"):
                continue
            wanted = f"{sender.name}_to_{receiver.name}"
            if sender.name in senders:
                conversion.lack("two projections between the same layers")
                conversion.report("a second projection between them did not come in.", wanted)
                continue
            senders.add(sender.name)
            name = fresh_name(wanted, (each.name for each in found), "projection")
            table: Tables = {"from": sender.name, "to": receiver.name}
            projection = ImportedProjection(name, node, sender, receiver, table)
            table |= _pattern(conversion, projection, room)
            room -= len(table.get("pairs", ())) + np.size(table.get("weights", ())) // 4
            backward = layers.index(sender) >= layers.index(receiver)
            if backward and sender.role not in ("input", "context"):
                table["feedback"] = True
            found.append(projection)
            check_count(len(found), "projections")
    return found


def saved_groups(
    conversion: Conversion, projection: ImportedProjection
) -> Iterator[tuple[int, list[int], Node]]:
    """Each saved group of connections: its receiver and senders, as the original numbers them."""
    per_group = projection.sender.dimensions[0] * projection.sender.dimensions[1]
    usual = conversion.dump.follow(projection.node, "con_spec.spec")
    for receiver, unit in enumerate(projection.receiver.node["units"].leaves()):
        for group in (*unit["recv"].items(), *unit["recv.gp"].items()):
            if conversion.dump.follow(group, "prjn") is projection.node:
                if (conversion.dump.follow(group, "spec.spec") or usual) is not usual:
                    conversion.lack("connections with specs of their own")
                if not all(sources := [UNIT.fullmatch(cell) for cell in group["units"].cells()]):
                    raise PlusphaseError(
                        f"layer {projection.receiver.name}: its saved connections are damaged."
                    )
                yield (
                    receiver,
                    [int(m[1] or 0) * per_group + int(m[2]) for m in sources if m],
                    group,
                )


def fan_in(projection: ImportedProjection) -> int:
    """The most senders that one unit hears."""
    table, sender = projection.table, projection.sender
    pool = sender.dimensions[0] * sender.dimensions[1]
    match table.get("pattern"):
        case "one_to_one":
            return 1
        case "pool_one_to_one":
            return pool
        case "random":
            return max(int(table["share"] * sender.count + 0.5), 1)
        case "pairs":
            return (
                int(np.bincount([0, *(each[1] + 1 for each in table.get("pairs", ()))]).max()) or 1
            )
        case "window":
            cells = int(np.prod(table["size"]))
            if table.get("mirror"):
                cells = int(
                    np.prod(np.ceil(np.divide(table["size"], np.maximum(table["step"], 1))))
                )
            return min(cells * (pool if "counted" in table else 1), sender.count)
    return max(sender.count - (sender is projection.receiver), 1)


def _pattern(conversion: Conversion, projection: ImportedProjection, room: int) -> Tables:
    name, sender, receiver = projection.name, projection.sender, projection.receiver
    spec = conversion.spec(projection.node, "spec")
    wiring = WIRINGS.get(spec.type)
    table = wiring(spec, sender, receiver) if wiring else None
    if table is None or len(table.get("pairs", ())) > room:
        saved = [(s, r) for r, senders, _ in saved_groups(conversion, projection) for s in senders]
        if 0 < len(saved) <= room:
            senders, receivers = np.array(saved).T
            if senders.max() >= sender.count or receivers.max() >= receiver.count:
                raise PlusphaseError(f"layer {receiver.name}: its saved connections are damaged.")
            return listed(on_sheet(sender)[senders], on_sheet(receiver)[receivers])
        if spec.type == "UniformRndPrjnSpec":
            conversion.report("its random connections are drawn anew.", name)
            return {"pattern": "random", "share": min(max(spec.number("p_con", 0.25), 0), 1)}
        conversion.lack(f"the wiring of {spec.type or 'a missing spec'}")
        if sender.count * receiver.count > MOST_STAND_INS:
            conversion.report(f"{spec.type:.60} did not come in; it has no connections.", name)
            return {"pattern": "pairs"}
        conversion.report(f"{spec.type:.60} did not come in; the layers are fully connected.", name)
        return {}
    if "weights" in table and np.size(table["weights"]) > 4 * (room - len(table.get("pairs", ()))):
        del table["weights"]
        conversion.report("the starting weights that its spec gave did not come in.", name)
    if spec.text("link_type", "NO_LINK") != "NO_LINK":
        conversion.lack("connections that share their weights")
    added = spec.flag("add_rnd_wts") or spec.number("add_rnd_var")
    if added and "weights" in table:
        conversion.report("no random part is added to the weights that its spec gives.", name)
    if next(saved_groups(conversion, projection), None):
        spec.covered("init_wts")  # the saved weights take their place
    conversion.audit(spec, name, known.WIRING)
    return table
