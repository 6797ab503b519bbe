"""What a lesson may ask of its window, beyond what any view may."""

from contextlib import AbstractContextManager
from typing import Protocol

from plusphase_app.lesson.answers import Answers
from plusphase_app.views.base import Host


class LessonHost(Host, Protocol):
    @property
    def answers(self) -> Answers:
        """The window keeps them, since Save As must carry them over even if no lesson is shown."""

    def light_theme(self) -> AbstractContextManager[None]:
        """Give the views the light theme for a while, during which the screen stands still."""
