"""From a lesson's Markdown to rich text that can refer to nothing outside itself."""

from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from plusphase.errors import PlusphaseError
from plusphase.files.disk import decoded
from plusphase_app.lesson.commands import SCHEME, parse_link
from plusphase_app.lesson.formulas import typeset_all
from plusphase_app.lesson.parts import Lesson, Part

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
    text = decoded(content, name)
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
                return "".join(map(self._html, token.children or ()))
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
