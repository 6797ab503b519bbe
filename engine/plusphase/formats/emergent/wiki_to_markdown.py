"""A project's notes, from emergent's mixture of HTML and wiki markup to Markdown."""

import html
import re

from plusphase.files.ta_dump import Node

PLACEHOLDER = "Enter Title Here"
HIDDEN = re.compile(r"<(head|script|style)\b[^<>]{0,200}>[^<]{0,100000}+", re.IGNORECASE)
LINK = re.compile(r"\[\[([^\[\]\n]{1,300})\]\]")
HEADING = re.compile(r"^(={1,6})([^=\n]{1,300})=+[ \t]*$", re.MULTILINE)
TAG = re.compile(r"</?([a-zA-Z]\w{0,20})[^<>]{0,500}>")
MARKS = {
    "code": "`",
    "tt": "`",
    "b": "**",
    "strong": "**",
    "i": "*",
    "em": "*",
    "hr": "\n\n---\n\n",
}
MARKS |= dict.fromkeys(("p", "br", "li", "tr", "h1", "h2", "h3"), "\n\n")


def lesson(project: Node) -> str:
    parts = [project.text("desc"), *(doc.text("text") for doc in project["docs"].leaves())]
    texts = [_markdown(part) for part in parts]
    return "\n\n".join(text for text in texts if text.strip("# \n") not in ("", PLACEHOLDER))


def _markdown(text: str) -> str:
    text = LINK.sub(_link_text, HIDDEN.sub("", text))
    text = re.sub(r"(?m)^#+ ?", "1. ", text)
    text = re.sub(r"(?m)^(\*{1,6}) ", lambda match: "  " * (len(match[1]) - 1) + "- ", text)
    text = HEADING.sub(lambda match: f"\n{'#' * len(match[1])} {match[2].strip()}\n", text)
    text = TAG.sub(lambda match: MARKS.get(match[1].casefold(), ""), text)
    text = html.unescape(text).replace("'''", "**").replace("''", "*")
    # What is left must stay text: no tag, link or picture of the author's.
    text = re.sub(r"<(?=[A-Za-z/!?])", "&lt;", text).replace("](", "] (").replace("]:", "] :")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.split("\n"))).strip()


def _link_text(link: re.Match[str]) -> str:
    target, _, label = link[1].partition("|")
    return label or (target.rpartition(".")[2] if target.startswith(".") else target)
