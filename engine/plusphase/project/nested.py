"""Changes to nested tables that leave the originals as they were."""

from collections.abc import Iterator, Mapping
from typing import Any

from plusphase.errors import spelled

Tables = dict[str, Any]


def leaves(tables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value that is not itself a table with keys, under its dotted path."""
    for key, value in tables.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def put(tables: Tables, path: str, value: Any) -> Tables:
    """A copy with `value` at a dotted path; None removes what is there."""
    written, _, rest = path.partition(".")
    key = spelled(written, tables) or written
    if value is None and key not in tables:
        return tables
    if rest:
        inner = tables.get(key)
        return tables | {key: put(inner if isinstance(inner, dict) else {}, rest, value)}
    if value is None:
        return {name: kept for name, kept in tables.items() if name != key}
    return tables | {key: value}
