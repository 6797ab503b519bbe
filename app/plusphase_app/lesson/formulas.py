"""Typesetting LaTeX as vector pictures, which are cached on disk for later starts."""

import gzip
import hashlib
import json
import re
import time
import zlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from xml.etree import ElementTree

from plusphase.errors import PlusphaseError
from plusphase.files.disk import write_file
from plusphase_app.lesson.parts import Formula

MOST_CHARACTERS = 600
MOST_DEPTH = 16
MOST_WORK = 3_000
"""The typesetter sets each row of symbols twice, so each level of nesting doubles the work."""
NOT_ROWS = ("math", "mfrac", "msub", "msup", "msubsup", "mtable", "mtr")
MOST_SECONDS = 5
"""Of processor time, for all the formulas of a lesson."""
MOST_EMS = 100
EM = 100
MACRO = re.compile(r"\\(newcommand|newenvironment|def|DeclareMathOperator)")
LONG_LENGTH = re.compile(r"(?<![.\d])\d[\d_]|\d[eE][+\d]|inf(?!ix)", re.IGNORECASE)
CACHED_LESSONS = 100


def typeset(source: str) -> Formula:
    """Set `$...$` in the style of a line of text, or `$$...$$` in that of a display."""
    import ziamath

    if len(source) > MOST_CHARACTERS:
        raise PlusphaseError(f"it is over the limit of {MOST_CHARACTERS} characters.")
    if MACRO.search(source):
        raise PlusphaseError("a lesson cannot define commands.")
    ziamath.config.svg2 = False  # Qt draws SVG Tiny, which has no <symbol>
    try:
        mathml = _mathml(source)
        if _piece_count(ElementTree.fromstring(mathml)) > MOST_WORK:
            raise PlusphaseError("it nests too deeply.")
        picture = ziamath.Math(mathml, size=EM).svgxml()
    except PlusphaseError:
        raise
    except Exception:  # the two libraries raise a dozen unrelated kinds
        raise PlusphaseError("this is not valid LaTeX.") from None
    _, top, width, height = (float(each) / EM for each in picture.attrib["viewBox"].split())
    if not (0 < width < MOST_EMS and 0 < height < MOST_EMS):
        raise PlusphaseError("it is empty or too large.")
    return Formula(ElementTree.tostring(picture, encoding="unicode"), width, height, top + height)


def _mathml(source: str) -> str:
    from ziamath.tex import tex2mml

    # Left alone, the typesetter puts no space before a sum, makes brackets round one ten lines
    # high, widens every hat, and sets epsilon upright.
    latex = re.sub(r"\\(?:sum|prod)", r"\\,\g<0>", source.strip("$"))
    mathml = tex2mml(latex, inline=not source.startswith("$$"))
    mathml = re.sub("<mo>(&#x02211;|&#x0220F;|&#x0222B;)", r'<mo stretchy="false">\1', mathml)
    if "\\widehat" not in source:
        mathml = mathml.replace("<mo>&#x00302;", '<mo stretchy="false">&#710;')
    return mathml.replace("x003F5;", "x1D716;")


def _piece_count(element: ElementTree.Element, depth: int = 0) -> int:
    """How many pieces the typesetter would set. Refuses what it cannot set well."""
    if depth > MOST_DEPTH:
        raise PlusphaseError("it nests too deeply.")
    if any(LONG_LENGTH.search(v) for v in element.attrib.values() if not v.endswith("%")):
        raise PlusphaseError("it asks for too much space.")
    if unknown := re.fullmatch(r"\\[A-Za-z]+", element.text or ""):
        raise PlusphaseError(f"there is no command {unknown[0]}.")
    inner = sum(_piece_count(child, depth + 1) for child in element)
    return 1 + inner * (1 if element.tag.endswith(NOT_ROWS) else 2)


def typeset_all(sources: Collection[str], cache: Path) -> tuple[dict[str, Formula], dict[str, str]]:
    """The formulas that can be set, and the reason for each that cannot."""
    if not sources:
        return {}, {}
    digest = hashlib.sha256(json.dumps(sorted(sources)).encode()).hexdigest()
    file = cache / f"{digest[:32]}.json.gz"
    with suppress(OSError, EOFError, ValueError, zlib.error):  # gzip's checksum finds any damage
        stored = json.loads(gzip.decompress(file.read_bytes()))
        return {source: Formula(*each) for source, each in stored.items()}, {}
    formulas, faults = {}, {}
    deadline = time.thread_time() + MOST_SECONDS
    for source in sources:
        if time.thread_time() > deadline:
            raise PlusphaseError("this lesson has too much mathematics to set.")
        try:
            formulas[source] = typeset(source)
        except PlusphaseError as error:
            faults[source] = str(error)
    if not faults:
        with suppress(OSError, PlusphaseError):  # without a cache, the next start is only slower
            cache.mkdir(parents=True, exist_ok=True)
            text = json.dumps({source: astuple(each) for source, each in formulas.items()})
            write_file(file, gzip.compress(text.encode(), 1))
            for old in sorted(cache.iterdir(), key=lambda p: p.stat().st_mtime)[:-CACHED_LESSONS]:
                old.unlink()
    return formulas, faults
