"""Writing a command's files, so that a failure costs none of its results."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from plusphase.errors import PlusphaseError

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
