"""One file with the licence of everything that the installer holds."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

OURS = Path(__file__).with_name("licences")
"""`NAME.txt` adds what the package of that name leaves out, and `common/` has the shared texts."""
LICENCE_FILE = re.compile(r"(?i)licen[cs]e|copying|notice|legal|credits")
NOT_TEXT = {".py", ".pyc", ".pyi", ".rtf", ".docx"}
RULE = "=" * 72


class NoLicenceError(Exception):
    pass


@dataclass(frozen=True)
class Part:
    name: str
    version: str
    licence: str
    files: tuple[Path, ...]

    @staticmethod
    def of(name: str, version: str, licence: str, files: Iterable[Path]) -> Part:
        found = [OURS / f"{name.lower().replace('_', '-')}.txt", *sorted(files)]
        texts = [each for each in found if each.is_file() and each.suffix.lower() not in NOT_TEXT]
        if not texts:
            raise NoLicenceError(f"{name} has no licence text. Write one in {found[0]}.")
        return Part(name, version, licence, tuple(texts))


def wheels_in(site: Path) -> list[Part]:
    """plusphase first, and then the others by name."""
    parts = []
    for each in distributions(path=[str(site)]):
        files = [site / path for path in each.files or () if LICENCE_FILE.search(str(path))]
        classes = [c for c in each.metadata.get_all("Classifier", []) if c.startswith("License")]
        named = each.metadata.get_all("License-Expression") or classes
        licence = (named or each.metadata.get_all("License") or ["see below"])[0]
        parts.append(Part.of(each.name, each.version, licence.rpartition(":: ")[2], files))
    return sorted(parts, key=lambda part: (part.name != "plusphase", part.name.lower()))


def write(path: Path, parts: Sequence[Part]) -> None:
    parts = [*parts, Part.of("NSIS", "3", "Zlib", [])]
    sections = [
        "plusphase is free software. It comes with the programs, libraries and fonts listed here, "
        "each under its own licence. The texts follow the list.",
        "\n".join(f"{part.name} {part.version}: {part.licence}" for part in parts),
    ]
    for part in parts:
        sections += [_section(f"{part.name} {part.version}", file) for file in part.files]
    sections += [_section("Licence text", file) for file in sorted((OURS / "common").iterdir())]
    # Without the mark, NSIS would take the text to be in the local code page.
    path.write_text("\n\n".join(sections) + "\n", "utf-8-sig", newline="\r\n")


def _section(title: str, file: Path) -> str:
    try:
        text = file.read_text("utf-8-sig")
    except UnicodeDecodeError:
        text = file.read_text("cp1252")
    return f"{RULE}\n{title} ({file.name})\n{RULE}\n\n{text.strip()}"
