"""Baselines, the final and the marks."""

import csv
import io
import json

import pytest

from tests.contests.course import BROKEN, FIRST, HOUR_S, LAST, in_hours, variant, write_file
from tests.support.processes import wait_for
from turnhall.client import Refused
from turnhall.client.transfers import download_file
from turnhall.v1 import bots_pb2, tournaments_pb2
from turnhall.v1 import contests_pb2 as pb
from turnhall_services.coordinator.jobs.tidying import tidy
from turnhall_services.lookup.schedules import Schedules

EASY = [{"name": "easy", "bot": "house:random"}]


def games(hall, tournament):
    return [[move.move for move in match.record.moves] for match in hall.exported(tournament)]


def test_a_baseline_is_tried_first_and_can_be_played_but_not_read(hall, tmp_path):
    (tmp_path / "secret.py").write_text(BROKEN)
    file = write_file(tmp_path / "tried.toml", baselines=[{"name": "hard", "bot": "secret.py"}])
    failed = hall.cli("contest", "create", file, status=2)
    assert "the baseline hard can't play" in failed.stderr and "no good" in failed.stderr
    student = hall.add_user("a student of tried")
    hall.cli("contest", "show", "tried", token=student, status=2)
    (tmp_path / "secret.py").write_text(LAST)
    created = json.loads(hall.cli("contest", "create", file, "--json").stdout)
    assert (created["state"], created["teams"], created["final"]) == ("open", [], None)
    [bot] = [baseline["bot"] for baseline in created["baselines"]]
    rules = ("--rule", "size=2x2", "--move-time-ms", "10000", "--openings", "0")
    compare = ("compare", "dots", "house:random", bot, *rules, "--max-games", "2")
    assert "in 2 games" in hall.cli(*compare, token=student).stdout
    with pytest.raises(Refused, match="only its owner"):
        download_file(hall.client(student), "", tmp_path / "stolen.zip", bot=bot)
    assert "already is a contest" in hall.cli("contest", "create", file, status=2).stderr
    assert "Nothing has changed" in hall.cli("contest", "edit", "tried", file).stdout
    (tmp_path / "secret.py").write_text(FIRST)
    assert "Changed baselines" in hall.cli("contest", "edit", "tried", file).stdout


def test_marks_wait_for_the_last_extension_and_have_deals_of_their_own(hall, course):
    contest = course("a", "b", "broken", "idle", baselines=EASY, baseline_games=4, openings=3)
    contest.upload("a", variant(1)), contest.upload("b", variant(2))
    contest.upload("broken", BROKEN)
    practice = wait_for(lambda: contest.get(contest["a"]).own.baseline_tournament_id, "practice")
    hall.finish(practice)
    contest.extend("idle", hours=2)
    contest.change(freeze=True)
    with pytest.raises(Refused, match="every extension have ended"):
        contest.marks()
    assert not any(team.marks.tournament for team in hall.store.contests.get(contest.name).teams)

    with hall.later(3 * HOUR_S):
        marks = contest.marks()
        played = games(hall, marks["a"].tournament_id)
        assert played == games(hall, marks["b"].tournament_id) != games(hall, practice)
        rows = hall.tournament(marks["a"].tournament_id).standings.rows
        [points] = [row.points for row in rows if row.player.name == "a"]
        assert dict(marks["a"].baselines) == {"easy": points / 4}
        for team in ("broken", "idle"):
            assert (marks[team].bot, dict(marks[team].baselines)) == ("", {"easy": 0.0})

        assert contest.marks(contest["a"]) == {"a": marks["a"]}
        with pytest.raises(Refused, match="is in no team"):
            contest.marks(contest.newcomer("stranger"))
        rivals = tournaments_pb2.GetTournamentRequest(tournament_id=marks["b"].tournament_id)
        with pytest.raises(Refused, match="there is no tournament"):
            contest["a"].tournaments.GetTournament(rivals)
        cancel = tournaments_pb2.ChangeTournamentRequest(
            tournament_id=marks["a"].tournament_id, change="CHANGE_CANCEL"
        )
        with pytest.raises(Refused, match="only an organizer"):
            contest["a"].tournaments.ChangeTournament(cancel)

        # Those deals can be seen by now, so a late extension brings new ones for all.
        contest.extend("idle", hours=1)
        contest.upload("idle", variant(3))
        with hall.later(2 * HOUR_S):
            again = contest.marks()
    assert games(hall, again["idle"].tournament_id) == games(hall, again["a"].tournament_id)
    assert games(hall, again["a"].tournament_id) != played

    with hall.later(365 * 24 * HOUR_S):
        tidy(hall.store, Schedules(hall.store))
        assert contest.marks() == again
    assert hall.store.tournaments.event(marks["a"].tournament_id) is None


def test_the_final_plays_each_teams_last_submission_though_it_is_unchecked(hall, course, tmp_path):
    teams = ("Ракета", "..", "late", "broken", "idle")
    contest = course(*teams, baselines=EASY, practice_games_per_hour=1)
    with pytest.raises(Refused, match="nothing was closed"):
        contest.change(start_final=True)
    contest.upload("Ракета"), contest.upload(".."), contest.extend("late", hours=5)
    for team, source in (("Ракета", LAST), ("..", BROKEN), ("late", LAST), ("broken", BROKEN)):
        contest.send(team, source)
    final = json.loads(hall.cli("contest", "final", contest.name, "--json").stdout)
    played = {row["name"]: row["version"] for row in final["standings"]}
    assert played == {"Ракета": 2, "..": 1, "late": 1}
    assert [each["name"] for each in final["left_out"]] == ["broken"]
    with pytest.raises(Refused, match="passed on"):
        contest.send("late", FIRST)
    with pytest.raises(Refused, match="closed for all"):
        contest.extend("late", hours=5)
    shown = contest.change(start_final=True)
    assert (shown.final, shown.state) == (final["id"], pb.CONTEST_STATE_FINISHED)
    assert hall.tournament(shown.practice).tournament.end_time.seconds

    out = tmp_path / "marks.csv"
    marks = json.loads(hall.cli("contest", "marks", contest.name, "--out", out, "--json").stdout)
    ranks = {row["name"]: row["rank"] for row in final["standings"]}
    assert {row["team"]: row["rank"] for row in marks["marks"]} == dict.fromkeys(teams) | ranks
    assert out.read_bytes().startswith(b"\xef\xbb\xbfname,team,bot,easy,rank")
    table = {row["team"]: row for row in csv.DictReader(io.StringIO(out.read_text("utf-8-sig")))}
    assert (table["idle"]["easy"], table["Ракета"]["rank"]) == ("0.0", str(ranks["Ракета"]))

    hall.cli("contest", "sources", contest.name, "--out", tmp_path / "sources")
    found = {str(p.relative_to(tmp_path)): p.read_text() for p in tmp_path.glob("sources/*/*")}
    expected = {"Ракета": LAST, "--": FIRST, "late": LAST}
    assert found == {f"sources/{name}/bot.py": text for name, text in expected.items()}
    student = contest.tokens["late"]
    hall.cli("contest", "sources", contest.name, "--out", tmp_path / "x", token=student, status=2)
    with pytest.raises(Refused, match="counts in the contest"):
        hall.client().bots.DeleteBot(bots_pb2.DeleteBotRequest(bot=f"{contest.name}:late/late"))


def test_a_final_with_a_start_begins_by_itself_and_not_at_the_deadline(hall, course):
    contest = course("a", "b", final={"starts": in_hours(3)})
    contest.upload("a"), contest.upload("b")
    with pytest.raises(Refused, match="the final starts before then"):
        contest.extend("a", hours=4)
    with hall.later(2 * HOUR_S):
        shown = contest.change(announce="Soon")
        assert (shown.state, shown.final) == (pb.CONTEST_STATE_CLOSED, "")
    with hall.later(4 * HOUR_S):
        final = hall.finish(wait_for(lambda: contest.get().final, "the final"))
    assert final.tournament.games == 2


def test_a_cancelled_final_can_be_called_again(hall, course):
    contest = course("a", "b", final={"hold": True})
    contest.upload("a"), contest.upload("b")
    first = contest.change(start_final=True).final
    hall.change(first, "cancel")
    assert contest.get().state == pb.CONTEST_STATE_CLOSED
    assert contest.edit(final={"games": 4}) == ["final"]
    second = contest.final().tournament
    assert (second.id != first, second.games) == (True, 4)
