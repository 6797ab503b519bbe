"""Running a typed string through a network that was trained on a grammar."""

from dataclasses import dataclass

import numpy as np

from plusphase.arrays import Floats
from plusphase.environments.grammar import Grammar, Speller
from plusphase.errors import PlusphaseError
from plusphase.simulation.outcome import Outcome
from plusphase.simulation.simulation import Simulation

LEAST_PROBABILITY = 0.1
MOST_LETTERS = 1000


@dataclass(frozen=True, eq=False)
class StringResult:
    """Entry i of `guesses`, `outputs` and `predicted` is about letter i + 1."""

    letters: list[str]
    alphabet: list[str]
    outcome: Outcome
    guesses: list[str]
    """The most active output, or "" where none is active."""
    outputs: Floats
    """[step, letter of the alphabet]."""
    predicted: Floats
    """The output for the letter that came."""
    legal: bool | None
    """None if the algorithm only guesses, or the grammar's strings never end."""
    fault: int | None
    """Which letter made it illegal."""
    reason: str


def run_string(sim: Simulation, text: str, least: float = LEAST_PROBABILITY) -> StringResult:
    """A string is illegal unless it starts and ends as strings do, with no letter under `least`."""
    spec = sim.project.spec
    grammar = spec.environments[spec.training_environment]
    if not isinstance(grammar, Grammar):
        raise PlusphaseError(
            f"{sim.project.name} is not trained on a grammar, so takes no strings."
        )
    speller = Speller(grammar.automaton(spec), sim.layout)
    words = any(len(letter) > 1 for letter in speller.letters)
    typed = text.split() if words else list("".join(text.split()))
    if not 2 <= len(typed) <= MOST_LETTERS:
        raise PlusphaseError(f"a string has 2 to {MOST_LETTERS} letters, not {len(typed)}.")
    numbers = [speller.letter(each) for each in typed]
    letters = [speller.letters[number] for number in numbers]
    outcome = sim.test(speller.spell(numbers))
    outputs = outcome.act(sim.layout.named("target")[0])
    predicted = outputs[np.arange(len(outputs)), numbers[1:]]
    guesses = [speller.letters[row.argmax()] if row.max() > 0 else "" for row in outputs]
    if sim.network.gives_probabilities and all(speller.exits[:-1]):
        legal, fault = None, None
        reason = f"What came was given a mean chance of {predicted.mean():.2f}."
    elif sim.network.gives_probabilities:
        fault, reason = _first_fault(speller, numbers, predicted, least)
        legal = fault is None
    else:
        hits = sum(guess == came for guess, came in zip(guesses, letters[1:], strict=True))
        legal, fault = None, None
        reason = f"Guessed {hits} of {len(guesses)} letters. A guess cannot judge a string."
    return StringResult(
        letters, speller.letters, outcome, guesses, outputs, predicted, legal, fault, reason
    )


def _first_fault(
    speller: Speller, numbers: list[int], predicted: Floats, least: float
) -> tuple[int | None, str]:
    steps = [
        (letter, bool(speller.exits[node])) for exits in speller.exits for letter, node in exits
    ]
    for place, number in enumerate(numbers):
        letter, goes_on = speller.letters[number], place < len(numbers) - 1
        if place == 0 and number not in dict(speller.exits[speller.start]):
            return place, f"No string starts with {letter}."
        if place > 0 and not (chance := predicted[place - 1]) >= least:
            return place, f"Letter {place + 1}, {letter}, was predicted at only {chance:.2f}."
        if (number, goes_on) not in steps:
            return place, f"No string {'goes on after' if goes_on else 'ends with'} {letter}."
    return None, f"Every letter was predicted at {least:g} or more."
