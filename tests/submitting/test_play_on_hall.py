"""`turnhall play` with a submitted bot."""

import json
import re

import pytest

from tests.submitting.authors import BEHAVES, MISBEHAVING
from tests.support.processes import run_cli

pytestmark = pytest.mark.usefixtures("sandboxed")

GREEDY = """
import json, sys

for message in map(json.loads, sys.stdin):
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        found = message["turn"]["words"]["placements"]
        print(found[0]["move"] if found else "pass", flush=True)
"""
WORDS = ("krestoslovitsa", "--move-time-ms", 10_000)


def shown_moves(screen):
    return re.findall(r"^Move \d+, .*?(?=  \[)", screen, re.MULTILINE)


def test_a_submitted_bot_plays_a_local_one_and_each_board_is_drawn(author, rival):
    rival.passed(bot := rival.upload("theirs.py", BEHAVES))
    author.write("mine.py", BEHAVES)
    there = author.cli("play", "dots", bot, "mine.py", "--rule", "size=3x3", "--out", "g.toml")
    here = author.cli("play", "dots", "theirs.py", "mine.py", "--rule", "size=3x3")

    def boards(screen):
        return re.findall(r"^(?: \d \+|   [| ]).*", screen, re.MULTILINE)

    assert len(shown_moves(there.stdout)) == 12
    assert shown_moves(there.stdout) == shown_moves(here.stdout)
    assert boards(there.stdout) == boards(here.stdout)
    assert json.loads(run_cli("verify", author.folder / "g.toml", "--json").stdout)["finished"]


def test_a_person_is_refused_an_illegal_move_and_plays_on(author):
    bot = author.upload("mine.py", BEHAVES, unchecked=True)
    done = author.cli(
        *("play", "dots", "human", bot, "--rule", "size=2x2", "--json"),
        input="a1-b2\na2-b2\nb1-b2\n",
    )
    assert "Refused" in done.stderr
    moves = [move["move"] for move in json.loads(done.stdout)["moves"]]
    assert moves == ["a2-b2", "a1-b1", "b1-b2", "a1-a2"]


@pytest.mark.parametrize("people", [1, 2])
def test_people_see_only_their_own_racks(author, people):
    bot = author.upload("mine.py", GREEDY, unchecked=True)
    seats = (*["human"] * people, bot, "--rule", "order=given")
    screen = author.cli("play", *WORDS, *seats, input="pass\n" * people).stdout
    assert len(set(re.findall("^Rack: .*", screen, re.MULTILINE))) == people
    assert re.search(rf"^Move {people + 1}, .*\[{re.escape(bot)}\]", screen, re.MULTILINE)
    # Two people can't have a seed, so who wins is not known: the bot may have to pass too.
    assert "This was match" in screen


def test_a_seed_repeats_a_word_game_between_bots(author):
    bot = author.upload("mine.py", GREEDY, unchecked=True)
    screens = [author.cli("play", *WORDS, bot, bot, "--seed", 5).stdout for _ in range(2)]
    assert shown_moves(screens[0]) == shown_moves(screens[1]) != []


def test_only_its_owner_is_told_why_a_bot_forfeits(hall, author, rival):
    source = (MISBEHAVING / "exits_mid_move.py").read_text()
    game = ("play", "dots", author.upload("mine.py", source, unchecked=True), "house:random")
    assert "out of ideas" in author.cli(*game).stdout
    assert "there is no bot" in rival.cli(*game, status=2).stderr
    # Being in a public tournament is what makes an unchecked version public.
    hall.create(game[2:], start=False)
    told = rival.cli(*game, "--logs").stdout
    assert "forfeits at move 1 (crash)" in told
    assert "out of ideas" not in told


def test_an_unknown_bot_and_options_for_local_bots_are_refused(author):
    game = ("play", "dots", "nobody/deep", "human")
    assert 'there is no bot "nobody/deep"' in author.cli(*game, status=2).stderr
    assert "only for local bots" in author.cli(*game, "--protocol", status=2).stderr
