"""`plusphase run` and `plusphase weights`: training without a window."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plusphase.errors import PlusphaseError
from plusphase_app.cli import options
from plusphase_app.cli.output import print_json, print_table, progress

if TYPE_CHECKING:
    from plusphase.simulation.batch import Batch
    from plusphase.simulation.simulation import Simulation

RUN_FIELDS = ("seed", "epochs", "first_zero", "met_criterion", "trials", "cycles", "seconds")


def _file(help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="FILE", help=help)  # type: ignore[no-any-return]


def run(
    project: options.ProjectName,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    runs: options.Runs = 1,
    jobs: options.Jobs = None,
    epochs: options.Epochs = None,
    weights: options.WeightsFile = None,
    save_weights: Annotated[Path | None, _file("Save the last run's weights.")] = None,
    log: Annotated[Path | None, _file("Write every run's epochs: .csv, .tsv or .dat.")] = None,
    trial_log: Annotated[Path | None, _file("Write the last run's trials.")] = None,
    plot: options.PlotFile = None,
    as_json: options.Json = False,
) -> None:
    """Train a project once or many times."""
    from plusphase.simulation.batch import Batch, Run, run_each, seeds_of
    from plusphase.simulation.simulation import Simulation

    _check_outputs(save_weights, plot, [log, trial_log])
    chosen = options.configured(project, settings, epochs)
    seeds = seeds_of(chosen, runs, seed)
    with progress("Preparing"):
        last = Simulation(chosen, seeds[-1])
        start = last.load_weights(weights).weight_set() if weights else None
    # A batch keeps no networks, so a run whose network is wanted is made here.
    keep_last = len(seeds) == 1 or bool(save_weights or trial_log)
    work = [(chosen, each) for each in (seeds[:-1] if keep_last else seeds)]
    finished = []
    with progress("Runs", len(work)) as report:
        for result in run_each(work, jobs, start):
            finished.append(result)
            report(len(finished))
    if keep_last:
        finished.append(Run.of(train(last)))
    batch = Batch(chosen, finished)
    if save_weights:
        last.save_weights(save_weights)
    if log:
        batch.epoch_log.save(log)
    if trial_log:
        last.trial_log.save(trial_log)
    if plot:
        from plusphase_app.cli.pictures import plot_batch

        plot_batch(batch, plot)
    _report(batch, as_json)


def train(sim: "Simulation") -> "Simulation":
    with progress("Epochs", sim.project.spec.training.epochs) as report:
        while not sim.done:
            report(sim.run_for(0.05).epoch)
    return sim


def _check_outputs(weights: Path | None, plot: Path | None, logs: list[Path | None]) -> None:
    options.check_writable(weights, plot, *logs)
    for log in filter(None, logs):
        from plusphase.formats.table_writing import table_suffix

        table_suffix(log.name)
    if plot:
        from plusphase_app.cli.pictures import check_picture

        check_picture(plot)


def _report(batch: "Batch", as_json: bool) -> None:
    rows = [{name: getattr(each, name) for name in RUN_FIELDS} for each in batch.runs]
    pairs = zip(rows, batch.runs, strict=True)
    if as_json:
        runs = [row | {"final": each.final} for row, each in pairs]
        print_json({"runs": runs, "summary": batch.summary})
        return
    print_table([row | each.final for row, each in pairs])
    if len(rows) > 1:
        print()
        print_table([{"statistic": name} | values for name, values in batch.summary.items()])


def remake_weights(
    project: options.ProjectName,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default, the project's folder.")
    ] = None,
) -> None:
    """Train again the weights that come with a project."""
    from plusphase.simulation.trained import trained

    chosen = options.configured(project, None)
    folder = out or (chosen.path and chosen.path.parent)
    if folder is None or not chosen.spec.weights:
        raise PlusphaseError(f"{chosen.name} declares no trained weights.")
    for name, recipe in chosen.spec.weights.items():
        options.check_writable(folder / recipe.file)
        sim = trained(chosen, name).save_weights(folder / recipe.file)
        print(f"{folder / recipe.file}: seed {sim.seed}, {sim.epoch} epochs")
