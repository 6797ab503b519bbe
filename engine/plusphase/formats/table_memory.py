"""Wiring a table of features into a memory, as McClelland (1981) did.

Each row has an instance unit, and each column a layer with a unit for each of its values. An
instance and its features excite each other, and the units of a layer inhibit each other.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from plusphase.environments.encodings import Encoding
from plusphase.errors import PlusphaseError
from plusphase.files.names import fresh_name
from plusphase.files.tables.table import Table, plain_spelling
from plusphase.formats.column_roles import ColumnRole
from plusphase.formats.table_network import layer_size
from plusphase.project.nested import Tables

MEMORY = "constraint"
"""The algorithm under which a table becomes a memory."""
MOST_ROWS, MOST_COLUMNS = 300, 60
NAMED_CUES = 5
STEADY = 2.7
"""If step times the number of rows is much over this, inhibition overshoots and oscillates."""


class Feature(NamedTuple):
    units: list[str]
    values: list[str | None]
    """Each row's unit, or None at a gap."""


def memory_tables(table: Table, columns: Sequence[ColumnRole]) -> Tables:
    """A project's tables. A column whose role is "name" also names the instance units."""
    if len(table) > MOST_ROWS or len(columns) > MOST_COLUMNS:
        raise PlusphaseError(
            f"{table.name}: a memory holds at most {MOST_ROWS} rows and {MOST_COLUMNS} columns, "
            f"not {len(table):,} and {len(columns):,}."
        )
    if not columns:
        raise PlusphaseError(f"{table.name}: a memory needs at least one column of features.")
    features: dict[str, Feature] = {}
    names = None
    for column in columns:
        name = fresh_name(column.name, [*features, "Instances"], "Feature")
        features[name] = _feature(table, column)
        names = name if column.role == "name" else names
    instances: list[str] = []
    for row, own in enumerate(features[names].values if names else [None] * len(table)):
        instances.append(own if own and own not in instances else f"{own or 'row'} {row + 1}")
    layers = {name: _layer(each.units) for name, each in features.items()}
    layers = {name: layer | {"role": "input", "clamp": "soft"} for name, layer in layers.items()}
    layers["Instances"] = _layer(instances)
    links: list[Tables] = []
    for name, feature in features.items():
        pairs = [
            [row, value] for row, value in zip(instances, feature.values, strict=True) if value
        ]
        back = [pair[::-1] for pair in pairs]
        links.append({"from": name, "to": "Instances", "pattern": "pairs", "pairs": back})
        links.append({"from": "Instances", "to": name, "pattern": "pairs", "pairs": pairs})
    links += [{"from": name, "to": name} for name in layers]
    projections: Tables = {}
    for link in links:
        wanted = f"{link['from']}_to_{link['to']}"
        projections[fresh_name(wanted, [*projections, *layers], "")] = link
    step = min(0.1, round(STEADY / len(table), 3))
    rule = {"learning": "none", "units": "iac", "step": step, "max_cycles": round(10 / step)}
    rule |= {"clamp_gain": 4, "wt_mean": 1, "wt_within": -1, "wt_spread": 0}
    cues = {"kind": "patterns", "order": "sequential", "events": _cues(features, names)}
    controls = {"excitation": "wt_mean", "inhibition": "wt_within", "decay": "act_decay"}
    controls |= {"cue_strength": "clamp_gain", "cycles": "max_cycles"}
    return {
        "summary": f"Remembers {len(table)} rows, and retrieves them from any of their features.",
        "algorithm": MEMORY,
        MEMORY: rule,
        "layers": layers,
        "projections": projections,
        "environments": {"Cues": cues},
        "training": {"epochs": 1},
        "controls": {name: f"constraint.{key}" for name, key in controls.items()},
        "views": {"Retrieval": {"kind": "cues", "place": "left", "result": True}},
    }


def _feature(table: Table, column: ColumnRole) -> Feature:
    if column.kind == "matrix":
        raise PlusphaseError(f"{table.name}: '{column.name}' holds patterns, not a feature.")
    words = list(column.values) if column.kind == "category" else []
    gaps = Encoding(column=column.name, categories=words).gaps(table, column.name)
    cells, numbers = table.text(column.name), table.numbers_or_nan(column.name)
    spellings: dict[str | float, str] = {}
    values: list[str | None] = []
    for cell, number, gap in zip(cells, numbers.tolist(), gaps, strict=True):
        key = plain_spelling(cell) if np.isnan(number) else number
        values.append(None if gap else spellings.setdefault(key, " ".join(cell.split())))
    if not spellings:
        raise PlusphaseError(f"{table.name}: column '{column.name}' is empty.")
    # Names keep the order of the rows, as the instances do. Otherwise numbers come before words.
    keys = list(spellings)
    if column.role != "name":
        keys.sort(key=lambda key: (isinstance(key, str), key))
    return Feature(list(dict.fromkeys(spellings[key] for key in keys)), values)


def _layer(units: list[str]) -> Tables:
    return {"size": list(layer_size(len(units), 6)), "units": units}


def _cues(features: dict[str, Feature], names: str | None) -> Tables:
    """A few names, and the first value of each other column."""
    cues: Tables = {}
    for name, feature in sorted(features.items(), key=lambda item: item[0] != names):
        for unit in feature.units[: NAMED_CUES if name == names else 1]:
            cues[fresh_name(unit, cues, "cue")] = dict.fromkeys(features, "") | {name: unit}
    return cues
