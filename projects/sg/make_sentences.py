"""Write the tables of the project `sg`: `python projects/sg/make_sentences.py`.

The world is a list of everything that can happen in a small harbour village, and of every way to
say it. So it is known, after any words, whether a question has just one possible answer.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from random import Random
from typing import NamedTuple

PEOPLE = "sailor baker farmer artist"
# An action, its agents, its patients, and how the sentence may end. A word drops what follows "-".
HAPPENINGS = [
    ("cut", PEOPLE, "bread cheese", "with knife"),
    ("cut", PEOPLE, "rope", "with axe"),
    ("cut", PEOPLE, "shirt", "with scissors"),
    ("washed", PEOPLE, "shirt pot", "with soap"),
    ("washed", PEOPLE, "boat goat", "with brush"),
    ("mended", PEOPLE, "shirt", "with needle"),
    ("mended", PEOPLE, "boat crane-hoist", "with hammer"),
    ("mended", PEOPLE, "pot seal-gasket", "with glue"),
    ("fed", PEOPLE, "seal-animal crane-bird", "with fish"),
    ("fed", PEOPLE, "goat", "with bread"),
    ("drew-sketched", "artist baker", "boat goat pot", "with pencil"),
    ("drew-hauled", "farmer sailor", "water", "with bucket"),
    ("beat-whisked", PEOPLE, "eggs cream", "with fork"),
    ("beat-defeated", PEOPLE, PEOPLE, "with cards"),
    ("thanked", PEOPLE, PEOPLE, "in harbour market"),
    ("followed", PEOPLE, PEOPLE, "in harbour market"),
    ("sold", "baker", "bread pot", f"to {PEOPLE}"),
    ("sold", "farmer", "cheese eggs cream", f"to {PEOPLE}"),
    ("sold", "sailor", "fish rope", f"to {PEOPLE}"),
    ("sold", "artist", "pot shirt", f"to {PEOPLE}"),
]
LAST_ROLE = {"with": "instrument", "in": "place", "to": "recipient"}
VAGUE = {"sailor": "man", "baker": "man", "farmer": "woman", "artist": "woman"}
PASSIVE, VAGUELY, CUT_SHORT = 0.2, 0.15, 0.25
"""The chances of the passive, of a vague word for a noun, and of no last phrase."""
ASKING = "?"
TRAINING, FRESH, HELD_OUT = 1500, 200, 0.15
"""The sentences in each table, and the share of all wordings that only the second draws from."""

# Each has a purpose, its words, what happened, and the two last questions. None is trained on.
TESTS = [
    ("meaning", "farmer cut rope with axe", "farmer cut rope axe", "agent patient"),
    ("meaning", "pot was washed by baker with soap", "baker washed pot soap", "agent patient"),
    ("order", "sailor thanked artist", "sailor thanked artist market", "agent patient"),
    ("order", "sailor was thanked by artist", "artist thanked sailor market", "agent patient"),
    ("order", "farmer sold cheese to baker", "farmer sold cheese baker", "agent recipient"),
    ("noun", "baker fed crane", "baker fed crane-bird fish", "patient instrument"),
    ("noun", "baker mended crane", "baker mended crane-hoist hammer", "patient instrument"),
    ("verb", "artist drew boat", "artist drew-sketched boat pencil", "action instrument"),
    ("verb", "sailor drew something", "sailor drew-hauled water bucket", "action instrument"),
    ("revision", "farmer beat eggs", "farmer beat-whisked eggs fork", "action instrument"),
    ("revision", "farmer beat sailor", "farmer beat-defeated sailor cards", "action instrument"),
    ("revision", "seal was fed by artist", "artist fed seal-animal fish", "patient agent"),
    ("revision", "seal was mended by artist", "artist mended seal-gasket glue", "patient agent"),
    ("inference", "artist cut shirt", "artist cut shirt scissors", "instrument patient"),
    ("inference", "man sold fish", "sailor sold fish farmer", "agent patient"),
    ("conflict", "baker washed shirt with needle", "baker washed shirt needle", "action patient"),
]
PROBES = ("cut", "washed", "mended"), ("shirt", "pot", "boat")


class Sentence(NamedTuple):
    words: tuple[str, ...]
    roles: tuple[str, ...]
    """The role that each word fills, or nothing."""
    fillers: dict[str, str]
    chance: float = 0


def word_for(filler: str) -> str:
    return filler.partition("-")[0]


def events() -> Iterator[tuple[dict[str, str], str, float]]:
    """Each event's fillers, its preposition, and its chance. All actions are equally common."""
    by_action = defaultdict(list)
    for action, agents, patients, ending in HAPPENINGS:
        preposition, *lasts = ending.split()
        for agent, patient, last in product(agents.split(), patients.split(), lasts):
            if agent not in (patient, last):
                fillers = {"agent": agent, "action": action, "patient": patient}
                by_action[action].append((fillers | {LAST_ROLE[preposition]: last}, preposition))
    for found in by_action.values():
        for fillers, preposition in found:
            yield fillers, preposition, 1 / len(found)


def wordings(role: str, filler: str) -> list[tuple[str, float]]:
    if role not in ("agent", "patient"):
        return [(word_for(filler), 1)]
    return [(word_for(filler), 1 - VAGUELY), (VAGUE.get(filler, "something"), VAGUELY)]


def sentences() -> Iterator[Sentence]:
    for fillers, preposition, chance in events():
        forms = {
            ("agent", "action", "patient"): 1 - PASSIVE,
            ("patient", "was", "action", "by", "agent"): PASSIVE,
        }
        endings = {(preposition, LAST_ROLE[preposition]): 1 - CUT_SHORT, (): CUT_SHORT}
        for form, ending in product(forms, endings):
            slots = (*form, *ending)
            roles = tuple(slot if slot in fillers else "" for slot in slots)
            for said in product(*(wordings(slot, fillers.get(slot, slot)) for slot in slots)):
                share = chance * forms[form] * endings[ending]
                for _, factor in said:
                    share *= factor
                yield Sentence(tuple(word for word, _ in said), roles, fillers, share)


WORLD = list(sentences())
POSSIBLE: dict[tuple[tuple[str, ...], str], set[str]] = defaultdict(set)
"""The answers that a role can have after some first words."""
for each in WORLD:
    for length, (asked, answer) in product(range(len(each.words)), each.fillers.items()):
        POSSIBLE[each.words[: length + 1], asked].add(answer)


def kind_of(sentence: Sentence, heard: int, role: str) -> str:
    """What it takes to answer. An open question has no one answer that the world allows."""
    words, filler = sentence.words[:heard], sentence.fillers[role]
    said = dict(zip(sentence.roles, words, strict=False)).get(role)
    if POSSIBLE[words, role] != {filler}:
        return "open"
    return "stated" if said == filler else "ambiguous" if said == word_for(filler) else "inferred"


def rows(sentence: Sentence, questions: Sequence[str]) -> Iterator[list[str]]:
    """A trial for each question: one with each word, and the rest after the last."""
    for place, role in enumerate(questions):
        word, heard = (*sentence.words, *[ASKING] * len(questions))[place], place + 1
        name = " ".join(sentence.words[:heard]) + ("." if word == ASKING else "…")
        kind = kind_of(sentence, heard, role)
        yield [f"{role.capitalize()}? {name}", word, role, sentence.fillers[role], kind]


def examined(sentence: Sentence, rng: Random) -> Iterator[list[str]]:
    """Each word brings a question on any role heard so far. Then two of the four are asked."""
    so_far = [[r for r in sentence.roles[: end + 1] if r] for end in range(len(sentence.words))]
    return rows(sentence, [*map(rng.choice, so_far), *rng.sample(list(sentence.fillers), 2)])


def written(text: str, happened: str) -> Sentence:
    words, (agent, action, patient, last) = tuple(text.split()), happened.split()
    preposition = next(ending for name, _, _, ending in HAPPENINGS if name == action).split()[0]
    fillers = {"agent": agent, "action": action, "patient": patient, LAST_ROLE[preposition]: last}
    form = ("patient", "", "action", "", "agent") if "was" in words else tuple(fillers)[:3]
    return Sentence(words, (*form, "", LAST_ROLE[preposition])[: len(words)], fillers)


def in_order(sentence: Sentence) -> list[str]:
    """Each word is asked about as it comes. "was", "by" and "with" repeat the last question."""
    questions: list[str] = []
    for role in sentence.roles:
        questions.append(role or questions[-1])
    return questions


def save(name: str, columns: str, sequences: Iterable[Iterable[list[str]]]) -> None:
    lines = [["sequence", "name", "Word", "Role", *columns.split()]]
    lines += [[str(number), *row] for number, each in enumerate(sequences, 1) for row in each]
    text = "".join("\t".join(line) + "\n" for line in lines)
    Path(__file__).with_name(name).write_text(text, encoding="utf-8", newline="\n")


def probes() -> Iterator[list[list[str]]]:
    """Every agent with every verb and patient, under two kinds of questioning."""
    questions = {"each": ("agent", "action", "patient", "patient"), "agent": ("agent",) * 4}
    for (asked, roles), words in product(questions.items(), product(PEOPLE.split(), *PROBES)):
        if POSSIBLE[words, "agent"]:
            trials = zip((*words, ASKING), roles, strict=True)
            yield [[" ".join(words), word, role, *words, asked] for word, role in trials]


def nouns() -> Iterator[list[list[str]]]:
    """Each word that can be a patient, alone and then followed by a question."""
    kinds = dict.fromkeys((*VAGUE, *VAGUE.values()), "person")
    for fillers, _, _ in events():
        kinds.setdefault(word_for(fillers["patient"]), "thing")
    for noun, kind in kinds.items():
        yield [[noun, word, "patient", kind] for word in (noun, ASKING)]


def main() -> None:
    rng, tests = Random(0), [written(text, happened) for _, text, happened, _ in TESTS]
    distinct = dict.fromkeys(each.words for each in WORLD)
    held_out = {words for words in distinct if rng.random() < HELD_OUT} | {t.words for t in tests}
    for name, count, held in (("training", TRAINING, False), ("fresh", FRESH, True)):
        chances = [each.chance * ((each.words in held_out) == held) for each in WORLD]
        chosen = rng.choices(WORLD, chances, k=count)
        save(f"{name}.tsv", "Filler kind", (examined(each, rng) for each in chosen))
    asked = (
        [[*row, purpose] for row in rows(each, [*in_order(each), *last.split()])]
        for (purpose, _, _, last), each in zip(TESTS, tests, strict=True)
    )
    save("tests.tsv", "Filler kind purpose", asked)
    save("probes.tsv", "agent verb patient asked", probes())
    save("nouns.tsv", "class", nouns())


if __name__ == "__main__":
    main()
