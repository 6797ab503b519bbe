"""Making the trained weights that come with a project."""

from plusphase.errors import PlusphaseError
from plusphase.project.project import Project
from plusphase.simulation.simulation import Simulation

MOST_EXTRA_EPOCHS = 2000


def trained(project: Project, name: str) -> Simulation:
    """Follow one `[weights.NAME]` recipe from seed 0.

    An error-free training epoch does not ensure a clean test, as the weights change within it.
    """
    recipe = project.spec.weights[name]
    sim = Simulation(project.set(recipe.settings), seed=0)
    sim.warns = False
    if sim.run().diverged:
        with project.blamed(f"weights.{name}"):
            raise PlusphaseError(sim.divergence)
    if recipe.environment is None:
        return sim
    training = sim.project.spec.training
    sim.set({"training.stop_after": 0, "training.epochs": sim.epoch + MOST_EXTRA_EPOCHS})
    with project.blamed(f"weights.{name}"):
        if training.criterion not in sim.test(recipe.environment).totals:
            raise PlusphaseError(f"a test on {recipe.environment} does not give the criterion.")
        while sim.test(recipe.environment).totals[training.criterion] > training.at_most:
            if sim.done:
                raise PlusphaseError(sim.divergence or f"no test passed in {sim.epoch} epochs.")
            sim.step("epoch")
    return sim
