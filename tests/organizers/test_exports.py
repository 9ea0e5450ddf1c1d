"""What `run --out` and `tournament export` write, and what they leave alone."""

import json
import shutil

import pytest

from tests.organizers.files import EXAMPLES, ask, by_name, cup, table, write
from tests.support.processes import run_cli
from turnhall.cli.common.tournaments.out_folder import Format, OutFolder
from turnhall.errors import InputError


def verdicts(*files, **options):
    done = run_cli("verify", *files, "--json", **options)
    return [json.loads(line) for line in done.stdout.splitlines()]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def test_rate_reads_the_games_and_a_formula_stays_text(hall, tmp_path):
    bots = [
        {"name": "=SUM(A1)", "bot": "house:greedy"},
        {"name": 'Аня, "A"', "bot": "house:random"},
    ]
    out = tmp_path / "new/out"
    result = ask(hall, "run", cup(tmp_path, bots=bots, games=12, openings=2, seed=5), "--out", out)
    standings, games = table(out / "standings.csv"), table(out / "games.csv")
    assert [row["name"] for row in standings] == ["'=SUM(A1)", 'Аня, "A"']
    assert {game["first"] for game in games} == {"'=SUM(A1)", 'Аня, "A"'}
    assert int(standings[1]["spread"]) == result["standings"][1]["spread"] < 0
    rated = by_name(json.loads(run_cli("rate", out / "games.csv", "--json").stdout))
    for name, row in by_name(result).items():
        for key in ("wins", "draws", "losses", "rating", "rating_low"):
            assert rated[name][key] == pytest.approx(row[key], abs=0.01)


def test_an_export_with_its_own_lexicon_verifies_on_another_machine(hall, tmp_path):
    out = tmp_path / "out"
    result = ask(hall, "run", EXAMPLES / "ukrainian.toml", "--out", out)
    formats = ("--format", "jsonl", "--format", "records")
    assert ask(hall, "tournament", "export", result["id"], "--out", out, *formats)["games"] == 4
    moved = shutil.move(out, tmp_path / "elsewhere")
    files = [*sorted(moved.glob("sheets/*.toml")), *sorted(moved.glob("records/*.json"))]
    found = verdicts(*files, moved / "games.jsonl", env={"TURNHALL_CACHE": str(tmp_path / "cache")})
    scores = [[int(g["first_score"]), int(g["second_score"])] for g in table(moved / "games.csv")]
    assert [verdict["scores"] for verdict in found] == scores * 3
    assert all(each["valid"] and each["finished"] and not each["skipped"] for each in found)

    lines = (moved / "games.jsonl").read_text().splitlines()
    write(moved / "games.jsonl", f"{lines[0][:-9]}\n\n{lines[1]}\n")
    cut, whole = verdicts(moved / "games.jsonl", status=2)
    assert (cut["error"]["reason"], whole["valid"]) == ("UNREADABLE", True)
    assert whole["file"].endswith("games.jsonl, line 3")

    before = contents(moved)
    done = hall.cli("tournament", "export", result["id"], "--out", moved, "--format=gcg", status=2)
    assert "two-player classic" in done.stderr
    assert contents(moved) == before


def test_classic_games_export_as_gcg(hall, tmp_path):
    write(tmp_path / "words.txt", "\n".join(a + b for a in "AEIOU" for b in "DLNRST"))
    file = cup(tmp_path, game="classic", rules={"lexicon": "words.txt"}, seed=2)
    result = ask(hall, "run", file)
    hall.cli("tournament", "export", result["id"], "--format=gcg", "--format=csv", cwd=tmp_path)
    out = tmp_path / result["id"]
    scores = [[int(g["first_score"]), int(g["second_score"])] for g in table(out / "games.csv")]
    assert [each["scores"] for each in verdicts(*sorted(out.glob("gcg/*.gcg")))] == scores


def test_a_folder_that_cannot_take_the_export_is_refused_before_any_game(tmp_path):
    write(tmp_path / "out/games.csv", "my own table")
    done = run_cli("run", cup(tmp_path), "--out", "out", "--data", "data", cwd=tmp_path, status=2)
    assert "games.csv there is not from an export" in done.stderr
    assert not (tmp_path / "data").exists()


def export_into(path, tournament_id, names, formats=(Format.CSV, Format.SHEETS)):
    with OutFolder(path, formats).replacing(tournament_id) as scratch:
        for name in names:
            write(scratch / name, tournament_id)


def test_a_new_export_replaces_the_old_one_whole_and_nothing_else(tmp_path):
    export_into(tmp_path, "a", ["games.csv", "sheets/0.toml", "sheets/1.toml"])
    export_into(tmp_path, "a", ["games.jsonl"], [Format.JSONL])
    assert len(contents(tmp_path)) == 5
    write(tmp_path / "sheets/notes.txt", "mine")
    export_into(tmp_path, "b", ["games.csv", "sheets/0.toml"])
    left = contents(tmp_path)
    del left[".turnhall-export"]
    assert left == {"games.csv": b"b", "sheets/0.toml": b"b", "sheets/notes.txt": b"mine"}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("games.csv", "has been edited"),
        ("standings.csv", "is not from an export"),
        ("sheets/from-paper.toml", "is not from an export"),
        ("sheets", "is not a folder"),
    ],
)
def test_a_users_file_is_never_replaced_or_mixed_in(tmp_path, name, message):
    export_into(tmp_path, "a", ["games.csv"], [Format.CSV])
    write(tmp_path / name, "mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=message):
        export_into(tmp_path, "b", ["games.csv"])
    assert contents(tmp_path) == before


def test_a_list_that_names_files_elsewhere_removes_none(tmp_path):
    export_into(tmp_path / "out", "a", ["games.csv"])
    victim = write(tmp_path / "games.csv", "a")
    listed = tmp_path / "out/.turnhall-export"
    write(listed, listed.read_text().replace("games.csv", "../games.csv"))
    export_into(tmp_path / "out", "b", ["games.jsonl"], [Format.JSONL])
    assert victim.exists()


def test_a_site_replaces_an_earlier_one_but_no_page_of_the_users(tmp_path):
    export_into(tmp_path, "a", ["index.html", "html/a/matches/a-0.html"], [Format.HTML])
    export_into(tmp_path, "b", ["index.html", "html/b/games.html"], [Format.HTML])
    assert [path.name for path in (tmp_path / "html").rglob("*")] == ["b", "games.html"]
    for name, message in (("html/b/mine.html", "not from an export"), ("index.html", "edited")):
        write(tmp_path / name, "mine")
        with pytest.raises(InputError, match=f"{name} there .*{message}"):
            export_into(tmp_path, "b", ["index.html"], [Format.HTML])
        (tmp_path / name).unlink()
