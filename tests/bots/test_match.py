"""The match loop: openings, resumed and parked games, people, and what bots are told."""

import json

import pytest

from tests.bots.running import BEHAVES, SMALL, bot, descendants, play, python
from turnhall.bots import messages
from turnhall.gamekit import Deal
from turnhall.games.rulesets import load_ruleset
from turnhall.matches.clock import Clock
from turnhall_workers.play import Forfeit, PipedSeat, Seat, TimedMove
from turnhall_workers.sandbox import Limits

WORDS_BOT = """
import json, sys
for message in map(json.loads, sys.stdin):
    if "start" in message:
        print(open(message["start"]["words"]["lexicon_path"]).read(), end="", file=sys.stderr)
        print("ready", flush=True)
    elif "turn" in message:
        print("exchange", flush=True)
"""


class Transcript(list):
    def __call__(self, seat, to_bot, line):
        if to_bot:
            self.append((seat, *json.loads(line).popitem()))

    def of(self, seat, *kinds):
        return [body for number, kind, body in self if number == seat and kind in kinds]

    def told(self, seat):
        return [move["move"] for body in self.of(seat, "turn", "end") for move in body["moves"]]


class Person(Seat):
    def __init__(self, *typed):
        self.typed = iter(typed)
        self.reasons = []

    def ask(self, state, rulings, time_ms):
        return next(self.typed), "", 0

    def refused(self, refusal):
        self.reasons.append(refusal.reason)


def test_each_bot_is_told_every_move_once(pool):
    lines, rulings = Transcript(), []
    played = play(pool, BEHAVES, on_line=lines, on_ruling=lambda _, r, __: rulings.append(r.move))
    moves = [move.move for move in played.moves]
    assert len(moves) == 7
    assert lines.told(0) == lines.told(1) == rulings == moves
    assert [start["seat"] for seat in (0, 1) for start in lines.of(seat, "start")] == [0, 1]
    assert played.end.logs == (b"", b"") and played.end.state.outcome


def test_the_opening_is_recorded_as_moves_that_took_no_time(plain):
    played = play(plain, BEHAVES, opening=["c2-b2", "b1-c1"])
    assert played.moves[:2] == [TimedMove(0, "b2-c2", 0), TimedMove(1, "b1-c1", 0)]
    history = played.moves[:1]
    resumed = play(plain, BEHAVES, opening=["c2-b2", "b1-c1"], history=history)
    assert [move.move for move in resumed.moves] == [move.move for move in played.moves[1:]]


def test_a_resumed_game_has_the_same_seeds_and_its_banks_back(plain):
    whole, resumed, clock = Transcript(), Transcript(), Clock(bank_ms=30_000, increment_ms=10)
    first, second = play(plain, BEHAVES, clock=clock, on_line=whole).moves[:2]
    history = [TimedMove(0, first.move, 4000), TimedMove(1, second.move, 900)]
    play(plain, BEHAVES, clock=clock, history=history, on_line=resumed)
    assert [resumed.of(seat, "turn")[0]["time_ms"] for seat in (0, 1)] == [26_010, 29_110]
    assert resumed.told(0) == whole.told(0)
    seeds = [turn["seed"] for turn in whole.of(0, "turn")]
    assert [turn["seed"] for turn in resumed.of(0, "turn")] == seeds[1:]


def test_a_match_parks_on_an_external_seats_turn(plain):
    played = play(plain, BEHAVES, None)
    assert (len(played.moves), played.end.state.outcome, played.end.state.to_move) == (1, None, 1)


def test_no_bot_is_started_when_there_is_nothing_to_play(plain):
    before = descendants()
    assert play(plain, None, BEHAVES).end.state.outcome is None
    over = play(plain, BEHAVES, history=[TimedMove(0, "resign", 0)])
    assert (over.moves, over.end.state.outcome.winners) == ([], (1,))
    assert descendants() == before


def test_a_person_tries_again_after_a_refusal(plain):
    person = Person("hello", "a1-b1", "c1-c2", "resign")
    played = play(plain, BEHAVES, person)
    assert person.reasons == ["BAD_NOTATION", "LINE_TAKEN"]
    assert [move.move for move in played.moves if move.seat == 1] == ["c1-c2", "resign"]
    assert played.forfeits == []


def test_a_log_holds_only_its_own_game(plain):
    logs = [play(plain, bot("reads_file", "behaves.py"), None).end.logs[0] for _ in range(2)]
    assert [log.count(b"The control") for log in logs] == [1, 1]


def test_word_bots_read_the_lexicon_and_play_on_without_a_dropout(pool):
    ruleset = load_ruleset("krestoslovitsa", {"words": ["ОМ", "ЗАБОР"]}, None)
    exchanges, lines = python("-c", WORDS_BOT), Transcript()
    played = play(pool, exchanges, bot("cannot_start"), exchanges, ruleset=ruleset, on_line=lines)
    assert played.forfeits == [(1, "no_start")]
    assert played.end.logs[0].decode() == "ЗАБОР\nОМ\n"
    assert lines.told(0)[:3] == [played.moves[0].move, "resign", "exchange 7"]
    assert lines.told(2)[:2] == ["exchange 7", "resign"]


def test_a_seat_can_be_fed_one_line_at_a_time(pool):
    state = SMALL.start(2, Deal())
    turn = messages.turn_line(SMALL, state, 9000, 1, [], 0)
    for name in ("behaves", "exits_mid_move"):
        seat = PipedSeat(pool, name, bot(name), Limits(), SMALL)
        seat.start(messages.start_line("m", SMALL, 0, 2, Clock(9000), seat.locate))
        if name == "behaves":
            assert seat.turn(turn.rstrip(), 9000, lambda _: turn)[0] == b"a1-b1"
            assert seat.finish() == b""
        else:
            with pytest.raises(Forfeit, match="status 3"):
                seat.turn(turn, 9000, lambda _: turn)
            assert seat.finish() == b"out of ideas\n"
