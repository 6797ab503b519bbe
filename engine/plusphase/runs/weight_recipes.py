"""Making the trained weights that come with a project."""

from dataclasses import replace
from pathlib import Path

from plusphase.errors import PlusphaseError
from plusphase.files.disk import check_writable, read_file, write_file
from plusphase.files.outputs import check_unused
from plusphase.files.weights.weights_file import read_weights, write_weights
from plusphase.project.project import Project
from plusphase.simulation.simulation import Simulation

MOST_EXTRA_EPOCHS = 2000
RECIPE = "Recipe"
"""The note in a weights file that names the recipe that made it."""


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
    if sim.stage.name:
        with project.blamed(f"weights.{name}.environment"):
            raise PlusphaseError("stages say when training ends. Give the last an `until` instead.")
    sim.set({"training.stop_after": 0, "training.epochs": sim.epoch + MOST_EXTRA_EPOCHS})
    with project.blamed(f"weights.{name}"):
        if training.criterion not in sim.test(recipe.environment).totals:
            raise PlusphaseError(f"a test on {recipe.environment} does not give the criterion.")
        while not training.passes(sim.test(recipe.environment).totals[training.criterion]):
            if sim.done:
                raise PlusphaseError(sim.divergence or f"no test passed in {sim.epoch} epochs.")
            sim.step("epoch")
    return sim


def may_replace(content: bytes, name: str) -> bool:
    """Whether a recipe may overwrite a file: it made that file, or the file is empty."""
    try:
        return not content.strip() or read_weights(content, name).notes.get(RECIPE) == name
    except PlusphaseError:
        return False


def destination(project: Project, name: str, folder: Path) -> Path:
    """Where in a folder a recipe's weights go. A file that it did not make is refused."""
    path = folder / project.spec.weights[name].file.replace("\\", "/")
    check_writable(path)
    if path.exists() and not may_replace(read_file(path), name):
        raise PlusphaseError(
            f"{path}: it is not marked as made by [weights.{name}], and was left as it is. "
            "To train in its place, empty the file; to train elsewhere, give --out."
        )
    if project.path is None or not folder.samefile(project.path.parent):
        check_unused(path)
    return path


def remake(project: Project, name: str, folder: Path) -> tuple[Simulation, Path]:
    """Follow a recipe, and write its weights with a note that names it."""
    destination(project, name, folder)
    sim = trained(project, name)
    made = sim.weight_set()
    marked = replace(made, notes=made.notes | {RECIPE: name})
    path = destination(project, name, folder)  # again, as the training may have been long
    write_file(path, write_weights(marked, path.name, project.spec.weights[name].digits))
    return sim, path
