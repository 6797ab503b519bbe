"""Joining two edits of one text, so that nothing typed in either is lost."""

import re
from collections.abc import Sequence

WORDS = re.compile(r"\s|\S+")


def merged_text(base: str, ours: str, theirs: str, joint: str = "\n") -> str:
    """Both edits of `base`. Where they overlap, the two wordings are kept, with `joint` between."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    old, own, other = (WORDS.findall(each) for each in (base, ours, theirs))
    (own_head, own_tail), (other_head, other_tail) = shared_ends(old, own), shared_ends(old, other)
    if own_head + other_tail < len(old) and other_head + own_tail < len(old):  # they overlap
        head, tail = min(own_head, other_head), min(own_tail, other_tail)
        first, second = own[: len(own) - tail], other[head:]
    elif other_head + own_tail >= len(old):  # our edit comes first
        rest = len(old) - other_head
        first, second = own[: len(own) - rest], other[other_head:]
        if own_head < other_head or other_head + other_tail < len(old):
            joint = " "
    else:
        rest = len(old) - own_head
        first, second, joint = other[: len(other) - rest], own[own_head:], " "
    would_touch = first and second and not (first[-1].isspace() or second[0].isspace())
    return "".join((*first, joint if would_touch else "", *second))


def shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many items an edit left alone at the start, and how many more at the end."""
    most = min(len(old), len(new))
    head = next((n for n in range(most) if old[n] != new[n]), most)
    return head, next((n for n in range(most - head) if old[~n] != new[~n]), most - head)
