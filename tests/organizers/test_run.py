"""`turnhall run` with people's own bots, good and bad."""

import os
import pty
import shutil
import signal

import pytest

from tests.organizers.files import (
    CRASHES,
    FIRST_FREE,
    LAST_FREE,
    NEVER_MOVES,
    ask,
    by_name,
    cup,
    read_until,
    write,
)
from tests.support.processes import free_port, run_cli, wait_for
from turnhall.v1 import referee_pb2
from turnhall.v1 import tournaments_pb2 as pb


def tournament_count(hall):
    listed = hall.client().tournaments.ListTournaments(pb.ListTournamentsRequest(page_size=1000))
    return len(listed.tournaments)


def test_the_ten_line_bot_plays_and_its_repeats_are_noticed(hall, tmp_path):
    write(tmp_path / "mine.py", FIRST_FREE)
    write(tmp_path / "v1/main.py", LAST_FREE)
    file = cup(tmp_path, games=20, bots=["./mine.py", {"name": "old/@1", "bot": "./v1/"}])
    done = hall.cli("run", file)
    assert "Only 2 of 20 games are distinct" in done.stderr
    assert "openings = 4" in done.stderr
    assert {line.split()[1] for line in done.stdout.splitlines()[-2:]} == {"mine", "old/@1"}
    assert "forfeits" not in done.stdout + done.stderr
    assert "\x1b" not in done.stdout + done.stderr


def test_a_forfeit_is_explained_once(hall, tmp_path):
    write(tmp_path / "quitter.py", CRASHES)
    done = hall.cli("run", cup(tmp_path, games=6, bots=["quitter.py", "house:random"]))
    assert done.stderr.count("quitter forfeits at move") == 1
    assert "(crash)" in done.stderr
    assert "out of ideas" in done.stderr
    assert done.stdout.rstrip().endswith("forfeits: 6 crash")


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_bot_that_does_not_build_shows_the_compilers_words(hall, tmp_path):
    write(tmp_path / "typo.c", "int main(void) { return misspelt; }\n")
    done = hall.cli("run", cup(tmp_path, bots=["typo.c", "house:random"]), "--json")
    assert "does not build" in done.stderr
    assert "misspelt" in done.stderr
    counts = '"timeout": 0, "crash": 0, "illegal_move": 0, "bad_output": 0, "no_start": 2'
    assert f'"forfeits": {{{counts}, "memory": 0}}' in done.stdout


def test_only_the_same_settings_and_bots_resume_a_run(hall, tmp_path, start):
    def interrupted():
        process = start(hall, "run", file)
        said = read_until(process.stderr, "0 of 2 games")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert "goes on at the server" in process.stderr.read()
        return hall.tournament(tmp_path.name).tournament.id, said

    bot = write(tmp_path / "mine.py", NEVER_MOVES)
    file = cup(tmp_path, bots=["mine.py", "house:random"])
    first, _ = interrupted()
    hall.change(first, "pause")
    write(file, "# A comment changes nothing.\n" + file.read_text())
    again, said = interrupted()
    assert (again, "Resuming" in said) == (first, True)
    assert hall.tournament(first).tournament.state == pb.TOURNAMENT_STATE_RUNNING
    hall.change(first, "pause")
    write(bot, LAST_FREE)
    result = ask(hall, "run", file)
    assert result["id"] != first
    assert by_name(result)["mine"]["version"] == hall.tournament(first).entrants[0].version + 1


def test_a_slow_bot_holds_up_neither_other_games_nor_a_cancel(hall, tmp_path, start):
    write(tmp_path / "slow.py", NEVER_MOVES)
    file = cup(tmp_path, bots=["house:random", "slow.py"], move_time_ms=3_600_000)
    process = start(hall, "run", file)
    read_until(process.stderr, "0 of 2 games")
    live = referee_pb2.ListLiveMatchesRequest(
        tournament_id=hall.tournament(tmp_path.name).tournament.id
    )
    wait_for(lambda: hall.client().referee.ListLiveMatches(live).matches, "its game to start")
    hall.cli("tournament", "cancel", tmp_path.name)
    assert process.wait(60) == 1
    assert "was cancelled" in process.stderr.read()
    assert "cancelled, 0 of 2 games" in process.stdout.read()
    assert hall.finish(hall.create(options='{"size": "3x3"}')).tournament.games == 2


def test_a_small_tournament_does_not_wait_for_a_huge_one(hall, tmp_path):
    huge = hall.create(games=2_000_000, options='{"size": "3x3"}')
    try:
        wait_for(lambda: hall.tournament(huge).tournament.games, "the huge one's first game")
        assert ask(hall, "run", cup(tmp_path))["state"] == "finished"
        assert hall.tournament(huge).tournament.state == pb.TOURNAMENT_STATE_RUNNING
    finally:
        hall.change(huge, "cancel")


def test_a_terminal_gets_a_live_bar(hall, tmp_path, start, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = pty.openpty()
    process = start(hall, "run", cup(tmp_path, name="[bold]x"), stderr=theirs)
    os.close(theirs)
    screen = b""
    with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):
        while True:
            screen += terminal.read(4096)
    assert process.wait(60) == 0
    assert "[bold]x: 2 games" in screen.decode()
    assert "\x1b[2K" in screen.decode()
    assert "\x1b" not in process.stdout.read()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("game_count = 4", 'line 3: unknown key "game_count". Did you mean "games"?'),
        ('bots = [\n"house:random",\n"./gone.py"]', 'line 5: the bot "./gone.py" is not there'),
        ('bots = ["house:random", "empty.py"]', "empty.py is empty"),
        ('bots = ["house:random", "wordy.py"]', "line 3: wordy.py plays words, not dots"),
        ('bots = [\n"house:random",\n"anna/deep"]', 'line 5: there is no bot "anna/deep"'),
        ('entry = "open"\ndeadline = 2020-01-01', "line 4: the deadline has passed"),
        ('bots = []\nentry = "open"', "line 4: run would start before anyone could enter"),
        ("pace_ms = 999_999_999", 'line 3: "pace_ms" is 999,999,999'),
    ],
)
def test_a_bad_file_gets_one_message_and_makes_nothing(hall, tmp_path, line, message):
    write(tmp_path / "empty.py", "")
    write(tmp_path / "wordy.py", '# turnhall: games = ["words"]\n' + FIRST_FREE)
    bots = "" if line.startswith("bots") else 'bots = ["house:random", "house:greedy"]'
    write(tmp_path / "cup.toml", f'name = "bad"\ngame = "dots"\n{line}\n{bots}\n')
    before = tournament_count(hall)
    done = hall.cli("run", "cup.toml", "--json", "--out", "out", status=2, cwd=tmp_path)
    [said] = done.stderr.splitlines()
    assert said.startswith("cup.toml, line ")
    assert message in said
    assert (done.stdout, tournament_count(hall)) == ("", before)
    assert not (tmp_path / "out").exists()


def test_a_server_that_is_away_gives_status_3(tmp_path):
    done = run_cli("run", cup(tmp_path), "--server", f"127.0.0.1:{free_port()}", status=3)
    assert "no answer from a hall" in done.stderr
