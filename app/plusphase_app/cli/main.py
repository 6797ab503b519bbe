"""The `plusphase` command."""

import atexit
import gc
import io
import os
import sys
import traceback
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated

import typer

from plusphase.errors import PlusphaseError, unknown
from plusphase_app.cli import options
from plusphase_app.cli.convert import import_, new
from plusphase_app.cli.desktop import desktop_entry, message_box
from plusphase_app.cli.output import print_json, print_table
from plusphase_app.cli.predict import predict
from plusphase_app.cli.run import remake_weights, run
from plusphase_app.cli.sweep import experiment, sweep
from plusphase_app.cli.testing import cluster, run_test

app = typer.Typer(
    help="A neural-network simulator. `plusphase [PROJECT]` opens the window.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def window(project: Annotated[str | None, typer.Argument(metavar="[PROJECT]")] = None) -> None:
    """Open the window; the word `window` can be left out."""
    from plusphase.files.disk import user_path
    from plusphase.formats.project_file import find_project
    from plusphase.project.shipped import shipped

    if project is not None:
        try:
            find_project(project)
        except PlusphaseError:
            if user_path(project).exists():
                raise
            known = [*COMMANDS, *shipped()]
            raise PlusphaseError(unknown("command or project", project, known)) from None
    from plusphase_app.window.launch import launch

    raise typer.Exit(launch(project))


def list_projects(as_json: options.Json = False) -> None:
    """List the shipped projects."""
    from plusphase.project.shipped import catalogue

    entries = catalogue()
    if as_json:
        print_json({"projects": [entry.name for entry in entries]})
    else:
        print_table([{"project": e.name, "course": e.course, "shows": e.summary} for e in entries])


COMMANDS: dict[str, Callable[..., None]] = {
    "window": window,
    "list": list_projects,
    "run": run,
    "test": run_test,
    "predict": predict,
    "cluster": cluster,
    "sweep": sweep,
    "experiment": experiment,
    "new": new,
    "import": import_,
    "weights": remake_weights,
    "desktop-entry": desktop_entry,
}
for _name, _command in COMMANDS.items():
    app.command(_name)(_command)


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or not (arguments[0] in COMMANDS or arguments[0].startswith("-")):
        arguments = ["window", *arguments]
    # Where nobody can read a message, a click on the icon would seem to do nothing.
    in_a_box = sys.stderr is None and arguments[0] == "window"
    if sys.stderr is None:  # closed, or absent as under pythonw
        sys.stderr = io.StringIO()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe has no arrows or Greek
    # Imports make objects by the hundred thousand, and looking through them for garbage, as they
    # come and again at exit, would take a quarter of a short command's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        try:
            if arguments == ["--version"]:
                print(f"plusphase {version('plusphase')}")
            else:
                app(arguments, prog_name="plusphase")
        finally:
            _flush()
    except BrokenPipeError:  # as after `| head`, which has all that it wanted
        sys.exit(1)
    except (PlusphaseError, OSError, MemoryError) as error:
        print(f"plusphase: {_explained(error)}", file=sys.stderr)
        if in_a_box:
            message_box(_explained(error))
        sys.exit(2)
    except Exception:
        if in_a_box:
            message_box(traceback.format_exc(-3))
        raise


def _flush() -> None:
    """Now, while a failure can still be told. Python would try again at exit."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return ": ".join(str(part) for part in (error.filename, f"{error.strerror}.") if part)
    return "there is not enough memory." if isinstance(error, MemoryError) else str(error)
