"""The arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plusphase.errors import PlusphaseError

if TYPE_CHECKING:
    from plusphase.project.project import Project

ProjectName = Annotated[
    str, typer.Argument(metavar="PROJECT", help="A shipped project's name, or a project file.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A choice, a control or a dotted path."),
]
Seed = Annotated[int, typer.Option(min=0, max=2**62, metavar="N", help="Run i uses seed + i.")]
Runs = Annotated[int | None, typer.Option(min=1, max=100_000, metavar="N", help="How many runs.")]
Jobs = Annotated[
    int | None,
    typer.Option(min=1, max=1024, metavar="N", help="Runs at once; by default, one per core."),
]
Epochs = Annotated[int | None, typer.Option(min=0, metavar="N", help="The most epochs.")]
WeightsFile = Annotated[
    str | None,
    typer.Option("--weights", metavar="FILE", help="Start from a file, or from shipped weights."),
]
EnvironmentName = Annotated[
    str | None, typer.Option("--env", metavar="NAME", help="By default, the training environment.")
]
PlotFile = Annotated[
    str | None, typer.Option("--plot", metavar="FILE", help="Draw a PNG, SVG or PDF.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def split_setting(text: str, option: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise PlusphaseError(f"{option} takes NAME=VALUE, not '{text}'.")
    return name.strip(), value.strip()


def open_with_settings(
    name: str, settings: list[str] | None, epochs: int | None = None
) -> "Project":
    """Open a project, apply `--set` and `--epochs`, and print its notices."""
    from plusphase.formats.project_file import open_project

    values: dict[str, object] = dict(split_setting(each, "--set") for each in settings or ())
    if epochs is not None:
        values["training.epochs"] = epochs
    project = open_project(name).set(values)
    for notice in project.spec.notices:
        typer.echo(f"Note: {notice}", err=True)
    return project


def path_of(name: str | None) -> Path | None:
    from plusphase.files.disk import user_path

    return None if name is None else user_path(name)


def check_distinct_files(
    outputs: list[Path | None], project: "Project", weights: str | None = None
) -> None:
    """Refuse outputs that name one file, or a file that the command reads."""
    from plusphase.files.outputs import check_distinct

    inputs = [each for each in (project.path, path_of(weights)) if each and each.exists()]
    check_distinct(filter(None, outputs), inputs)
