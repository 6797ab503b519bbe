"""`plusphase sweep`: every combination of some settings' values, over the same seeds."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from plusphase.errors import PlusphaseError
from plusphase_app.cli import options
from plusphase_app.cli.options import takes
from plusphase_app.cli.output import cell, note_divergence, print_json, print_table, progress, saved

if TYPE_CHECKING:
    from plusphase.runs.sweeps.results import Sweep
    from plusphase.simulation.log import Log

INTERRUPTED = 130


def sweep(
    project: options.ProjectName,
    vary: Annotated[
        list[str],
        takes(
            "NAME=V1,V2,...",
            "A setting and its values; repeat it for a grid. With decimal commas, put "
            "semicolons between the values.",
        ),
    ],
    settings: options.Settings = None,
    seed: options.Seed = 0,
    runs: options.Runs = None,
    jobs: options.Jobs = None,
    epochs: options.Epochs = None,
    out: Annotated[
        str | None, takes("FILE", "Write each run as it ends; resume from those there.")
    ] = None,
    scheduler: Annotated[str | None, takes("ADDRESS", "Run on this Dask cluster.")] = None,
    measure: Annotated[str | None, takes("NAME", "What to summarise and plot.")] = None,
    plot: options.PlotFile = None,
    as_json: options.Json = False,
) -> None:
    """Train a project under every combination of some values."""
    from plusphase.runs.sweeps.grid import Grid
    from plusphase.runs.sweeps.journal import TableNotWritten
    from plusphase.runs.sweeps.results import Sweep
    from plusphase.runs.sweeps.running import fill
    from plusphase_app.cli.pictures import check_picture, plot_sweep

    if len(values := dict(options.split_setting(each, "--vary") for each in vary)) < len(vary):
        raise PlusphaseError("--vary names one setting twice. Give all its values at once.")
    chosen = options.open_with_settings(project, settings, epochs)
    table_file, plot_file = options.path_of(out), options.path_of(plot)
    options.check_distinct_files([table_file, plot_file], chosen)
    if plot_file:
        check_picture(plot_file)
        if len(values) > 2:
            raise PlusphaseError("--plot shows one or two varied settings, not more.")
    found = Sweep(Grid.of(chosen, values, runs, seed))
    shown, total = found.measure(measure), len(found.grid)
    unwritten = None
    try:
        with progress("Runs", total) as report:
            fill(found, table_file, jobs, scheduler, lambda _: report(found.finished))
    except TableNotWritten as error:
        unwritten = error
    except KeyboardInterrupt:
        kept = f"The same command resumes from {out}." if out else "--out FILE would keep them."
        typer.echo(f"Stopped after {found.finished} of {total} runs. {kept}", err=True)
        raise typer.Exit(INTERRUPTED) from None
    if found.resumed:
        typer.echo(f"{found.resumed} of {total} runs were already in {out}.", err=True)
    with (
        note_divergence(found.divergence, found.diverged == total),
        saved((plot_file, lambda path: plot_sweep(found, shown, path)), failure=unwritten),
    ):
        _report(found, shown, as_json)


def _report(found: "Sweep", shown: str, as_json: bool) -> None:
    summary = _rows(found.summary(shown))
    if as_json:
        print_json({"runs": _rows(found.table), "summary": summary})
    else:
        names = [axis.name for axis in found.grid.axes]
        print_table([row | {name: cell(str(row[name])) for name in names} for row in summary])


def _rows(log: "Log") -> list[dict[str, Any]]:
    rows = zip(*(column.tolist() for column in log.values()), strict=True)
    return [dict(zip(log, row, strict=True)) for row in rows]
