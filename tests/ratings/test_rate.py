import json
import subprocess
import sys

import pytest

from turnhall.cli.rate import rate
from turnhall.errors import InputError
from turnhall.files.tables import write_table
from turnhall.ratings import results_table

CLEAN = "first,second,result\nАнна,Борис,1\nБорис,Вера,0.5\nВера,Анна,0\nБорис,Анна,1\n"


@pytest.fixture
def run(tmp_path, capsys):
    def run(text, encoding="utf-8", as_json=True):
        (tmp_path / "games.csv").write_bytes(text.encode(encoding))
        rate(tmp_path / "games.csv", as_json)
        output, notices = capsys.readouterr()
        return json.loads(output)["standings"] if as_json else output, notices

    return run


def test_the_command_prints_the_rows_of_standings(tmp_path):
    path = tmp_path / "games.csv"
    write_table(path, ("first", "second", "result"), [("=SUM(A1)", "b", 1), ("b", "=SUM(A1)", 0.5)])
    output = subprocess.check_output([sys.executable, "-m", "turnhall", "rate", path, "--json"])
    best, worst = json.loads(output)["standings"]
    assert best.pop("rating_low") < worst["rating"] < best.pop("rating") < best.pop("rating_high")
    causes = ("timeout", "crash", "illegal_move", "bad_output", "no_start", "memory")
    assert best.pop("forfeits") == dict.fromkeys(causes, 0)
    player = {"rank": 1, "name": "=SUM(A1)", "owner": "", "version": 0}
    assert best == player | {"played": 2, "wins": 1, "draws": 1, "losses": 0, "points": 1.5}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", ";").replace("0.5", "0,5"), "cp1251"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace("0.5", '"0,50"').replace(",1\n", ",1.0\n"), "utf-8"),
        (CLEAN.replace("0.5", "½"), "utf-8"),
        (CLEAN.replace(",1\n", ",1-0\n").replace(",0\n", ",0-1\n").replace("0.5", "½-½"), "utf-8"),
        (CLEAN.replace(",1\n", ",1 – 0\n").replace("0.5", "1/2:1/2"), "utf-8"),
        ("Winter cup,,\n\n" + CLEAN.title().replace("\n", "\n,,\n\n"), "utf-8"),
        (CLEAN.replace(",1\n", ",1E+00\n").replace("0.5", "5.000000000000000000e-01"), "utf-8"),
    ],
    ids=range(9),
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(run, text, encoding):
    clean, _ = run(CLEAN)
    assert [row["points"] for row in clean] == [2, 1.5, 0.5]
    assert run(text, encoding) == (clean, "")


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("a,b,2", 'the result is "2"'),
        ("a,b,1-1", 'the result is "1-1"'),
        ("a,b,-1", 'the result is "-1"'),
        ("a,b,nan", 'the result is "nan"'),
        ("a,b,", "the result is empty"),
        ("a,b,02-Jan", "turned it into a date"),
        ("a,,1", 'under "second" can\'t be empty'),
        ("Total,,2.5", "such as a total"),
        ("a,b,1e+01", 'the result is "1e+01"'),
        ("a,a,1", "plays itself"),
        ("a\x1b[2J,b,1", "can't hold"),
        ("a" * 65 + ",b,1", "the limit is 64"),
    ],
)
def test_a_bad_row_is_named_by_its_line(run, row, words):
    with pytest.raises(InputError, match=r"games\.csv, line 6: ") as refusal:
        run(CLEAN + row)
    assert words in str(refusal.value)


LARGER = "first,second,third,result,first_rank,second_rank,third_rank\na,b,c,1,2,3,1\n"


def test_every_seat_of_a_larger_table_is_rated(run):
    rows, _ = run(LARGER + "b,c,a,0,3,1,1\na,b,,1,,,\n")
    records = [(row["name"], row["played"], row["wins"], row["draws"]) for row in rows]
    assert records == [("c", 2, 1, 1), ("a", 3, 1, 1), ("b", 3, 0, 0)]


@pytest.mark.parametrize(
    ("row", "words"),
    [("a,b,c,1,1,2,", '"third_rank" is empty'), ("a,b,a,1,1,2,3", '"a" plays itself')],
)
def test_a_bad_row_of_a_larger_table_is_named(run, row, words):
    with pytest.raises(InputError, match=f"line 3: .*{words}"):
        run(LARGER + row)


def test_too_many_players_are_refused(run, monkeypatch):
    monkeypatch.setenv("TURNHALL_LIMIT_RATED_PLAYERS", "2")
    with pytest.raises(InputError, match=r"line 3: .* limit of 2"):
        run(CLEAN)


def test_games_that_share_a_deal_count_as_a_pair(run):
    games = "".join(f"a,b,{deal % 2},{deal}\nb,a,{1 - deal % 2},{deal}\n" for deal in range(200))
    widths = [
        row["rating_high"] - row["rating_low"]
        for column in ("deal", "remark")
        for row in run(f"first,second,result,{column}\n{games}")[0][:1]
    ]
    assert widths[0] / widths[1] == pytest.approx(2**0.5, rel=0.02)


def test_equal_ratings_share_a_rank_and_doubts_are_noticed(run):
    rows, notices = run("first,second,result\nanna,b,0.5\nAnna,c,0.5\n")
    assert [row["rank"] for row in rows] == [1] * 4
    assert "2 groups that never met" in notices
    assert '"Anna" and "anna" are rated as different players' in notices


@pytest.mark.parametrize("slip", ["Anna.", "Ａｎｎａ", "An na", "Anna\u200b", "\u0410nna"])
def test_a_slip_in_a_name_is_noticed(run, slip):
    rows, notices = run(f"first,second,result\nAnna,b,1\n{slip},b,1\nAnna2,b,1\n")
    assert len(rows) == 4
    assert f'"{slip}"' in notices and '"Anna"' in notices and "Anna2" not in notices


def test_deals_that_never_pair_up_are_not_kept_without_end(run, monkeypatch):
    monkeypatch.setattr(results_table, "_MAX_OPEN_DEALS", 2)
    assert run("first,second,result,deal\n" + "".join(f"a,b,1,{n // 2}\n" for n in range(8)))[0]
    with pytest.raises(InputError, match=r"line 4: .* Sort the rows"):
        run("first,second,result,deal\n" + "".join(f"a,b,1,{n}\n" for n in range(8)))


def test_a_table_with_no_games_says_so(run):
    rows, notices = run("first,second,result\n")
    assert rows == [] and "no games" in notices


def test_the_plain_table_lines_up(run):
    lines = run(CLEAN, as_json=False)[0].splitlines()
    assert lines[1].split()[:2] == ["1", "Анна"]
    assert len(lines) == 4 and len(set(map(len, lines))) == 1


@pytest.mark.parametrize(
    ("header", "game", "walkover"),
    [
        ("first,second,result,second_forfeit", "a,b,1,crash", "a,b,1,withdrawn"),
        (
            "first,second,result,third,first_rank,second_rank,third_rank,third_forfeit",
            "a,b,1,c,1,2,3,crash",
            "a,b,0,c,2,1,3,withdrawn",
        ),
    ],
)
def test_a_walkover_is_left_out_and_a_forfeit_is_not(run, header, game, walkover):
    rows, _ = run(f"{header}\n{game}\n{walkover}\n")
    assert rows == run(f"{header}\n{game}\n")[0]
    assert (rows[0]["name"], rows[0]["played"]) == ("a", 1)


def test_a_deal_is_a_repeat_whichever_of_its_rows_says_so(tmp_path):
    path = tmp_path / "games.csv"
    marks = [0, 0, 1, 0, "", "TRUE", 1, 1]
    rows = [("a", "b", 1, "c" * (size - 2), 1, 2, 3, size) for size in (2, 3)]
    columns = ("first", "second", "result", "third", "first_rank", "second_rank", "third_rank")
    games = [(*row[:-1], n // row[-1], mark) for row in rows for n, mark in enumerate(marks)]
    write_table(path, (*columns, "deal", "repeat"), games)
    _, evidence = results_table.read_results(path)
    assert (evidence.duels[0, 1].repeats, evidence.tables[0, 1, 2].repeats) == (3, 2)


def test_a_repeat_column_that_means_something_else_is_refused(run):
    with pytest.raises(InputError, match=r'line 2: "repeat" is .*rename it'):
        run("first,second,result,repeat\na,b,1,7\n")
