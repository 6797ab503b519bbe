"""One run of a project: the object that the window, the command line and notebooks drive."""

import copy
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from plusphase.display import Picture, html_picture, html_table, page, picture_of
from plusphase.environments.events import Events
from plusphase.environments.given import events_from, events_of_patterns, with_rows
from plusphase.errors import PlusphaseError, choose
from plusphase.files.weights.transfer import from_weight_set
from plusphase.files.weights.weight_set import WeightSet
from plusphase.network.base import Network
from plusphase.network.frame import Frame
from plusphase.network.kernel_steps import BY_CYCLE, BY_PHASE, BY_TRIAL, CYCLE, CYCLES_RUN, POSITION
from plusphase.network.layout import Layout
from plusphase.network.random_streams import WEIGHTS, stream
from plusphase.network.weights import Weights
from plusphase.network.wiring import Wiring
from plusphase.project.project import Project
from plusphase.simulation import lesions, weight_files
from plusphase.simulation.divergence import DivergenceWarning, bound_from
from plusphase.simulation.log import Log, cycle_log
from plusphase.simulation.outcome import Outcome, frame_of
from plusphase.simulation.prediction import Predictions, PredictionWarning, Predictor
from plusphase.simulation.progress import Progress, trial_log
from plusphase.simulation.provenance import described, differences, start_of
from plusphase.simulation.stage import Stage, layout_of, stages_of
from plusphase.simulation.trainer import WHOLE_EPOCH, Trainer
from plusphase.simulation.weight_files import FileName

Level = Literal["cycle", "phase", "trial", "sequence", "epoch", "run"]
LEVELS: tuple[Level, ...] = get_args(Level)
STRIDES = {"cycle": BY_CYCLE, "phase": BY_PHASE}


def check_seed(seed: int) -> None:
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**63:
        raise PlusphaseError(f"a seed is a whole number from 0 up, not {seed}.")


class Simulation:
    """A network in training, with its tests, logs and files. An error changes nothing."""

    warns = True
    """Whether to warn of a divergence or a cut log. Not for callers that report it themselves."""
    trials_kept: float = 1_000_000
    """About how many of the latest trials the trial log holds; `math.inf` keeps all."""
    _loaded_settings: tuple[tuple[str, object], ...] = ()
    """The settings that came with loaded weights, and so give way to those of the next file."""

    def __init__(self, project: Project, seed: int = 0) -> None:
        if not isinstance(project, Project):
            raise PlusphaseError("Simulation takes a Project. `plusphase.load` also takes a name.")
        check_seed(seed)
        layout = layout_of(project)
        with project.blamed():
            stages = stages_of(project, Weights(Wiring(layout)), seed)
            stages[0].network.initialize(stream(seed, WEIGHTS))
        self.trainer = Trainer(project, stages)
        if (file := project.spec.starting_weights) is not None:
            self.use_weights(weight_files.read_start(project.files[file], file), file)
        self.trainer.set_lesions()
        self.trainer.compile()

    def __repr__(self) -> str:
        state = f"{self.epoch} epochs{', diverged' * self.diverged}"
        return f"<Simulation of {self.project.name}, seed {self.seed}, {state}>"

    def _repr_html_(self) -> str:
        final = html_table({name: [value] for name, value in self.final.items()})
        views = ("network", "graph") if self.epoch else ("network",)
        pictures = (html_picture(self, view, (480, 380)) for view in views)
        return page(repr(self).strip("<>"), final * bool(self.final), *pictures)

    def picture(
        self, view: str = "network", size: tuple[int, int] | None = None, **options: Any
    ) -> Picture:
        """One of the window's views, by title or kind, with the options of its `[views]` table."""
        return picture_of(self, view, size, options)

    def __copy__(self) -> Self:
        """Shares all its parts. `fork` gives an independent copy."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        from plusphase.simulation.state import resumed, state_of

        return resumed, (self.project, state_of(self))

    def fork(self) -> Self:
        """An independent copy, which goes on exactly as this one would."""
        twin = copy.copy(self)
        twin.trainer = self.trainer.fork()
        return twin

    def rewind(self) -> Self:
        """Begin a new run, with empty logs, from the present weights and lesions."""
        self.trainer.restart(self.progress.restarted(self.trials, str(self.provenance["changes"])))
        return self

    def cycle_log(self) -> Log:
        """Each layer's mean activity in each cycle of the next trial, which is not yet run."""
        twin, frames = self.fork(), list[Frame]()
        twin.warns = False
        while not twin.done and twin.trials == self.trials:
            frames.append(twin.step("cycle").frame())
        return cycle_log(frames, self.provenance, self.project.spec.statistics)

    # Its parts

    @property
    def stage(self) -> Stage:
        return self.trainer.stage

    @property
    def progress(self) -> Progress:
        return self.trainer.progress

    @property
    def project(self) -> Project:
        return self.trainer.project

    @property
    def seed(self) -> int:
        return self.trainer.stage.evaluator.seed

    @property
    def network(self) -> Network[Any]:
        return self.trainer.stage.network

    @property
    def weights(self) -> Weights:
        return self.trainer.stage.network.weights

    @property
    def layout(self) -> Layout:
        return self.weights.layout

    # Where the run stands

    @property
    def final(self) -> dict[str, float]:
        """The latest value of each statistic that has been measured."""
        latest = {name: self.progress.latest.get(name, np.nan) for name in self.progress.columns}
        return {name: value for name, value in latest.items() if not np.isnan(value)}

    @property
    def epoch(self) -> int:
        """Epochs completed."""
        return self.trainer.progress.epoch

    @property
    def trials(self) -> int:
        """Training trials completed in this run."""
        return self.trainer.progress.trials + self.trainer.under_way(POSITION)

    @property
    def cycles(self) -> int:
        return self.trainer.progress.cycles + self.trainer.under_way(CYCLES_RUN)

    @property
    def phase_is_over(self) -> bool:
        return self.trainer.under_way(CYCLE) == 0

    @property
    def met_criterion(self) -> bool:
        """With stop rules in its stages: whether it has met them all."""
        stages = self.trainer.stages
        if self.stage.name and (ruled := {s.name for s in stages if s.training.stops_early}):
            return ruled <= {each["name"] for each in self.progress.stages if each["met"]}
        return self.progress.streak >= max(self.stage.training.stop_after, 1)

    @property
    def divergence(self) -> str:
        """If the weights grew without bound: a message that says so, and what to lower."""
        return self.progress.divergence

    @property
    def diverged(self) -> bool:
        return bool(self.progress.divergence)

    @property
    def done(self) -> bool:
        """Whether the run has met its stop rule, used up its epochs or diverged."""
        return self.trainer.done

    def frame(self) -> Frame:
        """The units' values and the counters, now."""
        return frame_of(
            self.network, self.trainer.outcome, self.trainer.present_epoch, self.stage.name
        )

    @property
    def provenance(self) -> dict[str, object]:
        """What it takes to make this run again."""
        return self._describe(self.progress.record)

    @property
    def _describe(self) -> Callable[..., dict[str, object]]:
        return partial(described, self.project.name, self.seed)

    @property
    def epoch_log(self) -> Log:
        """Every statistic for every epoch."""
        return self.progress.epoch_log(self._describe)

    @property
    def trial_log(self) -> Log:
        """The training's statistics for each trial."""
        if (recent := self.progress.recent) and recent[0].epoch > 1 and self.warns:
            warnings.warn(
                f"The trial log starts at epoch {recent[0].epoch:,}. To keep every trial, set "
                "`trials_kept = math.inf` before training.",
                stacklevel=2,
            )
        return self.trial_log_maker()()

    def trial_log_maker(self) -> Callable[..., Log]:
        """A quick stand-in for `trial_log`: call it later, on any thread, for the log as of now."""
        trainer, progress = self.trainer, self.progress
        names = list({each.name: None for stage in trainer.stages for each in stage.scores})
        rows = trainer.trial_rows()
        return partial(trial_log, rows, names, progress.record, self._describe, progress.stages)

    # Training

    def step(self, level: Level = "trial") -> Self:
        """Run to the end of the present cycle, phase, trial, sequence, epoch or run."""
        chosen = level if level in LEVELS else choose("step level", level, LEVELS)
        if chosen == "run":
            return self.run()
        if not self.trainer.done:
            count = WHOLE_EPOCH if chosen == "epoch" else 1
            if chosen == "sequence":
                count = self.trainer.rest_of_sequence()
            self.trainer.advance(count, STRIDES.get(chosen, BY_TRIAL), self.trials_kept)
            self._warn_of_divergence()
        return self

    def run(self) -> Self:
        """Train until the run is done."""
        while not self.done:
            self.run_for(0.1)  # Ctrl+C is only heard between compiled calls
        return self

    def run_trials(self, count: int) -> Self:
        """Train for this many trials, or until the run is done."""
        while count > 0 and not self.trainer.done:
            count -= self.trainer.advance(count, BY_TRIAL, self.trials_kept)
            self._warn_of_divergence()
        return self

    def run_for(self, seconds: float) -> Self:
        """Train for about this long, in whole trials, and for at least one."""
        if not self.done:
            self.trainer.run_for(seconds, self.trials_kept)
            self._warn_of_divergence()
        return self

    def _warn_of_divergence(self) -> None:
        if self.trainer.progress.divergence and self.warns:
            message = f"{self.project.name}, seed {self.seed}: {self.divergence}"
            warnings.warn(message, DivergenceWarning, stacklevel=1)

    # Testing

    def events(self, environment: str | None = None) -> Events:
        """An environment's events, as a test would get them; by default, the training's."""
        return self.stage.evaluator.events(environment, self.trainer.present_epoch)

    def test(
        self,
        on: Any = None,
        *,
        statistic: str | None = None,
        score: bool = True,
        epoch: int | None = None,
    ) -> Outcome:
        """Answer an environment, `Events`, patterns by layer or a DataFrame, without learning.

        Every statistic that applies is scored, or none with `score=False`. With `statistic`, the
        test is that statistic's alone: under its settings, by default on its environment, and
        keeping only the layers that it reads. `epoch` is for environments that change in a run.
        """
        epoch = self.trainer.present_epoch if epoch is None else epoch
        if not isinstance(on, str | Events | None):
            on = events_from(on, self.project, self.layout, self.seed)
        outcome = self.stage.evaluator.test(on, epoch, statistic, score)
        outcome.describe = partial(self._describe, self.progress.record, epoch=self.epoch)
        return outcome

    def trace(self, events: Events, index: int) -> list[Frame]:
        """The test of one event, as a frame for each cycle."""
        return self.stage.evaluator.trace(events, index, self.epoch)

    def probe(self, patterns: Mapping[str, ArrayLike]) -> Frame:
        """The answer to one set of patterns, by layer: values, or the names of the units on."""
        return self.trace(events_of_patterns(patterns, self.layout, "painted"), 0)[-1]

    def predict(self, rows: Any, *, sheet: str | None = None) -> Predictions:
        """Answer new rows: a table's file, pictures, a DataFrame, columns by name or an array."""
        ready = isinstance(rows, Predictor)
        predictor = rows if ready else Predictor(self.stage.evaluator, rows, sheet)
        if self.diverged:
            raise PlusphaseError(f"nothing can be predicted. {self.divergence}")
        made = self._describe(self.progress.record, epoch=self.epoch)
        untrained = not (self.trials or made["weights"] or made["changes"])
        untrained = untrained and self.project.spec.learns
        remarks = ["The network is not trained, so its answers mean nothing."] * untrained
        found = predictor.predictions(self.stage.evaluator, made, remarks)
        if found.remarks and self.warns:
            warnings.warn("\n".join(found.remarks), PredictionWarning, stacklevel=2)
        return found

    # Changes from outside

    def set(self, settings: Mapping[str, Any] | None = None, /, **named: Any) -> Self:
        """Change settings, as `Project.set` does, and apply them."""
        return self.apply(self.project.set(settings, **named))

    def set_environment(self, name: str, rows: Any, **keys: Any) -> Self:
        """Make a DataFrame, or arrays by layer, an environment, with any keys of a `table`."""
        project = with_rows(self.project, name, rows, keys)
        self.fork().apply(project).events(name)  # a mistake in the rows changes nothing
        return self.apply(project)

    def apply(self, project: Project) -> Self:
        """Go on under a changed project, or start afresh if the change takes a new network."""
        if self.project.rebuilds(project):
            vars(self).update(vars(type(self)(project, self.seed)))
            return self
        # Names and positions may have changed. The order must not: the weights lie in it.
        before = self.layout
        self.weights.layout = layout_of(project).in_order(before.layers, before.projections)
        try:
            stages = stages_of(project, self.weights, self.seed, self.epoch + 1)
        except PlusphaseError:
            self.weights.layout = before
            raise
        # Until training begins, the settings alone say all.
        changed = differences(self.project, project) if self.trials else {}
        self.trainer.follow(project, stages)
        if self.trainer.set_lesions():
            self._altered(weights=False)
        self.note("settings", ", ".join(changed.values()), "".join(changed) * (len(changed) == 1))
        return self

    def load_weights(self, name: FileName, *, keep_settings: bool = True) -> Self:
        """Take the weights from a file, or from one that the project ships."""
        content, file = weight_files.find(self.project, name)
        try:
            return self.read_weights(content, file, keep_settings=keep_settings)
        except PlusphaseError as error:
            if hint := weight_files.training_hint(self.project, content):
                raise PlusphaseError(f"{error}{hint}") from None
            raise

    def read_weights(self, content: bytes, name: str, *, keep_settings: bool = True) -> Self:
        """Take a file's weights, and the settings that their answers depend on.

        With `keep_settings`, those that the user has set stay as they are.
        """
        saved, settings = weight_files.read(content, name), self.project.settings
        own = {k: v for k, v in settings.items() if (k, v) not in self._loaded_settings}
        kept = own if keep_settings else {}
        project = weight_files.under_its_settings(self.project, saved, content, name, kept)
        if project is self.project:
            return self.use_weights(saved, name)
        vars(self).update(vars(self.fork().apply(project).use_weights(saved, name)))
        self._loaded_settings = tuple(
            each for each in project.settings.items() if each[0] not in own
        )
        return self

    def use_weights(self, saved: WeightSet, name: str = "the weights") -> Self:
        """Take these weights, with their lesions in place of the present ones."""
        try:
            loaded = from_weight_set(saved, self.weights.blank(), self.network.limits_of)
        except PlusphaseError as error:
            raise PlusphaseError(f"{name} does not fit {self.project.name}: {error}") from None
        with self.trainer.lesions_lifted():
            self.weights.take(loaded)
        self.network.continue_schedule(saved.epoch - self.epoch)
        if self.diverged:  # clear the momentum, traces and activity that it left behind
            self.progress.divergence = ""
            self.weights.clear_planes()
            for array in self.network.state.values():
                if array.dtype.kind == "f":
                    array[...] = 0
        file = saved.file or "another network"
        if not self.trials:  # these take the place of all that was done to the network before
            self.progress.record = (start_of(self.project),)
        self.note("weights", f"loaded the weights of {file}" if self.trials else "", weights=file)
        if loaded.lesioned:
            self.note("lesion", f"took the lesions of {file}")
        return self._altered(weights=True)

    def _altered(self, weights: bool) -> Self:
        """The network was changed from outside, so it must meet the criterion anew."""
        if not self.diverged:
            self.progress.bound = max(self.progress.bound, bound_from(self.weights))
        self.progress.streak = 0
        if weights:
            self.network.weights_changed()
        return self

    def weight_set(self) -> WeightSet:
        epoch = self.epoch + self.network.epochs_ahead
        return weight_files.with_settings(self.trainer.own_weights(), self.project, epoch)

    def save_weights(self, name: FileName, *, replace: bool = False) -> Self:
        """Write emergent's text format, gzipped if the name ends in .gz.

        Without `replace`, no file is replaced but earlier weights that no project uses.
        """
        self.weights_writer(name, replace=replace)()
        return self

    def weights_writer(self, name: FileName, *, replace: bool = False) -> Callable[[], None]:
        """A function that saves the weights as they are now, while training goes on."""
        if self.diverged:
            raise PlusphaseError(f"{name} was not written. {self.divergence}")
        epoch = self.epoch + self.network.epochs_ahead
        now = self.trainer.own_weights().copy(), self.project, epoch
        return lambda: weight_files.write(name, weight_files.with_settings(*now), replace)

    def set_weight(self, projection: str, sender: int, receiver: int, value: float) -> Self:
        place = self.weights.place(projection, sender, receiver)
        self.network.check_weights(np.array([value], np.float32), projection)
        if not self.weights.is_live(np.array([place]))[0]:
            raise PlusphaseError(f"{projection}: this connection is lesioned.")
        self.weights.values[place] = value
        weight = f"the weight of {projection} from unit {sender} to unit {receiver}"
        self.note("edit", f"set {weight} to {value:g}", weight)
        return self._altered(weights=True)

    def set_bias(self, layer: str, unit: int, value: float) -> Self:
        if not np.isfinite(value):
            raise PlusphaseError(f"{layer}: a bias must be a finite number.")
        units = lesions.checked_units(self.layout, layer, [unit])
        self.weights.bias[self.layout.places(layer)[units]] = value
        bias = f"the bias of {layer} unit {unit}"
        self.note("edit", f"set {bias} to {value:g}", bias)
        return self._altered(weights=False)

    def lesion_units(self, layer: str, units: Sequence[int]) -> Self:
        with self.trainer.lesions_lifted():
            self.note("lesion", lesions.lesion_units(self.weights, layer, units))
        return self._altered(weights=False)

    def lesion(self, part: str, share: float, draw: int = 0) -> Self:
        """Silence a random share of a layer's units, or cut one of a projection's connections.

        Under one `draw`, a larger share includes a smaller one.
        """
        part = lesions.part_named(self.layout, part)
        with self.trainer.lesions_lifted():
            self.note("lesion", lesions.lesion_share(self.weights, part, share, self.seed, draw))
        return self._altered(weights=part not in self.layout.layers)

    def restore(self) -> Self:
        """Undo every lesion but those of the project's settings."""
        with self.trainer.lesions_lifted():
            if self.weights.lesioned:
                self.note("restore", "undid every lesion")
            if self.weights.restore():
                self.network.weights_changed()
        return self

    def note(self, kind: str, words: str, subject: str = "", weights: str | None = None) -> None:
        """Enter a change from outside in the run's record. `Change` describes the arguments."""
        self.progress.note(self.project, self.trials, kind, words, subject, weights)
