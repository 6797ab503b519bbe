"""The arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plusphase.errors import PlusphaseError

if TYPE_CHECKING:
    from plusphase.project.project import Project


def takes(metavar: str, help: str, *names: str, **limits: Any) -> Any:
    """An option that takes a value."""
    return typer.Option(*names, metavar=metavar, help=help, **limits)


ProjectName = Annotated[
    str, typer.Argument(metavar="PROJECT", help="A shipped project's name, or a project file.")
]
Settings = Annotated[
    list[str] | None, takes("NAME=VALUE", "A choice, a control or a dotted path.", "--set")
]
Seed = Annotated[int, takes("N", "Run i uses seed + i.", min=0, max=2**62)]
Runs = Annotated[int | None, takes("N", "How many runs.", min=1, max=100_000)]
Jobs = Annotated[int | None, takes("N", "Runs at once; by default, one per core.", min=1, max=1024)]
Epochs = Annotated[int | None, takes("N", "The most epochs.", min=0)]
WeightsFile = Annotated[
    str | None, takes("FILE", "Start from a file, or from shipped weights.", "--weights")
]
PlotFile = Annotated[str | None, takes("FILE", "Draw a PNG, SVG or PDF.", "--plot")]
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
    project = open_project(name).set(values)
    if epochs is not None:
        project = project.limited(epochs)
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
