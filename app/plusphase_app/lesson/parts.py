"""A lesson, read and typeset: plain data, ready to draw."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Formula:
    """A piece of mathematics as a picture. Lengths are in ems."""

    svg: str
    width: float
    height: float
    depth: float
    """How far it reaches below the baseline."""


@dataclass(frozen=True)
class Part:
    """A stretch of text, or one question."""

    html: str
    """Qt's rich text, in which an image stands for a formula and is named by its LaTeX."""
    question: str | None = None
    heading: str = ""
    """The title of the section that it starts, in plain text."""


@dataclass
class Lesson:
    parts: list[Part] = field(default_factory=list)
    formulas: dict[str, Formula] = field(default_factory=dict)
    """By their LaTeX, with its dollar signs."""
    links: list[str] = field(default_factory=list)
    """The `do:` addresses in order. A link in the text is named by its place here."""
    faults: list[str] = field(default_factory=list)
    """What the author should mend. The rest of the lesson still works."""

    @property
    def questions(self) -> dict[str, Part]:
        return {part.question: part for part in self.parts if part.question is not None}
