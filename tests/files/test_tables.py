import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from turnhall.errors import InputError
from turnhall.files.tables import read_table, write_table

COLUMNS = ("first", "second", "result")
ROWS = [["Аня", "bob", "1"], ["bob", "Аня", "0.5"]]


def read(tmp_path, text, encoding="utf-8", **more):
    path = tmp_path / "games.csv"
    path.write_bytes(text.encode(encoding))
    return list(read_table(path, COLUMNS, "results_mb", **more))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
@pytest.mark.parametrize(
    "text",
    [
        "first,second,result\nАня,bob,1\nbob,Аня,0.5",
        "first;second;result\r\nАня;bob;1\r\nbob;Аня;0.5\r\n",
        "first\tsecond\tresult\rАня\tbob\t1\rbob\tАня\t0.5\r",
        "sep=:\nfirst:second:result\nАня:bob:1\nbob:Аня:0.5\n",
        "Winter cup, results;;\n\nfirst;second;result\n;;\nАня;bob;1\n\nbob;Аня;0.5\n;;\n",
        ' Result , "SECOND",First,Note\n1, "bob", Аня \n0.5,Аня,bob,late,,\n',
        "first,second,result\nАня,bob,1\nfirst,second,result\nbob,Аня,0.5\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text, encoding):
    assert [cells for _, cells in read(tmp_path, text, encoding)] == ROWS


def test_rows_carry_their_line_numbers(tmp_path):
    rows = read(tmp_path, 'Title\nfirst,second,result\n\n"a\nb",c,1\nd,e,0\n')
    assert [line for line, _ in rows] == [4, 6]


def test_one_column_may_be_asked_for(tmp_path):
    (tmp_path / "class.csv").write_text("name,year\nanna,9\n")
    assert list(read_table(tmp_path / "class.csv", ["name"], "results_mb")) == [(2, ["anna"])]


def test_an_optional_column_may_be_absent(tmp_path):
    rows = read(tmp_path, "deal,first,second,result\n7,a,b,1", optional_columns=["x", "deal"])
    assert rows == [(2, ["a", "b", "1", "", "7"])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", 'no column "first"'),
        ("first;second;score\n", 'no column "result"'),
        ("first,second,result,Result\n", 'two columns are named "result"'),
        ("first,second,result\na,b,0,5\n", "line 2: 4 cells under 3 columns"),
        ('first,second,result\n"a,b,1\n' + "c,d,1\n" * 30_000, "line 2: .* closing quote"),
    ],
    ids=range(5),
)
def test_a_broken_table_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    path = tmp_path / "standings.csv"
    write_table(path, ["name", "spread"], [[name, -3] for name in ("=SUM(A1)", "@a", "+1", "a=b")])
    with path.open(newline="") as file:
        names, spreads = zip(*list(csv.reader(file))[1:], strict=True)
    assert names == ("'=SUM(A1)", "'@a", "'+1", "a=b")
    assert set(spreads) == {"-3"}


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("='\"+-@,; aЯ", min_size=1, max_size=6).filter(lambda name: name == name.strip()))
def test_reading_undoes_writing(tmp_path_factory, name):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_table(path, COLUMNS, [[name, "b", 1]])
    assert list(read_table(path, COLUMNS, "results_mb")) == [(2, [name, "b", "1"])]


def test_a_table_pasted_from_markdown(tmp_path):
    (tmp_path / "t.csv").write_text("```\n| name | team |\n|---|---|\n| anna | red |\n```\n")
    rows = read_table(tmp_path / "t.csv", ["name", "team"], "results_mb")
    assert list(rows) == [(4, ["anna", "red"])]


def test_a_missing_column_is_told_with_those_that_there_are(tmp_path):
    (tmp_path / "t.csv").write_text("Класс 9А\nФИО;Команда\nКим Олег;Ракета\n", "utf-8")
    with pytest.raises(InputError, match="seem to be: ФИО, Команда"):
        list(read_table(tmp_path / "t.csv", ["name"], "results_mb"))
