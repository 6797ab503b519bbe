"""What commands put out: JSON, plain tables, progress bars and files."""

import json
import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from plusphase.errors import PlusphaseError

ALL_DIVERGED = 1
"""The exit status. A mistake has 2."""


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_finite(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_json(result: dict[str, Any]) -> None:
    try:
        print(json.dumps(result, allow_nan=False))
    except ValueError:
        print(json.dumps(_finite(result)))


def cell(value: Any, digits: int = 4) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if _finite(value) is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.0f}" if 10**digits <= abs(value) < 1e12 else f"{value:.{digits}g}"
    return "".join(letter if letter.isprintable() else " " for letter in str(value))


def print_table(rows: Sequence[Mapping[str, Any]], digits: int = 4) -> None:
    """Aligned columns under the rows' keys."""
    columns = []
    for name in dict.fromkeys(name for row in rows for name in row):
        cells = [name, *(cell(row.get(name), digits) for row in rows)]
        align = str.ljust if isinstance(rows[0].get(name), str) else str.rjust
        width = max(map(len, cells))
        columns.append([align(each, width) for each in cells])
    for line in zip(*columns, strict=True):
        print("  ".join(line).rstrip())


@contextmanager
def note_divergence(message: str, of_every_run: bool = True) -> Iterator[None]:
    """Name any divergence below the results that the block prints. Fail if every run diverged."""
    try:
        yield
    finally:
        if message:
            sys.stdout.flush()
            print(f"plusphase: {message}", file=sys.stderr)
    if message and of_every_run:
        sys.exit(ALL_DIVERGED)


@contextmanager
def progress(title: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and nothing elsewhere. Call what it gives with the count done."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # A bar with a total is redrawn by its reports, and needs no thread of its own.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=total is None) as bar:
        task = bar.add_task(title, total=total)
        yield lambda done: bar.update(task, completed=done, refresh=True)


Save = Callable[[Path], object]


@contextmanager
def saved(*outputs: tuple[Path | None, Save], failure: Exception | None = None) -> Iterator[None]:
    """Try each file that was asked for. Failures wait until the block has printed the results."""
    from plusphase.files.outputs import save_or_rescue

    failures = [str(failure)] if failure else []
    for path, save in outputs:
        try:
            if path is not None:
                save_or_rescue(save, path)
        except PlusphaseError as error:
            failures.append(str(error))
    try:
        yield
    finally:
        if failures:
            raise PlusphaseError("\n".join(failures))
