"""A working-memory task: store an item, ignore others, and recall it when asked."""

from typing import Literal

import numpy as np

from plusphase.environments.events import Events, Scene, Source
from plusphase.errors import PlusphaseError, choose
from plusphase.project.params import param
from plusphase.project.plugins import Environment


class StoreRecall(Environment):
    """Store, ignore and recall trials at random. The answer is the item shown, or the one stored.

    A full store is next recalled, and an empty one next filled. The events have the labels `task`,
    `item` and `store`.
    """

    order: Literal["sequential"] = param("sequential", "Trials come in order.")
    items: str = param(..., "The input layer that shows an item, one a unit.", refers="layers")
    cues: str = param(
        ...,
        "The input layer of the task: a unit to store in each store, one to ignore, and one to "
        "recall from each. So three units make one store, and five make two.",
        refers="layers",
    )
    reward: str | None = param(
        None, "An input layer that has 1 on recall trials: the reward on offer.", refers="layers"
    )
    trials: int = param(100, "Trials in an epoch, which begins with empty stores.", 1, 100_000)
    ignore_share: float = param(0.5, "The share of trials whose item is to be ignored.", 0, 1)

    def source(self, scene: Scene) -> Source:
        layout, (target, count) = scene.layout, scene.only_layer("target")
        inputs = {name: layout.layers[name] for name in layout.named("input")}
        items, cues = (inputs[choose("input layer", n, inputs)] for n in (self.items, self.cues))
        stores = cues.count // 2
        if items.count != count:
            raise PlusphaseError(f"items: {self.items} and {target} should have as many units.")
        if cues.count != 2 * stores + 1 or not stores or self.cues == self.items:
            raise PlusphaseError("cues: name a layer of its own, with an odd number of units.")
        others = [name for name in inputs if name not in (self.items, self.cues)]
        if self.reward and (self.reward not in others or inputs[self.reward].count != 1):
            raise PlusphaseError("reward: name an input layer of its own, with one unit.")
        scene.check_size(self.trials)
        words = items.units or [str(unit) for unit in range(count)]
        tasks = ["store"] * stores + ["ignore"] + ["recall"] * stores
        numbers = [str(store + 1) for store in range(stores)]
        places = [*numbers, "", *numbers]
        verbs = [task + place * (stores > 1) for task, place in zip(tasks, places, strict=True)]

        def events(epoch: int, rng: np.random.Generator) -> Events:
            steps = self._steps(stores, count, rng)
            cue, item = np.array(steps).T[:, :, None]
            answer, recalls = item == np.arange(count), cue > stores
            patterns = {self.items: answer & ~recalls, self.cues: cue == np.arange(cues.count)}
            patterns |= {target: answer} | ({self.reward: recalls} if self.reward else {})
            labels = {
                "task": [tasks[cue] for cue, _ in steps],
                "item": [words[item] for _, item in steps],
                "store": [places[cue] for cue, _ in steps],
            }
            names = [f"{words[item]}: {verbs[cue]}" for cue, item in steps]
            return Events.of(layout, names, patterns, labels)

        return events

    def _steps(self, stores: int, items: int, rng: np.random.Generator) -> list[tuple[int, int]]:
        """Each trial's cue and right answer, as units."""
        steps, stored = [], dict[int, int]()
        for chance, where, what in rng.random((self.trials, 3)).tolist():
            store, item = int(where * stores), int(what * items)
            if chance < self.ignore_share:
                steps.append((stores, item))
            elif store in stored:
                steps.append((stores + 1 + store, stored.pop(store)))
            else:
                steps.append((store, stored.setdefault(store, item)))
        return steps
