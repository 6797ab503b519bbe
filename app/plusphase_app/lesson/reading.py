"""From a lesson's Markdown to rich text that can refer to nothing outside itself.

Its LaTeX is typeset as vector pictures, which are cached on disk for later starts.
"""

import gzip
import hashlib
import json
import re
import time
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple
from html import escape
from pathlib import Path
from xml.etree import ElementTree

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from plusphase.errors import PlusphaseError
from plusphase.files.disk import decoded, write_file
from plusphase.project.translations import split_heading
from plusphase_app.lesson.commands import SCHEME, parse_link
from plusphase_app.lesson.rich_text import Formula, Lesson, Part

MOST_BYTES = 150_000
MOST_LINES = 4_000
MOST_MARKS = 4_000
"""Of each kind of mark that makes the parser search ahead."""
MOST_DEPTH = 16
MOST_PIECES = 20_000
MOST_MATHEMATICS = 10_000
MOST_QUESTIONS = 100
MOST_SECTIONS = 200
SECTIONS = ("h1", "h2")
PART_LENGTH = 3_000
"""Long text is cut into parts of about this length, each quick to lay out."""

OPENING = {
    "blockquote_open": '<table class="note" width="100%" cellspacing="0"><tr><td class="note">',
    "blockquote_close": "</td></tr></table>",
    "table_open": '<table class="grid" width="100%" cellspacing="0">',
    "softbreak": " ",
    "hardbreak": "<br>",
    "hr": "<hr>",
}
AFTER_FORMULA = re.compile(r'(<img src="[^"]*">)(?=[,.:;?)])')
"""Qt would break the line there, and begin the next with the comma."""
MOST_FORMULA_LENGTH = 600
MOST_FORMULA_DEPTH = 16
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


class _Markdown(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False, "maxNesting": MOST_DEPTH + 2})
        self.enable(["table", "strikethrough"])
        self.use(container_plugin, "question", validate=_is_question)
        self.use(
            dollarmath_plugin,
            allow_labels=False,
            allow_space=False,
            allow_digits=False,
            allow_blank_lines=False,
            double_inline=True,
        )

    def normalizeLink(self, url: str) -> str:
        return url


def _is_question(words: str, *_: object) -> bool:
    return words.casefold().split()[:1] == ["question"]


def read_lesson(content: bytes, name: str, cache: Path) -> Lesson:
    """Slow on a first start, so it is called off the window's thread."""
    tokens = _tokens(content, name)
    sources = dict.fromkeys(filter(None, map(_latex, _flat(tokens))))
    _limit(name, sum(map(len, sources)), MOST_MATHEMATICS, "characters of mathematics")
    formulas, unset = typeset_all(sources, cache)
    writer = _Writer(name, Lesson(formulas=formulas), unset)
    writer.write(tokens)
    return writer.lesson


def _tokens(content: bytes, name: str) -> list[Token]:
    _limit(name, len(content), MOST_BYTES, "bytes")
    text = split_heading(decoded(content, name))[1]
    _limit(name, len(text.splitlines()), MOST_LINES, "lines")
    for mark in ("$", "[", "*", "_", "|", ":::"):
        _limit(name, text.count(mark), MOST_MARKS, f"'{mark}' marks")
    tokens = _Markdown().parse(text)
    pieces = list(_flat(tokens))
    _limit(name, len(pieces), MOST_PIECES, "words in styles, cells and items")
    _limit(name, max((each.level for each in pieces), default=0), MOST_DEPTH, "levels of nesting")
    questions = sum(each.type == "container_question_open" for each in tokens)
    _limit(name, questions, MOST_QUESTIONS, "questions")
    sections = sum(each.nesting > 0 and each.tag in SECTIONS for each in tokens)
    _limit(name, sections, MOST_SECTIONS, "sections")
    return tokens


def _limit(name: str, count: int, most: int, what: str) -> None:
    if count > most:
        raise PlusphaseError(f"{name}: it is over the limit of {most:,} {what}.")


def _flat(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from token.children or ()


def _latex(token: Token) -> str:
    if not token.type.startswith("math_"):
        return ""
    return f"{token.markup}{' '.join(token.content.split())}{token.markup}"


def _unbroken(html: str) -> str:
    """No line may end inside "hebb = 0.02", or on a word of one letter, which Polish forbids."""
    pattern = r"(<[^>]*>)|\s=\s|(?<![^\s>(])[aiouwzAIOUWZ]\s"
    return re.sub(pattern, lambda found: found[1] or re.sub(r"\s", "\xa0", found[0]), html)


class _Writer:
    """Writes tags of its own only: all that the author typed is escaped."""

    def __init__(self, name: str, lesson: Lesson, unset: dict[str, str]) -> None:
        self.name, self.lesson, self.unset = name, lesson, unset
        self.line = 1
        self.link_end = ""

    def write(self, tokens: Sequence[Token]) -> None:
        html, question, heading = "", None, ""
        for place, token in enumerate(tokens):
            self.line = token.map[0] + 1 if token.map else self.line
            is_question = token.type.startswith("container_question")
            is_section = token.nesting > 0 and token.tag in SECTIONS
            is_full = token.nesting >= 0 and len(html) > PART_LENGTH
            if token.level == 0 and (is_question or is_section or is_full):
                if html or question:
                    self.lesson.parts.append(Part(html, question, heading))
                opens = is_question and token.nesting > 0
                html, question = "", self._question_name(token) if opens else None
                words = tokens[place + 1].children or () if is_section else ()
                heading = "".join(each.content for each in words)
            if not is_question:
                html += self._html(token)
            elif token.level > 0 and token.nesting > 0:
                self._fault("a question cannot stand in a list, a quote or another question.")
        if html:
            self.lesson.parts.append(Part(html, None, heading))

    def _question_name(self, token: Token) -> str:
        written = name = " ".join(token.info.casefold().split()[1:])
        while not name or name in self.lesson.questions:
            name += "+"
        if name != written:
            self._fault("each question needs a name of its own, as in '::: question why-hebb'.")
        return name

    def _fault(self, cause: str) -> None:
        self.lesson.faults.append(f"{self.name}, line {self.line}: {cause}")

    def _html(self, token: Token) -> str:
        match token.type:
            case "inline":
                html = "".join(map(self._html, token.children or ()))
                return AFTER_FORMULA.sub("\\1\N{WORD JOINER}", _unbroken(html))
            case "code_inline":
                return f"<code>{escape(token.content)}</code>"
            case "fence" | "code_block":
                return f"<pre>{escape(token.content.rstrip())}</pre>"
            case "math_block":
                return f'<p class="display" align="center">{self._formula(token)}</p>'
            case "math_inline_double":
                return f"<br>{self._formula(token)}<br>"
            case "math_inline":
                return self._formula(token)
            case "link_open":
                return self._link(token)
            case "link_close":
                return self.link_end
            case "ordered_list_open":
                return f'<ol start="{int(token.attrs.get("start", 1))}">'
            case "th_open" | "td_open":
                align = str(token.attrs.get("style", "left")).removeprefix("text-align:")
                return f'<{token.tag} class="cell" align="{align}">'
            case kind if kind in OPENING:
                return OPENING[kind]
        if token.nesting:
            return "" if token.hidden else f"<{'/' * (token.nesting < 0)}{token.tag}>"
        if f"]({SCHEME}" in token.content:
            self._fault("put a link's address between < and >, as in [Run](<do: press run>).")
        return escape(token.content)

    def _formula(self, token: Token) -> str:
        source = _latex(token)
        if source in self.unset:
            self._fault(f"{source[:60]} cannot be set: {self.unset[source]}")
            return f"<code>{escape(source)}</code>"
        return f'<img src="{escape(source)}">'

    def _link(self, token: Token) -> str:
        address = str(token.attrs["href"]).strip()
        self.link_end = ""
        if not address.casefold().startswith(SCHEME):
            if token.markup != "autolink":
                self.link_end = f" ({escape(address[:200])})"
            return ""
        try:
            parse_link(address)
        except PlusphaseError as error:
            self._fault(str(error))
            return ""
        self.link_end = "</a>"
        self.lesson.links.append(address)
        return f'<a href="{len(self.lesson.links) - 1}">'


def typeset(source: str) -> Formula:
    """Set `$...$` in the style of a line of text, or `$$...$$` in that of a display."""
    import ziamath

    if len(source) > MOST_FORMULA_LENGTH:
        raise PlusphaseError(f"it is over the limit of {MOST_FORMULA_LENGTH} characters.")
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
    if depth > MOST_FORMULA_DEPTH:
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
