"""Events and weights from the cells of a spreadsheet, and events as such cells."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from plusphase.arrays import Floats
from plusphase.editing import entries
from plusphase.editing.events import LONGEST_NAME, events_of
from plusphase.editing.units import as_written, numbers
from plusphase.editing.weights import BIAS
from plusphase.environments.patterns import read_pattern
from plusphase.errors import PlusphaseError, spelled
from plusphase.files.tables.pasted import Pasted, is_numeric
from plusphase.files.tables.writing import write_table
from plusphase.network.layout import PATTERNED, Layout
from plusphase.project.project import Project
from plusphase.project.structure import Layer
from plusphase.simulation.simulation import Simulation

NAMING = ("", "name", "names", "event", "events", "pattern", "item")
NUMBERED = re.compile(r"(.+?)[ _.\[]*(\d{1,9})\]?")
MOST_INLINE = 20_000
"""Pasted values beyond this many go into a table, which is quicker to edit and to save."""
OF_A_FILE = (
    *("events", "like", "sheet", "header", "columns", "name_column", "sequence_column"),
    *("top_row_first", "split_columns"),
)


def _patterned(project: Project) -> dict[str, Layer]:
    """Inputs first, then targets, as columns without a header are read."""
    layout = Layout(project.spec.layers, {})
    roles = sorted(PATTERNED, key=["input", "target", "display"].index)
    return {name: layout.layers[name] for role in roles for name in layout.named(role)}


def _columns(project: Project, environment: str) -> dict[str, list[str] | Floats]:
    events = events_of(project, environment)
    labels = {key: list(each) for key, each in events.labels.items() if key not in events.given}
    given = {name: events.pattern(name) for name in _patterned(project) if name in events.given}
    return {"name": list(events.names), **given, **labels}


def events_text(project: Project, environment: str) -> str:
    """The events as tab-separated cells with a header, which `paste_events` reads back."""
    return write_table(_columns(project, environment), "events.tsv").decode("utf-8-sig")


def _layer_columns(
    titles: Sequence[str], units: Sequence[str], layers: Mapping[str, Layer], naming: int | None
) -> dict[str, list[int]]:
    """The columns that a header gives to each layer, in the order of its units.

    The `naming` column holds the events' names, even if a unit has its title too.
    """
    found: dict[str, dict[int, int]] = {}
    merged = None
    for column, title in enumerate(titles):
        numbered = NUMBERED.fullmatch(title)
        # A heading that is merged over several columns stands in the first.
        within = merged and not title and len(found[merged]) < layers[merged].count
        if merged := merged if within else spelled(title, layers):
            own = found.setdefault(merged, {})
            unit = spelled(units[column], layers[merged].units)
            own[layers[merged].units.index(unit) if unit else len(own)] = column
        elif numbered and (layer := spelled(numbered[1], layers)):
            found.setdefault(layer, {})[int(numbered[2])] = column
        elif column != naming:
            for name, each in layers.items():
                unit = spelled(title, each.units)
                if unit and (place := each.units.index(unit)) not in found.get(name, {}):
                    found.setdefault(name, {})[place] = column
                    break
    return {name: [own[unit] for unit in sorted(own)] for name, own in found.items()}


def _pattern(pasted: Pasted, row: int, columns: list[int], layer: Layer) -> Floats:
    cell = pasted.rows[row][columns[0]]
    if len(columns) == layer.count and (layer.count > 1 or cell not in layer.units):
        return np.nan_to_num(np.array([pasted.number(row, each) for each in columns], np.float32))
    try:
        return read_pattern(cell, layer)
    except PlusphaseError as error:
        raise PlusphaseError(f"Pasted row {row + 1}, column {columns[0] + 1}: {error}") from None


def _read_events(text: str, layers: Mapping[str, Layer]) -> dict[str, list[str] | Floats]:
    """The names, each layer's patterns and each label's values."""
    roles = (PATTERNED, ("input", "target"), ("input",))
    widths = [sum(each.count for each in layers.values() if each.role in some) for some in roles]
    pasted = Pasted.of(text, widths)
    top, blank = pasted.rows[0], [""] * len(pasted.rows[0])
    headed = any(spelled(cell, layers) for cell in top) or pasted.is_header(0)
    first = headed + (headed and pasted.is_header(1))
    if not (rows := range(first, len(pasted.rows))):
        raise PlusphaseError("The pasted cells have a header, but no events below it.")
    titles, units = top if first else blank, pasted.rows[1] if first == 2 else blank
    named = next((c for c, each in enumerate(titles) if each and each.casefold() in NAMING), None)
    columns = _layer_columns(titles, units, layers, named)
    if named is not None and pasted.holds_numbers(named, first):
        # Such a column is a unit's after all, if it completes a layer.
        rival = _layer_columns(titles, units, layers, None)
        if any(len(columns.get(n, ())) < len(own) == layers[n].count for n, own in rival.items()):
            owner = next((n for n, own in rival.items() if named in own), "")
            if not any(spelled(title, [owner]) for title in titles):
                columns = rival
    spare = sorted(set(range(len(top))).difference(*columns.values()))
    titles = [title or unit for title, unit in zip(titles, units, strict=True)]
    naming = next((c for c in spare if titles[c] and titles[c].casefold() in NAMING), None)
    if naming is None and 0 in spare and (not pasted.holds_numbers(0, first) or not titles[0]):
        naming = 0 if first or not pasted.holds_numbers(0, first) else None
    spare = [column for column in spare if column != naming]
    numeric = [column for column in spare if pasted.holds_numbers(column, first)]
    missing = {name: each for name, each in layers.items() if name not in columns}
    needed = {name: each for name, each in missing.items() if each.role != "display"}
    inputs = {name: each for name, each in missing.items() if each.role == "input"}
    for wanted in (missing, needed, inputs):  # a test set may lack targets
        if sum(each.count for each in wanted.values()) == len(numeric) or (columns and not wanted):
            for name, each in wanted.items():
                columns[name], numeric = numeric[: each.count], numeric[each.count :]
            break
    else:
        counts = " and ".join(f"{each.count} for {name}" for name, each in needed.items())
        raise PlusphaseError(
            f"The pasted cells have {len(numeric)} columns of numbers, but it takes {counts}. "
            "Resize the layers, or put each layer's name above its first column."
        )
    # Without a column of names, an event is called by the words that give its inputs.
    worded = [own[0] for name, own in columns.items() if layers[name].role == "input"]
    words = (
        [c for c in worded if not pasted.holds_numbers(c, first)] if naming is None else [naming]
    )
    read: dict[str, list[str] | Floats] = {
        "name": [" ".join(pasted.rows[row][column] for column in words) for row in rows]
    }
    for name in (each for each in layers if each in columns):
        if len(own := columns[name]) not in (1, layers[name].count):
            raise PlusphaseError(
                f"{name} has {layers[name].count} units, but {len(own)} pasted columns. "
                "Resize it under Layers first."
            )
        read[name] = np.array([_pattern(pasted, row, own, layers[name]) for row in rows])
    for column in sorted(set(spare).difference(*columns.values())):
        if any(cells := [pasted.rows[row][column] for row in rows]):
            if not titles[column] and pasted.holds_numbers(column, first):
                raise PlusphaseError(
                    f"Pasted column {column + 1} has numbers, but no unit is left for them."
                )
            if (label := titles[column] or f"label {column + 1}") in read:
                raise PlusphaseError(f"Two pasted columns are called '{label:.40}'.")
            read[label] = cells
    return read


def _distinct(names: Sequence[str]) -> list[str]:
    taken: dict[str, None] = {}
    for row, written in enumerate(names, 1):
        name = " ".join(written.split())[:LONGEST_NAME] or f"event {row}"
        while name in taken:
            name = f"{name} {row}"
        taken[name] = None
    return list(taken)


def paste_events(project: Project, environment: str, text: str, append: bool = False) -> Project:
    """A row for each event. They replace the environment's events, or with `append` follow them."""
    layers, old = _patterned(project), _columns(project, environment)
    read = _read_events(text, layers)
    if append:
        if read.keys() != old.keys():
            raise PlusphaseError(
                f"Events added to {environment} need the same columns as it has: {', '.join(old)}."
            )
        read = {
            key: [*each, *read[key]] if isinstance(each, list) else np.vstack([each, read[key]])
            for key, each in old.items()
        }
    names = read["name"] = _distinct(list(read["name"]))
    table = entries.table_of(project, "environments", environment)
    is_large = len(names) * sum(each.count for each in layers.values()) > MOST_INLINE
    if "events" in table and not (is_large or spelled("sequence", read)):
        del read["name"]
        table["events"] = {
            name: {
                key: each[row] if isinstance(each, list) else as_written(each[row], layers[key], "")
                for key, each in read.items()
            }
            for row, name in enumerate(names)
        }
        return entries.change(project, "environments", environment, table)
    for name, each in project.spec.environments.items():
        if getattr(each, "like", None) == environment and table.keys() & OF_A_FILE:
            raise PlusphaseError(
                f"{name} takes its columns from {environment}. Paste into a new environment."
            )
    file = entries.free_file_name(project, f"{environment}.tsv")
    table = {k: v for k, v in table.items() if k not in OF_A_FILE} | {"kind": "table", "file": file}
    files = {file: write_table(read, file)}
    return entries.change(project, "environments", environment, table, files)


def _units_named(titles: Sequence[str], name: str, layer: Layer) -> list[int] | None:
    """The unit for each heading, if every heading names one."""
    units = []
    for title in titles:
        numbered = NUMBERED.fullmatch(title)
        if unit := spelled(title, layer.units):
            units.append(layer.units.index(unit))
        elif title.casefold() in ("bias", "biases"):
            units.append(BIAS)
        elif numbered and spelled(numbered[1], [name]):
            units.append(int(numbered[2]))
        else:
            return None
    if layer.count in units and 0 not in units:  # they were counted from 1
        units = [unit - (unit > 0) for unit in units]
    return units if units and max(units) < layer.count else None


def _units_at(titles: Sequence[str], count: int, start: int, biased: bool) -> list[int]:
    """Units by place: all of them if there are as many, else from the chosen cell on."""
    bias = [place for place, title in enumerate(titles) if title.casefold() in ("bias", "biases")]
    length = len(titles) - len(bias)
    if length in (count, count + (biased and not bias)):
        start = count - length
    units = list(range(max(start, 0) if bias else start, count + length))[:length]
    for place in bias:
        units.insert(place, BIAS)
    return units


def paste_weights(
    sim: Simulation, projection: str, text: str, sender: int = 0, receiver: int = 0
) -> int:
    """A row for each receiver. A smaller block starts at these units. Gives the number set.

    Headings that name units decide where cells go. An empty cell leaves its weight as it is.
    """
    name = sim.weights.wiring.named(projection)
    link, biased = sim.layout.projections[name], "bias" in sim.network.variables
    ends = [(end, sim.layout.layers[end]) for end in (link.sender, link.receiver)]
    pasted = Pasted.of(text, (1, ends[0][1].count - sender))
    top, corner = int(pasted.is_header(0)), pasted.rows[0][0]
    is_corner = top and (not corner or corner == link.receiver != link.sender)
    left = int(len(pasted.rows[0]) > 1 and bool(is_corner or not pasted.holds_numbers(0, top)))
    rows, columns = range(top, len(pasted.rows)), range(left, len(pasted.rows[0]))
    while len(columns) > ends[0][1].count and not any(row[columns[-1]] for row in pasted.rows):
        columns = columns[:-1]  # or the first would be taken for biases
    values = np.array([[pasted.number(r, c) for c in columns] for r in rows], np.float32)
    across = [pasted.rows[0][column] * top for column in columns]
    down = [pasted.rows[row][0] * left for row in rows]
    senders, receivers = _units_named(across, *ends[0]), _units_named(down, *ends[1])
    turned = _units_named(down, *ends[0]), _units_named(across, *ends[1])
    if senders is None and receivers is None and any(turned):
        values, across, down, (senders, receivers) = values.T, down, across, turned
    if receivers is None and all(each.isdecimal() and is_numeric(each) for each in down):
        receivers = _units_named([f"{link.receiver}[{each}]" for each in down], *ends[1])
    senders = senders or _units_at(across, ends[0][1].count, sender, biased)
    receivers = receivers or _units_at(down, ends[1][1].count, receiver, False)
    if max(senders) >= ends[0][1].count or not 0 <= min(receivers) <= max(receivers) < (
        ends[1][1].count
    ):
        raise PlusphaseError(
            f"{len(down)} rows of {len(across)} cells do not fit here. {name} has a row for each "
            f"of {ends[1][1].count} receivers, and a column for each of {ends[0][1].count} senders."
        )
    if BIAS in senders and not biased:
        raise PlusphaseError(f"Under {sim.project.spec.algorithm}, units have no biases.")
    given = np.full((ends[1][1].count, ends[0][1].count + 1), np.nan, np.float32)
    given[np.ix_(receivers, senders)] = values  # BIAS, as an index, is the last column
    return _set_cells(sim, name, given[:, :BIAS], given[:, BIAS])


def _set_cells(sim: Simulation, name: str, given: Floats, biases: Floats) -> int:
    weights = sim.weights
    matrix = weights.matrix(name)
    if len(absent := np.argwhere(np.isnan(matrix) & (np.nan_to_num(given) != 0))):
        receiver, sender = absent[0]
        raise PlusphaseError(f"{name} has no connection from unit {sender} to unit {receiver}.")
    chosen = ~np.isnan(given) & ~np.isnan(matrix)
    if chosen.any():
        sim.network.check_weights(given[chosen], name)
        weights.assign(name, np.where(chosen, given, matrix))
        for receiver, sender in np.argwhere(chosen).tolist():
            if weights.is_live(np.array([weights.place(name, sender, receiver)]))[0]:
                # This tells the run that it was changed.
                sim.set_weight(name, sender, receiver, float(given[receiver, sender]))
                break
    units = np.flatnonzero(~np.isnan(biases))
    for unit, value in zip(units.tolist(), numbers(biases[units]), strict=True):
        sim.set_bias(sim.layout.projections[name].receiver, unit, value)
    return int(chosen.sum()) + len(units)
