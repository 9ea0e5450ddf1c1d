import pytest

from turnhall.client.protos import timestamp
from turnhall.errors import InputError
from turnhall_services.rpc.errors import OverLimit

HOUR_MS = 3_600_000


def outcome(effects):
    return {change.key: change.fixed_since for change in effects.settings}


def test_before_the_start_everything_can_change(court, control):
    cup, other = court.hold("ab", start=False), court.another()
    other.schedules.get(cup).ruleset, court.bot("c")
    changes = {
        "name": "open",
        "ruleset": {"name": "dots", "options_json": '{"size": "2x2"}'},
        "stages": [{"format": "ladder", "games": 4}],
        "clock": {"move_time_ms": 50},
        "entries": [{"bot": "ann/c"}, {"name": "a"}],
    }
    before = court.contents()
    preview = court.edit(cup, dry_run=True, **changes)
    assert court.contents() == before
    assert court.edit(cup, **changes).settings == preview.settings
    keys = ("rules", "name", "move_time_ms", "format", "games", "bots")
    assert outcome(preview) == dict.fromkeys(keys, "")

    other.change("open", "start")
    assert len(other.play_out(games=100)) == 100
    assert list(other.ranks(cup)) == ["a", "c"]
    [ruleset] = court.store.leaderboards.rulesets()
    assert other.schedules.get(cup).tournament.ruleset == ruleset
    assert other.leaderboard(ruleset.id).games == 100
    assert court.store.tournaments.id_named("cup") is None


def test_in_play_it_changes_what_it_can_and_names_the_rest(court):
    cup = court.hold("abcd", {"format": "round-robin", "advance": 2}, "single-elimination")
    court.play_out(games=2)
    first = {"format": "round-robin", "games": 4, "advance": 4, "pace_ms": 5}
    done = court.edit(
        cup,
        description="Welcome",
        clock={"move_time_ms": 50},
        stages=[first, {"format": "double-elimination", "hold": True}],
        entries=[{"bot": "ann/a"}],
    )
    assert outcome(done) == {
        "description": "",
        "move_time_ms": "started",
        "stages.0.games": "stage_begun",
        "stages.0.advance": "",
        "stages.0.pace_ms": "",
        "stages.1.format": "",
        "stages.1.hold": "",
        "bots": "started",
    }
    assert court.claim()[1].pace_ms == 5
    court.store.leases.release_all()
    assert len(court.play_out()) == 10 and court.report(cup).tournament.held_stage == 2
    court.edit(cup, stages=[first, {"format": "double-elimination"}])
    assert len(court.play_out()) == 12 and court.state(cup) == "finished"
    assert outcome(court.edit(cup, pace_ms=9, name="done")) == {"name": "", "pace_ms": "over"}


def test_a_bad_value_changes_nothing(court):
    cup = court.hold("ab", start=False)
    before = court.contents()
    for changes, message in (
        ({"stages": [{"format": "swiss", "games": 3}]}, "even number"),
        ({"deadline": timestamp(court.clock.ms - 1)}, "has passed"),
        ({"starts": {"seconds": 2**60}}, "is no date"),
        ({"entries": [{"bot": "ann/a"}]}, "needs 2 bots"),
        ({"name": " "}, "empty"),
    ):
        with pytest.raises(InputError, match=message):
            court.edit(cup, description="lost", **changes)
    assert court.contents() == before


def test_a_later_deadline_gives_a_failed_start_another_chance(court):
    cup = court.hold(
        "a", start=False, open_entry=True, deadline=timestamp(court.clock.ms + 1), seed=""
    )
    court.clock.ms += 2
    court.director.start(cup)
    assert "needs 2 bots" in court.report(cup).tournament.error
    court.edit(cup, deadline=timestamp(court.clock.ms + HOUR_MS))
    assert not court.report(cup).tournament.error and not court.store.tournaments.due_to_start()
    court.clock.ms += HOUR_MS
    assert court.store.tournaments.due_to_start() == [cup]


def test_a_ladders_rate_changes_with_no_game_lost_or_doubled(court):
    ladder = court.hold("abc", "ladder", games_per_hour=1)
    played = court.play_out()
    court.edit(ladder, games_per_hour=0)
    played += court.play_out(games=50)
    court.edit(ladder, games_per_hour=3600)
    played += court.play_out()
    court.clock.ms += 3000
    paced = court.play_out()
    assert len(paced) == 3
    assert sorted(court.fixture(each).id.number for each in played + paced) == list(
        range(len(played) + 3)
    )


@pytest.mark.parametrize("setting", ["unrated", "entrants_only"])
def test_it_can_be_taken_off_the_leaderboard_and_put_on(court, control, setting):
    first, second = court.played("abc"), court.played("abc", **{setting: True})
    control.played("abc")
    court.ratings()
    court.edit(first, **{setting: True})
    assert not court.leaderboard().rows
    court.edit(second, **{setting: False})
    assert court.leaderboard().rows == control.leaderboard().rows
    court.edit(first, **{setting: False})
    control.played("abc")
    assert court.ratings() == control.ratings()


def test_bots_that_an_edit_adds_count_against_the_limit_with_those_entered(court, monkeypatch):
    cup = court.hold("ab", start=False, seed="", open_entry=True)
    court.bot("c"), court.bot("d")
    monkeypatch.setenv("TURNHALL_LIMIT_TOURNAMENT_BOTS", "3")
    with pytest.raises(OverLimit, match="at most 3 bots"):
        court.edit(cup, entries=[{"bot": "ann/c"}, {"bot": "ann/d"}])
    court.edit(cup, entries=[{"bot": "ann/a"}, {"bot": "ann/c"}])
    assert [each.name for each in court.report(cup).entrants] == ["a", "b", "c"]
