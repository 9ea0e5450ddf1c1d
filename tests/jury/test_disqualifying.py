import pytest

from tests.jury.court import by_luck, overturning
from turnhall.errors import InputError
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.rpc.access import CALLER, Caller
from turnhall_services.rpc.errors import NotAllowed, NotFound, WrongState
from turnhall_services.store.documents import AuditEntry, Role

FOUR_GAMES = {"format": "round-robin", "games": 4}


def cycle(names, number):
    """Whatever the schedule. Nobody wins everything."""
    return by_luck("".join(sorted(names)))(names, 0)


@pytest.mark.parametrize("when", ["running", "finished", "archived"])
def test_all_is_as_if_the_bot_had_never_entered(court, control, when):
    cup, other = court.hold("abcde", FOUR_GAMES), court.another()
    court.play_out(cycle, games=17 if when == "running" else 40)
    if when != "running":
        court.director.advance(cup)
    if when == "archived":
        court.change(cup, "archive")
    # Every cache is warm, in this coordinator and in another.
    for hall in (court, other):
        hall.results(cup), hall.ratings()

    court.correct(cup, disqualify="c", reason="copied")
    court.play_out(cycle)

    clean = control.played("abde", FOUR_GAMES, winner=cycle)
    for hall in (court, other, court.another()):
        assert hall.results(cup) == control.results(clean)
        assert hall.ratings() == control.ratings()
    last = court.standings(cup).rows[-1]
    assert (last.player.name, last.disqualified, last.rank, last.played) == ("c", True, 5, 0)
    assert court.state(cup) == "finished"
    assert len(court.listed(tournament_id=cup, uncounted=True)) == 16
    assert ("admin", "disqualify", "c: copied") in court.audit(cup)

    court.correct(cup, reinstate="ann/c")
    control.correct(clean, delete={})
    whole = control.played("abcde", FOUR_GAMES, winner=cycle)
    assert other.results(cup) == control.results(whole)
    assert other.ratings() == control.ratings()
    assert [(c.kind, c.reason) for c in court.report(cup).corrections] == [
        ("disqualify", "copied"),
        ("reinstate", ""),
    ]


def test_at_a_larger_table_the_whole_game_goes(court, control):
    tables = {"seats": 3, "game": "classic"}
    cup, clean = court.played("abcd", **tables), control.played("bcd", **tables)
    court.correct(cup, disqualify="a")
    # Other deals, so other spreads and minor places.
    rows = [hall.results(each)["rows"] for hall, each in ((court, cup), (control, clean))]
    assert [rows[0][0][:7], len(rows[0])] == [rows[1][0][:7], 3]
    assert court.leaderboard("classic").games == court.report(cup).tournament.games == 3


def test_a_preview_says_what_would_change_and_changes_nothing(court):
    cup = court.played("abc")
    before = court.contents()
    preview = court.correct(cup, disqualify="a", dry_run=True)
    assert court.contents() == before
    rows = [(r.player.name, r.rank_before, r.rank_after, r.points_after) for r in preview.rows]
    assert rows == [("b", 2, 1, 2), ("c", 3, 2, 0), ("a", 1, 3, 0)]
    assert preview.games == len(preview.matches) == 4
    assert court.correct(cup, disqualify="a") == preview
    assert not court.correct(cup, disqualify="a").changed
    assert court.match(preview.matches[0].id).has_disqualified_bot


def test_a_ladder_drops_every_version_and_pairs_the_bot_no_more(court):
    ladder = court.hold("abc", "ladder")
    court.play_out(games=40)
    court.bot("a")
    court.play_out(games=80)
    court.correct(ladder, disqualify="a")
    court.bot("a")
    court.play_out(games=80)
    later = [court.fixture(each).entrants for each in court.play_out(games=20)]
    assert {*map(frozenset, later)} == {frozenset({1, 2})}
    out = [row.player.bot for row in court.standings(ladder).rows if row.disqualified]
    assert sorted(out) == ["ann/a@1", "ann/a@2"]
    assert {row.player.name for row in court.leaderboard().rows} == {"b", "c"}

    court.tournaments.WithdrawBot(pb.WithdrawBotRequest(tournament_id=ladder, bot="a"), None)
    with pytest.raises(NotAllowed, match="disqualified"):
        entry = {"bot": "ann/a", "name": "someone else"}
        court.tournaments.EnterBot(pb.EnterBotRequest(tournament_id=ladder, entry=entry), None)


def test_a_chart_forgets_the_ratings_that_rested_on_void_games(court):
    court.played("ab", name="earlier")
    court.leaderboard()
    court.clock.ms += 1000
    cup = court.played("abc", winner=overturning({0}))
    ruleset = court.leaderboard().ruleset.id
    assert [p.games for p in court.store.leaderboards.history(ruleset, "ann/a")] == [2, 6]
    court.correct(cup, disqualify="c")
    court.leaderboard()
    assert [p.games for p in court.store.leaderboards.history(ruleset, "ann/a")] == [2, 4]


def test_only_staff_and_the_contests_assistants_may(court):
    cup = court.played("abc")

    def adopt(stored):
        stored.contest = "course"
        return [AuditEntry(0, "", "adopt")]

    court.store.tournaments.change(cup, adopt)
    for assists in ((), ("another",)):
        CALLER.set(Caller("ann", Role.AUTHOR, assists=assists))
        with pytest.raises(NotAllowed):
            court.correct(cup, disqualify="a", dry_run=True)
    CALLER.set(Caller("ann", Role.AUTHOR, assists=("course",)))
    assert court.correct(cup, disqualify="a").changed


def test_bad_requests_are_refused(court):
    cup = court.played(["alpha", "beta"])
    with pytest.raises(NotFound, match='Did you mean "alpha"'):
        court.correct(cup, disqualify="alpah")
    with pytest.raises(InputError, match="the limit is 500"):
        court.correct(cup, disqualify="beta", reason="x" * 501)
    with pytest.raises(WrongState, match="Withdraw it"):
        court.correct(court.hold("ab", start=False), disqualify="a")
    court.correct(cup, disqualify="beta", reason=" one\nline\x1b ")
    assert [each.reason for each in court.report(cup).corrections] == ["one line\ufffd"]
