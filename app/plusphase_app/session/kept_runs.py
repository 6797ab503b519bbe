"""The runs of projects that the window has left, so that coming back finds them as they were."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from plusphase.errors import PlusphaseError

if TYPE_CHECKING:
    from plusphase_app.session.run_state import RunState
    from plusphase_app.session.session import Session

MOST_PROJECTS = 8
MOST_BYTES = 192 * 2**20
KEPT = "This network is as you left it. Init starts afresh."


class _Kept(NamedTuple):
    last_state: Callable[[], RunState]
    nbytes: int
    next_link: int


class KeptRuns:
    def __init__(self) -> None:
        self._kept: dict[Path, _Kept] = {}

    def keep(self, session: Session) -> None:
        """Take over a closed session's run. The latest is kept however large it is."""
        present, kept = session.present, self._kept
        snapshot = present.snapshot
        is_used = snapshot.frame.cycle or snapshot.seed or snapshot.record[1:] or session.next_link
        if (path := snapshot.project.path) is None or not (is_used or snapshot.project.settings):
            return
        size = present.history.nbytes + snapshot.weights.nbytes
        kept[path] = _Kept(session.last_state, size, session.next_link)
        while len(kept) > MOST_PROJECTS or (
            len(kept) > 1 and sum(each.nbytes for each in kept.values()) > MOST_BYTES
        ):
            del kept[next(iter(kept))]

    def give_back(self, session: Session, wanted: bool) -> None:
        """Go on with the run that a newly opened project had, if it still suits the files."""
        path = session.project.path
        if path is None or (kept := self._kept.pop(path, None)) is None or not wanted:
            return
        session.next_link = kept.next_link

        def work(state: RunState) -> bool:
            left = kept.last_state()
            try:
                project = replace(state.sim.project, settings=left.sim.project.settings)
                if left.sim.project.rebuilds(project):
                    return False
                left.apply(project)
            except PlusphaseError:
                return False
            state.take_over(left)
            return True

        session.command(work, lambda is_back: session.notify(KEPT) if is_back else None)
