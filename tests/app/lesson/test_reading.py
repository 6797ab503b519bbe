import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plusphase.errors import PlusphaseError
from plusphase_app.lesson.commands import Command, parse_link
from plusphase_app.lesson.reading import read_lesson


@pytest.fixture
def read(tmp_path):
    return lambda text: read_lesson(text.encode(), "lesson.md", tmp_path / "cache")


def html_of(lesson):
    return "".join(part.html for part in lesson.parts)


def test_no_line_ends_on_a_single_letter_or_inside_a_setting(read):
    html = html_of(read("Kot i\npies z [hebb = 0.02](<do: set hebb=0.02>), ma $a = w z$"))
    assert "Kot i\xa0pies z\xa0<a" in html
    assert "hebb\xa0=\xa00.02" in html
    assert 'ma <img src="$a = w z$">' in html


def test_a_link_holds_commands_in_order():
    assert parse_link("DO: Set  hebb = 0,5 ;press Cluster Run with Hidden in My view; reset;") == [
        Command("set", "hebb", "0,5"),
        Command("press", "Cluster Run", "Hidden", "My view"),
        Command("reset"),
    ]


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("[a](<do: pres run>)", "Did you mean 'press'"),
        ("[a](<do: set hebb>)", "set NAME=VALUE"),
        ("[a](<do: seed -1>)", "seed NUMBER"),
        ("[a](do:)", "1 to 40 commands"),
        (f"[a](<do: {'press run;' * 41}>)", "1 to 40 commands"),
        ("[a](do: press run)", "between < and >"),
    ],
)
def test_a_bad_link_is_text_and_its_line_is_named(read, link, cause):
    lesson = read(f"# Title\n\n{link}")
    assert not lesson.links
    assert "<a " not in html_of(lesson)
    [fault] = lesson.faults
    assert fault.startswith("lesson.md, line 3: ")
    assert cause in fault


def test_questions_are_cut_out_and_named(read):
    lesson = read("Before\n::: Question  Why\nWhy $x$?\n:::\nAfter\n::: question why\nAgain\n:::")
    assert [part.question for part in lesson.parts] == [None, "why", None, "why+"]
    assert "line 6: each question needs a name" in lesson.faults[0]


def test_nothing_outside_the_lesson_is_referred_to(read):
    html = html_of(
        read(
            "[site](https://example.org) <https://example.org/a> [file](notes.txt)\n\n"
            '![a cat](cat.png) <img src="cat.png"> <a href="0">x</a>\n\n<table><tr><td>raw'
        )
    )
    assert not any(tag in html for tag in ("<a ", "<img", "<table"))
    assert "site (https://example.org)" in html
    assert "a\xa0cat" in html
    assert "&lt;table&gt;" in html


MARKS = ["<b x>", "[", "](", "do:show a", ")", "![", "`", "*", "\n", "|", "-", '"', "&lt;", "> "]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from([*MARKS, "::: question a\n", ":::\n"]), max_size=14))
def test_typed_tags_never_get_through(marks):
    assert "<b x" not in html_of(read_lesson("".join(marks).encode(), "lesson.md", None))


@pytest.mark.parametrize(
    "text",
    ["a" * 200_000, "a\n" * 5_000, "> " * 50 + "a", "*a" * 5_000, "::: question\n:::\n" * 101],
    ids=["bytes", "lines", "nesting", "marks", "questions"],
)
def test_absurd_lessons_are_refused(read, text):
    with pytest.raises(PlusphaseError, match=r"lesson\.md: it is over the limit"):
        read(text)


def test_formulas_have_a_baseline_and_prices_stay_text(read):
    lesson = read("$x$ and $x_j$ cost $5 and $10.\n\n$$\\frac{a}{b}$$")
    plain, lowered, fraction = lesson.formulas.values()
    assert plain.depth < 0.05 < lowered.depth < fraction.depth
    assert "cost $5 and $10." in html_of(lesson)


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"\frac{", "not valid LaTeX"),
        (r"\alfa", r"no command \alfa"),
        (r"\def\a{\a\a}\a", "cannot define"),
        (r"\left(" * 12 + "x" + r"\right)" * 12, "nests too deeply"),
        (r"\left(\rule{1em}{9999999em}\right)", "too much space"),
        ("x" * 700, "over the limit"),
    ],
)
def test_a_bad_formula_is_shown_as_typed(read, latex, cause):
    lesson = read(f"${latex}$ and $y$")
    assert list(lesson.formulas) == ["$y$"]
    assert cause in lesson.faults[0]
    assert "<code>" in html_of(lesson)


def test_brackets_round_a_sum_are_about_as_high_as_it(read):
    bare, bracketed = read("$$\\sum_i x$$\n\n$$\\left( \\sum_i x \\right)$$").formulas.values()
    assert bare.height <= bracketed.height < 1.5 * bare.height


def test_a_second_reading_needs_no_typesetter(read, monkeypatch):
    first = read("$x^2$")
    monkeypatch.delattr("plusphase_app.lesson.reading.typeset")
    assert read("$x^2$ again").formulas == first.formulas


def test_no_state_of_the_cache_changes_a_formula(read, tmp_path):
    formulas = read("$x_i$").formulas
    [file] = (tmp_path / "cache").iterdir()
    whole = file.read_bytes()
    for damaged in (b"", b"[1]", whole[:40], whole[:60] + b"????" + whole[64:]):
        file.write_bytes(damaged)
        assert read("$x_i$").formulas == formulas
    file.unlink()
    file.parent.rmdir()
    file.parent.write_text("a file where the folder should be")
    assert read("$x_i$").formulas == formulas
