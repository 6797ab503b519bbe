"""Derive this project's tables: `python make_words.py CMUDICT SCOWL WORDNET`.

CMUDICT is the file cmudict.dict, SCOWL the folder of its word lists, and WORDNET that of WordNet's
data files. CREDITS.md gives their versions and licences.

A word's onset is the letters before its first vowel, and its body is the rest. Its friends are the
words with the same body that rhyme with it. Probes and nonwords are chosen by these alone.
"""

import hashlib
import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

# The dictionary's symbol, ours, a word that has the sound, and its three features.
CONSONANTS = """
P p pin lips stop voiceless | B b bin lips stop voiced | M m man lips nasal voiced
W w win lips glide voiced | F f fin lip-teeth fricative voiceless
V v van lip-teeth fricative voiced | TH th thin teeth fricative voiceless
DH dh then teeth fricative voiced | T t tin ridge stop voiceless | D d den ridge stop voiced
S s sun ridge fricative voiceless | Z z zoo ridge fricative voiced | N n net ridge nasal voiced
L l let ridge liquid voiced | SH sh ship palate fricative voiceless
ZH zh beige palate fricative voiced | CH ch chin palate affricate voiceless
JH j jam palate affricate voiced | R r red palate liquid voiced | Y y yes palate glide voiced
K k kin velum stop voiceless | G g get velum stop voiced | NG ng sing velum nasal voiced
HH h hat glottis fricative voiceless | - - - no-place no-manner no-voice
"""
VOWELS = """
IY ee see front close long | IH i sit near-front near-close short
EY ay day front close-mid to-front | EH e bed front open-mid short | AE a cat front near-open short
AA ah spa back open long | AO aw law back open-mid long-round | OW oh go back close-mid to-back
UH uu put near-back near-close short-round | UW oo too back close long-round
AH u cup central open-mid short | ER er her central mid with-r | AY igh high central open to-front
AW ow cow near-front open to-back | OY oy boy near-back mid to-front
"""
POOL, LETTERS, PER_LIST = 20, 7, 24
LEAST, RARE, COMMON, LEAST_INFLECTED = 2, 15, 60, 40
"""Counts in WordNet's definitions and examples, which have 1.5 million words."""
RUDE = re.compile(r"fuck|cunt?$|shit|piss|slut|whor|bitch|fag|dyke|chink|gook|spic$|coon|wop|twat")
PARTS = re.compile(r"(s?qu|y|[^aeiouy]*)([aeiouy].*)")


class Word(NamedTuple):
    onset: str
    body: str
    start: tuple[str, ...]
    rime: tuple[str, ...]

    @property
    def spelling(self) -> str:
        return self.onset + self.body

    @property
    def sound(self) -> str:
        """Seven slots. On each side of the vowel, the last consonant repeats to fill three."""
        first, last = list(self.start or "-"), list(self.rime[1:] or "-")
        first += first[-1:] * (3 - len(first))
        return " ".join([*first, self.rime[0], *last, *last[-1:] * (3 - len(last))])


def entries(listing: str) -> list[list[str]]:
    return [each.split() for each in re.split(r"[|\n]", listing.strip())]


def write(name: str, header: str, rows: Iterable[Iterable[object]]) -> None:
    lines = ["\t".join(map(str, row)) + "\n" for row in [header.split(), *rows]]
    Path(__file__).with_name(name).write_text("".join(lines), encoding="utf-8", newline="\n")


def write_phonemes() -> None:
    """Consonants and vowels never share a slot, so one unit serves a feature of each."""
    rows, titles = [], []
    for listed in map(entries, (CONSONANTS, VOWELS)):
        features = list(dict.fromkeys(each[kind] for kind in (3, 4, 5) for each in listed))
        features += ["unused"] * (POOL - len(features))
        titles.append(features)
        for _, symbol, example, *own in listed:
            note = "" if example == "-" else f"as in {example}"
            rows.append([symbol, note, *(int(each in own) for each in features)])
    write(
        "phonemes.tsv", " ".join(["symbol note", *map("/".join, zip(*titles, strict=True))]), rows
    )


def listed(scowl: Path, level: int) -> set[str]:
    lists = [*scowl.glob("english-words.*"), *scowl.glob("american-words.*")]
    texts = (each.read_text("latin-1") for each in lists if int(each.suffix[1:]) <= level)
    return {word for text in texts for word in text.split()}


def counted(wordnet: Path) -> Counter[str]:
    text = "".join(each.read_text("latin-1") for each in sorted(wordnet.glob("data.*")))
    return Counter(re.findall(r"[a-z']+", " ".join(re.findall(r"\| (.*)", text)).lower()))


def monosyllables(cmudict: Path, known: set[str]) -> dict[str, Word]:
    """Each word with the first of its pronunciations."""
    ours = {each[0]: each[1] for each in entries(CONSONANTS) + entries(VOWELS)}
    words = {}
    for line in cmudict.read_text("utf-8").splitlines():
        spelling, *phones = line.partition("#")[0].split()
        vowels = [place for place, phone in enumerate(phones) if phone[-1].isdigit()]
        parts = PARTS.fullmatch(spelling)
        if not (parts and spelling in known and spelling.isalpha() and len(vowels) == 1):
            continue
        sounds, at = tuple(ours[phone.rstrip("012")] for phone in phones), vowels[0]
        fits = 1 < len(spelling) <= LETTERS and at <= 3 and len(sounds) - at <= 4
        if fits and not RUDE.match(spelling):
            words[spelling] = Word(parts[1], parts[2], sounds[:at], sounds[at:])
    return words


def is_inflected(word: Word, words: dict[str, Word]) -> bool:
    spelling = word.spelling
    stems = [spelling[:-1]] if spelling.endswith(("s", "ed")) else []
    if spelling.endswith(("ed", "es")):
        stems += [spelling[:-2], spelling[:-3], spelling[:-3] + "y"]
    return not spelling.endswith("eed") and any(
        stem in words and words[stem][2:] == (word.start, word.rime[:-1]) for stem in stems
    )


def some(words: Iterable[Word], count: int) -> list[Word]:
    """An arbitrary choice that is the same everywhere, with each body as seldom as possible."""
    mixed = sorted(words, key=lambda word: hashlib.sha256(word.spelling.encode()).digest())
    seen, turns = Counter[str](), {}
    for word in mixed:
        turns[word] = seen[word.body]
        seen[word.body] += 1
    return sorted(sorted(mixed, key=turns.__getitem__)[:count])


def probes(
    words: list[Word], rimes: dict[str, Counter[tuple[str, ...]]], counts: Counter[str]
) -> Iterable[list[str]]:
    kinds = defaultdict(list)
    for word in words:
        friends, count = rimes[word.body][word.rime], counts[word.spelling]
        share = friends / rimes[word.body].total()
        if rimes[word.body].total() >= 3 and not RARE < count < COMMON:
            kind = "exception" if share < 0.35 else "ambiguous" if share < 0.65 else "inconsistent"
            often = "high" if count >= COMMON else "low"
            kinds["consistent" if share == 1 else kind, often].append(word)
    for kind in ("consistent", "inconsistent", "ambiguous", "exception"):
        for often in ("high", "low"):
            for word in some(kinds[kind, often], PER_LIST):
                yield [word.spelling, word.sound, kind, often]


def nonwords(
    words: list[Word], rimes: dict[str, Counter[tuple[str, ...]]], taken: set[str]
) -> Iterable[list[str]]:
    """Each has its body's commonest rime as its target, and the body's other rimes beside it."""
    starts: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for word in words:
        starts[word.onset][word.start] += 1
    sounds, lists = {word.sound for word in words}, defaultdict(list)
    for onset in (each for each in starts if each and starts[each].total() >= 10):
        for body, own in rimes.items():
            made = Word(onset, body, starts[onset].most_common(1)[0][0], own.most_common(1)[0][0])
            # Here the onset and the vowel change each other's sound, as in cell, gem, wash or few.
            interact = re.search(
                r"[cg][eiy]|(w|wh|qu)(a|or)|quu|yy|ew|^.?[^aeiou]ue", made.spelling
            )
            new = made.spelling not in taken and not RUDE.match(made.spelling)
            if new and not interact and own.total() >= 4 and len(made.spelling) <= LETTERS:
                kind = "homophone" if made.sound in sounds else "regular"
                if len(onset) == 1:
                    lists["exception-like" if len(own) > 1 else kind].append(made)
                elif len(own) == 1 and kind == "regular":
                    lists["long onset"].append(made)
    for kind in ("regular", "homophone", "exception-like", "long onset"):
        for word in some(lists[kind], 2 * PER_LIST):
            others = (word._replace(rime=each) for each in rimes[word.body] if each != word.rime)
            yield [word.spelling, word.sound, kind, " | ".join(each.sound for each in others)]


def main(cmudict: Path, scowl: Path, wordnet: Path) -> None:
    every, counts = monosyllables(cmudict, listed(scowl, 35)), counted(wordnet)
    stems = [w for n, w in every.items() if counts[n] >= LEAST and not is_inflected(w, every)]
    words = {*stems, *(each for n, each in every.items() if counts[n] >= LEAST_INFLECTED)}
    rimes: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for word in stems:
        rimes[word.body][word.rime] += 1
    write_phonemes()
    rows = ([w.spelling, w.sound, f"{math.log(counts[w.spelling]):.2f}"] for w in words)
    write("words.tsv", "word sound log_count", sorted(rows))
    write("probes.tsv", "word sound kind frequency", probes(stems, rimes, counts))
    write("nonwords.tsv", "word sound kind also", nonwords(stems, rimes, listed(scowl, 70)))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
