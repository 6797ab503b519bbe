"""A grid world, in which each event follows from the action that the network chose in the last."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Literal

import numpy as np

from plusphase.arrays import Floats
from plusphase.environments.events import Events, Scene, Source
from plusphase.errors import PlusphaseError
from plusphase.project.params import param
from plusphase.project.plugins import Environment

WALL, FLOOR, START = "#", ".", "S"
MOVES = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0)}
"""In the order of the action layer's units."""
MOST_CELLS = 900


class GridWorld(Environment):
    """The input has a unit for each cell, and the target layer gets the reward.

    A cell with a reward ends the walk. It shows no input, so nothing more is expected there, and
    the next tick is at a start. Events are labelled with their `cell`, its `sign`, and the `move`
    that led there: `nearer` to the best reward, `wasted`, or `start`.
    """

    order: Literal["sequential"] = param("sequential", "Ticks come in order.")
    map: list[str] = param(
        ..., "The rows from the top: # is a wall, . is floor, S a start, and others are `rewards`."
    )
    rewards: dict[str, float] = param({"G": 1.0}, "The signs that end a walk, and their rewards.")
    action: str = param(
        "Action", "The layer whose four units move up, right, down and left.", refers="layers"
    )
    cost: float = param(0.0, "What each move takes from the reward.", 0, 10)
    slip: float = param(0.0, "The chance that a move goes in a random direction.", 0, 1)
    ticks: int = param(100, "Ticks in an epoch, which begins at a start.", 2, 100_000)

    def source(self, scene: Scene) -> Source:
        grid, layout = Maze(self), scene.layout
        (seen, _), (rewarded, _) = scene.only_layer("input"), scene.only_layer("target")
        if layout.layers[seen].size != (grid.width, grid.height):
            raise PlusphaseError(
                f"{seen} should have the map's size, [{grid.width}, {grid.height}]."
            )
        if self.action not in layout.layers or layout.layers[self.action].count != len(MOVES):
            raise PlusphaseError(f"action: {self.action} should be a layer of four units.")
        scene.check_size(self.ticks)

        @cache
        def event(cell: int, move: str) -> Events:
            sign, name = grid.signs[cell], grid.name(cell)
            shown = (np.arange(len(grid.signs)) == cell) & (sign not in self.rewards)
            reward = self.rewards.get(sign, 0) - self.cost * (move != "start")
            labels = {"cell": [name], "sign": [sign], "move": [move]}
            names = [f"{name} {sign}" if sign in self.rewards else name]
            return Events.of(layout, names, {seen: shown, rewarded: [reward]}, labels)

        def start(rng: np.random.Generator) -> Events:
            return event(grid.starts[int(rng.random() * len(grid.starts))], "start")

        def respond(
            events: Events, last: int, answer: Mapping[str, Floats], rng: np.random.Generator
        ) -> Events:
            cell, action = grid.cells[events.labels["cell"][last]], answer[self.action]
            if grid.signs[cell] in self.rewards:
                return start(rng)
            way = int(action.argmax())
            if action[way] <= 0:  # a lesioned actor stands still
                return event(cell, "wasted")
            if self.slip and rng.random() < self.slip:
                way = int(rng.random() * len(MOVES))
            there = grid.neighbours[cell][way]
            return event(there, "nearer" if grid.away[there] < grid.away[cell] else "wasted")

        def epoch(number: int, rng: np.random.Generator) -> Events:
            first, count = start(rng), self.ticks
            return replace(
                first,
                names=list(first.names) * count,
                patterns=first.patterns.repeat(count, axis=0),
                starts=np.arange(count) == 0,
                labels={name: list(each) * count for name, each in first.labels.items()},
                respond=respond,
            )

        return epoch


class Maze:
    """A world's map, checked. Cells are numbered as units are, from the bottom left."""

    def __init__(self, world: GridWorld) -> None:
        rows = ["".join(row.split()) for row in world.map]
        self.width, self.height = len(rows[0]) if rows else 0, len(rows)
        self.signs = "".join(reversed(rows))
        if len(self.signs) > MOST_CELLS:
            raise PlusphaseError(f"map: it has over {MOST_CELLS} cells.")
        for sign in world.rewards:
            if len(sign) != 1 or sign in WALL + FLOOR + START:
                raise PlusphaseError(f"rewards.{sign}: a sign is one character, and not #, . or S.")
        for number, row in enumerate(rows, 1):
            if len(row) != self.width:
                raise PlusphaseError(f"map: row {number} has {len(row)} cells, not {self.width}.")
            for sign in sorted(set(row) - {WALL, FLOOR, START, *world.rewards}):
                raise PlusphaseError(f"map: row {number} has {sign}, which is not in `rewards`.")
        ends = {cell: world.rewards[s] for cell, s in enumerate(self.signs) if s in world.rewards}
        self.starts = [cell for cell, sign in enumerate(self.signs) if sign == START]
        if not self.starts or not ends:
            raise PlusphaseError("map: it needs a start, S, and a cell with a reward.")
        self.cells = {self.name(cell): cell for cell in range(len(self.signs))}
        self.floor = [cell for cell, sign in enumerate(self.signs) if sign in FLOOR + START]
        self.neighbours = [
            [self._moved(cell, *move) for move in MOVES.values()] for cell in self.cells.values()
        ]
        """Where each action leads from each cell. Into a wall, that is the cell itself."""
        best = max(ends.values())
        queue = deque(cell for cell in ends if ends[cell] == best)
        self.away = [0 if cell in queue else np.inf for cell in self.cells.values()]
        """The fewest moves from each cell to the best reward."""
        while queue:
            cell = queue.popleft()
            for other in self.neighbours[cell]:
                if other not in ends and self.away[other] == np.inf:
                    self.away[other] = self.away[cell] + 1
                    queue.append(other)

    def name(self, cell: int) -> str:
        return f"{cell % self.width},{cell // self.width}"

    def _moved(self, cell: int, across: int, up: int) -> int:
        x, y = cell % self.width + across, cell // self.width + up
        inside = 0 <= x < self.width and 0 <= y < self.height
        return y * self.width + x if inside and self.signs[y * self.width + x] != WALL else cell
