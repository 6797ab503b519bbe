"""Which layers share a row of the picture, and in what order."""

from collections import deque
from graphlib import TopologicalSorter

from plusphase.network.layout import Layout
from plusphase_app.painting.grid import folded

Rows = list[list[str]]


def rows_for(layout: Layout, turned: bool = False) -> Rows:
    """Layers that all have a `position` keep their order, up and across; `turned` swaps the two."""
    step = -1 if turned else 1
    spots = {name: each.position[::step] for name, each in layout.layers.items() if each.position}
    if len(spots) < len(layout.layers):
        return rows_of(layout)
    rows, ceiling = Rows(), -float("inf")
    for name in sorted(spots, key=lambda name: spots[name][1]):
        top = spots[name][1] + folded(layout.layers[name].size)[::step][1]
        if spots[name][1] >= ceiling:
            rows.append([])
            ceiling = top
        rows[-1].append(name)
        ceiling = min(ceiling, top)
    return [sorted(row, key=spots.__getitem__) for row in rows]


def rows_of(layout: Layout) -> Rows:
    """The layers' names, row by row from the bottom, ordered so that few arrows cross."""
    senders = _forward_senders(layout)
    level: dict[str, int] = {}
    for name in TopologicalSorter(senders).static_order():
        level[name] = max((level[sender] + 1 for sender in senders[name]), default=0)
    joined = {name for each in layout.projections.values() for name in (each.sender, each.receiver)}
    top = max(*level.values(), 1)
    for name, layer in layout.layers.items():
        above = [level[other] for other, heard in senders.items() if name in heard]
        if layer.role == "input":
            continue
        if name not in joined:
            level[name] = 1 if layer.role == "hidden" else top
        elif above and not senders[name]:
            level[name] = min(above) - 1

    rows: Rows = []
    across: dict[str, float] = {}
    for height in sorted(set(level.values())):
        row = [name for name in layout.layers if level[name] == height]
        below = {name: [across[sender] for sender in senders[name]] for name in row}
        row.sort(key=lambda name: sum(below[name]) / len(below[name]) if below[name] else 1)
        across |= {name: (place + 0.5) / len(row) for place, name in enumerate(row)}
        rows.append(row)
    return rows


def _forward_senders(layout: Layout) -> dict[str, list[str]]:
    """Each layer's senders, without the projections that would close a loop."""
    receivers: dict[str, list[str]] = {name: [] for name in layout.layers}
    for each in layout.projections.values():
        if not each.feedback and layout.layers[each.receiver].role != "input":
            receivers[each.sender].append(each.receiver)
    senders: dict[str, list[str]] = {name: [] for name in layout.layers}
    roles = ("input", "context", "hidden", "display", "target")
    waiting = deque(sorted(layout.layers, key=lambda name: roles.index(layout.layers[name].role)))
    seen: set[str] = set()
    while waiting:
        if (sender := waiting.popleft()) in seen:
            continue
        seen.add(sender)
        for receiver in receivers[sender]:
            if not _feeds(receiver, sender, senders):
                senders[receiver].append(sender)
                waiting.appendleft(receiver)
    return senders


def _feeds(first: str, last: str, senders: dict[str, list[str]]) -> bool:
    reached, edge = {last}, {last}
    while edge:
        edge = {sender for name in edge for sender in senders[name]} - reached
        reached |= edge
    return first in reached
