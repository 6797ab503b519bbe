import pytest
from PySide6.QtCore import Qt

from plusphase.environments.grammar import Grammar
from plusphase_app.painting.text import text_width
from plusphase_app.views.grammar import automaton, strings
from plusphase_app.views.grammar.automaton import positions_of


@pytest.fixture
def window(open_window):
    return open_window("fsa")


def test_the_automaton_follows_the_string(window, settle):
    view, node = window.show_view("automaton"), "0"
    for _ in range(3):
        window.press("step")
        settle(window)
        assert view.node == node
        node = view.exits[node][view.taken]


def test_a_grammar_without_positions_gets_a_place_for_each_node():
    nodes = {"s": {"A": "a", "B": "b"}, "a": {"A": "a", "B": "b"}, "b": {}, "lost": {"A": "s"}}
    spots = positions_of(Grammar(kind="grammar", nodes=nodes))
    assert len(set(spots.values())) == 4
    assert spots["s"][0] < spots["a"][0] == spots["b"][0]


def test_a_typed_string_is_judged_and_stepped_through(window, settle, qtbot):
    window.session.load_weights("fsa_backprop")
    view = window.show_view("strings")

    def enter(text):
        view.entry.clearEditText()
        qtbot.keyClicks(view.entry.lineEdit(), text)
        qtbot.keyClick(view.entry.lineEdit(), Qt.Key.Key_Return)
        settle(window)
        view.canvas.grab()
        return view.result

    assert enter("bpvpse").legal
    assert (window.session.snapshot.frame.event, view.step) == ("S→E", 4)
    view.back_button.click()
    settle(window)
    assert window.session.snapshot.frame.event == "P→S"
    qtbot.mouseClick(
        view.canvas, Qt.MouseButton.LeftButton, pos=view.grid.cell(1).center().toPoint()
    )
    settle(window)
    assert window.session.snapshot.frame.event == "B→P"
    assert enter("BSSXSE").fault == 1
    assert view.table()["predicted"][0] < 0.1
    assert enter("BQE") is None
    assert "no letter 'Q'" in view.failure


def test_a_string_typed_during_a_run_does_not_stop_it(window, settle, qtbot):
    view = window.show_view("strings")
    window.session.set_pace("cycles")
    window.press("run")
    qtbot.waitUntil(lambda: window.session.snapshot.running)
    view.entry.clearEditText()
    qtbot.keyClicks(view.entry.lineEdit(), "BPVVE\r")
    qtbot.waitUntil(lambda: view.result is not None and "".join(view.result.letters) == "BPVVE")
    qtbot.waitUntil(lambda: (view, "play") not in window.session.tasks.keys)
    frame = window.session.snapshot.frame
    qtbot.waitUntil(lambda: window.session.snapshot.frame is not frame)
    assert window.session.snapshot.running
    assert window.session.snapshot.frame.training
    window.press("stop")


def test_a_markov_model_shows_its_fragments(window, settle):
    view = window.show_view("fragments")
    settle(window)
    assert "Only a Markov model" in view.hint
    window.session.set("learn_rule", "MARKOV")
    window.press("run")
    settle(window)
    view.canvas.grab()
    table = view.table()
    chance = dict(zip(table["fragment"], table["probability"], strict=True))
    assert chance["BTS"] + chance["BTX"] == pytest.approx(1)
    assert (chance["VVE"], "BTV" in chance) == (1, False)
    assert table["times"].sum() == window.session.snapshot.trials
    assert len(view.rows) == len(chance)


def test_words_are_written_whole(open_window, settle, monkeypatch):
    window, drawn = open_window("words"), {}
    view = window.show_view("strings")
    view.run_string("woman chase monster dragon eat sandwich boy smash plate")
    settle(window)
    assert view.result, view.failure

    def note(painter, rect, text, *_):
        drawn[text] = text_width(painter, text) <= rect.width() + 1

    monkeypatch.setattr(strings, "draw_text", note)
    for size in ((420, 200), (700, 900)):
        drawn.clear()
        view.canvas.setFixedSize(*size)
        view.canvas.grab()
        assert {"woman", "monster", "sandwich", "plate"} & drawn.keys()
        assert all(drawn.values())


def test_the_automaton_has_a_key_to_its_arrows(window, settle, monkeypatch):
    keys = []
    monkeypatch.setattr(automaton, "draw_key", lambda _, rect, rows, ink: keys.extend(rows))
    view = window.show_view("automaton")
    window.press("step")
    settle(window)
    view.canvas.resize(600, 500)
    view.canvas.grab()
    assert [text for _, text in keys[-1]] == ["exit taken", "other exits"]
