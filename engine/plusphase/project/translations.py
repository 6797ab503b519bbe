"""Lessons in other languages: `lesson.pl.md` beside `lesson.md`, with its own title and summary."""

import re
from collections.abc import Collection, Iterable

LANGUAGE = r"[a-z]{2,3}(?:[_-][a-z]{2})?"
HEADING = re.compile(r"\s*+---\s*+((?:(?:title|summary) *+:.*+\s*+)++)---", re.IGNORECASE)


def translations(lesson: str | None, names: Iterable[str]) -> dict[str, str]:
    """Those of `names` that translate a Markdown file, by language: `pl`, or `pt_br`."""
    stem, _, suffix = (lesson or "").rpartition(".")
    if suffix.casefold() != "md":
        return {}
    pattern = re.compile(rf"{re.escape(stem)}\.({LANGUAGE})\.md", re.IGNORECASE)
    found = filter(None, map(pattern.fullmatch, sorted(names)))
    return {match[1].casefold().replace("-", "_"): match[0] for match in found}


def with_translations(named: Collection[str], names: Collection[str]) -> set[str]:
    """The files that a project names, and those of `names` that translate them."""
    return {*named, *(each for name in named for each in translations(name, names).values())}


def renamed_with(name: str, lesson: str) -> str:
    """A translation's name, once its lesson has this one."""
    return ".".join([lesson.rpartition(".")[0], *name.rsplit(".", 2)[1:]])


def translation(lesson: str | None, names: Iterable[str], language: str) -> str | None:
    """The file for a language such as `pt_BR`, or else for `pt`."""
    found, language = translations(lesson, names), language.casefold()
    return found.get(language) or found.get(language.partition("_")[0])


def split_heading(text: str) -> tuple[dict[str, str], str]:
    """The title and summary at a lesson's top, and the text with blank lines in their place."""
    if (match := HEADING.match(text)) is None:
        return {}, text
    pairs = (line.partition(":") for line in match[1].splitlines())
    heading = {key.strip().casefold(): words.strip(' \t"') for key, _, words in pairs}
    rest = "\n" * match[0].count("\n") + text[match.end() :]
    return {key: words for key, words in heading.items() if words}, rest
