"""Adding, renaming, resizing, moving and removing layers."""

from collections.abc import Mapping
from itertools import count
from typing import Any

import numpy as np

from plusphase.editing import layer_patterns, renaming
from plusphase.editing.checks import checked_project
from plusphase.editing.draft import Draft, Path, matches
from plusphase.editing.models import ERROR_STATISTICS
from plusphase.editing.projections import usual_name
from plusphase.editing.units import numbers, origins, resized
from plusphase.errors import PlusphaseError, choose
from plusphase.files.names import fresh_name
from plusphase.network.layout import PATTERNED, Layout
from plusphase.project.project import Project
from plusphase.project.structure import MOST_UNITS, Layer, Role
from plusphase.project.validation import validated

USUAL_NAMES = {"target": "Output"}
USUAL_SIZES = {"hidden": (4, 4)}


def add_layer(
    project: Project,
    role: Role = "hidden",
    name: str | None = None,
    size: tuple[int, int] | None = None,
) -> Project:
    """An input, target or display gets blank patterns. A context copies the last hidden layer."""
    spec, draft = project.spec, Draft(project)
    taken = [*spec.layers, *spec.projections]
    if name is None:
        name = fresh_name(USUAL_NAMES.get(role, role.title()), taken, "Layer")
    name = renaming.checked_name(name, taken, "layer")
    table: dict[str, Any] = {"size": list(size or USUAL_SIZES.get(role, (2, 1)))}
    table |= {} if role == "hidden" else {"role": role}
    if role == "context":
        source = _default_source(project, name)
        table |= {"size": list(spec.layers[source].size), "copies": source}
        table |= {"pools": list(spec.layers[source].pools)} if spec.layers[source].pooled else {}
    layer = validated(Layer, table, f"layers.{name}")
    _check_room(project, layer.count)
    draft.put(f"layers.{name}", table)
    _follow_role(draft, name, "hidden", layer)
    return checked_project(draft)


def rename_layer(project: Project, old: str, new: str) -> Project:
    """Projections that are named after their ends are renamed too."""
    spec, draft = project.spec, Draft(project)
    old = choose("layer", old, spec.layers)
    if new.strip() == old:
        return project
    taken = [each for each in (*spec.layers, *spec.projections) if each != old]
    new = renaming.checked_name(new, taken, "layer")
    if spec.layers[old].role in PATTERNED:
        layer_patterns.rename(draft, old, new)
    renaming.rename(draft, "layers", old, new)
    _rename_units(draft, old, new, spec.layers[old].units)
    for name, projection in spec.projections.items():
        ends = projection.sender, projection.receiver
        if old in ends and name == usual_name(*ends, ()):
            others = [new, *(each for each in taken if each != name)]
            sender, receiver = (new if end == old else end for end in ends)
            taken.append(usual_name(sender, receiver, others))
            renaming.rename(draft, "projections", name, taken[-1])
    return checked_project(draft)


def resize_layer(project: Project, name: str, size: tuple[int, int]) -> Project:
    """Layers that must be as large change with it: contexts, and those joined one to one."""
    spec, draft = project.spec, Draft(project)
    name = choose("layer", name, spec.layers)
    sized = validated(Layer, {"size": list(size)}, f"layers.{name}")
    _check_room(project, sized.count - spec.layers[name].count)
    tied = [(each, layer.copies) for each, layer in spec.layers.items() if layer.copies]
    tied += [(p.sender, p.receiver) for p in spec.projections.values() if p.pattern == "one_to_one"]
    family = [name]
    for each in family if sized.count != spec.layers[name].count else ():
        family += sorted({n for pair in tied if each in pair for n in pair} - set(family))
    for member in family:
        _resize(draft, member, sized.size)
    return checked_project(draft)


def _resize(draft: Draft, name: str, size: tuple[int, int]) -> None:
    old = draft.original.spec.layers[name]
    new = old.model_copy(update={"size": size, "units": _unit_names(old.units, old.size, size)})
    draft.put(f"layers.{name}.size", list(size))
    if size[0] % old.blocks[0] or size[1] % old.blocks[1]:
        draft.put(f"layers.{name}.{'pools' if old.pooled else 'groups'}", None)
    if old.role in PATTERNED:
        layer_patterns.reshape(draft, name, old, new)

    def fitted(values: list[Any]) -> list[Any]:
        if len(values) != old.count:
            return values  # they belong to another option's size
        return numbers(resized(np.array(values, np.float32), old.size, size))

    def follow(path: Path, value: Any) -> Any:
        if matches(path, f"*.layers.{name}.k") and isinstance(value, int) and value >= new.count:
            # With every unit a winner, a layer could tell no two events apart.
            return max(1, min(round(value * new.count / old.count), new.count))
        if not isinstance(value, list) or not value:
            return value
        if matches(path, f"layers.{name}.units") and len(value) == old.count:
            return _unit_names(list(map(str, value)), old.size, size)
        if matches(path, f"layers.{name}.bias"):
            return fitted(value)
        for title, projection in draft.original.spec.projections.items():
            if matches(path, f"projections.{title}.weights"):
                if projection.sender == name:
                    value = [fitted(row) for row in value]
                if projection.receiver == name:
                    columns = (fitted(list(column)) for column in zip(*value, strict=True))
                    value = [list(row) for row in zip(*columns, strict=True)]
        return value

    draft.rewrite_values(follow)
    _follow_pairs(draft, name, new, origins(old.size, size).tolist())


def _follow_pairs(draft: Draft, name: str, new: Layer, before: list[int]) -> None:
    """Keep listed connections on their units, which had the numbers `before`, or drop them."""
    old = draft.original.spec.layers[name]
    now: dict[Any, Any] = {was: unit for unit, was in enumerate(before) if was >= 0}
    if old.units:
        now |= {old.units[was]: new.units[unit] if new.units else unit for was, unit in now.items()}

    def follow(path: Path, value: Any) -> Any:
        for title, projection in draft.original.spec.projections.items():
            if matches(path, f"projections.{title}.pairs", f"projections.{title}.without"):
                if projection.sender == name:
                    value = [[now[one], other] for one, other in value if one in now]
                if projection.receiver == name:
                    value = [[one, now[other]] for one, other in value if other in now]
        return value

    draft.rewrite_values(follow)


def _unit_names(names: list[str], old: tuple[int, int], new: tuple[int, int]) -> list[str]:
    """New units are numbered."""
    if not names:
        return []
    taken = set(names)
    spare = (name for number in count(len(names)) if (name := f"u{number}") not in taken)
    return [names[place] if place >= 0 else next(spare) for place in origins(old, new).tolist()]


def move_layers(project: Project, positions: Mapping[str, tuple[float, float] | None]) -> Project:
    """Draw these layers elsewhere. With no positions at all, layers are arranged in rows."""
    draft = Draft(project)
    for name, position in positions.items():
        place = position and numbers(np.round(position, 2).astype(np.float32))
        draft.put(f"layers.{choose('layer', name, project.spec.layers)}.position", place)
    return draft.project()


def remove_layer(project: Project, name: str) -> Project:
    """Remove a layer with its projections, patterns, statistics and the contexts that copy it."""
    spec, draft = project.spec, Draft(project)
    name = choose("layer", name, spec.layers)
    _check_not_last_input(project, name)
    going = [name]
    for each in going:
        going += [n for n, layer in spec.layers.items() if layer.copies == each and n not in going]
    if spec.layers[name].role in PATTERNED:
        layer_patterns.remove(draft, name)
    for each in going:
        renaming.remove(draft, "layers", each)
    return checked_project(draft)


def set_role(project: Project, name: str, role: Role, copies: str | None = None) -> Project:
    """A layer that becomes a context takes the size of the layer that it copies."""
    name = choose("layer", name, project.spec.layers)
    if role != "input":
        _check_not_last_input(project, name)
    old, draft = project.spec.layers[name], Draft(project)
    source = None
    if role == "context":
        others = [each for each in project.spec.layers if each != name]
        source = copies or old.copies or _default_source(project, name)
        source = choose("other layer", source, others)
        if (copied := project.spec.layers[source]).count != old.count:
            fitting = resize_layer(set_role(project, name, "hidden"), name, copied.size)
            return set_role(fitting, name, role, source)
    draft.put(f"layers.{name}.role", role)
    draft.put(f"layers.{name}.copies", source)
    _follow_role(draft, name, old.role, old.model_copy(update={"role": role}))
    return checked_project(draft)


def name_units(project: Project, name: str, units: list[str]) -> Project:
    """Give each unit a name or, with an empty list, none. The patterns stay what they were."""
    name = choose("layer", name, project.spec.layers)
    old, draft = project.spec.layers[name], Draft(project)
    new = validated(Layer, {"size": list(old.size), "units": units}, f"layers.{name}")
    draft.put(f"layers.{name}.units", units or None)
    _rename_units(draft, name, name, units)
    _follow_pairs(draft, name, new, list(range(old.count)))
    if old.role in PATTERNED:
        layer_patterns.reshape(draft, name, old, new)
    return checked_project(draft)


def _rename_units(draft: Draft, old: str, new: str, units: list[str]) -> None:
    layer = draft.original.spec.layers[old]

    def titles(name: str, own: list[str]) -> list[str]:
        return own or [f"{name}[{unit}]" for unit in range(layer.count)]

    pairs = zip(titles(old, layer.units), titles(new, units), strict=True)
    renaming.rename_units(draft, {before: after for before, after in pairs if before != after})


def _follow_role(draft: Draft, name: str, before: Role, layer: Layer) -> None:
    if layer.role in PATTERNED and before not in PATTERNED:
        layer_patterns.add(draft, name, layer)
    elif before in PATTERNED and layer.role not in PATTERNED:
        layer_patterns.remove(draft, name)
    if layer.role == "context" and not _layers_with_role(draft.original, "context"):
        layer_patterns.keep_order(draft)
    spec = draft.original.spec
    if layer.role == "target" and not _layers_with_role(draft.original, "target"):
        for title, statistic in ERROR_STATISTICS.items():
            if title not in spec.statistics:
                draft.put(f"statistics.{title}", statistic)
                if spec.training.criterion is None and statistic["kind"] == "errors":
                    draft.put("training.criterion", title)


def _layers_with_role(project: Project, role: Role) -> list[str]:
    return Layout(project.spec.layers, {}).named(role)


def _default_source(project: Project, context: str) -> str:
    hidden = [each for each in _layers_with_role(project, "hidden") if each != context]
    if not hidden:
        raise PlusphaseError("A context copies a hidden layer. Add one first.")
    return hidden[-1]


def _check_not_last_input(project: Project, name: str) -> None:
    if _layers_with_role(project, "input") == [name]:
        raise PlusphaseError(f"{name} is the only input layer. Add another one first.")


def _check_room(project: Project, added: int) -> None:
    """Before any patterns are made for so many units."""
    if sum(layer.count for layer in project.spec.layers.values()) + added > MOST_UNITS:
        raise PlusphaseError(f"A network has at most {MOST_UNITS:,} units.")
