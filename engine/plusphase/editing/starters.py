"""What a new entry is given, so that it works at once wherever the network allows."""

from typing import Any

import numpy as np

from plusphase.editing.editable_table import scene_of
from plusphase.editing.units import as_written
from plusphase.environments.events import Events
from plusphase.environments.rules import source_of
from plusphase.network.layout import PATTERNED, Layout
from plusphase.project.listing import describe
from plusphase.project.nested import Tables
from plusphase.project.params import Params, fields_by_key
from plusphase.project.plugins import ENVIRONMENTS, STATISTICS
from plusphase.project.project import Project

EXAMPLES: dict[str, Tables] = {
    "stimuli": {"events": {"spot": {"shape": "spot"}}},
    "pictures": {"pictures": {"bar": {"strokes": [[[0.2, 0.5], [0.8, 0.5]]]}}, "pen": 0.2},
    "conditioning": {"stimuli": {"CS": {"onset": 0}, "US": {"onset": 1}}},
    "grid_world": {"map": ["S..", "..G"]},
    "classes": {"classes": {"correct": {"same": "name"}, "other": {}}},
    "measure": {"measure": "cycles", "total": "mean"},
    "count": {"of": {}},
    "reaction_time": {"total": "mean"},
    "harmony": {"total": "mean"},
    "activity": {"total": "mean"},
}


def sample_of(project: Project, environment: str) -> Events:
    return source_of(scene_of(project), environment)(1, np.random.default_rng(0))


def required_keys(project: Project, model: type[Params]) -> Tables:
    """A likely name for each key that must name a layer or an environment."""
    spec = project.spec
    targets = Layout(spec.layers, {}).named("target")
    likely = {"layers": [*spec.layers, *targets][-1], "environments": spec.training_environment}
    table: Tables = {}
    for key, (_, field) in fields_by_key(model).items():
        if field.is_required() and (each := describe(key, field, None)).refers in likely:
            name = likely[str(each.refers)]
            table[key] = name if each.type is str else [name]
    return table


def starter(project: Project, section: str, kind: str) -> Tables:
    """`kind` is a registered one or, for the sections without, a word of Build's Add menu."""
    spec = project.spec
    layout, trained = Layout(spec.layers, {}), spec.training_environment
    if section == "stages":
        used = {each.train for each in spec.stages.values()}
        tested = {each.environment for each in spec.statistics.values()} - {trained}
        if kind == "test":
            return {"test": next((n for n in spec.environments if n in tested), trained)}
        return {"train": next((n for n in spec.environments if n not in used), trained)}
    if section == "lesions":
        # Off at first, or adding it would damage the network on show.
        if kind == "units":
            return {"layers": (layout.named("hidden") or [*spec.layers])[:1], "share": 0}
        if kind == "noise":
            return {"noise": 0}
        return {"projections": [*spec.projections][:1], "share": 0}
    if section == "experiments":
        return {"across": "epoch"} if kind == "curves" else {}
    model = (ENVIRONMENTS if section == "environments" else STATISTICS)[kind]
    table: dict[str, Any] = {"kind": kind} | required_keys(project, model) | EXAMPLES.get(kind, {})
    if kind == "patterns":
        layers = {name: spec.layers[name] for name in layout.named(*PATTERNED)}
        blank = {n: as_written(np.zeros(e.count, np.float32), e, "") for n, e in layers.items()}
        table["events"] = {"event 1": blank}
    elif kind == "script":
        table["blocks"] = {"block 1": {"events": list(sample_of(project, trained).names[:2])}}
    elif kind == "store_recall":
        sizes = [spec.layers[name].count for name in layout.named("target")]
        inputs = sorted(layout.named("input"), key=lambda n: spec.layers[n].count not in sizes)
        cues = [name for name in inputs[1:] if spec.layers[name].count > 1]
        table |= dict(zip(("items", "cues"), inputs[:1] + cues, strict=False))
    elif kind == "grammar":
        letters = [u for name in layout.named("input") for u in spec.layers[name].units] or "ab"
        table["nodes"] = {"0": {letters[0]: "1"}, "1": {letters[-1]: "2"}, "2": {}}
    return table
