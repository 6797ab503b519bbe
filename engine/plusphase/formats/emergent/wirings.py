"""The originals' wiring patterns, as ours or as lists of connections."""

from collections.abc import Callable

import numpy as np

from plusphase.arrays import Doubles, Ints
from plusphase.elementary import exp
from plusphase.files.tables.emergent import sheet_order, sheet_size
from plusphase.formats.emergent.conversion import ImportedLayer
from plusphase.formats.emergent.specs import InheritedSpec, rounded
from plusphase.project.nested import Tables

MOST_PAIRS = 200_000
"""Of connections that are written out, in all: a project file has room for little more."""

Wiring = Callable[[InheritedSpec, ImportedLayer, ImportedLayer], Tables | None]
"""Gives a projection's keys for exactly the original's connections, if it can."""


def on_sheet(layer: ImportedLayer) -> Ints:
    """Our number for each of the original's."""
    return sheet_order(layer.dimensions).argsort()


def listed(senders: Ints, receivers: Ints) -> Tables:
    pairs = np.column_stack([each.ravel() for each in np.broadcast_arrays(senders, receivers)])
    return {"pattern": "pairs", "pairs": np.unique(pairs, axis=0).tolist()}


def _with_pools(*layers: ImportedLayer) -> None:
    for layer in layers:
        layer.keys["pools"] = list(layer.dimensions[2:])


def _full(spec: InheritedSpec, sender: ImportedLayer, receiver: ImportedLayer) -> Tables | None:
    if not spec.flag("self_con") or sender is not receiver:
        return {}
    units = np.arange(sender.count)
    return listed(units[:, None], units) if sender.count**2 <= MOST_PAIRS else None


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
    senders, receivers = on_sheet(sender)[senders], on_sheet(receiver)[receivers]
    kept = (senders != receivers) | (spec.flag("self_con", True) or sender is not receiver)
    whole = sender.count == receiver.count == kept.sum() and (senders == receivers).all()
    return {"pattern": "one_to_one"} if whole else listed(senders[kept], receivers[kept])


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
    senders = on_sheet(sender).reshape(-1, sizes[0], 1)[senders]
    senders, receivers = np.broadcast_arrays(
        senders, on_sheet(receiver).reshape(-1, 1, sizes[1])[receivers]
    )
    kept = (senders != receivers) | (with_self or sender is not receiver)
    return listed(senders[kept], receivers[kept])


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
    if not len(items):  # a script was to fill them in
        return None
    size = np.ptp(offsets, axis=0) + 1
    regular = (first, most) == ([0, 0], [-1, -1]) and max(skip) == 1 and min(scale) >= 0
    regular &= len(np.unique(offsets, axis=0)) == size.prod() and all(size <= heard)
    regular &= not (weighted or (with_self and sender is receiver) or any(e % 1 for e in shift))
    start = (offsets.min(axis=0) + shift).astype(int)
    window = {"pattern": "window", "wrap": wrap}
    if regular and max(group) == 1:
        return window | {"size": size.tolist(), "step": scale, "offset": start.tolist()}
    if regular and (by_pool := _in_pools(sender, receiver, group, group * scale, size, start)):
        return window | by_pool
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
    values = np.array([each.number("wt_val", 1) for each in items]) if weighted else None
    return _reaching(sender, receiver, chosen, reached, values, with_self)


def _in_pools(
    sender: ImportedLayer,
    receiver: ImportedLayer,
    group: Ints,
    stride: Doubles,
    size: Ints,
    start: Ints,
) -> Tables | None:
    """The same window counted in pools, if each `group` of receivers hears whole ones."""
    pool, own = np.array(sender.dimensions[:2]), np.array(receiver.dimensions[:2])
    whole = not np.any([group % own, stride % pool, size % pool, start % pool])
    # Several pools share a window only where it moves by a fraction, which is rounded down.
    if not (
        whole and sender.grouped and receiver.grouped and all((group == own) | (stride == pool))
    ):
        return None
    _with_pools(sender, receiver)
    keys = {"size": size // pool, "step": stride / pool / (group // own), "offset": start // pool}
    return {"counted": "pools"} | {key: pair.tolist() for key, pair in keys.items()}


def _gaussian(spec: InheritedSpec, sender: ImportedLayer, receiver: ImportedLayer) -> Tables | None:
    """A window that is pushed back from the far edges, whose weights fall off from its middle."""
    width, move = np.array(_xy(spec, "rf_width", 6), int), _xy(spec, "rf_move", 3)
    wrap, spread = spec.flag("wrap"), spec.number("gauss_sigma", 1)
    heard, hearing = sheet_size(sender.dimensions), sheet_size(receiver.dimensions)
    if min(*width, spread * spread) <= 0 or width.prod() * receiver.count > MOST_PAIRS:
        return None
    offsets = np.stack(np.divmod(np.arange(width.prod()), width[0])[::-1], axis=1)
    chosen, reached = [np.arange(count) for count in hearing], []
    for side in (0, 1):
        starts = np.floor(chosen[side].astype(np.float32) * np.float32(move[side])).astype(int)
        if wrap:
            reached.append((starts[:, None] - width[side] // 2 + offsets[:, side]) % heard[side])
        else:
            starts = np.minimum(np.maximum(starts, 0), heard[side] - width[side])
            reached.append(starts[:, None] + offsets[:, side])
    middle = width // 2 - 0.5 * (not (width % 2).any())
    values = exp(np.maximum(-0.5 * ((offsets - middle) ** 2).sum(axis=1) / spread**2, -80))
    weighted = spec.flag("init_wts", True)
    return _reaching(
        sender, receiver, chosen, reached, values if weighted else None, spec.flag("self_con")
    )


def _reaching(
    sender: ImportedLayer,
    receiver: ImportedLayer,
    chosen: list[Ints],
    reached: list[Ints],
    values: Doubles | None,
    with_self: bool,
) -> Tables | None:
    """Across and up: the receivers' places, and where each offset takes each among the senders.

    `values` are the offsets' starting weights.
    """
    heard, hearing = sheet_size(sender.dimensions), sheet_size(receiver.dimensions)
    x, y = reached[0][None], reached[1][:, None]
    senders, receivers = np.broadcast_arrays(
        y * heard[0] + x, (chosen[1][:, None] * hearing[0] + chosen[0])[..., None]
    )
    kept = (x >= 0) & (x < heard[0]) & (y >= 0) & (y < heard[1])
    kept &= (senders != receivers) | (with_self or sender is not receiver)
    table = listed(senders[kept], receivers[kept])
    if values is None:
        return table
    if sender.count * receiver.count > 4 * MOST_PAIRS:
        return None
    weights = np.zeros((receiver.count, sender.count))
    given = np.broadcast_to([rounded(each) for each in values], kept.shape)
    weights[receivers[kept], senders[kept]] = given[kept]
    return table | {"weights": weights.tolist()}


WIRINGS: dict[str, Wiring] = {
    "FullPrjnSpec": _full,
    "OneToOnePrjnSpec": _one_to_one,
    "GpOneToOnePrjnSpec": _group_to_group,
    "TiledGpRFPrjnSpec": _tiled,
    "TesselPrjnSpec": _tessel,
    "GaussRFPrjnSpec": _gaussian,
}
