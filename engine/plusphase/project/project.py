"""A project as a value: its tables, its files and the user's settings."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from plusphase.errors import PlusphaseError, choose, spelled, unknown
from plusphase.project.nested import Tables, leaves, put
from plusphase.project.parameters import Parameter, parameters
from plusphase.project.params import AUTOMATIC
from plusphase.project.spec import Choice, Spec
from plusphase.project.validation import build_spec, validated

NOT_SETTABLE = ("choices", "controls", "format")


@dataclass(frozen=True)
class Project:
    """Always valid, never changed, and whole without the disk: `set` and `edit` make new ones."""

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
    """Of each file as it was opened or last saved. With `text`, they tell who changed what."""
    spec: Spec = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        with self.blamed():
            data = self.data
            for name in self.choices:
                for path, value in self._option_values(name, self._option(name)).items():
                    data = put(data, path, value)
            for path, value in self.settings.items():
                if path not in self.choices:
                    data = put(data, path, value)
            object.__setattr__(self, "spec", build_spec(data, self.files))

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
        chosen = {
            name: Parameter(
                name, self._option(name), str, each.help, each.default, options=tuple(each.options)
            )
            for name, each in self.choices.items()
        }
        found = parameters(self.spec).items()
        return chosen | {path: p for path, p in found if path.split(".")[0] not in NOT_SETTABLE}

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
        project = self if kept == self.settings else replace(self, settings=kept)
        if not wanted:
            return project
        paths = {project.parameter(name).path: value for name, value in wanted.items()}
        for path in paths:
            if not project.in_force(path):
                with self.blamed(path):
                    raise PlusphaseError(f"this has no effect under {project.spec.algorithm}.")
        values = {path: _as_data(project.parameters[path], v) for path, v in paths.items()}
        typed = replace(project, settings=kept | values)
        # Keep the numbers that were understood, not the text that was typed.
        for path in values:
            if isinstance(value := typed.parameters[path].value, int | float | str):
                values[path] = value
        settings = kept | values
        return typed if settings == typed.settings else replace(project, settings=settings)

    def under(self, tables: Tables) -> "Project":
        """The project with a statistic's own settings, but for those of other algorithms."""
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
        return replace(self, settings={k: v for k, v in self.settings.items() if k not in paths})

    def edit(self, changes: Mapping[str, Any], files: Mapping[str, bytes] = {}) -> "Project":
        """The project with its tables changed by dotted path (None removes) and files added."""
        data, settings = self.data, dict(self.settings)
        for path, value in changes.items():
            data = put(data, path, value)
            settings = {k: v for k, v in settings.items() if not f"{k}.".startswith(f"{path}.")}
        return replace(self, data=data, settings=settings, files={**self.files, **files})

    def folded(self) -> "Project":
        """The same project with its settings written into its tables, as a save stores them."""
        data = self.data
        for path, value in self.settings.items():
            place = f"choices.{path}.default" if path in self.choices else path
            for name in self.choices:
                if path in self._option_values(name, option := self._option(name)):
                    place = f"choices.{name}.options.{option}.{path}"
            data = put(data, place, value)
        return replace(self, data=data, settings={})

    def rebuilds(self, other: "Project") -> bool:
        """Whether going from this project to `other` takes a new network."""
        return self._structure != other._structure

    @cached_property
    def _structure(self) -> list[Any]:
        marked = [p for p in self.parameters.values() if p.rebuilds and self.in_force(p.path)]
        return [(p.path, p.value) for p in marked]

    def check_alternatives(self) -> None:
        """Find the mistakes that would otherwise wait until a choice or a control was used."""
        variants = [self]
        for name, choice in self.choices.items():
            for option in choice.options.keys() - {self._option(name)}:
                with self.blamed(f"choices.{name}.options.{option}"):
                    variants.append(self.set({name: option}))
        for name, target in self.spec.controls.items():
            if not any(variant._path(target) for variant in variants):
                with self.blamed(f"controls.{name}"):
                    raise PlusphaseError(unknown("parameter", target, self.parameters))

    def _path(self, name: str) -> str | None:
        own = f"{self.spec.algorithm}.{name}"
        for path in (name, own, f"training.{name}"):
            if path in self.parameters:
                return path
        return spelled(name, self.parameters) or spelled(own, self.parameters)

    def _option(self, name: str) -> str:
        choice = self.choices[name]
        written = self.settings.get(name, choice.default)
        if (option := spelled(written, choice.options)) is None:
            message = unknown("option", written, choice.options)
            raise PlusphaseError(f"choices.{name}.default: {message}")
        return option

    def _option_values(self, name: str, option: str) -> dict[str, Any]:
        return dict(leaves(self.choices[name].options[option]))


def _as_data(parameter: Parameter, value: Any) -> Any:
    """A setting as a file would hold it: typed lists and tables are read as TOML."""
    if value is None:
        return AUTOMATIC
    if isinstance(value, str) and parameter.type not in (str, int, float, bool):
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            return tomllib.loads(f"value = {value}")["value"]
    return value
