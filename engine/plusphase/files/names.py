"""Making names valid and unique, as keys of a project and as file names."""

import re
from collections.abc import Iterable
from pathlib import PureWindowsPath

LONGEST = 60
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d", re.IGNORECASE)


def fresh_name(wanted: str, taken: Iterable[str], fallback: str) -> str:
    """`wanted` in letters, digits, spaces, - and _, unlike any taken name in any letter case."""
    stem = re.sub(r" *[^\w\- ][^\w\-]*", " ", wanted)[:LONGEST].strip(" -") or fallback
    used = {name.casefold() for name in taken}
    name, number = stem, 1
    while name.casefold() in used or WINDOWS_DEVICES.fullmatch(name):
        number += 1
        name = f"{stem}_{number}"
    return name


def windows_refuses(path: str) -> str | None:
    """The first part of a path that Windows takes for a device, or that has a forbidden sign."""
    written = PureWindowsPath(path)
    for part in written.parts[bool(written.anchor) :]:
        is_device = WINDOWS_DEVICES.fullmatch(part.partition(".")[0].rstrip())
        if is_device or re.search(r'[<>:"|?*\x00-\x1f]', part):
            return part
    return None
