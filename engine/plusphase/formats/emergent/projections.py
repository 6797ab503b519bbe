"""Converting an imported project's projections and their wiring patterns."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from plusphase.arrays import Ints
from plusphase.errors import PlusphaseError
from plusphase.files.names import fresh_name
from plusphase.files.ta_dump import Node
from plusphase.files.tables.emergent import sheet_order, sheet_size
from plusphase.files.weights.weight_set import check_count
from plusphase.formats.emergent import known
from plusphase.formats.emergent.conversion import Conversion, ImportedLayer, ImportedProjection
from plusphase.formats.emergent.specs import InheritedSpec, rounded
from plusphase.project.nested import Tables

MOST_PAIRS = 200_000
"""Of connections that are written out, in all: a project file has room for little more."""
MOST_STAND_INS = 1_000_000
"""Of the full connections that take the place of a pattern that we lack."""
UNIT = re.compile(r"(?:\.?gp\[(\d{1,7})\])?\[?(\d{1,7})\]?")
"""A sender: its number in the layer, or its group and its number in that."""

Wiring = Callable[[InheritedSpec, ImportedLayer, ImportedLayer], Tables | None]
"""Gives a projection's keys for exactly the original's connections, if it can."""


def read_projections(conversion: Conversion) -> list[ImportedProjection]:
    layers = conversion.layers
    by_node = {layer.node: layer for layer in layers}
    found: list[ImportedProjection] = []
    room = MOST_PAIRS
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
            return _pairs(_on_sheet(sender)[senders], _on_sheet(receiver)[receivers])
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
    if next(saved_groups(conversion, projection), None):
        spec.covered("init_wts")  # the saved weights take their place
    conversion.audit(spec, name, known.WIRING)
    return table


def _on_sheet(layer: ImportedLayer) -> Ints:
    """Our number for each of the original's."""
    return sheet_order(layer.dimensions).argsort()


def _pairs(senders: Ints, receivers: Ints) -> Tables:
    pairs = np.column_stack([each.ravel() for each in np.broadcast_arrays(senders, receivers)])
    return {"pattern": "pairs", "pairs": np.unique(pairs, axis=0).tolist()}


def _with_pools(*layers: ImportedLayer) -> None:
    for layer in layers:
        layer.keys["pools"] = list(layer.dimensions[2:])


def _full(spec: InheritedSpec, sender: ImportedLayer, receiver: ImportedLayer) -> Tables | None:
    if not spec.flag("self_con") or sender is not receiver:
        return {}
    units = np.arange(sender.count)
    return _pairs(units[:, None], units) if sender.count**2 <= MOST_PAIRS else None


def _matched(spec: InheritedSpec, senders: int, receivers: int) -> tuple[Ints, Ints]:
    """The senders and receivers, or groups of them, that a one-to-one spec pairs."""
    send, recv = (max(int(spec.number(f"{end}_start")), 0) for end in ("send", "recv"))
    count = max(min(senders - send, receivers - recv), 0)
    places = np.arange(
        count if spec.number("n_conns", -1) < 0 else min(count, int(spec.number("n_conns")))
    )
    return places + min(send, senders), places + min(recv, receivers)


def _one_to_one(spec: InheritedSpec, sender: ImportedLayer, receiver: ImportedLayer) -> Tables:
    senders, receivers = _matched(spec, sender.count, receiver.count)
    senders, receivers = _on_sheet(sender)[senders], _on_sheet(receiver)[receivers]
    kept = (senders != receivers) | (spec.flag("self_con", True) or sender is not receiver)
    whole = sender.count == receiver.count == kept.sum() and (senders == receivers).all()
    return {"pattern": "one_to_one"} if whole else _pairs(senders[kept], receivers[kept])


def _group_to_group(
    spec: InheritedSpec, sender: ImportedLayer, receiver: ImportedLayer
) -> Tables | None:
    sizes = [each.dimensions[0] * each.dimensions[1] for each in (sender, receiver)]
    counts = sender.count // sizes[0], receiver.count // sizes[1]
    senders, receivers = _matched(spec, *counts)
    with_self = spec.flag("self_con", True)
    if 1 < counts[0] == counts[1] == len(senders) and not (with_self and sender is receiver):
        _with_pools(sender, receiver)
        return {"pattern": "pool_one_to_one"}
    if len(senders) * sizes[0] * sizes[1] > MOST_PAIRS:
        return None
    senders = _on_sheet(sender).reshape(-1, sizes[0], 1)[senders]
    senders, receivers = np.broadcast_arrays(
        senders, _on_sheet(receiver).reshape(-1, 1, sizes[1])[receivers]
    )
    kept = (senders != receivers) | (with_self or sender is not receiver)
    return _pairs(senders[kept], receivers[kept])


def _xy(spec: InheritedSpec, members: str, default: float) -> list[float]:
    paths = (" ".join(f"{member}.{axis}" for member in members.split()) for axis in "xy")
    return [min(max(spec.number(each, default), -1e6), 1e6) for each in paths]


def _tiled(spec: InheritedSpec, sender: ImportedLayer, receiver: ImportedLayer) -> Tables | None:
    size, step = _xy(spec, "send_gp_size", 4), _xy(spec, "send_gp_skip", 2)
    wrap = spec.flag("wrap")
    if not (sender.grouped and receiver.grouped) or min(size) < 1 or min(step) < 0:
        return None
    # Before version 8 gave the start, a window that wraps began one step back.
    offset = (
        _xy(spec, "send_gp_start", 0) if spec.peek("send_gp_start.x") else [-wrap * e for e in step]
    )
    if spec.flag("self_con") and sender is receiver:
        return None
    _with_pools(sender, receiver)
    whole = {"size": size, "step": step, "offset": offset}
    table: Tables = {"pattern": "window", "counted": "pools", "wrap": wrap}
    table |= {key: [int(each) for each in pair] for key, pair in whole.items()}
    return table | ({"mirror": True} if spec.flag("reciprocal") else {})


def _tessel(spec: InheritedSpec, sender: ImportedLayer, receiver: ImportedLayer) -> Tables | None:
    """Each chosen receiver hears the senders at some offsets from a centre that moves with it."""
    items = spec.items("send_offs")
    offsets = np.array([[e.number(f"send_off.{a}") for a in "xy"] for e in items]).reshape(-1, 2)
    offsets = offsets.clip(-1e6, 1e6).astype(int)
    first, most = _xy(spec, "recv_off", 0), _xy(spec, "recv_n", -1)
    skip, group = (
        np.maximum(_xy(spec, key, 1), 1).astype(int) for key in ("recv_skip", "recv_group")
    )
    scale, shift = _xy(spec, "send_scale", 1), _xy(spec, "send_off send_border", 0)
    wrap, with_self = spec.flag("wrap", True), spec.flag("self_con")
    heard, hearing = sheet_size(sender.dimensions), sheet_size(receiver.dimensions)
    weighted = spec.flag("init_wts")
    if not len(items):
        return None
    size = np.ptp(offsets, axis=0) + 1
    regular = (first, most) == ([0, 0], [-1, -1]) and max(*skip, *group) == 1 and min(scale) >= 0
    regular &= len(np.unique(offsets, axis=0)) == size.prod() and all(size <= heard)
    regular &= not (weighted or (with_self and sender is receiver) or any(e % 1 for e in shift))
    if regular:
        start = (offsets.min(axis=0) + shift).astype(int).tolist()
        return {
            "pattern": "window",
            "size": size.tolist(),
            "step": scale,
            "offset": start,
            "wrap": wrap,
        }
    if len(items) * receiver.count > MOST_PAIRS:
        return None
    chosen, reached = [], []
    for side in (0, 1):
        start = max(int(first[side]), 0)
        places = np.arange(start, hearing[side], skip[side])[
            : int(most[side]) if most[side] >= 0 else None
        ]
        grouped = (places - start) // group[side] * group[side] + start
        centres = np.trunc(grouped.astype(np.float32) * np.float32(scale[side]) + shift[side])
        ends = centres.astype(int)[:, None] + offsets[:, side]
        chosen.append(places)
        reached.append(ends % heard[side] if wrap else ends)
    x, y = reached[0][None], reached[1][:, None]
    senders, receivers = np.broadcast_arrays(
        y * heard[0] + x, (chosen[1][:, None] * hearing[0] + chosen[0])[..., None]
    )
    kept = (x >= 0) & (x < heard[0]) & (y >= 0) & (y < heard[1])
    kept &= (senders != receivers) | (with_self or sender is not receiver)
    table = _pairs(senders[kept], receivers[kept])
    if weighted and sender.count * receiver.count <= 4 * MOST_PAIRS:
        weights = np.zeros((receiver.count, sender.count))
        values = [rounded(each.number("wt_val", 1)) for each in items]
        weights[receivers[kept], senders[kept]] = np.broadcast_to(values, kept.shape)[kept]
        table["weights"] = weights.tolist()
    return table if "weights" in table or not weighted else None


WIRINGS: dict[str, Wiring] = {
    "FullPrjnSpec": _full,
    "OneToOnePrjnSpec": _one_to_one,
    "GpOneToOnePrjnSpec": _group_to_group,
    "TiledGpRFPrjnSpec": _tiled,
    "TesselPrjnSpec": _tessel,
}
