import csv
import datetime
import gzip
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plusphase import PlusphaseError
from plusphase.files.tables.reading import read_log, read_table
from plusphase.files.tables.writing import write_table
from tests.support.example_files import DTBL, seeded, workbook

CLEAN = "name,mass,shift\nKäpylä,1200,-0.25\nTöölö,13500,1.125\nKallio,45,0.5\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "gzip": gzip.compress(CLEAN.encode()),
    "Finnish Excel": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "Unicode text": EUROPEAN.replace(";", "\t").encode("utf-16"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "spaced thousands": EUROPEAN.replace("13500", "13\xa0500").replace("-", "−").encode(),
    "comma thousands": CLEAN.replace("1200", '"1,200"').encode(),
    "declared separator": f"sep=;\n{EUROPEAN}".encode(),
    "title and gaps": f"Survey, spring;;\n;;\n{EUROPEAN}".replace("Töölö", "\n;;\nTöölö").encode(),
    "capitals and spaces": CLEAN.replace("mass", " MASS ").replace(",", ", ").encode(),
    "decomposed accents": CLEAN.replace("ä", "a\u0308").encode(),
    "totals": f"{EUROPEAN}Yhteensä;14745;1,375\n".encode(),
    "aligned columns": CLEAN.replace(",", "   ").encode(),
    "xlsx": workbook(
        [
            ["Survey"],
            [],
            ["name", "mass", "shift"],
            *(["Käpylä", 1200, -0.25], ["Töölö", "13500", 1.125], ["Kallio", 45, 0.5]),
        ]
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_as_people_save_it_reads_like_a_clean_one(form):
    table = read_table(FORMS[form], "t")
    assert table.text("name") == ["Käpylä", "Töölö", "Kallio"]
    assert table.numbers("mass").tolist() == [1200, 13500, 45]
    assert table.numbers("shift").tolist() == [-0.25, 1.125, 0.5]


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8"])
def test_polish_letters_survive(encoding):
    content = "imię;długość\nŁucja;1,5\nŚwiętosław;2\nMałgorzata;3\n".encode(encoding)
    table = read_table(content, "t")
    assert table.columns == ["imię", "długość"]
    assert table.text("imię") == ["Łucja", "Świętosław", "Małgorzata"]


def test_money_is_numbers_unless_currencies_are_mixed():
    table = read_table("a;b;c\n1 200,50 zł;-$3;1 €\n7\xa0zł;$4;2 zł\n".encode(), "t")
    assert [table.numbers(each).tolist() for each in "ab"] == [[1200.5, 7], [-3, 4]]
    with pytest.raises(PlusphaseError, match="'1 €' is not a number"):
        table.numbers("c")


def test_millions_show_what_a_mark_means():
    table = read_table(b"a,b\n1.200,x\n1.234.567,y\n", "t")
    assert table.numbers("a").tolist() == [1200, 1234567]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a,b\n1,2\n\n3,\n", "row 4, column 'b': the cell is empty"),
        (b"a,b\n1,2\n3\n", "row 3, column 'b': the cell is empty"),
        (b"a,b\n1,2\n3,NaN\n", "row 3, column 'b': 'NaN' is not a number"),
        (b"a,b\n1,2\n3,1e999\n", "row 3, column 'b': '1e999' is not a number"),
        (b"a,b\n1,2\n3,1_0\n", "row 3, column 'b': '1_0' is not a number"),
        (b"a\tb\n1\t1,234\n", "row 2, column 'b': '1,234' is ambiguous"),
        (b"a;b\n0,5;1.234\n", "row 2, column 'b': '1.234' is ambiguous"),
        (b"a,b\n1,2\n1,2\n3,0,5\n", "row 4: it has 3 cells"),
        (b"a,b\n1,2,5\n3,0,5\n4,1,5\n", "row 2: it has 3 cells"),
        (b'a,b\n1,"2\n3,4\n', "row 2: a quote is not closed"),
        (b"5.1,3.5,x\n4.9,3,y\n", "row 1: this row holds numbers"),
        (b"b,b\n1,2\n", "two columns are named 'b'"),
        (b"", "empty"),
        (workbook([["a", "b"], [1, datetime.date(2020, 5, 1)]]), "row 2, column 'b': '2020-05-01"),
        (workbook([[], [None, "a", "b"], [None, 1, 2], [None, 3]]), "row 4, column 'b': the cell"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named_and_never_read_as_zero(content, cause):
    with pytest.raises(PlusphaseError, match=f"^t.csv.*{cause}"):
        read_table(content, "t.csv").numbers("b")


def emergent(dimensions, indices):
    cells = [f"%M[{len(dimensions)}:{','.join(map(str, index))}]" for index in indices]
    cells[0] += f"<{len(dimensions)}:{','.join(map(str, dimensions))}>"
    values = map(str, range(len(cells)))
    return read_table(
        ("\t".join(["_H:", *cells]) + "\n" + "\t".join(["_D:", *values])).encode(), "t"
    )


@pytest.mark.parametrize(
    ("dimensions", "size", "units"),
    [((3, 2), (3, 2), [0, 1, 2, 3, 4, 5]), ((1, 2, 3, 1), (3, 2), [0, 2, 4, 1, 3, 5])],
)
def test_both_dialects_put_units_in_the_same_places(dimensions, size, units):
    go = list(np.ndindex(*dimensions[::-1]))
    for table in emergent(dimensions[::-1], go), emergent(dimensions, [i[::-1] for i in go]):
        assert table.shapes == {"M": size}
        assert table.matrix("M").tolist() == [units]


def test_a_dtbl_gives_its_visible_rows_in_their_order():
    table = read_table(DTBL, "t.dtbl")
    assert table.text("Name") == ["c", 'a;"b"']
    assert table.matrix("In").tolist() == [[4, 5], [0, 1]]


@seeded
@given(
    st.lists(
        st.tuples(
            st.integers(-(2**53), 2**53),
            st.floats(allow_infinity=False),
            st.floats(width=32, allow_nan=False, allow_infinity=False),
            st.text("aZłä漢 ,;\t\n\"'=+-@|").map(str.strip),
        ),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from(["t.csv", "t.tsv", "t.dat"]),
)
def test_tables_come_back_as_written(rows, name):
    whole, double, single, text = map(list, zip(*rows, strict=True))
    matrix = np.float32([single, single[::-1]]).T
    columns = {"whole": whole, "double": double, "M": matrix, "text": text}
    content = write_table(columns, name, {"seed": 3, "settings": {"lrate": 0.5}})
    table = read_table(content, name)
    assert table.numbers("whole").tolist() == whole
    np.testing.assert_array_equal(table.numbers_or_nan("double"), double)
    np.testing.assert_array_equal(np.float32(table.matrix("M")), matrix)
    assert table.text("text") == text
    assert (table.text("seed")[0], table.text("settings")[0]) == ("3", '{"lrate": 0.5}')


def test_text_cannot_become_a_formula():
    content = write_table({"=a": ["=1+1", " @x", "-x"], "b": [-1, 2, 3]}, "t.csv", {"p": "+x"})
    rows = list(csv.reader(io.StringIO(content.decode())))
    assert rows[:2] == [["'=a", "b", "p"], ["'=1+1", "-1", "'+x"]]
    assert [row[0] for row in rows[2:]] == ["'@x", "'-x"]


def test_a_log_keeps_its_gaps_and_drops_its_text():
    columns = {"epoch": [1, 2, 3], "name": ["1", "2", "x"], "a": [None, None, 1], "b": [None] * 3}
    log = read_log(write_table(columns, "l.csv"), "l.csv")
    assert list(log) == ["epoch", "a"]
    np.testing.assert_array_equal(log["a"], [np.nan, np.nan, 1])


def test_go_emergents_table_marks_types_and_shapes():
    columns = {"Epoch": [1], "Name": ["a"], "Act": np.float32([[0.5, 1]])}
    assert write_table(columns, "l.dat").decode().splitlines() == [
        "_H:\t|Epoch\t$Name\t%Act[2:0,0]<2:1,2>\t%Act[2:0,1]",
        "_D:\t1\ta\t0.5\t1",
    ]


@pytest.mark.parametrize(
    ("file", "rows", "shapes"),
    [
        ("family_trees.tsv", 104, {"Agent": (6, 4), "Relation": (6, 2), "Patient": (6, 4)}),
        ("impossible.tsv", 4, {"Input": (4, 1), "Output": (2, 1)}),
        ("lines.dtbl", 6, {"Input": (5, 5), "Output": (5, 5)}),
        ("emergent8_trial_log.dat", 5, {"hidden_wts": (4, 4), "output_wts": (4, 4)}),
    ],
)
def test_real_tables_have_their_rows_and_shapes(samples, file, rows, shapes):
    table = read_table((samples / "tables" / file).read_bytes(), file)
    assert table.shapes == shapes
    for name, (across, up) in shapes.items():
        assert table.matrix(name).shape == (rows, across * up)


def test_real_lines_stand_upright(samples):
    table = read_table((samples / "tables/lines.dtbl").read_bytes(), "lines.dtbl")
    vertical = table.matrix("Input")[table.text("Name").index("mitvert")]
    assert vertical.reshape(5, 5).tolist() == [[0, 0, 1, 0, 0]] * 5


def test_a_real_epoch_log_gives_curves(samples):
    log = read_log((samples / "tables/emergent8_epoch_log.dat").read_bytes(), "log.dat")
    assert log["epoch"].tolist() == [0, 1, 2, 3, 4]
    assert log["avg_sse"][0] == 1.98061
