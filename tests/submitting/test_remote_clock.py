"""The referee's clock for remote bots. The test is the bot, on a hall with little patience."""

import time

import pytest

from tests.submitting.authors import SMALL_BOARD, Author
from tests.support.hall import running_hall
from tests.support.processes import kill_tree, wait_for
from turnhall.client import Refused
from turnhall.v1 import bots_pb2, records_pb2
from turnhall.v1 import referee_pb2 as pb
from turnhall.v1.bot_protocol_pb2 import Clock

RECONNECT_S = 2


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    settings = {"TURNHALL_LIMIT_RECONNECT_SECONDS": str(RECONNECT_S)}
    with running_hall(tmp_path_factory.mktemp("hall"), workers=0, **settings) as running:
        yield running


class Remote(Author):
    def __init__(self, hall, folder):
        super().__init__(hall, folder)
        registered = self.client.bots.RegisterRemoteBot(bots_pb2.RegisterRemoteBotRequest(name="r"))
        self.bot, self.connection = registered.version.reference, registered.connection

    def challenge(self, **clock):
        """It moves first, against a person."""
        request = pb.CreateMatchRequest(
            ruleset=records_pb2.Ruleset(name="dots", options_json=SMALL_BOARD),
            seats=[pb.SeatRequest(bot=self.bot), pb.SeatRequest()],
            clock=Clock(**clock),
        )
        return self.client.referee.CreateMatch(request).match_id

    def take(self, *held, room=1):
        request = pb.TakeTurnsRequest(
            bot=self.bot,
            connection=self.connection,
            held=[pb.HeldMatch(match_id=match) for match in held],
            room=room,
        )
        return [turn.match_id for turn in self.client.referee.TakeTurns(request).turns]

    def answer(self, match, time_ms=0):
        request = pb.AnswerTurnRequest(match_id=match, line=b"a1-b1", time_ms=time_ms)
        return self.client.referee.AnswerTurn(request)

    def forfeit(self, match):
        wait_for(
            lambda: self.client.referee.GetMatch(pb.GetMatchRequest(match_id=match)).match.rulings
        )
        [log] = self.logs(match)
        return log.forfeit, log.detail


@pytest.fixture
def remote(hall, tmp_path):
    return Remote(hall, tmp_path)


def test_a_bot_that_is_away_or_never_answers_forfeits(hall, remote, tmp_path):
    away = Remote(hall, tmp_path)
    unplayed, taken = away.challenge(), remote.challenge(move_time_ms=100)
    assert remote.take() == [taken]
    assert away.forfeit(unplayed) == (
        "no_start",
        "it was not connected for 2 s. Run `bot connect`.",
    )
    assert remote.forfeit(taken) == ("timeout", "it took its turn, and never answered.")


def test_an_answer_counts_once_and_only_from_the_owner(hall, remote, tmp_path):
    other, match = Remote(hall, tmp_path), remote.challenge(move_time_ms=10_000)
    assert remote.take() == remote.take() == [match]
    assert other.answer(match).refusal.reason == "NOT_YOUR_SEAT"
    other.bot, other.connection = remote.bot, remote.connection
    with pytest.raises(Refused, match="not a remote bot of"):
        other.take()
    assert remote.answer(match).ruling.move == "a1-b1"
    assert remote.answer(match).refusal.reason == "WRONG_MOVE_NUMBER"


def test_a_turn_in_hand_comes_first_and_uses_up_the_room(remote):
    for held in (matches := [remote.challenge(move_time_ms=10_000) for _ in range(2)]):
        assert remote.take(held) == [held]
    assert sorted(remote.take(matches[0], room=2)) == sorted(matches)


def test_a_move_past_the_bank_is_a_timeout(remote):
    match = remote.challenge(bank_ms=5000)
    assert remote.take() == [match]
    assert remote.answer(match, time_ms=5100).ruling.forfeit == "timeout"


def test_time_that_a_bot_leaves_out_counts_as_lag(remote):
    match = remote.challenge(move_time_ms=10_000)
    assert remote.take() == [match]
    time.sleep(RECONNECT_S + 1)
    assert "connection lost over 2 s" in remote.answer(match, time_ms=1).detail


def test_an_outage_of_the_referee_is_not_the_bots_lag(hall, remote):
    match = remote.challenge(move_time_ms=100)
    assert remote.take() == [match]
    kill_tree(hall.referee)
    time.sleep(RECONNECT_S + 1)
    hall.referee = hall.start("referee", "--grpc", hall.referee_address)
    assert remote.answer(match).ruling.move == "a1-b1"
