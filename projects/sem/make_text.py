"""Derive this project's text: `python make_text.py WORDNET`, the folder of WordNet's data files.

A topic is all that WordNet files under a few senses, as a kind, a part or a term of that field. A
paragraph is the names and definitions of some neighbours in that tree, less the words that are rare
or only grammatical. CREDITS.md has the licence.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

# A noun stands for its first sense, unless a number follows.
TOPICS = {
    "anatomy": "organ bone muscle blood_vessel nerve",
    "astronomy": "astronomy celestial_body constellation2 spacecraft telescope",
    "birds": "bird",
    "buildings": "building room housing roof architecture2",
    "chemistry": "chemistry chemical_element chemical_process acid",
    "clothes": "clothing fabric footwear2",
    "computers": "computer_science computer software electronic_equipment",
    "cooking": "cooking dish2 baked_goods",
    "drinks": "beverage",
    "fish": "fish",
    "government": "government politics politician head_of_state legislature election",
    "illness": "disease symptom medicine2",
    "land": "geology geological_formation body_of_water rock2",
    "language": "linguistics grammar word speech_sound",
    "law": "law2 crime court lawyer due_process",
    "mammals": "carnivore ungulate rodent",
    "mathematics": "mathematics plane_figure",
    "money": "finance assets payment financial_institution",
    "music": "music musical_instrument musician",
    "religion": "religion religious_ceremony spiritual_leader place_of_worship theology",
    "ships": "vessel2 sail sailor seafaring",
    "sport": "sport athlete sports_equipment",
    "trees": "tree",
    "war": "military weapon military_unit military_action",
}
PARAGRAPHS, LENGTH, VOCABULARY = 64, 45, 1920
"""At most so many for a topic, each with at least so many different words before the rare go."""
BELOW = ("~", "%p", "-c")
"""WordNet's pointers to kinds, parts and a field's terms."""
GRAMMATICAL = """
about above across after again against all almost along also although always among and another any
anything are around away back because become been before behind being below between beyond both but
called can cannot certain chiefly commonly consisting containing could did does doing done down
during each either else especially etc even ever every few for formerly found from generally get
give given had has have having her him his how include including into involving its itself just
kind known less like made mainly make making many may more most mostly much must near neither nor
not now numerous off often once one only onto other others otherwise out over own part particular
per person put rather related relating relatively resembling same several she should similar so
some somebody someone something sometimes somewhat such take than that the their them then there
these they thing this those though three through throughout thus together too toward towards two
type typically under until upon use used using usually various very was way well were what when
where whereby whether which while who whom whose widely will with within without would you your
"""


class Sense(NamedTuple):
    text: str
    below: list[str]


def records(wordnet: Path, name: str) -> Iterator[str]:
    lines = (wordnet / name).read_text("latin-1").splitlines()
    return (line for line in lines if not line.startswith(" "))


def read_senses(wordnet: Path) -> dict[str, Sense]:
    """By their offset and part of speech."""
    senses = {}
    for part, name in (("n", "noun"), ("v", "verb"), ("a", "adj")):
        for line in records(wordnet, f"data.{name}"):
            head, _, gloss = line.partition(" | ")
            fields = head.split()
            end = 4 + 2 * int(fields[3], 16)
            pointers = (fields[end + 1 + 4 * each :][:3] for each in range(int(fields[end])))
            below = [offset + kind for symbol, offset, kind in pointers if symbol in BELOW]
            senses[fields[0] + part] = Sense(" ".join([*fields[4:end:2], gloss]), below)
    return senses


def tree(roots: Iterable[str], senses: dict[str, Sense], seen: set[str]) -> Iterator[Sense]:
    for root in roots:
        if root in senses and root not in seen:
            seen.add(root)
            yield senses[root]
            yield from tree(senses[root].below, senses, seen)


def singular(word: str, counts: Counter[str]) -> str:
    irregular = {"leaves": "leaf", "teeth": "tooth", "feet": "foot", "men": "man", "women": "woman"}
    stems = [word[:-1]] if re.search(r"[^siu]s$", word) and not word.endswith("ics") else []
    stems += [word[:-2]] if re.search(r"(sh|ch|x|ss)es$", word) else []
    stems += [word[:-3] + "y"] if word.endswith("ies") else []
    common = (stem for stem in stems if 5 * counts[stem] > counts[word])
    return irregular.get(word) or next(common, word)


def paragraphs(senses: Iterable[Sense], counts: Counter[str]) -> list[list[str]]:
    """Evenly spaced through the topic, if it has too many."""
    made, words, skipped = [], dict[str, None](), set(GRAMMATICAL.split())
    for sense in senses:
        found = (
            each for each in re.findall(r"[a-z]{3,}", sense.text.lower()) if each not in skipped
        )
        words |= {word: None for each in found if (word := singular(each, counts)) not in skipped}
        if len(words) >= LENGTH:
            made.append(list(words))
            words = {}
    count = min(len(made), PARAGRAPHS)
    return [made[each * len(made) // count] for each in range(count)]


def write(name: str, lines: Iterable[str]) -> None:
    text = "".join(f"{line}\n" for line in lines)
    Path(__file__).with_name(name).write_text(text, encoding="utf-8", newline="\n")


def main(wordnet: Path) -> None:
    senses, nouns = read_senses(wordnet), {}
    for fields in map(str.split, records(wordnet, "index.noun")):
        for number, offset in enumerate(fields[-int(fields[2]) :], 1):
            nouns[fields[0] + str(number) * (number > 1)] = offset + "n"
    counts = Counter(re.findall(r"[a-z]+", " ".join(each.text for each in senses.values()).lower()))
    text = {
        topic: paragraphs(tree([nouns[each] for each in roots.split()], senses, set()), counts)
        for topic, roots in TOPICS.items()
    }
    used = Counter(word for own in text.values() for words in own for word in words)
    known = {word for word, _ in used.most_common(VOCABULARY)}
    write("vocabulary.txt", sorted(known))
    rows = (
        f"{topic} {number}\t{topic}\t{' '.join(word for word in words if word in known)}"
        for topic, own in text.items()
        for number, words in enumerate(own, 1)
    )
    write("paragraphs.tsv", ["name\ttopic\ttext", *rows])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
