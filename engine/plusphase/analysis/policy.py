"""What a network expects, and what it would do, in each cell of its grid world."""

from dataclasses import dataclass

import numpy as np

from plusphase.arrays import Doubles
from plusphase.environments.events import Events
from plusphase.environments.grid_world import MOVES, GridWorld, Maze
from plusphase.errors import PlusphaseError, choose
from plusphase.simulation.simulation import Simulation


@dataclass(frozen=True, eq=False)
class GridPolicy:
    """Walls and the cells that end a walk have NaN."""

    world: GridWorld
    maze: Maze
    values: Doubles
    chances: Doubles
    """[cell, action]."""

    def route(self, start: int) -> list[int]:
        """The cells that the likeliest actions lead through, until a walk ends or would repeat."""
        cells = [start]
        while np.ptp(chances := self.chances[cells[-1]]) > 0:
            if (there := self.maze.neighbours[cells[-1]][chances.argmax()]) in cells:
                break
            cells.append(there)
        return cells


def grid_policy(sim: Simulation, value_layer: str | None = None) -> GridPolicy:
    """Test each cell by itself. An actor without a `prob` is taken to be certain of its action."""
    spec = sim.project.spec
    world = spec.environments[spec.training_environment]
    if not isinstance(world, GridWorld):
        raise PlusphaseError(f"{sim.project.name} is not trained in a grid world.")
    value_layer = value_layer or str(getattr(spec.rule, "prediction", "TDRewPred"))
    maze, value_layer = Maze(world), choose("layer", value_layer, sim.layout.layers)
    count, names = len(maze.signs), [maze.name(cell) for cell in maze.floor]
    shown = {sim.layout.named("input")[0]: np.eye(count)[maze.floor]}
    events = Events.of(sim.layout, names, shown, starts=np.ones(len(names)))
    values, chances = np.full(count, np.nan), np.full((count, len(MOVES)), np.nan)
    for index, cell in enumerate(maze.floor):
        frame = sim.trace(events, index)[-1]
        values[cell] = frame.values(value_layer).mean()
        if "prob" in frame.variables:
            chances[cell] = frame.values(world.action, "prob")
        else:
            chances[cell] = np.arange(len(MOVES)) == frame.values(world.action).argmax()
    return GridPolicy(world, maze, values, chances)
