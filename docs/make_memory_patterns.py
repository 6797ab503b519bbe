"""Writes the random patterns of abac, hip and priming: `python docs/make_memory_patterns.py`."""

from pathlib import Path
from random import Random

PROJECTS = Path(__file__).parents[1] / "projects"
Pattern = frozenset[int]
"""The units that are on."""


def distinct(rng: Random, count: int, units: int, on: int, shared: int) -> list[Pattern]:
    """Random patterns, of which no two have more than `shared` units in common."""
    found: list[Pattern] = []
    while len(found) < count:
        new = frozenset(rng.sample(range(units), on))
        if all(len(new & each) <= shared for each in found):
            found.append(new)
    return found


def varied(rng: Random, pattern: Pattern, units: int) -> Pattern:
    """A copy in which one active unit has moved."""
    silent = sorted(set(range(units)) - pattern)
    return pattern - {rng.choice(sorted(pattern))} | {rng.choice(silent)}


def square(pattern: Pattern) -> str:
    """Five rows of five digits."""
    return " ".join("".join("01"[5 * y + x in pattern] for x in range(5)) for y in range(5))


def pooled(pools: list[Pattern]) -> str:
    """Four rows of three pools, each four units across and three up."""
    return " ".join(
        "".join("01"[4 * (y % 3) + x % 4 in pools[3 * (y // 3) + x // 4]] for x in range(12))
        for y in range(12)
    )


def write(path: str, rows: list[dict[str, str]]) -> None:
    lines = ["\t".join(rows[0]), *("\t".join(row.values()) for row in rows)]
    (PROJECTS / path).write_bytes("".join(f"{line}\n" for line in lines).encode())


def abac(rng: Random) -> None:
    cues, answers, contexts = (distinct(rng, count, 25, 6, 2) for count in (10, 20, 2))
    for place, name in enumerate(("AB", "AC")):
        rows = [
            {
                "name": f"{name} {item}",
                "list": name,
                "cue": f"A{item}",
                "Input": square(cues[item]),
                "Context": square(varied(rng, contexts[place], 25)),
                "Output": square(answers[10 * place + item]),
            }
            for item in range(10)
        ]
        write(f"abac/{name.lower()}.tsv", rows)


def hip(rng: Random) -> None:
    """From the bottom: three pools of cue, three of answer, and six of the list's context."""

    def pools(count: int) -> list[Pattern]:
        return [frozenset(rng.sample(range(12), 3)) for _ in range(count)]

    studied, new = ([pools(3) for _ in range(10)] for _ in range(2))
    contexts = zip(*(distinct(rng, 3, 12, 3, 0) for _ in range(6)), strict=True)
    lists = {"AB": studied, "AC": studied, "Lure": new}
    for (name, cues), context in zip(lists.items(), contexts, strict=True):
        whole, partial = [], []
        for item, cue in enumerate(cues):
            own = [varied(rng, each, 12) if rng.random() < 0.8 else each for each in context]
            memory, labels = pooled(cue + pools(3) + own), {"name": f"{name} {item}", "list": name}
            whole.append(labels | {"Input": memory, "ECout": memory})
            gap = pooled([*cue, *[Pattern()] * 3, *own])
            partial.append(labels | {"Input": gap, "ECout": memory})
        write(f"hip/{name.lower()}_cues.tsv", partial)
        if cues is studied:
            write(f"hip/{name.lower()}.tsv", whole)


def priming(rng: Random) -> None:
    words, answers = (distinct(rng, count, 25, 6, 2) for count in (13, 26))
    rows = [
        {
            "name": f"{item}{answer}",
            "word": f"word {item}",
            "answer": answer,
            "showing": showing,
            "Input": square(words[item]),
            "Output": square(answers[2 * item + place]),
        }
        for item in range(13)
        for place, (answer, showing) in enumerate([("a", "first"), ("b", "second")])
    ]
    write("priming/both.tsv", rows)
    write("priming/only_a.tsv", rows[::2])
    write("priming/only_b.tsv", rows[1::2])


if __name__ == "__main__":
    for make in (abac, hip, priming):
        make(Random(0))
