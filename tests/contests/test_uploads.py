"""Uploading is entering: one bot for each team, its check, its limits and the deadline."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.contests.course import BROKEN, FIRST, HOUR_S, LAST, in_hours, variant
from tests.support.processes import wait_for
from turnhall.bots.starters import starter_files
from turnhall.client import Refused
from turnhall.client.protos import timestamp
from turnhall.client.transfers import fetch_file
from turnhall.v1 import bots_pb2

PASSED, FAILED = bots_pb2.VERSION_STATE_PASSED, bots_pb2.VERSION_STATE_FAILED
CHECKS_ITS_TERMS = FIRST.replace(
    'print("ready", flush=True)',
    """start = message["start"]
        assert (start["dots"]["cols"], start["clock"]["move_time_ms"]) == (3, 20000), start
        print("ready", flush=True)""",
)


def test_members_share_one_bot_whatever_the_file_is_called(hall, course, tmp_path):
    contest = course(team_size=2)
    first, second = map(contest.person, "ab")
    contest.tokens = dict(
        zip("ab", (r.token for r in contest.roster((first, "R/D"), (second, "R/D"))), strict=True)
    )
    contest.upload("a")
    (tmp_path / "bot (2).py").write_text(f"# turnhall: name = other\n{LAST}")
    submit = ("bot", "submit", tmp_path / "bot (2).py", "--contest", contest.name)
    entered = hall.cli(*submit, token=contest.tokens["b"])
    assert "R-D@2 passes" in entered.stdout and "--contest" not in entered.stderr
    forgotten = hall.cli(*submit[:3], "--no-wait", token=contest.tokens["b"])
    assert f"add --contest {contest.name}." in forgotten.stderr
    own = contest.get(contest["a"]).own
    assert [(each.version, each.uploader) for each in own.versions] == [(2, second), (1, first)]
    assert own.team.bot == f"{contest.name}:R-D/R-D@2"
    assert fetch_file(contest["a"], own.versions[0].bundle_hash, bot=own.team.bot).exists()
    request = bots_pb2.GetBotRequest(bot=own.team.bot)
    [seen] = contest.newcomer("rival").bots.GetBot(request).versions
    assert (seen.uploader, seen.bundle_hash, seen.check_output) == ("", "", "")


def test_the_check_goes_by_the_contests_game_rules_and_clock_alone(course):
    contest = course("red")
    version = contest.upload("red", CHECKS_ITS_TERMS)
    assert (version.state, list(version.failed_games)) == (PASSED, []), version.check_output
    assert "krestoslovitsa" not in version.check_output and "--rule" not in version.check_output
    with pytest.raises(Refused, match="this bot plays words, not dots"):
        contest.send("red", f"# turnhall: games = words\n{FIRST}")
    assert contest.upload("red", BROKEN).state == FAILED
    own = contest.get(contest["red"]).own
    assert own.team.bot == version.reference
    assert "no good" in own.versions[0].check_output


def test_the_days_uploads_hold_for_calls_at_once_and_renew_at_midnight(hall, course):
    contest = course("red", submissions_per_day=2, deadline=in_hours(72))

    def is_taken(number):
        try:
            return bool(contest.send("red", variant(number)))
        except Refused as refusal:
            assert "The next day begins on" in str(refusal) or "a later upload" in str(refusal)
            return False

    next_day_s = contest.get(contest["red"]).own.next_day.seconds
    assert next_day_s % (24 * HOUR_S) == 0
    with hall.later(next_day_s - hall.now_ms() // 1000 + HOUR_S):
        with ThreadPoolExecutor(6) as pool:
            taken = sum(pool.map(is_taken, range(6)))
        # The last to be sent may be stored first, and then the others are too late.
        assert taken + is_taken(6) == 2
        assert contest.get(contest["red"]).own.submissions_left == 0
        with hall.later(24 * HOUR_S):
            assert contest.send("red", LAST).version == contest.send("red", LAST).version == 3
            assert contest.get(contest["red"]).own.submissions_left == 1


def test_uploads_are_taken_from_the_opening_to_each_teams_deadline(hall, course):
    contest = course("red", "ill", opens=in_hours(1), deadline=in_hours(3))
    with pytest.raises(Refused, match="opens on"):
        contest.send("red", FIRST)
    contest.extend("ILL", hours=5)
    with hall.later(4 * HOUR_S):
        with pytest.raises(Refused, match=r"deadline of .* passed on"):
            contest.send("red", FIRST)
        assert contest.send("ill", FIRST).version == 1
    with hall.later(6 * HOUR_S), pytest.raises(Refused, match="passed on"):
        contest.send("ill", LAST)


def test_an_upload_that_the_site_had_in_time_plays_though_the_hall_was_slow(hall, course):
    deadline = in_hours(1)
    contest = course("a", "b", "slow", deadline=deadline, final={"starts": deadline})
    contest.upload("a"), contest.upload("b")
    deadline_ms = int(1000 * deadline.timestamp())

    def send(sent_ms, token):
        return contest.send("slow", LAST, sent_time=timestamp(sent_ms), site_token=token)

    with hall.later((deadline_ms - hall.now_ms()) // 1000 + 2):
        assert not contest.change(announce="Time is up").final
        for sent_ms, token in (
            (deadline_ms + 1, hall.web_token),
            (deadline_ms - 1, contest.tokens["slow"]),
            (deadline_ms - 1, ""),
        ):
            with pytest.raises(Refused, match="passed on"):
                send(sent_ms, token)
        assert send(deadline_ms - 500, hall.web_token).version == 1
    with hall.later((deadline_ms - hall.now_ms()) // 1000 + 12):
        with pytest.raises(Refused, match="passed on"):
            send(deadline_ms - 500, hall.web_token)
        final = hall.finish(wait_for(lambda: contest.get().final, "the final"))
    assert {entrant.name for entrant in final.entrants} == {"a", "b", "slow"}


def test_an_upload_that_was_overtaken_does_not_replace_the_later_one(hall, course):
    contest = course("red")
    earlier = timestamp(hall.now_ms() - 1)
    contest.send("red", LAST)
    with pytest.raises(Refused, match="a later upload meanwhile"):
        contest.send("red", FIRST, sent_time=earlier, site_token=hall.web_token)


def test_a_freeze_outlasts_the_same_file_and_keeps_extensions(course):
    contest = course("red", "ill")
    contest.extend("ill", hours=2)
    contest.change(freeze=True)
    assert contest.edit(submissions_per_day=5) == ["submissions_per_day"]
    with pytest.raises(Refused, match="passed on"):
        contest.send("red", FIRST)
    assert contest.send("ill", FIRST).version == 1
    assert contest.edit(deadline=in_hours(9)) == ["deadline"]
    assert contest.send("red", FIRST).version == 1


def test_a_first_upload_joins_an_open_contest_and_no_other(course):
    anyone, by_roster = course(join="open"), course()
    anyone.newcomer("a"), by_roster.newcomer("a")
    anyone.send("a", FIRST)
    assert list(anyone.teams()) == [anyone.person("a")]
    with pytest.raises(Refused, match="is in no team"):
        by_roster.send("a", FIRST)


def test_a_remote_bot_needs_the_files_leave(course):
    contest = course("red")
    request = bots_pb2.RegisterRemoteBotRequest(contest=contest.name, fingerprint="1")
    with pytest.raises(Refused, match="allows no remote bots"):
        contest["red"].bots.RegisterRemoteBot(request)
    contest.edit(allow_remote=True)
    version = contest["red"].bots.RegisterRemoteBot(request).version
    contest.change(freeze=True)
    assert contest["red"].bots.RegisterRemoteBot(request).version == version
    request.fingerprint = "2"
    with pytest.raises(Refused, match="passed on"):
        contest["red"].bots.RegisterRemoteBot(request)


def test_the_version_that_counts_cannot_be_deleted(course):
    contest = course("red")
    old, new = contest.upload("red"), contest.upload("red", LAST)
    contest["red"].bots.DeleteBot(bots_pb2.DeleteBotRequest(bot=old.reference))
    with pytest.raises(Refused, match="version 2 counts in the contest"):
        contest["red"].bots.DeleteBot(bots_pb2.DeleteBotRequest(bot=new.reference))


def test_the_same_sources_are_flagged_for_managers_alone(course):
    contest = course("author", "copier", "lazy", "honest", "idle")
    contest.send("author", variant(1))
    contest.send("copier", variant(1).replace("\n", "\r\n").replace("    ", "\t"), "mine.py")
    contest.send("lazy", starter_files("lazy", "dots", "python")["bot.py"])
    contest.send("honest", variant(2))
    contest.checked(contest.send("author", variant(3)))
    teams = contest.teams()
    assert {name: list(team.same_sources) for name, team in teams.items() if team.same_sources} == {
        "author": ["copier"],
        "copier": ["author"],
    }
    assert [name for name, team in teams.items() if team.is_starter] == ["lazy"]
    assert not any(team.same_sources for team in contest.get(contest["author"]).teams)


def test_the_ladder_follows_each_teams_newest_passing_version(hall, course):
    contest = course("red", "blue", practice_games_per_hour=36_000, baselines=["house:random"])
    ladder = contest.get().practice

    def playing():
        entrants = hall.tournament(ladder).entrants
        return {each.name: each.version for each in entrants if "@" not in each.name}

    assert not playing()
    for team, source in (("red", FIRST), ("blue", FIRST), ("red", LAST), ("blue", BROKEN)):
        contest.upload(team, source)
    wait_for(lambda: playing() == {"red": 2, "blue": 1, "house:random": 1}, "the new versions")
    wait_for(lambda: hall.tournament(ladder).tournament.games, "a practice game")

    def practised():
        own = contest.get(contest["red"]).own
        return not own.baselines_pending and own

    own = wait_for(practised, "its games against the baseline")
    run = hall.tournament(own.baseline_tournament_id)
    [row] = [row for row in run.standings.rows if row.player.name == "red"]
    assert (row.player.version, row.played) == (2, 2)
    assert dict(own.baselines) == {"house:random": row.points / 2}
    contest.edit(practice_games_per_hour=60)
    assert hall.tournament(ladder).tournament.settings.games_per_hour == 60
    contest.edit(move_time_ms=19_000)
    assert hall.tournament(ladder).tournament.end_time.seconds
    assert hall.tournament(contest.get().practice).tournament.settings.clock.move_time_ms == 19_000
