"""Pictures as input: files or strokes, placed at random on a retina, and then filtered."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from plusphase.arrays import Doubles, Floats
from plusphase.environments import filters
from plusphase.environments.events import Events, Scene, Source
from plusphase.environments.retina import Figure, Photograph, Placement, Strokes
from plusphase.environments.stimuli import Stimulus
from plusphase.errors import PlusphaseError, choose
from plusphase.files.pictures import grey_pixels
from plusphase.project.params import KeyedError, Params, param
from plusphase.project.plugins import MOST_DRAWS, Environment

MOST_POINTS = 2000
PIXELS_AT_ONCE = 200_000
"""Pictures are filtered in batches that fit the processor's cache."""
Share = Annotated[float, Field(ge=-10, le=10)]
Scale = Annotated[float, Field(ge=0.01, le=100)]
Stroke = Annotated[list[tuple[Share, Share]], Field(min_length=1)]


class Picture(Params):
    """One picture: a file, some strokes or a stimulus."""

    file: str | None = param(None, "A picture in the project's folder.", refers="files")
    strokes: list[Stroke] = param(
        [], "Lines through points, [across, up], from [0, 0] at the bottom left to [1, 1]."
    )
    stimulus: Stimulus | None = param(None, "A spot, a bar or an edge, in the retina's pixels.")
    category: str | None = param(None, "Its unit in the `target` layer; by default, its own name.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if sum(map(bool, (self.file, self.strokes, self.stimulus))) != 1:
            raise KeyedError("file", "give a picture one of file, strokes and stimulus.")
        if sum(map(len, self.strokes)) > MOST_POINTS:
            raise KeyedError("strokes", f"these are over the limit of {MOST_POINTS:,} points.")
        return self


class Pictures(Environment):
    """Pictures on a retina, placed afresh in each epoch. It labels `picture` and `category`."""

    pictures: dict[str, Picture] = param({}, "The pictures, by name.")
    like: str | None = param(
        None,
        "Another environment of pictures, whose keys hold where this has none.",
        refers="environments",
    )
    only: list[str] = param([], "The pictures to show; by default, all.")
    without: list[str] = param([], "The pictures to leave out.")
    events: int = param(
        0, "The events in an epoch, shared evenly by the pictures; 0 is one each.", 0, MOST_DRAWS
    )
    retina: str | None = param(
        None,
        "The layer that shows the picture; by default, the first display, or else input.",
        refers="layers",
    )
    target: str | None = param(
        None, "The layer that has a unit named for each category.", refers="layers"
    )
    patch: float = param(
        0.0,
        "Show a random patch of a file, which spans this share of its shorter side; 0 shows all.",
        0,
        1,
    )
    pen: float = param(0.04, "The width of strokes, as a share of the picture's side.", 0.001, 1)
    shift: float = param(0.0, "The most that it moves each way, as a share of the retina.", 0, 1)
    scale: tuple[Scale, Scale] = param((1, 1), "The least and the most by which it is enlarged.")
    turn: float = param(0.0, "The most degrees by which it turns each way.", 0, 180)
    filter: Literal["none", "centre_surround", "oriented"] = param(
        "none", "What is made of the retina's picture, for the layers in `filtered`."
    )
    filtered: list[str] = param(
        [],
        "An on-centre and an off-centre layer, or one with pools of 4 × 5 oriented units.",
        refers="layers",
    )
    filter_size: int = param(6, "The width of a filter, in pixels.", 5, 64)
    filter_step: int = param(2, "The pixels from one filter to the next.", 1, 64)

    def source(self, scene: Scene) -> Source:
        eye = Eye(self, scene)
        names = eye.shown()
        figures, count = [eye.figure(name) for name in names], eye.table.events or len(names)
        scene.check_size(count)
        categories = [eye.table.pictures[name].category or name for name in names]
        targets = eye.targets(categories)

        @lru_cache(maxsize=1)  # every test gets the same placements
        def events(counts: tuple[int, ...], lots: bytes) -> Events:
            parts = np.split(np.frombuffer(lots).reshape(count, -1), np.cumsum(counts)[:-1])
            seen = [eye.at_random(*each) for each in zip(figures, parts, strict=True)]
            patterns = eye.patterns(np.concatenate(seen))
            patterns |= {layer: each.repeat(counts, axis=0) for layer, each in targets.items()}
            shown, kinds = (np.repeat(each, counts).tolist() for each in (names, categories))
            return Events.of(scene.layout, shown, patterns, {"picture": shown, "category": kinds})

        def epoch(number: int, rng: np.random.Generator) -> Events:
            counts = count // len(names) + (rng.permutation(len(names)) < count % len(names))
            lots = rng.random((count, len(Placement._fields)))
            return events(tuple(counts.tolist()), lots.tobytes())

        return epoch


class Eye:
    """How an environment of pictures reaches a network. It will show it any other picture too."""

    def __init__(self, table: Pictures, scene: Scene) -> None:
        self.table = table = table.in_full(scene.project.spec)
        self._project, self._layout = scene.project, scene.layout
        sheets = [*scene.layout.named("display"), *scene.layout.named("input")]
        if not sheets:
            raise PlusphaseError('retina: this needs a layer with role "input" or "display".')
        self.retina = choose("input or display layer", table.retina or sheets[0], sheets)
        self.size = scene.layout.layers[self.retina].size
        self._grid = self._checked_grid()

    @classmethod
    def of(cls, scene: Scene, environment: str | None = None) -> Self | None:
        """An environment's eye. By default the training's, or else the first with pictures."""
        spec = scene.project.spec
        names = [environment] if environment else [spec.training_environment, *spec.environments]
        tables = (spec.environments[choose("environment", n, spec.environments)] for n in names)
        return next((cls(each, scene) for each in tables if isinstance(each, Pictures)), None)

    def _checked_grid(self) -> tuple[int, int]:
        kind, names = self.table.filter, self.table.filtered
        layers = [self._layout.layers[name] for name in names if name != self.retina]
        wanted = {
            "none": "no layer",
            "centre_surround": "two layers of one size beside the retina, on and then off",
            "oriented": "one layer beside the retina, with pools of 4 units across and 5 up",
        }
        if kind == "none" and not names:
            return self.size
        count = len(names) if len({*names}) == len(layers) == len(names) else 0
        if kind == "centre_surround" and count == 2 and layers[0].size == layers[1].size:
            return layers[0].size
        pools = [tuple(np.divide(each.size, each.pools)) for each in layers]
        if kind == "oriented" and count == 1 and pools == [filters.POOL]:
            return layers[0].pools
        raise PlusphaseError(f'filtered: filter = "{kind}" takes {wanted[kind]}.')

    def shown(self) -> list[str]:
        """The names of the pictures that `only` and `without` leave."""
        table = self.table
        only, without = (
            {choose("picture", name, table.pictures) for name in names}
            for names in (table.only, table.without)
        )
        if names := [n for n in table.pictures if n in (only or {n}) and n not in without]:
            return names
        raise PlusphaseError("pictures: there are none to show.")

    def figure(self, name: str) -> Figure:
        picture = self.table.pictures[name]
        if picture.file:
            return self.photograph(self._project.files[picture.file], picture.file)
        if picture.stimulus:
            return Photograph(picture.stimulus.image(self.size).reshape(self.size[::-1]), 1, 1)
        return self.strokes([np.array(each) for each in picture.strokes])

    def strokes(self, strokes: Sequence[Doubles]) -> Strokes:
        return Strokes(strokes, min(self.size), self.table.pen)

    def photograph(self, content: bytes, name: str) -> Photograph:
        pixels = grey_pixels(content, name)
        whole = max(pixels.shape[1] / self.size[0], pixels.shape[0] / self.size[1])
        part = max(self.table.patch * min(pixels.shape), 1) / max(self.size)
        return Photograph(pixels, part if self.table.patch else whole)

    def targets(self, categories: list[str]) -> dict[str, Floats]:
        """Each category's pattern, if there is a target."""
        if not (name := self.table.target):
            return {}
        units = self._layout.layers[name].units
        on = [units.index(choose(f"unit of {name}", each, units)) for each in categories]
        return {name: (np.arange(len(units)) == np.array(on)[:, None]).astype(np.float32)}

    def at_random(self, figure: Figure, lots: Doubles) -> Floats:
        """A figure as the retina sees it, for each row of numbers from 0 to 1."""
        table, (x, y, right, up, _, turn) = self.table, 2 * lots.T - 1
        scale = table.scale[0] + (table.scale[1] - table.scale[0]) * lots[:, 4]
        # A patch keeps clear of the edges, however it is turned.
        corner = np.sqrt(self.size[0] ** 2 + self.size[1] ** 2) / 2 / scale
        wide, high = (np.maximum(side / 2 - corner, 0) * bool(table.patch) for side in figure.size)
        moved = right * (table.shift * self.size[0]), up * (table.shift * self.size[1])
        placed = Placement(x * wide, y * high, *moved, scale, turn * table.turn)
        return figure.seen(self.size, placed)

    def patterns(self, seen: Floats) -> dict[str, Floats]:
        """By layer, [event, unit], for what the retina sees."""
        table, sheets = self.table, {self.retina: seen}
        if table.filtered:
            apply = filters.oriented if table.filter == "oriented" else filters.centre_surround
            batches = np.array_split(seen, min(seen.size // PIXELS_AT_ONCE + 1, len(seen)))
            parts = [apply(b, self._grid, table.filter_size, table.filter_step) for b in batches]
            sheets |= zip(
                table.filtered, map(np.concatenate, zip(*parts, strict=True)), strict=True
            )
        return {layer: each.reshape(len(seen), -1) for layer, each in sheets.items()}
