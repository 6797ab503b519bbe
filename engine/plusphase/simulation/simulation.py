"""One run of a project: the object that the window, the command line and notebooks drive."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from textwrap import shorten
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from plusphase.arrays import Ints
from plusphase.environments.events import Events
from plusphase.errors import PlusphaseError, choose, spelled, unknown
from plusphase.files.disk import read_file, user_path
from plusphase.files.outputs import write_output
from plusphase.files.weights.transfer import from_weight_set, to_weight_set
from plusphase.files.weights.weight_set import WeightSet
from plusphase.network.frame import Frame
from plusphase.network.kernel_steps import BY_TRIAL
from plusphase.network.layout import Layout
from plusphase.network.random_streams import LESIONS, WEIGHTS, stream
from plusphase.network.weights import Weights
from plusphase.network.wiring import Wiring
from plusphase.project.project import Project
from plusphase.project.saved_settings import (
    SETTINGS,
    recipe_note,
    settings_note,
    under_saved_settings,
)
from plusphase.simulation.divergence import bound_from, within
from plusphase.simulation.evaluation import Bench
from plusphase.simulation.log import Log
from plusphase.simulation.loop import Loop, check_seed
from plusphase.simulation.outcome import Outcome
from plusphase.simulation.provenance import differences, start_of

FileName = str | PathLike[str]


def layout_of(project: Project) -> Layout:
    with project.blamed():
        return Layout(*project.spec.rule.wiring(project.spec))


def find_weights(project: Project, name: FileName) -> tuple[bytes, str]:
    """The content and name of a weights file: one on disk, or one that the project ships."""
    path = user_path(name)
    shipped = {each.file: each.file for each in project.spec.weights.values()}
    shipped |= {title: each.file for title, each in project.spec.weights.items()}
    if not path.exists() and path.name == str(name) and shipped:
        if (match := spelled(str(name), shipped)) is None:
            raise PlusphaseError(unknown("weights file", name, dict.fromkeys(shipped.values())))
        return project.files[shipped[match]], shipped[match]
    return read_file(path), str(name)


class Simulation(Loop):
    """A network in training. Making one compiles what it needs; a mistake changes nothing."""

    _brought: tuple[tuple[str, object], ...] = ()
    """The settings that came with loaded weights, and so give way to those of the next file."""

    def __init__(self, project: Project, seed: int = 0) -> None:
        check_seed(seed)
        layout = layout_of(project)
        with project.blamed():
            bench = Bench(project, Weights(Wiring(layout)), seed)
            bench.network.initialize(stream(seed, WEIGHTS))
        bench.check(epoch=1)
        super().__init__(bench)
        if (file := project.spec.training.weights) is not None:
            self.use_weights(_weight_set(project.files[file], file), file)
        self._compile()

    def _compile(self) -> None:
        """Call the kernels on no trials, so that no run's time includes their compiling."""
        nothing = Outcome(self.network, self.events(), np.arange(0), self.layout.width, False)
        self.network.advance(nothing.trials, 0, BY_TRIAL)
        for scorer in self.bench.scorers.values():
            scorer(nothing)
        within(self.weights.values, self.weights.bias, 0.0)

    def __repr__(self) -> str:
        state = f"{self.epoch} epochs{', diverged' * self.diverged}"
        return f"<Simulation of {self.project.name}, seed {self.seed}, {state}>"

    def __copy__(self) -> Self:
        """Shares all its parts. `fork` gives an independent copy."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        from plusphase.simulation.state import resumed, state_of

        return resumed, (self.project, state_of(self))

    @property
    def layout(self) -> Layout:
        return self.weights.layout

    @property
    def final(self) -> dict[str, float]:
        """The latest value of each statistic that has been measured."""
        latest = {name: self.progress.latest.get(name, np.nan) for name in self.progress.columns}
        return {name: value for name, value in latest.items() if not np.isnan(value)}

    def set(self, settings: Mapping[str, Any] | None = None, /, **named: Any) -> Self:
        """Change settings, as `Project.set` does, and apply them."""
        return self.apply(self.project.set(settings, **named))

    def apply(self, project: Project) -> Self:
        """Go on under a changed project, or start afresh if the change takes a new network."""
        if self.project.rebuilds(project):
            vars(self).update(vars(type(self)(project, self.seed)))
            return self
        # Names and positions may have changed. The order must not: the weights lie in it.
        before = self.layout
        self.weights.layout = layout_of(project).in_order(before.layers, before.projections)
        try:
            bench = Bench(project, self.weights, self.seed)
            bench.check(self.epoch + 1)
        except PlusphaseError:
            self.weights.layout = before
            raise
        if _task(project) != _task(self.project):
            self._leave_epoch()
            self.progress.streak = 0
        # Until training begins, the settings alone say all.
        changed = differences(self.project, project) if self.trials else {}
        self._move_to(bench)
        self._note("settings", ", ".join(changed.values()), "".join(changed) * (len(changed) == 1))
        return self

    def events(self, environment: str | None = None) -> Events:
        """An environment's events, as a test would get them; by default, the training's."""
        return self.bench.events(environment, self.epoch + self._in_epoch)

    def test(self, on: str | Events | None = None) -> Outcome:
        """Answer every event of an environment without learning, and score the answers."""
        if isinstance(on, Events):
            outcome = self.bench.test(on)
        else:
            spec = self.project.spec
            name = choose("environment", on or spec.training_environment, spec.environments)
            outcome = self.bench.test(self.events(name), name)
        outcome.provenance = self.provenance | {"epoch": self.epoch}
        return outcome

    def trace(self, events: Events, index: int) -> list[Frame]:
        """The test of one event, as a frame for each cycle."""
        return self.bench.trace(events, index, self.epoch)

    def probe(self, patterns: Mapping[str, ArrayLike]) -> Frame:
        """The answer to one set of patterns, given by layer."""
        return self.trace(Events.of(self.layout, ["painted"], patterns), 0)[-1]

    def cycle_log(self) -> Log:
        """Each layer's mean activity in each cycle of the next trial, which is not yet run."""
        twin, frames = self.fork(), list[Frame]()
        twin.warns = False
        while not twin.done and twin.trials == self.trials:
            frames.append(twin.step("cycle").frame())
        return cycle_log(frames, self.provenance)

    def load_weights(self, name: FileName, *, keep_settings: bool = True) -> Self:
        """Take the weights from a file, or from one that the project ships."""
        content, file = find_weights(self.project, name)
        try:
            return self.read_weights(content, file, keep_settings=keep_settings)
        except PlusphaseError as error:
            for recipe in self.project.spec.weights.values():
                if self.project.files[recipe.file] == content and recipe.set:
                    settings = ", ".join(f"{key}={value}" for key, value in recipe.settings.items())
                    raise PlusphaseError(f"{error} It was trained with {settings}.") from None
            raise

    def read_weights(self, content: bytes, name: str, *, keep_settings: bool = True) -> Self:
        """Take a file's weights, and the settings that their answers depend on.

        With `keep_settings`, those that the user has set stay as they are.
        """
        saved, project = _weight_set(content, name), self.project
        own = {k: v for k, v in project.settings.items() if (k, v) not in self._brought}
        if note := saved.notes.get(SETTINGS) or recipe_note(project, content):
            try:
                project = under_saved_settings(
                    project, note, saved.network, own if keep_settings else {}
                )
            except PlusphaseError as error:
                raise PlusphaseError(f"{name}: {error}") from None
        if project is self.project:
            return self.use_weights(saved, name)
        vars(self).update(vars(self.fork().apply(project).use_weights(saved, name)))
        self._brought = tuple(each for each in project.settings.items() if each[0] not in own)
        return self

    def use_weights(self, saved: WeightSet, name: str = "the weights") -> Self:
        """Take these weights, with their lesions in place of the present ones."""
        try:
            loaded = from_weight_set(
                saved, Weights(self.weights.wiring), self.network.weight_limits
            )
        except PlusphaseError as error:
            raise PlusphaseError(f"{name} does not fit {self.project.name}: {error}") from None
        self.weights.take(loaded)
        self.network.continue_schedule(saved.epoch - self.epoch)
        if self.diverged:
            self._recover()
        file = saved.file or "another network"
        if not self.trials:  # these take the place of all that was done to the network before
            self.progress.record = (start_of(self.project),)
        self._note("weights", f"loaded the weights of {file}" if self.trials else "", weights=file)
        if loaded.lesioned:
            self._note("lesion", f"took the lesions of {file}")
        return self._altered(weights=True)

    def _recover(self) -> None:
        """Clear the momentum, traces and activity that a divergence left behind."""
        self.progress.divergence = ""
        for array in (*self.weights.planes.values(), *self.network.state.values()):
            if array.dtype.kind == "f":
                array[...] = 0

    def _altered(self, weights: bool) -> Self:
        """The network was changed from outside, so it has yet to show that it passes."""
        if not self.diverged:
            self.progress.bound = max(self.progress.bound, bound_from(self.weights))
        self.progress.streak, self.progress.altered_at = 0, self.trials
        if weights:
            self.network.weights_changed()
        return self

    def weight_set(self) -> WeightSet:
        saved = to_weight_set(
            self.weights, self.project.name, self.epoch + self.network.epochs_ahead
        )
        return replace(saved, notes={SETTINGS: settings_note(self.project)})

    def save_weights(self, name: FileName, *, replace: bool = False) -> Self:
        """Write emergent's text format, gzipped if the name ends in .gz.

        Without `replace`, no file is replaced but earlier weights that no project uses.
        """
        from plusphase.files.weights.weights_file import write_weights

        if self.diverged:
            raise PlusphaseError(f"{name} was not written. {self.divergence}")
        write_output(name, write_weights(self.weight_set(), Path(name).name), replace)
        return self

    def set_weight(self, projection: str, sender: int, receiver: int, value: float) -> Self:
        place = self.weights.place(projection, sender, receiver)
        self.network.check_weights(np.array([value], np.float32), projection)
        if not self.weights.is_live(np.array([place]))[0]:
            raise PlusphaseError(f"{projection}: this connection is lesioned.")
        self.weights.values[place] = value
        weight = f"the weight of {projection} from unit {sender} to unit {receiver}"
        self._note("edit", f"set {weight} to {value:g}", weight)
        return self._altered(weights=True)

    def set_bias(self, layer: str, unit: int, value: float) -> Self:
        if not np.isfinite(value):
            raise PlusphaseError(f"{layer}: a bias must be a finite number.")
        self.weights.bias[self.layout.span(layer)][self._units(layer, [unit])] = value
        bias = f"the bias of {layer} unit {unit}"
        self._note("edit", f"set {bias} to {value:g}", bias)
        return self._altered(weights=False)

    def lesion_units(self, layer: str, units: Sequence[int]) -> Self:
        self.weights.lesion_units(layer, self._units(layer, units))
        listed = shorten(", ".join(map(str, units)), 200, placeholder=f" … ({len(units):,} in all)")
        self._note("lesion", f"lesioned {layer} unit{'s' * (len(units) != 1)} {listed}")
        return self._altered(weights=False)

    def lesion(self, part: str, share: float, draw: int = 0) -> Self:
        """Silence a random share of a layer's units, or cut one of a projection's connections.

        Under one `draw`, a larger share includes a smaller one.
        """
        if not 0 <= share <= 1:
            raise PlusphaseError(f"a lesion's share lies between 0 and 1, not at {share}.")
        name = choose("layer or projection", part, [*self.layout.layers, *self.layout.projections])
        rng = stream(self.seed, LESIONS, draw)
        if name in self.layout.layers:
            units = rng.permutation(self.layout.layers[name].count)
            self.weights.lesion_units(name, units[: round(share * len(units))])
        else:
            places = np.concatenate([chunk[2] for chunk in self.weights.wiring.chunks(name)])
            rng.shuffle(places)
            self.weights.lesion_connections(places[: round(share * len(places))])
        drawn = f" (draw {draw})" if draw else ""
        self._note("lesion", f"lesioned {100 * share:g}% of {name}{drawn}")
        return self._altered(weights=name not in self.layout.layers)

    def restore(self) -> Self:
        """Undo every lesion."""
        if self.weights.lesioned:
            self._note("restore", "undid every lesion")
        if self.weights.restore():
            self.network.weights_changed()
        return self

    def _units(self, layer: str, units: Sequence[int]) -> Ints:
        count = self.layout.layers[choose("layer", layer, self.layout.layers)].count
        if any(not 0 <= unit < count for unit in units):
            raise PlusphaseError(f"{layer} has units 0 to {count - 1}.")
        return np.array(units, np.int64)


def _weight_set(content: bytes, name: str) -> WeightSet:
    from plusphase.files.weights.weights_file import read_weights

    return replace(read_weights(content, name), file=Path(name).name)


def _task(project: Project) -> tuple[object, ...]:
    """What an epoch under way cannot outlast."""
    spec = project.spec
    rule = spec.training.criterion, spec.training.at_most
    return spec.environments[spec.training_environment], spec.statistics, rule, project.files


def cycle_log(frames: Sequence[Frame], provenance: Mapping[str, object] = {}) -> Log:
    """Each layer's mean activity in each of these frames."""
    columns: dict[str, ArrayLike] = {
        counter: [getattr(frame, counter) for frame in frames]
        for counter in ("epoch", "trial", "phase", "cycle")
    }
    for layer in frames[0].layout.layers if frames else ():
        columns[f"{layer}_act"] = [frame.values(layer).mean() for frame in frames]
    return Log(columns, provenance)
