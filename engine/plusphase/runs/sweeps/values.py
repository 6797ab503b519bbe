"""Lists of values as people type them."""

import re

from plusphase.errors import PlusphaseError

BRACKETED = re.compile(r"\[[^\[\]]*\]")
LEADING_ZERO = re.compile(r"0\d+")
SEMICOLONS = "With decimal commas, put semicolons between the values: 0; 0,05; 0,1."


def split_values(text: str) -> list[str]:
    """Values between commas or, if there are any, semicolons. A [list] is one value."""
    masked = BRACKETED.sub(lambda match: "_" * len(match[0]), text)
    separator = ";" if ";" in masked else ","
    spans = (match.span() for match in re.finditer(f"[^{separator}]+", masked))
    values = [value for start, stop in spans if (value := text[start:stop].strip())]
    if separator == ",":
        spaced_unevenly = re.search(r"\d,\d", masked) and re.search(r"\d,?\s+[-+−]?\d", masked)
        decimals = any(map(LEADING_ZERO.fullmatch, values[1:]))
        if "." not in masked and (spaced_unevenly or decimals):
            raise PlusphaseError(f"'{text:.80}' is ambiguous. {SEMICOLONS}")
    return values
