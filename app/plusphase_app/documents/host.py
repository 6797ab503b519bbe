"""What opening and saving projects may ask of the window."""

from collections.abc import Callable
from os import PathLike
from typing import Protocol

from plusphase.project.project import Project
from plusphase_app.session.session import Session


class DocumentHost(Protocol):
    def open_project(
        self,
        project: Project | str | PathLike[str],
        prepare: Callable[[Session], object] | None = None,
    ) -> None:
        """Open it in place of the open one, and call `prepare` with its session."""

    def show_view(self, name: str) -> object:
        """Bring a view forward, by title or by kind."""

    def notify(self, text: str, failure: bool = False, lasting: bool = False) -> None:
        """Show a notice. A failure, or a lasting one, stays until it is dismissed."""

    def withdraw_notice(self, text: str) -> None:
        """Take away a notice that is no longer true."""
