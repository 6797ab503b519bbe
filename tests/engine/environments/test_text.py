import numpy as np
import pytest

from plusphase import PlusphaseError, Simulation
from plusphase.analysis.words import likeness, say, strongest, unit_words
from plusphase.editing.events import paint
from plusphase.simulation.prediction import PredictionWarning
from tests.support.texts import reader, themes


def on(pattern):
    return np.flatnonzero(pattern).tolist()


def test_a_string_has_a_symbol_in_each_pool_at_every_place_where_it_fits():
    events = Simulation(reader()).events()
    assert list(events.names[:6]) == ["ab", "ab", "ba", "ba", "c", "c"]
    assert list(events.label("shift")[:7]) == [*"0101012"]
    # Each pool is a column of the sheet, so unit = 3 × symbol + slot.
    assert [on(each) for each in events.pattern("In")[:4]] == [[0, 4], [1, 5], [1, 3], [2, 4]]
    assert [on(each) for each in events.pattern("Out")[:3]] == [[0, 3], [0, 3], [1, 2]]
    assert list(events.frequencies[:3]) == [2, 2, 1]


def test_a_bag_takes_text_as_people_write_it():
    typed = ["cat dog", "“Dog,” said the CAT (cat).", "dog/cat", "DON’T", "cafe\u0301!"]
    patterns = Simulation(themes()).test({"text": typed}).pattern("In")
    assert [on(each) for each in patterns] == [[0, 1]] * 3 + [[6], [7]]


def test_the_symbols_may_be_the_names_of_the_units():
    named = {"layers.In.units": [*"pqrstuvw"], "environments.Text.text.In.file": None}
    project = themes().edit(named | {"statistics": None}, {"text.csv": b"name,text\nx,q s\n"})
    assert on(Simulation(project).events().pattern("In")[0]) == [1, 3]


@pytest.mark.parametrize(
    ("changes", "rows", "message"),
    [
        ({}, "abca,hi lo,1", "row 2.*has 4 symbols, but In has room for 3"),
        ({}, "ax,hi lo,1", "row 2.*no symbol 'x'"),
        ({}, "ab,hi low,1", "no symbol 'low'. Did you mean 'lo'"),
        ({"symbols": "abcd"}, "ab,hi lo,1", "text.In: the symbols need 4 units, but a pool"),
        ({"symbols": "aba"}, "ab,hi lo,1", "'a' is blank, repeated"),
        ({"symbols": ""}, "ab,hi lo,1", "give `symbols`"),
        ({"bag": True}, "ab,hi lo,1", "no places to shift"),
        ({"column": "words"}, "ab,hi lo,1", "no column 'words'"),
    ],
)
def test_mistakes_are_named(changes, rows, message):
    changes = {f"environments.Words.text.In.{key}": value for key, value in changes.items()}
    with pytest.raises(PlusphaseError, match=message):
        Simulation(reader().edit(changes, {"words.csv": f"word,sound,often\n{rows}\n".encode()}))


def test_a_trained_network_says_typed_words_and_predicts_them():
    sim = Simulation(reader()).run()
    said = say(sim, " B A ")
    assert said.answers == [["lo", "hi"]] * 2 == [said.taught] * 2
    assert said.clear.all()
    assert say(sim, "cc").taught is None
    with pytest.warns(PredictionWarning, match="no symbol 'z'"):
        answers = sim.predict({"word": ["c", "z", "ab"]})
    assert list(answers["predicted_sound"]) == ["hi hi", None, "hi lo"]


def test_another_right_answer_counts():
    sim = Simulation(reader()).run()
    rows = {"word": ["ab"] * 2, "sound": ["lo lo"] * 2, "also": ["hi hi | hi lo", "hi hi"]}
    assert sim.test(rows).stats["wrong"].tolist() == [0, 0, 1, 1]


def test_phrases_are_as_alike_as_their_hidden_patterns():
    sim = Simulation(themes())
    found = likeness(sim, "cat dog", "a pet")
    assert found.correlation == pytest.approx(np.corrcoef(found.activity)[0, 1])
    assert found.correlation > 0.9 > 0 > likeness(sim, "cat", "sail").correlation
    assert found.left_out == ["a"]
    names = unit_words(sim.project, sim.layout, "In")
    assert [names[u] for u in strongest(sim.weights.receiving("Up", 2), names, 2)] == [
        "ship",
        "sea",
    ]


def test_a_quiz_counts_the_questions_whose_right_option_is_closest():
    outcome = Simulation(themes()).test("Quiz")
    # The second has a wrong key, and the third a tie.
    assert outcome.stats["quiz"][outcome.events.labelled({"part": "question"})].tolist() == [
        1,
        0,
        0,
    ]
    with pytest.raises(PlusphaseError, match="item '1' needs one event whose part is question"):
        Simulation(themes().edit({}, {"quiz.csv": b"item,part,text\n1,right,cat\n"})).test("Quiz")


def test_build_does_not_paint_over_text():
    with pytest.raises(PlusphaseError, match="Edit the column word of words"):
        paint(reader(), "Words", 0, "In", np.ones(9))


def test_a_file_of_one_column_keeps_its_commas():
    lines = b"text\nship, sea; and sail\ncat\n"
    events = Simulation(themes().edit({}, {"text.csv": lines})).events()
    assert [on(each) for each in events.pattern("In")] == [[3, 4, 5], [0]]
