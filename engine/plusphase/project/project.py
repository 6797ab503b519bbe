"""A project as a value: its tables, its files and the user's settings."""

import copy
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from plusphase.display import Columns, html_table, page, paragraph
from plusphase.errors import PlusphaseError, choose, spelled, unknown
from plusphase.project.listing import Parameter, parameters
from plusphase.project.nested import Tables, leaves, put, put_all
from plusphase.project.params import AUTOMATIC
from plusphase.project.spec import Choice, Spec
from plusphase.project.translations import translations
from plusphase.project.validation import SECTIONS, build_spec, validated

NOT_SETTABLE = ("choices", "controls", "format")


@dataclass(frozen=True)
class Project:
    """A valid, immutable project that holds its own files. `set` and `edit` make new ones."""

    name: str
    data: Tables = field(repr=False)
    """The file's tables, before any choice or setting."""
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """Its tables, lesson and weights, by the names that `data` uses."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """What the user changed: values by choice name or by full dotted path."""
    path: Path | None = field(default=None, compare=False)
    text: str = field(default="", repr=False, compare=False)
    """The TOML that `data` was read from, whose comments a save keeps."""
    digests: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    """Of each file as it was opened or last saved. With `text`, they reveal outside edits."""
    spec: Spec = field(init=False, repr=False, compare=False)
    _stage_order: object = field(init=False, repr=False)
    """Tables are equal in any order, but projects whose stages were moved are not."""

    def __post_init__(self) -> None:
        self._build(None)

    def _build(self, known: tuple[Tables, Spec] | None) -> None:
        with self.blamed():
            object.__setattr__(self, "spec", build_spec(self._resolved, self.files, known))
        order = [*self.spec.stages], [[*each.stages] for each in self.spec.experiments.values()]
        object.__setattr__(self, "_stage_order", order)

    def _repr_html_(self) -> str:
        layers, controls = self.spec.layers, self.controls
        network: Columns = {
            "layer": list(layers),
            "role": [each.role for each in layers.values()],
            "size": ["{} × {}".format(*each.size) for each in layers.values()],
            "receives from": [
                ", ".join(
                    each.sender for each in self.spec.projections.values() if each.receiver == name
                )
                for name in layers
            ],
        }
        settings: Columns = {
            "setting": list(controls),
            "value": [each.value for each in controls.values()],
            "meaning": [each.help for each in controls.values()],
        }
        return page(
            f"{self.name} ({self.spec.algorithm})",
            paragraph(self.spec.summary),
            html_table(network),
            html_table(settings) * bool(controls),
            paragraph(f"Environments: {', '.join(self.spec.environments)}."),
        )

    def __getstate__(self) -> dict[str, Any]:
        """Only the fields: another thread may be filling in a cached property."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def lessons(self) -> list[str]:
        """The files of the lesson and of its translations."""
        lesson = self.spec.lesson
        return [lesson, *translations(lesson, self.files).values()] if lesson else []

    @property
    def training_files(self) -> dict[str, bytes]:
        """The files that can affect a run: all but the lessons, and the weights on offer."""
        aside = {*self.lessons, *(each.file for each in self.spec.weights.values())}
        return {name: content for name, content in self.files.items() if name not in aside}

    @cached_property
    def _resolved(self) -> Tables:
        """The tables with the choices, then the other settings, applied."""
        chosen = [self._option_values(name, self._option(name)) for name in self.choices]
        return _applied(self.data, *chosen, self._path_settings)

    @property
    def _path_settings(self) -> dict[str, Any]:
        return {path: value for path, value in self.settings.items() if path not in self.choices}

    def _with_settings(self, settings: Mapping[str, Any]) -> "Project":
        """The project under other settings, without checking again what they leave alone."""
        project = copy.copy(self)
        vars(project).update(settings=settings, choices=self.choices)
        project._build((self._resolved, self.spec))
        return project

    @contextmanager
    def blamed(self, key: str = "") -> Iterator[None]:
        """Put this project's file, and a key, in front of any mistake found within."""
        try:
            yield
        except PlusphaseError as error:
            file = self.path.name if self.path else self.name
            cause = str(error).removeprefix(f"{file}: ")
            raise PlusphaseError(": ".join(filter(None, (file, key, cause)))) from None

    @cached_property
    def choices(self) -> dict[str, Choice]:
        tables = self.data.get(spelled("choices", self.data) or "choices", {})
        if not isinstance(tables, dict):
            raise PlusphaseError("choices: should be a table of keys.")
        return {name: validated(Choice, each, f"choices.{name}") for name, each in tables.items()}

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """Every choice by its name, then every parameter by its dotted path."""
        found = parameters(self.spec)
        # An option may add a layer or an environment, so names are left out of the comparison.
        marked = {_table_and_key(path) for path, each in found.items() if each.rebuilds}
        chosen = {
            name: Parameter(
                name,
                self._option(name),
                str,
                each.help,
                each.default,
                options=tuple(each.options),
                rebuilds=not marked.isdisjoint(map(_table_and_key, each.paths)),
            )
            for name, each in self.choices.items()
        }
        return chosen | {p: e for p, e in found.items() if p.split(".")[0] not in NOT_SETTABLE}

    @property
    def control_names(self) -> dict[str, str]:
        """The name under which each main control shows its parameter's path."""
        return {each.path: name for name, each in self.controls.items()}

    @cached_property
    def controls(self) -> dict[str, Parameter]:
        """The main controls by name, without those that the algorithm in force has no use for."""
        shown = {name: self.parameters[name] for name in self.choices}
        with self.blamed():
            unbuilt = self.spec.layers.keys() - self.spec.rule.wiring(self.spec)[0].keys()
        for name, target in self.spec.controls.items():
            path = self._path(target)
            if path and self.in_force(path) and not any(f"layers.{n}." in path for n in unbuilt):
                shown[name] = self.parameters[path]
        return shown

    def in_force(self, path: str) -> bool:
        """False for the parameters of an algorithm other than the chosen one."""
        table = path.split(".")[0]
        return table == self.spec.algorithm or table not in self.spec.algorithms

    def parameter(self, name: str) -> Parameter:
        """What a choice's name, a control's, the algorithm's own key or a dotted path means."""
        control = spelled(name, self.spec.controls)
        path = self._path(self.spec.controls[control] if control else name)
        if path is None:
            prefix = f"{self.spec.algorithm}."
            own = [p.removeprefix(prefix) for p in self.parameters if p.startswith(prefix)]
            short = [*self.controls, *(key for key in own if "." not in key)]
            known = self.parameters if "." in name else dict.fromkeys(short)
            with self.blamed():
                raise PlusphaseError(unknown("setting", name, known))
        return self.parameters[path]

    def __getitem__(self, name: str) -> Any:
        return self.parameter(name).value

    def set(self, settings: Mapping[str, Any] | None = None, /, **named: Any) -> "Project":
        """The project with these settings, which may be text as a user types it.

        Choices go first, and take back earlier settings of the values that they govern.
        """
        wanted = {**(settings or {}), **named}
        kept = dict(self.settings)
        for written in list(wanted):
            if name := spelled(written, self.choices):
                with self.blamed(name):
                    option = choose("option", str(wanted.pop(written)), self.choices[name].options)
                for path in self._option_values(name, option):
                    kept.pop(path, None)
                kept[name] = option
        # The algorithm decides what a bare key such as `lrate` means.
        if key := spelled("algorithm", wanted):
            kept["algorithm"] = wanted.pop(key)
        project = self if kept == self.settings else self._with_settings(kept)
        if not wanted:
            return project
        paths = {project.parameter(name).path: value for name, value in wanted.items()}
        for path in paths:
            if not project.in_force(path):
                with self.blamed(path):
                    raise PlusphaseError(f"this has no effect under {project.spec.algorithm}.")
        values = {path: _as_data(project.parameters[path], v) for path, v in paths.items()}
        typed = project._with_settings(kept | values)
        # Keep the numbers that were understood, not the text that was typed.
        for path in values:
            if isinstance(value := typed.parameters[path].value, int | float | str):
                values[path] = value
        settings = kept | values
        return typed if settings == typed.settings else project._with_settings(settings)

    def limited(self, epochs: int) -> "Project":
        """The project with `training.epochs` at this, and no training stage any longer."""
        longer = {
            f"{self.spec.plan_path}.{name}.epochs": epochs
            for name, each in self.spec.plan.items()
            if each.train and (each.epochs or 0) > epochs
        }
        return self.set({"training.epochs": epochs} | longer)

    def under(self, tables: Tables) -> "Project":
        """The project with a stage's or a statistic's settings, but for other algorithms'."""
        settings = dict(leaves(tables))
        key = repr(settings)
        if settings and key not in self._variants:
            applying = {k: v for k, v in settings.items() if self.in_force(self.parameter(k).path)}
            if self.rebuilds(changed := self.set(applying)):
                raise PlusphaseError("these settings would take another network.")
            self._variants[key] = changed
        return self._variants.get(key, self)

    @cached_property
    def _variants(self) -> dict[str, "Project"]:
        """Each run of a batch asks for the same ones, and checking them is slow."""
        return {}

    def reset(self, *names: str) -> "Project":
        """The project without the named settings."""
        paths = {self.parameter(name).path for name in names}
        return self._with_settings({k: v for k, v in self.settings.items() if k not in paths})

    def edit(self, changes: Mapping[str, Any], files: Mapping[str, bytes] = {}) -> "Project":
        """The project with its tables changed by dotted path (None removes) and files added."""
        data, settings = self.data, dict(self.settings)
        for path, value in changes.items():
            data = put(data, path, value)
            settings = {k: v for k, v in settings.items() if not f"{k}.".startswith(f"{path}.")}
        return replace(self, data=data, settings=settings, files={**self.files, **files})

    def folded(self) -> "Project":
        """The same project with its settings written into its tables, as a save stores them."""
        places = {name: f"choices.{name}.default" for name in self.choices}
        for name in self.choices:
            for path in self._option_values(name, option := self._option(name)):
                places[path] = f"choices.{name}.options.{option}.{path}"
        values = {places.get(path, path): value for path, value in self.settings.items()}
        return replace(self, data=_applied(self.data, values), settings={})

    def rebuilds(self, other: "Project") -> bool:
        """Whether going from this project to `other` takes a new network.

        The order of the tables does not count: a network that goes on keeps its own.
        """
        if self._structure != other._structure:
            return True
        environments = other.spec.environments.items()
        changed = self.files != other.files
        return changed and any(each.leaks(name, self, other) for name, each in environments)

    @cached_property
    def _structure(self) -> dict[str, Any]:
        return {
            path: each.value
            for path, each in self.parameters.items()
            if each.rebuilds
            and self.in_force(path)
            and path not in self.choices
            # An environment may come or go, as long as it sets nothing that is marked.
            and not (path.startswith("environments.") and each.value == each.default)
        }

    def check_alternatives(self) -> None:
        """Find the mistakes that would otherwise wait until a choice or a control was used."""
        lost = {name: path for name, path in self.spec.controls.items() if not self._path(path)}
        seen = {_kinds(self.spec)}
        for spec in self._alternatives():
            if lost and (kinds := _kinds(spec)) not in seen:
                seen.add(kinds)
                found = parameters(spec)
                lost = {n: path for n, path in lost.items() if not _find(path, spec, found)}
        for name, target in lost.items():
            with self.blamed(f"controls.{name}"):
                raise PlusphaseError(unknown("parameter", target, self.parameters))

    def _alternatives(self) -> Iterator[Spec]:
        """The spec under each other option of each choice, at a cost that suits the option."""
        chosen = [self._option_values(name, self._option(name)) for name in self.choices]
        last = {path: place for place, values in enumerate(chosen) for path in values}
        known = self._resolved, self.spec
        for place, (name, choice) in enumerate(self.choices.items()):
            others = None
            for option in (each for each in choice.options if each != self._option(name)):
                values, data = self._option_values(name, option), self._resolved
                if any(last[path] == place and path not in values for path in chosen[place]):
                    # Something that the present option has set must be taken back.
                    rest = *chosen[:place], *chosen[place + 1 :], self._path_settings
                    data = others = others or _applied(self.data, *rest)
                data = _applied(data, {p: v for p, v in values.items() if last.get(p, 0) <= place})
                data = {key: each for key, each in data.items() if key.casefold() != "choices"}
                with self.blamed(f"choices.{name}.options.{option}"):
                    known = data, build_spec(data, self.files, known)
                yield known[1]

    def _path(self, name: str) -> str | None:
        return _find(name, self.spec, self.parameters)

    def _option(self, name: str) -> str:
        choice = self.choices[name]
        written = self.settings.get(name, choice.default)
        if written in choice.options:
            return str(written)
        if (option := spelled(written, choice.options)) is None:
            message = unknown("option", written, choice.options)
            raise PlusphaseError(f"choices.{name}.default: {message}")
        return option

    def _option_values(self, name: str, option: str) -> dict[str, Any]:
        return dict(leaves(self.choices[name].options[option]))


def _applied(data: Tables, *changes: Mapping[str, Any]) -> Tables:
    return put_all(data, (change for each in changes for change in each.items()))


def _table_and_key(path: str) -> tuple[str, str]:
    return path.partition(".")[0], path.rpartition(".")[2]


def _find(name: str, spec: Spec, known: Mapping[str, Parameter]) -> str | None:
    own = f"{spec.algorithm}.{name}"
    for path in (name, own, f"training.{name}"):
        if path in known:
            return path
    return spelled(name, known) or spelled(own, known)


def _kinds(spec: Spec) -> tuple[object, ...]:
    """What decides which parameters a spec has."""
    sections = (getattr(spec, each) for each in (*SECTIONS, "algorithms") if each != "choices")
    return spec.algorithm, *((name, type(e)) for each in sections for name, e in each.items())


def _as_data(parameter: Parameter, value: Any) -> Any:
    """A setting as a file would hold it: typed lists and tables are read as TOML."""
    if value is None:
        return AUTOMATIC
    if isinstance(value, str) and parameter.type not in (str, int, float, bool):
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            return tomllib.loads(f"value = {value}")["value"]
    return value
