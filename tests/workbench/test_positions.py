"""Starting from saved positions, scoring a bot on them, and a gauntlet on the same deals."""

import json
from collections import Counter

import pytest
import tomli_w

from tests.organizers.files import FIRST_FREE, LAST_FREE, ask, cup, write
from tests.support.acting_worker import ActingWorker, batch
from tests.support.processes import run_cli
from tests.workbench.bots import CLOCK, folder_bot
from turnhall.client import Refused
from turnhall.v1 import bots_pb2, referee_pb2
from turnhall.v1 import tournaments_pb2 as pb

# It names its process and its first rack in each game.
REMEMBERS = """import json, os, sys
process = os.urandom(8).hex()
for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        print("pass #", process, message["turn"]["words"]["rack"], flush=True)
"""
WORDS = {"game": "krestoslovitsa", "players": ["A", "B"], "draws": "ААБЗОПР ЕМЛКООТ ВГДЖИ"}


def sheet(path, moves, **keys):
    usual = (
        {} if "game" in keys else {"game": "dots", "players": ["A", "B"], "rules": {"size": "3x3"}}
    )
    return write(path, tomli_w.dumps(usual | {"moves": moves} | keys))


def played(*arguments):
    return [
        move["move"]
        for move in json.loads(run_cli("play", *arguments, *CLOCK, "--json").stdout)["moves"]
    ]


def test_play_goes_on_from_a_sheet_under_its_rules(tmp_path):
    saved = sheet(tmp_path / "game.toml", ["B1-A1", "c2-c3", "a2-a3"])
    first = write(tmp_path / "first.py", FIRST_FREE)
    moves = played("dots", first, first, "--from", saved)
    assert moves[:4] == ["a1-b1", "c2-c3", "a2-a3", "a1-a2"] and len(moves) == 12
    assert played("dots", first, first, "--from", saved, "--move", 1)[:2] == ["a1-b1", "a1-a2"]


@pytest.mark.parametrize("draw_from", ["one-end", "opposite-ends"])
def test_a_word_game_goes_on_with_the_same_racks_and_its_record_verifies(tmp_path, draw_from):
    bots, before, after = ("house:greedy",) * 2, tmp_path / "before.json", tmp_path / "after.json"
    moves = played(
        "krestoslovitsa", *bots, "--rule", f"draw_from={draw_from}", "--seed=1", "--out", before
    )
    again = played(
        "krestoslovitsa", *bots, "--from", before, "--move=6", "--seed=2", "--out", after
    )
    # Both racks are as they were, and the tiles that follow are new.
    assert again[:8] == moves[:8] and again != moves
    record = json.loads(after.read_text("utf-8"))
    assert [move["opening"] for move in record["moves"]][5:7] == [True, False]
    run_cli("verify", after)
    run_cli("bot", "rerun", after, "house:greedy", "--seat=1")
    played("krestoslovitsa", *bots, "--from", before, "--move=6", "--out", tmp_path / "after.toml")
    run_cli("verify", tmp_path / "after.toml")


@pytest.mark.parametrize(
    ("moves", "keys", "options", "said"),
    [
        (["a1-b1"], {}, ["--move=2"], "from its moves 0 to 1"),
        (["a1-b1", "a1-b1"], {}, [], "fails `turnhall verify`"),
        (["a1-b1", "a1-a2", "b1-b2", "a2-b2"], {"rules": {"size": "2x2"}}, [], "game is over"),
        (["a1-b1"], {}, ["--rule=size=4x4"], "doesn't fit dots size=4x4"),
        (["8H ЗАБОР"], WORDS, [], "doesn't fit dots"),
        (["8H ЗАБОР"], {"game": "krestoslovitsa", "players": ["A", "B"]}, [], "which tiles"),
    ],
)
def test_a_position_that_cannot_be_played_is_refused(tmp_path, moves, keys, options, said):
    saved = sheet(tmp_path / "game.toml", moves, **keys)
    done = run_cli(
        "play", "dots", "house:random", "house:random", "--from", saved, *options, status=2
    )
    assert "game.toml" in done.stderr and said in done.stderr


def test_a_submitted_bot_goes_on_from_a_position_on_the_hall(hall, tmp_path):
    hall.cli("bot", "submit", folder_bot(tmp_path, keys='games = ["words"]\nplacements = 1\n'))
    saved = sheet(tmp_path / "game.toml", ["8H ЗАБОР"], **WORDS)
    play = ("play", "krestoslovitsa", "admin/mine", "human", "--from", saved, *CLOCK)
    result = ask(hall, *play, input="9K МЕЛОК\n")
    assert [move["points"] for move in result["moves"][:2]] > [0, 0] and result["valid"]
    assert [move["move"] for move in result["moves"][:2]] == ["8H ЗАБОР", "9K МЕЛОК"]


def test_a_comparison_takes_each_position_of_a_book_in_turn(hall, tmp_path):
    openings = [["a1-b1"], ["a2-b2", "b2-c2"], ["c2-c3"]]
    for name, moves in zip("abcd", [*openings, openings[0]], strict=True):
        sheet(tmp_path / "book" / f"{name}.toml", moves)
    bots = write(tmp_path / "first.py", FIRST_FREE), write(tmp_path / "last.py", LAST_FREE)
    options = ("--rule=size=3x3", *CLOCK, "--book", tmp_path / "book", "--max-games=8")
    result = ask(hall, "compare", "dots", *bots, *options)
    records = [match.record for match in hall.exported(result["id"])]
    starts = [[move.move for move in record.moves if move.opening] for record in records]
    assert starts == [moves for moves in [*openings, openings[0]] for _ in range(2)]
    assert result["distinct_pairs"] == 3
    settings = hall.tournament(result["id"]).tournament.settings
    assert (settings.book_size, list(settings.book)) == (3, [])


def test_exported_games_are_a_book_from_a_move_on(hall, tmp_path):
    earlier = ask(hall, "run", cup(tmp_path, games=4, seed=1))["id"]
    hall.cli("tournament", "export", earlier, "--format=jsonl", "--out", tmp_path / "old")
    file = cup(tmp_path, games=8, book="old\\games.jsonl")
    assert "line 1: its game is over" in hall.cli("run", file, status=2).stderr
    later = ask(hall, "run", cup(tmp_path, games=8, book="old", book_move=5))["id"]
    before, after = (
        [[m.move for m in each.record.moves[:5]] for each in hall.exported(t)]
        for t in (earlier, later)
    )
    assert after[::2] == after[1::2] == before


def test_the_hall_checks_a_book_itself(hall):
    for moves, said in ((["a1-b1", "a1-b1"], "move 2 is refused"), (["b1-a1"], "as a record does")):
        with pytest.raises(Refused, match=f"position 1 of the book: .*{said}"):
            hall.create(book=[{"moves": moves}])


@pytest.mark.parametrize("draws", ["", "ААБЗОПРЕМЛКООТ9", "ААБЗОПР ЕМЛКООТ"])
def test_a_position_must_not_depend_on_the_key(hall, draws):
    with pytest.raises(Refused, match="its draws must be just those of its moves"):
        hall.create(game="krestoslovitsa", book=[{"moves": ["pass"], "draws": draws}])


def first_racks(hall, tournament_id):
    """For each game: the first entrant's process, and its rack."""
    for match in hall.exported(tournament_id):
        seat = [player.entrant for player in match.summary.players].index(0)
        yield tuple(
            next(m.remark for m in match.record.moves if m.seat == seat and m.remark).split()
        )


def test_no_process_meets_a_deal_of_a_word_book_twice(hall, tmp_path):
    write(tmp_path / "mine.py", REMEMBERS)
    sheet(tmp_path / "book/a.toml", ["8H ЗАБОР"], **WORDS)
    sheet(tmp_path / "book/b.toml", ["H8 ЗАБОР"], **WORDS)
    file = cup(
        tmp_path, game="krestoslovitsa", bots=["mine.py", "house:greedy"], games=6, book="book"
    )
    seen = list(first_racks(hall, ask(hall, "run", file)["id"]))
    assert len({process for process, _ in seen}) == 6
    assert Counter(rack for _, rack in seen) == {"АВГДЖИП": 3, "ЕКЛМООТ": 3}


def test_every_rival_in_a_gauntlet_gets_the_same_deals_and_no_process_sees_one_twice(
    hall, tmp_path
):
    write(tmp_path / "mine.py", REMEMBERS)
    bots = [{"name": name, "bot": "mine.py"} for name in "abcd"]
    keys = {"game": "krestoslovitsa", "format": "gauntlet", "games": 4, "same_deals": True}
    tournament_id = ask(hall, "run", cup(tmp_path, bots=bots, **keys))["id"]
    deals = [match.record.key for match in hall.exported(tournament_id)]
    assert deals == deals[:4] * 3 and len(set(deals)) == 2
    processes = [process for process, _ in first_racks(hall, tournament_id)]
    assert len(set(zip(processes, deals, strict=True))) == 12


def test_a_shared_deal_stays_secret_until_every_rival_has_played_it(idle_hall):
    hall, stage = idle_hall, pb.Stage(format="gauntlet", games=2, same_deals=True)
    bots = ["house:greedy", "house:random", "house:strong"]
    match_id = f"{hall.create(bots, game='krestoslovitsa', stages=[stage])}-0"
    worker, client, claimed = ActingWorker(hall.client(hall.worker_token)), hall.client(), []
    for games_left in (3, 2, 1, 0):
        claimed = claimed or worker.claim()
        [verdict] = worker.send(batch(claimed.pop(0).match_id, [(0, "resign")]))
        assert not verdict.HasField("refusal")
        match = client.referee.GetMatch(referee_pb2.GetMatchRequest(match_id=match_id)).match
        assert bool(match.key) == match.deal_over == (games_left == 0)
        if games_left:
            with pytest.raises(Refused, match="until the other games"):
                client.bots.GetLogs(bots_pb2.GetLogsRequest(match_id=match_id))


def test_a_bot_is_scored_on_positions_with_known_best_moves(tmp_path):
    suite = tmp_path / "suite"
    sheet(suite / "box.toml", ["a1-b1", "a1-a2", "b1-b2"], best="B2-A2")
    sheet(suite / "deep/first.toml", [], best=["a1-b1", "c2-c3"])
    sheet(suite / "word.toml", ["8H ЗАБОР"], best=["pass"], **WORDS)
    gives_up = FIRST_FREE.replace(
        'elif "turn"', 'elif "words" in message["turn"]: break\n    elif "turn"'
    )
    first = write(tmp_path / "first.py", gives_up)
    result = json.loads(run_cli("bot", "solve", first, suite, *CLOCK, "--json").stdout)
    rows = [(row["solved"], row["forfeit"]) for row in result["positions"]]
    assert (result["solved"], result["total"], rows) == (
        1,
        3,
        [(False, ""), (True, ""), (False, "crash")],
    )
    assert (
        "solves 1 of 1 (100%)"
        in run_cli("bot", "solve", "house:greedy", suite / "box.toml", *CLOCK).stdout
    )
    run_cli("verify", suite / "box.toml")
    sheet(suite / "box.toml", ["a1-b1"], best=["a1-b1"])
    assert "box.toml, line " in run_cli("bot", "solve", first, suite, status=2).stderr
