"""Changes to nested tables that leave the originals as they were."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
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
    return put_all(tables, [(path, value)])


def put_all(tables: Tables, changes: Iterable[tuple[str, Any]]) -> Tables:
    """As `put` for each path and value in turn, but no table is copied or searched twice."""
    result = dict(tables)
    deeper: dict[str, list[tuple[str, Any]]] = {}
    spellings: dict[str, set[str]] = defaultdict(set)
    for path, value in changes:
        key, _, rest = path.partition(".")
        if key not in result:
            for each in () if spellings else result:
                spellings[each.casefold()].add(each)
            key = spelled(key, result.keys() & spellings[key.strip().casefold()]) or key
            spellings[key.casefold()].add(key)
            if value is None and key not in result:
                continue
        if rest:
            if not isinstance(result.get(key), dict):
                result[key] = {}
            deeper.setdefault(key, []).append((rest, value))
            continue
        deeper.pop(key, None)
        result[key] = value
        if value is None:
            del result[key]
    return result | {key: put_all(result[key], inner) for key, inner in deeper.items()}
