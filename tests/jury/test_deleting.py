import pytest

from tests.jury.court import overturning
from turnhall_services.coordinator.jobs.tidying import tidy
from turnhall_services.rpc.errors import NotFound, WrongState
from turnhall_services.store import keys


def test_nothing_is_left_of_it(court, control):
    kept = court.played("ab")
    cup, other = court.played("abc", winner=overturning({0, 3})), court.another()
    court.correct(cup, replay={"games": [1]})
    court.play_out()
    court.change(cup, "archive")
    other.ratings(), other.results(cup), other.match(f"{cup}-0")

    preview = court.correct(cup, delete={}, dry_run=True)
    assert preview.games == 6
    assert ("ann/c@1", 0) in [(row.player.name, row.rank_after) for row in preview.rows]
    assert court.correct("cup", delete={}, reason="a trial") == preview

    control.played("ab")
    assert other.ratings() == control.ratings()
    assert court.redis.keys(f"*{cup}*") == list(court.folder.glob("archives/*")) == []
    for ask in (lambda: other.report(cup), lambda: other.match(f"{cup}-0")):
        with pytest.raises(NotFound):
            ask()
    assert court.report("cup").tournament.id == kept
    assert court.audit() == [("admin", "delete tournament", f"cup ({cup}): a trial")]


@pytest.mark.parametrize("order", ["before", "after"])
def test_its_deals_are_not_repeated_by_a_second_run(court, control, order):
    for hall in (court, control):
        hall.played("yz")
    first = court.played("abc")
    if order == "before":
        court.correct(first, delete={})
    court.hold("abc"), control.hold("abc")
    # The leaderboard is read while it runs, too.
    for games in (3, 3):
        court.play_out(games=games), control.play_out(games=games)
        court.leaderboard()
    if order == "after":
        assert court.ratings() != control.ratings()
        court.correct(first, delete={})
    assert court.ratings() == control.ratings()
    court.played("abc"), control.played("abc")
    assert court.ratings() == control.ratings()


def test_a_leaderboard_goes_with_its_last_tournament(court):
    cup = court.played("ab", options='{"size": "2x2"}')
    key = court.report(cup).tournament.settings.ruleset.id
    assert court.leaderboard(key).games == 2
    court.correct(cup, delete={})
    with pytest.raises(NotFound):
        court.leaderboard(key)


def test_only_an_ended_one_goes(court):
    cup = court.hold("ab")
    with pytest.raises(WrongState, match="Cancel it first"):
        court.correct(cup, delete={})
    court.change(cup, "cancel")
    assert court.correct(cup, delete={}).changed


def test_its_files_wait_for_a_backup(court):
    cup = court.played("ab")
    court.change(cup, "archive")
    court.redis.rpush(keys.JOURNAL, " ")
    court.correct(cup, delete={})
    assert list(court.folder.glob(f"archives/{cup}/*"))
    court.redis.delete(keys.JOURNAL)
    tidy(court.store, court.schedules)
    assert not list(court.folder.glob("archives/*"))
