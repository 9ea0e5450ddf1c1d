"""Pairings that rest on corrected results."""

import random

import pytest

from tests.jury.court import by_alphabet, by_luck, overturning
from tests.support.acting_worker import batch
from turnhall.v1 import tournaments_pb2 as pb

KNOCKOUT = {"format": "single-elimination", "third_place": True}
PLANS = {
    "single": [KNOCKOUT],
    "double": ["double-elimination"],
    "swiss": [{"format": "swiss", "rounds": 3}],
    "groups": [{"format": "round-robin", "groups": 2, "advance": 2}, KNOCKOUT],
    "three stages": [
        {"format": "swiss", "rounds": 2, "advance": 5},
        {"format": "double-elimination", "advance": 3},
        "round-robin",
    ],
}


def names(players):
    return [player.name for player in players]


def pairings(court, cup):
    return [list(stage.pairings) for stage in court.standings(cup).stages]


@pytest.mark.parametrize(("seed", "plan"), list(enumerate(PLANS)))
def test_once_agreed_it_is_the_tournament_that_had_those_results(court, control, plan, seed):
    luck, dice = by_luck(seed), random.Random(f"{plan} {seed}")
    # Mostly the better bot, so that few pairings need their tie-breaks.
    usual = lambda bots, n: luck(bots, n) if n % 3 == 0 else by_alphabet(bots, n)  # noqa: E731
    clean = control.played("abcdefg", *PLANS[plan], winner=usual)
    early = [match.summary.deal for match in control.exported(clean)][:8]
    wrong = {deal + leg for deal in dice.sample(early, 2) for leg in (0, 1)}
    cup = court.played("abcdefg", *PLANS[plan], winner=overturning(wrong, usual))
    wrong &= {match.summary.number for match in court.exported(cup)}

    court.correct(cup, replay={"games": wrong}, dependents=bool(seed % 2))
    court.play_out(usual)
    assert court.state(cup) == "finished"
    if not seed % 2:
        court.correct(cup, replay={}, dependents=True)
        court.play_out(usual)

    assert court.state(cup) == "finished"
    assert not court.standings(cup).HasField("dependents")
    assert pairings(court.another(), cup) == pairings(control, clean)
    assert court.results(cup) == control.results(clean)
    assert court.ratings() == control.ratings()
    for match in court.listed(tournament_id=cup, uncounted=True):
        shown = court.match(match.id)
        assert shown.replaced and names(shown.players) == names(match.players)


def test_until_agreed_the_bracket_stands_and_says_who_should_have_advanced(court):
    cup = court.played("abcd", "single-elimination")
    preview = court.correct(cup, replay={"games": [0, 1]}, dry_run=True)
    assert [names(each.players) for each in preview.dependents.pairings] == [["a", "b"]]
    court.correct(cup, replay={"games": [0, 1]})
    assert len(court.play_out(overturning({0, 1}))) == 2

    standings = court.standings(cup)
    assert (court.state(cup), court.ranks(cup)) == ("finished", {"a": 1, "b": 2, "c": 3, "d": 3})
    assert standings.stages[0].pairings[0].decided_by == "upheld"
    dependents = standings.dependents
    assert (names(dependents.advancing), names(dependents.displaced)) == (["d"], ["a"])
    assert (dependents.pairing_count, dependents.games) == (1, 2)

    court.correct(cup, replay={}, dependents=True, reason="d won")
    assert len(court.play_out()) == 2
    assert court.ranks(cup) == {"b": 1, "d": 2, "a": 3, "c": 3}
    assert not court.correct(cup, replay={}, dependents=True).changed


def test_a_replay_that_changes_nothing_keeps_the_later_games(court):
    cup = court.played("abcd", "single-elimination")
    court.correct(cup, replay={"games": [0]}, dependents=True)
    assert court.play_out() == [f"{cup}-0c1"]


def test_a_disqualified_winner_of_a_knockout(court):
    cup = court.played("abcdefgh", KNOCKOUT)
    done = court.correct(cup, disqualify="a")
    assert (names(done.dependents.advancing), done.dependents.pairing_count) == (["h"], 3)
    assert court.state(cup) == "finished"
    assert list(court.ranks(cup).items())[:3] == [("b", 1), ("c", 2), ("d", 3)]
    assert list(court.ranks(cup).items())[-1] == ("a", 8)

    court.correct(cup, replay={}, dependents=True)
    assert len(court.play_out()) == 6
    assert list(court.ranks(cup))[:4] == ["b", "d", "c", "h"]

    court.correct(cup, reinstate="a", dependents=True)
    court.play_out()
    assert list(court.ranks(cup))[:4] == ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    ("plan", "games"), [("single", 3), ("double", 3), ("double", 9), ("swiss", 3), ("groups", 9)]
)
def test_disqualifying_in_play_and_reinstating_later_loses_nothing(court, control, plan, games):
    cup = court.hold("abcdefg", *PLANS[plan])
    court.play_out(games=games)
    court.correct(cup, disqualify="b", dependents=games == 9)
    court.play_out()
    assert (court.state(cup), list(court.ranks(cup))[-1]) == ("finished", "b")
    court.correct(cup, reinstate="b", dependents=True)
    court.play_out()
    clean = control.played("abcdefg", *PLANS[plan])
    assert court.state(cup) == "finished"
    assert court.results(cup) == control.results(clean)


def test_a_swiss_drawn_again_is_one_that_never_had_the_bot(court, control):
    cup = court.played("abcdef", *PLANS["swiss"])
    assert court.correct(cup, disqualify="b").dependents.pairing_count
    court.correct(cup, replay={}, dependents=True)
    court.play_out()
    assert court.results(cup) == control.results(control.played("acdef", *PLANS["swiss"]))


def test_a_group_sends_its_next_bot_on(court):
    cup = court.played("abcdef", *PLANS["groups"])
    dependents = court.correct(cup, disqualify="d", dry_run=True).dependents
    assert (names(dependents.advancing), names(dependents.displaced)) == (["e"], ["d"])


def test_a_swiss_says_who_should_have_gone_on_from_it_as_it_was_played(court):
    cup = court.played("abcd", {"format": "swiss", "rounds": 3, "advance": 2}, "round-robin")
    dependents = court.correct(cup, disqualify="b", dry_run=True).dependents
    assert (names(dependents.advancing), names(dependents.displaced)) == (["c"], ["b"])


def test_a_withdrawal_is_not_taken_for_a_wrong_pairing(court):
    cup = court.hold("abcdef", {"format": "swiss", "rounds": 3, "advance": 2}, "single-elimination")
    court.play_out(games=8)
    court.tournaments.WithdrawBot(pb.WithdrawBotRequest(tournament_id=cup, bot="a"), None)
    court.play_out()
    court.correct(cup, disqualify="f")
    assert not court.correct(cup, reinstate="f").HasField("dependents")


def test_a_dropped_pairing_stops_in_mid_game(court):
    cup = court.hold("abcd", {"format": "single-elimination", "games": 4})
    court.play_out(games=8)
    court.director.advance(cup)
    lease, run = court.claim()
    final = run.games[0].match_id
    court.send(lease, [batch(final, [(0, court.fixture(final).start().idle_move())])])

    court.correct(cup, disqualify="a", dependents=True)
    assert court.store.matches.live(0, 9) == []
    court.store.leases.end(lease.token, "released")
    played = court.play_out()
    assert len(played) == len(set(played)) == 4 and all(each.endswith("c2") for each in played)
    assert list(court.ranks(cup)) == ["b", "d", "c", "a"]


def test_a_held_stage_waits_again_when_it_is_dropped(court):
    cup = court.hold("abcd", {"format": "swiss", "advance": 2}, KNOCKOUT | {"hold": True})
    court.play_out()
    court.change(cup, "start")
    court.play_out()
    court.correct(cup, disqualify="a", dependents=True)
    court.play_out()
    assert court.report(cup).tournament.held_stage == 2
