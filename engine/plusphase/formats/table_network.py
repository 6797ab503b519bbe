"""The network, statistics and controls for a table's layers, under backprop and either Leabra."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from plusphase.files.names import fresh_name
from plusphase.project.nested import Tables, leaves, put

ALGORITHMS = ("backprop", "leabra", "xcal")
SPREAD = 10
"""Leabra's units are mostly on or off, so it gets a row of this many for each number."""
GRADED_GAIN = 15
"""With this gain and slow learning, Leabra averages a noisy number and does not chase each row."""
PIXELS_STEP = 20
"""A picture's pixels times backprop's rate. With more, a step drives the hidden units to an end."""
TRIALS = {"backprop": 200_000, "leabra": 100_000, "xcal": 50_000}
"""A run is about this long, whatever the size of the table."""
FEWEST_EPOCHS, MOST_EPOCHS = 20, 2000


@dataclass(frozen=True)
class ColumnLayer:
    """An input or target layer that encodes some columns. `size` has one unit for each number."""

    role: str
    kind: Literal["number", "class", "pattern", "picture"]
    size: tuple[int, int]
    columns: list[dict[str, Any]]
    units: list[str] = field(default_factory=list)
    active: int = 1
    """How many units are usually on."""


def network_tables(
    encoded: dict[str, ColumnLayer], environment: Tables, algorithm: str, rows: int
) -> Tables:
    """A project's tables. Its `learn_rule` choice changes whatever the other algorithm needs."""
    variants = {each: _variant(encoded, environment, each, rows) for each in ALGORITHMS}
    tables = variants[algorithm]
    own = dict(leaves(tables))
    options: Tables = {name.upper(): {"algorithm": name} for name in variants}
    for name, variant in variants.items():
        for path, value in leaves(variant):
            if own.get(path) != value:
                options = put(options, f"{name.upper()}.{path}", value)
    choice = {"default": algorithm.upper(), "help": "How the network learns.", "options": options}
    controls = {
        "hidden_size": "layers.Hidden.size",
        "epochs": "training.epochs",
        "backprop_lrate": "backprop.lrate",
        "momentum": "backprop.momentum",
        "leabra_lrate": "leabra.lrate",
        "hebb": "leabra.hebb",
        "xcal_lrate": "xcal.lrate",
    }
    return (
        tables
        | _parameters(encoded, tables["projections"])
        | {"controls": controls, "choices": {"learn_rule": choice}}
    )


def _variant(
    encoded: dict[str, ColumnLayer], environment: Tables, algorithm: str, rows: int
) -> Tables:
    layers: Tables = {}
    columns: Tables = {}
    for name, layer in encoded.items():
        if layer.role == "target":
            layers.setdefault("Hidden", {"size": [7, 7]})
        layers[name] = {"size": list(layer.size), "role": layer.role}
        layers[name] |= {"units": layer.units} if layer.units else {}
        columns[name] = layer.columns
        if layer.kind == "number" and algorithm != "backprop":
            layers[name] |= {"size": [SPREAD, len(layer.columns)], "units": []}
            columns[name] = [each | {"units": SPREAD} for each in layer.columns]
    projections: Tables = {}
    for name, layer in encoded.items():
        links: list[Tables] = [{"from": name, "to": "Hidden"}]
        if layer.role == "target":
            links = [{"from": "Hidden", "to": name}, links[0] | {"feedback": True}]
        for link in links:
            projections[fresh_name(f"{link['from']}_to_{link['to']}", projections, "")] = link
    environments = {"train": environment | {"columns": columns}}
    if "held_out" in environment:
        environments["held_out"] = {"kind": "table", "like": "train", "part": "held_out"}
    epochs = min(max(float(f"{TRIALS[algorithm] / rows:.1g}"), FEWEST_EPOCHS), MOST_EPOCHS)
    statistics = _statistics(encoded, "held_out" in environments)
    training: Tables = {"epochs": int(epochs)}
    if "cnt_err" in statistics:
        training |= {"criterion": "cnt_err", "stop_after": 5}
    return {
        "algorithm": algorithm,
        "layers": layers,
        "projections": projections,
        "environments": environments,
        "statistics": statistics,
        "training": training,
    }


def _statistics(encoded: dict[str, ColumnLayer], split: bool) -> Tables:
    kinds = {layer.kind for layer in encoded.values() if layer.role == "target"}
    statistics: Tables = {}
    if "number" in kinds:
        name, score = "mse", {"kind": "sse", "tolerance": 0, "total": "mean"}
        meaning = "The mean squared error of the {} rows, over units that run from 0 to 1."
    else:
        kind = "wrong_winner" if kinds == {"class"} else "errors"
        name, score = "pct_err", {"kind": kind, "total": "percent"}
        meaning = "The percentage of {} rows answered wrongly."
    statistics[name] = score | {"help": meaning.format("training")}
    if split:
        held_out = {"environment": "held_out", "help": meaning.format("held-out")}
        statistics[f"held_out_{name}"] = score | held_out
    if name == "pct_err":
        statistics["cnt_err"] = {"kind": score["kind"], "help": "Training rows answered wrongly."}
    return statistics


def _parameters(encoded: dict[str, ColumnLayer], projections: Tables) -> Tables:
    targets = {name: layer for name, layer in encoded.items() if layer.role == "target"}
    softmax = {name: {"units": "softmax"} for name, s in targets.items() if s.kind == "class"}
    winners: Tables = {}
    for name, layer in targets.items():
        # A pattern's count of active units may vary. A spread number keeps about three on.
        winners[name] = {"kwta": "basic" if layer.kind == "class" else "average", "k": layer.active}
        if layer.kind == "number":
            winners[name] |= {"k": 3 * len(layer.columns), "gain": GRADED_GAIN}
            winners["Hidden"] = {"gain": GRADED_GAIN}
    lrate = 0.002 if "Hidden" in winners else 0.01
    pixels = sum(math.prod(each.size) for each in encoded.values() if each.kind == "picture")
    step = float(f"{min(0.05, PIXELS_STEP / max(pixels, 1)):.1g}")
    backprop = {"error": "cross_entropy", "lrate": step, "momentum": 0.5}
    return {
        "backprop": backprop | ({"layers": softmax} if softmax else {}),
        "leabra": {"lrate": lrate, "hebb": 0.001, "layers": winners},
        "xcal": _modern_parameters(encoded, projections),
    }


def _modern_parameters(encoded: dict[str, ColumnLayer], projections: Tables) -> Tables:
    layers: Tables = {}
    for name, layer in encoded.items():
        share = 3 / SPREAD if layer.kind == "number" else layer.active / math.prod(layer.size)
        layers[name] = {"expected_activity": min(max(round(share, 2), 0.01), 1)}
    graded = any(each.kind == "number" and each.role == "target" for each in encoded.values())
    rates = {"lrate": 0.02, "gain": GRADED_GAIN * (1 if graded else 2)}
    rates |= {"normalize": False, "momentum": False} if graded else {}
    weaker = {name: {"rel": 0.2} for name, each in projections.items() if each.get("feedback")}
    return rates | {"layers": layers, "projections": weaker}


def layer_size(count: int, row: int = 12) -> tuple[int, int]:
    """One row for a few units, and for many the rectangle nearest to a square."""
    divisors = (up for up in range(1, math.isqrt(count) + 1) if count % up == 0)
    rows = max(divisors) if count > row else 1
    return count // rows, rows
