"""A contest as the terminal and `--json` show it."""

from typing import Annotated

from typer import Argument

from turnhall.cli.common.options import clean_argument
from turnhall.cli.common.output import counted, print_json, say
from turnhall.cli.common.versions import version_json
from turnhall.cli.common.views.tables import print_table
from turnhall.cli.common.views.times import time_json, time_text
from turnhall.client import HallClient
from turnhall.client.labels import contest_state, team_state, version_state
from turnhall.contests.settings import ROSTER
from turnhall.gamekit import Json
from turnhall.v1 import contests_pb2 as pb

ContestArgument = Annotated[str, Argument(metavar="CONTEST", help="Its name.")]


def fetch_contest(client: HallClient, name: str) -> pb.Contest:
    return client.contests.GetContest(pb.GetContestRequest(contest=clean_argument(name))).contest


def brief_json(contest: pb.Contest) -> Json:
    settings = contest.settings
    return {
        "name": settings.name,
        "state": contest_state(contest),
        "game": settings.final.ruleset.name,
        "join": settings.join,
        "team_size": settings.team_size,
        "team_count": contest.team_count,
        "opens": time_json(settings.opens),
        "deadline": time_json(settings.deadline),
        "closes": time_json(contest.closes),
        "practice": contest.practice or None,
        "final": contest.final or None,
    }


def contest_json(contest: pb.Contest) -> Json:
    settings = contest.settings
    return brief_json(contest) | {
        "code": settings.code or None,
        "submissions_per_day": settings.submissions_per_day,
        "baselines": [{"name": each.name, "bot": each.bot} for each in settings.baselines],
        "assistants": list(settings.assistants),
        "announcements": [
            {"time": time_json(each.time), "text": each.text} for each in contest.announcements
        ],
        "teams": [_team_json(team) for team in contest.teams],
        "own": _own_json(contest) if contest.HasField("own") else None,
    }


def _team_json(team: pb.Team) -> Json:
    return {
        "name": team.name,
        "members": list(team.members),
        "bot": team.bot or None,
        "submissions": team.submissions,
        "state": team_state(team),
        "last_submission": time_json(team.newest.create_time),
        "until": time_json(team.until),
        "code": team.code or None,
        "same_sources": list(team.same_sources),
        "is_starter": team.is_starter,
    }


def _own_json(contest: pb.Contest) -> Json:
    own = contest.own
    return _team_json(own.team) | {
        "submissions_left": own.submissions_left if contest.settings.submissions_per_day else None,
        "versions": [version_json(version) for version in own.versions],
        "baselines": dict(own.baselines),
    }


def print_contest(contest: pb.Contest, *, as_json: bool, headline: str = "") -> None:
    """With a `headline`, that is all that a person is told."""
    if as_json:
        print_json(contest_json(contest))
    elif headline:
        say(headline)
    elif contest.restricted:
        say(f"{contest.settings.name} is for its entrants. `turnhall contest join` makes you one.")
    else:
        _print_summary(contest)
        if contest.HasField("own"):
            _print_own(contest)
        if contest.teams:
            say()
            _print_teams(contest)


def _print_summary(contest: pb.Contest) -> None:
    settings = contest.settings
    game, teams = settings.final.ruleset.name, counted(contest.team_count, "team")
    say(f"{settings.name}: a contest in {game}; {contest_state(contest)}, {teams}")
    facts = {
        "Opens": settings.opens.seconds and time_text(settings.opens),
        "Deadline": time_text(settings.deadline),
        "Last extension": contest.closes != settings.deadline and time_text(contest.closes),
        "Code": settings.code,
        "Baselines": ", ".join(f"{each.name} ({each.bot})" for each in settings.baselines),
        "Practice": contest.practice,
        "Final": contest.final,
    }
    print_table([title, str(text)] for title, text in facts.items() if text)
    for version in contest.unready_baselines:
        say(version.check_output or f"The baseline {version.name} waits for its check.")
    for each in reversed(contest.announcements):
        say(f"\n{time_text(each.time)}  {each.text}")


def _print_own(contest: pb.Contest) -> None:
    own, team = contest.own, contest.own.team
    say(f"\nYour team: {team.name} ({', '.join(team.members)})")
    if contest.settings.join != ROSTER and len(team.members) < contest.settings.team_size:
        say(f"A new member joins it with the code {team.code}.")
    if team.until.seconds:
        say(f"It has an extension until {time_text(team.until)}.")
    say(f"{team.bot} will play." if team.bot else "It has no bot that can play yet.")
    if own.versions and version_state(own.versions[0]) != "passed":
        newest = own.versions[0]
        say(newest.check_output or f"{newest.reference} is {version_state(newest)}.")
    if own.baselines:
        scores = ", ".join(f"{share:.0%} against {name}" for name, share in own.baselines.items())
        say(f"In practice it takes {scores}{' so far' * own.baselines_pending}.")
    if own.refusal:
        say(f"It can't upload: {own.refusal}")
    elif contest.settings.submissions_per_day:
        say(f"It has {counted(own.submissions_left, 'upload')} left today.")


def _print_teams(contest: pb.Contest) -> None:
    if not all(team.handle for team in contest.teams):
        lines = ([t.name, str(t.submissions), t.bot or "none"] for t in contest.teams)
        print_table([["Team", "Uploads", "Plays"], *lines], (0, 2))
        return
    table = [["Team", "Members", "Uploads", "Last upload", "State", "Plays", ""]]
    for team in contest.teams:
        last = time_text(team.newest.create_time) if team.HasField("newest") else ""
        plays = f"v{team.bot.rpartition('@')[2]}" if team.bot else ""
        notes = (
            team.until.seconds and f"until {time_text(team.until)}",
            team.is_starter and "an unchanged starter",
            team.same_sources and f"same sources as {', '.join(team.same_sources)}",
        )
        facts = [", ".join(team.members), str(team.submissions), last, team_state(team), plays]
        table.append([team.name, *facts, "; ".join(str(note) for note in notes if note)])
    print_table(table, (0, 1, 3, 4, 5, 6))
