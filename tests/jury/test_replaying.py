import pytest

from tests.jury.court import by_alphabet, overturning
from tests.support.acting_worker import batch
from turnhall.errors import InputError
from turnhall.v1 import referee_pb2
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import WrongState
from turnhall_services.store.documents import Role

FOUR_GAMES = {"format": "round-robin", "games": 4}


def record(court, match_id):
    return court.referee.GetRecord(referee_pb2.GetRecordRequest(match_id=match_id), None).record


@pytest.mark.parametrize("when", ["running", "finished", "archived"])
def test_all_is_as_if_the_new_results_had_been_the_first(court, control, when):
    cup, other = court.hold("abc", FOUR_GAMES), court.another()
    court.play_out(overturning({1, 6}), games=7 if when == "running" else 99, timeouts={1, 6})
    if when == "archived":
        court.change(cup, "archive")
    for hall in (court, other):
        hall.results(cup), hall.ratings()
    old = record(court, f"{cup}-1")

    done = court.correct(cup, replay={"cause": "timeout"}, reason="a slow worker")
    assert [match.id for match in done.matches] == [f"{cup}-1", f"{cup}-6"]
    assert court.state(cup) == "running"
    assert court.play_out()[:2] == [f"{cup}-1c1", f"{cup}-6c1"]

    clean = control.played("abc", FOUR_GAMES)
    for hall in (court, other, court.another()):
        assert hall.results(cup) == control.results(clean)
        assert hall.ratings() == control.ratings()
    court.change(cup, "archive")
    hall = court.recomputing()
    assert hall.results(cup) == control.results(clean)
    assert [match.summary.number for match in hall.exported(cup)] == list(range(12))
    replaced = hall.match(f"{cup}-1")
    assert (replaced.replaced_reason, replaced.replaced_by) == ("a slow worker", f"{cup}-1c1")
    old.replaced = True
    assert record(hall, f"{cup}-1") == old and not record(hall, f"{cup}-1c1").replaced


def test_a_game_that_ends_the_same_again_is_no_repeat_of_itself(court, control):
    cup, clean = court.played("abc"), control.played("abc")
    for _ in range(2):
        court.correct(cup, replay={"bot": "a"})
        assert len(court.play_out()) == 4
    assert court.results(cup) == control.results(clean)
    assert court.ratings() == control.ratings()
    # A later tournament does repeat it, once.
    court.played("abc"), control.played("abc")
    assert court.ratings() == control.ratings()


def test_each_choice_narrows_the_others(court):
    cup = court.hold("abc")
    court.play_out(timeouts=range(6))

    def chosen(**fields):
        found = court.correct(cup, replay=fields, dry_run=True).matches
        return ["".join(sorted(player.name for player in match.players)) for match in found]

    assert sorted(chosen(bot="b")) == ["ab", "ab", "bc", "bc"]
    assert chosen(bot="b", cause="timeout") == ["ab", "ab"]
    assert len(chosen(games=[0, 0, 5])) == 2 and chosen(cause="crash") == []
    with pytest.raises(WrongState, match="no counted game 6"):
        chosen(games=[6])
    with pytest.raises(InputError, match='Did you mean "timeout"'):
        chosen(cause="timout")
    with pytest.raises(InputError, match="say what to replay"):
        chosen()


def test_a_withdrawn_bots_games_are_not_turned_into_walkovers(court):
    cup = court.hold("abc")
    court.play_out(games=5)
    court.tournaments.WithdrawBot(pb.WithdrawBotRequest(tournament_id=cup, bot="c"), None)
    court.play_out()
    preview = court.correct(cup, replay={"bot": "b"}, dry_run=True)
    assert (preview.games, preview.skipped_games) == (2, 2)
    with pytest.raises(WrongState, match="c was withdrawn"):
        court.correct(cup, replay={"games": [0]})


def test_a_game_under_a_live_lease_is_replayed_exactly_once(court):
    cup = court.hold("ab", FOUR_GAMES)
    lease, run = court.claim()
    first = court.moves(run.games[0].match_id)
    court.send(lease, [first])
    court.correct(cup, replay={"games": [0]})
    # As after a lost reply.
    request = referee_pb2.SubmitMovesRequest(lease=lease.token, batches=[first])
    [verdict] = court.referee._rule_on_batches(request, Caller("w", Role.WORKER)).verdicts
    assert verdict.refusal.reason == "GAME_OVER"
    court.store.leases.end(lease.token, "released")
    assert sorted(court.play_out()) == [f"{cup}-{game}" for game in ("0c1", 1, 2, 3)]
    assert court.state(cup) == "finished"


def test_an_interrupted_replay_goes_on_from_its_last_move(court):
    cup = court.played("ab")
    court.correct(cup, replay={"games": [0]})
    lease, run = court.claim()
    move = court.fixture(match_id := run.games[0].match_id).start().idle_move()
    court.send(lease, [batch(match_id, [(0, move)])])
    assert court.store.leases.end(lease.token, "failed").subject == match_id
    [game] = court.claim()[1].games
    assert (game.match_id, [each.move for each in game.history]) == (match_id, [move])
    court.change(cup, "cancel")
    assert court.store.matches.live(0, 9) == []


@pytest.mark.parametrize("games_per_hour", [0, 3_600_000])
def test_a_finished_ladder_plays_only_its_replays(court, games_per_hour):
    ladder = court.hold("abc", "ladder", games_per_hour=games_per_hour)
    court.clock.ms += 20
    court.play_out(games=10)
    preview = court.correct(ladder, finish={}, dry_run=True)
    assert preview.games and court.state(ladder) == "running"
    court.correct(ladder, finish={}, reason="term is over")
    court.change(ladder, "archive")
    court.correct(ladder, replay={"games": [3]})
    court.clock.ms += 1000
    assert court.play_out() == [f"{ladder}-3c2"]
    report = court.report(ladder)
    assert (court.state(ladder), report.tournament.games) == ("finished", 10)
    assert report.corrections[0].reason == "term is over"


def test_the_deal_is_the_same_and_is_secret_again_until_it_is_over(court):
    cup = court.hold("ab", game="classic")
    lease, first_run = court.claim()
    court.store.leases.end(lease.token, "released")
    court.play_out(by_alphabet)
    assert court.match(f"{cup}-1").key == first_run.games[0].key.hex()

    court.correct(cup, replay={"games": [0]})
    lease, run = court.claim()
    [before], [again] = first_run.games, run.games
    assert (again.key, again.seeds, again.name) == (before.key, before.seeds, before.name)
    assert run.edition != first_run.edition
    for game in (0, 1):
        assert not court.match(f"{cup}-{game}").deal_over
        with pytest.raises(WrongState, match="until the other games on its deal are over"):
            record(court, f"{cup}-{game}")
    court.send(lease, [court.moves(again.match_id)])
    assert record(court, f"{cup}-0").key == record(court, f"{cup}-0c1").key


def test_a_remote_bot_gets_a_fresh_deal_in_each_take(court):
    court.bot("r", remote=True)
    cup, ids = court.hold("ar", game="classic"), []
    for take in ("0", "0c1", "0c2"):
        ids.append(f"{cup}-{take}")
        court.referee.CancelMatch(referee_pb2.CancelMatchRequest(match_id=ids[-1]), None)
        court.correct(cup, replay={"games": [0]})
    assert len({court.fixture(each).key for each in (*ids, f"{cup}-1")}) == 4
